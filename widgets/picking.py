"""The panes of memory and of daemons: a list with one row picked, and that row in full below it."""

from collections.abc import Mapping
from typing import Any

from rich.segment import Segment

from dwim.services.capability.results import Memories, Picks
from dwim.services.capability.view import View, printable
from dwim.services.system import units
from dwim.widgets.results import result_lines
from dwim.widgets.text import DIM, REVERSE, Line, clip, paragraph

_DETAIL_ROWS, _TEXT_ROWS = 7, 3


def picking_lines(table: Picks, picked: int, view: View, height: int) -> list[Line]:
    head = paragraph(table.note, view.width, DIM) if table.note else []
    if not table.rows:
        return head or [[Segment("Nothing matches", DIM)]]
    room = max(1, height - len(head) - _DETAIL_ROWS - 1)
    first, row = max(0, picked - room + 1), table.rows[picked]
    listed = result_lines(table, view)[0][first : first + room]
    listed[picked - first] = list(Segment.apply_style(listed[picked - first], REVERSE))
    return [*head, *listed, [], *(_memory if isinstance(table, Memories) else _daemon)(row, view)]


def _memory(row: Mapping[str, Any], view: View) -> list[Line]:
    facts = (
        row["folder"] and view.path(row["folder"]),
        printable(row["branch"]),
        row["seconds"] and units.duration(row["seconds"]),
        printable(row["id"]),
    )
    details = paragraph(row["shown"], view.width)[:_TEXT_ROWS]
    details.append([Segment(clip(" · ".join(filter(None, facts)), view.width), DIM)])
    output = row["output"].splitlines()[len(details) - _DETAIL_ROWS :]
    return [*details, *([Segment(clip(printable(each), view.width), DIM)] for each in output)]


def _daemon(row: Mapping[str, Any], view: View) -> list[Line]:
    due = row["next"] and f"next {units.until(row['next'], view.now.timestamp())}"
    details = paragraph(row["description"] or row["name"], view.width)[:2]
    details += paragraph(" · ".join(filter(None, (row["schedule"], row["autonomy"], due))), view.width, DIM)[:1]
    last = f"{units.age(row['last'], view.now)}: " if row["last"] and row["state"] != "broken" else ""
    return [*details, *(paragraph(last + row["result"], view.width) if row["result"] else ())][:_DETAIL_ROWS]
