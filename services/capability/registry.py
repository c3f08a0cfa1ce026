"""Every capability, by name. Built-ins and plug-ins arrive through the same entry point."""

import pkgutil
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib import import_module, metadata, util
from pathlib import Path
from types import ModuleType
from typing import Any

from dwim.services.capability.declaration import Capability

ENTRY_POINT = "dwim.capabilities"
PLUGINS = "plugins"
"""The folder, in the config folder, whose Python files are plug-ins."""


class Registry:
    def __init__(self) -> None:
        self.problems: list[str] = []
        self.phrase_files: list[Path] = []
        self.apps: dict[str, Callable[[], Any]] = {}
        """For `dwim serve`: what makes each plug-in's ASGI app."""
        self._capabilities: dict[str, Capability] = {}

    @classmethod
    def installed(cls, config: Path | None = None) -> "Registry":
        registry = cls()
        points = metadata.entry_points(group=ENTRY_POINT)
        for point in sorted(points, key=lambda point: (not point.module.startswith("dwim."), point.name)):
            registry._add_plugin(point.name, point.load)
        for path in sorted((config / PLUGINS).glob("[!._]*.py")) if config else ():
            registry._add_plugin(str(path), partial(_import_file, path))
        return registry

    def add_module(self, module: ModuleType) -> None:
        """Adds what a module declares, and for a package, what its modules declare."""
        for value in vars(module).values():
            if isinstance(value, Capability):
                self.add(value)
        if module.__file__ and (phrases := Path(module.__file__).with_suffix(".phrases")).is_file():
            self.phrase_files.append(phrases)
        for inner in pkgutil.iter_modules(getattr(module, "__path__", [])):
            self.add_module(import_module(f"{module.__name__}.{inner.name}"))

    def add(self, capability: Capability) -> None:
        if self._capabilities.setdefault(capability.name, capability) is not capability:
            raise ValueError(f"there is already a capability called {capability.name}")

    def serve(self, tools: Sequence[Capability]) -> None:
        """In place of the MCP tools so far. It is a new table, since other threads may be reading the old."""
        own = {name: capability for name, capability in self._capabilities.items() if not capability.server}
        self._capabilities = own | {tool.name: tool for tool in tools if tool.name not in own}

    def get(self, name: str) -> Capability | None:
        return self._capabilities.get(name)

    def __getitem__(self, name: str) -> Capability:
        return self._capabilities[name]

    def __iter__(self) -> Iterator[Capability]:
        return iter(self._capabilities.values())

    def _add_plugin(self, name: str, load: Callable[[], ModuleType]) -> None:
        """In whole or not at all."""
        capabilities, files = dict(self._capabilities), list(self.phrase_files)
        try:
            self.add_module(module := load())
            for capability in self:
                if capability.name not in capabilities and not is_built_in(capability):
                    capability.schema()  # a parameter with no type fails here, and not in the middle of a line
            if make := getattr(module, "http_app", None):
                self.apps[Path(name).stem] = make
        except (Exception, SystemExit) as error:
            self._capabilities, self.phrase_files = capabilities, files
            self.problems.append(f"The plug-in {name} was skipped. {type(error).__name__}: {error}")


def is_built_in(capability: Capability) -> bool:
    return capability.function.__module__.startswith("dwim.") and not capability.server


def _import_file(path: Path) -> ModuleType:
    spec = util.spec_from_file_location(f"dwim_plugin_{path.stem}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
