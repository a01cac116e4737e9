"""A block's checks as one cell runs them: each built-in one in every framework that has it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from jetmatrix.config.model import DEFAULT_CHECKS, Check, Expectation
from jetmatrix.plan.cell import Cell
from jetmatrix.probe import frameworks
from jetmatrix.probe.builtin import BUILT_IN, STACK_CHECK, qualified


def checks_in(
    written: tuple[Check, ...], names: tuple[str, ...], options: Collection[str]
) -> tuple[Check, ...]:
    """For a cell with these frameworks and options. If none applies they all stay, to be skipped."""
    if not names and written == DEFAULT_CHECKS:
        return (Check("device_init"),)
    own = {check.name for check in written if check.kind != "builtin"}
    checks: dict[str, Check] = {}
    for check in (*written, *_added(names, options)):
        for name in _names(check, names, options, own) if check.kind == "builtin" else [check.name]:
            # A name with its framework says more than a bare one, wherever it stands.
            if check.kind != "builtin" or (name not in own and (name not in checks or "." in check.name)):
                checks[name] = check if name == check.name else replace(check, name=name)
    return tuple(checks.values()) or written


def with_references(cell: Cell, cells: Mapping[str, Cell], folder: Path) -> Cell:
    """A reference cell runs its own model of the same name, if another framework loads that one."""
    if not any(check.reference for check in cell.settings.checks):
        return cell
    checks = tuple(_with_original(it, cells.get(it.reference or ""), folder) for it in cell.settings.checks)
    others = dict.fromkeys(it.reference for it in checks if it.reference in cells and it.reference != cell.id)
    references = tuple(cells[name] for name in others if name)
    return replace(cell, settings=replace(cell.settings, checks=checks), references=references)


def _with_original(check: Check, reference: Cell | None, folder: Path) -> Check:
    own = reference and next((it for it in reference.settings.checks if it.name == check.name), None)
    if not (reference and own and own.model and check.model):
        return check
    paths = (str(folder / model) for model in (own.model, check.model))
    if len({frameworks.for_model(path, reference.frameworks).name for path in paths}) == 1:
        return check
    return replace(
        check, original=replace(check, model=own.model, custom_objects=own.custom_objects, files=own.files)
    )


def expectations_in(cell: Cell, expectation: Expectation) -> Iterator[Expectation]:
    """One for each name that its check has in the cell."""
    prefix, _, name = (expectation.check or "").rpartition(".")
    is_own = any(it.name == expectation.check and it.kind != "builtin" for it in cell.settings.checks)
    meant = [it for it in cell.frameworks if prefix in ("", it)]
    if is_own or not meant or name not in (*BUILT_IN, STACK_CHECK):
        yield expectation
    else:
        yield from (replace(expectation, check=qualified(name, it, cell.frameworks)) for it in meant)


def _added(names: tuple[str, ...], options: Collection[str]) -> Iterator[Check]:
    for framework in frameworks.of_cell(names):
        yield from (Check(entry.name) for entry in framework.own_checks if entry.added_by in options)


def _names(
    check: Check, names: tuple[str, ...], options: Collection[str], taken: Collection[str]
) -> list[str]:
    prefix, _, name = check.name.rpartition(".")
    having = [
        framework.name
        for framework in frameworks.of_cell(names)
        if prefix in ("", framework.name) and (entry := framework.checks().get(name))
        if not (check.from_all and entry.added_by and entry.added_by not in options)
    ]
    if name in taken:
        return [f"{framework}.{name}" for framework in having]
    if having or prefix or check.from_all:
        return [qualified(name, framework, names) for framework in having]
    return [name]  # asked for by name, so the user is told that it was skipped
