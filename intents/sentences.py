"""Lines that are more than one plain request: "X and then Y", "how do I X", and "no, I meant X"."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dwim.intents import questions
from dwim.intents.arguments import paths_in
from dwim.intents.asides import route_framed
from dwim.intents.binding import Reading
from dwim.intents.clauses import blank_quotes
from dwim.intents.courtesy import without_courtesy
from dwim.intents.describe import describe_call
from dwim.intents.dialogue import Dialogue, Focus
from dwim.intents.equivalents import shell_equivalent
from dwim.intents.focusing import REMOVING_THE_SOURCES
from dwim.intents.following import follow_up
from dwim.intents.lexicon import REQUEST_VERBS, is_a_changing_verb
from dwim.intents.refilling import as_meant
from dwim.intents.reservations import held_back
from dwim.intents.rewording import reworded
from dwim.intents.route import Route
from dwim.intents.slots.conditions import ALREADY_SHOWN
from dwim.intents.sparing import with_exceptions
from dwim.intents.surroundings import Surroundings
from dwim.intents.understanding import ACT_ON_CHANGE
from dwim.intents.weighing import is_a_program
from dwim.services.capability.context import short_path
from dwim.services.capability.declaration import Capability
from dwim.services.failure import Failure
from dwim.services.files.selector import Selector

if TYPE_CHECKING:
    from dwim.intents.kernel import Kernel

MOST_STEPS = 5
_HOW = re.compile(
    r"(?:(?:so|ok|hey|please|remind me|tell me|show me|teach me|i forgot|i forget|do you know|explain),? )*"
    r"(?:how (?:do|can|could|would|should|might) (?:i|you|we|one)|how to|how does one"
    r"|what(?:'s|s| is) the (?:best |right |easiest )?(?:(?:shell |git )?command|way|syntax|flag) (?:to|for)"
    r"|(?:show|tell|teach) me the (?:method|procedure|way|command|syntax) (?:to|for|of)"
    r"|what is the (?:proper |correct )?(?:method|procedure) (?:to|for)|how (?:i|one) (?:can|could|would|might)"
    r"|(?:what|which) command (?:do i use to|can|will|would|to)|is there a (?:way|command) to) (?P<job>.+?)\??",
    re.IGNORECASE,
)
_ONLY_SHOWN = re.compile(
    r"(?i),? (?:but )?(?:without|don't|do not) (?:actually )?(?:run|execut|do)\w* (?:it|anything)\W*$"
    r"|^without (?:actually )?(?:run|execut|do)\w* (?:it|anything), (?:please |kindly )?"
)
_MEANT = re.compile(
    r"(?:(?:no+|nope|sorry|oops|wait|actually)[,.!]* )*(?:what )?i (?:really )?mean[t]?(?: was)?"
    r"(?: to)?[,:]? "
    r"(?P<meant>(?!.*\b(?:but|then) (?:i |we )?(?:forgot|never|did(?:n'?t| not)|could(?:n'?t| not))\b).+)",
    re.IGNORECASE,
)
_JOINT = re.compile(
    r"(?P<then>[,;.]? (?:and )?(?:(?<!more )(?<!less )(?<!older )(?<![gw]er )(?<!smaller )then"
    r"|after that,?|afterwards,?) )"
    r"|(?<!go ahead),? and (?:also )?|, ",
    re.IGNORECASE,
)
_COMPLEMENTS = (
    (
        "destination",
        re.compile(
            r"(?i)(?<=\w\w),? and (?:put|pop|stick|drop|save|store|place|dump|leave|keep) (?:it"
            r"|them|the (?:copy|file|result))"
            r" (?:in|into|on|onto|to|under|inside|as) (?=\S+(?: \S+){0,3}$)"
        ),
        " to ",
    ),
    (
        "command",
        re.compile(
            r"(?i)(?:,? and|,) (?:run|execute|start|launch) "
            r"(?:there (.+)|(.+?) (?:in it|there|in there|on (?:both|each)))[.?]?$"
        ),
        r" running \1\2",
    ),
    (
        "word",
        re.compile(
            r"(?i)^(?:how long|since when) has (?!(?:it|this|that|dwim|linux|everything|server|system|host|box) )"
            r"(?:the (?=\S+ process ))?(\S+)(?: process)? been (?:running|alive)(?: for)?\??$"
        ),
        r"show the processes called \1",
    ),
)
"""Wordings that only fill a slot, by that slot's reader: "fetch it and put it in Downloads"."""
_REMOVING = re.compile(
    r"(?:delete|remove|trash|rm|get rid of) (?:it|them|those|the (?:originals?|sources?)(?: files?)?)"
    r"(?: after(?:wards?)?)?\.?",
    re.IGNORECASE,
)
_REPLACING_A_FILE = re.compile(r"(?i)(?:replace|overwrite) (?P<old>\S*\.\w+) with (?P<new>[\w~./-]*\.[a-z]\w*)\.?")
_COMMAND_LIKE = re.compile(r" -|[|;>]|&&|^[.~]*/|^\S*=|^\S+/\S+ |^\S+/[^.]*(?:\.sh)?$")
_SOME_TARBALL = re.compile(
    r"(?i)^(?:untar (?:an? \S+|something)|(?:extract|unpack|unzip|open) an? \.?(?:tar\S*|tgz))(?: file)?$"
)
_STAND_IN = Focus(
    [{"path": f"/earlier/answer/{n}", "pid": 1, "size": 1, "modified": 1} for n in range(9)],
    [Path("/earlier/answer/0")],
    text="…",
)
"""What Y is read against before X has a result."""


