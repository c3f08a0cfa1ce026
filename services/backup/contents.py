"""A home as the files of a backup. The same home gives the same bytes."""

import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import yaml

from dwim.services.backup import layout
from dwim.services.backup.scrubbing import scrub
from dwim.services.capability.context import Caller
from dwim.services.config import keys
from dwim.services.config.folders import Folders
from dwim.services.config.yaml_file import MAX_BYTES
from dwim.services.events.redact import redact
from dwim.services.memory import corrected, merging, portable
from dwim.services.memory.book import Book
from dwim.services.memory.entry import storable
from dwim.services.memory.library import Library
from dwim.services.policy.places import is_secret_by_name


@dataclass
class Contents:
    files: dict[str, bytes] = field(default_factory=dict)
    programs: set[str] = field(default_factory=set)
    """Those of the files that can be run."""
    left_out: list[str] = field(default_factory=list)


def settings_of(caller: Caller) -> Contents:
    config, found = Folders.of(caller.env).config, Contents()
    for count, path in enumerate(_walk(config, config) if config.is_dir() else ()):
        caller.pulse()
        if count > layout.MOST_FILES:
            raise layout.too_many(config)
        name, real = path.relative_to(config), Path(os.path.realpath(path))
        if real.name == keys.FILE or is_secret_by_name(str(path)) or is_secret_by_name(str(real)):
            found.left_out.append(f"{name} (keys)")
        elif not (layout.belongs(name) and path.is_file()):
            found.left_out.append(f"{name} (not a settings file)")
        elif path.stat().st_size > MAX_BYTES:
            found.left_out.append(f"{name} (over 1 MB)")
        elif scrubbed := scrub(str(name), path.read_bytes(), caller.env):
            found.files[kept := f"{layout.CONFIG}/{name}"] = scrubbed.content
            found.programs |= {kept} if path.stat().st_mode & 0o100 else set()
            found.left_out += [f"secrets in {name} ({', '.join(scrubbed.places)})"] * bool(scrubbed.places)
        else:
            found.left_out.append(f"{name} (it cannot be searched for secrets)")
    return found


def everything_of(caller: Caller, library: Library) -> Contents:
    found, masked = settings_of(caller), merging.keyless(caller.env)

    def exported(book: Book) -> bytes:
        caller.pulse()
        return b"".join(portable.written(masked(entry)) for entry in book.everything())

    for name in library.names():
        if entries := library.use(name, exported):
            found.files[f"{layout.MEMORY}/{name}.yaml"] = portable.HEAD + entries
    rows = corrected.rows(Folders.of(caller.env).state)
    if plain := [row for row in rows if redact(said := f"{row.text} {row.meant}", caller.env) == said]:
        data = [{name: value for name, value in asdict(row).items() if value} for row in plain]
        found.files[layout.CORRECTIONS] = _as_yaml({"corrections": data})
    manifest = layout.Manifest(layout.VERSION, storable(str(caller.home)), [*map(storable, found.left_out)])
    found.files = {layout.MANIFEST: _as_yaml(asdict(manifest)), **found.files}
    return found


def _walk(folder: Path, config: Path) -> Iterator[Path]:
    """Through links, as dotfile managers make them, but never round in a circle."""
    for path in sorted(path for path in folder.iterdir() if not layout.is_litter(path.name)):
        is_entered = path.is_dir() and layout.belongs(path.relative_to(config))
        if is_entered and not any(map(path.samefile, (*path.parents, *folder.resolve().parents))):
            yield from _walk(path, config)
        else:
            yield path


def _as_yaml(data: object) -> bytes:
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=10**6).encode()
