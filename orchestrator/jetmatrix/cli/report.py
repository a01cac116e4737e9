"""`jetmatrix report`"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import click

from jetmatrix.cli import options
from jetmatrix.errors import ExitStatus, InputError, JetmatrixError
from jetmatrix.files import shortest, write_atomically
from jetmatrix.report import exports, markdown
from jetmatrix.report.badges import matrix_badge
from jetmatrix.report.github import publish_to_actions
from jetmatrix.report.model.overview import STALE_DAYS, Overview, View
from jetmatrix.report.page import page
from jetmatrix.report.publish import publish_all, survey
from jetmatrix.report.readme import END, START, rewrite_section
from jetmatrix.results.store import Store
from jetmatrix.workflows.tables import view_of

_FORMATS: dict[str, Callable[[Overview], Iterable[str]]] = {
    "markdown": markdown.document,
    "html": page,
    "csv": exports.as_csv,
    "json": exports.as_json,
    "svg": matrix_badge,
}
_SUFFIXES = {".md": "markdown", ".htm": "html", **{f".{name}": name for name in _FORMATS}}
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("report")
@options.matrix_file
@options.reports
@options.only
@options.current
@click.option("--rows", default="", metavar="AXES", help="Axes for the rows, such as python,numpy.")
@click.option("--columns", default="", metavar="AXES", help="Axes for the columns, such as hardware.")
@click.option("--format", "form", type=click.Choice(list(_FORMATS)), help="Print only this format.")
@options.as_json
@click.option(
    "-o",
    "--output",
    type=_FILE,
    help="Write to this file. Its suffix chooses the format, unless you give --format.",
)
@click.option("--readme", type=_FILE, help=f"Rewrite this file between {START} and {END}.")
@click.option(
    "--stale-days",
    type=click.IntRange(1, 100_000),
    metavar="N",
    default=STALE_DAYS,
    show_default=True,
    help="Mark a result as stale after this many days.",
)
def command(
    file: Path,
    reports: Path | None,
    only: tuple[str, ...],
    current: bool,
    rows: str,
    columns: str,
    form: str | None,
    as_json: bool,
    output: Path | None,
    readme: Path | None,
    stale_days: int,
) -> ExitStatus:
    """Make tables from the stored runs.

    With none of --format, --output and --readme, writes every format into the reports folder.
    """
    store = Store(options.reports_folder(file, reports))
    view = replace(
        view_of(file if current else options.file_if_any(file), store, current=current),
        rows=rows,
        columns=columns,
        only=only,
        stale_days=stale_days,
    )
    form = _format(form, as_json, output)
    if not any(store.folders()):
        raise InputError(
            f"there is no stored run in {shortest(store.path)}/", hint="`jetmatrix run` makes one."
        )
    if form or readme:
        _deliver(survey(store, view), form, output, readme)
    else:
        for path in publish_all(store, view):
            click.echo(path)
    _tell_actions(store, view)
    return ExitStatus.OK


def _format(form: str | None, as_json: bool, output: Path | None) -> str | None:
    if as_json and form not in (None, "json"):
        raise InputError(f"--json and --format {form} ask for different formats")
    if as_json or form or output is None:
        return "json" if as_json else form
    if output.suffix.lower() not in _SUFFIXES:
        raise InputError(f"cannot tell the format of {output} from its name", hint="Add --format.")
    return _SUFFIXES[output.suffix.lower()]


def _deliver(drawn: Overview, form: str | None, output: Path | None, readme: Path | None) -> None:
    if readme:
        changed = rewrite_section(readme, markdown.paragraphs(markdown.tables(drawn, level=3)))
        click.echo(f"{readme} {'was updated' if changed else 'is up to date'}", err=True)
    if not form:
        return
    text = "".join(_FORMATS[form](drawn))
    if output and output.exists() and not output.is_file():  # such as /dev/stdout
        output.write_text(text, encoding="utf-8")
    elif output:
        write_atomically(output, text)
    else:
        click.echo(text.encode(), nl=False)  # as UTF-8, whatever the locale


def _tell_actions(store: Store, view: View) -> None:
    try:
        latest = store.find("latest").read()
    except JetmatrixError:
        return  # drawing has warned of it
    publish_to_actions(store, latest, view)
