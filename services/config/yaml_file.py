"""Reads a YAML file that a person wrote into a dataclass. Errors name the file, the line and the key."""

import dataclasses
import difflib
from pathlib import Path
from typing import Any, Literal, TypeVar, get_origin, get_type_hints

import pydantic
import yaml

from dwim.services.failure import Failed

MAX_BYTES = 1 << 20

Shape = TypeVar("Shape")


def load_yaml(path: Path, shape: type[Shape]) -> Shape:
    def problem(line: int, message: str) -> Failed:
        return Failed("bad_config", f"{path}, line {line + 1}: {message}")

    if path.stat().st_size > MAX_BYTES:
        raise Failed("bad_config", f"{path} is larger than 1 MB. Is it the right file?")
    source = path.read_bytes()
    try:
        root, data = yaml.compose(source, yaml.SafeLoader), yaml.safe_load(source)
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        line = mark.line if mark else 0
        near = b"".join(source.splitlines()[line : line + 1]).decode(errors="replace").strip()
        raise problem(line, f"this is not valid YAML near `{near}` ({error.problem}).") from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise Failed("bad_config", f"{path} cannot be read as YAML. Save it as plain UTF-8 text.") from error
    if data is None or root is None:
        return shape()
    if not isinstance(root, yaml.MappingNode):
        raise problem(root.start_mark.line, "expected lines of the form `key: value`.")

    known = [field.name for field in dataclasses.fields(shape)]  # type: ignore[arg-type]
    lines: dict[str, int] = {}
    for key_node, _ in root.value:
        key, line = _spelling(key_node.value), key_node.start_mark.line
        if key not in known:
            close = difflib.get_close_matches(key, known, 1)
            advice = f"Did you mean `{close[0]}`?" if close else f"The keys are {', '.join(known)}."
            raise problem(line, f"`{key_node.value}` is not a setting. {advice}")
        if key in lines:
            raise problem(line, f"`{key}` is already set on line {lines[key] + 1}. Keep one.")
        lines[key] = line
    values = {_spelling(key): value for key, value in data.items() if value is not None}
    for key, value in values.items():
        if isinstance(value, str) and get_origin(get_type_hints(shape)[key]) is Literal:
            values[key] = value.strip().lower()
    try:
        return pydantic.TypeAdapter(shape).validate_python(values)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        if not first["loc"]:  # raised by the class itself, as "key: what is wrong"
            key, _, message = str(first["ctx"]["error"]).partition(": ")
            raise problem(lines[key], f"`{key}`: {message}.") from error
        key = str(first["loc"][0])
        raise problem(lines[key], f"`{key}`: {first['msg']}, not `{first['input']}`.") from error


def _spelling(key: Any) -> str:
    return str(key).strip().lower().replace("-", "_")
