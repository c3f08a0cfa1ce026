"""Errors become lessons: what a failure said, what made it pass, and what worked when it came before."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dwim.services.failure import Record
from dwim.services.memory.book import JOINED, Book
from dwim.services.memory.entry import Entry, Scope
from dwim.services.memory.library import Library

_TRAIL, _TRAIL_SECONDS, _MOST_STEPS, _SOON_SECONDS = 30, 4 * 3600, 4, 600
_ALIKE, _NEARLY_THE_SAME, _LESSONS_COMPARED = 70, 92, 500
_SILENT = " ended with status "
_NAMES_AN_ERROR = re.compile(r"(?i)\b\w*(?:error|exception|fatal|panic)\w*\b ?[:\[]|^E[: ] ")
_TELLS_OF_ONE = re.compile(
    r"(?i)error|fatal|denied|not found|no such|cannot|can't|could ?n[o']t|fail|refused|invalid|unable|undefined"
    r"|missing|unknown|in use|not (?:a|set|permitted)|timed? ?out"
)
_SUMS_UP = re.compile(
    r"(?i)^make(?:\[\d+\])?: \*\*\* \[|complete log|aborting due to|could not compile|^=+ |^Traceback|^\s*raise "
    r"|command failed with exit|^npm (?:ERR!|error) (?:code|errno)"
)
_VARYING = (
    (re.compile(r"^(?:\S*/)?(?:-?(?:ba|z|fi)?sh)(?:: line \d+|:\d+)?: |^E {2,}"), ""),
    (re.compile(r"(?<![\w:/@.-])[~.]*(?:/[^\s/:'\"]+)+/(?=[^\s/])"), "…/"),
    (
        re.compile(r"\b(?:0x[0-9a-f]+|(?=\w*\d)[0-9a-f]{7,}|tmp\w{6,}|(?<![\w-])(?<!Errno )\d+(?:\.\d+)?(?:m?s)?)\b"),
        "N",
    ),
    (re.compile(r"\s+"), " "),
)
_SAVES_WORK = re.compile(r"git (?:add|commit|push|tag)\b")
_SETS_UP = frozenset("export source . unset set ulimit nvm conda pyenv".split())
_ONLY_LOOKS = frozenset("cd clear man less more top htop history dwim exit z pushd popd".split())


def error_in(output: str, command: str, status: int | None) -> str:
    """The same for the same failure on another day."""
    if not status or (status > 128 and status not in (134, 137, 139, 255)):  # the user stopped it
        return ""
    lines = [line.strip() for line in output.splitlines() if line.strip() and not _SUMS_UP.search(line)]
    lines = lines[::-1] if "Traceback (most recent" in output else lines
    telling = (line for pattern in (_NAMES_AN_ERROR, _TELLS_OF_ONE) for line in lines if pattern.search(line))
    if not (line := next(telling, lines[-1] if lines else "")):
        return f"{command[:200]}{_SILENT}{status}"
    return steady(line)


def steady(line: str) -> str:
    for pattern, stand_in in _VARYING:
        line = pattern.sub(stand_in, line[:400])
    return line[:200].strip()


def lesson_from(book: Book, success: Entry) -> Entry | None:
    """If it is a command that had failed, or one like it: what was done in between."""
    if success.kind != "command" or success.status != 0:
        return None
    recent = book.latest(_TRAIL, Scope(after=success.time - _TRAIL_SECONDS, kinds=("command",)))
    trail = [e for e in recent if e.principal == success.principal and e.time <= success.time]
    trail = [e for e in trail if e.session == success.session or e.folder == success.folder]
    for back, earlier in enumerate(trail):
        is_the_same = earlier.text == success.text
        if is_the_same and not earlier.error:
            return None
        if earlier.error and (is_the_same or (back < 3 and _is_a_variant(earlier, success))):
            steps = _steps(earlier, trail[:back][::-1]) + [success.text] * (not is_the_same)
            mended = replace(success, kind="lesson", text=_joined(steps), output=earlier.text, error=earlier.error)
            return replace(mended, seconds=None, intent="" if is_the_same else "instead") if steps else None
    return None


def _steps(failed: Entry, between: Sequence[Entry]) -> list[str]:
    """If some of them name what the error or the command named, the others were other work."""
    done = (entry.text for entry in between if entry.status == 0 and _may_mend(entry))
    steps = [*dict.fromkeys(text for text in done if failed.text.startswith("git ") or not _SAVES_WORK.match(text))]
    names = re.findall(r"[^\W_]{3,}", " ".join([*_names(failed.error), *failed.text.split()[1:]]).lower())
    related = [step for step in steps if any(name in step.lower() for name in names)]
    return [step for step in steps if step in related or not related or step.split()[0] in _SETS_UP][-_MOST_STEPS:]


def _is_a_variant(failed: Entry, success: Entry) -> bool:
    from rapidfuzz import fuzz

    from dwim.services.commands.glance import glance

    if _SILENT in failed.error:  # grep found nothing, and then something
        return False
    if f" {failed.text} " in f" {success.text} ":
        return True
    if failed.status != 127 and failed.text.split()[0] != success.text.split()[0]:
        return False
    # Offered again, `rm` with another name would be a guess at somebody's file.
    return fuzz.ratio(failed.text, success.text) >= _ALIKE and glance(success.text) != "destroys"


def _may_mend(entry: Entry) -> bool:
    from dwim.services.scrutiny.survey import survey

    program = entry.text.split()[0]
    is_looking = program in _ONLY_LOOKS and "&&" not in entry.text
    return program in _SETS_UP or not (is_looking or survey(entry.text, Path(entry.folder), {}).only_reads)


def _joined(steps: Sequence[str]) -> str:
    is_simple = not any(re.search(r"[;#\n]|\|\||&$", step) for step in steps)
    return (" && " if is_simple else "\n").join(steps)


def lessons_for(library: Library, failure: Entry, only_safe: bool = True) -> list[Entry]:
    """This project's first, and then the latest.

    A command that worked instead of another is no use for a third, and one that destroys is only for its own folder.
    """
    from rapidfuzz import fuzz

    error, near = failure.error, library.near(Path(failure.folder))

    def is_alike(other: str) -> bool:
        return fuzz.ratio(error, other) >= _NEARLY_THE_SAME and _names(error) == _names(other)

    lessons = library.gather(lambda book: book.latest(_LESSONS_COMPARED, Scope(kinds=("lesson",))))
    lessons += library.gather(lambda book: book.latest(5, Scope(kinds=("lesson",), error=error)))
    fitting = {e for e in lessons if is_alike(e.error) and (not e.intent or failure.text == e.output)}
    fitting = {
        e for e in fitting if e.folder == failure.folder or not (only_safe and _may_destroy(e.text, failure.folder))
    }
    return sorted(
        fitting, key=lambda entry: (entry.is_untried, entry.book not in near, entry.error != error, -entry.time)
    )


def _may_destroy(command: str, folder: str) -> bool:
    from dwim.services.commands.glance import glance

    copy = re.fullmatch(r"cp [\w./][\w./-]* ([\w./][\w./-]*)", command)  # of a sample, to a name that is free
    return os.path.lexists(Path(folder, copy[1])) if copy else glance(command) == "destroys"


def _names(error: str) -> list[str]:
    """One letter in a name makes it another error."""
    return re.findall(r"""['"`‘][^'"`’ ]+['"`’]|^[^\s:]+(?=:)|(?<=: )[^\s:]+(?=:|$)""", error)


def record_of(library: Library, error: str, intent: str) -> Record | None:
    """What came of the next request for the same thing, each time that a request failed so."""

    def sequels(book: Book) -> list[tuple[str, str | None, int | None]]:
        following = (
            "SELECT rowid FROM uses WHERE time > failure.time AND time < failure.time + ? "
            "AND principal = failure.principal AND intent = ? ORDER BY time LIMIT 1"
        )
        failures = f"SELECT text, time, principal FROM {JOINED} WHERE error = ? AND error != '' ORDER BY time DESC"
        return book.database.read(
            f"SELECT failure.text, memories.text, next.status FROM ({failures} LIMIT 200) AS failure "
            f"LEFT JOIN uses AS next ON next.rowid = ({following}) LEFT JOIN memories ON id = next.memory",
            error,
            _SOON_SECONDS,
            intent,
        )

    if not (rows := library.gather(sequels, patience=0.2)):
        return None
    tally = Counter((before == after, status == 0) for before, after, status in rows if after)
    instead = Counter(after for before, after, status in rows if after and after != before and status == 0)
    return Record(
        len(rows),
        tally[True, True] + tally[True, False],
        tally[True, True],
        tally[False, True] + tally[False, False],
        tally[False, True],
        tuple(text for text, _ in instead.most_common(3)),
    )
