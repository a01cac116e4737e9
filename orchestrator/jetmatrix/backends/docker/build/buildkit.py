"""Building with BuildKit, through Docker's own client."""

import os
import re
import selectors
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from jetmatrix.backends.base import BuildError, Interrupted, Output
from jetmatrix.backends.docker.build.context import Files, archive
from jetmatrix.backends.docker.build.stream import POLL_SECONDS, BuildLog, Overdue
from jetmatrix.backends.docker.engine.connection import Engine, EngineError
from jetmatrix.errors import LabError
from jetmatrix.versions import sort_key

NETWORKS = (None, "bridge", "default", "host", "none")  # BuildKit joins no other

_FIRST_ENGINE = "20.10"  # before it, a secret needs a front end from a registry
_SECONDS_TO_ANSWER = 60
# The engine's own builder sees the engine's images. An attestation would make each image a list of two.
_SETTINGS = {"DOCKER_BUILDKIT": "1", "BUILDX_BUILDER": "default", "BUILDX_NO_DEFAULT_ATTESTATIONS": "1"}

# Standard error is a pipe from us. When it closes, however we die, the client ends, and buildx with it.
_WITH_LIFELINE = """
exec 3<&2 2>&1
(read -r _ <&3; kill -KILL 0) > /dev/null 2>&1 &
exec "$@" 3<&-
"""

_OUTPUT = re.compile(r"#\d+ \d+\.\d+(?: |$)")
_INSTRUCTION = re.compile(r"#\d+ \[(?!internal)[^\]]*\d+/\d+\] (?!FROM )")
_FAILURE = re.compile(r"#\d+ ERROR: ")
_MOUNT = re.compile(r"--mount=type=(?:secret|cache)\S* ")
_COMMAND = re.compile(r'(?<=^process ").*(?=" did not complete)|(?<=^executor failed running \[).*(?=\]: )')
_EXIT = re.compile(r"(?:did not complete successfully|^executor failed running .*): exit code: (\d+)$")
_NEVER_STARTED = re.compile(r"runc run failed: |container_linux\.go:\d+: starting container process")


class LogClipped(BuildError):
    """A command failed, and BuildKit dropped part of its output, which may have said why."""


@dataclass(frozen=True)
class Client:
    engine: Engine
    command: tuple[str, ...]
    env: Mapping[str, str] = field(repr=False)


@dataclass(frozen=True)
class Request:
    context: Path | Files  # a folder, or files of which one is named Dockerfile
    tag: str
    subject: str = "the Dockerfile"  # for messages
    dockerfile: Path | None = None
    target: str | None = None
    arguments: Mapping[str, str] = field(default_factory=dict)  # an image's history keeps them
    mounted: Mapping[str, str] = field(default_factory=dict, repr=False)  # BuildKit's secrets, by id
    labels: Mapping[str, str] = field(default_factory=dict)
    secrets: tuple[str, ...] = field(default=(), repr=False)  # masked in the log
    network: str | None = None  # one of NETWORKS
    platform: str | None = None
    use_cache: bool = True


def find_client(engine: Engine) -> Client | None:
    """The first `docker` on PATH that can use this engine's BuildKit. From version 23, that takes buildx."""
    is_too_old = sort_key(engine.info.get("ServerVersion") or "0") < sort_key(_FIRST_ENGINE)
    if engine.is_podman or is_too_old or os.environ.get("DOCKER_BUILDKIT") == "0":
        return None
    (name, *options), env = engine.endpoint.docker_command()
    for program in filter(None, (shutil.which(name, path=folder) for folder in os.get_exec_path())):
        client = Client(engine, (program, *options), env | _SETTINGS)
        if "--secret" in _answer(client, "build", "--help") and _answer(client, "version"):
            return client
    return None


def _answer(client: Client, *question: str) -> str:
    try:
        return subprocess.check_output(
            [*client.command, *question],
            env=client.env,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_SECONDS_TO_ANSWER,
        ).decode(errors="replace")
    except (OSError, subprocess.SubprocessError):
        return ""


def build(client: Client, request: Request, log: Output, stop: threading.Event, deadline: float) -> str:
    """Returns the image's id. Raises BuildError if a command of the Dockerfile failed, or else LabError."""
    variables = {_variable(id_): value for id_, value in request.mounted.items()}
    command = [*client.command, "build", *_options(request)]
    with closing(BuildLog(log, request.secrets)) as clean:
        progress = _Progress(clean)
        with closing(_Process(command, {**client.env, **variables})) as it:
            it.send({} if isinstance(request.context, Path) else request.context)
            for line in it.lines(stop, deadline):
                progress.read(line)
        if it.unreadable:
            raise it.unreadable
        if it.status:
            raise progress.error(request.subject)
    if (image := client.engine.image_id(request.tag)) is None:
        raise EngineError("the engine ended the build without an image or a reason")
    return image


