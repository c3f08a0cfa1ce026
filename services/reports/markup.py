"""Results as HTML. Text gets in only through `tag`, which escapes whatever it did not make itself."""

import html
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dwim.services.capability.results import Bars, Column, Diff, Gauges, Result, Said, Table, Text, Tree, result_data
from dwim.services.capability.view import View, cell_text, printable


class Html(str):
    pass


def tag(name: str, /, *children: str | Iterable[str], **attributes: object) -> Html:
    """`kind` is the class, and `data_x` is data-x. An empty attribute is left out."""
    names = {key: "class" if key == "kind" else key.replace("_", "-") for key in attributes}
    pairs = "".join(f' {names[key]}="{_escaped(str(value))}"' for key, value in attributes.items() if value != "")
    return Html(f"<{name}{pairs}>{joined(*children)}</{name}>")


def joined(*children: str | Iterable[str]) -> Html:
    parts = (part for child in children for part in ([child] if isinstance(child, str) else child))
    return Html("".join(part if isinstance(part, Html) else _escaped(part) for part in parts))


def _escaped(text: str) -> str:
    return html.escape("\n".join(map(printable, text.replace("\r\n", "\n").expandtabs(4).split("\n"))))


def aside(text: str, kind: str = "dim") -> Html:
    return tag("p", text, kind=kind) if text else Html()


def result_html(result: Result, view: View, most: int) -> Html:
    """Of a table, `most` rows."""
    match result:
        case Gauges():
            body = joined(
                joined(tag("h3", title), result_html(table, view, most)) for title, table in result.below.items()
            )
        case Table():
            more = len(result.rows) - most
            body = joined(_table(result, result.rows[:most], view), aside(f"And {more:,} more" * (more > 0)))
        case Tree():
            body = tag("ul", _branch(result), kind="tree")
        case Diff(text):
            body = diff_html(text)
        case Text(text):
            body = tag("pre", text) if text else Html()
        case _:
            data = result_data(result) or {}
            offers = (
                each.get("command") or view.path(each["path"]) for each in (data, *data.get("others", ())) if each
            )
            body = joined(tag("pre", offer) for offer in offers)
    return joined(body, aside(result.note))


def diff_html(text: str) -> Html:
    kinds = {"+": "good", "-": "bad", "@": "dim", "d": "dim"}
    lines = (
        line for line in text.removesuffix("\n").split("\n") if not line.startswith(("index ", "--- a/", "+++ b/"))
    )
    return tag("pre", (tag("span", line + "\n", kind=kinds.get(line[:1], "")) for line in lines)) if text else Html()


def said_html(said: Said) -> Html:
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("js-default").disable("image")  # no raw HTML, and nothing that is fetched unasked
    parts = (
        Html(markdown.render(part.encode(errors="replace").decode()))
        if isinstance(part, str)
        else aside(f"✗ {part.title}: {part.trouble}" if part.trouble else f"· {part.title}")
        for part in said.parts
    )
    return tag("div", parts, aside(said.note), kind="said")


def _branch(tree: Tree) -> Html:
    below = tag("ul", map(_branch, tree.children)) if tree.children else ""
    return tag("li", printable(tree.name) + "/" * (tree.children is not None and not tree.name.endswith("/")), below)


def _table(table: Table, rows: Sequence[Mapping[str, Any]], view: View) -> Html:
    def cells(row: Mapping[str, Any]) -> list[Html]:
        first, *rest = (_cell(column, row, view) for column in table.columns)
        return [first, *[tag("td", _bar(row.get("share") or 0), kind="bar")] * has_bars, *rest]

    if not (rows and table.columns):
        return Html()
    has_bars = isinstance(table, Bars)
    labels = [column.key if column.label is None else column.label for column in table.columns]
    first, *rest = (tag("th", label, kind=column.format) for label, column in zip(labels, table.columns, strict=True))
    head = tag("thead", tag("tr", first, [tag("th")] * has_bars, rest)) if any(labels) else ""
    return tag("div", tag("table", head, tag("tbody", (tag("tr", cells(row)) for row in rows))), kind="wide")


def _cell(column: Column, row: Mapping[str, Any], view: View) -> Html:
    if column.format != "trend":
        return tag("td", cell_text(column, row, view), kind=column.format)
    shares = row.get(column.key) or [0]
    points = " ".join(f"{place},{1 - share:.3f}" for place, share in enumerate([shares[0], *shares]))
    return tag("td", _chart(tag("polyline", points=points), len(shares), shares[-1]), kind="bar")


def _bar(share: float) -> Html:
    return _chart(tag("rect", width=f"{max(0, share):.4f}", height=1), 1, share)


def _chart(shape: Html, width: int, share: float) -> Html:
    box = {"viewBox": f"0 0 {width} 1", "preserveAspectRatio": "none"}
    return tag("svg", shape, role="img", aria_label=f"{share:.0%}", **box)
