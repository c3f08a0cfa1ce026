"""dwim: a shell that takes commands and plain English.

What this module exports is the whole Python API, for plug-ins. Everything else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from dwim.services.capability.context import Context
    from dwim.services.capability.declaration import capability
    from dwim.services.capability.results import Bars, Column, Diff, Offer, Table, Text, Tree
    from dwim.services.capability.slots import Count, Destination, File, Folder, Name, Words
    from dwim.services.effects.effect import Copy, Create, Link, Move, Plan, SetMode, Trash, Write
    from dwim.services.failure import Failed
    from dwim.services.files.search import select
    from dwim.services.files.selector import Selector

__all__ = [
    "Bars", "Column", "Context", "Copy", "Count", "Create", "Destination", "Diff", "Failed", "File",
    "Folder", "Link", "Move", "Name", "Offer", "Plan", "Selector", "SetMode", "Table", "Text", "Trash", "Tree",
    "Words", "Write", "capability", "select",
]  # fmt: skip

_MODULES = (
    "capability.context", "capability.declaration", "capability.results", "capability.slots",
    "effects.effect", "failure", "files.search",
)  # fmt: skip


def __getattr__(name: str) -> object:
    # Lazy, so that `dwim --version` and the scanning child start in milliseconds.
    if name in __all__:
        for module in _MODULES:
            if found := getattr(import_module(f"dwim.services.{module}"), name, None):
                return found
    raise AttributeError(f"module 'dwim' has no attribute {name!r}")
