"""A stack to a Dockerfile. The text depends on the stack alone, never on the host."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import jinja2

from jetmatrix.credentials import public_requirement, public_url
from jetmatrix.errors import InputError
from jetmatrix.frameworks import DEFAULT, FRAMEWORKS, owner_of
from jetmatrix.images import own, quoting
from jetmatrix.images.installed import Installed
from jetmatrix.images.traits import Traits, same_build, wheel_name
from jetmatrix.images.urls import install_options
from jetmatrix.plan.cell import Install, Stack
from jetmatrix.project.installs import Installs, usable_installs
from jetmatrix.templates import templates_in

REPOSITORY = "jetmatrix"  # of every image that a build makes
PROJECT_STAGE = "project"
UPDATES_STAGE = "updates"
LABEL = "org.jetmatrix"  # on everything that jetmatrix makes in an engine; the value says what kind it is


@dataclass(frozen=True)
class Stage:
    """Consecutive instructions. Recipes that begin with equal stages share the images of those stages."""

    name: str
    instructions: str
    files: Mapping[str, Path | bytes] = field(default_factory=dict)  # what it copies, by name in the context
    asks: tuple[str, ...] = ()  # the requirements that it gives the installer
    frameworks: tuple[str, ...] = ()  # the distributions, any of which is the framework that it installs
    takes_updates: bool = False  # `updates_stage` can renew all that it installs, except a framework


@dataclass(frozen=True)
class Recipe:
    """The Dockerfile takes its base from the build argument BASE, whose default is `base`."""

    base: str
    header: str
    stages: tuple[Stage, ...]

    @property
    def dockerfile(self) -> str:
        return "\n".join([self.header, *(stage.instructions for stage in self.stages)])

    @property
    def files(self) -> dict[str, Path | bytes]:
        return {name: source for stage in self.stages for name, source in stage.files.items()}


_TEMPLATES = Path(__file__).with_name("templates")
ADD_ON_SCRIPT = {"pip_add_on.py": _TEMPLATES / "pip_add_on.py"}


def render(stack: Stack, *, offline: bool = False) -> Recipe:
    """With `offline`, the build fetches no tool that it can do without."""
    if stack.base is None:
        raise InputError("this cell has no base image to build on", hint="Name one with `base:`.")
    traits = Traits(stack, offline)
    installs = usable_installs(stack)
    requirements, project = _own_stages(traits, installs)
    for_pip, for_pins = own.index_options(installs)
    stages = (
        Stage(
            "system",
            _fill(f"system-{traits.family}", traits),
            asks=(*traits.compile_tools, traits.catalog_numpy),
        ),
        Stage(
            "dependencies",
            _fill("dependencies", traits),
            asks=stack.catalog_pins,
            takes_updates=not traits.compiles,  # what it compiles is tied to the NumPy of that day
        ),
        *(_framework_stage(install, traits) for install in stack.installs),
        Stage(
            "extras",
            _fill("extras", traits, indexes=for_pip),
            {"pip_beside.py": pip_beside(stack).encode()} if stack.pip or stack.pins else {},
            asks=stack.pip,
        ),
        requirements,
        Stage(
            "packages",
            _fill("packages", traits, indexes=for_pins, is_last=not project.instructions),
            asks=stack.pins,
        ),
        project,
    )
    return Recipe(stack.base, _fill("header", traits), tuple(stage for stage in stages if stage.instructions))


def setup_instructions(stack: Stack) -> str:
    """All that a stack's image needs besides its Python packages. They copy no file."""
    traits = Traits(stack, offline=False)
    return "\n".join(filter(None, [_fill(f"system-{traits.family}", traits), _fill("setup", traits)]))


