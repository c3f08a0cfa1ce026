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
_NO_MEASURES = ("id", "pid", "line", "port", "status", "uid", "gid", "card", "year")
_OF_MEASURES = ("size", "number", "percent", "text")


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
    """Of the measure that it is sorted by, or else its first; by the name that tells its rows apart best."""
    numbers = {c: [_number(row.get(c.key)) for row in table.rows] for c in table.columns if c.format in _OF_MEASURES}
    measures = [c for c in numbers if c.key.lower() not in _NO_MEASURES and None not in numbers[c] and any(numbers[c])]
    names = [c for c in table.columns if c.format in ("path", "text", "whole") and c not in measures]
    if not (measures and names and table.rows[1:]):
        return None
    amounts = {c: [each or 0 for each in numbers[c]] for c in measures}
    measure = max(measures, key=lambda c: amounts[c] == sorted(amounts[c], reverse=True))
    name = max(names, key=lambda c: len({str(row.get(c.key)) for row in table.rows}))
    greatest = sorted(zip(amounts[measure], table.rows, strict=True), key=lambda pair: -pair[0])[:_IN_A_CHART]
    rows = [{**row, "share": amount / greatest[0][0]} for amount, row in greatest if amount > 0]
    columns = (Column(measure.key, measure.format, ""), Column(name.key, name.format, ""))
    return Bars(columns, rows, f"The greatest, by {measure.label or measure.key}")


def _number(value: object) -> float | None:
    """An empty cell counts as nothing."""
    try:
        number = float(str(value or 0))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
