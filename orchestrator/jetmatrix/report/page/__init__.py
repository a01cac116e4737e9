"""The HTML page: one file, with its style, script and log excerpts inside."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup

from jetmatrix import __version__
from jetmatrix.report.model import standing as wording
from jetmatrix.report.model.comparison import TITLES
from jetmatrix.report.model.overview import Overview
from jetmatrix.report.model.portability import transfer_words
from jetmatrix.report.model.slow import milliseconds
from jetmatrix.report.model.standing import Standing, State
from jetmatrix.report.page import data, facts, plots
from jetmatrix.report.page.logs import Excerpts, shorten
from jetmatrix.results.readings import TIME_ENDINGS
from jetmatrix.templates import templates_in
from jetmatrix.text import count, duration, printable, slug

_FOLDER = Path(__file__).parent


def page(overview: Overview, *, links_from: Path | None = None) -> Iterator[str]:
    """With `links_from`, the folder that the page will be in, each excerpt links to its whole log."""
    script = _joined("page.js", "plots.js", "compare.js", "panel.js")
    style = _joined("page.css", "cell.css", "compare.css")
    environment = _environment()
    environment.filters["anchor"] = _anchors(overview.standings).get
    environment.globals["excerpts"] = Excerpts(overview.standings, links_from)
    return environment.get_template("page.html.j2").generate(
        overview=overview,
        version=__version__,
        known={
            "titles": TITLES,
            "times": TIME_ENDINGS,
            "symbols": {state.slug: state.symbol for state in State},
        },
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _joined(*names: str) -> str:
    return "\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in names)


def _environment() -> jinja2.Environment:
    environment = templates_in(
        _FOLDER, autoescape=True, finalize=lambda value: printable(value) if type(value) is str else value
    )
    environment.filters.update(
        count=count,
        day=wording.day,
        duration=duration,
        fragment=wording.fragment_words,
        milliseconds=milliseconds,
        shorten=shorten,
        transfer_words=transfer_words,
        words=wording.outcome_words,
    )
    environment.globals.update(State=State, wording=wording, data=data, facts=facts, plots=plots)
    return environment


def _anchors(standings: Sequence[Standing]) -> dict[Standing, str]:
    """A name for each cell's address, which stays the same from one drawing to the next."""
    seen: Counter[str] = Counter()
    anchors = {}
    for standing in standings:
        backend = standing.cell.backend if standing.track.was_tried else ""
        name = slug(f"cell {standing.cell.id} {standing.hardware} {backend}")
        seen[name] += 1
        anchors[standing] = name if seen[name] == 1 else f"{name}~{seen[name]}"
    return anchors
