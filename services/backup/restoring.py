"""What a backup has that this home lacks. All of it is read and checked before there is a plan."""

import contextlib
import os
import secrets
from dataclasses import asdict, dataclass, field
from pathlib import Path

from dwim.services.backup import layout
from dwim.services.backup.repository import Repository
from dwim.services.backup.saving import told
from dwim.services.backup.scrubbing import Scrubbed, scrub
from dwim.services.capability.context import Context
from dwim.services.config.folders import Folders
from dwim.services.config.settings import Settings
from dwim.services.config.yaml_file import MAX_BYTES, load_yaml, parse_yaml, read_bounded
from dwim.services.daemons.daemon import Daemon, load_daemons
from dwim.services.daemons.standing import Standings
from dwim.services.daemons.starting import FOLDER
from dwim.services.effects.effect import Effect, Learn, Merge
from dwim.services.effects.store import hash_of
from dwim.services.failure import Failed
from dwim.services.files import text
from dwim.services.memory import corrected, erasing, merging
from dwim.services.system import units

_RUNNING = ("plugins", "daemons", "policy.py", "mcp.json")
_MOST_DAEMONS_NAMED = 30


@dataclass
class Restoration:
    files: dict[Path, bytes] = field(default_factory=dict)
    programs: set[Path] = field(default_factory=set)
    diff: str = ""
    """Of the files that are replaced, without their secrets."""
    effects: list[Effect] = field(default_factory=list)
    """On memory and the corrections."""
    notes: list[str] = field(default_factory=list)


def restoration(context: Context, folder: Path) -> Restoration:
    manifest, paths, found = layout.manifest_of(folder), layout.files_in(folder), Restoration()
    config, forgotten, strays = Folders.of(context.env).config, 0, []
    for path in paths:
        context.pulse()
        part, name = (relative := path.relative_to(folder)).parts[0], Path(*relative.parts[1:])
        if part == layout.CONFIG and layout.belongs(name):
            _add_setting(found, context, path, config, name)
        elif part == layout.MEMORY and name == Path(f"{name.stem}.yaml"):
            forgotten += _add_book(found, context, path, manifest.home)
        elif part == layout.CORRECTIONS:
            forgotten += _add_corrections(found, context, path)
        elif part != layout.MANIFEST:
            strays.append(str(relative))
    if forgotten:
        how = f"`dwim memory import FILE` takes in all of a file in {context.show(folder / layout.MEMORY)}."
        found.notes.append(
            f"Left out, since you had it forgotten: {units.counted(forgotten, 'entry', 'entries')}. {how}"
        )
    if changed := _uncommitted(context, folder):
        found.notes.append(f"The backup differs from its last commit in {_some(changed)}.")
    if found.files:
        found.notes += _about_daemons(context, found, config)
        found.notes += [*_about_settings(found, config, manifest.home, context.home), *told(manifest.left_out)]
    found.notes += [f"Passed over, as no part of a backup: {_some(strays)}."] * bool(strays)
    return found


def _add_setting(found: Restoration, context: Context, source: Path, config: Path, name: Path) -> None:
    content, target = read_bounded(source), config / name
    if str(name) == "config.yaml":  # with a broken one, not even an undo would start
        parse_yaml(content, source, Settings)
    elif str(name) == "policy.yaml":
        context.oversight.policy.parse(content, source)
    if target.is_file() and target.stat().st_size <= MAX_BYTES:
        present = target.read_bytes()
        own = scrub(str(name), present, context.env)
        if content in (present, own and own.content):
            return
        if own:
            old, new = (each.decode("utf-8-sig", "replace").splitlines() for each in (own.content, content))
            found.diff += f"diff --git a/{name} b/{name}\n" + text.diff(f"a/{name}", old, f"b/{name}", new, 1)
        content = (own or Scrubbed(present)).put_back(content)
    found.files[target] = content
    found.programs |= {target.resolve()} if source.stat().st_mode & 0o100 else set()


def _add_book(found: Restoration, context: Context, source: Path, home: str) -> int:
    """Returns how many were forgotten."""
    if source.stat().st_size > layout.LARGEST_BOOK:
        raise layout.damaged(source, "is over 1 GB")
    library, digest = context.memory.library, hash_of(source)
    entries, forgotten = merging.lacking(library, source, context)
    if entries:
        mark = f"merged {secrets.token_hex(8)}"
        found.effects.append(Merge(library.path_of(source.stem), source, digest, home, len(entries), mark))
    return forgotten


def _add_corrections(found: Restoration, context: Context, source: Path) -> int:
    """Returns how many were forgotten."""
    state, is_buried = Folders.of(context.env).state, erasing.buried(context.memory.library)
    known = {row.text for row in corrected.rows(state)}
    new = [row for row in load_yaml(source, layout.CorrectionsFile).corrections if row.text not in known]
    found.effects += [Learn(state / corrected.FILE, asdict(row)) for row in new if not is_buried(row.text)]
    return sum(is_buried(row.text) for row in new)


def _about_settings(found: Restoration, config: Path, old_home: str, home: Path) -> list[str]:
    names = {str(path.relative_to(config)): content for path, content in found.files.items()}
    running = [name for name in names if name.partition("/")[0] in _RUNNING]
    has_moved = old_home not in ("", "/", str(home))
    naming = [name for name, content in names.items() if has_moved and os.fsencode(f"{old_home}/") in content]
    notes = [f"These run as you, so restore only a backup that you trust: {_some(running)}."] * bool(running)
    return notes + [f"The old home, {old_home}, is still named in {_some(naming)}."] * bool(naming)


def _about_daemons(context: Context, found: Restoration, config: Path) -> list[str]:
    """With another policy, those that this home has already may come to act as well."""
    coming: dict[str, Daemon] = {}
    present, wrong = {name: each.daemon for name, each in load_daemons(config).items()}, []
    for path, content in found.files.items():
        if path.parent == config / FOLDER and path.suffix.lower() in (".yaml", ".yml"):
            try:
                coming[path.stem.lower()] = parse_yaml(content, path.name, Daemon)
            except Failed:
                present[path.stem.lower()] = None
                wrong.append(path.name)
    paused = {name for name, each in Standings(Folders.of(context.env).state).all().items() if each.is_paused}
    on = {name: each for name, each in (present | coming).items() if each and each.runs_here and name not in paused}
    starting = [f"{name} ({each.schedule.in_words()})" for name, each in on.items() if name in coming]
    has_a_policy = not found.files.keys().isdisjoint((config / "policy.yaml", config / "policy.py"))
    acting = [name for name, each in on.items() if each.autonomy == "act" and (has_a_policy or name in coming)]
    notes = {
        "These daemons will start, and run also while dwim is closed": starting,
        "These may act without asking, as far as the policy allows": acting,
        "These daemons will not run, since their files are wrong": wrong,
    }
    lines = [f"{start}: {_some(names, _MOST_DAEMONS_NAMED)}." for start, names in notes.items() if names]
    return lines + ["None of them may act without asking."] * bool(starting and not (acting or wrong))


def _uncommitted(context: Context, folder: Path) -> list[str]:
    """A plain copy of a backup is restored all the same, even with no git."""
    with contextlib.suppress(Failed):
        return Repository(folder, context).uncommitted()
    return []


def _some(names: list[str], most: int = 4) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)
