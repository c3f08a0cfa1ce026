"""Takes a call or a plan apart into the single acts that rules are about."""

import os
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal

from dwim.services.capability.context import Caller
from dwim.services.capability.declaration import Capability
from dwim.services.config.folders import in_home
from dwim.services.effects import effect as effects
from dwim.services.files.selector import Selector
from dwim.services.scrutiny.conduct import changes_plainly
from dwim.services.scrutiny.findings import Findings, Use, Words
from dwim.services.scrutiny.survey import survey

Kind = Literal["call", "personal", "command", "path", "host", "variable", "effect"]


@dataclass(frozen=True)
class Act:
    kind: Kind
    capability: str
    subject: str = ""
    """A path with its links resolved, a host, a variable; or what an effect that has no path does."""
    typed: str = ""
    """The path as it was spelt."""
    use: Use | None = None
    command: Words | None = None
    """The command that does it. Empty if that cannot be told."""
    change: str = ""
    """Why the command may do more than read."""
    whole: bool = False
    """Whether all that is below the path goes with it."""
    previewed: bool = False
    """Whether a plan will follow that shows what comes of it, so that the question can wait for that."""
    contained: bool = False
    """Whether it happens in a sandbox that the caller chose, from which nothing leaves unjudged."""
    folders: Words = ()
    """Each that the command may run in."""
    is_spelt_out: bool = False
    """Whether the paths that the command names are all that it changes, so that they alone need judging."""
    is_edit: bool = False
    """Whether it makes or rewrites a file: it deletes nothing, and is none of git's doing."""


def of_call(capability: Capability, arguments: Mapping[str, Any], caller: Caller) -> list[Act]:
    name, acts = capability.name, list[Act]()
    if capability.server:
        return _of_a_served_call(capability, arguments, caller)
    for parameter in capability.parameters:
        value, reach = arguments.get(parameter.name), parameter.reach
        if not value:
            continue
        if reach in ("command", "sandboxed"):
            acts += of_command(survey(value, caller.cwd, caller.env), name, contained=reach == "sandboxed")
        elif reach == "sandbox":
            acts.append(Act("call", name, contained=True))
        elif reach == "personal":
            acts.append(Act("personal", name, parameter.name))
        elif reach == "network":
            acts.append(Act("host", name, "*"))
        elif reach == "host":
            acts += [Act("host", name, host_of(each)) for each in ([value] if isinstance(value, str) else value)]
        else:
            for path in _paths_in(value):
                is_read = not capability.changes and not os.path.isdir(caller.cwd / path)
                acts.append(of_path(name, str(caller.cwd / path), "content" if is_read else "name"))
    is_previewed = capability.plans and not any(act.kind == "command" for act in acts)
    return [Act("personal" if capability.personal else "call", name, previewed=is_previewed), *dict.fromkeys(acts)]


def _of_a_served_call(capability: Capability, arguments: Mapping[str, Any], caller: Caller) -> list[Act]:
    """What a server will do cannot be previewed. Whatever it is given that could be a path is judged as one."""
    assert capability.server
    change = f"it would call a tool of the MCP server {capability.server.name}" * capability.changes
    texts = (text.removeprefix("file://") for text in _texts_in(arguments) if len(text) < 4096 and "\0" not in text)
    paths = {str(in_home(text, caller.env, caller.home)) for text in texts if text and "\n" not in text}
    found = [
        of_path(capability.name, path, "content") for path in sorted(paths) if os.path.lexists(os.path.dirname(path))
    ]
    return [Act("call", capability.name, change=change), *found]


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        yield from (
            text for each in (value.values() if isinstance(value, Mapping) else value) for text in _texts_in(each)
        )


def of_command(findings: Findings, capability: str, contained: bool = False) -> Iterator[Act]:
    for part in findings.parts:
        previewed = bool(part.change) and changes_plainly(part.words)
        known = (previewed, contained, part.folders, part.is_spelt_out)
        yield Act("command", capability, "", "", None, part.words, part.change, False, *known)
    folders: dict[str, str] = {}
    for touch in dict.fromkeys(findings.touches):
        real, is_changed = _resolved_beside(touch.path, folders), touch.use in ("write", "any")
        typed, whole = os.path.normpath(touch.path), touch.use in ("tree", "any")
        yield Act("path", capability, real, typed, touch.use, touch.by or None, "", whole, is_changed, contained)
    yield from (Act("host", capability, host, command=by or None) for host, by in findings.hosts)
    yield from (Act("variable", capability, name) for name in sorted(findings.variables))


def of_path(capability: str, path: str, use: Use) -> Act:
    return Act("path", capability, _resolved(path), os.path.normpath(path), use)