def with_opening(text: str, reading: Reading, around: Surroundings, kernel: "Kernel") -> Route | None:
    """A `command` in a fixed opening must be one, and so must an `other`: "explain why this fails" is for the agent."""
    for command in filter(None, map(reading.arguments.get, ("command", "other"))):
        inner = kernel.route_quickly(command, replace(around, dialogue=Dialogue()))
        is_one_word = " " not in command and text.lower().startswith("explain")
        is_shaped_so = is_a_program(command.split()[0], around) or _COMMAND_LIKE.search(command) or is_one_word
        if not (inner and inner.kind == "shell" and is_shaped_so):
            return None

    def read(line: str) -> tuple[Capability, Mapping[str, Any]]:
        name, arguments = kernel.call_in(line, replace(around, dialogue=Dialogue()))
        return kernel.english.registry[name], arguments

    for parameter in reading.capability.parameters:
        value = reading.arguments.get(parameter.name)
        if value and parameter.slot.accepts and not parameter.slot.accepts(value, read, around):
            return None
    return questions.act_or_ask_which(text, reading, around, 1)


def route_sentence(text: str, around: Surroundings, kernel: "Kernel") -> Route:
    if meant := kernel.english.corrections.meant_by(text):
        return replace(_steps(meant, around, kernel), text=text)
    if correction := _MEANT.fullmatch(text):
        return _mend(correction["meant"], around, kernel)
    if mended := follow_up(text, around, kernel.english.registry, lambda line, at: _steps(line, at, kernel)):
        return mended

    def read(line: str) -> Route:
        route = route_framed(line, around, kernel.english.registry, lambda request: _request(request, around, kernel))
        return route if line == text else replace(route, text=text)

    plain = with_exceptions(text, any("path" in row for row in around.focus.rows[:1])) or _as_a_copy(text, around)
    if not (plain and (route := read(plain)).kind == "intent" and "files" in route.arguments):
        route = read(text)
    is_a_change = route.kind == "intent" and kernel.english.registry[route.intent or ""].careful
    return (held_back(route) if is_a_change else None) or route


def _as_a_copy(text: str, around: Surroundings) -> str | None:
    """To replace one file with another is not to replace text."""
    said = _REPLACING_A_FILE.fullmatch(without_courtesy(text))
    is_a_file = said and around.exists(around.path(said["old"]))
    return f"copy {said['new']} to {said['old']} overwrite" if said and is_a_file else None


def _request(text: str, around: Surroundings, kernel: "Kernel") -> Route:
    bare = without_courtesy(text)
    if (how := _HOW.fullmatch(_ONLY_SHOWN.sub("", bare))) and (route := _guide(text, how["job"], around, kernel)):
        return route
    for reader, pattern, joined in _COMPLEMENTS:
        if (shorter := pattern.sub(joined, bare)) != bare:
            route = kernel.english.understand(shorter, around)
            if route.kind == "intent" and reader in kernel.english.registry[route.intent or ""].readers:
                return route
    return _steps(text, around, kernel)


