"""A principal's record, drawn from the log; and the wider rule that a run of approved work suggests."""

import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from dwim.services.events.log import Event, EventLog
from dwim.services.policy.patterns import words_of
from dwim.services.policy.rules import Rule

REMEMBERED_DAYS = 90


@dataclass
class Record:
    approved: int = 0
    declined: int = 0
    denied: int = 0
    undone: int = 0
    run: int = 0
    """Approvals since the last setback."""
    unproposed: list[int] = field(default_factory=list)
    """The requests of that run since dwim last proposed a rule."""
    setback: str = ""
    """The latest."""


def records(log: EventLog, pulse: Callable[[], None], principal: str = "") -> dict[str, Record]:
    """Of one principal, or of all."""
    found: dict[str, Record] = {}
    proposed: set[str] = set()
    wanted = [principal] if principal else ["approval", "deny", "undo", "proposal"]
    for event in log.latest_first(pulse, *wanted, since=time.time() - REMEMBERED_DAYS * 86400):
        whose, what = _meaning(event)
        if not (whose and what) or whose != (principal or whose):
            continue
        record = found.setdefault(whose, Record())
        if what == "proposal":
            proposed.add(whose)
            continue
        setattr(record, what, getattr(record, what) + 1)
        if what != "approved":
            record.setback = record.setback or what
        elif not record.setback:
            record.run += 1
            record.unproposed += [event.facts["request"]] * (whose not in proposed)
    return found


def _meaning(event: Event) -> tuple[str | None, str]:
    facts = event.facts
    if event.kind == "approval":
        return facts.get("asker"), facts.get("answer", "")
    if event.kind == "undo":
        return facts.get("of"), "undone" * (facts.get("of") != event.principal)
    if event.kind == "proposal":
        return facts.get("of"), "proposal"
    return event.principal, "denied" * (facts.get("verdict") == "deny" and event.kind in ("call", "plan"))


def wider_rule(narrow: Sequence[Sequence[Rule]], needed: int) -> Rule | None:
    """From the narrow rules of each approved request, the latest first: one that covers `needed` like the latest."""
    for latest in narrow[0] if narrow else ():
        alike = [[rule for rule in rules if _shape(rule) == _shape(latest)] for rules in narrow]
        if sum(map(bool, alike)) >= needed and (
            wider := next(_merged([rule for rules in alike for rule in rules]), None)
        ):
            return wider
    return None


def _shape(rule: Rule) -> object:
    return (
        rule.capability,
        [words_of(command)[0] for command in rule.command],
        rule.host,
        rule.within,
        bool(rule.path),
        rule.access,
    )


def _merged(rules: Sequence[Rule]) -> Iterator[Rule]:
    first = rules[0]
    if first.command and not first.path:
        commands = [words_of(rule.command[0]) for rule in rules]
        # `git` or `python` alone would be far more than was approved.
        length = max(2, len(_shared_start(commands)))
        starts = {command[:length] for command in commands}
        if len(starts) <= 3 and not any(word in ("-c", "-e") or {*"*?["} & {*word} for each in starts for word in each):
            yield replace(first, command=sorted(map(shlex.join, starts)), exact=False)
    elif first.path:
        paths = sorted({path for rule in rules for path in rule.path})
        shared_folder = "/".join(_shared_start([path.split("/") for path in paths]))
        is_narrow = shared_folder.count("/") >= (1 if shared_folder.startswith("~") else 3)
        yield from [replace(first, path=[shared_folder] if is_narrow else paths)] * (is_narrow or len(paths) <= 10)
    else:
        yield first


def _shared_start(rows: Sequence[Sequence[str]]) -> list[str]:
    return [column[0] for column in takewhile(lambda column: len({*column}) == 1, zip(*rows, strict=False))]
