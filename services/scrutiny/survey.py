"""Walks a line's parse tree: every command of a chain, pipe, loop, substitution and redirection."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from dwim.services.commands.glance import nodes, text_of
from dwim.services.config.folders import home_of
from dwim.services.scrutiny import variables, words
from dwim.services.scrutiny.conduct import Conduct
from dwim.services.scrutiny.findings import ANY, NAME, Findings, Part, Unreadable, Words
from dwim.services.terminal import syntax

if TYPE_CHECKING:
    from tree_sitter import Node

LONGEST_LINE, DEEPEST = 100_000, 60

_GROUPS = frozenset(
    """program list pipeline subshell compound_statement do_group if_statement elif_clause else_clause while_statement
    negated_command variable_assignments""".split()
)
_EXPANSIONS = frozenset("expansion command_substitution process_substitution arithmetic_expansion".split())
_MISREAD = re.compile(r"[\0-\x08\x0b-\x1f\x7f\ud800-\udfff]|[^\s\\]\\\n\S|\$\[")
"""The parser takes some of these for white space, which bash does not."""
_BLANK = re.compile(rb"(?:[ \t]|\\\n)+")
_VARIABLE = re.compile(rb"\$([A-Za-z_]\w*|[\d@*#?$!-])|\$\{([A-Za-z_]\w*)\}")
_WITH_OPERATOR = re.compile(r"\$\{(#?)(\w+)((?::?[-+?]|[#%/^,]).*|:-?\d+(?::-?\d+)?|)\}", re.DOTALL)
_HARMLESS_TARGET = re.compile(r"/dev/(?:null|stdout|stderr|fd/[12])")
_LISTS_VARIABLES = re.compile(r"(?:declare|typeset|export|readonly)(?: -[pfFx])?")
_COMPARES_NUMBERS = ("-eq", "-ne", "-lt", "-le", "-gt", "-ge")


def survey(line: str, cwd: Path, env: Mapping[str, str]) -> Findings:
    """It never raises. What cannot be read is a part with no words."""
    findings = Findings()
    _Walk(findings, [str(cwd)], env, 0).line(line)
    if findings.reads_unnamed:  # what a line lists may be what it goes on to read
        findings.touches += [type(t)(t.path, "tree", t.by) for t in findings.touches if t.use == "name"]
    return findings


class _Walk:
    def __init__(self, findings: Findings, folders: list[str], env: Mapping[str, str], depth: int) -> None:
        self._findings, self._env, self._depth = findings, env, depth
        self._conduct = Conduct(findings, folders, env, self._inner_line)
        self._expander = words.Expander(str(home_of(env)))
        self._previous: Words = ()

    def line(self, line: str) -> None:
        if len(line) > LONGEST_LINE:
            self._cannot_tell(f"it is longer than {LONGEST_LINE:,} characters")
            return
        self._source, self._root = line.encode(errors="replace"), syntax.parse(line)
        if self._root.has_error or _MISREAD.search(line):
            self._cannot_tell("dwim cannot read it as bash")
        self._variables = variables.Variables(self._env, self._bindings())
        self._statement(self._root, ())
        self._findings.variables |= self._variables.taken

    def _inner_line(self, line: str) -> None:
        """Its variables may have been set outside it."""
        env = {name: value for name, value in self._env.items() if name not in self._bindings()}
        _Walk(self._findings, self._conduct.folders, env, self._depth + 10).line(line)

    def _bindings(self) -> Counter[str]:
        text = os.fsdecode(self._source)
        named = re.findall(r"(?<![\w$-])([A-Za-z_]\w*)\+?=|\b(?:for|select)\s+(\w+)", text)
        read = (name for rest in re.findall(r"\bread\b([^;\n]*)", text) for name in re.findall(r"\w+", rest) * 2)
        return Counter([*map("".join, named), *read])

    def _cannot_tell(self, why: str) -> None:
        self._findings.parts.append(Part((), why))

    def _statement(self, node: "Node", extra: Sequence["Node"]) -> None:
        """`extra` are words after a redirection, which the parser hands to that and bash to the command."""
        self._depth += 1
        try:
            if self._depth > DEEPEST:
                raise Unreadable("it is nested too deeply")
            self._take(node, extra)
        except Unreadable as error:
            self._cannot_tell(str(error))
        finally:
            self._depth -= 1

    def _take(self, node: "Node", extra: Sequence["Node"]) -> None:
        kind, inner = node.type, node.named_children
        while kind == "list" and inner[0].type == "list":  # a long chain is one level, not many
            inner = [*inner[0].named_children, *inner[1:]]
        if extra and kind not in ("command", "list", "pipeline", "negated_command"):
            raise Unreadable("dwim cannot tell whose words follow its redirection")
        if kind == "command":
            self._command(node, extra)
        elif kind == "redirected_statement":
            self._redirected(node)
        elif kind == "compound_statement" and node.children[0].type == "((":
            self._arithmetic(node)
        elif kind in _GROUPS:
            for child in inner:
                self._statement(child, extra if child == inner[-1] else ())
        elif kind == "comment":
            if node.start_byte and self._source[node.start_byte - 1] not in b" \t\n;&|(":
                raise Unreadable("dwim cannot tell where its comment starts")
        elif kind == "variable_assignment":
            self._assignment(node, exported=False)
        elif kind == "declaration_command" and _LISTS_VARIABLES.fullmatch(text_of(node)):
            self._findings.parts.append(Part(tuple(text_of(node).split())))
        elif kind == "declaration_command" and node.children[0].type == "export":
            for child in inner:
                self._assignment(child, exported=True)
        elif kind == "for_statement" and node.children[0].type == "for":
            values = self._words(node.children_by_field_name("value"))
            self._set(text_of(inner[0]), values or [ANY], exported=False)
            self._statement(inner[-1], ())
        elif kind == "case_statement":
            self._case(node)
        elif kind == "test_command":
            self._test(node)
        elif kind == "file_redirect":
            self._redirect(node)
        else:
            for child in inner:
                if child.type in ("command", "redirected_statement", "do_group", "compound_statement"):
                    self._statement(child, ())
            what = {"function_definition": "defines a function", "c_style_for_statement": "computes in a loop"}
            raise Unreadable(f"it {what.get(kind, 'has syntax that dwim does not follow')}")

    def _command(self, node: "Node", extra: Sequence["Node"]) -> None:
        self._require_one_line(node.children)
        arguments: list[Node] = []
        name = node.child_by_field_name("name")
        for child in node.children:
            if child.type == "variable_assignment":
                if not (name and text_of(name) == "read" and text_of(child).startswith("IFS=")):
                    self._assignment(child, exported=True)
                self._words(child.children[2:])
            elif child.type.endswith("_redirect"):
                arguments += self._redirect(child)
            elif child.type == "subshell":  # as after `time`
                self._statement(child, ())
            else:
                arguments.append(child)
        said = self._words([*arguments, *extra])
        is_piped = node.prev_sibling is not None and node.prev_sibling.type == "|"
        is_fed = is_piped and (before := node.prev_named_sibling) is not None and before.type == "command"
        for variable in self._conduct.command(tuple(said), self._previous if is_fed else (), self._always_runs(node)):
            self._set(variable, [ANY], exported=False)
        self._previous = tuple(said)

    def _always_runs(self, node: "Node") -> bool:
        """Whether it is sure to run, and in the line's own shell."""
        while (parent := node.parent) and parent.type == "list" and parent.children[0] == node:
            node = parent
        is_in_background = node.next_sibling is not None and node.next_sibling.type == "&"
        return parent == self._root and not is_in_background and self._depth < 10

    def _redirected(self, node: "Node") -> None:
        self._require_one_line(node.children)
        body, extra = node.child_by_field_name("body"), list["Node"]()
        for child in node.named_children:
            if child != body:
                extra += self._redirect(child)
        if body:
            self._statement(body, extra)
        elif extra:
            raise Unreadable("dwim cannot tell whose words follow its redirection")
        for child in node.named_children if b"cd" in self._source else ():  # the body may have changed folder
            if child.type == "file_redirect":
                self._redirect(child)

    def _redirect(self, node: "Node") -> list["Node"]:
        """Returns the words that follow its target."""
        if node.type == "heredoc_redirect":
            return self._here_document(node)
        self._require_one_line(node.children)
        operator = next((child.type for child in node.children if not child.is_named), "")
        rest = [child for child in node.named_children if child.type != "file_descriptor"]
        if operator in (">&-", "<&-"):
            return rest
        first = next((at for at in range(1, len(rest)) if rest[at].start_byte > rest[at - 1].end_byte), len(rest))
        for target in self._words(rest[:first]):
            if operator == "<<<" or (operator in (">&", "<&") and re.fullmatch(r"\d|-", target)):
                continue
            if (
                operator == "<" and not target.startswith(ANY) and not re.search(rb"/dev/(?:tcp|udp)|\\", self._source)
            ) or (operator == "<" and "/dev/" not in target and ANY not in target and NAME not in target):
                self._conduct.touch(target, "content")
            elif not _HARMLESS_TARGET.fullmatch(target):
                self._conduct.write_through_redirection(target)
        return rest[first:]

    def _here_document(self, node: "Node") -> list["Node"]:
        arguments, marker = node.children_by_field_name("argument"), ""
        for child in node.named_children:
            if child.type == "heredoc_start":
                marker = text_of(child)
            elif child.type == "heredoc_body":
                bare, body = re.sub(r"""['"\\]""", "", marker), text_of(child)
                if not re.fullmatch(r"""(['"]?)\w+\1|\\\w+""", marker) or re.search(
                    rf"^\t*{bare}$", body, re.MULTILINE
                ):
                    raise Unreadable("dwim cannot tell where its here-document ends")
                if bare == marker and re.search(r"`|\$\(|\$\{(?!\w+\})|\\\n", body):
                    self._cannot_tell("its here-document runs or computes something")
                    self._substitutions_in(child)
            elif child.type == "heredoc_end":
                line = self._source[self._source.rfind(b"\n", 0, child.start_byte) + 1 :].partition(b"\n")[0]
                if (line.lstrip(b"\t") if node.children[0].type == "<<-" else line) != child.text:
                    raise Unreadable("dwim cannot tell where its here-document ends")
            elif child.type.endswith("_redirect"):
                arguments += self._redirect(child)
            elif child not in arguments and child.type != "file_descriptor":
                self._statement(child, ())
        return arguments

    def _assignment(self, node: "Node", exported: bool) -> None:
        name = node.child_by_field_name("name")
        if node.type != "variable_assignment" or not name or name.type != "variable_name":
            raise Unreadable("it sets a variable in a way that dwim does not follow")
        start = node.children[1].end_byte
        value = words.pattern_of(self._source, start, node.end_byte, lambda at, _: self._expansion(at, True))[0]
        inner = os.fsdecode(self._source[start : node.end_byte]).strip('"')
        is_count = inner.startswith("$((") or (inner.startswith("$(") and variables.is_count(inner[2:-1]))
        value = "0" if is_count and value.replace("\\\2", "") == NAME else words.plain(self._expander.with_home(value))
        self._set(text_of(name), [value if node.children[1].type == "=" else ANY], exported)

    def _set(self, name: str, values: Sequence[str], exported: bool) -> None:
        if not all(self._variables.may_set(name, value, exported) for value in values):
            self._cannot_tell(f"it sets ${name}, which can change what a program does")
        self._variables.set(name, values)
        for value in values:
            self._conduct.mention(value)

    def _case(self, node: "Node") -> None:
        self._words(node.children_by_field_name("value"))
        for item in (child for child in node.named_children if child.type == "case_item"):
            patterns = item.children_by_field_name("value")
            for child in item.named_children:
                if child in patterns:
                    self._words([child])
                else:
                    self._statement(child, ())

    def _test(self, node: "Node") -> None:
        """A name with a subscript, given to -v or compared as a number, runs what is in the subscript."""
        is_single, pending, operators, operands = node.children[0].type == "[", [node], set[str](), list["Node"]()
        while pending:
            current = pending.pop()
            if current == node or current.type.endswith("_expression"):
                pending += current.children
            elif current.is_named and current.type != "test_operator":
                operands.append(current)
            else:
                operators.add(text_of(current))
        said = [
            word
            for each in operands
            if each.type != "regex" or re.search("[$`<]", text_of(each)[:-1])
            for word in self._words([each])
        ]
        for word in said:
            self._conduct.mention(word)
        if {"-v", "-R"} & {*operators, *said} or (is_single and b"\n" in (node.text or b"")):
            raise Unreadable("its test looks up a variable, which can run a command")
        if is_single and {">", ">>", "<", "&&", "||", "|", "&", "<<"} & operators:
            raise Unreadable("bash would read its test as a redirection or a chain")
        if not is_single and operators.intersection(_COMPARES_NUMBERS):
            self._require_numbers(operands)

    def _arithmetic(self, node: "Node") -> None:
        leaves, pending = [], list(node.named_children)
        while pending:
            if (current := pending.pop()).type.endswith("_expression"):
                pending += current.named_children
            else:
                leaves.append(current)
        self._substitutions_in(node)
        self._require_numbers(leaves)
        if re.search(r"(?<![=!<>])=(?!=)|\+\+|--", re.sub(r"\$\([^()]*\)", "", text_of(node))):
            raise Unreadable("its arithmetic sets a variable")

    def _require_numbers(self, operands: Iterable["Node"]) -> None:
        for text in (text_of(operand).strip('"') for operand in operands):
            name = re.fullmatch(r"\$?([A-Za-z_]\w*|[?#$])|\$\{(\w+)\}", text)
            is_count = text.startswith("$(") and variables.is_count(text[2:-1])
            if not (text.isdigit() or is_count or (name and self._variables.is_number(name[1] or name[2]))):
                raise Unreadable("it computes with a value that may not be a number, which can run a command")

    def _substitutions_in(self, node: "Node") -> None:
        end = 0
        for inner in nodes(node):
            if inner.type == "command_substitution" and inner.start_byte >= end:
                end = inner.end_byte
                self._substitution(inner)

    def _words(self, arguments: Sequence["Node"]) -> list[str]:
        spans: list[list[int]] = []
        for node in arguments:
            if spans and spans[-1][1] == node.start_byte:
                spans[-1][1] = node.end_byte
            else:
                spans.append([node.start_byte, node.end_byte])
        said = []
        for start, end in spans:
            if self._source[end : end + 1] not in b" \t\n;&|()<>`" and self._source[end : end + 2] != b"\\\n":
                raise Unreadable("dwim cannot tell where one of its words ends")
            pattern, splits = words.pattern_of(self._source, start, end, self._expansion)
            said += [*self._expander.words(pattern, self._conduct.folders), *[ANY] * splits]
        return said

    def _expansion(self, at: int, quoted: bool) -> tuple[str, int]:
        if simple := _VARIABLE.match(self._source, at):
            return self._variables.value(os.fsdecode(simple[1] or simple[2]), quoted), simple.end()
        node = self._root.descendant_for_byte_range(at, at + 1)
        while node and node.type not in _EXPANSIONS:
            node = node.parent
        if node is None or self._source[node.start_byte : at].strip():  # the parser may count a space in
            raise Unreadable("dwim cannot read one of its substitutions")
        text = text_of(node).strip()
        if node.type == "arithmetic_expansion":
            self._arithmetic(node)
            return NAME, node.end_byte
        if node.type != "expansion":
            self._substitution(node)
            inner = text[1:-1].removeprefix("(")
            return "/dev/stdout" if node.type == "process_substitution" else variables.output_of(inner), node.end_byte
        self._substitutions_in(node)
        if not (parts := _WITH_OPERATOR.fullmatch(text)) or re.search(r"""[`('"{}\\]""", parts[3]):
            raise Unreadable("it expands a variable in a way that dwim does not follow")
        self._variables.value(parts[2], quoted)
        return NAME if parts[1] else ANY, node.end_byte

    def _substitution(self, node: "Node") -> None:
        text, previous = text_of(node).strip(), self._previous
        for child in node.named_children:
            self._statement(child, ())
        self._previous = previous
        if text.startswith("$((") or (text.startswith("`") and re.search(r"`|\\[`$\\\"]", text[1:-1])):
            raise Unreadable("dwim cannot read one of its substitutions")

    def _require_one_line(self, children: Sequence["Node"]) -> None:
        for first, second in pairwise(children):
            gap = self._source[first.end_byte : second.start_byte]
            if gap and not _BLANK.fullmatch(gap):
                raise Unreadable("dwim cannot tell where one of its commands ends")
