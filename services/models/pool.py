"""Room for the local models that dwim can load and unload: Ollama's, and those in this process.

A model in use holds a shared lock on a file, so every dwim on the host sees it pinned. The file's time is its last use.
"""

import contextlib
import fcntl
import hashlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from dwim.services.models.chat import Fault
from dwim.services.models.providers import Link, ollama
from dwim.services.models.roster import Model, Roster
from dwim.services.system import gpus, units

WORKING_ROOM = 1.2
"""A loaded model takes more than its file."""
_IN_PROCESS = "dwim.services.models.providers.in_process"


@dataclass(frozen=True)
class Resident:
    name: str
    """In the roster. Empty for one that the user loaded for something else, which dwim leaves alone."""
    model: Model
    size: int
    on_gpu: int | None = None


class Pool:
    def __init__(self, state: Path, roster: Roster, link_to: Callable[[Model], Link]) -> None:
        self._folder, self._roster, self._link_to = state / "models", roster, link_to

    def residents(self, other_servers: Sequence[Model] = ()) -> list[Resident]:
        """The least recently used first."""
        every = (*other_servers, *self._roster.models.values())
        servers = {model.address: model for model in every if model.kind == "ollama" and model.is_local}
        found = [resident for server in servers.values() for resident in self._in_ollama(server)]
        if in_process := sys.modules.get(_IN_PROCESS):
            named = ((name, model) for name, model in self._roster.models.items() if model.kind == "transformers")
            found += [Resident(n, m, in_process.loaded[m.model].size) for n, m in named if m.model in in_process.loaded]
        return sorted(found, key=lambda resident: self._last_used(resident.model))

    def size_of(self, model: Model) -> int | None:
        """None for a model whose server loads it by itself."""
        if model.kind == "transformers":
            from dwim.services.models.providers import in_process

            return round(in_process.size_of(self._link_to(model)) * WORKING_ROOM)
        files = ollama.installed(self._link_to(model)) if model.kind == "ollama" and model.is_local else ()
        wanted = ollama.full_name(model.model)
        return next((round(file["size"] * WORKING_ROOM) for file in files if file["name"] == wanted), None)

    def is_pinned(self, model: Model) -> bool:
        with self._lock(model) as lock:
            return not _take(lock)

    @contextlib.contextmanager
    def holding(self, model: Model) -> Iterator[None]:
        """Makes room for it if it is not loaded, and pins it meanwhile."""
        if not (model.is_local and model.kind in ("ollama", "transformers")):
            yield
            return
        with self._lock(model) as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)
            os.utime(lock.fileno())
            self._make_room(model)
            yield

    def _make_room(self, model: Model) -> None:
        residents = self.residents()
        if any(_identity(each.model) == _identity(model) for each in residents) or not (need := self.size_of(model)):
            return
        idle = [each for each in residents if each.name and not self.is_pinned(each.model)]
        fast, at_all = self._room(residents, can_spill=model.kind == "ollama")
        if need > (most := at_all + sum(each.size for each in idle)):
            in_use = ", ".join(each.name or each.model.model for each in residents if each not in idle)
            beside = f" beside {in_use}" * bool(in_use)
            raise Fault("no_room", f"it needs {units.size(need)}, and only {units.size(max(0, most))} is free{beside}")
        for resident in idle:
            if need > fast and self._unload(resident.model):
                fast += resident.size

    def _room(self, residents: list[Resident], can_spill: bool) -> tuple[int, int]:
        """What is free where a model runs fast, and what is free where it can run at all."""
        import psutil

        ram, cards = psutil.virtual_memory().available, [card for card in gpus.cards() if card.total]
        on_cards = [(card.total or 0) - (card.used or 0) for card in cards]
        fast = (sum(on_cards) if can_spill else on_cards[0]) if cards else ram
        cap = (self._roster.memory_mb or 1 << 40) * 2**20 - sum(each.size for each in residents)
        return min(cap, fast), min(cap, fast + ram * bool(cards and can_spill))

    def _unload(self, model: Model) -> bool:
        with self._lock(model) as lock:
            if is_idle := _take(lock):
                (ollama if model.kind == "ollama" else sys.modules[_IN_PROCESS]).unload(self._link_to(model))
            return is_idle

    def _in_ollama(self, server: Model) -> Iterator[Resident]:
        names = {_identity(model): name for name, model in self._roster.models.items()}
        with contextlib.suppress(Fault, LookupError, TypeError):  # one that is down holds nothing
            for each in ollama.loaded(self._link_to(server)):
                model = replace(server, model=each["name"])
                yield Resident(names.get(_identity(model), ""), model, each["size"], each.get("size_vram"))

    def _path(self, model: Model) -> Path:
        return self._folder / hashlib.sha256(_identity(model).encode()).hexdigest()[:16]

    def _lock(self, model: Model) -> IO[str]:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (path := self._path(model)).exists():
            path.touch()
            os.utime(path, (0, 0))  # to look at it is not to use it
        return path.open()

    def _last_used(self, model: Model) -> float:
        return self._path(model).stat().st_mtime if self._path(model).exists() else 0


def _identity(model: Model) -> str:
    return f"{model.address} {ollama.full_name(model.model)}"


def _take(lock: IO[str]) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
