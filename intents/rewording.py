"""Turns of phrase that say what a simpler line says. They are put so before the classifier sees them."""

import re
from collections.abc import Callable

from dwim.intents.surroundings import WELL_KNOWN, Surroundings
from dwim.services.files.kinds import is_kind

_NEVER_IN_CODE = ("pdf", "word", "excel", "presentation", "image", "video", "audio", "installer", "archive")
_SEEKING_A_FILE = re.compile(
    r"(?i)(?:search|look)(?: (?:in |through )?(?P<before>(?:\S+ ){0,2}\S+))? for (?P<name>[\w-]+\.\w+)"
    r"(?P<after> (?:in|on|under) .+)?"
)
_SEEKING_IN_A_FOLDER = re.compile(
    rf"(?i)search (?P<folder>{'|'.join(WELL_KNOWN)}) for (?P<what>(?:pdf|png|jpe?g|mp[34]|gif)s\b.*|[a-z]+)"
)


def _without_taking(said: re.Match[str]) -> str:
    """ "Take the logs and move them" is "move the logs", but "take a backup of x and move it" is two requests."""
    return said[0] if re.match(r"an? |back |out ", said["what"]) else f"{said['verb']} {said['what']}"


def _in_two_steps(said: re.Match[str]) -> str:
    is_inside = said["inside"] or f" with {said['file']}" in said[0]
    return f"{said['first']} and then create {said['file']}" + f" in {said['folder']}/" * bool(is_inside)


_TURNS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"(?:^|(?<=^recursively ))(?:find|list|locate)s? (?:and|&) "
    r"(?=(?:delete|remove|(?:un|de)?compress|copy|move|count|(?:un|g)?zip|archive|print|display|replace)e?s? )": "",
    r"^(?:take|grab) (?P<what>.+?),? and (?P<verb>\w+) (?:it|them|they|'?em)(?= |$)": _without_taking,
    r"^(?:save|write|store)s? (?:the|a) list of (.+) (?:to|into|as) ((?:(?:the |a )?file )?\S+)$":
        r"find \1 and then save that to \2",
    r"^(?:make|create|write|generate|build)(?: me)? an? (?:html )?report (?:of|on|about|showing) (.+)":
        r"show \1 and then make that a report",
    r"^(?P<first>(?:make|create) an? (?:new )?(?:folder|directory) (?:called |named )?(?P<folder>[\w./-]+)),? "
    r"(?:and|with) (?P<file>an? (?:new |empty )?file (?:called |named )?\S+)(?P<inside> in it| inside(?: it)?)?$":
        _in_two_steps,
    r"^check ((?:the |my )?(?:\S+\.log|(?:(?:server|app|error) )?log|logs|log files?)) for (\w+)$": r"search \1 for \2",
    r"^(?:(?:show|list|print|get)(?: me)? )?(?:the |all )*(?:lines|rows) (?:in|of|from) (\S+\.\w+) with (\S+)$":
        r"show the lines containing \2 in \1",
    r"^(?:(?:show|list|print|get)(?: me)? )?(\S+\.\w+) (?:lines|rows) (?:with|for) (\S+)$":
        r"show the lines containing \2 in \1",
    r"^how many (?:files|items|things) (?:are )?(?:there )?in(?:side)? (\S+\.(?:zip|tar|tgz|tar\.\w+|7z))\??$":
        r"list the contents of \1",
    r"\bdays (?:are )?(?:left|remaining|remain) (?:in the|in this|of the|of this|this) (year|month)\b":
        r"days until the end of the \1",
    r"^(?:what|which) time ?zone is (?!(?:it|this|the|my) )(.+) in\??$": r"what time is it in \1",
    r"""\b(\d) ?(?:'|ft |foot |feet )(\d\d?)(?:"|'')?(?= (?:in|to) c)""": r"\1 feet \2 inches",
    r"\b(?<!fl )(?<!fluid )(?:oz|ounces?)(?= (?:in|to|into) (?:ml|millilit|cups?\b|lit[er]))": "fl oz",
}  # fmt: skip
_PATTERNS = [(re.compile(pattern, re.IGNORECASE), new) for pattern, new in _TURNS.items()]


def reworded(text: str, around: Surroundings) -> str:
    for pattern, new in _PATTERNS:
        text = pattern.sub(new, text)
    if (said := _SEEKING_A_FILE.fullmatch(text)) and _is_a_file_sought(said, around):
        return f"find {said['name']}" + (f" in {said['before']}" if said["before"] else "") + (said["after"] or "")
    said = _SEEKING_IN_A_FOLDER.fullmatch(text)
    if said and re.match(r"(?:pdf|png|jpe?g|mp[34]|gif)s\b", said["what"]):
        return f"find {said['what']} in {said['folder'].title()}"
    if said and said["folder"].lower() in ("pictures", "music", "videos"):  # such files hold no text
        return f"find files with {said['what']} in the name in {said['folder'].title()}"
    return text


def _is_a_file_sought(said: re.Match[str], around: Surroundings) -> bool:
    """ "Search for console.log" and "search the Makefile for main.py" are about text."""
    place = (said["before"] or said["after"] or "").rpartition(" ")[2]
    if re.search(r"\.\w+$|(?:files?|code|logs?|scripts|sources?)$", place, re.IGNORECASE):
        return False
    folders = (around.cwd, *around.below(around.cwd)[:50])
    is_there = (around.entry(folder, said["name"]) for folder in folders)
    return any(is_kind(said["name"], kind) for kind in _NEVER_IN_CODE) or any(is_there)
