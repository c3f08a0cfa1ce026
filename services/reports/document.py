"""A report: one HTML file that has no script, and fetches nothing."""

import math
from importlib import resources

from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Bars, Column, Table
from dwim.services.capability.view import View
from dwim.services.reports.markup import Html, aside, joined, result_html, said_html, tag

MOST_ROWS, _IN_A_CHART = 100_000, 15
_HEAD = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)
_NO_MEASURES = ("id", "pid", "line", "port", "status", "uid", "gid", "card")


def styles() -> str:
    return resources.files(__package__).joinpath("static/results.css").read_text("utf-8")


def report(title: str, source: str, outcome: Outcome, view: View) -> str:
    result = outcome.result
    chart = _chart_of(result) if type(result) is Table else None
    body = (
        tag("h1", title),
        aside(source),
        said_html(outcome.said) if outcome.said else "",
        tag("figure", result_html(chart, view, _IN_A_CHART)) if chart else "",
        result_html(result, view, MOST_ROWS) if result else "",
    )
    head = tag("head", _HEAD, tag("title", title), tag("style", Html(styles())))
    return joined(Html("<!doctype html>\n"), tag("html", head, tag("body", tag("main", body)), lang="en"), "\n")


def _chart_of(table: Table) -> Bars | None:
    """Its first measure, by its first name."""
    measures = (c for c in table.columns if c.format in ("size", "number", "percent") and c.key not in _NO_MEASURES)
    measure, name = next(measures, None), next((c for c in table.columns if c.format in ("path", "text")), None)
    if not (measure and name):
        return None
    key = measure.key
    rows = [row for row in table.rows if isinstance(row.get(key), int | float) and 0 < row[key] < math.inf]
    rows = sorted(rows, key=lambda row: -row[key])[:_IN_A_CHART]
    columns = (Column(key, measure.format, ""), Column(name.key, name.format, ""))
    shares = [{**row, "share": row[key] / rows[0][key]} for row in rows]
    return Bars(columns, shares, f"The greatest, by {measure.label or key}") if len(rows) > 1 else None
