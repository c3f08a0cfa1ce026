"""dwim's own settings."""

from dataclasses import asdict
from typing import Any

from dwim import Column, Context, Failed, Plan, Table, Text, capability
from dwim.services.capability import fence
from dwim.services.config.settings import FILE, Settings, load_settings

_KEY = r"(?P<key>[a-z][\w.-]*)"


@capability(
    "show dwim's settings",
    opens=rf"config(?: get)?(?: (?!set\b){_KEY})?|(?:(?:show|list|what are)(?: me)? )?(?:my |the )?"
    r"(?:dwim(?:'?s)?|your) (?:settings|config(?:uration)?)\??",
)
def config(context: Context, key: str = "") -> Table | Text:
    """Show dwim's own settings from config.yaml, or one of them."""
    with fence.around(None):
        values = asdict(load_settings(context.staff.folders.config))
    if key:
        value: Any = values
        for part in _parts(key):
            value = value.get(part) if isinstance(value, dict) else None
        return Text(_spelt(value), {"key": key, "value": value})
    defaults = asdict(Settings())
    rows = [
        {"key": name, "value": value, "shown": _spelt(value), "is_set": value != defaults[name]}
        for name, value in values.items()
    ]
    columns = (Column("key", "whole", ""), Column("is_set", label=""), Column("shown", label=""))
    return Table(columns, rows, "* is not the default. To change one: /config set KEY VALUE")


@capability("/config set theme light", changes=True, personal=True, opens=rf"config[_ ]set {_KEY}[ =]+(?P<value>.+)")
def config_set(context: Context, key: str, value: str) -> Plan | Text:
    """Change one of dwim's settings, and keep the comments in config.yaml."""
    from dwim.intents.catalog.rewriting import set_file
    from dwim.services.config import editing, yaml_file

    *outer, name = _parts(key)

    def change(root: Any) -> None:
        for part in outer:
            root = editing.section(root, part)
        root[editing.key_in(root, name)] = editing.value_of(value)

    path = (context.staff.folders.config / FILE).resolve()
    source = yaml_file.read_bounded(path) if path.exists() else b""
    try:
        yaml_file.parse_yaml(editing.edited(b"", change), FILE, Settings)
    except Failed as error:
        raise Failed("bad_argument", str(error).partition(": ")[2]) from error
    content = editing.edited(source, change)
    return set_file(context, f"Set {key}", path, content, ["It holds from dwim's next start."])


def _parts(key: str) -> list[str]:
    import difflib

    first, *rest = key.lower().replace("-", "_").split(".")
    if first not in (known := Settings.__dataclass_fields__):
        near = difflib.get_close_matches(first, known, 1)
        advice = f"Did you mean {near[0]}?" if near else "`dwim config` lists them."
        raise Failed("bad_argument", f"{first} is not a setting. {advice}")
    return [first, *rest]


def _spelt(value: object) -> str:
    import json

    return "" if value in (None, [], {}) else value if isinstance(value, str) else json.dumps(value)
