"""Exceptions: the conditions that follow "except" or "not"."""

import re
from dataclasses import replace
from pathlib import Path

from dwim.intents.lexicon import word_set
from dwim.intents.slots.conditions import CONDITION_KINDS
from dwim.intents.slots.line import CLAIMED, QUOTED, Found, Line, Mention
from dwim.intents.slots.spoken import name_of_several

_EXCEPT = (
    r"(?:but |and )?(?:except(?:ing| for| of)?|with the exception(?: of)?|exclud(?:ing|e)|other than|apart from"
    r"|aside from|besides|(?:(?<=\x00 )|(?<=\x00 , ))(?:bar|less)(?= (?:the )?\x00)|sans|barring|save for"
    r"|ignor(?:e|ing)|skip(?:ping)?|omit(?:ting)?|prun(?:e|ing)|leav(?:e|ing)(?: out| aside)?|spar(?:e|ing)"
    r"|keep(?:ing)?"
    r"|filter(?:ing)? out|without(?: counting| including)?"
    r"|minus|outside(?: of)?|not(?: counting| including)?|(?:are|is|were|was|have|has)n'?t"
    r"|do(?:es)?(?:n'?t| not)(?: (?:search|look|descend|go))?|non|never|neither)|but|hide"
)
_GLUE = word_set("""a an the my of in for from is are be been was were have has having with that which that's those
    these ones any all anything whatever what's and or nor , called named located found present stuff inside into
    actually really""")
_OFTEN_SKIPPED = word_set("vendor venv target dist build cache tests test pycache")
_OPENERS = ("exclude", "leave", "ignore", "skip", "without", "hide", "minus", "not", "except", "filter")


def find(line: Line) -> None:
    """Gathers the mentions after "except" into one, whose value is a list of mentions for each thing excepted."""
    for found in line.scan(_EXCEPT + r"|(?:apart|aside|outside)(?= \x00)"):  # a place has taken the "from" or the "of"
        start, index = found.span()
        if _excepts_nothing(line, found):
            continue
        narrows = line.word(0) in _OPENERS and bool(line.around.focus.rows)
        if found.match[0] in ("keep", "leave", "spare") and not any(mention.end <= start for mention in line.mentions):
            continue
        if found.match[0].startswith("keep") and line.word(len(line.tokens) - 1) in ("open", "locked", "busy"):
            continue
        if line.word(start - 1) in ("i", "we") and "keep" not in found.match[0]:  # "I don't need it"
            continue
        if (
            (start == 0 and not narrows and found.match[0] != "non")
            or line.free[start] == CLAIMED
            or line.word(index) in ("only", "just")
        ):
            continue
        groups: list[list[Mention]] = [[]]
        end = index
        while index < len(line.tokens):
            mention = line.mention_at(index)
            if mention is None and not groups[-1] and _is_a_name(line, index):  # "except node_modules"
                mention = Mention(
                    "named", (re.sub("^pycache$", "__pycache__", line.tokens[index].text),), index, index + 1
                )
            elif mention is None and not groups[-1] and (name := name_of_several(line, index, _places(line), 1)):
                mention = Mention("names", (name,), index, index + 1)
            if mention is None:
                if line.word(index) not in _GLUE or line.word(index) == QUOTED:
                    break
                if line.is_joiner(index) and groups[-1]:
                    groups.append([])
                index += 1
            elif found.match[0] == "non" and groups[-1] and mention.kind in ("type", "kind"):
                break  # "non empty folders" are folders
            elif _continues(groups[-1], mention) and not (mention.marker == "in" and line.word(index - 1) == ","):
                is_its_own_from = line.word(mention.start - 1) in ("apart", "aside", "exception")
                groups[-1].append(replace(mention, marker="") if is_its_own_from else mention)
                index = end = mention.end
            else:
                break
        groups = [group for group in groups if group]
        if (
            (groups and line.word(end - 1) != "file") or len(groups) > 1 or (groups and len(groups[0]) > 1)
        ):  # not "but keep the file"
            line.mentions = [mention for mention in line.mentions if not start <= mention.start < end]
            rest = [token.word for token in line.tokens[end : end + 3]]
            end += 3 if rest == ["out", "of", "it"] else rest[:1] in (["alone"], ["aside"], ["untouched"], ["out"])
            if any(mention.kind == "depth" for group in groups for mention in group):  # "except those in subfolders"
                line.claim(Mention("depth" if len(groups) == len(groups[0]) == 1 else "unclear", 1, start, end))
            else:
                line.claim(Mention("except", groups, start, end))


def _excepts_nothing(line: Line, found: Found) -> bool:
    """As in "over 1 MB but under 9 MB", and in a search for "not found"."""
    start, end = found.span()
    sides = {mention and mention.kind for mention in (line.mention_at(start - 1), line.mention_at(end))}
    if found.match[0] == "but" and sides in ({"size"}, {"period"}):
        found.claim("idle", "always", soft=True)
        return True
    return line.word(0) in ("search", "grep") and (found.match[0], line.word(end)) == ("not", "found")


def _places(line: Line) -> list[Path]:
    return [mention.value.path for mention in line.mentions if mention.kind == "path" and mention.marker == "in"]


def _is_a_name(line: Line, index: int) -> bool:
    word = line.word(index)
    return line.free[index] != CLAIMED and (word in _OFTEN_SKIPPED or bool(re.fullmatch(r"_*[a-z0-9]+_\w+", word)))


def _continues(group: list[Mention], mention: Mention) -> bool:
    """In "all but the PDFs in Downloads", the place belongs to "all"."""
    if mention.kind not in CONDITION_KINDS or mention.marker == "to" or any(m.kind == "path" for m in group):
        return False
    return mention.kind != "path" or all(earlier.kind == "type" for earlier in group)
