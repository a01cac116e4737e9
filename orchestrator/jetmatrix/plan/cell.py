"""A cell: one combination of the axes, resolved into something that can be installed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from jetmatrix.config.model import Expectation, Settings
from jetmatrix.frameworks import DEFAULT

Platform = Literal["jetson", "cuda", "cpu"]
Status = Literal["runnable", "other_host", "impossible"]


@dataclass(frozen=True)
class Wheel:
    """One file of a framework, at `url` or at the absolute `path`."""

    filename: str
    url: str | None = None
    path: Path | None = None
    sha256: str | None = None
    is_users: bool = field(default=False, compare=False)  # so its version does not tell which build it is


@dataclass(frozen=True)
class Install:
    """One framework, as a wheel or as requirements, which may carry markers."""

    framework: str
    requirements: tuple[str, ...] = ()
    wheel: Wheel | None = None
    extra_index: str | None = None
    links: str | None = None  # a page of the framework's own builds, which pip prefers to PyPI's
    compiled_with: tuple[str, ...] = ()  # variables, each as NAME=VALUE, where the requirement is a source
    follows_build: bool = False  # of an add-on: it takes the kind of build that pip found of its framework


@dataclass(frozen=True)
class Project:
    """What a cell installs from the user's repository. Paths are as written, relative to `folder`."""

    matrix: Path  # absolute
    requirements: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()  # the entries of `pip` that are paths, such as .[test]
    indexes: tuple[str, ...] = ()

    @property
    def folder(self) -> Path:
        return self.matrix.parent


@dataclass(frozen=True)
class Dockerfile:
    """The user's own. Paths are as written, relative to `folder`."""

    file: str
    matrix: Path = Path()  # absolute
    context: str = "."
    target: str | None = None
    arguments: tuple[tuple[str, str], ...] = ()

    @property
    def folder(self) -> Path:
        return self.matrix.parent


@dataclass(frozen=True)
class Stack:
    """What a cell installs, in the order of the fields. Cells with equal stacks share an image."""

    image: str | None = None  # used as it is; the other fields are then empty
    dockerfile: Dockerfile | None = None  # likewise, once it is built
    base: str | None = None
    base_is_users: bool = False  # named by `base:`, so nothing is known of what it holds
    in_base: tuple[str, ...] = ()  # the frameworks that the catalog knows it to hold
    jetpack: str | None = None
    l4t: str | None = None
    python: str | None = None
    cuda: str | None = None  # on a Jetson, set only where it differs from the JetPack's own
    cuda_compat: bool = (
        True  # False: that CUDA is older than the JetPack's own, so the board's driver runs it
    )
    cudnn: str | None = None  # on a Jetson or an x86 GPU, set only where it must replace the base's own
    catalog_apt: tuple[str, ...] = ()
    cuda_apt: tuple[str, ...] = ()  # from NVIDIA's CUDA repository
    catalog_pins: tuple[str, ...] = ()  # what the frameworks' builds need
    catalog_env: tuple[tuple[str, str], ...] = ()
    installs: tuple[Install, ...] = ()
    apt: tuple[str, ...] = ()
    pip: tuple[str, ...] = ()
    pins: tuple[str, ...] = ()  # the `packages` axes as requirements; last, so that they win
    project: Project | None = None  # its requirements come before `pins`, and its packages after

    @property
    def wheels(self) -> list[Wheel]:
        return [install.wheel for install in self.installs if install.wheel]

    def install_of(self, framework: str) -> Install | None:
        return next((install for install in self.installs if install.framework == framework), None)

    def with_wheels(self, change: Callable[[Wheel], Wheel]) -> "Stack":
        return replace(
            self, installs=tuple(replace(it, wheel=it.wheel and change(it.wheel)) for it in self.installs)
        )

    def without_paths(self) -> "Stack":
        """The same in every checkout."""
        project = self.project and replace(self.project, matrix=Path())
        dockerfile = self.dockerfile and replace(self.dockerfile, matrix=Path())
        stack = self.with_wheels(lambda wheel: replace(wheel, path=None))
        return replace(stack, project=project, dockerfile=dockerfile)


class Needs(NamedTuple):
    """What a cell asks of a host, worked out once so that fitting needs no catalog."""

    arch: str | None = None
    jetpack: str | None = None
    l4t: str | None = None  # of the image
    host_l4t: str | None = None  # a range, such as ==35.*
    unfit_modules: frozenset[str] = frozenset()
    no_kernels: tuple[str, frozenset[str]] = ("", frozenset())  # a build, and the modules that it cannot use
    cuda: str | None = None  # on an x86 GPU
    driver: str | None = None  # the oldest that runs it
    datacenter_drivers: tuple[str, ...] = ()  # older branches that run it on a data centre GPU


@dataclass(frozen=True)
class Cell:
    id: str
    platform: Platform
    axes: Mapping[str, str]  # as written
    resolved: Mapping[str, str]  # the same keys, and those that the catalog fills in
    stack: Stack
    settings: Settings
    requires_gpu: bool
    # What the process must load, by axis: those named, and the frameworks of the id. A version or a range.
    demanded: Mapping[str, str] = field(default_factory=dict)
    # What `jetpack` says of an image that the user brought: these versions, if it loads them at all.
    implied: Mapping[str, str] = field(default_factory=dict)
    expectations: tuple[Expectation, ...] = ()  # those whose `when` matches
    status: Status = "runnable"
    reason: str = ""
    needs: Needs = field(default_factory=Needs)
    gap: str = ""  # what the catalog lacks; such a cell has an empty stack, and is `other_host` everywhere
    frameworks: tuple[str, ...] = (DEFAULT.name,)  # in which its checks run
    options: Mapping[str, str] = field(
        default_factory=dict
    )  # its add-ons and its frameworks' options, by axis
    # The other cells whose outputs its checks are held to.
    references: tuple["Cell", ...] = field(default=(), repr=False)

    @property
    def gpu_memory(self) -> str:
        return self.resolved.get("gpu_memory", "default")


@dataclass(frozen=True)
class Plan:
    cells: tuple[Cell, ...]
    warnings: tuple[str, ...] = ()

    @property
    def runnable(self) -> tuple[Cell, ...]:
        return tuple(cell for cell in self.cells if cell.status == "runnable")
