"""Building one stage, with BuildKit or with the engine's classic builder."""

import re
import shlex
import threading
import uuid
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from jetmatrix.backends.base import BuildError, Output
from jetmatrix.backends.docker.build import buildkit
from jetmatrix.backends.docker.build.context import archive
from jetmatrix.backends.docker.build.stream import BuildLog, Event, failure_in, follow
from jetmatrix.backends.docker.engine.connection import Engine, EngineError, engine_errors
from jetmatrix.errors import LabError
from jetmatrix.images.render import LABEL, Stage
from jetmatrix.text import BoundedLog

# How `variables` reach the host layer's script.
CARRIER = "FTP_PROXY"
SECRET = "jetmatrix"
DOWNLOADS = "JETMATRIX_DOWNLOADS"  # among them: the folder that BuildKit keeps from one build to the next
DOWNLOADS_FOLDER = "/run/jetmatrix-downloads"
PARENT_LABEL = f"{LABEL}.parent"  # BuildKit records no parent

# The builder's own bookkeeping would push a failed command's last words out of a report.
_BOOKKEEPING = re.compile(
    r"^(?: ?-{2,3}> (?!\[)|Removing intermediate container |Successfully built ).*\n", re.M
)
_LAYER = re.compile(r" ?-{2,3}> ([0-9a-f]{12})\n")
# Docker's words, then Podman's.
_COMMAND = re.compile(r"(?<=^The command ').*(?=' returned)|(?<=^building at STEP \")RUN .*(?=\": )")
_COMMAND_FAILED = re.compile(r"(?:returned a non-zero code:|while running runtime: exit status) (\d+)$")
_NEVER_STARTED = "error running container: "  # Podman then gives its runtime's status as the command's
# A copied wheel stays in its layer, though the next command removes it.
_LOCAL_WHEEL = re.compile(r"^COPY (\S+\.whl) /tmp/\nRUN ", re.M)
_MOUNTED_WHEEL = r"RUN --mount=type=bind,source=\1,target=/run/\1 ln -s /run/\1 /tmp/; "
_NOT_OFFERED = re.compile(r"No matching distribution found for (.+)")


@dataclass(frozen=True)
class Step:
    """Adds `stage` to the image `parent`, and calls the result `tag`."""

    parent: str
    stage: Stage
    tag: str
    arguments: Mapping[str, str] = field(default_factory=dict, repr=False)
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)  # no image keeps them
    secrets: tuple[str, ...] = field(default=(), repr=False)
    network: str | None = None
    platform: str | None = None
    use_cache: bool = True
    keeps_downloads: bool = True
    offline: bool = False
    needs_default_runtime: bool = False
    client: buildkit.Client | None = None  # without one, the classic builder is used

    @property
    def exports(self) -> str:
        return " ".join(["export", *(f"{name}={shlex.quote(it)}" for name, it in self.variables.items())])


def run_step(
    engine: Engine,
    step: Step,
    log: Output,
    stop: threading.Event,
    deadline: float,
    on_layer: Callable[[str], None] = lambda layer: None,
) -> str:
    """Returns the id of the new image. `on_layer` hears the short id of each image that is a step to it."""
    output = BoundedLog()

    def log_and_keep(chunk: bytes) -> None:
        output.write(chunk)
        log(chunk)

    suits_buildkit = step.network in buildkit.NETWORKS and not step.needs_default_runtime
    try:
        if step.client and suits_buildkit and (parent := _name_of(engine, step.parent)):
            try:
                return _with_buildkit(step.client, step, parent, log_and_keep, stop, deadline)
            except buildkit.LogClipped:
                log(b"BuildKit dropped part of this output, so the classic builder repeats the stage.\n")
        return _with_classic_builder(engine, step, log_and_keep, stop, deadline, on_layer)
    except BuildError:
        if step.offline and (lacking := _NOT_OFFERED.search("\n".join(output.text().splitlines()[-20:]))):
            hint = "Add it with `pip download`."
            raise LabError(f"the wheel folder has nothing for {lacking[1]}", hint=hint) from None
        raise


def is_built_on(engine: Engine, image: str, parent: str) -> bool:
    layers, below = (_inspect(engine, it)["RootFS"]["Layers"] for it in (image, parent))
    return bool(layers[: len(below)] == below)


def _inspect(engine: Engine, image: str) -> dict[str, Any]:
    with engine_errors(f"inspect the image {image}"):
        return engine.client.images.get(image).attrs


