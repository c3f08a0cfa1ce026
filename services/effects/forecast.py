"""The files as they would be part of the way through a plan, worked out without touching them."""

import copy
import itertools
import os
from dataclasses import dataclass, field
from pathlib import Path

from dwim.services.effects.effect import Copy, Create, Effect, Erase, Move, Remove, Restore, SetMode, Trash


@dataclass
class Node:
    real: Path | None
    """Where it is on disk now, if the plan does not make it from nothing."""
    new_folder: bool = False
    altered: bool = False
    mode: int | None = None
    """The one that the plan has given it so far."""
    children: dict[str, "Node | None"] = field(default_factory=dict)

    @property
    def is_folder(self) -> bool:
        return self.new_folder or (self.real is not None and os.path.isdir(self.real))

    def child(self, name: str) -> "Node | None":
        if name not in self.children:
            real = self.real and self.real / name
            self.children[name] = Node(real) if real and os.path.lexists(real) else None
        return self.children[name]

    def is_empty(self) -> bool:
        names = {*self.children, *(os.listdir(self.real) if self.real else ())}
        return not any(self.child(name) for name in names)


class Forecast:
    def __init__(self) -> None:
        self._root = Node(Path("/"))

    def find(self, path: Path) -> Node | None:
        node: Node | None = self._root
        for name in path.parts[1:]:
            node = node and node.child(name)
        return node

    def play(self, effect: Effect) -> None:
        if isinstance(effect, Move | Restore):
            node = self.find(effect.needs)
            self._put(effect.needs, None)
            self._put(effect.makes, node)
        elif isinstance(effect, Copy):
            duplicate = copy.deepcopy(self.find(effect.path))
            self._put(effect.to, duplicate)
        elif isinstance(effect, Trash | Remove | Erase):
            self._put(effect.path, None)
        elif isinstance(effect, SetMode) and (node := self.find(effect.path)):
            node.mode = effect.mode
        elif effect.makes:
            node = Node(None, new_folder=isinstance(effect, Create), mode=getattr(effect, "mode", None))
            self._put(effect.makes, node)

    def missing_folders(self, folder: Path) -> list[Effect]:
        """Plays and returns the effects that make `folder` exist."""
        absent = itertools.takewhile(lambda path: not self.find(path), (folder, *folder.parents))
        effects: list[Effect] = [Create(path) for path in reversed(list(absent))]
        for effect in effects:
            self.play(effect)
        return effects

    def free_name(self, path: Path, label: str = "") -> Path:
        """`path`, or the first of `name (2).ext`, `name (3).ext` … that is free."""
        stem, suffix = split_suffix(path.name)
        tags = itertools.chain([label] if label else [], (f"{label} {n}".strip() for n in itertools.count(2)))
        while self.find(path):
            path = path.with_name(f"{stem} ({next(tags)}){suffix}")
        return path

    def _put(self, path: Path, node: Node | None) -> None:
        parent = self._root
        for name in path.parts[1:-1]:
            parent = parent.child(name) or Node(None)
            parent.altered = True
        parent.children[path.name] = node


def split_suffix(name: str) -> tuple[str, str]:
    stem, suffix = os.path.splitext(name)
    return (stem[:-4], stem[-4:] + suffix) if stem.lower().endswith(".tar") else (stem, suffix)
