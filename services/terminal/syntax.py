"""Shell syntax, through tree-sitter's bash grammar. For zsh and fish its tree is only a hint."""

import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

_parsers = threading.local()


def parse(text: str) -> "Node":
    if not hasattr(_parsers, "bash"):
        import tree_sitter_bash
        from tree_sitter import Language, Parser

        _parsers.bash = Parser(Language(tree_sitter_bash.language()))
    root: Node = _parsers.bash.parse(text.encode(errors="replace")).root_node
    return root


def parses(text: str) -> bool:
    return not parse(text).has_error
