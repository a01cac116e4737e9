"""The Docker backend: an image and one container for each cell."""

import contextlib
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from msgspec.structs import replace

from jetmatrix.backends.archive import archive
from jetmatrix.backends.base import (
    JOB_FILE,
    PROBE_ENTRY,
    Backend,
    Environment,
    Exit,
    Output,
    Payload,
    Rebuild,
)
from jetmatrix.backends.docker.build.build_cache import prune_build_cache
from jetmatrix.backends.docker.build.builder import BaseUnavailable, Builder
from jetmatrix.backends.docker.build.cleanup import remove_retired
from jetmatrix.backends.docker.container import options
from jetmatrix.backends.docker.container.attach import attached
from jetmatrix.backends.docker.container.options import ROOT, require_memory_limit, swap_options
from jetmatrix.backends.docker.container.trial import require_sources
from jetmatrix.backends.docker.engine.connection import Engine, EngineError, engine_errors
from jetmatrix.backends.docker.engine.health import Health
from jetmatrix.backends.docker.engine.owner import Owner
from jetmatrix.config.model import BuildOptions
from jetmatrix.errors import InputError, LabError
from jetmatrix.hosts.model import Host
from jetmatrix.plan.cell import Cell
from jetmatrix.results.recipe import Container

_SECONDS_TO_EXIT = 60  # once its output has ended
_COMMAND_NOT_FOUND = 127


class DockerBackend(Backend):
    name = "docker"
    answers_probe = True
    engine: Engine

    def __init__(
        self, engine: Engine, host: Host, build: BuildOptions, *, rebuild: Rebuild = Rebuild.NOTHING
    ) -> None:
        self.engine = engine
        self.host = host
        self.host_id = host.name
        self.builder = Builder(engine, build, rebuild=rebuild, module=host.module)
        self._health = Health(engine)
        self._owner = Owner(engine)
        self._owner.sweep()

    def obstacle(
        self, cell: Cell, show: Callable[[str, str | None], None], stop: threading.Event
    ) -> str | None:
        base = cell.stack.base or ""
        pulling = cache(lambda: show(base, "pull"))
        try:
            with contextlib.suppress(EngineError):  # the cell's own build will meet it, and record it
                self.builder.ensure_base(cell.stack, lambda output: pulling(), stop)
        except BaseUnavailable as error:
            return (
                f"CPU cells on {base} run in tox environments, not in containers: {error.message}\n"
                "  `make bases` or `jetmatrix bases` makes a base image with no registry."
            )
        finally:
            show(base, None)
        return None

    def prepare(self, cell: Cell, log: Output, stop: threading.Event) -> Environment:
        runtime = options.runtime_of(cell)
        if runtime and self.engine.is_podman:
            raise LabError(
                f"this cell needs the runtime {runtime}, and on Podman jetmatrix runs only CPU cells",
                hint="Use Docker for it.",
            )
        if runtime and runtime not in self.engine.runtimes:  # known now, rather than after an hour's build
            raise LabError(
                f"Unknown runtime specified {runtime}: the engine has {', '.join(self.engine.runtimes)}"
            )
        self._health.await_answer(stop)
        if not cell.stack.image:
            self._owner.claim_images()
        return self.builder.image_for(cell, log, stop)

    def execute(
        self,
        cell: Cell,
        environment: Environment,
        payload: Payload,
        stdout: Output,
        stderr: Output,
        stop: threading.Event,
    ) -> Exit:
        probe = ["python3", f"{ROOT}/{PROBE_ENTRY}", f"{ROOT}/{JOB_FILE}"]
        api = self.engine.api
        with (
            self._container(cell, environment, payload, probe) as container,
            attached(self.engine, container, stdout, stderr) as output,
        ):
            payload.connected(output.send)
            with engine_errors("start the container"):
                api.start(container)
            if not output.wait(payload.patience, stop):
                return Exit(code=-1, timed_out=True)
            with engine_errors("learn how the container ended"):
                api.wait(container, timeout=_SECONDS_TO_EXIT)
                state = api.inspect_container(container)["State"]
        if state["ExitCode"] == _COMMAND_NOT_FOUND:
            raise InputError(f"the image {environment.name} has no python3 on its PATH")
        return Exit(state["ExitCode"], oom_killed=state["OOMKilled"])

    def interact(self, cell: Cell, environment: Environment, payload: Payload, command: Sequence[str]) -> int:
        # The SDK leaves raw terminals and their resizing to the caller, and the command line has both.
        if shutil.which("docker") is None:
            raise LabError("a shell needs the `docker` command, which is not on PATH")
        extra = {"tty": sys.stdin.isatty() and sys.stdout.isatty(), "working_dir": f"{ROOT}/work"}
        with self._container(cell, environment, payload, list(command), **extra) as container:
            self._owner.release_images()  # the container holds its own, and a shell may stay open for weeks
            docker, env = self.engine.endpoint.docker_command()
            return subprocess.call([*docker, "start", "-ai", container], env=env)

    @contextlib.contextmanager
    def _container(
        self, cell: Cell, environment: Environment, payload: Payload, command: list[str], **extra: Any
    ) -> Iterator[str]:
        """The cell's container with the payload in it, not yet started, and removed afterwards."""
        require_sources(self.engine, cell.settings.docker.volumes)
        api, memory = self.engine.api, cell.settings.docker.memory
        with engine_errors("create the container"):
            container: str = api.create_container(
                environment.digest or environment.name,  # a tag could have moved since the build
                entrypoint=command,
                environment=options.variables(cell, self.host, payload.env),
                user=cell.settings.docker.user,
                stdin_open=True,
                labels=self._owner.labels,
                healthcheck={"test": ["NONE"]},
                host_config=api.create_host_config(
                    **options.host_config(cell), **swap_options(self.engine, memory)
                ),
                **extra,
            )["Id"]
        try:
            if memory:
                require_memory_limit(self.engine, container, memory)
            with archive(payload.files, ROOT) as tar, engine_errors("copy the probe into the container"):
                api.put_archive(container, "/", iter(lambda: tar.read(2**20), b""))
            yield container
        finally:
            with contextlib.suppress(EngineError):  # the next run's sweep takes it
                if self._health.answers():
                    self.engine.remove_container(container)

    def container_of(self, cell: Cell) -> Container:
        variables = options.variables(cell, self.host, {})
        return replace(
            self.builder.origin_of(cell.stack), runtime=options.runtime_of(cell), variables=variables
        )

    def other_runs(self) -> set[str]:
        """The names of the volumes by which they claim the engine's images."""
        return self._owner.other_claims()

    def close(self) -> None:
        with contextlib.suppress(EngineError):
            if self._health.answers():
                self._owner.leave()
                if self.builder.has_rebuilt and not self.other_runs():  # else the next rebuild does it
                    remove_retired(self.engine, but_for=self.builder.unfinished)
                    if self.builder.has_spare_cache and not self.builder.was_cut_short:
                        prune_build_cache(self.engine, with_downloads=False)
        self.engine.close()
