"""Reads "check X every 5 minutes, and if it's above 80%, do Y" as a daemon's file. No capabilities here.

Each part is routed like any line, so a word that no slot takes stops the whole.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from dwim import Failed
from dwim.intents.catalog.gauges import comparison, gauge_for
from dwim.intents.catalog.provisos import CHECK, TELL, clauses_in
from dwim.intents.catalog.timings import stray_time, timing_in
from dwim.intents.catalog.triggers import Trigger, trigger_in
from dwim.intents.clauses import blank_quotes
from dwim.intents.courtesy import without_courtesy
from dwim.intents.lexicon import REQUEST_VERBS, word_set
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.context import short_path
from dwim.services.capability.declaration import Capability

Read = Callable[[str], tuple[Capability, Mapping[str, Any]]]
Data = dict[str, Any]

UNTIMED = "every 5 minutes"
_CALLED = r"""(?:called|named|call it|name it) (?P<name>[\w-]+|"[\w -]+"|'[\w -]+')"""
_A_REMARK = re.compile(r"(?i)(?:my|the|this|our|everything|things)\b.* (?:is|are|feels?|seems|runs?|has) ")
_LEAD = re.compile(
    r"(?i)^(?:(?:make|create|add|set ?up|start|i want|i need|new)(?: me)? (?:an? )?(?:new )?"
    rf"(?P<noun>daemon|watcher|cron job|job)(?: {_CALLED})?(?:,? that| which| to|:|,|(?= every| each)) "
    r"(?:runs (?=every|each|at |on |\w+ly\b))?|from now on,? |schedule (?!an? ))"
)
_TAIL = re.compile(rf"(?i)(?:,? and|[,;.]) (?=call|name){_CALLED}$")
_CHORES = word_set(
    "run trash delete remove clean clear move copy back backup zip compress archive empty sync pull fetch"
)
_VERBS = REQUEST_VERBS | _CHORES | word_set("execute suggest propose offer tidy free do push commit restart kill stop")
_CLEAN_UP = (
    r"(?:(?:do|run) )?(?:an? |some |the )?(?:disk )?(?:clean(?:ing)?[- ]?ups?|tidy[- ]?up)|(?:clean|tidy) (?:it"
    r"|things) up|free(?:ing)?(?: up)?(?: some)? space|what to (?:clean(?: up)?|delete)"
)
_REPOSITORIES = r"(?:(?:all|each|every|any)(?: of)?(?: my| the)?|my) (?:git )?repo(?:s|sitory|sitories)?"
_UNCOMMITTED = (
    r"(?i)(?:\w+ (?:me |know )?)*?(?:(?:which|what)(?: of)?(?: my)? (?:git )?repo(?:s|sitories) (?:have|has|are)"
    rf"|{_REPOSITORIES} (?:for|with)|repos with) (?:(?:uncommitted|unsaved) (?:changes|work|files)|dirty)"
)
"""To name `changed` makes each new answer a notice of its own."""
_NOT_IN_A_NAME = word_set("the my a an all any me of for to show list tell find every s")


@dataclass(frozen=True)
class Order:
    name: str
    data: Data


def read_order(text: str, read: Read, around: Surroundings) -> Order:
    """It raises Failed, with the part that was not understood: `bad_argument` if it can only be meant as an order."""
    text = without_courtesy(text.strip()).rstrip(".!")
    lead, tail = _LEAD.match(text), _TAIL.search(text)
    text, reader = text[lead.end() if lead else 0 : tail.start() if tail else None], _Reader(read, around)
    reader.is_sure = bool(lead and (lead["noun"] or "").lower() == "daemon") or _starts_an_order(text)
    try:
        data = reader.order(text, repeats=bool(lead and lead["noun"]))
    except ValueError as error:
        raise Failed("bad_argument" if reader.is_sure else "not_understood", f"{error}.") from None
    called = (lead and lead["name"]) or (tail and tail["name"])
    return Order("-".join(re.findall(r"[\w-]+", called.lower())) if called else _name_for(reader.name), data)


def _starts_an_order(text: str) -> bool:
    """Not "write a script that runs every night", nor "every morning my laptop is slow"."""
    event = r"(?:if|when(?:ever)?) (?!i |you ).*(?:changes|lands|appears|arrives|\d ?%)"
    if re.match(rf"(?i){TELL} {event}|{event}.* (?:{TELL}|run `)", text):
        return True
    if _VERBS.isdisjoint(text.lower().split()) and not re.search(rf"(?i)`|\b(?:{CHECK}|{TELL})\b", text):
        return False  # "yearly salary" has a time, and nothing to do then
    try:
        timing = timing_in(text)
    except ValueError:
        return not re.match(r"(?i)(?:write|explain|give|show|find|list|i|my|the|it)\b", text)
    first = timing.rest.lower().partition(" ")[0] if timing else ""
    if timing and timing.leads:
        return not text.endswith("?") and first not in word_set("i i'm we my the it it's this that there a an you")
    return bool(timing and (first in _CHORES or re.match(rf"(?i)(?:{CHECK}|{TELL}(?= (?:if|when|to)\b)) ", text)))


def _name_for(said: str) -> str:
    """The verb and its object: "trash logs older than 30 days" is trash-logs."""
    said = re.split(
        r" (?:older|newer|larger|bigger|smaller|over|that|which|with|not|in|from|into|to|and|[|&;>]) ?\b", said
    )[0]
    said = re.sub(r"(?<!\S)-\S+|\S*/(?=[^\s/])|\.(?:sh|py|md|txt|log|ya?ml|json|toml)\b", "", said.lower())
    words = [word for word in re.findall(r"[a-z0-9]+", said) if word not in _NOT_IN_A_NAME]
    is_an_address = said.endswith(" up")
    return "-".join(words[: 6 if is_an_address else 3])[:40].strip("-") or "daemon"


class _Reader:
    def __init__(self, read: Read, around: Surroundings) -> None:
        self._read, self._around = read, around
        self.name, self.is_sure = "", False
        self._changes, self._folders = False, set[str]()
        self._trigger: Trigger | None = None

    def order(self, text: str, repeats: bool) -> Data:
        timing = timing_in(text, repeats)
        trigger = self._trigger = None if timing else trigger_in(text, self._place)
        self.is_sure |= bool(trigger and trigger.rest.lower().partition(" ")[0] in _CHORES)
        rest = timing.rest if timing else trigger.rest if trigger else text
        if stray := stray_time(rest) if (timing or trigger) and not rest.lower().startswith("remind") else "":
            raise ValueError(f'I did not understand "{stray}". Say when like this: on weekdays at 9:30')
        data: Data = {"schedule": timing.schedule if timing else trigger.schedule if trigger else UNTIMED}
        if timing and re.fullmatch(_UNCOMMITTED, rest):
            self.name, step = "uncommitted", {"do": "/git_status", "each_repository": True}
            reason = {"when": "count > 0 or count > 0 and changed", "say": "Not committed: {path}"}
            return data | {"observe": [step], "reason": [reason], "autonomy": "report"}
        subject, condition, jobs = clauses_in(rest)
        if not (timing or trigger or condition):
            raise ValueError("Say when, as in: every night at 3, trash logs older than 30 days")
        jobs = [job for job in jobs if not re.fullmatch(rf"(?i){TELL}(?: about it| so| of it)?", job)]
        is_timed = bool(timing or trigger)
        if not (is_timed or repeats) and re.match(r"(?i)(?:check|see|look|ping|make sure)\b(?! me)", rest):
            self.is_sure = False  # it is meant once
            raise ValueError("Say how often, as in: every 10 minutes")
        if condition and condition["down"] and is_timed and not jobs and _is_a_deed(subject):
            subject, jobs = "", [subject]  # an action that fails is told of, and an observation's changes are dropped
        if subject:
            data |= self._watching(subject, condition, is_timed)
        data |= self._jobs(jobs, is_alone=not subject, is_by_the_clock=bool(timing and timing.schedule[0] != "e"))
        if trigger:
            data = self._on(trigger, data)
        elif not (subject or jobs):
            raise ValueError("Say what it is to do, as in: every hour, check disk usage")
        if len(self._folders) > 1:
            raise ValueError(f"A daemon works in one folder, not in both {' and '.join(sorted(self._folders))}")
        folder = {"folder": min(self._folders)} if self._folders else {}
        return folder | data | {"autonomy": "suggest" if self._changes else "report"}

    def _on(self, trigger: Trigger, data: Data) -> Data:
        self.name = self.name or f"{'new' if trigger.on == 'added' else 'watch'} {trigger.suffix[1:]} {trigger.place}"
        if "observe" in data:
            if trigger.suffix:
                raise ValueError(f'I cannot both wait for a {trigger.suffix} file and check something. Say "a file"')
            step = data["observe"][0]
            label = step if isinstance(step, str) else step.get("do") or step["run"]
            return data | {"reason": [data["reason"][0] | {"of": label}]}
        if "actions" in data and not trigger.suffix:
            return data
        when = f'output contains "{trigger.suffix}"' if trigger.suffix else "changed"
        reason = {"when": when, "say": f"{(trigger.on or 'changed').title()}: {{output}}"}
        return {"schedule": data["schedule"], "reason": [reason]} | data

    def _jobs(self, jobs: list[str], is_alone: bool, is_by_the_clock: bool) -> Data:
        actions: list[Data | str] = []
        for job in map(_as_an_order, jobs):
            if reminder := re.fullmatch(r"(?i)(?:reminds? me (?:to|of|about|that)|tells? me to) (.+)", job):
                self.name = self.name or f"remind {reminder[1]}"
                actions.append(f"/notice {reminder[1]}")
                continue
            job = re.sub(r"(?i)^(?:suggest|propose|offer)(?: me)?(?: to| that i)? ", "", job)
            if re.fullmatch(rf"(?i){_CLEAN_UP}", job):
                self.name, self._changes = self.name or "clean-up", True
                actions.append("/clean_up")
                continue
            is_the_only = is_alone and len(jobs) == 1
            job = self._spelt_out(re.sub(r"(?i)^(?:a )?backup of ", "back up ", job))
            if _A_REMARK.match(job) or not (
                is_the_only or job.lower().partition(" ")[0] in _VERBS or job.startswith(("`", "/"))
            ):
                raise ValueError(f'I did not understand "{job}"')
            step, capability = self._step(job)
            if not (capability.changes or capability.name == "notice"):
                if not is_the_only:
                    raise ValueError(f'"{job}" only shows something, and a daemon tells you of one thing')
                return {"observe": [step], "reason": [{"when": "always" if is_by_the_clock else "changed"}]}
            self._changes |= capability.changes
            actions.append(step)
        return {"actions": actions} if actions else {}

    def _spelt_out(self, job: str) -> str:
        """A step cannot name the file that arrived. To take all of its kind is the same only while there are none."""
        found = re.match(r"(?i)(\w+(?: up)?) (?:it|them|(?:that|the) (?:new )?file)\b(?! in )", job)
        if not (found and (trigger := self._trigger)):
            return job
        if not self._around.is_folder(folder := self._around.path(trigger.place)):
            return f"{found[1]} {trigger.place}{job[found.end() :]}"
        whole = (
            f"{found[1]} the {f'*{trigger.suffix} ' * bool(trigger.suffix)}files in {trigger.place}{job[found.end() :]}"
        )
        names = (name for each in (folder, *self._around.below(folder)) for name in self._around.names(each))
        takes_away = found[1].lower() in ("move", "trash", "delete", "remove") and trigger.on == "added"
        if not takes_away or any(name.endswith(trigger.suffix) for name in names):
            raise ValueError(f'A daemon cannot single out the file that set it off. For all of them, say "{whole}"')
        return whole

    def _watching(self, subject: str, said: re.Match[str] | None, is_timed: bool) -> Data:
        place = self._place(subject)
        if not place and (gauge := gauge_for(subject, said)):
            self.name = gauge.name
            return _rule(gauge.observe, gauge.when, gauge.say)
        if place and said and said["unit"] and "B" in (rule := comparison("size", said)):
            self.name = f"{place} size"
            return _rule(f"/count {place}", rule, f"{place} holds {{size}}")
        counted = re.fullmatch(r"(?i)(?:the )?(?:number|count) of (.+)", subject)
        if counted and said and said["amount"] and not said["unit"]:
            step, capability = self._step(f"count the {counted[1]}")
            if capability.name != "count":
                raise ValueError(f'I cannot count "{counted[1]}". Give a command that prints the figure')
            self.name = f"count {counted[1].replace(' in ', ' ')}"
            return _rule(step, comparison("count", said), f"There are {{count}} {counted[1]}")
        if not is_timed:  # "tell me when make fails" is about this one run of it
            raise ValueError("Say how often, as in: every 10 minutes")
        if place:
            raise ValueError(f'To watch a file or a folder, say "tell me when {place} changes", or give a size')
        program = re.fullmatch(r"(?:the |my )?([\w.-]+)(?: process| service| server| daemon)?", subject)
        if program and said and said["down"] and not re.match("(?i)fail|break|error", said["down"]):
            self.name = f"{program[1]} up"
            return _rule(f"/processes {program[1]}", "count == 0", f"{program[1]} is not running")
        step, capability = self._step(subject)
        if capability.changes and "run" not in step:
            raise ValueError(f'"{subject}" changes things, so it cannot be what is watched')
        if said and said["full"]:
            raise ValueError(f'I cannot tell when "{subject}" is {said["full"]}. Give a figure')
        if not (said and said["amount"]):
            is_any = said["any"] if said else re.match(r"(?i)for ", subject)
            return _rule(step, "count > 0" if is_any else "failed" if said and said["down"] else "changed")
        if "run" in step:
            return _rule(step, comparison("value", said))
        if said["unit"] or not (capability.selects or capability.name == "count"):
            raise ValueError(f'I cannot tell which figure of "{subject}" is meant. Give a command that prints it')
        return _rule(step, comparison("count", said))

    def _step(self, job: str) -> tuple[Data, Capability]:
        everywhere = re.search(rf"(?i)^in {_REPOSITORIES},? | (?:in|for|across|on) {_REPOSITORIES}$", job)
        each = {"each_repository": True} if everywhere else {}
        job = job.replace(everywhere[0], "") if everywhere else job
        if command := self._command(job):
            return {"run": command} | each, self._read(f"!{command}")[0]
        try:
            capability, _ = self._read(f"?{job}" if not job.startswith("/") else job)
        except Failed as error:
            words = re.search(r'I did not understand (".+?")\.', error.failure.message)
            part = f'{words[1]} in "{job}"' if words and words[1] != f'"{job}"' else f'"{job}"'
            raise ValueError(f"I did not understand {part}. Reword it, or give a command: run `COMMAND`") from None
        if (
            capability.personal
            or capability.is_for_viewports
            or capability.assists
            or capability.careful > capability.changes
        ):
            raise ValueError(f'"{job}" needs you at the terminal. For a command, say: run `COMMAND`')
        if capability.name.startswith("git_") and not everywhere:
            if re.search(r"(?i)\b(?:repos|repositories|projects)\b", job):
                raise ValueError(f'"{job}" would be done in one repository. End it with "in each of my repos"')
            if not self._around.exists(self._around.project() / ".git"):
                raise ValueError(f'"{job}" needs a repository. Say it in one, or end it with "in each of my repos"')
        self.name = self.name or job
        self._folders.add(self._spelt(self._around.cwd))
        return {"do": f"?{job}" if _runs(job, self._around) else job, "intent": capability.name} | each, capability

    def _command(self, job: str) -> str:
        """Empty, if the job is English."""
        around = self._around
        where = re.search(r"(?i) (?:in|inside|from) ((?:the |my )?\S+(?: folder| directory)?)$", blank_quotes(job))
        place = where and self._place(job[slice(*where.span(1))].strip("\"'`"))
        if where and place and around.is_folder(around.path(place)):
            job, around = job[: where.start()], replace(around, cwd=around.path(place))
        told = re.fullmatch(r"(?is)(?:runs?|execute|do) (?:the command |the script )?(.+)", job)
        bare = told[1] if told else job
        quoted = re.fullmatch(r"""(["'`])((?:(?!\1).)+)\1""", bare)
        command = quoted[2] if quoted else bare
        if not quoted and (beside := re.fullmatch(r"`[^`]+`,? (.+)", bare)):
            is_a_place = where and not place and beside[1] == where[0].strip()
            raise ValueError(
                f"There is no folder {beside[1].split()[-1]}" if is_a_place else f'I did not understand "{beside[1]}"'
            )
        if told and "/" not in command.split()[0] and not _runs(command, around) and _runs(f"./{command}", around):
            command, quoted = f"./{command}", told
        if not _runs(command, around):
            if bare.startswith("`") or (told and "/" in command.split()[0]):
                raise ValueError(f"There is no command {command.split()[0]} in {self._spelt(around.cwd)}")
            return ""
        is_marked = told or re.search(r" -|[/|]|^git ", command)
        if not (quoted or (is_marked and self._is_a_command(command))):
            return ""
        self.name = self.name or (command if " " in command else f"run {command}")
        self._folders.add(self._spelt(around.cwd))
        return command

    def _is_a_command(self, text: str) -> bool:
        """Unquoted, it must not run on into English."""
        try:
            return self._read(text)[1].get("command") == text and not re.search(r" (?:and|in|but|if|at|on|me) ", text)
        except Failed:
            return False

    def _place(self, said: str) -> str | None:
        """A file or a folder that is there, as a daemon's file spells it."""
        said, around = re.sub(r"(?i)^(?:the size of |the |my )+| (?:folder|directory)$", "", said), self._around
        near = (around.entry(folder, said) for folder in (around.cwd, around.home) if "/" not in said)
        path = next(filter(None, near), None) or around.path(said)
        return self._spelt(path) if said and around.exists(path) else None

    def _spelt(self, path: object) -> str:
        return short_path(str(path), "\0", str(self._around.home))


def _rule(step: Data | str, when: str, say: str = "") -> Data:
    return {"observe": [step], "reason": [{"when": when} | ({"say": say} if say else {})]}


def _as_an_order(job: str) -> str:
    """After "a daemon that", it "trashes" and "empties"."""
    first, space, rest = job.partition(" ")
    roots = (first[:-1], first[:-2], f"{first[:-3]}y") if first.endswith("s") and first not in _VERBS else ()
    return next((root for root in roots if root in _VERBS), first) + space + rest


def _is_a_deed(job: str) -> bool:
    """Whether it is run for what it changes, as a backup is and tests are not."""
    is_a_check = re.search(r"(?i)\b(?:\w*tests?|check|lint|verify|mypy|ruff|tox|clippy|vet|build|make`)(?!\w)", job)
    verb = _as_an_order(job).lower().partition(" ")[0]
    return not is_a_check if verb in ("run", "execute") else verb in _CHORES


def _runs(command: str, around: Surroundings) -> bool:
    first = next((word for word in command.split() if not re.match(r"\w+=", word)), "")
    return around.path(first).is_file() if "/" in first else around.can_run(first)
