"""Making a cell's image, a stage at a time. A stage's tag is the digest of all that went into it."""

import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import dropwhile

from jetmatrix.backends.base import BuildError, Environment, Interrupted, Output, Rebuild
from jetmatrix.backends.docker.build.bases import Base, Bases, BaseUnavailable
from jetmatrix.backends.docker.build.buildkit import Client, find_client
from jetmatrix.backends.docker.build.cleanup import TRIAL, rename, retire, untag
from jetmatrix.backends.docker.build.context import digest, with_local_wheel
from jetmatrix.backends.docker.build.host_layer import asking_for_pip_log, for_recorder, host_layer_for
from jetmatrix.backends.docker.build.network import default_build_network
from jetmatrix.backends.docker.build.once import Once
from jetmatrix.backends.docker.build.own import OwnImage
from jetmatrix.backends.docker.build.releases import Releases, record_in
from jetmatrix.backends.docker.build.resolution import Record, Resolution
from jetmatrix.backends.docker.build.step import Step, is_built_on, run_step
from jetmatrix.backends.docker.build.stream import Overdue
from jetmatrix.backends.docker.build.updates import updates_for
from jetmatrix.backends.docker.engine.connection import Engine, EngineError, engine_errors
from jetmatrix.backends.pip_settings import host_pip_settings
from jetmatrix.backends.retry import with_retries
from jetmatrix.config.model import BuildOptions
from jetmatrix.credentials import secrets_in
from jetmatrix.errors import LabError
from jetmatrix.frameworks import FRAMEWORKS
from jetmatrix.images.render import REPOSITORY, UPDATES_STAGE, render
from jetmatrix.plan.cell import Cell, Stack
from jetmatrix.project.dockerfile import OwnBuild
from jetmatrix.results.recipe import Container
from jetmatrix.text import duration

__all__ = ["BaseUnavailable", "Builder"]

_OTHER_BYTES = "DO NOT MATCH THE HASHES"  # as pip says it
_COMPILE_NO_CUDA = (
    "site",
    "system",
    "dependencies",
    *(it.name for it in FRAMEWORKS.values() if not it.adds_to),
)


@dataclass(frozen=True)
class _Job:
    """The build of one cell."""

    stack: Stack
    log: Output
    stop: threading.Event
    deadline: float


