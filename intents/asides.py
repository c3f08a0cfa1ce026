"""Routes a line by its request alone, where what is said around the request cannot bear on it; else as a whole."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from dwim.intents import questions, slots
from dwim.intents.clauses import Framed, frame, loosely_framed
from dwim.intents.courtesy import without_courtesy
from dwim.intents.lexicon import is_a_changing_verb, stem
from dwim.intents.route import Option, Route
from dwim.intents.slots.conditions import CONDITION_KINDS
from dwim.intents.slots.line import CLAIMED
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.declaration import Capability
from dwim.services.capability.registry import Registry
from dwim.services.files.selector import Selector

_ANAPHOR = re.compile(
    r"(?<!\bis )\b(?:(?P<it>it(?!'s| is\b)|them|its(?= log| changes)|the (?:\w+ )?thing$)"
    r"|there(?! (?:is|are)\b|'s)(?<!is there)(?<!are there)|those|these|any$|(?:her|him)\??$|him(?= by)|ones?"
    r"|that(?! (?:is|are|was|were|have|has|i|say|contain)\w*\b))\b",
    re.IGNORECASE,
)
_WARNING = re.compile(
    r"\b(?:need|keep|want|only|still|some|other|rest|mean|rather|kidding|joking|mind|myself|later|tomorrow|first|not"
    r"|no|never|important|stay|remain|must|should|sure|maybe|when|before|while)|n't",
    re.IGNORECASE,
)
"""In a remark after a change, these may hold part of it back."""
_ELSEWHERE = re.compile(
    r"(?i)\b(?:already|also|backed up|originals?|cop(?:y|ies)|saved|safe(?:ly)?)\b.*\b(?:in|on|to)\b"
)
"""Such a remark says where the copies are that stay."""
_FILES = frozenset({"files", "file", "folder", "place"})
_TEXTS = frozenset({"words", "word", "name", "names", "command", "address", "person", "written"})
_A_NAME = re.compile(r"(?!(?:it|that|this|those|these|there|ones?|some\w+)$)\w+|(?:the|my) [\w-]+ [\w-]+", re.I)
_CALLED = re.compile(r"\b(?:the|my|that) (?:\S+ (?:branch|sandbox|container|service|package)\b|sandbox \S+$)", re.I)
_PRONOUN = re.compile(r"\b(?:it(?!'s| is\b)|them|those|'?em)\b(?! [a-z]+s\b)", re.IGNORECASE)
_FULL_OF = re.compile(
    r"(?P<place>.+?) (?:is|are) (?:full of|(?:packed|littered|cluttered|stuffed) with|(?:drowning|covered|buried) in)"
    r" (?P<things>.+)",
    re.IGNORECASE,
)
_DISLIKED = re.compile(
    r"\b(?:stand|without|want|need|use|like|hate|love|of|with) (?P<thing>[\w+-]+)(?: any ?more)?$", re.IGNORECASE
)
_REPORTING = re.compile(r"(?i)^(?:(?:the )?\w+ says(?: that)?|didn'?t mean to \w+|(?:finished|done) (?:\w+ing|with)) ")
_IN_IT = re.compile(r"\b(?:in|on|from|inside) it\b", re.IGNORECASE)
_HAVING = re.compile(
    r"(?:\bthere(?:'s| is| are| was)|\bi(?:'ve| have)? (?:(?:cannot|can't|cant|can not) (?:find|locate)|lost|misplaced"
    r"|saved|have|had|got|downloaded|wrote|made|need|am looking for)) (?P<thing>[^,;]+)$",
    re.IGNORECASE,
)


def route_framed(text: str, around: Surroundings, registry: Registry, route: Callable[[str], Route]) -> Route:
    framed = frame(text)
    if framed.before and without_courtesy(framed.request).lower().strip("?.! ") in ("check", "look", "see"):
        return replace(route(text), text=text)  # what to check is all in the remark
    if not (framed.before or framed.after):
        whole = replace(route(text), text=text)
        return _without_the_rest(whole, around, registry, route) or whole
    request = _with_antecedent(framed, around)
    alone = replace(route(request or framed.request), text=text)
    if (other := _about_the_aside(framed, alone, registry, route)) is not None:
        return replace(other, text=text)
    if alone.kind != "intent":
        best = min(replace(route(text), text=text), alone, key=questions.distance)
        orders_a_change = is_a_changing_verb(framed.request.partition(" ")[0].lower()) and _PRONOUN.search(
            framed.request
        )
        if best.kind == "intent" and _is_reported(framed.before, registry[best.intent or ""]):
            return alone
        if orders_a_change and best.kind == "intent" and not registry[best.intent or ""].careful:
            best = alone  # to show them is no answer to "… are stale, delete them"
        is_open = best.kind != "intent" and framed.before and not request
        return (_with_its_topic(best, framed, around, route) if is_open else None) or best
    capability = registry[alone.intent or ""]
    runs_on = _may_run_on(framed, capability, alone)
    bearing = runs_on or _bearing(framed, capability, alone, bool(request), around)
    refers_back = bool(framed.before and not request and _ANAPHOR.search(framed.request))
    has_a_remark = capability.careful and bool(framed.after) and not framed.is_reason
    if not (bearing or refers_back or has_a_remark or (request and capability.careful)):
        return alone
    whole = replace(route(text), text=text)
    if request and capability.careful and not (bearing or has_a_remark):
        if _agree(whole, capability, registry) and not _leaves_out_a_place(framed, request, alone, around):
            return alone
        return questions.or_else(whole, alone) if whole.kind == "intent" else questions.or_else(alone, whole)
    others = [o for o in questions.runnable(whole) if (o.intent, o.arguments) != (alone.intent, alone.arguments)]
    if capability.careful and bearing == framed.after and (_ELSEWHERE.search(bearing) or _adds_files(whole, alone)):
        return questions.between(text, [_ignoring(alone, bearing)], alone, bearing)
    if (
        whole.kind == "intent"
        and whole.intent != alone.intent
        and _is_reported(framed.before, registry[whole.intent or ""])
    ):
        return questions.between(text, [_ignoring(alone, framed.before)], alone, framed.before)
    stands_alone = capability.careful and bearing == framed.before and not (request or refers_back)
    if whole.kind == "intent" and others and stands_alone:  # "I imported my photos twice, trash the duplicates"
        return questions.or_else(whole, alone)
    if whole.kind == "intent" and not (others and runs_on):
        return whole
    if not (bearing or (others and capability.careful)):
        return alone
    ignored = bearing or framed.after or framed.before
    return questions.between(text, [_ignoring(alone, ignored), *others], alone, ignored)


def _adds_files(whole: Route, alone: Route) -> bool:
    """A file or a day in a remark is no part of a change: "delete a.log, b.log is the one I need"."""
    wider, own = whole.arguments.get("files"), alone.arguments.get("files")
    if whole.kind != "intent" or not (isinstance(wider, Selector) and isinstance(own, Selector)):
        return False
    moved = own.paths and (wider.paths, wider.where) != (own.paths, own.where)
    return bool(moved or (wider.paths and not own.paths)) or (wider.after, wider.before) != (own.after, own.before)


def _is_reported(remark: str, capability: Capability) -> bool:
    """Whether the remark says that this very change is done already."""
    done = re.match(r"(?i)(?:i|we)(?:'ve| have)?(?: just| already)? (\w+ed)\b", remark)
    return bool(done and capability.careful and stem(done[1].lower())[:3] == capability.title[:3])


def _without_the_rest(
    whole: Route, around: Surroundings, registry: Registry, route: Callable[[str], Route]
) -> Route | None:
    """A change that was refused for a few words beside it is offered without them, if they hold no values."""
    is_refused = whole.kind == "agent" and whole.problem and (whole.options or whole.problem.code == "not_an_order")
    framed = loosely_framed(whole.text) if is_refused or whole.kind == "clarify" else None
    if framed and framed.before and _PRONOUN.search(framed.request):
        return _with_its_topic(whole, framed, around, route)
    if not (framed and is_refused) or questions.runnable(whole) or (alone := route(framed.request)).kind != "intent":
        return None
    rest, files = framed.before or framed.after, alone.arguments.get("files")
    is_named = isinstance(files, Selector) and files.paths and not _WARNING.search(rest)
    if "files" in registry[alone.intent or ""].readers and (
        (framed.after and not is_named) or slots.parse(f"and {rest}", around).mentions
    ):
        return None
    return questions.between(whole.text, [_ignoring(alone, rest)], alone, rest)


def _with_its_topic(whole: Route, framed: Framed, around: Surroundings, route: Callable[[str], Route]) -> Route | None:
    """Adds an option for "the PDFs in docs, zip them": the request, with what was said before it for its pronoun."""
    pronoun = _PRONOUN.search(framed.request)
    if not pronoun:
        return None
    subject = [framed.subject] * bool(re.search(r"\blines? ", framed.subject))
    for thing in (*subject, *_topics(framed.before, pronoun[0].lower() == "it", around)):
        alone = route(framed.request[: pronoun.start()] + thing + framed.request[pronoun.end() :])
        if alone.kind == "intent" and alone.arguments:
            ranked = (whole, alone) if whole.kind == "clarify" else (replace(alone, text=whole.text), whole)
            asked = questions.or_else(*ranked)
            return asked if len(asked.options) > len(questions.runnable(whole)) else None
    return None


def _topics(remark: str, is_one: bool, around: Surroundings) -> Iterator[str]:
    """What a remark is about. Files are taken with every word that could narrow them, or not at all."""
    remark = without_courtesy(remark)
    line = slots.parse(f"and {remark}", around)
    if full := _FULL_OF.fullmatch(remark):
        yield f"the {full['things']} in {full['place']}"
    elif having := _HAVING.search(remark):
        yield having["thing"]
    elif re.match(r"(?:all )?(?:the|those|these|that|this|my) ", remark, re.IGNORECASE):
        yield re.sub(r"(?i)^(all )?th(?:ose|ese|at|is) ", r"\1the ", remark)
    files = [m for m in line.mentions if m.kind in CONDITION_KINDS]
    if is_one and len(files) == 1 and files[0].kind == "path" and files[0].value.path.suffix:
        yield files[0].value.text
    elif not files and (unwanted := _DISLIKED.search(remark)):
        yield unwanted["thing"]


def _leaves_out_a_place(framed: Framed, request: str, alone: Route, around: Surroundings) -> bool:
    """As "move the flacs" does, for "the flacs are still in Downloads, move them"."""
    files = alone.arguments.get("files")
    if not isinstance(files, Selector) or files.paths or files.where:
        return False
    mentions = slots.parse(f"and {framed.before}", around).mentions
    return any(m.kind == "path" and m.value.folder and m.value.text not in request for m in mentions)


def _agree(whole: Route, capability: Capability, registry: Registry) -> bool:
    """Whether the remark leaves it the same request: "x has repeats, remove them" is no order to remove x."""
    likeliest = whole.intent or next((option.intent for option in whole.options), None)
    return likeliest is None or registry[likeliest].family == capability.family


def _about_the_aside(framed: Framed, alone: Route, registry: Registry, route: Callable[[str], Route]) -> Route | None:
    """ "I lost the tax PDF, where is it" is "where is the tax PDF", if the request alone has no use for "it"."""
    pronoun = re.search(r"\b(?:it|they|them)\b", framed.request, re.IGNORECASE)
    having = pronoun and _HAVING.search(framed.before)
    if not (pronoun and having) or (alone.kind == "intent" and alone.arguments):
        return None
    thing = re.sub(r"^an? ", "the ", having["thing"]).replace("something", "the file")
    other = route(framed.request[: pronoun.start()] + thing + framed.request[pronoun.end() :])
    if other.kind != "intent" or not other.arguments:
        return None
    return questions.or_else(other, alone) if registry[other.intent or ""].careful else other


def _with_antecedent(framed: Framed, around: Surroundings) -> str | None:
    """ "The log is huge, so gzip it" is "gzip the log"."""
    pronoun = next((match for match in _ANAPHOR.finditer(framed.request) if match["it"]), None)
    if not (pronoun and framed.before):
        return None
    said = _REPORTING.sub("", framed.before)
    line = slots.parse("and " + re.sub(r"(?<=\w)'s (?=an? |so |full |junk|for )", " is ", said), around)
    named = [m for m in line.mentions if m.kind in ("path", "kind", "names", "position", "address")]
    if called := _CALLED.search(framed.before):  # "the fix/typo branch", and not just fix/typo
        antecedent = called[0] * (pronoun[0].lower() != "them" and len(named) < 2)
    elif named and (re.match(r"(?:stuff|things|files|everything) ", said) or {*line.free[1:]} <= {CLAIMED, "line"}):
        antecedent = said  # it is no statement, and only names the thing
    elif len(named) == 1 and named[0].kind == "path" and _IN_IT.search(framed.request) and named[0].value.folder:
        antecedent = named[0].value.text
    elif (
        len(named) == 1 and named[0].kind == "path" and not named[0].soft and named[0].value.text not in framed.subject
    ):
        antecedent = line.text[line.tokens[named[0].end - 1].start :].split()[0].rstrip(",") * (
            named[0].value.text.count(" ") == 0 and pronoun[0].lower() != "them"
        )
    else:
        is_named = any(line.typed(m.start, m.end) in framed.subject for m in named)
        is_a_name = not named and _A_NAME.fullmatch(framed.subject)
        antecedent = framed.subject if is_named or is_a_name else ""
        others = [
            m for m in line.mentions if m.kind in ("kind", "names") and line.typed(m.start, m.end) not in antecedent
        ]
        is_one = re.fullmatch(r"[^\s*]+\.\w+", antecedent) or (others and [m.kind for m in named[:1]] == ["path"])
        if pronoun[0].lower() == "them" and is_one:
            return None  # one file is no "them", nor is the folder that holds the things just named
    antecedent = re.sub(r"^(?:My|The|Our) ", lambda first: first[0].lower(), antecedent)
    owns = "'s" * (pronoun[0].lower() == "its")
    return (
        framed.request[: pronoun.start()] + antecedent + owns + framed.request[pronoun.end() :] if antecedent else None
    )


def _may_run_on(framed: Framed, capability: Capability, alone: Route) -> str:
    """What follows a message that has no quotes may be more of the message."""
    texts = (alone.arguments.get(p.name) for p in capability.parameters if p.slot.reader in ("words", "command"))
    is_open = capability.careful and any(isinstance(said, str) and framed.request.endswith(said) for said in texts)
    return framed.after if is_open else ""


def _bearing(framed: Framed, capability: Capability, alone: Route, is_resolved: bool, around: Surroundings) -> str:
    """The aside that may say more about the request, if there is one."""
    if framed.after and not framed.is_reason:
        if capability.careful and _WARNING.search(framed.after):
            return framed.after
        if _has_values_for(framed.after, capability, alone, around):
            return framed.after
    if is_resolved or not framed.before:
        return ""
    if _ANAPHOR.search(framed.request) and _lacks_an_object(capability, alone):
        return framed.before
    return framed.before if _has_values_for(framed.before, capability, alone, around) else ""


def _lacks_an_object(capability: Capability, alone: Route) -> bool:
    """Then a pronoun in the request may stand for something in the aside."""
    slots_ = [(p.slot.reader, alone.arguments.get(p.name)) for p in capability.parameters]
    files = [value for reader, value in slots_ if reader in _FILES]
    texts = [value for reader, value in slots_ if reader in _TEXTS]
    is_unnamed = any(not v or (isinstance(v, Selector) and (v.listed or not (v.paths or v.kinds))) for v in files)
    return is_unnamed or not all(texts)


def _has_values_for(aside: str, capability: Capability, alone: Route, around: Surroundings) -> bool:
    kinds = {m.kind for m in slots.parse(f"and {aside}", around).mentions if m.kind != "type"}
    for parameter in capability.parameters:
        value, reader = alone.arguments.get(parameter.name), parameter.slot.reader
        if reader == "files":
            selector = value or Selector()
            is_settled = selector.paths or (
                selector.where and not capability.careful and (selector.narrows or kinds == {"path"})
            )
            if not is_settled and kinds & CONDITION_KINDS - {"content", "order", "count", "broken"}:
                return True
        elif not value:
            kind = "path" if reader in _FILES | {"destination"} else "span" if reader == "line" else reader
            is_its_flag = reader == "flag" and parameter.name in aside.lower().split()
            is_written = parameter.slot.find and parameter.slot.find(aside.lower(), around.now)
            if (
                kind in kinds
                or is_written
                or is_its_flag
                or any(name in aside.lower().split() for name, _ in parameter.slot.options)
            ):
                return True
    return False


def _ignoring(route: Route, ignored: str) -> Option:
    return Option(route.intent or "", f'{route.understood} · ignoring "{ignored}"', route.arguments)
