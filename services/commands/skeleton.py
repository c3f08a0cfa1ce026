"""A line rewritten so that a shell only reports the words of each command in it.

The script is built from parts that are known to do nothing: a word goes in only if it matches a strict pattern, so
no substitution can run, whatever the parser made of the line. Every branch is reported, since saving too much is
harmless.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from dwim.services.commands import fish, glance
from dwim.services.terminal import syntax

if TYPE_CHECKING:
    from tree_sitter import Node

UNKNOWN = "__dwim_unknown__"
"""Stands for a word that only running something would give. It passes through variables like any other."""
DEEPEST = 100

_FLEETING = r"(?!(?:_|S?RANDOM|SECONDS|EPOCH\w+|BASHPID|PPID|status|fish_pid|last_pid|argv)\b)"
_NAME = rf"{_FLEETING}[A-Za-z_]\w*+"
_VARIABLE = rf"\${_NAME}(?:\[[\d,.@-]+\]|(?!\[))"
_OPERATOR = r"(?::?[-+]|##?|%%?|//?|\^\^?|,,?|:[hter](?=\}))"
# Groups are atomic, not possessive: before Python 3.11.5, and so on Debian 12, a possessive group matches wrongly.
_BRACED = rf"\$\{{{_NAME}(?:\[[@*\d]+\])?(?:{_OPERATOR}(?>(?:[\w.*?/ %#,@+=\[\]^-]|{_VARIABLE})*))?\}}"
_QUOTED = rf""""(?>(?:[^"\\$`]|\\.|{_VARIABLE}|{_BRACED}|\$(?=[" /]))*)\""""
_COMMON = rf"""(?!~\[)[^\s'"\\$`()<>|&;]|\\.|{_VARIABLE}|{_BRACED}|{_QUOTED}"""
_POSIX_QUOTES = r"""'[^']*'|\$'(?>(?:[^'\\]|\\.)*)'"""
_GROUPS = {
    "bash": r"(?<=[!?*+@])\([\w.*?|/-]+\)",
    "zsh": r"(?<=[\w.*?/\]])\((?:[\w.*-]*\|[\w.*|-]*|(?:[./@*^,NDOomcaLMkwhd\d\[\]-]|\+\d)+)\)",
    "fish": r"(?!)",
}
"""Parentheses that belong to a glob. Of zsh's qualifiers, those that run code are left out."""
_QUOTES = {"bash": _POSIX_QUOTES, "zsh": _POSIX_QUOTES, "fish": r"'[^']*(?<!\\)'"}
_INERT = {name: re.compile(rf"(?!#)(?>(?:{_COMMON}|{_GROUPS[name]}|{_QUOTES[name]})+)", re.DOTALL) for name in _GROUPS}
_REPORTERS = {
    "bash": """__r() { builtin printf '%s\\0' "$#" "$PWD" "$@"; }""",
    "zsh": """setopt no_nomatch no_csh_null_glob; __r() { builtin printf '%s\\0' "$#" "$PWD" "$@"; }""",
    "fish": """function __r; printf '%s\\0' (count $argv) $PWD $argv; end""",
}
_STUMBLING = {
    "bash": (),
    "zsh": ((r"&>[!|]", "&> "), (">!", ">|"), (r"(?<=[^;&\s]) \}", ";}"), (r"(?<!\S)=(?=\w)", "_")),
    "fish": ((r"\d>\|", "  |"), (r"[>&]\|", " |")),
}
_BRANCHING = ("if_statement", "while_statement", "case_statement", "c_style_for_statement")
_MOVING = ("cd", "pushd", "popd")


@dataclass(frozen=True)
class Site:
    """One place in the line that reports."""

    kind: Literal["command", "redirect", "lost"]
    """`lost` is a `cd` to a folder that is not there."""
    background: bool = False
    doubtful: bool = False
    """Whether a condition or a sourced file may have changed the folder or a variable before it."""
    piped_from: int | None = None


class Skeleton:
    def __init__(self, command: str, dialect: str) -> None:
        self.sites: list[Site] = []
        self.destructive_functions: set[str] = set()
        self._dialect, self._lines = dialect, [_REPORTERS[dialect]]
        self._doubtful = self._background = False
        self._settings = 0
        """How many times so far the folder or a variable was set."""
        self._extra: dict[int, list[Node]] = {}
        command = fish.as_bash(command) if dialect == "fish" else command
        self._source = os.fsencode(command)
        root = syntax.parse(_masked(command, dialect))
        self.is_readable = not root.has_error and len(command) <= glance.LONGEST_LINE
        if self.is_readable:
            self._walk(root, 0)

    @property
    def script(self) -> str:
        return "\n".join(self._lines) + "\n"

    def _walk(self, node: "Node", depth: int) -> None:
        if depth > DEEPEST:
            self.is_readable = False
            return
        background, settings = self._background, self._settings
        self._background |= bool(node.next_sibling and node.next_sibling.type == "&" and node.parent)
        match node.type:
            case "command":
                self._command(node, depth)
            case "variable_assignment":
                self._assign(node, depth)
            case "redirected_statement":
                self._redirected(node, depth)
            case "file_redirect":
                self._redirect(node, depth)
            case "list":
                self._list(node, depth)
            case "for_statement":
                self._for(node, depth)
            case "function_definition":
                if glance.glance(self._text(node.named_children[-1])) == "destroys":
                    self.destructive_functions.add(self._text(node.named_children[0]))
            case "unset_command":
                self._forget([self._text(child) for child in node.named_children], "''")
            case "subshell" | "command_substitution" | "process_substitution":
                self._lines.append("begin" if self._dialect == "fish" else "( :")
                self._children(node, depth)
                self._lines.append("end" if self._dialect == "fish" else ")")
                self._settings = settings
            case _:
                if node.type == "c_style_for_statement":
                    self._forget(re.findall(r"[A-Za-z_]\w*", self._text(node).partition(";")[0]))
                else:
                    self._children(node, depth)
                if node.type == "c_style_for_statement" and (body := node.child_by_field_name("body")):
                    self._walk(body, depth + 1)
                self._doubtful |= node.type in _BRANCHING and self._settings > settings
        self._background = background

    def _children(self, node: "Node", depth: int) -> None:
        for child in node.named_children:
            self._walk(child, depth + 1)

    def _list(self, node: "Node", depth: int) -> None:
        left, right = node.named_children[0], node.named_children[-1]
        self._walk(left, depth + 1)
        settings = self._settings
        self._walk(right, depth + 1)
        # Further along a chain of &&, it is certain that all before has run.
        goes_on = (node.next_sibling and node.next_sibling.type == "&&") or not node.next_named_sibling
        is_sure = self._text(left).startswith(_MOVING) or (goes_on and node.children[1].type == "&&")
        self._doubtful |= self._settings > settings and not is_sure

    def _for(self, node: "Node", depth: int) -> None:
        name, body = (node.child_by_field_name(field) for field in ("variable", "body"))
        if not (name and body and re.fullmatch(r"\w+", self._text(name))):
            self.is_readable = False
            return
        values = self._words(node.children_by_field_name("value"), depth) or [UNKNOWN]
        head = f"for {self._text(name)} in {' '.join(values)}"
        self._lines.append(head if self._dialect == "fish" else f"{head}; do :")
        self._walk(body, depth + 1)
        self._lines.append("end" if self._dialect == "fish" else "done")

    def _redirected(self, node: "Node", depth: int) -> None:
        """The parser hangs a redirection on a whole chain, and takes the words after it for its own."""
        body, last = node.child_by_field_name("body"), node.child_by_field_name("body")
        while last and last.type in ("list", "pipeline", "negated_command"):
            last = last.named_children[-1]
        redirects = [child for child in node.named_children if child != body]
        if last:
            self._extra[last.id] = [w for r in redirects for w in r.children_by_field_name("destination")[1:]]
        comes_last = body is not None and body.type in ("list", "pipeline")
        for part in filter(None, [body, *redirects] if comes_last else [*redirects, body]):
            self._walk(part, depth + 1)

    def _redirect(self, node: "Node", depth: int) -> None:
        words = self._words(node.children_by_field_name("destination")[:1], depth)
        if glance.overwrites(node):
            self._report("redirect", words)

    def _command(self, node: "Node", depth: int) -> None:
        parts = [*node.named_children, *self._extra.get(node.id, ())]
        for redirect in (part for part in parts if part.type.endswith("_redirect")):
            self._walk(redirect, depth + 1)
        words = self._words([part for part in parts if not part.type.endswith("_redirect")], depth)
        for part in (part for part in parts if part.type == "variable_assignment" and self._dialect == "fish"):
            self._assign(part, depth)  # there, it holds for the command's own words
        earlier = node.prev_sibling or (node.parent and node.parent.prev_sibling)
        self._report("command", words, len(self.sites) - 1 if earlier and earlier.type == "|" else None)
        name, *rest = glance.unwrap(words)[1] or [""]
        if name in _MOVING:
            self._settings += 1
            self._doubtful |= name == "popd" or UNKNOWN in rest or any("$" in word for word in rest[1:])
            self._lines.append(f"builtin cd {' '.join(rest)} >/dev/null || __r {len(self.sites)} {' '.join(rest[-1:])}")
            self.sites.append(Site("lost"))
        elif name in ("read", "mapfile", "readarray", "getopts") or [name, *rest[:1]] == ["printf", "-v"]:
            self._forget([*rest, "REPLY"])
        elif name == "set" and self._dialect == "fish" and (operands := [w for w in rest if not w.startswith("-")]):
            self._settings += 1
            self._lines += [f"set -g {' '.join(operands)}"] * bool(re.fullmatch(r"\w+", operands[0]))
        elif name in ("shopt", "setopt", "unsetopt") and self._dialect != "fish":
            self._lines += [" ".join([name, *rest])] * all(
                re.fullmatch(r"-[su]|(?i:\w*glob(?:star|_?dots)?)", w) for w in rest
            )
        self._doubtful |= name in ("source", ".", "eval") and not re.search(r"bin/activate\S*$", "".join(rest))

    def _assign(self, node: "Node", depth: int) -> None:
        target, value = re.match(r"(\w+)(\+?=)?", self._text(node)), node.child_by_field_name("value")
        if not target:
            return
        is_array = value is not None and value.type == "array"
        words = self._words(value.named_children if value and is_array else [value] if value else [], depth)
        self._settings += 1
        if self._dialect == "fish":
            self._lines.append(f"set -g {target[1]} {' '.join(words)}")
        elif target[2]:
            self._lines.append(target[0] + (f"({' '.join(words)})" if is_array else "".join(words)))
        else:
            self._forget([target[1]])

    def _forget(self, names: Sequence[str], value: str = UNKNOWN) -> None:
        for name in (name for name in names if re.fullmatch(r"[A-Za-z_]\w*", name)):
            self._lines.append(f"set -g {name} {value}" if self._dialect == "fish" else f"{name}={value}")

    def _words(self, parts: Sequence["Node"], depth: int) -> list[str]:
        words = []
        for part in parts:
            text = self._text(part)
            if _INERT[self._dialect].fullmatch(text):
                words.append(text)
                continue
            # What a substitution would destroy counts too.
            self._walk(part, depth + 1) if part.type != "variable_assignment" else self._children(part, depth)
            prefix = re.match(r"\w+=|--?[\w-]+=?", text)
            words.append((prefix[0] if prefix else "") + UNKNOWN)
        return words

    def _report(self, kind: Literal["command", "redirect"], words: Sequence[str], source: int | None = None) -> None:
        said = f"{len(self.sites)} {' '.join(words)}"
        if self._dialect == "zsh" and "noglob" in words[:3]:
            self._lines.append("noglob \\")
        # In fish, only `set` lets a glob match nothing.
        self._lines.append(f"set -g __w {said}; __r $__w" if self._dialect == "fish" else f"__r {said}")
        self.sites.append(Site(kind, self._background, self._doubtful, source))

    def _text(self, node: "Node") -> str:
        return os.fsdecode(self._source[node.start_byte : node.end_byte])


def _masked(command: str, dialect: str) -> str:
    """What the bash grammar would stumble on, as something of the same length that it can read."""
    masked = re.sub(_GROUPS[dialect], lambda group: "_" * len(os.fsencode(group[0])), command)
    for pattern, stand_in in (*_STUMBLING[dialect], (r"(?<![\w$])\{\}", "__"), ("<<<", "<  ")):
        masked = re.sub(pattern, stand_in, masked)
    if dialect != "fish":
        return masked
    quotes_or_substitution = r"""('[^']*'|"[^"]*"|\\.|\$\([^()]*\)|\(\))|\(([^()]*)\)"""
    return re.sub(quotes_or_substitution, lambda match: match[1] or f"`{match[2]}`", masked)
