"""A run: select the cells, assign them, run and store each, and finish the record whatever happens."""

import dataclasses
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from jetmatrix import __version__
from jetmatrix.backends.discovery import Where
from jetmatrix.config.model import Matrix
from jetmatrix.errors import LabError
from jetmatrix.images.write import write_dockerfiles
from jetmatrix.lab.assign import Assignment, Roster
from jetmatrix.lab.schedule import default_jobs, for_each, recent_seconds
from jetmatrix.plan.cell import Cell
from jetmatrix.plan.pools import in_pool
from jetmatrix.plan.shards import Shard, shard_of
from jetmatrix.project.fingerprint import Fingerprint, fingerprints, parts_of_reference
from jetmatrix.report.publish import require_own_files
from jetmatrix.results.gate import Baseline
from jetmatrix.results.history import History, load_history
from jetmatrix.results.record import CellResult, Run, is_complete
from jetmatrix.results.recorder import Recorder, finish_run, noting_a_lost_run, recording
from jetmatrix.results.sequence import now
from jetmatrix.results.slowdowns import Slowdown, slowdowns
from jetmatrix.results.store import RunFolder, Store
from jetmatrix.runner.cell import CellRun, not_yet_run
from jetmatrix.runner.context import RunContext
from jetmatrix.runner.portability import transfer_models
from jetmatrix.runner.references import References, reference_cells
from jetmatrix.runner.timing import Timing
from jetmatrix.signals import signals_wait
from jetmatrix.workflows.resume import await_boards, keep_unsettled, reopen, skip_unchanged
from jetmatrix.workflows.session import Session, open_session


@dataclass(frozen=True)
class RunRequest:
    file: Path
    images: Path
    where: Where
    only: Sequence[str] = ()
    pool: str | None = None
    shard: Shard | None = None
    jobs: int | None = None
    repeat: int | None = None
    portability: bool = False
    rerun_failed: bool = False
    resumed: RunFolder | None = None
    baseline: Baseline | None = None
    changed: bool = False


@dataclass(frozen=True)
class Finished:
    run: Run
    matrix: Matrix
    was_interrupted: bool
    too_slow: Sequence[Slowdown]  # against the store's own history


@dataclass(frozen=True)
class _Selection:
    cells: Sequence[Cell]
    references: Sequence[Cell]  # those that `cells` compare their outputs with
    defined: dict[str, Cell]  # every cell of the matrix, as its result is fingerprinted
    today: dict[str, Fingerprint]  # when the run began
    has_runnable: bool  # before it was cut to a shard


def run_matrix(request: RunRequest, store: Store) -> Finished | None:
    """None if there was nothing to do, and that is no fault."""
    require_own_files(store)
    with noting_a_lost_run(store), open_session(request.file, request.where, request.only) as session:
        selection = _select(request, session)
        redact = session.require_files([*selection.cells, *selection.references])
        write_dockerfiles(selection.cells, request.images)
        roster = session.assign(selection.cells)
        if (begun := _what_is_left(request, session, selection, roster, store)) is None:
            return None
        references = session.assign(selection.references).assignments
        session.progress.total = len(roster.assignments)
        with recording(store, request.resumed) as recorder:
            arguments = ["--repeat", str(request.repeat)] if request.repeat else []
            context = session.context(recorder.folder.path, redact, arguments)
            return _Execution(request, session.matrix, selection, roster, context, recorder).run(
                begun, references
            )


def with_repeat(cell: Cell, repeat: int | None) -> Cell:
    if not repeat:
        return cell
    return dataclasses.replace(cell, settings=dataclasses.replace(cell.settings, repeat=repeat))


def _select(request: RunRequest, session: Session) -> _Selection:
    shard, repeat = request.shard, request.repeat
    plan = in_pool(session.plan, request.pool) if request.pool else session.plan
    cells = [with_repeat(it, repeat) for it in plan.cells if not shard or shard_of(it, shard.of) == shard]
    every = session.all_cells() if request.only or request.pool else plan.cells
    # More attempts than the matrix asks for prove its definition too. Fewer do not.
    defined = [with_repeat(cell, repeat and min(repeat, cell.settings.repeat)) for cell in every]
    references = reference_cells([cell for cell in cells if cell.status == "runnable"], defined)
    today = fingerprints(defined, session.matrix)
    return _Selection(cells, references, {cell.id: cell for cell in defined}, today, bool(plan.runnable))


