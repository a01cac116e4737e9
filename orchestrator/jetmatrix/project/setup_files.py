"""What setup.py and setup.cfg tell setuptools, as far as that can be known without running them."""

import ast
import configparser
import warnings
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from jetmatrix.project.pyproject import dependencies, read_pyproject, strings, table

Arguments = dict[str, Any]  # of `setup()`. A computed value is None, and `**more` has the name `**`.


def setup_calls(folder: Path) -> list[Arguments]:
    warnings.filterwarnings("ignore", module="<unknown>")  # Python's remarks on the file that it parses
    try:
        module = ast.parse((folder / "setup.py").read_bytes())
    except (OSError, SyntaxError, ValueError):
        return []
    calls = (node for node in ast.walk(module) if isinstance(node, ast.Call))
    return [_arguments(call, module) for call in calls if ast.unparse(call.func).endswith("setup")]


def _arguments(call: ast.Call, module: ast.Module) -> Arguments:
    """A variable counts if the one line that sets it is the only other place that names it."""
    elsewhere = _names(module) - _names(call)
    constants = {
        target.id: _value(line.value, {})
        for line in module.body
        if isinstance(line, ast.Assign) and len(line.targets) == 1
        for target in line.targets
        if isinstance(target, ast.Name) and elsewhere[target.id] == 1
    }
    return {keyword.arg or "**": _value(keyword.value, constants) for keyword in call.keywords}


def _names(tree: ast.AST) -> Counter[str]:
    return Counter(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))


def _value(node: ast.expr | None, constants: dict[str, Any]) -> Any:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.Name():
            return constants.get(node.id)
        case ast.List() | ast.Tuple():
            return [_value(item, constants) for item in node.elts]
        case ast.Dict():
            found: dict[str, Any] = {}
            for key, value in zip(node.keys, node.values, strict=True):
                if isinstance(name := _value(key, constants), str):
                    found[name] = _value(value, constants)
                else:  # `**more` or a computed key may replace any earlier value
                    found = dict.fromkeys(found)
            return found
    return None


def setup_cfg(folder: Path) -> Arguments:
    settings = configparser.ConfigParser(interpolation=None)
    try:
        settings.read(folder / "setup.cfg", "utf-8-sig")
    except (configparser.Error, ValueError):
        return {}
    extras = settings["options.extras_require"] if settings.has_section("options.extras_require") else {}
    return {
        "name": settings.get("metadata", "name", fallback=None),
        "python_requires": settings.get("options", "python_requires", fallback=None),
        "install_requires": settings.get("options", "install_requires", fallback="").splitlines(),
        "extras_require": {name: listed.splitlines() for name, listed in extras.items()},
    }


def certain_needs(folder: Path, extras: Iterable[str]) -> tuple[str | None, list[tuple[str, str]]]:
    """The package's name, and what it requires beyond doubt, each with the file that says so.

    A requirement that is missing here is only installed later. One too many would hide that the package
    does not ask for it.
    """
    document = read_pyproject(folder)
    project, given = table(document, "project"), _for_setuptools(folder, document)
    name = project.get("name") or given.get("name", ("", None))[1]
    # With no name, an extra that asks for the package itself would fetch a stranger's from an index.
    extras = list(extras) if name else []
    needs = [("pyproject.toml", line) for line in dependencies(document, extras)]
    for field, key in (("dependencies", "install_requires"), ("optional-dependencies", "extras_require")):
        is_left_open = not project or field in strings(project.get("dynamic"))
        if is_left_open and field not in table(document, "tool", "setuptools", "dynamic"):
            file, value = given.get(key, ("", None))
            lists = map(value.get, extras) if isinstance(value, dict) else [value]
            needs += [(file, line) for listed in lists for line in strings(listed)]
    return name, needs


def _for_setuptools(folder: Path, document: dict[str, Any]) -> dict[str, tuple[str, Any]]:
    """Each argument with its file. What setup.py names, or may name, wins over setup.cfg."""
    backend = str(table(document, "build-system").get("build-backend", "setuptools."))
    calls = setup_calls(folder) if (folder / "setup.py").exists() else [{}]
    if not backend.startswith("setuptools.") or len(calls) != 1:
        return {}
    files = {"setup.cfg": {} if "**" in calls[0] else setup_cfg(folder), "setup.py": calls[0]}
    return {key: (file, value) for file, arguments in files.items() for key, value in arguments.items()}
