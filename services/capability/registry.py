"""Every capability, by name. Built-ins and plug-ins arrive through the same entry point."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module, metadata
from types import ModuleType

from dwim.services.capability.declaration import Capability

ENTRY_POINT = "dwim.capabilities"


class Registry:
    def __init__(self) -> None:
        self.problems: list[str] = []
        self._capabilities: dict[str, Capability] = {}

    @classmethod
    def installed(cls) -> "Registry":
        registry = cls()
        points = metadata.entry_points(group=ENTRY_POINT)
        for point in sorted(points, key=lambda point: (not point.module.startswith("dwim."), point.name)):
            try:
                registry.add_module(point.load())
            except Exception as error:
                registry.problems.append(f"The plug-in {point.name} was skipped: {error}")
        return registry

    def add_module(self, module: ModuleType) -> None:
        """Adds what a module declares, and for a package, what its modules declare."""
        for value in vars(module).values():
            if isinstance(value, Capability):
                self.add(value)
        for inner in pkgutil.iter_modules(getattr(module, "__path__", [])):
            self.add_module(import_module(f"{module.__name__}.{inner.name}"))

    def add(self, capability: Capability) -> None:
        if self._capabilities.setdefault(capability.name, capability) is not capability:
            raise ValueError(f"there is already a capability called {capability.name}")

    def get(self, name: str) -> Capability | None:
        return self._capabilities.get(name)

    def __getitem__(self, name: str) -> Capability:
        return self._capabilities[name]

    def __iter__(self) -> Iterator[Capability]:
        return iter(self._capabilities.values())
