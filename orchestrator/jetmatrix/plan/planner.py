"""A matrix and its hosts in, a plan out. Nothing here reads the machine."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from math import prod

from jetmatrix.catalog.load import load_catalog
from jetmatrix.catalog.model import Catalog
from jetmatrix.config.model import HOSTS_JETPACK, Block, Matrix
from jetmatrix.errors import InputError, nearest
from jetmatrix.hosts.model import Host
from jetmatrix.plan.advice import block_warnings, host_warnings
from jetmatrix.plan.cell import Cell, Plan
from jetmatrix.plan.checks import expectations_in, with_references
from jetmatrix.plan.draft import Draft
from jetmatrix.plan.expand import cells_of, cells_per_draft, drafts_of
from jetmatrix.plan.fleet import Fitting
from jetmatrix.plan.own import with_dockerfile, with_project
from jetmatrix.plan.resolve import Resolver
from jetmatrix.plan.selectors import SelectorIndex

MAX_CELLS = 1_000_000
_IDS_IN_A_HINT = 8
_SPLIT_HINT = "Put them in two blocks, each with its own `name`."


def make_plan(matrix: Matrix, *hosts: Host) -> Plan:
    """A cell is runnable if any of `hosts` can run it. `Host()` stands for a host that nobody has seen."""
    catalog = load_catalog(matrix.catalog)
    exclude = SelectorIndex(matrix.exclude)
    expect = SelectorIndex([expectation.when for expectation in matrix.expect])
    warnings = [warning for host in hosts for warning in host_warnings(host, catalog)]
    by_id: dict[str, tuple[Cell, Block]] = {}
    file = matrix.path.absolute()
    for block, drafts in _resolve_blocks(matrix, Resolver(catalog, matrix.folder, hosts)):
        warnings += block_warnings(block, catalog, hosts)
        for cell in _cells_of_block(block, drafts, catalog, exclude, warnings):
            _add(by_id, with_dockerfile(with_project(cell, file), block, file), block)
    fitting = Fitting(hosts)
    defined = {cell.id: cell for cell, _ in by_id.values()}
    linked = (with_references(cell, defined, matrix.folder) for cell in defined.values())
    cells = tuple(fitting.fit(_with_expectations(cell, matrix, expect)) for cell in linked)
    warnings += [f"{selector.place}: this `exclude` entry matches no cell" for selector in exclude.unused()]
    warnings += [f"{selector.place}: this `expect` entry matches no cell" for selector in expect.unused()]
    return Plan(cells, tuple(dict.fromkeys(warnings)))


def any_host(matrix: Matrix, boards: Iterable[Host]) -> list[Host]:
    """The hosts to plan for where nothing is run. `boards` is read only if `jetpack: host` needs it."""
    if not matrix.follows_host:
        return [Host()]
    return [Host(), *{(host.l4t, host.jetpack): host for host in boards if host.is_jetson}.values()]


def select(plan: Plan, globs: Sequence[str]) -> Plan:
    """The cells whose id matches any of `globs`; with no globs, all."""
    if not globs:
        return plan
    ids = dict.fromkeys(cell.id for cell in plan.cells)
    chosen: set[str] = set()
    for glob in globs:
        matches = [glob] if glob in ids else [cell_id for cell_id in ids if fnmatchcase(cell_id, glob)]
        if not matches:
            raise InputError(f"--only '{glob}' matches no cell", hint=_nearest_id(glob, list(ids)))
        chosen.update(matches)
    return replace(plan, cells=tuple(cell for cell in plan.cells if cell.id in chosen))


def _nearest_id(glob: str, ids: list[str]) -> str:
    if "*" not in glob and any(glob in cell_id for cell_id in ids):
        return f"A glob must match a whole id. Did you mean '*{glob}*'?"
    hint = nearest(glob, ids, "ids")
    return hint if len(ids) <= _IDS_IN_A_HINT or hint.endswith("?") else "`jetmatrix plan` lists the ids."


def _resolve_blocks(matrix: Matrix, resolver: Resolver) -> list[tuple[Block, list[Draft]]]:
    """The size is checked as written, and again once `all` is known, before any cell is made."""
    _check_size((block, prod(map(len, block.axes.values()))) for block in matrix.blocks)
    resolved = [(block, drafts_of(block, resolver)) for block in matrix.blocks]
    _check_size((block, len(drafts) * cells_per_draft(block)) for block, drafts in resolved)
    return resolved


def _check_size(sizes: Iterable[tuple[Block, int]]) -> None:
    total = 0
    for block, size in sizes:
        total += size
        if total > MAX_CELLS:
            raise block.place.error(
                f"this block brings the matrix to {total:,} cells, and the limit is {MAX_CELLS:,}",
                "A block makes a cell for every combination of its values. Write smaller blocks.",
            )


def _cells_of_block(
    block: Block, drafts: list[Draft], catalog: Catalog, exclude: SelectorIndex, warnings: list[str]
) -> list[Cell]:
    groups = [(draft, list(cells_of(block, draft, catalog))) for draft in drafts]
    # What such a block holds depends on the boards, so its name is always a prefix, and no board fails it.
    if block.name and not block.follows_host and len({cell.id for _, cells in groups for cell in cells}) == 1:
        groups = [(draft, [replace(cell, id=block.name) for cell in cells]) for draft, cells in groups]
    kept: list[Cell] = []
    for draft, cells in groups:
        cells = [cell for cell in cells if not exclude.matching(cell)]
        if cells and not draft.forbidden:
            warnings += [f"{block.place}: {warning}" for warning in (draft.gap, *draft.warnings) if warning]
        kept += cells
    if drafts and not kept:
        warnings.append(f"{block.place}: every cell of this block is excluded")
    elif kept and all(cell.status == "impossible" for cell in kept):
        first, *others = dict.fromkeys(cell.reason for cell in kept)
        error = block.place.error(f"no cell of this block can exist: {first}", "\n".join(others[:5]))
        if not block.follows_host:
            raise error
        warnings.append(error.message)
    return kept


def _add(by_id: dict[str, tuple[Cell, Block]], cell: Cell, block: Block) -> None:
    if cell.id not in by_id:
        by_id[cell.id] = (cell, block)
        return
    first, first_block = by_id[cell.id]
    if _substance(first) != _substance(cell):
        raise block.place.error(
            f"two different cells have the id '{cell.id}'; the other is from {first_block.place}",
            "Give one of the blocks its own `name`." if first_block is not block else _SPLIT_HINT,
        )
    # A JetPack that is named may fit more boards than `host` does.
    needs = cell.needs if first.axes.get("jetpack") == HOSTS_JETPACK else first.needs
    by_id[cell.id] = (replace(first, demanded={**cell.demanded, **first.demanded}, needs=needs), first_block)


def _substance(cell: Cell) -> tuple[object, ...]:
    """All but the spelling: the versions `2.7` and `2.7.0+nv22.1` give one cell."""
    return cell.stack, cell.settings, {**cell.resolved, "gpu_memory": cell.gpu_memory}


def _with_expectations(cell: Cell, matrix: Matrix, expect: SelectorIndex) -> Cell:
    matching = expect.matching(cell)
    expectations = tuple(it for at in matching for it in expectations_in(cell, matrix.expect[at]))
    return replace(cell, expectations=expectations) if matching else cell
