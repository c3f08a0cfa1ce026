"""Goes through a command part by part. It only reads: no program is run, not even for its --help."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed
from dwim.services.manuals import arguments, grammar, man, tldr
from dwim.services.manuals.arguments import Word
from dwim.services.manuals.manual import Manuals
from dwim.services.manuals.part import Part
from dwim.services.manuals.text import clean
from dwim.services.terminal.syntax import parse

if TYPE_CHECKING:
    from tree_sitter import Node

__all__ = ["Part", "explain"]

MAX_CHARACTERS = 10_000

_COMMANDS = ("command", "declaration_command", "unset_command")
_REDIRECTS = ("file_redirect", "herestring_redirect", "heredoc_redirect")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_SEQUENCES = ("program", "subshell", *_SUBSTITUTIONS)
_WORDS = (
    "word", "string", "raw_string", "ansi_c_string", "concatenation", "number", "simple_expansion", "expansion",
    "arithmetic_expansion", "brace_expression", "extglob_pattern",
)  # fmt: skip


def explain(caller: Caller, command: str, data: Path, cache: Path) -> list[Part]:
    """Reads the few pages that it needs directly, so it never waits for the index in `cache`."""
    if not command.strip():
        raise Failed("no_command", "There is no command to explain. Try: explain tar xzf backup.tgz")
    if len(command) > MAX_CHARACTERS:
        raise Failed("too_long", f"That is over {MAX_CHARACTERS:,} characters. Explain it a piece at a time.")
    with closing(tldr.Shelf(data / tldr.FILE)) as shelf:
        try:
            parts = _Reader(caller, Manuals(man.files(man.folders(caller)), shelf)).parts(parse(command))
        except RecursionError:
            raise Failed("too_long", "That is nested too deeply. Explain it a piece at a time.") from None
    return [Part(clean(part.text), clean(part.meaning)) for part in parts]


@dataclass(frozen=True)
class _Reader:
    caller: Caller
    manuals: Manuals

    def parts(self, node: "Node") -> list[Part]:
        self.caller.pulse()
        text = _text(node)
        if node.is_missing:
            return [Part("", f"The command is unfinished: it lacks {'a word' if node.is_named else node.type}.")]
        if node.type in _COMMANDS:
            return self._command(node)
        if node.type == "redirected_statement":
            return self._redirected(node)
        if node.type in _REDIRECTS:
            return self._redirect(node)
        if node.type == "variable_assignment":
            return self._assignment(node, "")
        if node.type in _SUBSTITUTIONS:
            children = (child for child in node.children if child.is_named or child.is_missing or child.type == ";")
            inside = [part for child in children for part in self.parts(child)]
            return [Part(text, grammar.SUBSTITUTIONS.get(node.children[0].type, grammar.SUBSTITUTIONS["$("])), *inside]
        if node.type in grammar.CONSTRUCTS or (text.startswith("((") and node.type == "compound_statement"):
            return [Part(text, grammar.CONSTRUCTS.get(node.type, "Do this arithmetic.")), *self._inner(node)]
        if node.type in _WORDS:
            return [Part(text, grammar.expansion(text) or "A value."), *self._inner(node)]
        if node.type == "function_definition":
            name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
            if name and body:
                return [Part(f"{_text(name)}()", f"Define a function called {_text(name)}."), *self.parts(body)]
        if not node.is_named:
            parent = node.parent.type if node.parent else ""
            is_plain = (parent == "case_item" and text != ";;") or (text == ";" and parent not in _SEQUENCES)
            return [Part(text, grammar.TOKENS[text])] if text in grammar.TOKENS and not is_plain else []
        found = [part for child in node.children for part in self.parts(child)]
        if node.is_error:
            found.append(Part(text, "Bash cannot read this. Look for an unclosed quote or bracket."))
        return found

    def _command(self, node: "Node", more: "tuple[Node, ...]" = ()) -> list[Part]:
        before: list[Part] = []
        after: list[Part] = []
        words: list[Word] = []
        for child in (*node.children, *more):
            if child.type == "variable_assignment" and not words:
                before += self._assignment(child, " for this command only")
            elif child.type in _REDIRECTS or child.is_error or not _text(child) or child.type == "subshell":
                (after if words else before).extend(self.parts(child))
            else:
                words.append(self._word(child))
        return before + arguments.explained(self.manuals, words) + after

    def _redirected(self, node: "Node") -> list[Part]:
        """The grammar hangs the words after `> file` on the redirection, though they are the command's."""
        body, *rest = node.children
        stray = tuple(word for child in rest for word in child.children_by_field_name("destination")[1:])
        return self._with_words(body, stray) + [part for child in rest for part in self.parts(child)]

    def _with_words(self, node: "Node", more: "tuple[Node, ...]") -> list[Part]:
        if more and node.type in ("pipeline", "list"):
            *earlier, last = node.children
            return [part for child in earlier for part in self.parts(child)] + self._with_words(last, more)
        return self._command(node, more) if node.type in _COMMANDS else self.parts(node)

    def _redirect(self, node: "Node") -> list[Part]:
        target = next((child for child in node.named_children if child.type != "file_descriptor"), node)
        text = (node.text or b"")[: target.end_byte - node.start_byte].decode(errors="replace")
        parts = [Part(text, grammar.redirection(text)), *self._word(target).inner]
        if node.type == "heredoc_redirect":  # the rest of its line is among its children
            later = (child for child in node.children if child.start_byte >= target.end_byte)
            parts += [part for child in later for part in self.parts(child)]
        return parts

    def _assignment(self, node: "Node", scope: str) -> list[Part]:
        return [Part(_text(node), f"Set {_text(node.children[0])}{scope}."), *self._inner(node)]

    def _word(self, node: "Node") -> Word:
        if node.type in _SUBSTITUTIONS or node.type == "variable_assignment":
            first, *inner = self.parts(node)
            return Word(first.text, first.meaning, tuple(inner))
        return Word(_text(node), grammar.expansion(_text(node)), tuple(self._inner(node)))

    def _inner(self, node: "Node") -> list[Part]:
        found = []
        for child in node.children:
            found += self.parts(child) if child.type in _SUBSTITUTIONS or child.is_missing else self._inner(child)
        return found


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")
