"""Settings in a file such as .env or config.yaml: "change timeout to 30" is about the value. No capabilities here."""

import re
from pathlib import Path

from dwim import Failed

_SUFFIXES = frozenset(".env .yaml .yml .json .toml .ini .conf .cfg .properties".split())
_LITERAL = re.compile(r"true|false|null|yes|no|on|off|[\d.]+", re.IGNORECASE)
_A_KEY = re.compile(r"[A-Za-z_][\w-]*")


def with_value(path: Path, text: str, key: str, new: str) -> str | None:
    """The text with that setting's value changed. None if `key` is no setting there, or `new` is a new name for it."""
    if path.suffix not in _SUFFIXES and not path.name.startswith(".env"):
        return None
    setting = rf"""(?P<lead>["']?{re.escape(key)}["']? *[:=] *)(?P<quote>["']?)(?P<value>[^\s"'{{\[#][^"'\r\n]*?)"""
    found = list(re.finditer(rf"(?m)^\s*(?:export )?(?P<whole>{setting}(?P=quote)),?(?= +#|\s*$)", text))
    if not found or _is_a_new_name(key, found[0]["value"], new):
        return None
    if len(found) > 1:
        raise Failed("ambiguous", f"{path.name} sets {key} {len(found)} times. Quote the old text and the new.")
    (match,) = found
    is_bare = path.suffix == ".json" and not match["quote"] and not _LITERAL.fullmatch(new)
    if (match["quote"] and (match["quote"] in new or "\\" in new)) or is_bare:
        raise Failed("bad_argument", f"That value would break {path.name}. Quote the old text and the new.")
    if _A_KEY.fullmatch(new) and not (_LITERAL.fullmatch(new) or key.isupper()):
        mark, was = "'" if '"' in match["whole"] else '"', match["whole"]
        either = (f"{match['lead']}{match['quote']}{new}{match['quote']}", was.replace(key, new, 1))
        ways = tuple(f"replace {mark}{was}{mark} with {mark}{each}{mark} in {path.name}" for each in either)
        raise Failed("ambiguous", f"{key} is a setting there. Is {new} its value, or its new name?", alternatives=ways)
    return text[: match.start("value")] + new + text[match.end("value") :]


def _is_a_new_name(key: str, value: str, new: str) -> bool:
    if _LITERAL.fullmatch(new) or not _A_KEY.fullmatch(new):
        return False
    is_alike = key.lower() in new.lower() or new.lower() in key.lower() or (key.isupper() and new.isupper())
    return is_alike or bool(_LITERAL.fullmatch(value))
