"""Reads a YAML file that a person wrote into a dataclass. Errors name the file, the line and the key."""

import dataclasses
import difflib
from functools import lru_cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import yaml

from dwim.services.events.redact import MASK, is_secret_name, redact
from dwim.services.failure import Failed

MAX_BYTES, MAX_VALUES = 1 << 20, 200_000
LINE = "line"
"""A field of this name is no key. It is given the line on which its object starts."""

Shape = TypeVar("Shape")


def load_yaml(path: Path, shape: type[Shape]) -> Shape:
    return parse_yaml(read_bounded(path), path, shape)


def load_while_unchanged(path: Path, shape: type[Shape]) -> Shape:
    """For a file that is wanted at every line. With no file, the defaults."""
    loaded: Shape = _parsed(read_bounded(path), path, shape) if path.exists() else shape()  # type: ignore[arg-type]
    return loaded


@lru_cache(64)
def _parsed(source: bytes, path: Path, shape: type) -> Any:
    return parse_yaml(source, path, shape)


def read_bounded(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise Failed("bad_config", f"{path} is larger than 1 MB. Is it the right file?")
    return path.read_bytes()


def parse_yaml(source: bytes, name: Path | str, shape: type[Shape]) -> Shape:
    """A class may refuse its values with a ValueError of the form "key: what is wrong".

    One with a function `shorthand` can be written as a single value; that says which key the value is for.
    """
    reader = _Reader(name)
    try:
        root = yaml.compose(source, yaml.SafeLoader)
        nothing = yaml.MappingNode("", [], yaml.Mark("", 0, 0, 0, None, 0))
        return reader.instance(nothing if root is None or _is_empty(root) else root, shape)
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        line = mark.line if mark else 0
        near = redact(b"".join(source.splitlines()[line : line + 1]).decode(errors="replace").strip(), {})
        advice = " Put quotes around a value that starts with *." * ("alias" in f"{error.context} {error.problem}")
        advice += " Indent with spaces, not tabs." * ("'\\t'" in f"{error.problem}")
        raise reader.problem(line, f"this is not valid YAML near `{near}` ({error.problem}).{advice}") from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise Failed("bad_config", f"{name} cannot be read as YAML. Save it as plain UTF-8 text.") from error


class _Reader:
    def __init__(self, name: Path | str) -> None:
        self._name, self._values = name, 0
        self._constructor = yaml.constructor.SafeConstructor()

    def problem(self, line: int, message: str) -> Failed:
        return Failed("bad_config", f"{self._name}, line {line + 1}: {message}")

    def instance(self, node: yaml.Node, shape: type[Shape], is_inner: bool = False) -> Shape:
        hints = {name: kind for name, kind in get_type_hints(shape).items() if get_origin(kind) is not ClassVar}
        if isinstance(node, yaml.ScalarNode) and (short := getattr(shape, "shorthand", None)):
            named = yaml.ScalarNode(node.tag, short(node.value), node.start_mark)
            node = yaml.MappingNode(node.tag, [(named, node)], node.start_mark)
        values: dict[str, Any] = {LINE: node.start_mark.line + 1} if hints.pop(LINE, None) else {}
        lines: dict[str, int] = {}
        for key_node, value in self._pairs(node):
            key, line = (
                str(key_node.value).strip().lower().replace("-", "_").replace(" ", "_"),
                key_node.start_mark.line,
            )
            if key not in hints:
                raise self.problem(line, _unknown(str(key_node.value), key, shape, list(hints)))
            if key in lines:
                raise self.problem(line, f"`{key}` is already set on line {lines[key] + 1}. Keep one.")
            lines[key] = line
            if not _is_empty(value) and value.value != []:
                values[key] = self._value(value, hints[key], key)
            elif is_inner:  # a condition that is left out would make a rule wider
                raise self.problem(line, f"`{key}` has no value. Give it one, or take the line out.")
        for field in dataclasses.fields(shape):  # type: ignore[arg-type]
            if field.name not in values and field.default is field.default_factory:
                raise self.problem(node.start_mark.line, f"`{field.name}` is missing here.")
        try:
            return shape(**values)
        except ValueError as error:
            key, _, message = str(error).partition(": ")
            raise self.problem(lines.get(key, node.start_mark.line), f"`{key}`: {message}.") from error

    def _pairs(self, node: yaml.Node) -> list[tuple[yaml.Node, yaml.Node]]:
        if not isinstance(node, yaml.MappingNode):
            raise self.problem(node.start_mark.line, "expected lines of the form `key: value`.")
        return list(node.value)

    def _value(self, node: yaml.Node, kind: Any, key: str) -> Any:
        self._values += 1
        if self._values > MAX_VALUES:
            raise self.problem(node.start_mark.line, f"its aliases make more than {MAX_VALUES:,} values.")
        origin, inner = get_origin(kind), get_args(kind)
        if origin in (Union, UnionType):
            options = [each for each in inner if each is not NoneType]
            return self._value(node, options[-1 if isinstance(node, yaml.SequenceNode) else 0], key)
        if origin is list:
            return [self._value(item, inner[0], key) for item in (node.value if node.id == "sequence" else [node])]  # type: ignore[attr-defined]
        if origin is dict:
            found = {}
            for name_node, entry in self._pairs(node):
                if (name := self._value(name_node, inner[0], key)) in found:
                    raise self.problem(name_node.start_mark.line, f"`{name}` stands twice under `{key}`. Keep one.")
                found[name] = self._value(entry, inner[1], key)
            return found
        if isinstance(kind, type) and dataclasses.is_dataclass(kind):
            return self.instance(node, kind, is_inner=True)
        if not isinstance(node, yaml.ScalarNode) or _is_empty(node):
            raise self.problem(
                node.start_mark.line, f"`{key}`: expected a single value. Put it in quotes if it is one."
            )
        if kind is str:  # as written: `yes` and `1.10` are text here, and `~` is the home
            return node.value
        value = self._constructor.construct_object(node)
        if isinstance(value, str):
            said = value.strip().lower()
            value = (
                {str(each): each for each in inner}.get(said, said) if origin is Literal else value.removeprefix("$")
            )
        if type(value) is kind or (
            origin is Literal and any(value == each and type(value) is type(each) for each in inner)
        ):
            return value  # as most are, and every start reads config.yaml
        import pydantic

        try:
            return pydantic.TypeAdapter(kind).validate_python(value)
        except pydantic.ValidationError as error:
            said = MASK if is_secret_name(key) else node.value
            raise self.problem(node.start_mark.line, f"`{key}`: {error.errors()[0]['msg']}, not `{said}`.") from error


def _is_empty(node: yaml.Node) -> bool:
    return node.tag.endswith(":null") and node.value != "~"


def _unknown(typed: str, key: str, shape: type, known: list[str]) -> str:
    close = difflib.get_close_matches(key, known, 1)
    advice = f"Did you mean `{close[0]}`?" if close else f"The keys are {', '.join(known)}."
    if is_secret_name(key) and not (close and is_secret_name(close[0])):
        advice = "Keys never go in this file. Store one with: dwim keys set NAME"
    return f"`{typed}` is not a setting. {getattr(shape, 'advice', {}).get(key) or advice}"


def encoding_of(source: bytes) -> str:
    """As YAML's reader takes it."""
    return "utf-16" if source[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