def pip_beside(stack: Stack) -> str:
    """The script that installs packages beside the frameworks of this stack, and never over them."""
    held = {*stack.in_base, *(install.framework for install in stack.installs)}
    asked = {
        owner.name for it in (*stack.pip, *stack.pins) if (owner := owner_of(re.split(r"[^\w.-]", it)[0]))
    }
    # The user's base may hold any, and the matrix may choose to replace those that it does not name.
    if stack.base_is_users:
        held |= {DEFAULT.name} | (FRAMEWORKS.keys() - asked)
    is_own_wheel = {install.framework for install in stack.installs if install.wheel}
    values = {
        "KEPT": {name: (it.title, it.distributions) for name, it in FRAMEWORKS.items() if name in held},
        "FAMILIES": {name: it.distributions for name, it in FRAMEWORKS.items() if name not in held},
        "ADD_ONS": {
            it.distributions[0]: {
                "axis": name,
                "framework": FRAMEWORKS[it.adds_to].distributions[0],
                "links": it.own_builds,
                "is_published": not (stack.jetpack or it.adds_to in is_own_wheel),
                "is_asked": name in asked,
            }
            for name, it in FRAMEWORKS.items()
            if it.adds_to and it.adds_to in held
        },
        "LIMITS": {re.split("<", pin)[0]: pin for pin in stack.catalog_pins if re.match(r"[\w.-]+<", pin)},
    }
    text = (_TEMPLATES / "pip_beside.py").read_text()
    for name, value in values.items():
        text = text.replace(f"{name} = {{}}", f"{name} = {value!r}")
    return text


def _framework_stage(install: Install, traits: Traits) -> Stage:
    name = wheel_name(install)
    is_unnamed = name == f"{install.framework}.whl"
    files = {name: install.wheel.path} if install.wheel and install.wheel.path else {}
    files |= _script("name_wheel.py") if install.wheel and is_unnamed else {}
    files |= ADD_ON_SCRIPT if install.follows_build else {}
    framework = FRAMEWORKS[install.framework]
    text = _fill(
        "framework",
        traits,
        install=install,
        framework=framework,
        wheel_name=name,
        is_unnamed=is_unnamed,
        same_build=same_build(install, traits.stack),
        add_on_arguments=install.follows_build and add_on_arguments(install),
    )
    return Stage(
        install.framework, text, files, install.requirements, framework.distributions, takes_updates=True
    )


def updates_stage(
    stack: Stack, installed: Mapping[str, Installed], removed: Sequence[str], *, offline: bool
) -> Stage:
    """Removes some of `installed`, and asks again for what the stages up to the last framework asked for."""
    traits = Traits(stack, offline)
    commands = [list(stack.catalog_pins)] if stack.catalog_pins and not traits.compiles else []
    for install in stack.installs:
        framework = FRAMEWORKS[install.framework]
        held = [f"{name}=={installed[name].version}" for name in framework.distributions if name in installed]
        if held and not framework.adds_to:
            options = [f"{option}={url}" for option, url in install_options(install)]
            commands.append([*options, *(held if install.wheel else install.requirements)])
    return Stage(UPDATES_STAGE, _fill("updates", traits, removed=removed, commands=commands))


def add_on_arguments(install: Install) -> list[str]:
    add_on = FRAMEWORKS[install.framework]
    framework = FRAMEWORKS[add_on.adds_to or ""]
    return [framework.distributions[0], add_on.own_builds.format(local="LOCAL"), *install.requirements]


def _own_stages(traits: Traits, installs: Installs | None) -> tuple[Stage, Stage]:
    if not (installs and installs.has_steps):
        return Stage("requirements", ""), Stage(PROJECT_STAGE, "")
    beside = {"pip_beside.py": pip_beside(traits.stack).encode()}
    first, last = own.requirements_files(traits.stack, installs) | beside, own.project_files(installs)
    asks = tuple(own.named_requirements(installs))
    return (
        Stage(
            "requirements",
            _fill("requirements", traits, files=first, needs_git=installs.needs_git),
            first,
            asks,
        ),
        Stage(PROJECT_STAGE, _fill("project", traits, files=last), last, asks),
    )


def _script(name: str) -> dict[str, Path]:
    return {name: _TEMPLATES / name}


def _fill(template: str, traits: Traits, **values: object) -> str:
    text = _environment().get_template(f"{template}.j2").render(stack=traits.stack, traits=traits, **values)
    text = re.sub(r"\n{3,}", "\n\n", text).strip("\n")
    return f"{text}\n" if text else ""


@cache
def _environment() -> jinja2.Environment:
    environment = templates_in(_TEMPLATES)
    environment.globals.update(label=LABEL)
    environment.filters.update(
        bare=quoting.bare, word=quoting.word, option=quoting.option, string=quoting.string
    )
    environment.filters.update(public_url=public_url, public_requirement=public_requirement)
    return environment
