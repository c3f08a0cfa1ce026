"""Reads "check X every 5 minutes, and if it's above 80%, do Y" as a daemon's file. No capabilities here.

Each part is routed like any line, so a word that no slot takes stops the whole.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from dwim import Failed
from dwim.intents.catalog.gauges import CONDITION, comparison, gauge_for
from dwim.intents.catalog.timings import timing_in
from dwim.intents.clauses import blank_quotes
from dwim.intents.courtesy import without_courtesy
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.context import short_path
from dwim.services.capability.declaration import Capability

Read = Callable[[str], tuple[Capability, Mapping[str, Any]]]
Data = dict[str, Any]

UNTIMED = "every 5 minutes"
_LEAD = re.compile(
    r"(?i)^(?:(?:make|create|add|set ?up|start|i want|new)(?: me)? (?:an? )?(?:daemon|watcher|cron job|job)"
    r"(?: (?:called|named) (?P<name>[\w-]+))?(?: that| which| to|:) |from now on,? |schedule (?!an? ))"
)
_CHECK = r"(?:checks?(?: on)?|monitors?|watch(?:es)?|looks? at|keeps? an eye on|pings?|polls?|tracks?)"
_TELL = (
    r"(?:(?:tell|notify|alert|warn|ping|inform|remind|message)s? me|lets? me know|(?:sends?|gives?|shows?)(?: "
    r"me)? an? (?:noti\w+|alert|warning)|(?:alert|warn|notify|report)s?)"
)
_CLEAN_UP = (
    r"(?:(?:do|run) )?(?:an? |some |the )?(?:disk )?(?:clean(?:ing)?[- ]?ups?|tidy[- ]?up)|(?:clean|tidy) (?:it"
    r"|things) up|free(?:ing)?(?: up)?(?: some)? space|what to (?:clean(?: up)?|delete)"
)
_JOINT = r"(?:,? and(?: then)?|,? then|[,;]) "


@dataclass(frozen=True)
class Order:
    name: str
    data: Data


def read_order(text: str, read: Read, around: Surroundings) -> Order:
    """It raises Failed, with the part that was not understood."""
    text = without_courtesy(text.strip()).rstrip(".!")
    lead = _LEAD.match(text)
    try:
        timing = timing_in(text := text[lead.end() :] if lead else text, lambda said: _place(said, around))
    except ValueError as error:
        raise Failed("bad_argument", f"{error}. Say it like 9:30 or 6pm.") from None
    reader = _Reader(read, around)
    subject, condition, jobs = _clauses(timing.rest if timing else text)
    if not (timing or condition):
        raise _unread("Say when, as in: every night at 3, trash logs older than 30 days")
    data: Data = {"schedule": timing.schedule if timing else UNTIMED}
    actions = [step for job in jobs if (step := reader.action(job))]
    if subject:
        data |= reader.watching(subject, condition, is_timed=bool(timing))
    elif len(actions) == 1 and reader.only_reads:
        data |= {"observe": [actions.pop()], "reason": [{"when": "changed"}]}
    elif not actions and isinstance(data["schedule"], dict):
        data |= {"reason": [{"when": "changed", "say": "Changed: {output}"}]}
    elif not actions:
        raise _unread("Say what it is to do, as in: every hour, check disk usage")
    data |= {"actions": actions} if actions else {}
    folder = {"folder": short_path(str(around.cwd), "\0", str(around.home))} if reader.needs_the_folder else {}
    words = [
        word for word in re.findall(r"[a-z0-9]+", (reader.name or "watch").lower()) if word not in ("the", "my", "a")
    ]
    name = (lead and lead["name"]) or "-".join(words[:3])[:40] or "daemon"
    return Order(name.lower(), folder | data | {"autonomy": "suggest" if reader.changes else "report"})


def _clauses(text: str) -> tuple[str, re.Match[str] | None, list[str]]:
    """What is watched, what is said of it, and what is to follow."""
    blanked = blank_quotes(text)
    split = re.search(rf"(?i)(?:^|{_JOINT}| )(?:only )?(?:if|when(?:ever)?|once|as soon as) ", blanked)
    if split and re.fullmatch(rf"(?i){_CHECK}", text[: split.start()]):  # "check if X is up, and …"
        subject, condition, jobs = _clauses(f"check {text[split.end() :]}")
        return subject, condition, jobs
    before, after = (text[: split.start()], text[split.end() :]) if split else (text, "")
    condition = CONDITION.match(after := f" {after}") if split else None
    if split and not condition:
        raise _unread(
            f'I cannot watch for "{after.strip()}". Say it like "if it is above 80%", "if it fails" or "if it changes"'
        )
    jobs = [*_parts(before), *_parts(after[condition.end() :] if condition else "")]
    subject = ((condition["subject"] or condition["thing"] or "") if condition else "").strip()
    is_named = not re.fullmatch(
        r"(?i)|it|that|they|this|there|any(?:thing)?|(?:the |its )?(?:usage|output|result|number|count)", subject
    )
    checked = jobs and re.fullmatch(rf"(?i){_CHECK} (.+)|(?:an? )?(.+) check", jobs[0])
    if checked and not re.fullmatch(rf"(?i){_TELL}", jobs[0]):
        return subject if is_named else checked[1] or checked[2], condition, jobs[1:]
    if condition and not is_named and not _parts(before)[:1]:
        raise _unread("Say what it is to watch, as in: tell me if disk usage is above 80%")
    return (subject, condition, jobs) if is_named or not condition else (jobs[0], condition, jobs[1:])


def _parts(text: str) -> list[str]:
    """A job is split only before what is for the daemon itself, since "logs and caches" is one."""
    marks = re.finditer(
        rf"(?i)(?:^ ?|{_JOINT})(?=(?:{_TELL}|suggest|propose|offer|run)\b)|,? (?:and )?then |^,? (?:and )?",
        blank_quotes(text),
    )
    edges = [0, *(edge for mark in marks for edge in mark.span()), len(text)]
    return [part for start, end in zip(edges[::2], edges[1::2], strict=True) if (part := text[start:end].strip(" ,"))]


class _Reader:
    def __init__(self, read: Read, around: Surroundings) -> None:
        self._read, self._around = read, around
        self.name, self.changes, self.only_reads, self.needs_the_folder = "", False, False, False

    def action(self, job: str) -> Data | str | None:
        if re.fullmatch(rf"(?i){_TELL}(?: about it| so| of it)?", job):
            return None
        if reminder := re.fullmatch(r"(?i)(?:remind me (?:to|of|about|that)|tell me to) (.+)", job):
            self.name = self.name or reminder[1]
            return f"/notice {reminder[1]}"
        job = re.sub(r"(?i)^(?:suggests?|proposes?|offers?)(?: me)?(?: to| that i)? ", "", job)
        if re.fullmatch(rf"(?i){_CLEAN_UP}", job):
            self.name, self.changes = self.name or "clean-up", True
            return "/clean_up"
        step, capability = self._step(re.sub(r"(?i)^backup of ", "back up ", job))
        self.changes, self.only_reads = self.changes or capability.changes, not capability.changes
        return step

    def watching(self, subject: str, said: re.Match[str] | None, is_timed: bool) -> Data:
        place = _place(subject, self._around)
        if not place and (gauge := gauge_for(subject, said)):
            self.name = gauge.name
            return {"observe": [gauge.observe], "reason": [{"when": gauge.when, "say": gauge.say}]}
        self.name = subject
        if place and said and said["unit"] and "B" in (rule := comparison("size", said)):
            return {"observe": [f"/count {place}"], "reason": [{"when": rule, "say": f"{place} holds {{size}}"}]}
        if not is_timed:  # "tell me when make fails" is about this one run of it
            raise _unread("Say how often, as in: every 10 minutes")
        program = re.fullmatch(r"(?:the )?([\w.-]+)(?: process| service| server)?( is running)?", subject)
        if program and not place and (said["down"] if said else program[2]):
            reason = {"when": "count == 0", "say": f"{program[1]} is not running"}
            return {"observe": [f"/processes {program[1]}"], "reason": [reason]}
        step, capability = self._step(subject, is_named=True)
        if capability.changes and "run" not in step:
            raise _unread(f'"{subject}" changes things, so it cannot be what is watched')
        if said and said["amount"]:
            when = comparison(
                "value" if "run" in step else "share" if said["unit"] == "%" else "size" if said["unit"] else "count",
                said,
            )
        else:
            when = "count > 0" if said and said["any"] else "failed" if said and said["down"] else "changed"
        if said and said["full"]:
            raise _unread(f'I cannot tell when "{subject}" is {said["full"]}. Give a figure')
        return {"observe": [step], "reason": [{"when": when}]}

    def _step(self, job: str, is_named: bool = False) -> tuple[Data, Capability]:
        self.needs_the_folder = True
        told = re.fullmatch(r"(?is)(?:runs?|execute|do) (?:the command )?(.+)", job)
        bare = told[1] if told else job
        quoted = re.fullmatch(r"""(["'`])((?:(?!\1).)+)\1""", bare)
        command = quoted[2] if quoted else bare
        is_marked = told or quoted or re.search(r" -|[/|]|^git ", command)
        if is_marked and self._runs(command) and (quoted or self._read(command)[1].get("command") == command):
            self.name = self.name or command.replace(".sh", "")
            return {"run": command}, self._read(f"!{command}")[0]
        capability, _ = self._read(f"?{job}" if not job.startswith("/") else job)
        if capability.personal or capability.is_for_viewports or capability.assists:
            raise _unread(f'"{job}" needs you at the terminal. For a command, say: run `COMMAND`')
        self.name = self.name or job
        return {"do": f"?{job}" if self._runs(job) else job, "intent": capability.name}, capability

    def _runs(self, command: str) -> bool:
        first = command.split()[0] if command.split() else ""
        return self._around.path(first).is_file() if "/" in first else self._around.can_run(first)


def _place(said: str, around: Surroundings) -> str | None:
    """A file or a folder that is there, as a daemon's file spells it."""
    said = re.sub(r"(?i)^(?:the size of |the |my )+| (?:folder|directory)$", "", said)
    near = (around.entry(folder, said) for folder in (around.cwd, around.home) if "/" not in said)
    path = next(filter(None, near), None) or around.path(said)
    return short_path(str(path), "\0", str(around.home)) if said and around.exists(path) else None


def _unread(message: str) -> Failed:
    return Failed("not_understood", f"{message}.")
