"""How the editing verbs replace a file's content. No capabilities here."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from dwim import Context, Failed, Plan, Text, Trash, Write
from dwim.services.effects.effect import Effect
from dwim.services.effects.forecast import Forecast
from dwim.services.files import structured, text

MOST_DIFF_LINES = 2000
_MOST_CHECKED = 1 << 20


def rewrite(context: Context, title: str, contents: Mapping[Path, bytes], notes: Sequence[str] = ()) -> Plan:
    """The old version goes to the trash, from where undo brings it back."""
    effects: list[Effect] = []
    diffs: list[str] = []
    forecast, notes = Forecast(), list(notes)
    for named, content in contents.items():
        context.pulse()
        path = named.resolve()
        if path.exists() and not path.is_file():
            raise Failed("special_file", f"{context.show(path)} is not a plain file. Name one that is.")
        if path.exists() and path.stat().st_size == len(content) and path.read_bytes() == content:
            continue
        stored = context.store.add(lambda into: into.write(content))  # noqa: B023 - it is called at once
        if path.exists():
            status = path.stat()
            effects += [
                Trash(path),
                Write(path, *stored, status.st_mode & 0o7777, owner=(status.st_uid, status.st_gid)),
            ]
            notes += [f"The other hard links to {context.show(path)} keep the old content."] * (status.st_nlink > 1)
            notes += [f"After this, {context.show(path)} no longer parses."] * _breaks(path, content)
            notes += [f"{context.show(path)} is read-only, and is changed even so."] * (not status.st_mode & 0o200)
        else:
            effects += [*forecast.missing_folders(path.parent), Write(path, *stored)]
        if sum(diff.count("\n") for diff in diffs) < MOST_DIFF_LINES:
            diffs.append(text.preview(context.show(path), path, content))
    if not effects:
        raise Failed("nothing_matched", "That would change nothing.")
    return Plan(title, effects, notes + _held_open(context, list(contents)), diff="".join(diffs))


def _breaks(path: Path, content: bytes) -> bool:
    def parses(source: bytes) -> bool:
        try:
            structured.parse(path, source.decode("utf-8-sig", "replace"))
        except structured.Invalid:
            return False
        return True

    is_checked = path.suffix in structured.SUFFIXES and max(len(content), path.stat().st_size) <= _MOST_CHECKED
    return is_checked and not parses(content) and parses(path.read_bytes())


def set_file(context: Context, title: str, path: Path, content: bytes, notes: Sequence[str]) -> Plan | Text:
    """For a setting, which a script may well make twice."""
    is_so = path.is_file() and path.read_bytes() == content
    return Text("It is already so.") if is_so else rewrite(context, title, {path: content}, notes)


def _held_open(context: Context, paths: list[Path]) -> list[str]:
    """The new content is a new file, which a program that has the old one open will not notice."""
    import psutil

    wanted = {str(path.resolve()) for path in paths}
    for process in psutil.process_iter(["name", "open_files"]):
        if held := next(
            (
                file
                for file in process.info["open_files"] or ()
                if file.path in wanted and getattr(file, "mode", "w") != "r"
            ),
            None,
        ):
            return [
                f"{process.info['name']} has {context.show(held.path)} open, and will go on writing to the old version."
            ]
    return []
