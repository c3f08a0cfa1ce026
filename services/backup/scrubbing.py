"""Takes secrets out of a settings file, and puts a home's own back into one that is restored."""

import codecs
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from dwim.services.events.redact import MASK, is_secret_name, redact
from dwim.services.failure import Failed
from dwim.services.mcp import servers
from dwim.services.sandbox.secrets import is_secret_variable

_REFERENCE = re.compile(r"(?:\w+ )?\$\{(?:env:)?\w+\}")
_HARMLESS = re.compile(r"~?(?:/[\w.-]+)+/?|[\w.-]{0,7}|(?:application|text)/[a-z+-]+")
_SETTING = re.compile(r"""(?m)^([ -]*["']?(?P<name>[\w-]+)["']?: +)(?![$#\[{|>&*]|["']\$|[A-Z_]+\s*$)[^\s][^\r\n]*""")


@dataclass(frozen=True)
class Scrubbed:
    content: bytes
    places: list[str] = field(default_factory=list)
    """Where a secret was."""
    originals: dict[str, str] = field(default_factory=dict)
    """By the text that stands in for each."""

    def put_back(self, content: bytes) -> bytes:
        """Into another version of the file."""
        encoding = _encoding(content)
        text = content.decode(encoding, "surrogateescape")
        for stand_in, original in self.originals.items():
            text = text.replace(stand_in, original)
        return text.encode(encoding, "surrogateescape") if self.originals else content


def scrub(name: str, content: bytes, env: Mapping[str, str]) -> Scrubbed | None:
    """A file with no secret keeps its very bytes. None where there is no telling what is secret in it."""
    encoding = _encoding(content)
    try:
        text = content.decode(encoding, "surrogateescape")
        if name == servers.FILE:
            return _of_servers(content, env)
    except (Failed, UnicodeError, RecursionError):
        return None
    if "\0" in text:
        return None
    masked = redact(text, env, may_be_code=True)
    if name.lower().endswith((".yaml", ".yml")):
        masked = _SETTING.sub(lambda match: match[1] + MASK if _is_secret_setting(match["name"]) else match[0], masked)
    if masked == text:
        return Scrubbed(content)
    lines, others = masked.splitlines(), text.splitlines()
    pairs = [(line, other) for line, other in zip(lines, others, strict=False) if line != other and MASK in line]
    originals = {line: other for line, other in pairs if len(lines) == len(others) and lines.count(line) == 1}
    places = [f"line {number}" for number, line in enumerate(lines, 1) if MASK in line]
    return Scrubbed(masked.encode(encoding, "surrogateescape"), places, originals)


def _is_secret_setting(name: str) -> bool:
    """The others hold a key's name, or paths."""
    return is_secret_name(name) and name.lower().replace("-", "_") not in ("key", "not_secret")


def _of_servers(content: bytes, env: Mapping[str, str]) -> Scrubbed:
    """Each secret becomes a `${NAME}`, which `dwim keys set NAME` fills."""
    taken: dict[str, object] = {}

    def walk(value: Any, server: str, key: str, is_passed_on: bool = False) -> Any:
        if isinstance(value, dict):
            passes = key.lower() in ("env", "headers")
            return {name: walk(inner, server, name, passes) for name, inner in value.items()}
        if isinstance(value, list):  # an option names the argument after it
            labels = [each if str(each).startswith("-") else key for each in (key, *value)]
            return [walk(inner, server, str(label)) for label, inner in zip(labels, value, strict=False)]
        if not (isinstance(value, str) or is_passed_on) or not _is_secret(key, str(value), is_passed_on, env):
            return value
        name = re.sub(r"[^A-Z\d]+", "_", f"mcp {server} {key}".upper())[:90]
        taken[name := f"{name}_{len(taken)}" if name in taken else name] = value
        return f"${{{name}}}"

    document = servers.parse(content, servers.FILE)
    listed = {name: walk(entry, name, "") for name, entry in document.pop(servers.KEY).items()}
    document = walk(document, "", "") | {servers.KEY: listed}
    if not taken:
        return Scrubbed(content)
    originals = {f'"${{{name}}}"': json.dumps(value) for name, value in taken.items()}
    return Scrubbed(f"{json.dumps(document, indent=2)}\n".encode(), [f"${name}" for name in taken], originals)


def _is_secret(key: str, value: str, is_passed_on: bool, env: Mapping[str, str]) -> bool:
    """What is passed on to a server, as a variable or a header, counts as one unless it is plainly none."""
    if not value or _REFERENCE.fullmatch(value):
        return False
    if is_secret_variable(key.replace("-", "_")) or redact(value, env) != value:
        return True
    return not _HARMLESS.fullmatch(value) if is_passed_on else bool(re.match(r"https?://.*\?.*=(?!\$\{)", value))


def _encoding(content: bytes) -> str:
    return "utf-16" if content[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8"