class Builder:
    """One for each engine and run, shared by the run's threads.

    With `rebuild`, each stage is looked at the first time that a cell needs it. `module` is the host's.
    """

    def __init__(
        self,
        engine: Engine,
        options: BuildOptions,
        *,
        rebuild: Rebuild = Rebuild.NOTHING,
        module: str | None = None,
    ) -> None:
        self._is_orin = "orin" in (module or "")
        self._engine = engine
        self._options = options
        self._rebuild = rebuild
        self._pip = host_pip_settings()
        self._bases = Bases(engine, options.mirror)
        self._record = cache(lambda image: record_in(engine, image))
        self._built: set[str] = set()  # the tags of this run
        self._images: Once[str] = Once(BuildError)
        self.has_rebuilt = bool(rebuild)
        self.was_cut_short = False
        self.has_spare_cache = False  # BuildKit may hold layers that no build will ask for again
        self.unfinished: set[str] = set()  # the retired names of this run's builds that did not finish

    def ensure_base(self, stack: Stack, log: Output, stop: threading.Event) -> None:
        """Raises BaseUnavailable if the stack's base or image is neither present nor to be pulled."""
        self._bases.find(stack, log, stop)

    def image_for(self, cell: Cell, log: Output, stop: threading.Event) -> Environment:
        if stop.is_set():
            raise Interrupted
        if cell.stack.dockerfile:
            return self._own_image(cell, OwnBuild(cell.stack.dockerfile), log, stop)
        base = self._bases.find(cell.stack, log, stop)
        if cell.stack.image:
            return Environment(base.reference, base.id)
        limit = cell.settings.build_timeout
        deadline = time.monotonic() + limit
        job = _Job(self._as_built(cell.stack), log, stop, deadline)
        steps = self._steps(job.stack, base)
        last = max((index for index, step in enumerate(steps) if step.stage.frameworks), default=None)
        image, tag = base.id, ""
        try:
            for index, step in enumerate(steps):
                steps[index] = step = replace(step, parent=image)
                image, tag = self._image(step, job, is_updated=last is not None), step.tag
                if index == last:
                    image, tag = self._with_updates(steps[: index + 1], image, job)
        except Overdue:
            raise _too_slow(limit) from None
        with engine_errors("mark the image as used"):  # `clean --keep` goes by the time of the tag
            self._engine.api.tag(image, REPOSITORY, tag.partition(":")[2])
        return Environment(tag, image, base.notes)

    def _as_built(self, stack: Stack) -> Stack:
        return with_local_wheel(stack, self._options.wheels) if self._options.wheels else stack

    def origin_of(self, stack: Stack) -> Container:
        """Of an image that it has made."""
        if stack.dockerfile:
            return Container(platform=self._platform, build_network=self._network)
        base = self._bases.find(stack, lambda output: None, threading.Event())
        network = None if stack.image else self._network
        reference = base.pinned or base.reference
        return Container(base=reference, user=base.user, platform=base.platform, build_network=network)

    def _own_image(self, cell: Cell, build: OwnBuild, log: Output, stop: threading.Event) -> Environment:
        mounted = {name: os.environ[name] for name in cell.settings.secrets if name in os.environ}
        own = OwnImage(
            build,
            variables=self._pip.proxies,
            mounted=mounted,
            masked=(*mounted.values(), *secrets_in(self._pip.urls)),
            network=self._network,
            use_cache=not self._rebuild,
            wants_default_runtime=cell.platform == "jetson"
            and self._engine.info.get("DefaultRuntime") == "nvidia",
        )
        deadline = time.monotonic() + cell.settings.build_timeout

        def make(log: Output, *, with_pip_log: bool) -> str:
            earlier = self._engine.image_id(own.tag)
            image = own.make(self._engine, self.buildkit, log, stop, deadline)
            if earlier and earlier != image:  # or each edit would leave an image with no name
                retire(self._engine, earlier)
                self.has_rebuilt = self.has_spare_cache = True
            return image

        try:
            return Environment(
                own.tag, self._images.get(own.tag, lambda log: with_retries(make, log, stop), log, stop)
            )
        except Overdue:
            raise _too_slow(cell.settings.build_timeout) from None

    def _steps(self, stack: Stack, base: Base) -> list[Step]:
        wheels = self._options.wheels
        host_layer = host_layer_for(stack, base, self._pip, wheels)
        platform = None if base.platform == self._platform else base.platform
        facts = {"BASE_USER": base.user, "ORIN": "1" if self._is_orin else ""}
        address = base.id
        steps = []
        for stage in (host_layer.stage, *render(stack, offline=wheels is not None).stages):
            asked = {name: value for name, value in facts.items() if f"ARG {name}=" in stage.instructions}
            address = digest(stage.files, stage.instructions, address, *asked.values())
            step = Step(
                parent=base.id,
                stage=stage,
                tag=f"{REPOSITORY}:{stage.name}-{address[:16]}",
                arguments=asked,
                variables=host_layer.variables,
                secrets=host_layer.secrets,
                network=self._network,
                platform=platform,
                offline=wheels is not None,
                use_cache=not self._rebuild,
                needs_default_runtime=self._mounts_driver(stack) and stage.name not in _COMPILE_NO_CUDA,
            )
            steps.append(step)
        return steps

    def _image(self, step: Step, job: _Job, *, is_updated: bool) -> str:
        def find_or_build(log: Output) -> str:
            present, own = self._engine.image_id(step.tag), replace(job, log=log)
            if present and not (self._rebuild and self._is_outdated(present, step, own, is_updated)):
                return present
            return self._replace(step, own)

        return self._images.get(step.tag, find_or_build, job.log, job.stop)

    def _is_outdated(self, image: str, step: Step, job: _Job, is_updated: bool) -> bool:
        if self._rebuild == Rebuild.ALL or not is_built_on(self._engine, image, step.parent):
            return True
        if step.stage.name == "site":
            return False
        if (record := self._record(image)) is None:
            return True
        only = step.stage.frameworks if is_updated and step.stage.takes_updates else None
        changed = self._releases.changed(record.resolution([step.stage]), job.stack, job.stop, only)
        _announce(changed, job)
        return bool(changed)

    def _with_updates(self, steps: list[Step], image: str, job: _Job) -> tuple[str, str]:
        """The image of the last framework with the newest releases below it, and its tag."""
        tag = steps[-1].tag.replace(f":{steps[-1].stage.name}-", f":{UPDATES_STAGE}-")

        def find_or_build(log: Output) -> str:
            present = self._engine.image_id(tag)
            if present and not is_built_on(self._engine, present, image):
                untag(self._engine, tag)
                present = None
            if self._rebuild != Rebuild.CHANGED:
                return present or image
            covered = [step for step in steps if step.stage.takes_updates]
            return self._update(covered, image, present or image, tag, replace(job, log=log))

        newest = self._images.get(tag, find_or_build, job.log, job.stop)
        return newest, tag if newest == self._engine.image_id(tag) else steps[-1].tag

    def _update(self, steps: list[Step], image: str, newest: str, tag: str, job: _Job) -> str:
        """Each update starts from `image`, so that they never pile up."""
        stages = [step.stage for step in steps]

        def resolution(image: str) -> Resolution:
            return (self._record(image) or Record()).resolution(stages, with_updates=True)

        def changed_in(image: str) -> set[str]:
            new = {step.stage.name for step in steps if step.tag in self._built}
            found = resolution(image)
            older = {name for name, it in found.entries.items() if it.installed.stage not in new}
            return self._releases.changed(found, job.stack, job.stop, older)

        if not (changed := changed_in(newest)):
            return newest
        _announce(changed, job)
        before = resolution(image)
        changed = (changed & before.entries.keys()) | changed_in(image)
        for update in updates_for(job.stack, stages, before, changed, offline=steps[-1].offline):
            trial = TRIAL + tag.rpartition("-")[2]
            step = replace(steps[-1], parent=image, stage=update.stage, tag=trial, arguments={})
            with suppress(BuildError):  # only a whole build can show that the stack is at fault
                updated = self._replace(replace(step, needs_default_runtime=False), job)
                untag(self._engine, trial)
                if update.holds(resolution(updated)):
                    untag(self._engine, tag)
                    rename(self._engine, updated, tag)
                    return updated
        job.log(b"These releases need a whole build.\n")
        affected = {before.entries[name].installed.stage for name in changed}
        steps = list(dropwhile(lambda step: affected and step.stage.name not in affected, steps))
        image = steps[0].parent
        for step in steps:
            image = self._replace(replace(step, parent=image), job)
        untag(self._engine, tag)
        return image

    def _replace(self, step: Step, job: _Job) -> str:
        failures: list[BuildError] = []
        variables = {**step.variables, **for_recorder(job.stack, step.stage.name, self._pip)}

        def build(log: Output, *, with_pip_log: bool) -> str:
            given = asking_for_pip_log(variables) if with_pip_log else variables
            # A server that has changed a file may have called it immutable all the same.
            is_stale = self._rebuild == Rebuild.ALL or any(_OTHER_BYTES in it.output for it in failures)
            attempt = replace(step, variables=given, client=self.buildkit, keeps_downloads=not is_stale)
            try:
                return self._run(attempt, replace(job, log=log))
            except BuildError as error:
                failures.append(error)
                raise

        retire(self._engine, step.tag)
        self.has_spare_cache |= bool(self._rebuild and self.buildkit)
        image = with_retries(build, job.log, job.stop)
        self._built.add(step.tag)
        return image

    def _run(self, step: Step, job: _Job) -> str:
        """What a failed build has finished stays for the next try, until a later rebuild."""
        layers: list[str] = []
        try:
            return run_step(self._engine, step, job.log, job.stop, job.deadline, layers.append)
        except (LabError, Interrupted) as error:
            self.was_cut_short |= isinstance(error, Overdue | Interrupted)
            with suppress(EngineError):
                self._engine.ping(2)  # Ctrl-C must not wait for an engine that is frozen
                if layers and (name := retire(self._engine, layers[-1])):
                    self.unfinished.add(name)
            raise

    @cached_property
    def _releases(self) -> Releases:
        return Releases(self._pip)

    def _mounts_driver(self, stack: Stack) -> bool:
        """Into the classic builder's containers, for what compiles against CUDA. BuildKit never does."""
        return bool(stack.jetpack) and self._engine.info.get("DefaultRuntime") == "nvidia"

    @cached_property
    def buildkit(self) -> Client | None:
        return find_client(self._engine)

    @cached_property
    def _network(self) -> str | None:
        return self._options.network or default_build_network(self._engine, self._pip.urls)

    @cached_property
    def _platform(self) -> str:
        with engine_errors("read the engine's version"):
            return f"linux/{self._engine.api.version()['Arch']}"


def _too_slow(limit: float) -> LabError:
    hint = "On a slow board or network, raise `build_timeout`. Finished layers are kept."
    return LabError(f"the build was stopped after {duration(limit)}", hint=hint)


def _announce(changed: set[str], job: _Job) -> None:
    if changed:
        job.log(
            f"Changed since the last build, or not to be looked up: {', '.join(sorted(changed))}\n".encode()
        )
