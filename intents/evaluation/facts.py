"""A label's slots, and a route's arguments, as facts that can be compared."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Any

from dwim.intents.arguments import stated
from dwim.intents.lexicon import CHARACTERS
from dwim.intents.reckoning import measures, sums
from dwim.intents.slots.references import ORDINALS
from dwim.intents.slots.sizes import bytes_in
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.declaration import Capability
from dwim.services.failure import Failed
from dwim.services.files.archives import suffix_of
from dwim.services.files.kinds import extensions_of
from dwim.services.files.modes import changed_mode
from dwim.services.files.selector import Selector

Facts = dict[str, Any]
_PATH_READERS = ("file", "folder", "destination", "place")
_DAY = 86400


def labelled_arguments(capability: Capability, slots: Mapping[str, Any], around: Surroundings) -> dict[str, Any]:
    """A label's slots as the arguments that the kernel would make of them."""
    readers = {parameter.name: parameter.slot.reader for parameter in capability.parameters}
    if {"amount", "unit", "to"} <= {*slots}:
        found = measures.find_conversion(f"{slots['amount']} {slots['unit']} to {slots['to']}".lower(), around.now)
        return {"conversion": found and found[0]}
    arguments = {}
    for name, value in slots.items():
        if name == "files":
            value = _selector(value, around)
        elif isinstance(value, dict) and "those" in value:
            value = _selector(value, around).paths[0]
        elif isinstance(value, dict):
            value = tuple(_moment(value.get(side)) for side in ("after", "before"))
        elif readers.get(name, "file" if name in ("file", "folder") else "") in _PATH_READERS:
            value = around.path(value)
        arguments[name] = tuple(value) if isinstance(value, list) else value
    return arguments


def _selector(label: Mapping[str, Any], around: Surroundings) -> Selector:
    converters: dict[str, Callable[[Any], Any]] = {
        "paths": around.path, "where": around.path, "newer": around.path, "min_size": bytes_in, "max_size": bytes_in,
        "after": _moment, "before": _moment, "mode": lambda mode: int(mode, 8),
        "exclude": lambda inner: _selector(inner, around),
    }  # fmt: skip
    fields: dict[str, Any] = {}
    for name, value in label.items():
        convert = converters.get(name, lambda value: value)
        if name == "those":
            rows = around.focus.rows if value == "all" else [around.focus.rows[n - (n > 0)] for n in value]
            fields["paths"] = tuple(Path(row["path"]) for row in rows)
        elif isinstance(getattr(Selector(), name), tuple):
            fields[name] = tuple(map(convert, value if isinstance(value, list) else [value]))
        else:
            fields[name] = convert(value)
    return Selector(**fields)


def _moment(text: str | None) -> float | None:
    return datetime.fromisoformat(text).timestamp() if text else None


def facts_of(capability: Capability, arguments: Mapping[str, Any], around: Surroundings) -> Facts:
    """Without what is only a default, and with slots that say the same under one name."""
    facts: Facts = {}
    defaults = {parameter.name: parameter.default for parameter in capability.parameters}
    readers = {parameter.name: parameter.slot.reader for parameter in capability.parameters}
    for name, value in (
        {n: Selector() for n, d in defaults.items() if isinstance(d, Selector)} | dict(arguments)
    ).items():
        if isinstance(value, Selector):
            usual = defaults.get(name)
            ranking: dict[str, Any] = {"order": usual.order} if isinstance(usual, Selector) else {}
            # Where the selector is optional, a folder can only be a place to look in.
            facts |= _selector_facts(
                replace(value, **(ranking | stated(value))), capability.changes and usual is ..., around
            )
        elif isinstance(value, Path) and readers.get(name, "file") in ("file", "folder"):
            facts |= _selector_facts(Selector(paths=(value,)), False, around)
        elif isinstance(value, bool) and isinstance(defaults.get(name), str):
            facts |= {} if ("no", "yes")[value] == defaults[name] else {name: ("no", "yes")[value]}
        elif value != defaults.get(name) and value not in (today := around.now.date(), str(today), f"{today:%Y-%m}"):
            key = "content" if name == "text" and "files" in readers else "new mode" if name == "mode" else name
            facts[key] = _plain(name, value, readers.get(name))
    if "format" in facts and suffix_of(str(facts.get("to", ""))):  # the archive's name settles it
        del facts["format"]
    if facts.get("what") == "staged":  # a label leaves that unsaid
        del facts["what"]
    if facts.get("how") == "extension" and "old" in facts:
        facts["extensions"] = frozenset([facts.pop("old")])
    return facts


