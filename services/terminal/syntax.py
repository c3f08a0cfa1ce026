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


_ROLES = {
    "command_name": "program", "string": "text", "raw_string": "text", "ansi_c_string": "text", "comment": "comment",
    "heredoc_body": "text", "simple_expansion": "variable", "expansion": "variable", "variable_name": "variable",
}  # fmt: skip


def roles(text: str) -> list[str]:
    """For each character: program, text, variable, comment, operator, flag or nothing."""
    data = text.encode(errors="replace")
    by_byte, pending = [""] * len(data), [parse(text)]
    while pending:
        node = pending.pop()
        quote = node.type == '"'
        role = _ROLES.get(node.type) or ("" if node.is_named or quote or node.type[0] in "${}" else "operator")
        if node.type == "word" and data[node.start_byte : node.start_byte + 1] == b"-":
            role = "flag"
        if role:
            by_byte[node.start_byte : node.end_byte] = [role] * (node.end_byte - node.start_byte)
        pending += node.children
    return [role for role, byte in zip(by_byte, data, strict=True) if byte & 0xC0 != 0x80]
