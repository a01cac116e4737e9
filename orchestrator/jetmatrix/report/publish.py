"""Keeping the pages in the reports folder up with its runs."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from filelock import FileLock

from jetmatrix.errors import InputError, LabError
from jetmatrix.ownership import is_ours, refuse_to_replace, sealed, write_ours
from jetmatrix.report import exports, markdown
from jetmatrix.report.badges import badges
from jetmatrix.report.model.overview import Overview, View, overview
from jetmatrix.report.page import page
from jetmatrix.report.terminal.console import warn
from jetmatrix.results.history import History, load_history
from jetmatrix.results.sequence import now
from jetmatrix.results.store import Store

_PAGES = ("index.html", "compatibility.md")
_EXPORTS = {"compatibility.csv": exports.as_csv, "compatibility.json": exports.as_json}
_MAIN_BADGE = "badges/matrix.svg"


def require_own_files(store: Store) -> None:
    """Before any work that ends in a new run or in new pages."""
    store.require_own_latest()
    _require_ours(store.path / name for name in _PAGES)


def publish(store: Store, view: View) -> None:
    """Redraws the pages from all stored runs, and the other formats if `report` once wrote them there."""
    with _turn(store):
        drawn = overview(_history(store), view, now())
        ours = (name for name in (*_EXPORTS, _MAIN_BADGE) if is_ours(store.path / name))
        _write(store.path, drawn, [name for name in ours if (store.path / name).exists()])


def publish_all(store: Store, view: View) -> list[Path]:
    """Writes every format, and returns where."""
    with _turn(store):
        _write(store.path, survey(store, view), [*_EXPORTS, _MAIN_BADGE])
    return [store.path / name for name in (*_PAGES, *_EXPORTS, "badges")]


def withdraw(store: Store) -> None:
    """Removes the pages and badges, which would else go on showing an older, green run. It needs no room."""
    for path in (*(store.path / name for name in (*_PAGES, *_EXPORTS)), *store.path.glob("badges/*.svg")):
        with contextlib.suppress(OSError):
            if is_ours(path):
                path.unlink()


def survey(store: Store, view: View) -> Overview:
    history = _history(store)
    if not history.runs:
        raise InputError(f"no run in {store.path} can be read, so nothing was written")
    return overview(history, view, now())


def _history(store: Store) -> History:
    history = load_history(store)
    for message in history.unreadable:
        warn(f"{message}; the tables leave that run out")
    return history


def _write(folder: Path, drawn: Overview, extras: Sequence[str]) -> None:
    drawers = (partial(page, links_from=folder), markdown.document)
    files: dict[str, Callable[[Overview], Iterable[str]]] = dict(zip(_PAGES, drawers, strict=True))
    files |= {name: draw for name, draw in _EXPORTS.items() if name in extras}
    pictures = badges(drawn) if _MAIN_BADGE in extras else {}
    # A run is long, and its user may have made one of these meanwhile.
    _require_ours([*(folder / name for name in files), *(folder / "badges" / name for name in pictures)])
    for name, draw in files.items():
        write_ours(folder / name, draw(drawn))
    if pictures:
        _replace_badges(folder / "badges", pictures)


def _require_ours(paths: Iterable[Path]) -> None:
    refuse_to_replace((path for path in paths if not is_ours(path)), "--reports")


def _replace_badges(folder: Path, drawn: dict[str, str]) -> None:
    """Hundreds of small files, written plainly: syncing each would take longer than all the rest."""
    try:
        folder.mkdir(exist_ok=True)
        for name, content in drawn.items():
            (folder / name).write_text(sealed(name, content), encoding="utf-8")
        for old in (*folder.glob("cell-*.svg"), *folder.glob("board-*.svg")):
            if old.name not in drawn and is_ours(old):  # it would stay green for ever
                old.unlink(missing_ok=True)
    except OSError as error:
        raise LabError(f"cannot write in {folder}: {error.strerror}") from error


@contextlib.contextmanager
def _turn(store: Store) -> Iterator[None]:
    """Held from reading to writing, so that of two runs that end together the later page shows both."""
    lock = FileLock(store.path / ".drawing.lock")
    try:
        lock.acquire()
    except OSError as error:
        raise LabError(f"cannot write in {store.path}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()