def _plain(name: str, value: Any, reader: str | None) -> Any:
    if reader == "pane":
        return str(value)
    if isinstance(value, tuple):
        return tuple(_plain(name, item, reader) for item in value)
    if not isinstance(value, str):
        return value.isoformat() if isinstance(value, date) else value
    try:
        if reader == "mode":
            return tuple(changed_mode(mode, value) for mode in (0o644, 0o755))
        if name == "expression":
            return float(sums.evaluate(value.replace("log(", "ln(")))
    except Failed:
        return value
    text = value.lower()
    if name in ("old", "new"):
        return CHARACTERS.get(text.removesuffix("s"), text.lstrip("*.") or text)
    if name.startswith("column"):
        return str(ORDINALS.index(text) + 1) if text in ORDINALS else re.sub(r"(?<=\d)(?:st|nd|rd|th)$", "", text)
    return "" if reader == "person" and text == "me" else text.rstrip("/").lstrip("$")


def _selector_facts(selector: Selector, changes: bool, around: Surroundings) -> Facts:
    facts = {
        name: value
        for name, value in stated(selector).items()
        if name not in ("one", "listed", "paths", "where", "kinds", "names", "exclude")
    }
    extensions = {extension for kind in selector.kinds for extension in extensions_of(kind.lower())}
    names, paths = set(), []
    for path in selector.paths:  # a bare name that is not here is looked for further down, so only the name counts
        is_name = (
            not changes
            and not around.is_folder(path)
            and path.parent in (around.cwd, around.cwd / "src", *selector.where)
        )
        names |= {path.name.lower()} if is_name else set()
        paths += [] if is_name else [around.cwd / path.name if path.parent == around.cwd / "src" else path]
    for name in (name.lower() for name in selector.names):
        if extension := re.fullmatch(r"\*\.([\w.]+)", name):
            extensions.add(extension[1])
        elif (
            not (name.endswith(".*") and name[:-2] in map(str.lower, selector.names))
            and "screen_shot" not in name
            and "screen shot" not in name
        ):
            names.add(name[1:-1] if name.startswith("*") and name.endswith("*") else name)
    where = {*selector.where, *(() if changes else paths)} - {around.cwd}
    facts |= {"paths": frozenset(paths if changes else ()), "where": frozenset(where), "names": frozenset(names)}
    facts["extensions"] = frozenset(
        {"jpeg": "jpg", "yml": "yaml", "markdown": "md"}.get(each, each) for each in extensions
    )
    facts["exclude"] = [_selector_facts(exception, False, around) for exception in selector.exclude]
    if "content" in facts:
        facts["content"] = facts["content"].lower()
    if (
        facts.get("type") in ("file", "any", "both")
        or facts.get("broken")
        or (facts.get("type") == "folder" and selector.paths)
    ):
        facts.pop("type", None)
    return {
        name: value
        for name, value in facts.items()
        if value not in (frozenset(), []) and (name, value) not in (("depth", 0), ("hidden", "skip"))
    }


def differences(wanted: Facts, got: Facts, now: datetime) -> Iterator[str]:
    for name in sorted({*wanted, *got}):
        if not _same(name, wanted.get(name), got.get(name), now):
            yield f"{name}: {got.get(name)}, not {wanted.get(name)}"


def _same(name: str, wanted: Any, got: Any, now: datetime) -> bool:
    if name in ("after", "before", "period") and not (isinstance(wanted, tuple) and isinstance(got, tuple)):
        # A label may give just the day, or count a month as 30 days; an edge in the future is no edge.
        first, second = (
            min(edge or math.inf, now.timestamp()) if isinstance(edge, float | None) else 0 for edge in (wanted, got)
        )
        age = now.timestamp() - first
        return abs(first - second) <= (60 if age < _DAY / 2 else _DAY / 2 if age < 20 * _DAY else 2 * _DAY)
    if isinstance(wanted, list) and isinstance(got, list):
        return _merged(wanted) == _merged(got)
    if isinstance(wanted, tuple) and isinstance(got, tuple):
        return len(wanted) == len(got) and all(_same(name, *pair, now) for pair in zip(wanted, got, strict=True))
    if isinstance(wanted, int | float) and isinstance(got, int | float):
        return math.isclose(wanted, got, rel_tol=1e-9, abs_tol=name.endswith("_size"))
    return bool(wanted == got)


def _merged(exceptions: list[Facts]) -> set[tuple[str, Any]]:
    """To an exception, a folder's name and the folder are the same."""
    found = set()
    for name, value in (fact for exception in exceptions for fact in exception.items()):
        each = value if isinstance(value, frozenset) else [str(value)]
        found |= {("names", item.name.lower()) if isinstance(item, Path) else (name, item) for item in each}
    return found