def _guide(text: str, job: str, around: Surroundings, kernel: "Kernel") -> Route | None:
    english = kernel.english
    guide = next((capability for capability in english.registry if capability.guides), None)
    around = replace(around, dialogue=Dialogue())
    inner = english.understand(_SOME_TARBALL.sub("extract archive.tar.gz", job), around)
    if not guide or not inner.intent or inner.confidence < ACT_ON_CHANGE:
        # The manuals may still know. It is not claimed, as most such questions are not about computers at all.
        return questions.for_the_agent(text, None, (), around, 0) if guide else None
    capability = english.registry[inner.intent]
    arguments = {"question": job, "request": job if inner.kind == "intent" else questions.example(capability)}
    shown = inner if inner.kind == "intent" else english.understand(arguments["request"], around)
    is_plain = shown.intent == inner.intent and not any(getattr(v, "narrows", False) for v in shown.arguments.values())
    if command := shell_equivalent(capability, (shown if is_plain else inner).arguments, around):
        arguments["command"] = command
    return Route("intent", text, guide.name, arguments, f"{guide.title} · {capability.title}", inner.confidence)


def _mend(meant: str, around: Surroundings, kernel: "Kernel") -> Route:
    english, previous = kernel.english, around.dialogue.previous
    route = _steps(meant, around, kernel)
    if not previous:
        return route
    earlier = english.registry.get(previous.intent or "")
    if earlier and meant.split()[0].lower() not in REQUEST_VERBS:  # "no, I meant the PDFs": another value for one slot
        is_a_request = route.kind == "intent"
        is_whole = is_a_request and len(meant.split()) > 3
        if not is_whole and (mended := as_meant(meant, previous, earlier, around, is_a_request)):
            return mended
    named_outright = english.registry.get(meant.strip("/.! ").lower().replace(" ", "_"))
    capability = named_outright or english.registry.get(route.intent or "")
    if not capability or capability is earlier:
        return route
    reading, lesson = english.read_as(capability, previous.text, around)
    fits = not (reading.conditions or reading.missing or reading.objection)
    if fits and (route.kind != "intent" or not any(value != Selector() for value in route.arguments.values())):
        return replace(questions.act_or_ask_which(meant, reading, around, 1), teaches=lesson)
    if route.kind == "intent":
        return replace(
            route, teaches=lesson if fits and reading.arguments == route.arguments else replace(lesson, meant=meant)
        )
    return route


def _steps(text: str, around: Surroundings, kernel: "Kernel", left: int = MOST_STEPS) -> Route:
    english, refused = kernel.english, None
    text = reworded(without_courtesy(text), around)
    unquoted = blank_quotes(text)
    joints = [
        joint
        for joint in _JOINT.finditer(unquoted)
        if joint["then"] or _starts_a_request(text[joint.end() :], joint[0])
    ]
    joints = [joint for joint in joints if not re.fullmatch(ALREADY_SHOWN, text[joint.start() :].strip(",. ").lower())]
    joints = [joint for joint in joints if not re.search(r", if [^,]*$", text[: joint.start()])]  # "if so then"
    joints = [joint for joint in joints if joint["then"] or not around.entry(around.cwd, text[joint.end() :])]
    for joint in joints[:2] if left > 1 else ():
        head, tail = re.sub(r"(?i)^first,? ", "", text[: joint.start()]), text[joint.end() :]
        first = english.understand(head, around)
        if first.kind != "intent" and not (joint["then"] and first.question):
            refused = refused or (first if joint["then"] else None)
            continue
        if not joint["then"] and _runs_on(first, head, tail, english.registry[first.intent or ""]):
            continue
        if joined := _as_one(text, first, tail, around, kernel, left):
            return joined
        if english.registry[first.intent or ""].changes and "files" in first.arguments and _REMOVING.fullmatch(tail):
            tail = REMOVING_THE_SOURCES
        if first.intent == "extract" and _REMOVING.fullmatch(re.sub(r"\bthe (?:zip|archive|tarball)s?\b", "it", tail)):
            tail = REMOVING_THE_SOURCES
        later = replace(around, dialogue=Dialogue(_STAND_IN))
        second = (kernel.route_quickly(tail, later) if joint["then"] else None) or _steps(tail, later, kernel, left - 1)
        is_apart = not (
            joint["then"]
            or any(path.is_relative_to("/earlier") for path in paths_in(second.arguments))
            or "answer" in second.arguments
        )
        if (is_apart and not (_acts(english.registry[first.intent or ""]) and len(text.split()) < 14)) or joint[
            0
        ] == ", ":
            continue  # "find the pages and replace x with y" is not two requests, nor is "I made a mess, undo it"
        if "answer" in second.arguments and english.registry[first.intent or ""].changes:
            message = f'I did nothing: "{head}" is a change, with no answer for "{tail}". Ask for each by itself.'
            return Route("agent", text, confidence=0, problem=Failure("not_understood", "input", message))
        tail = _in_the_same_place(tail, first, second, around)
        if second.kind in ("intent", "shell") or (joint["then"] and second.kind == "clarify"):
            if second.intent == first.intent and not (joint["then"] or first.arguments) and second.kind == "intent":
                return replace(second, text=text)  # "split the window and run top in a pane" says one thing twice
            if first.question:
                return replace(first, text=text, question=replace(first.question, then=tail))
            if second.intent != first.intent or second.arguments != first.arguments:
                return replace(first, text=text, then=tail, understood=f"{first.understood} · then {tail}")
        elif joint["then"]:
            message = f'I did nothing, since I could not follow the next step, "{tail}".'
            refused = refused or Route("agent", text, confidence=0, problem=Failure("not_understood", "input", message))
    return (
        replace(refused, text=text, options=())
        if refused and refused.kind == "agent"
        else english.understand(text, around)
    )


