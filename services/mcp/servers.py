"""mcp.json: the `mcpServers` JSON that other programs use too."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from dwim.services.config.keys import Keys
from dwim.services.config.yaml_file import read_bounded
from dwim.services.failure import Failed
from dwim.services.models.roster import is_this_machine

FILE, FORMAT, KEY = "mcp.json", 1, "mcpServers"
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")


@dataclass(frozen=True)
class Server:
    command: str = ""
    args: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    cwd: str = ""
    url: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    type: str = ""
    disabled: bool = False
    trusted: bool = False
    """Whether to believe a tool of its that says it only reads."""

    @property
    def host(self) -> str:
        """Empty on this machine."""
        host = urlsplit(self.url).hostname or ""
        return "" if is_this_machine(host) else host

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self)).encode()).hexdigest()[:24]

    def filled_in(self, env: Mapping[str, str]) -> "Server":
        """With each `${NAME}` from the environment or the stored keys."""

        def value_of(match: re.Match[str]) -> str:
            if (value := Keys(env).get(match[1]) or match[2]) is None:
                raise Failed("no_key", f"it needs ${match[1]}. Export it, or run: dwim keys set {match[1]}")
            return value

        def fill(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: fill(inner) for key, inner in value.items()}
            return [*map(fill, value)] if isinstance(value, list) else _VARIABLE.sub(value_of, value)

        return replace(self, **{name: fill(value) for name, value in vars(self).items() if not isinstance(value, bool)})


def read_document(path: Path) -> dict[str, Any]:
    return parse(read_bounded(path), str(path)) if path.exists() else {"version": FORMAT, KEY: {}}


def parse(source: bytes, name: str) -> dict[str, Any]:
    """With its servers under `mcpServers`, wherever it had them."""
    try:
        document = json.loads(source) if source.strip() else {}
    except json.JSONDecodeError as error:
        advice = "JSON has no comments, and no comma after the last entry."
        raise Failed("bad_config", f"{name}, line {error.lineno}: this is not JSON ({error.msg}). {advice}") from None
    except (ValueError, RecursionError):
        raise Failed("bad_config", f"{name} cannot be read as JSON. Save it as plain UTF-8 text.") from None
    if not isinstance(document, dict):
        raise Failed("bad_config", f'{name} must be like {{"{KEY}": {{"NAME": {{"command": …}}}}}}.')
    if document.get("version", FORMAT) != FORMAT:
        raise Failed("newer_format", f"{name} was written by a newer dwim. Upgrade dwim to use it.", "unavailable")
    key = next((key for key in document if key.lower() in (KEY.lower(), "servers")), None)
    listed = document.pop(key) if key else {each: document.pop(each) for each in [*document] if each != "version"}
    if not isinstance(listed, dict):
        raise Failed("bad_config", f"{name}: `{key}` must hold the servers by their names.")
    return {"version": FORMAT, **document, KEY: listed}


def server_from(name: str, entry: object) -> Server:
    """Keys that only other programs know are passed over."""
    import pydantic

    given = {str(key).lower(): value for key, value in entry.items()} if isinstance(entry, dict) else {}
    given.setdefault("url", given.get("serverurl") or given.get("httpurl") or "")
    try:
        config = pydantic.ConfigDict(coerce_numbers_to_str=True)
        server = pydantic.TypeAdapter(list[Server], config=config).validate_python([given])[0]
        if bool(server.command) != (urlsplit(server.url).scheme in ("http", "https") or server.url.startswith("${")):
            return server
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise Failed("bad_config", f"The MCP server {name}: `{first['loc'][1]}`: {first['msg']}.") from None
    except ValueError:
        pass
    raise Failed("bad_config", f"The MCP server {name} needs either a `command`, or a `url` that starts with http.")
