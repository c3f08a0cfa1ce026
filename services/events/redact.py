"""Takes secrets out of text before it is stored."""

import re
from collections.abc import Mapping

MASK = "[redacted]"

_NAME = r"(?:passw(?:or)?d|passphrase|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|credentials?)"
_VALUE = r"""(?P<secret>"[^"]*"|'[^']*'|[^\s"'&;|]+)"""
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<secret>-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,20}KEY-----|\Z))",
        r"\b(?:authorization|cookie|x-auth[\w-]{0,20}):\s*(?P<secret>[^\"'\n]+)",
        r"\bbearer\s+(?P<secret>[\w.~+/=-]{8,})",
        rf"(?:{_NAME}[\w-]{{0,30}}|_(?:key|pass|pwd))[\"']?\s?[=:]\s?{_VALUE}",
        rf"(?:--[\w-]{{0,30}}{_NAME}|\w_{_NAME}|\b{_NAME} is|\bsshpass -p|\bidentified by)\s+{_VALUE}",
        r"://[^\s/:@]{0,100}:(?P<secret>[^\s/]{1,200})@",
        rf"\b(?:mysql|mariadb)\w{{0,10}}\b[^|;\n]{{0,200}}?\s(?-i:-p){_VALUE}",
        rf"\b(?:login|redis-cli|sshpass)\b[^|;\n]{{0,200}}?\s-[pa]\s*{_VALUE}",
        rf"\bcurl\b[^|;\n]{{0,400}}?\s(?:-u|--user)[\s=]*[\"']?[^\s:]+:{_VALUE}",
        r"(?-i:\b(?P<secret>(?:sk|pk|rk)[-_][\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}"
        r"|xox[a-z]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|(?:hf|npm)_[A-Za-z0-9]{24,}"
        r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}))",
    )
]
_SECRET_VARIABLE = re.compile(rf"(?:{_NAME}|_key|_pass)$", re.IGNORECASE)


def redact(text: str, env: Mapping[str, str]) -> str:
    """Masks the values of secret variables in `env`, and whatever is written like a secret."""
    for name, value in env.items():
        if len(value) >= 8 and not value.startswith("/") and _SECRET_VARIABLE.search(name):
            text = text.replace(value, MASK)
    for pattern in _PATTERNS:
        text = pattern.sub(_mask, text)
    return text


def _mask(match: re.Match[str]) -> str:
    if match["secret"].lstrip('"').startswith("$"):  # a variable's name is no secret
        return match[0]
    start, end = (edge - match.start() for edge in match.span("secret"))
    return match[0][:start] + MASK + match[0][end:]
