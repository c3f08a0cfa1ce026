"""The language of `if:`: comparisons of values, joined by and, or and not. It can compute nothing else."""

import operator
import re
from collections.abc import Callable
from typing import Any

from dwim.services.failure import Failed
from dwim.services.recipes.values import REFERENCE, Values, references_in

LONGEST, DEEPEST = 2000, 30
Test = Callable[[Values], str]

_NUMBER = r"[-+]?\d+(?:\.\d+)?%?"
_TOKEN = re.compile(rf"""\s*("[^"]*"|'[^']*'|\$?\{{\{{|\}}\}}|[=!<>]=|&&|\|\||[<>()!]|{_NUMBER}|{REFERENCE})""")
_SPELLINGS = {"&&": "and", "||": "or", "!": "not", "{{": "(", "${{": "(", "}}": ")"}
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COMPARISONS = ("==", "!=", "contains", "in", *_ORDERS)
_FALSE = ("", "false", "no", "0", "null")


class Condition:
    """Raises ValueError if the text is none."""

    def __init__(self, text: str) -> None:
        if len(text) > LONGEST:
            raise ValueError(f"a condition can have at most {LONGEST:,} characters")
        self.references: list[str] = []
        self._tokens = _tokens(text.strip())[::-1]
        self._test = self._joined("or", 0)
        if self._tokens:
            raise ValueError(f"`{self._tokens[-1]}` cannot stand there. Compare with {' '.join(_COMPARISONS)}")

    def holds(self, values: Values) -> bool:
        return _is_true(self._test(values))

    def _take(self, *wanted: str) -> str:
        return self._tokens.pop() if self._tokens and self._tokens[-1] in wanted else ""

    def _joined(self, word: str, depth: int) -> Test:
        parts = list[Test]()
        while not parts or self._take(word):
            parts.append(self._joined("and", depth) if word == "or" else self._comparison(depth))
        join = any if word == "or" else all
        return (lambda values: _said(join(_is_true(part(values)) for part in parts))) if parts[1:] else parts[0]

    def _comparison(self, depth: int) -> Test:
        if depth > DEEPEST:
            raise ValueError("it is nested too deeply")
        if self._take("not"):
            inner = self._comparison(depth + 1)
            return lambda values: _said(not _is_true(inner(values)))
        left = self._operand(depth)
        if not (how := self._take(*_COMPARISONS)):
            return left
        right = self._operand(depth)
        return lambda values: _said(_compare(left(values).strip(), how, right(values).strip()))

    def _operand(self, depth: int) -> Test:
        if self._take("("):
            inner = self._joined("or", depth + 1)
            if not self._take(")"):
                raise ValueError("a bracket is not closed")
            return inner
        if not self._tokens or (token := self._tokens.pop()) in (*_COMPARISONS, "and", "or", "not", ")"):
            raise ValueError("a value is missing, as in: steps.build.status == 0")
        if token[0] in "\"'":
            self.references += references_in(token)
            return lambda values: values.fill(token[1:-1])
        if token.lower() in ("true", "false") or re.fullmatch(_NUMBER, token):
            return lambda values: token.lower()
        self.references.append(token)
        return lambda values: values.text(token)


def _tokens(text: str) -> list[str]:
    tokens, at = [], 0
    while at < len(text):
        if not (match := _TOKEN.match(text, at)):
            raise ValueError(f"`{text[at:].strip()[:20]}` cannot be read. Put text in quotes, and compare with ==")
        tokens.append(_SPELLINGS.get(match[1], match[1]))
        at = match.end()
    return tokens


def _compare(left: str, how: str, right: str) -> bool:
    if how in ("contains", "in"):
        return right in left if how == "contains" else left in right
    words = [side for side in (left, right) if not re.fullmatch(_NUMBER, side)]
    sides: list[Any] = [side if words else float(side.rstrip("%")) for side in (left, right)]
    if how not in _ORDERS:
        return bool(sides[0] == sides[1]) == (how == "==")
    if words:
        raise Failed("bad_value", f'Its condition needs a number for {how}, and got "{words[0][:40]}".')
    return bool(_ORDERS[how](*sides))


def _is_true(text: str) -> bool:
    return text.strip().lower() not in _FALSE


def _said(truth: bool) -> str:
    return "true" if truth else "false"