def _what_is_left(
    request: RunRequest, session: Session, selection: _Selection, roster: Roster, store: Store
) -> Run | None:
    """Cuts `roster` down to what is still due, and returns the record to go on from."""
    begun = Run(started=now(), jetmatrix=__version__, matrix=request.file.name)
    if request.shard and selection.has_runnable and roster.is_idle and not request.resumed:
        session.progress.notice(
            f"shard {request.shard} has no cell for this host; the other shards have them all"
        )
        # It leaves a run all the same, lest a merge take an older one for tonight's.
        finish_run(store, store.create(now()), replace(begun, complete=True, cells=tuple(roster.unassigned)))
        return None
    if request.changed:
        skipped = skip_unchanged(roster, selection.today, load_history(store))
        for sentence in skipped:
            session.progress.notice(sentence)
        if skipped and roster.is_idle:
            session.progress.notice("no cell has changed, so nothing was tested")
            # Lest CI publish another branch's latest run as this one's.
            finish_run(store, store.create(now()), replace(begun, complete=True, notes=tuple(skipped)))
            return None
    if not (request.resumed or request.rerun_failed):
        return begun
    history = load_history(store)
    await_boards(roster, history.newest_run, request.where.hosts or session.matrix.hosts)
    if request.resumed:
        return reopen(request.resumed.read(), roster, selection.today, history)
    if keep_unsettled(roster, selection.today, history):
        return begun
    session.progress.notice("no cell failed, changed or is missing, so there is nothing to run again")
    return None


class _Execution:
    def __init__(
        self,
        request: RunRequest,
        matrix: Matrix,
        selection: _Selection,
        roster: Roster,
        context: RunContext,
        recorder: Recorder,
    ) -> None:
        self._request, self._matrix, self._selection = request, matrix, selection
        self._roster, self._context, self._recorder = roster, context, recorder
        self._id = recorder.folder.path.name  # a user may have renamed the folder of a run that is resumed

    def run(self, begun: Run, runnable_references: Sequence[Assignment]) -> Finished:
        """Cells that `begun` holds already are kept."""
        roster, context, store, jobs = self._roster, self._context, self._recorder.store, self._request.jobs
        run = replace(begun, id=self._id, notes=tuple(roster.faults), unanswered=tuple(roster.unanswered))
        results = {result.key: result for result in (*begun.cells, *self._placeholders())}
        too_slow: list[Slowdown] = []
        with signals_wait():
            self._recorder.begin(replace(run, cells=tuple(results.values())))

        def run_and_record(assignment: Assignment) -> None:
            result = self._run_cell(assignment, references, history)
            results[result.key] = result
            too_slow.extend(it for it in slowdowns(result, history.points_of(result.key)) if it.fails)
            self._record(assignment, result)

        reached_the_end = was_interrupted = False
        try:
            history = load_history(store)
            definitions = {it.id: parts_of_reference(it, self._matrix) for it in self._selection.references}
            wanting = [it.cell for it in roster.assignments]
            references = References(wanting, runnable_references, context, store, definitions)
            for_each(roster.assignments, run_and_record, jobs, context.stop, recent_seconds(history))
            if self._request.portability:
                taken, every = [*roster.settled, *roster.assignments], list(self._selection.defined.values())
                run = replace(run, portability=tuple(transfer_models(taken, every, context, store, jobs)))
            reached_the_end = not any(transfer.outcome.is_lab_fault for transfer in run.portability)
        except KeyboardInterrupt:
            was_interrupted = True
        finally:
            with signals_wait():
                cells = tuple(results.values())
                complete = reached_the_end and is_complete(cells) and not roster.faults
                run = self._recorder.finish(replace(run, cells=cells, complete=complete))
        return Finished(run, self._matrix, was_interrupted, sorted(too_slow, key=lambda it: it.id))

    def _placeholders(self) -> list[CellResult]:
        """Each due cell is stored as `not_run` first, so that a run that is killed is never green."""
        planned = (
            *(not_yet_run(it, self._context) for it in self._roster.assignments),
            *self._roster.unassigned,
        )
        return [replace(it, run=self._id, fingerprint=self._selection.today[it.id].parts) for it in planned]

    def _run_cell(self, assignment: Assignment, references: References, history: History) -> CellResult:
        cell_run = CellRun(assignment, self._context, timing=self._timing(assignment, history))
        shutil.rmtree(cell_run.folder, ignore_errors=True)  # of a try that was cut short
        before = self._fingerprint(assignment.cell)
        result = cell_run.run(references.of(assignment.cell, assignment.backend))
        after = self._fingerprint(assignment.cell)
        # Nobody knows which version was tested of a file that was edited while its cell ran.
        tested = {part: digest if after.get(part) == digest else "unknown" for part, digest in before.items()}
        return replace(result, run=self._id, fingerprint=tested)

    def _timing(self, assignment: Assignment, history: History) -> Timing:
        """The tables go by this store's history, and the gate by its baseline, which may be another's."""
        baseline, key, backend = self._request.baseline, assignment.key, assignment.backend
        pasts = (baseline.points.get(key, []) if baseline else [], history.points_of(key))
        on_host = sum(it.backend.host_id == backend.host_id for it in self._roster.assignments)
        at_once = min(on_host, self._request.jobs or default_jobs(backend.host))
        return Timing(pasts, has_company=at_once > 1 and not assignment.cell.requires_gpu)

    def _fingerprint(self, cell: Cell) -> dict[str, str]:
        return fingerprints([self._selection.defined[cell.id]], self._matrix)[cell.id].parts

    def _record(self, assignment: Assignment, result: CellResult) -> None:
        try:
            self._recorder.folder.add(result)
        except LabError as error:  # it is still in memory, and room is kept for the finished record
            self._context.progress.notice(str(error))
        self._context.progress.finished(self._context.label(assignment), result)
