"""Reads a question about the past: when, where and how it went, and what it is about."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from dwim.intents.describe import describe_period
from dwim.intents.lexicon import NUMBERS
from dwim.intents.patterns import lazily
from dwim.intents.slots import periods
from dwim.intents.slots.line import Line, tokenize
from dwim.intents.slots.sizes import amount_of
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.context import short_path
from dwim.services.memory.entry import SAID, Scope
from dwim.services.system.checkout import checkout_of

_PLACE = r"(?:folder|directory|dir|project|repo|repository)"
_COMMAND = r"(?:commands?|cmds?|one-?liners?|incantation|invocation)"
_HERE = lazily(
    rf"\b(?:(?:in |from )?here(?=\W*$| (?:that|which|today|yesterday|last|this)\b)"
    rf"|(?:in|from|for|on) (?:this|the current) (?P<what>{_PLACE}))\b",
    re.I,
)
_IN_A_FOLDER = lazily(
    rf"\b(?:in|from|under|inside) (?:the |my |our )?(?P<name>[\w.~/-]*[\w/])(?P<said> {_PLACE})?\b", re.I
)
_FAILED = lazily(
    r"\b(?:(?:that|which|what) )?(?:fail(?:ed|ing|ures?)|errored(?: out)?|crashed|blew up|went wrong|broke"
    r"|did(?:n'?t| not) work|(?:gave|threw|had|with) (?:an )?errors?|exited non-?zero|errors (?=did i|have i|i )"
    r"|(?<=my )errors|(?<=recent )errors|(?<=last )errors?)\b",
    re.I,
)
_WORKED = lazily(r"\b(?:(?:that|which) (?:actually |finally )?(?:worked|succeeded)|successful(?:ly)?)\b", re.I)
_NOTED = lazily(
    r"\b(?:notes?|noted|jot(?:ted)? down|wr[io]te down|t(?:ell|old) you|ask(?:ed)? you to remember|did i say)\b", re.I
)
_COUNTED = lazily(rf"\b(?:last|latest|previous|recent) (\d{{1,4}}|{'|'.join(NUMBERS)})\b", re.I)
_FRAME = lazily(
    rf"""^(?:(?:hey|ok|so|um|please|pls|dwim|(?:can|could|would) you|recall|remind me(?: of)?|do you (?:remember|know)
      |i (?:forg[eo]t|can'?t remember|don'?t remember))\b[,:]?\ ?)+
    |^(?:show|give|tell|find|get|list|bring|pull|dig|look)(?:\ me)?(?:\ up|\ for|\ back)?(?:\ all)?
      (?=\ (?:that|those|my|the\ (?:\S+\ ){{0,3}}{_COMMAND}|notes|commands|everything|what)\b)
    |\b(?:search|grep|check|look\ (?:in|through))\ (?:in\ )?(?:my|the|your)?\ ?
      (?:\w+\ )?(?:history|memory|notes)(?:\ for)?
    |\b(?:in|from)\ (?:my|your|the)\ (?:shell\ |bash\ |command\ )?(?:history|memory|notes|memories)
    |\bwhat(?:'s|s|\ was|\ were|\ is)\ (?:that|those|the(?=\ (?:\S+\ ){{0,3}}{_COMMAND}))
    |\b(?:(?:what|which|when|where|how)\ )?(?:{_COMMAND}\ )?(?:did|have|had)\ (?:i|we)(?:\ last|\ ever|\ just)?
      (?:\ (?:run|ran|use|used|type|typed|execute|do|done|get|say|save)\b)?(?:\ to\b)?
    |\b(?:(?:that|which)\ )?(?:i|we)(?:'ve)?\ (?:just\ )?(?:used|ran|typed|did|wrote|executed|run|saved)\b(?:\ to\b)?
    |\b(?:(?:that|the|my|those|all|any)\ )?(?:(?:long|last|latest|recent|previous|exact|old)\ )*{_COMMAND}\b
      (?:\ (?:to|for|that|which|with)\b)?
    |\b(?:last\ time|the\ other\ day|a\ while\ (?:ago|back)|earlier|recently|lately|again|please|pls)\b
    |\?+$""",
    re.I | re.X,
)
_ONLY_GLUE = lazily(
    r"(?:\W|\b(?:a|an|the|that|those|my|me|i|it|all|any|anything|everything|what|which|of|about|on|in|from|to|for|do"
    r"|did|you|have|is|are|was|were|there|stuff|things?|last|latest|recent|history|memory|memories|run|ran|before"
    r"|show|list|one|ones|remember|saved|said|so far|whole|entire|your|just|this|know)\b)*",
    re.I,
)


@dataclass(frozen=True)
class Recollection:
    subject: str
    """Empty if only the scope is asked for."""
    whole: str
    """With the words that made the scope, which may have belonged to the subject after all."""
    scope: Scope
    understood: str
    count: int | None = None


def read_recollection(text: str, around: Surroundings, projects: Collection[str]) -> Recollection:
    rest, scope, said = _period(text, around)
    rest, folder = _folder(rest, around, projects)
    counted = _COUNTED.search(rest)
    failed = True if _FAILED.search(rest) else False if _WORKED.search(rest) else None
    is_noted, is_typed = _NOTED.search(rest), re.search(rf"(?i)\b(?:{_COMMAND}|did i (?:last )?run|i ran)\b", rest)
    scope = replace(scope, folder=folder, kinds=SAID if is_noted else ("command",) if is_typed else ())
    if not is_noted:
        rest, scope = _WORKED.sub("", _FAILED.sub("", rest)), replace(scope, failed=failed)
    parts = (
        {True: "failed", False: "worked", None: ""}[scope.failed],
        said,
        folder and f"in {short_path(folder, chr(0), str(around.home))}",
    )
    subject = _subject(_COUNTED.sub("", rest))
    count = int(amount_of(counted[1].lower())) if counted else None
    return Recollection(subject, _subject(text) or text, scope, " · ".join(filter(None, parts)), count)


def _subject(text: str) -> str:
    bare = " ".join(_NOTED.sub(" ", _FRAME.sub(" ", " ".join(text.split()))).split())
    bare = re.sub(r"(?i)^(?:(?:what|anything|any|my|the|that|a) )*(?:about|on|regarding) ", "", bare)
    return "" if _ONLY_GLUE.fullmatch(bare) else bare.strip(" ,.?")


def _period(text: str, around: Surroundings) -> tuple[str, Scope, str]:
    line = Line(text, tokenize(text, around, str), around)
    periods.find(line)
    if not (found := next((mention for mention in line.mentions if mention.kind == "period"), None)):
        return text, Scope(), ""
    start, end = line.tokens[found.start].start, line.tokens[found.end - 1].end
    after, before = found.value.after, found.value.before
    return f"{text[:start]} {text[end:]}".strip(), Scope(after, before), describe_period(after, before, around.now)


def _folder(text: str, around: Surroundings, projects: Collection[str]) -> tuple[str, str]:
    if here := _HERE.search(text):
        checkout = checkout_of(around.cwd, around.home) if (here["what"] or "").startswith(("pro", "repo")) else None
        return _HERE.sub("", text), checkout.project.name if checkout else str(around.cwd)
    for match in _IN_A_FOLDER.finditer(text):
        name, rest = match["name"], text[: match.start()] + text[match.end() :]
        if name.startswith(("/", "~")):
            return rest, str(around.path(name))
        if (match["said"] and name.lower() not in ("a", "that", "each", "every", "which")) or name.lower() in projects:
            return rest, name.strip("/")
    return text, ""
