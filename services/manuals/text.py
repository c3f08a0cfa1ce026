"""Page text is a stranger's, and ends up on the screen and at the prompt."""

import re

MAX_SENTENCE = 160

_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]*\x07)")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_SENTENCE_END = re.compile(r"\.(?= |$)(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\betc\.)(?<!\bvs\.)(?<![. ]\.)")


def clean(text: str) -> str:
    """One line with no control characters."""
    if not text.isprintable():
        text = _INVISIBLE.sub("", _ESCAPE_SEQUENCE.sub("", text))
    return " ".join(text.split())


def sentences(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(text) if part.strip()]


def sentence(text: str) -> str:
    """The first sentence, cut to MAX_SENTENCE characters."""
    first = _SENTENCE_END.split(text, maxsplit=1)[0].strip().rstrip(":;,")
    if len(first) > MAX_SENTENCE:
        first = first[: MAX_SENTENCE - 1].rsplit(" ", 1)[0].rstrip(":;,") + "…"
    if re.match(r"[a-z]+\b", first):
        first = first[0].upper() + first[1:]
    return first if not first or first.endswith((".", "…", "?", "!")) else first + "."
