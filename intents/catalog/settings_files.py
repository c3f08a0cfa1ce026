"""Settings in a file such as .env or config.yaml: "change timeout to 30" is about the value. No capabilities here."""

import re
from pathlib import Path

from dwim import Failed
from dwim.services.files import sheets

_SUFFIXES = frozenset(".env .yaml .yml .json .toml .ini .conf .cfg .properties".split())
_CODE = frozenset(".py .sh .js .ts .rb .mk".split())
_LITERAL = re.compile(r"true|false|null|yes|no|on|off|[\d.]+", re.IGNORECASE)
_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_A_KEY = re.compile(r"[A-Za-z_][\w-]*")


def key_for(path: Path, text: str, said: str) -> str:
    """People say "port" for the PORT of an .env file."""
    is_a_key = _holds_settings(path) and re.search(rf"(?m)^(?:export )?{re.escape(said.upper())} *=", text)
    return said.upper() if is_a_key and said not in text else said


def _holds_settings(path: Path) -> bool:
    return path.suffix in _SUFFIXES or path.name.startswith(".env")


def with_value(path: Path, text: str, key: str, new: str) -> str | None:
    """The text with that setting's value changed. None if `key` is no setting there, or `new` is a new name for it."""
    if not _holds_settings(path):
        return _in_another_file(path, text, key, new)
    setting = rf"""(?P<lead>["']?{re.escape(key)}["']? *[:=] *)(?P<quote>["']?)(?P<value>[^\s"'{{\[#][^"'\r\n]*?)"""
    before, after = (
        (r"(?<=[{,])\s*", r"\s*[,}]") if path.suffix == ".json" else (r"^\s*(?:export )?", r",?(?: +#|\s*$)")
    )
    found = list(re.finditer(rf"(?m){before}(?P<whole>{setting}(?P=quote))(?={after})", text))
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


def _in_another_file(path: Path, text: str, key: str, new: str) -> str | None:
    """What cannot be a name is a value: of a constant in code, or of the version in any text."""
    is_a_number = bool(_NUMBER.fullmatch(new))
    if (
        is_a_number
        and path.suffix in sheets.SUFFIXES
        and key.isalpha()
        and key in re.split(r"\W+", text.split("\n")[0])
    ):
        raise Failed("bad_argument", f"{key} is a column of {path.name}. Quote the old value and the new.")
    if is_a_number and key.lower() == "version":
        pattern = r"""(?i)version\w*[ :="'v]+(?P<value>\d+(?:\.\d+)*)"""
    elif path.suffix in _CODE and not _A_KEY.fullmatch(new) and not re.search(r"""["'\\]""", new):
        value = r"""["']?(?P<value>(?<=["'])[^"'\r\n]*(?=["'])""" + r"|[\d.]+" * is_a_number + r""")["']?"""
        pattern = rf"(?m)^(?:export |const |let |var )*{re.escape(key)} *= *{value};?(?= +#|\s*$)"
    else:
        return None
    found = list(re.finditer(pattern, text))
    if len(found) > 1:
        raise Failed("ambiguous", f"{path.name} gives {key} {len(found)} times. Quote the old text and the new.")
    return text[: found[0].start("value")] + new + text[found[0].end("value") :] if found else None


def _is_a_new_name(key: str, value: str, new: str) -> bool:
    if _LITERAL.fullmatch(new) or not _A_KEY.fullmatch(new):
        return False
    is_alike = key.lower() in new.lower() or new.lower() in key.lower() or (key.isupper() and new.isupper())
    return is_alike or bool(_LITERAL.fullmatch(value))
