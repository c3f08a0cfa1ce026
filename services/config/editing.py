"""Changes a YAML file that a person wrote, and keeps their comments, order and line endings."""

import io
from collections.abc import Callable, MutableMapping
from typing import Any

from dwim.services.config.yaml_file import encoding_of


def edited(source: bytes, change: Callable[[Any], None]) -> bytes:
    from ruamel.yaml import YAML

    yaml, written = YAML(), io.StringIO()
    yaml.preserve_quotes, yaml.width = True, 1000
    yaml.indent(mapping=2, sequence=4, offset=2)
    encoding = encoding_of(source)
    text = source.decode(encoding)
    plain = text.replace("\r\n", "\n")
    root = yaml.load(plain) or yaml.load(f"{plain}\nversion: 1\n".lstrip())
    change(root)
    yaml.dump(root, written)
    return written.getvalue().replace("\n", "\r\n" if "\r\n" in text else "\n").encode(encoding.removesuffix("-sig"))


def key_in(mapping: MutableMapping[Any, Any], name: str) -> Any:
    """As the file spells it."""
    return next((key for key in mapping if str(key).lower() == name.lower()), name)


def section(mapping: MutableMapping[Any, Any], name: str) -> Any:
    """It is made if it is missing or empty."""
    if not mapping.get(key := key_in(mapping, name)):
        mapping[key] = {}
    return mapping[key]


def value_of(typed: str) -> Any:
    """As YAML reads it, so that `[a, b]` is a list. What is not YAML is text."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        return typed if (value := YAML().load(typed)) is None else value
    except YAMLError:
        return typed