def _name_of(engine: Engine, image: str) -> str | None:
    """BuildKit takes an image's id for the name of something to pull."""
    details = _inspect(engine, image)
    return next(iter([*(details.get("RepoTags") or ()), *(details.get("RepoDigests") or ())]), None)


def _with_buildkit(
    client: buildkit.Client, step: Step, parent: str, log: Output, stop: threading.Event, deadline: float
) -> str:
    instructions = _LOCAL_WHEEL.sub(_MOUNTED_WHEEL, step.stage.instructions)
    mount = f"RUN --mount=type=secret,id={SECRET},mode=0444 --mount=type=cache,target={DOWNLOADS_FOLDER} "
    # BuildKit's own option for a build without its cache also empties that folder.
    anew = "" if step.use_cache else f"ARG JETMATRIX_BUILD={uuid.uuid4().hex}\n"
    dockerfile = f"FROM {parent}\n{anew}" + re.sub("^RUN ", mount, instructions, flags=re.M)
    step = replace(step, variables={**step.variables, DOWNLOADS: DOWNLOADS_FOLDER})
    request = buildkit.Request(
        context={**step.stage.files, "Dockerfile": dockerfile.encode()},
        tag=step.tag,
        subject=f"the image's {step.stage.name} stage",
        arguments=step.arguments,
        mounted={SECRET: step.exports},
        labels={PARENT_LABEL: step.parent},
        secrets=step.secrets,
        network=step.network,
        platform=step.platform,
        use_cache=step.keeps_downloads,
    )
    image = buildkit.build(client, request, log, stop, deadline)
    if not is_built_on(client.engine, image, step.parent):
        with engine_errors("remove an image"):
            client.engine.api.remove_image(step.tag, noprune=True)
        raise EngineError(f"another program replaced the image {parent} during the build")
    return image


def _with_classic_builder(
    engine: Engine,
    step: Step,
    log: Output,
    stop: threading.Event,
    deadline: float,
    on_layer: Callable[[str], None],
) -> str:
    dockerfile = f"FROM {step.parent}\n{step.stage.instructions}".encode()

    def request() -> Iterable[Event]:
        chunks = filter(None, archive({**step.stage.files, "Dockerfile": dockerfile}))
        return engine.api.build(
            fileobj=takewhile(lambda _: not stop.is_set(), chunks),  # type: ignore[arg-type]
            custom_context=True,
            tag=step.tag,
            buildargs={**step.arguments, **({CARRIER: step.exports} if step.variables else {})},
            network_mode=step.network,
            platform=step.platform,
            nocache=not step.use_cache,
            rm=True,
            forcerm=True,
            decode=True,
        )

    def on_own_layer(layer: str) -> None:
        if layer not in step.parent:
            on_layer(layer)

    subject = f"the image's {step.stage.name} stage"
    return follow_classic_build(engine, request, subject, step.secrets, log, stop, deadline, on_own_layer)


def follow_classic_build(
    engine: Engine,
    request: Callable[[], Iterable[Event]],
    subject: str,
    secrets: tuple[str, ...],
    log: Output,
    stop: threading.Event,
    deadline: float,
    on_layer: Callable[[str], None] = lambda layer: None,
) -> str:
    image = error = None
    with (
        engine_errors("build an image"),
        closing(BuildLog(log, secrets)) as clean,
        closing(follow(engine, request, stop, deadline)) as events,
    ):
        for event in events:
            clean.write(_BOOKKEEPING.sub("", event.get("stream", "")))
            if layer := _LAYER.fullmatch(event.get("stream", "")):
                on_layer(layer[1])
            image = (event.get("aux") or {}).get("ID", image)
            if failure := failure_in(event):
                clean.close()
                clean.write(_COMMAND.sub("RUN", failure) + "\n")
                # The stream ends next. Hanging up now could close a connection that is already in use again.
                error = _error(subject, clean.redact(failure), clean.last_lines)
    if error:
        raise error
    if image is None:  # a stream that is cut looks like one that ended
        raise EngineError("the engine ended the build without an image or a reason")
    return str(image)


def _error(subject: str, failure: str, last_lines: Iterable[str]) -> LabError:
    """Only a command's own exit can say anything about the stack."""
    if (status := _COMMAND_FAILED.search(failure)) and not any(_NEVER_STARTED in line for line in last_lines):
        return BuildError(f"a command of {subject} exited with status {status[1]}")
    return EngineError(f"the engine could not build {subject}: {failure}")
