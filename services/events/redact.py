"""The one redactor: it takes secrets out of whatever is stored, or handed to another principal."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from dwim.services.capability.context import Caller

MASK = "[redacted]"
SHORTEST = 8
"""A shorter value is masked only where it is written like a secret, since it could be any word."""

Data = TypeVar("Data")

_LONGEST_TITLE = 200
_NAME = r"(?:passw(?:or)?d|passphrase|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|credentials?)"
_A_PLACE = r"(?:(?:kept|stored|saved|written) )?(?:in|on|at|under|inside|behind)"
_VALUE = r"""(?P<secret>"[^"]*"|'[^']*'|[^\s"'&;|]+)"""
_BY_NAME = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(?:authorization|cookie|x-auth[\w-]{0,20}):\s*(?P<secret>[^\"'\n]+)",
        rf"(?:{_NAME}[\w-]{{0,30}}|_(?:key|pass|pwd))[\"']?\s?[=:]\s?{_VALUE}",
        rf"(?:--[\w-]{{0,30}}{_NAME}|\w_{_NAME}|\b{_NAME} is(?! {_A_PLACE} \w)|\bsshpass -p|\bidentified by)"
        rf"\s+{_VALUE}",
    )
]
_BY_SHAPE = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<secret>-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,20}KEY-----|\Z))",
        r"\bbearer\s+(?P<secret>[\w.~+/=-]{8,})",
        r"://[^\s/:@]{0,100}:(?P<secret>[^\s/]{1,200})@",
        rf"\b(?:mysql|mariadb)\w{{0,10}}\b[^|;\n]{{0,200}}?\s(?-i:-p){_VALUE}",
        rf"\b(?:login|redis-cli|sshpass)\b[^|;\n]{{0,200}}?\s-[pa]\s*{_VALUE}",
        rf"\b(?:un)?zip\b[^|;\n]{{0,200}}?\s(?-i:-P)\s*{_VALUE}",
        rf"\b(?:7z[ar]?|(?:un)?rar)\b[^|;\n]{{0,200}}?\s(?-i:-h?p){_VALUE}",
        rf"\b(?:echo|printf)\s(?:-n\s)?{_VALUE}\s?\|\s?(?:sudo\s(?:-\w\s)?(?-i:-\w?S)|(?:sudo\s)?(?:ch)?passwd\b"
        r"|[^|;\n]{0,200}--password-stdin)",
        rf"\s-pass(?:in|out|word)?\spass:{_VALUE}",
        rf"\bcurl\b[^|;\n]{{0,400}}?\s(?:-u|--user)[\s=]*[\"']?[^\s:]+:{_VALUE}",
        r"(?-i:\b(?P<secret>(?:sk|pk|rk)[-_][\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}"
        r"|xox[a-z]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|(?:hf|npm)_[A-Za-z0-9]{24,}"
        r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}))",
    )
]
_SECRET_VARIABLE = re.compile(rf"(?:{_NAME}|_key|_pass)$", re.IGNORECASE)
_LITERAL = re.compile(r"""["']?(?:Basic )?(?=[^\d]*\d)[\w+/=.~@#%^!*-]{8,}["']?""")
_known: frozenset[str] = frozenset()


def keep_out(values: Iterable[str]) -> None:
    """Keys that this process has come to know are masked wherever they stand."""
    global _known
    _known |= {value for value in values if len(value) >= SHORTEST}


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_VARIABLE.search(name)) or name.lower() == "key"


def redact(text: str, env: Mapping[str, str], may_be_code: bool = False) -> str:
    """Masks known keys, the values of secret variables in `env`, and whatever is written like a secret.

    In code, `token = next(tokens)` must stay, so a name alone masks only a value that looks like a key.
    """
    return _masked(text, _values_in(env), may_be_code)


def title_for(command: str, caller: Caller) -> str:
    """How the journal names a command."""
    return "A private command" if caller.private else redact(command.strip(), caller.env)[:_LONGEST_TITLE]


def redact_data(data: Data, env: Mapping[str, str]) -> Data:
    """Every string in a result."""
    values = _values_in(env)

    def walk(each: Any) -> Any:
        if isinstance(each, str):
            return _masked(each, values, may_be_code=True) if len(each) >= SHORTEST else each
        if is_dataclass(each) and not isinstance(each, type):
            return replace(each, **{field.name: walk(getattr(each, field.name)) for field in fields(each)})
        if isinstance(each, Mapping):
            return {key: walk(value) for key, value in each.items()}
        return type(each)(map(walk, each)) if type(each) in (list, tuple) else each

    masked: Data = walk(data)
    return masked


def _values_in(env: Mapping[str, str]) -> list[str]:
    if "HOME" in env:
        from dwim.services.config.keys import Keys

        Keys(env).teach_the_redactor()
    named = (v for name, v in env.items() if len(v) >= SHORTEST and not v.startswith("/") and is_secret_name(name))
    return sorted({*named, *_known}, key=len, reverse=True)


def _masked(text: str, values: Iterable[str], may_be_code: bool) -> str:
    for value in values:
        text = text.replace(value, MASK)
    for pattern in _BY_SHAPE:
        text = pattern.sub(_mask, text)
    for pattern in _BY_NAME:
        text = pattern.sub(lambda m: m[0] if may_be_code and not _LITERAL.fullmatch(m["secret"]) else _mask(m), text)
    return text


def _mask(match: re.Match[str]) -> str:
    if match["secret"].lstrip('"').startswith("$"):  # a variable's name is no secret
        return match[0]
    start, end = (edge - match.start() for edge in match.span("secret"))
    return match[0][:start] + MASK + match[0][end:]
