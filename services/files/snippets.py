"""A file's content as an agent reads and edits it: a page at a time, and by replacing one snippet."""

from dwim.services.events.redact import MASK
from dwim.services.failure import Failed

LONGEST_FILE, PAGE = 1 << 20, 7000


def page(name: str, content: bytes | None, first: int) -> tuple[str, str]:
    """Whole lines from the first that is wanted; and, if that is not all of the file, a sentence that says so."""
    lines = _text(name, content).removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n").split("\n")
    first, shown, room = max(1, first), list[str](), PAGE
    for line in lines[first - 1 :]:
        if shown and len(line) >= room:
            break
        shown.append(line)
        room -= len(line) + 1
    last = first + len(shown) - 1
    if not shown:
        raise Failed("bad_argument", f"{name} has only {len(lines):,} lines.")
    return "\n".join(shown), f"Lines {first:,} to {last:,} of {len(lines):,}." * (len(shown) < len(lines))


def replaced(name: str, content: bytes | None, old: str, new: str) -> bytes:
    """With no `old`, `new` is all of it. The file's line endings and its BOM stay."""
    text = _text(name, b"" if content is None and not old else content)
    if MASK in new and MASK not in text:
        raise Failed("bad_argument", f"{MASK} stands for a secret that you were not shown. Edit around it.")
    if "\r\n" in text and (old not in text or "\n" not in old):
        old, new = (each.replace("\r\n", "\n").replace("\n", "\r\n") for each in (old, new))
    if old and (count := text.count(old)) != 1:
        advice = "Give more of the lines around it." if count else "Read the file, and copy it exactly."
        raise Failed("bad_argument", f"`old` stands {count} times in {name}, and must stand once. {advice}")
    mark = "\ufeff" * text.startswith("\ufeff")
    result = text.replace(old, new) if old else mark + new.removeprefix(mark)
    try:
        return result.encode(errors="surrogateescape")
    except UnicodeEncodeError as error:
        raise Failed("bad_argument", "`new` holds half of a character. Write it again.") from error


def _text(name: str, content: bytes | None) -> str:
    if content is None:
        raise Failed("not_found", f"{name} does not exist. Check the name.")
    if len(content) > LONGEST_FILE:
        raise Failed("too_large", f"{name} is over 1 MB. Use a command such as grep or sed on it.")
    if b"\0" in content[:8192]:
        raise Failed("binary_file", f"{name} is not plain text.")
    return content.decode(errors="surrogateescape")
