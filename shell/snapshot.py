"""Turns a Textual SVG capture into YAML that a person or a model can read and diff."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

import yaml
from rich.cells import cell_len

from dwim.services.failure import Failed

VERSION = 1
MAX_BYTES = 50 << 20
_SVG = "{http://www.w3.org/2000/svg}"
_FLAGS = {
    "font-weight: bold": "bold",
    "font-style: italic": "italic",
    "underline": "underline",
    "line-through": "strike",
}


@dataclass(frozen=True)
class _Grid:
    cell_width: float
    line_height: float
    columns: int
    rows: int


def svg_to_yaml(svg: bytes) -> str:
    try:
        screen = _read(ElementTree.fromstring(svg))
    except (ElementTree.ParseError, AttributeError, KeyError, TypeError, ValueError, IndexError) as error:
        message = "This is not a Textual screen capture. Make one with App.save_screenshot()."
        raise Failed("bad_snapshot", message) from error
    options: dict[str, Any] = {"allow_unicode": True, "sort_keys": False, "width": 1 << 20}
    head = yaml.safe_dump({"version": VERSION, "size": screen["size"]}, default_flow_style=None, **options)
    rows = yaml.safe_dump(screen["rows"], default_style='"', **options)
    spans = yaml.safe_dump({"spans": screen["spans"]}, default_flow_style=None, **options)
    return f"{head}rows:\n{rows}{spans}"


def _read(root: Any) -> dict[str, Any]:
    css = root.find(f"{_SVG}style").text
    classes = dict(re.findall(r"\.([\w-]+-r\d+) \{(.*?)\}", css))
    grid = _grid(root, css)
    body = next(group for group in root.iter(f"{_SVG}g") if group.get("clip-path"))
    backgrounds = {}
    for rect in body.findall(f"{_SVG}rect"):
        column, row = round(float(rect.get("x")) / grid.cell_width), int(float(rect.get("y")) // grid.line_height)
        for cell in range(round(float(rect.get("width")) / grid.cell_width)):
            backgrounds[row, column + cell] = rect.get("fill")
    cells: dict[int, dict[int, tuple[str, dict[str, Any]]]] = defaultdict(dict)
    for element in body.iter(f"{_SVG}text"):
        row = int(element.get("clip-path").rstrip(")").rpartition("-")[2])
        column = round(float(element.get("x")) / grid.cell_width)
        if text := (element.text or "").replace("\xa0", " ").strip("\n"):
            cells[row][column] = text, _style(classes[element.get("class")])
    # Rich ends each row with a bare newline in the terminal's default style.
    ends = (element for element in body.iter(f"{_SVG}text") if element.text == "\n")
    plain = next((_style(classes[element.get("class")])["color"] for element in ends), None)
    paper = _commonest([backgrounds.get((y, x)) for y in range(grid.rows) for x in range(grid.columns)])
    rows, spans = [], []
    for y in range(grid.rows):
        text, row_spans = _row(y, cells[y], backgrounds, grid, {"color": plain, "background": paper})
        rows.append(text.rstrip())
        spans += row_spans
    size = {"columns": grid.columns, "rows": grid.rows}
    return {"size": size, "rows": rows, "spans": spans}


def _grid(root: Any, css: str) -> _Grid:
    """Rich draws cells 0.61 of the font size wide, and clips the screen one pixel short each way."""
    matrix: Any = re.search(r"-matrix \{.*?font-size: ([\d.]+)px.*?line-height: ([\d.]+)px", css, re.DOTALL)
    width, height = float(matrix[1]) * 0.61, float(matrix[2])
    clip = next(path for path in root.iter(f"{_SVG}clipPath") if path.get("id").endswith("-clip-terminal"))[0]
    grid = _Grid(width, height, round(float(clip.get("width")) / width), round(float(clip.get("height")) / height))
    if grid.columns * grid.rows > 4_000_000:
        raise ValueError("no screen is that large")
    return grid


def _style(rules: str) -> dict[str, Any]:
    colour: Any = re.search(r"fill: (#\w+)", rules)
    return {"color": colour[1]} | {name: True for rule, name in _FLAGS.items() if rule in rules}


def _commonest(values: list[Any]) -> Any:
    return max(sorted(set(values), key=str), key=values.count, default=None)


def _row(
    y: int, runs: dict[int, tuple[str, dict[str, Any]]], backgrounds: dict[Any, str], grid: _Grid, usual: dict[str, Any]
) -> tuple[str, list[dict[str, Any]]]:
    line, x = "", 0
    spans: list[dict[str, Any]] = []
    previous: tuple[int, dict[str, Any]] | None = None
    while x < grid.columns:
        text, style = runs.get(x, (" ", {}))
        style = {**(style if text.strip() else {}), "background": backgrounds.get((y, x), usual["background"])}
        style = {name: value for name, value in style.items() if value != usual.get(name)}
        end = x + max(1, cell_len(text))
        if style and previous == (x, style):
            spans[-1]["text"] += text
        elif style:
            spans.append({"row": y, "column": x, "text": text, **style})
        line, x, previous = line + text, end, (end, style)
    return line, spans