def _variable(id_: str) -> str:
    return f"JETMATRIX_SECRET_{id_}"


def _options(request: Request) -> list[str]:
    named = {
        "tag": request.tag,
        "file": request.dockerfile,
        "target": request.target,
        "network": None if request.network == "bridge" else request.network,
        "platform": request.platform,
        "progress": "plain",
    }
    return [
        *(f"--{name}={value}" for name, value in named.items() if value),
        *(f"--build-arg={name}={value}" for name, value in request.arguments.items()),
        *(f"--label={name}={value}" for name, value in request.labels.items()),
        *(f"--secret=id={id_},env={_variable(id_)}" for id_ in request.mounted),
        *([] if request.use_cache else ["--no-cache"]),
        str(request.context.absolute()) if isinstance(request.context, Path) else "-",
    ]


class _Progress:
    """Passes on the instructions and what their commands print. The rest is bookkeeping, or repeats it."""

    def __init__(self, log: BuildLog) -> None:
        self._log = log
        self._failure = self._last_words = ""
        self._is_clipped = self._has_ended = False

    def read(self, line: str) -> None:
        if line == "------":
            self._has_ended = self._has_ended or bool(self._failure)
        elif not line.startswith("#"):
            is_reason = line.startswith(("ERROR", "failed to")) or not self._last_words.startswith("ERROR")
            self._last_words = line if is_reason and line.strip() else self._last_words
        elif self._has_ended:
            return
        elif output := _OUTPUT.match(line):
            self._is_clipped |= "[output clipped, log limit" in line
            self._log.write(f"{line[output.end() :]}\n")
        elif instruction := _INSTRUCTION.match(line):
            self._log.write(f"Step: {_MOUNT.sub('', line[instruction.end() :])}\n")
        elif failure := _FAILURE.match(line):
            self._failure = self._failure or line[failure.end() :]

    def error(self, subject: str) -> LabError:
        """Only a command's own exit can say anything about the stack."""
        failure = self._log.redact(self._failure or self._last_words or "no reason given")
        has_started = not any(map(_NEVER_STARTED.search, self._log.last_lines))
        self._log.write(_COMMAND.sub("RUN", failure) + "\n")
        if (status := _EXIT.search(failure)) and has_started:
            kind = LogClipped if self._is_clipped else BuildError
            return kind(f"a command of {subject} exited with status {status[1]}")
        return EngineError(f"the engine could not build {subject}: {_COMMAND.sub('RUN', failure)}")


class _Process:
    """The client at work. Closing it ends the client, which makes the engine abandon the build."""

    def __init__(self, command: list[str], env: Mapping[str, str]) -> None:
        theirs, ours = os.pipe()
        self._lifeline = os.fdopen(ours, "wb")
        with os.fdopen(theirs, "rb") as lifeline:
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _WITH_LIFELINE, "sh", *command],
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=lifeline,
                start_new_session=True,
            )
        assert self._process.stdout
        self._output = self._process.stdout
        self.status: int | None = None
        self.unreadable: LabError | None = None

    def send(self, files: Files) -> None:
        threading.Thread(target=self._send, args=(files, self._process.stdin), daemon=True).start()

    def _send(self, files: Files, stream: IO[bytes]) -> None:
        with suppress(BrokenPipeError), stream:
            try:
                stream.writelines(archive(files) if files else ())
            except LabError as error:
                self.unreadable = error
                self._lifeline.close()
                self._process.wait()  # or it would build from the files that it has

    def lines(self, stop: threading.Event, deadline: float) -> Iterator[str]:
        pending = b""
        with selectors.DefaultSelector() as selector:
            selector.register(self._output, selectors.EVENT_READ)
            while True:
                if stop.is_set():
                    raise Interrupted
                if time.monotonic() > deadline:
                    raise Overdue("the engine did not finish in time")
                if selector.select(POLL_SECONDS):
                    if not (chunk := os.read(self._output.fileno(), 2**16)):
                        break
                    *whole, pending = (pending + chunk).split(b"\n")
                    yield from (line.decode(errors="replace") for line in whole)
        yield pending.decode(errors="replace")
        self.status = self._process.wait()

    def close(self) -> None:
        self._lifeline.close()
        self._process.wait()
        self._output.close()
