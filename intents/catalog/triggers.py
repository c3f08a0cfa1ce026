"""Finds an event in English: "when notes.md changes", "if a pdf lands in X". No capabilities here."""

import mimetypes
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from dwim.intents.clauses import blank_quotes

_PLACE = r"(?:the |my )?(?:file |folder )?(?P<place>[^\s,]+?)(?: folder| directory| file)?"
_WHENEVER = r"(?:when(?:ever)?|(?:every|each|any) ?time|if|as soon as)"
_BE = r"(?:is|are|gets?|has been)"
_HAPPENS = (
    rf"(?:(?P<added>lands?|appears?|arrives?|(?:shows?|turns?) up|{_BE} (?:added|created|dropped|put|downloaded))"
    rf"|(?P<deleted>disappears?|vanish(?:es)?|{_BE} (?:deleted|removed))"
    rf"|changes?|has changed|{_BE} (?:changed|modified|saved|updated|edited|touched))"
)
_THING = (
    r"(?:an? |any |some )?(?P<new>new )?(?:files?|(?:some|any)thing(?P<fresh> new)?|(?P<kind>[*.\w]+?)s?(?: files?)?)"
)
_IN = r"(?:in|into|inside|under|to|from|on)"
_WATCH = r"(?:watch(?:es)?|monitors?|keeps? an eye on)"
_FORMS = (
    rf"{_WHENEVER} {_THING} {_HAPPENS} {_IN} {_PLACE}",
    rf"{_WHENEVER} {_THING} {_IN} {_PLACE} {_HAPPENS}",
    rf"{_WHENEVER} there(?:'s| is| are) (?=(?:an? |any )?new |\w+ new ){_THING} {_IN} {_PLACE}",
    rf"{_WHENEVER} {_PLACE} {_HAPPENS}",
    rf"{_WHENEVER} i (?:save|change|edit|modify) {_PLACE}",
    rf"{_WATCH} {_PLACE} for (?:changes|(?=new ){_THING})",
)
_BY_A_PRONOUN = re.compile(rf"(?i)^{_WATCH} {_PLACE}(?:,? and|,)(.*? {_WHENEVER}) (?:it|anything)(?= {_HAPPENS})")
_ALSO_SUFFIXES = ("log", "md", "yaml", "yml", "iso", "deb", "dmg", "gz", "docx", "xlsx", "epub", "torrent", "mkv")


class Trigger(NamedTuple):
    place: str
    on: str
    """What must happen. Empty for anything."""
    suffix: str
    rest: str

    @property
    def schedule(self) -> dict[str, Any]:
        return {"watch": self.place} | ({"on": [self.on]} if self.on else {})


def trigger_in(text: str, place_of: Callable[[str], str | None]) -> Trigger | None:
    """It raises ValueError for a path that is not there, and for a kind of file that it cannot tell."""
    text = _BY_A_PRONOUN.sub(r"\2 \g<place>", text).strip()
    for form in _FORMS:
        if not (found := re.search(rf"(?i)(?:^|(?<= )){form}(?=$|[,:;]| )[,:]?", blank_quotes(text))):
            continue
        said = {name: text[slice(*found.span(name))] for name, part in found.groupdict().items() if part}
        if not (place := place_of(path := said["place"].strip("\"'`"))):
            if re.fullmatch(r"[~./][^:]*|[\w-]+/[^:]*|[\w-]+\.(?!com|org|net|io|dev)\w+", path):
                raise ValueError(f"There is no {path} to watch")
            continue
        kind = said.get("kind", "").lower()
        suffix = kind and f".{kind.lstrip('*.')}"
        if kind.isalnum() and suffix not in mimetypes.types_map and kind not in _ALSO_SUFFIXES:
            raise ValueError(
                f'I cannot tell which files "{kind}" means. Say "a file", or a suffix, as in "a .png file"'
            )
        on = "deleted" if "deleted" in said else "added" if said.keys() & {"added", "new", "fresh"} else ""
        rest = (text[: found.start()].rstrip(" ,") + text[found.end() :]).strip(" ,.")
        rest = re.sub(r"(?i) (?:if|when(?:ever)?) (?:one|any|they) (?:lands?|appears?|arrives?)$", "", rest)
        return Trigger(place, on, suffix, re.sub(r"^(?:and|then) ", "", rest))
    return None
