"""A `run:` line with its values. Each is a variable, so bash never parses one, even if a quote were misread here."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dwim.services.commands.glance import SHELLS, nodes, text_of, unwrap
from dwim.services.failure import Failed
from dwim.services.recipes.values import substitute
from dwim.services.terminal import syntax

if TYPE_CHECKING:
    from tree_sitter import Node

PLAIN = re.compile(r"[\w./:@%+,-]*")
"""What means the same to any shell that reads it."""
_PREFIX = "DWIM_VALUE_"
_VARIABLE = re.compile(rb"\$\{(%b\d+)\}" % _PREFIX.encode())
_IN_QUOTES = {"raw_string": "'\"{}\"'", "ansi_c_string": "'\"{}\"$'", "string": "{}", "heredoc_body": "{}"}
_READING_AGAIN = frozenset("eval trap alias source . ssh su watch parallel tmux at".split())
_COMPUTES = re.compile(
    r"\(\(|\$\[|\[\[|\w\[|\]=|\$\{(?:!|\w+(?:@|:[^-=+?]))|(?:printf|test|\[) +-v"
    r"|\b(?:let|declare|typeset|local|readonly|read|mapfile|unset|RANDOM|OPTIND|PS4)\b"
)
"""Where bash takes a value as a sum or as a variable's name, it runs what is in a subscript."""
_EXPANDS = re.compile(r"`|\$[({\[]|[<>]\(")


@dataclass(frozen=True)
class Command:
    text: str
    references: Mapping[str, str]
    """For each variable."""
    reread: frozenset[str]
    """The variables that the line hands to a shell, to be parsed after all."""

    def check(self, variable: str, value: str) -> None:
        is_run = variable in self.reread and not PLAIN.fullmatch(value)
        if is_run or (_EXPANDS.search(value) and _COMPUTES.search(self.text)):
            message = f"This line would have a shell read `{self.references[variable]}` as code, so it is not run."
            raise Failed("unsafe_value", f"{message} Give the value to a program as an argument instead.")


def command_of(template: str) -> Command:
    """Raises ValueError if a value cannot be put where it stands."""
    variables: dict[str, str] = {}
    bare = substitute(template, lambda name, _: f"${{{variables.setdefault(name, f'{_PREFIX}{len(variables) + 1}')}}}")
    root, reread = syntax.parse(bare), set[str]()

    def quoted(match: re.Match[bytes]) -> bytes:
        around = list(_outwards(root.descendant_for_byte_range(match.start(), match.start() + 1)))
        is_kept = any(node.type in ("variable_assignment", "for_statement") for node in around)
        if _is_read_again(root if is_kept or len(around) < 2 else around[-2], match[0].decode(), is_kept):
            reread.add(match[1].decode())
        quote = next((node for node in around if node.type in (*_IN_QUOTES, "command_substitution")), root)
        starts = (each for each in quote.parent.children if each.type == "heredoc_start") if quote.parent else ()
        if quote.type == "heredoc_body" and any(re.search(r"""['"\\]""", text_of(start)) for start in starts):
            raise ValueError("a value cannot go in a here-document whose marker has quotes. Take those away")
        return _IN_QUOTES.get(quote.type, '"{}"').format(match[0].decode()).encode()

    text = _VARIABLE.sub(quoted, bare.encode(errors="replace")).decode()
    return Command(text, {variable: name for name, variable in variables.items()}, frozenset(reread))


def _outwards(node: "Node | None") -> Iterator["Node"]:
    while node:
        yield node
        node = node.parent


def _is_read_again(statement: "Node", variable: str, is_kept: bool) -> bool:
    """`is_kept`: it is put in another variable, which any script may name."""
    for command in (node for node in nodes(statement) if node.type == "command"):
        words = unwrap([text_of(word) for word in command.named_children if not word.type.endswith("redirect")])[1]
        names = [os.path.basename(word) for word in words]
        if names and names[0] in _READING_AGAIN and (is_kept or names[0] not in ("source", ".") or "<(" in words[-1]):
            return True
        for at in [at for at, name in enumerate(names) if name in SHELLS][:1]:
            script = next((word for word in words[at + 1 :] if not word.startswith(("-", "pipefail"))), None)
            if script is None or "-s" in words[at:] or variable in script or (is_kept and "$" in script):
                return True
    return False
