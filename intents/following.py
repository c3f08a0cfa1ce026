"""Short lines that lean on the one before: "no, to Documents", "what about the PNGs?", "not the invoices"."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dwim.intents import questions
from dwim.intents.binding import Reading
from dwim.intents.courtesy import without_courtesy
from dwim.intents.dialogue import Dialogue
from dwim.intents.patterns import lazily
from dwim.intents.refilling import plainly_refilled, refilled
from dwim.intents.route import Route
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.declaration import Capability
from dwim.services.capability.registry import Registry
from dwim.services.files.kinds import is_kind
from dwim.services.files.selector import Selector

Read = Callable[[str, Surroundings], Route]

_MOST_WORDS = 8
_SECOND_THOUGHT = lazily(r"(?i)(?:(?:no+|nope|sorry|oops|wait|actually)[,.!]* )*")
_LIKEWISE = r"(?:(?:and |ok,? )?(?:what|how) about|(?:(?:do )?the )?same(?: thing)? (?:for|but)|same|and|now) (.+)"
_ONE = r"(?:the )?[^\s,]+(?: folder)?"
_ALSO = rf"(?:and also|also|plus) ({_ONE}(?: and {_ONE})*)|(?:and )?({_ONE}(?: and {_ONE})*) (?:too|as well)"
_NOT = r"(?:but )?(?:not|except(?: for)?|without|leave out|skip|exclude) ([^,]+)"
_AN_AMOUNT = (
    r"(?<![\w.-])\d+(?:\.\d+)?(?: ?(?:(?P<time>minute|hour|day|week|month|year)s?|(?P<size>[kmgt]b))\b|(?P<share>%))?"
)
_ABOUT_THOSE = {
    r"how many(?: are there| is that| in total)?": "how many of those are there",
    r"(?:what(?:'s| is) the )?total(?: size)?": "what is the total size of those",
    r"(?:which|what)(?: one)?(?: is|'s) (?:the )?(\w+est)": r"show the \1 one",
    r"(\w+est) first": r"sort those \1 first",
}
_OPERATORS = {
    "plus|add": "+",
    "minus|subtract": "-",
    "times|multiply (?:that|it) by": "*",
    "divided?(?: that| it)? by": "/",
}


def follow_up(text: str, around: Surroundings, registry: Registry, read: Read) -> Route | None:
    """None for a line that stands by itself. `read` routes a whole request."""
    previous, lead = around.dialogue.previous, _SECOND_THOUGHT.match(text)
    earlier = registry.get(previous.intent or "") if previous and previous.kind == "intent" else None
    if not (previous and earlier and lead) or previous.then or earlier.opens or "sentence" in earlier.readers:
        return None
    whole = without_courtesy(text[lead.end() :]).rstrip(".?! ")
    said = whole.removesuffix(" instead")
    if not 0 < len(said.split()) <= _MOST_WORDS:
        return None
    line = _FollowUp(said, bool(lead[0]) or said != whole, previous, earlier, around, registry, read)
    routes = line.of_a_change() if earlier.changes else line.of_an_answer()
    return next((route for route in routes if route and (route.kind == "intent" or questions.runnable(route))), None)


@dataclass(frozen=True)
class _FollowUp:
    said: str
    is_a_second_thought: bool
    previous: Route
    earlier: Capability
    around: Surroundings
    registry: Registry
    read: Read

    def of_a_change(self) -> Iterator[Route | None]:
        arguments = self.previous.arguments
        if more := self._is(rf"and ({_ONE} to {_ONE})"):
            yield self._again(f"{self.earlier.title} {more[1]}")
        if self._is(r"where (?:did (?:it|they|that) go|is it now|are they now)") and self.around.focus.rows:
            yield self.read("list those", self.around)
        likewise = self._is(rf"(?:(?:do )?the )?same(?: thing)? (?:for|with) ({_ONE})")
        if not self.around.dialogue.is_unapplied:
            yield self._refilled(likewise[1], "files") if likewise and self.earlier.name != "rename" else None
            return
        if more := likewise or self._is(rf"and ({_ONE})"):
            yield self._with_more(more[1])
        verb = self._is(r"(?:just )?(move|copy)(?: it| them)?")
        if verb and self.earlier.name in ("move", "copy") and "to" in arguments:
            yield self._call(self.registry[verb[1].lower()], dict(arguments))
        if swap := self._is(r"not ([^,]+), (.+)"):
            yield self._swapped(swap[1], swap[2])
        if amount := self._is(rf"(?:make (?:it|that) |(?:what|how) about )?({_AN_AMOUNT})"):
            yield self._with_amount(amount) if amount[1] != self.said or not amount[1].isdigit() else None
        if spared := self._is(_NOT.replace("skip", "skip|keep")):
            yield self._again(f"{self.previous.text} except {spared[1]}") or self._among(f"except {spared[1]}")
        if place := self._is(r"(?:only|just) (in .+)"):
            yield plainly_refilled(place[1], self.previous, self.earlier, self.around)
        yield self._refilled(self.said, "flag")
        if self._is(r"(?:only|just) .+"):
            yield self._among(self.said)
        if also := self._is(_ALSO):
            yield self._with_more(also[1] or also[2])
        if named := self._is(r"(?:call|name) it (.+)"):
            yield self._refilled(named[1], "name", "names", "word") or self._refilled(named[1], "destination")
        elif value := self._is(r"make (?:it|that) (?:an? )?(.+)"):
            yield self._refilled(value[1], "choice", "mode")
        elif self.is_a_second_thought:
            yield plainly_refilled(self.said, self.previous, self.earlier, self.around)

    def of_an_answer(self) -> Iterator[Route | None]:
        rows, arguments = self.around.focus.rows, self.previous.arguments
        if removing := self._is(r"(?:now )?(?:delete|remove|drop|get rid of) (?:it|them|that|those|these)( lines?)?"):
            yield self._without_those_lines(says_lines=bool(removing[1]))
        if "where" in arguments and {"that", "those", "them", "these", "it"} & {*self.said.lower().split()}:
            yield self._of_those_rows()
        if self._is("how many") and self.previous.intent == "search" and not arguments.get("invert"):
            yield self._call(self.registry["count_matches"], dict(arguments))
        for pattern, whole in _ABOUT_THOSE.items() if rows and "size" in rows[0] and "path" in rows[0] else ():
            if short := self._is(pattern):
                yield self.read(short.expand(whole), self.around)
        for words, sign in _OPERATORS.items() if self.previous.intent == "calculate" else ():
            if step := self._is(rf"(?:and |now )?(?:{words}) (\d+(?:\.\d+)?)"):
                yield self._call(self.earlier, {"expression": f"({arguments['expression']}) {sign} {step[1]}"})
        if (spared := self._is(_NOT)) and self.earlier.selects:
            yield self._among(f"except {spared[1]}")
        likewise = self._is(_LIKEWISE)
        value = likewise[1] if likewise else self.said * self.is_a_second_thought
        if amount := re.fullmatch(f"({_AN_AMOUNT})", value, re.IGNORECASE):
            yield self._with_amount(amount)
        elif value:
            yield plainly_refilled(value, self.previous, self.earlier, self.around)

    def _is(self, pattern: str) -> re.Match[str] | None:
        return re.fullmatch(pattern, self.said, re.IGNORECASE)

    def _call(self, capability: Capability, arguments: dict[str, Any]) -> Route:
        return questions.act_or_ask_which(self.said, Reading(capability, arguments), self.around, 1)

    def _refilled(self, words: str, *readers: str) -> Route | None:
        fitting = (p for p in self.earlier.parameters if p.slot.reader in readers)
        readings = (refilled(parameter, words, self.previous, self.earlier, self.around) for parameter in fitting)
        return next((self._call(self.earlier, reading.arguments) for reading in readings if reading), None)

    def _again(self, text: str) -> Route | None:
        """As a request by itself, if it is still that request."""
        route = self.read(text, replace(self.around, dialogue=Dialogue()))
        return route if route.kind == "intent" and route.intent == self.previous.intent else None

    def _swapped(self, old: str, new: str) -> Route | None:
        text, times = re.subn(rf"(?i)(?<!\S){re.escape(old)}(?!\S)", lambda _: new, self.previous.text)
        return self._again(text) if times == 1 else None

    def _with_amount(self, amount: re.Match[str]) -> Route | None:
        """In place of the one of its sort. A bare number keeps that one's unit, or is the last of several."""
        unit = next((name for name in ("time", "size", "share") if amount[name]), None)
        text = re.sub(r"(?i)\b(?:an?|one)(?= (?:hour|day|week|month|year)\b)", "1", self.previous.text)
        alike = [m for m in re.finditer(_AN_AMOUNT, text, re.IGNORECASE) if not unit or m[unit]]
        if len(alike) != 1 and not (alike and self.previous.intent == "replace"):
            return None
        old = alike[-1]
        new = amount[1] if unit else re.sub(r"[\d.]+", amount[1], old[0])
        return self._again(text[: old.start()] + new + text[old.end() :])

    def _among(self, condition: str) -> Route | None:
        """With fewer of the files that were shown."""
        if len(self.around.focus.rows) < 2 or not isinstance(self.previous.arguments.get("files"), Selector):
            return None
        found = self.read(f"list those {condition}" if condition.startswith("except") else condition, self.around)
        fewer = found.arguments.get("files") if found.kind == "intent" else None
        if not (isinstance(fewer, Selector) and fewer.listed and not fewer.one):
            return None
        return self._call(self.earlier, {**self.previous.arguments, "files": fewer})

    def _of_those_rows(self) -> Route | None:
        """Those that a condition chose, and not all that the file has."""
        route, before = self.read(self.said, self.around), self.previous.arguments
        capability = self.registry.get(route.intent or "") if route.kind == "intent" else None
        if not capability or route.arguments.get("file") != before["file"]:
            return None
        takes_it = any(parameter.name == "where" for parameter in capability.parameters)
        return self._call(capability, {"where": before["where"], **route.arguments}) if takes_it else None

    def _with_more(self, words: str) -> Route | None:
        files = self.previous.arguments.get("files")
        more = self._refilled(words, "files") if isinstance(files, Selector) and self.earlier.name != "rename" else None
        if not (more and files and files.paths and not files.narrows):
            return None
        added = more.arguments["files"]
        if added.one and len(added.kinds) == 1:  # "the deb", where there is one beside the others
            folder = files.paths[-1].parent
            alike = [folder / name for name in self.around.names(folder).values() if is_kind(name, added.kinds[0])]
            added = Selector(paths=(*alike,)) if len(alike) == 1 else added
        if added.narrows or not (added.paths and all(map(self.around.exists, added.paths))):
            return None
        both = replace(files, paths=tuple(dict.fromkeys(files.paths + added.paths)))
        return self._call(self.earlier, {**self.previous.arguments, "files": both})

    def _without_those_lines(self, says_lines: bool) -> Route | None:
        """After some lines of a file, "delete them" is not about the file."""
        paths, before = {row.get("path") for row in self.around.focus.rows}, self.previous.arguments
        count = before.get("count", 10)
        shown: dict[str, dict[str, Any]] = {
            "lines": {"span": before.get("span")},
            "head": {"span": (1, count)},
            "tail": {"span": (-count, -1)},
            "search": {name: before[name] for name in ("text", "at") if name in before and not before.get("invert")},
        }
        which, path = shown.get(self.previous.intent or ""), before.get("file") or (len(paths) == 1 and paths.pop())
        if not (which and path):
            return None
        lines = self._call(self.registry["delete_lines"], {"file": Path(path), **which})
        if says_lines or self.previous.intent != "search":
            return lines
        return questions.or_else(lines, self._call(self.registry["trash"], {"files": Selector(paths=(Path(path),))}))
