"""What "those", "it" and "that" mean after an answer."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from dwim.intents.arguments import paths_in
from dwim.intents.dialogue import Focus
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Diff, Result, Table, Text, Tree, result_data
from dwim.services.effects.effect import Copy, Create, Move, Plan, SetMode
from dwim.services.files.search import MAX_ROWS
from dwim.services.files.selector import Selector

REMOVING_THE_SOURCES = "delete those"
"""What "and delete them" becomes after a change. Nobody packs files in order to delete the archive."""


def focus_after(earlier: Focus, arguments: Mapping[str, Any], outcome: Outcome, cwd: Path, then: str = "") -> Focus:
    """`then` is the next step of the same line."""
    if outcome.failure:
        return earlier if outcome.failure.code == "needs_answer" else Focus()
    result = outcome.result
    named = [path for path in paths_in(arguments) if not path.is_dir()]
    listed = {row.get("path") for row in earlier.rows}
    from_the_list = bool(named) and len(named) < len(listed) and listed.issuperset(map(str, named))
    if outcome.plan:
        sources = outcome.plan.sources or [e.path for e in outcome.plan.effects if isinstance(e, Copy)]
        if sources and then == REMOVING_THE_SOURCES:
            return Focus([{"path": str(path)} for path in sources])
        paths = _paths_of(outcome.plan, outcome.applied)
        if from_the_list and len(named) == 1:  # "delete the second" leaves the third the third
            return replace(earlier, it=paths)
        return Focus([{"path": str(path)} for path in paths])
    rows = [row for row in result.rows if "path" in row or "pid" in row] if isinstance(result, Table) else []
    text = outcome.said.text if outcome.said else _plain_text(result)
    if from_the_list and len(named) == 1 and len({row.get("path") for row in rows}) <= 1:
        return replace(earlier, it=named, text=text)
    files = next((value for value in arguments.values() if isinstance(value, Selector)), None)
    unlisted = len(rows) >= MAX_ROWS and "line" not in rows[0] if isinstance(result, Table) else not named
    if files and unlisted and files.narrows and not files.paths:
        return Focus(rows, selector=replace(files, where=files.where or (cwd,), depth=files.depth or 0), text=text)
    if len(rows) >= MAX_ROWS:
        return Focus(text=text)  # "those" would be only some of them
    if not (isinstance(result, Table) and (rows or files)):
        return Focus([{"path": str(path)} for path in named], text=text)
    folders = [*paths_in(arguments)] if not (named or (files and (files.narrows or len(rows) == 1))) else []
    return Focus(rows, folders if len(folders) == 1 and folders != [cwd] else (), text=text)  # "it" is the folder


def _paths_of(plan: Plan, applied: bool) -> list[Path]:
    """What a plan would act on; once it is applied, what it has left."""
    if not applied:
        return list(dict.fromkeys(effect.needs for effect in plan.effects if effect.needs))
    made = [effect.path if isinstance(effect, SetMode) else effect.makes for effect in plan.effects]
    folders = {effect.path for effect in plan.effects if isinstance(effect, Create)}
    if any(isinstance(effect, Move) or effect.kind == "copy" for effect in plan.effects):
        return [path for path in made if path and path not in folders]
    return [path for path in made if path and folders.isdisjoint(path.parents)]


def _plain_text(result: Result | None) -> str:
    match result:
        case Text(text) | Diff(text):
            return text
        case Table(_, rows) if rows and {*rows[0]} == {"path", "line", "text"} and len({r["path"] for r in rows}) == 1:
            return "\n".join(row["text"] for row in rows)  # as grep gives one file's
        case Table(columns, rows):
            keys = (
                [column.key for column in columns if "path" not in rows[0] or column.format not in ("time", "size")]
                if rows
                else []
            )
            has_a_header = keys and all(column.label is None for column in columns) and "path" not in rows[0]
            cells = [keys] * bool(has_a_header) + [[str(row.get(key, "")) for key in keys] for row in rows]
            return "\n".join(map("\t".join, cells))
        case Tree():
            return json.dumps(result_data(result), indent=2)
    return ""