def _in_the_same_place(tail: str, first: Route, second: Route, around: Surroundings) -> str:
    """In "move the PDFs in Downloads to docs and delete the zips", the zips are those in Downloads."""
    earlier, later = first.arguments.get("files"), second.arguments.get("files")
    if not (isinstance(earlier, Selector) and isinstance(later, Selector) and len(earlier.where) == 1):
        return tail
    place = short_path(str(earlier.where[0]), str(around.cwd), str(around.home))
    is_placeless = later.kinds and not (later.where or later.paths) and earlier.where[0] != around.cwd
    return f'in "{place}", {tail}' if is_placeless and earlier.kinds and '"' not in place else tail


def _runs_on(first: Route, head: str, tail: str, capability: Capability) -> bool:
    """A message with no quotes goes on past "and", unless what follows is as curt as "push"."""
    texts = (first.arguments.get(p.name) for p in capability.parameters if p.slot.reader == "words")
    is_open = capability.changes and any(isinstance(said, str) and head.endswith(f"message {said}") for said in texts)
    return is_open and not re.match(r"(?i)(?:push|pull|sync)\b|\w+ (?:it|them|that)\b", tail)


def _acts(capability: Capability) -> bool:
    return capability.careful or "place" in capability.readers


def _starts_a_request(text: str, joint: str) -> bool:
    words = text.lower().split()
    if re.match(
        r"(?:call|name|describe|keep|leave|overwrite|back on|switch to it|check it out|replace (?:any|the "
        r"(?:one|ex)))\b",
        text.lower(),
    ):
        return False  # these say how the first is to be done
    if re.match(r"undo (?:store|history|is|are)\b", text.lower()):
        return False  # "the space that the trash and undo store take"
    is_about_them = bool({"them", "those", "it", "their"} & {*words})
    verb = words and (words[0] in REQUEST_VERBS | {"forcibly"} or (words[0][:-1] in REQUEST_VERBS and is_about_them))
    verb = verb or (words[1:2] == ["them"] and is_a_changing_verb(words[0]))
    return bool(verb) and (joint != ", " or is_about_them)


def _as_one(text: str, first: Route, tail: str, around: Surroundings, kernel: "Kernel", left: int) -> Route | None:
    """ "Find the logs and delete them" is one request to delete the logs, with one plan."""
    registry = kernel.english.registry
    finder = registry[first.intent or ""]
    files = next(iter(first.arguments.values()), None)
    if not (finder.selects and isinstance(files, Selector)) or files.listed or first.question:
        return None
    if files.paths:  # to find, a bare name is a name at any depth, and a folder is a place
        names = tuple(
            path.name
            for path in files.paths
            if path.parent in (around.cwd, *files.where) and not around.is_folder(path)
        )
        if len(names) < len(files.paths):
            return None
        files = replace(files, paths=(), names=files.names + names)
    # An old folder may hold new files, so what follows takes no folder by its age.
    files = replace(files, depth=files.depth or 0, type="any" if files.type == "both" else files.type)
    second = _steps(tail, replace(around, dialogue=Dialogue(Focus(selector=files))), kernel, left - 1)
    uses_them = any(
        isinstance(value, Selector) and value.depth == files.depth and value.where == files.where
        for value in second.arguments.values()
    )
    if second.kind != "intent" or not uses_them:
        return None
    bounds = (files.limit, files.min_size, files.max_size, files.after, files.before)
    if registry[second.intent or ""].changes and files.order not in (None, "name") and not any(bounds):
        message = 'I did nothing, since that would take them all. Say how many, or give a bound: "over 100 MB".'
        return Route("agent", text, confidence=0, problem=Failure("not_an_order", "input", message))
    understood = describe_call(
        registry[second.intent or ""], second.arguments, around
    ) + f" · then {second.then}" * bool(second.then)
    return replace(second, text=text, understood=understood, confidence=first.confidence * second.confidence)
