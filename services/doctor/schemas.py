"""The shapes of users' files, for their editors: JSON Schemas, and a config.yaml that explains itself."""

import ast
import dataclasses
import inspect
import itertools
import json
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, Union, get_args, get_origin, get_type_hints

import dwim
from dwim.services.config.settings import Settings
from dwim.services.config.yaml_file import LINE

FOLDER = Path(dwim.__file__).with_name("docs") / "schemas"
_SCALAR = {"type": ["string", "number", "boolean"]}
_PLAIN: dict[Any, dict[str, Any]] = {
    str: _SCALAR,
    int: {"type": "integer"},
    bool: {"type": "boolean"},
    float: {"type": ["number", "string"]},
}


def schema_of(shape: type) -> dict[str, Any]:
    """As lenient as the reader: a list may be one value, and some objects have a short form."""

    def of(kind: Any) -> dict[str, Any]:
        origin, inner = get_origin(kind), get_args(kind)
        if origin in (Union, UnionType):
            options = [of(each) for each in inner if each is not NoneType]
            return {"anyOf": options} if options[1:] else options[0]
        if origin is Literal:
            return {"enum": [*inner]}
        if origin is list:
            return {"anyOf": [{"type": "array", "items": of(inner[0])}, of(inner[0])]}
        if origin is dict:
            names = {"propertyNames": of(inner[0])} if get_origin(inner[0]) is Literal else {}
            return {"type": "object", "additionalProperties": of(inner[1]), **names}
        if not dataclasses.is_dataclass(kind):
            return _PLAIN[kind]
        assert isinstance(kind, type)
        if kind.__name__ not in known:
            known[kind.__name__] = {}  # a step can hold steps
            known[kind.__name__] = whole(kind)
        reference = {"$ref": f"#/definitions/{kind.__name__}"}
        return {"anyOf": [reference, _SCALAR]} if hasattr(kind, "shorthand") else reference

    def whole(kind: type) -> dict[str, Any]:
        hints, about = get_type_hints(kind), _descriptions(kind)
        properties = {
            name: of(hint) | ({"description": about[name]} if name in about else {})
            for name, hint in hints.items()
            if name != LINE and get_origin(hint) is not ClassVar
        }
        required = [field.name for field in dataclasses.fields(kind) if field.default is field.default_factory]
        return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}

    known: dict[str, Any] = {}
    return {"$schema": "http://json-schema.org/draft-07/schema#", **whole(shape), "definitions": known}


def commented_config(found: dict[str, str]) -> str:
    """Every setting at its default, and switched off, so that a later dwim's defaults hold."""
    about, defaults = _descriptions(Settings), dataclasses.asdict(Settings())
    lines = [f"# yaml-language-server: $schema={(FOLDER / 'config.json').as_uri()}", "# dwim init found:"]
    lines += [f"#   {name}: {' '.join(text.split())}" for name, text in found.items()]
    lines += ["version: 1", "", "# To change a setting, take the # from its line, or run: dwim config set KEY VALUE"]
    for name, value in [*defaults.items()][1:]:
        spelt = "" if value is None else value if isinstance(value, str) else json.dumps(value)
        lines += ["", f"## {about[name]}"] if name in about else []
        lines.append(f"#{name}: {spelt}".rstrip())
    return "\n".join([*lines, ""])


def _descriptions(shape: type) -> dict[str, str]:
    """The strings that follow its fields."""
    (definition,) = ast.parse(inspect.getsource(shape)).body
    assert isinstance(definition, ast.ClassDef)
    return {
        ast.unparse(field.target): " ".join(ast.literal_eval(after.value).split())
        for field, after in itertools.pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }
