"""Lists of things: what "and" and "or" can join in one selector, whose conditions all apply to every file."""

from dwim.intents.slots.line import Line, Mention

_NOUNS = ("kind", "type", "names")


def out_of_scope(line: Line, mentions: list[Mention]) -> list[Mention]:
    """The mentions of a second selection, as in "the PDFs and the files over 1 MB". One selector cannot hold both."""
    ends = {m.end for m in mentions if m.marker == "in"}
    for mention in list(mentions):  # "in src, lib or docs"
        gap = range(max((end for end in ends if end <= mention.start), default=mention.start), mention.start)
        if mention.kind == "path" and not mention.marker and gap and all(map(line.is_joiner, gap)):
            mentions = [other for other in mentions if other is not mention]
            ends.add(mention.end)
    parts: list[list[Mention]] = [[]]
    for mention in mentions:
        between = range(parts[-1][-1].end, mention.start) if parts[-1] else ()
        if any(map(line.is_joiner, between)):
            parts.append([])
        parts[-1].append(mention)
    heads = [part for part in parts if any(map(_is_noun, part))]
    destination = next((m for m in line.mentions if m.kind == "path" and m.marker == "to" and m not in mentions), None)
    if destination and line.is_joiner(destination.end) and (late := [p for p in heads if p[0].start > destination.end]):
        return late[0]  # "to backup and logs"
    if len(heads) < 2:
        return []
    generic = any(all(m.kind == "type" for m in part if _is_noun(m)) for part in heads[1:])
    ranked = any(m.kind in ("order", "count") and m.marker != "sorted" for m in mentions)
    first_noun = next(m for m in heads[0] if _is_noun(m))
    last_noun = next(m for m in reversed(heads[-1]) if _is_noun(m))
    inner = any(first_noun.start < m.start < last_noun.start and not _is_noun(m) for m in mentions)
    return heads[-1] if generic or ranked or inner else []


def _is_noun(mention: Mention) -> bool:
    if mention.kind == "names":
        return mention.soft
    return mention.kind in _NOUNS or (mention.kind == "path" and mention.marker not in ("in", "to"))
