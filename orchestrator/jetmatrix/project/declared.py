"""What a project declares about itself. Its files are read, and none of them is run."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from jetmatrix.project.pyproject import dependencies, read_pyproject, strings, table
from jetmatrix.project.setup_files import Arguments, setup_calls, setup_cfg


@dataclass
class Declared:
    file: str = ""  # that makes it a package which pip can build
    requirements: list[str] = field(default_factory=list)
    extras: dict[str, list[str]] = field(default_factory=dict)
    test_requirements: list[str] = field(default_factory=list)  # those that no extra installs
    python: str = ""  # a range
    lists_dependencies_only: bool = False  # its pyproject.toml is that of an application


def declared_in(folder: Path) -> Declared:
    found = Declared()
    _read_pyproject(folder, found)
    for arguments in setup_calls(folder):  # a setup.py with none is any script that sets something up
        found.file, found.lists_dependencies_only = found.file or "setup.py", False
        _add(arguments, found)
    if found.file:
        _add(setup_cfg(folder), found)
    return found


def _read_pyproject(folder: Path, found: Declared) -> None:
    document = read_pyproject(folder)
    project, poetry = table(document, "project"), table(document, "tool", "poetry")
    if "build-system" in document and poetry.get("package-mode", True):
        has_metadata = project or poetry or (folder / "setup.cfg").is_file()
        found.file = "pyproject.toml" if has_metadata else ""
    found.requirements += dependencies(document)
    found.lists_dependencies_only = bool(found.requirements) and not found.file
    found.requirements += [name + _from_poetry(it) for name, it in table(poetry, "dependencies").items()]
    extras = table(poetry, "extras") | table(project, "optional-dependencies")
    found.extras |= {name: strings(listed) for name, listed in extras.items()}
    groups = table(document, "dependency-groups")
    found.test_requirements += strings(groups.get("test") or groups.get("tests"))
    found.python = str(project.get("requires-python", ""))


def _from_poetry(constraint: object) -> str:
    """Near enough to choose a version by."""
    text = str(constraint.get("version", "") if isinstance(constraint, dict) else constraint).strip()
    if found := re.fullmatch(r"([\^~]?)(\d+)((?:\.\d+)*)", text):
        version = found[2] + found[3]
        line = ".".join(version.split(".")[: 1 if found[1] == "^" else 2])
        return f">={version},=={line}.*" if found[1] else f"=={version}"
    return text if text.startswith(("<", ">", "=", "!", "~=")) else ""


def _add(arguments: Arguments, found: Declared) -> None:
    found.requirements += strings(arguments.get("install_requires"))
    found.extras |= {name: strings(listed) for name, listed in table(arguments, "extras_require").items()}
    found.python = str(arguments.get("python_requires") or found.python)