def of_plan(plan: effects.Plan, capability: str, call: Sequence[Act]) -> Iterator[Act]:
    """What a line changed is put down to each of its commands that could have."""
    commands = list(dict.fromkeys(act.command for act in call if act.kind == "command" and act.change)) or [None]
    resolver, by_git = _Resolver(), any(each and each[0] == "git" for each in commands)
    written = {effect.path for effect in plan.effects if isinstance(effect, effects.Write)}
    for effect in plan.effects:
        if isinstance(effect, effects.Execute):  # no preview came, so the command must be allowed as it stands
            yield from (replace(act, previewed=False, is_spelt_out=False) for act in call)
            yield from (replace(act, kind="effect") for act in call if act.use == "tree")  # nothing in it is hidden
            yield from [Act("effect", capability, "run with nothing to keep it from secrets")] * (commands == [None])
        elif isinstance(effect, effects.Run | effects.Send | effects.ClosePane):
            yield Act("personal", capability, "the terminal")
        elif isinstance(effect, effects.Remember | effects.Retract | effects.Revise | effects.Merge | effects.Learn):
            yield Act("effect", capability, "change what dwim remembers")
        elif isinstance(effect, effects.BackUp):  # leave to write in a folder is no leave to put this there
            yield Act("effect", capability, "copy dwim's settings and memory")
            yield replace(of_path(capability, str(effect.path), "write"), kind="effect")
        elif not (hasattr(effect, "path") and isinstance(effect.path, Path)):
            yield Act("effect", capability, f"{effect.kind} a process")
        elif not isinstance(effect, effects.Guard):
            for path, use, whole in _paths_of(effect, effect.path):
                real = resolver.resolve(path)
                is_edit = not by_git and "/.git/" not in real and _only_edits(effect, written)
                for each in commands:
                    yield Act("effect", capability, real, str(path), use, each, whole=whole, is_edit=is_edit)
            resolver.play(effect)


def host_of(address: str) -> str:
    place = address.partition("://")[2] or address
    for mark in "/?#\\":
        place = place.partition(mark)[0]
    return place.rpartition("@")[2].lower() or "*"


def _only_edits(effect: effects.Effect, written: Container[Path]) -> bool:
    if isinstance(effect, effects.Trash):  # the first half of a rewrite
        return effect.path in written and effect.before is not None and effect.before.type == "file"
    return isinstance(effect, effects.Create | effects.Write | effects.Copy | effects.SetMode | effects.SetTime)


def _paths_of(effect: effects.Effect, path: Path) -> Iterator[tuple[Path, Use, bool]]:
    is_folder = effect.before is not None and effect.before.type == "folder"
    if isinstance(effect, effects.Move | effects.Copy):  # under another name, a secret would be none
        yield from ((path, "tree" if is_folder else "content", is_folder), (effect.to, "write", True))
        if isinstance(effect, effects.Move):
            yield path, "write", is_folder
    elif isinstance(effect, effects.Link):
        yield path, "write", True
        if effect.hard:
            yield Path(effect.target), "write", False
    elif isinstance(effect, effects.Git):
        yield from ((path / name, "write", False) for name in effect.files or ["."])
    else:
        yield path, "write", is_folder


class _Resolver:
    """An effect is about a name, not what that links to. Its folder may be a link that the plan itself makes."""

    def __init__(self) -> None:
        self._folders: dict[Path, str] = {}
        self._made: dict[str, str] = {}

    def resolve(self, path: Path) -> str:
        if path.parent not in self._folders:
            self._folders[path.parent] = _resolved(str(path.parent))
        folder = self._folders[path.parent]
        for made, target in self._made.items():
            if f"{folder}/".startswith(f"{made}/"):
                folder = _resolved(target + folder[len(made) :])
        return os.path.join(folder, path.name)

    def play(self, effect: effects.Effect) -> None:
        if isinstance(effect, effects.Link) and not effect.hard:
            target = _resolved(os.path.join(os.path.dirname(made := self.resolve(effect.path)), effect.target))
            self._made |= {made: target} if os.path.isdir(target) else {}
        elif isinstance(effect, effects.Move | effects.Copy) and effect.path.is_symlink() and effect.path.is_dir():
            self._made[self.resolve(effect.to)] = _resolved(str(effect.path))


def _paths_in(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, Selector):
        yield from _paths_in([getattr(value, field.name) for field in fields(value) if field.name != "exclude"])
    elif isinstance(value, Iterable) and not isinstance(value, str | bytes):
        yield from (path for each in value for path in _paths_in(each))


def _resolved_beside(path: str, folders: dict[str, str]) -> str:
    """A line's paths mostly share a folder, which is resolved once."""
    folder, _, name = path.rpartition("/")
    if name in ("", ".", "..") or not folder or path.startswith(("/dev/", "/proc/")) or os.path.islink(path):
        return _resolved(path)
    if folder not in folders:
        folders[folder] = _resolved(folder).rstrip("/")
    real = f"{folders[folder]}/{name}"
    return _resolved(real) if folders[folder] != folder and os.path.islink(real) else real


def _resolved(path: str) -> str:
    """A process's own entries are left alone: here they would be dwim's."""
    if (
        path.startswith(("/dev/std", "/dev/fd/", "/proc/self/"))
        and ".." not in path
        and "/root" not in path
        and "/cwd" not in path
    ):
        return path
    try:
        return os.path.realpath(path)
    except (OSError, ValueError):  # a name that no file can have
        return os.path.normpath(path)
