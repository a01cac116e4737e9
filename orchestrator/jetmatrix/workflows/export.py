"""Exporting: choose a pass, find its files again, write the folder, and prove it if asked to."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jetmatrix.backends.discovery import Where
from jetmatrix.config.load import load_matrix
from jetmatrix.config.model import Matrix
from jetmatrix.errors import InputError, LabError
from jetmatrix.export.choice import Pass, last_pass
from jetmatrix.export.contents import Contents, Supply, contents_of
from jetmatrix.export.folder import Folder
from jetmatrix.export.verify import exported_cell
from jetmatrix.files import shortest
from jetmatrix.images.urls import urls_of
from jetmatrix.plan.planner import make_plan
from jetmatrix.results.history import load_history
from jetmatrix.results.record import CellResult
from jetmatrix.results.sequence import now
from jetmatrix.results.store import Store
from jetmatrix.runner.cell import CellRun
from jetmatrix.runner.references import References
from jetmatrix.scratch import scratch_folder
from jetmatrix.workflows.session import open_session


@dataclass(frozen=True)
class ExportRequest:
    file: Path
    cell: str
    to: Path
    run: str | None = None
    hardware: str | None = None
    find_links: Sequence[Path] = ()
    with_wheels: bool = False


def export(request: ExportRequest, store: Store) -> tuple[Pass, Contents]:
    matrix, folder = load_matrix(request.file), Folder(request.to)
    runs = [store.find(request.run)] if request.run else None
    scope = f"the run {runs[0].path.name}" if runs else f"{shortest(store.path)}/"
    passed = last_pass(load_history(store, runs), request.cell, request.hardware, scope)
    folder.require_own(["Dockerfile"], [])  # now, rather than after the downloads
    wheels = [matrix.build.wheels] if matrix.build.wheels else []
    with scratch_folder() as scratch:
        supply = Supply(
            _urls_today(matrix, passed), [*request.find_links, *wheels], scratch, request.with_wheels
        )
        contents = contents_of(passed, matrix, request.to, supply)
        folder.write(contents.texts, contents.copies)
    return passed, contents


def verify(request: ExportRequest, passed: Pass, hosts: Sequence[str], store: Store) -> CellResult:
    """Its logs lie in the run that passed. It is no result of the matrix, so no table shows it."""
    then = passed.stored.cell
    with open_session(request.file, Where("docker", hosts)) as session:
        if not (cells := [cell for cell in session.plan.cells if cell.id == then.id]):
            raise InputError(f"the matrix no longer has {then.id}, so there are no checks to verify it with")
        roster = session.assign([exported_cell(cells[0], passed, request.to, session.matrix.folder)])
        alike = (it for it in roster.assignments if it.backend.host.hardware == then.host.hardware)
        if (assignment := next(alike, next(iter(roster.assignments), None))) is None:
            raise LabError(f"{then.id} cannot be verified here: {roster.unassigned[0].reason}")
        cell = assignment.cell
        context = session.context(passed.stored.folder.absolute(), session.require_files([cell]))
        references = References([cell], (), context, store).of(cell)
        return CellRun(assignment, context, f"exports/{now():%Y%m%d-%H%M%S}").run(references)


def _urls_today(matrix: Matrix, passed: Pass) -> list[str]:
    """A record holds no credentials, so they come from the matrix as it is now."""
    stacks = {cell.stack for cell in make_plan(matrix, passed.stored.cell.host).cells}
    return list(dict.fromkeys(url for stack in stacks for url in urls_of(stack)))
