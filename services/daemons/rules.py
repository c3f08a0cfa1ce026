"""Plain rules, such as `share > 80% and name == /`, over the facts that an observation gives."""

import operator
import re
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from typing import Any

from dwim.services.system import units

Facts = Mapping[str, Any]
LONGEST = 500
SIZES = ("size", "used", "free", "total", "memory", "bytes")

_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    **dict.fromkeys((">", "above", "is above", "over"), operator.gt),
    **dict.fromkeys(("<", "below", "is below", "under"), operator.lt),
    **dict.fromkeys(("==", "=", "is"), operator.eq),
    **dict.fromkeys(("!=", "is not"), operator.ne),
    ">=": operator.ge,
    "<=": operator.le,
    "contains": operator.contains,
}
_ORDERINGS = (operator.gt, operator.lt, operator.ge, operator.le)
_OPERATOR = "|".join(re.escape(each) + r"\b" * each[-1].isalpha() for each in sorted(_TESTS, key=len, reverse=True))
_CLAUSE = re.compile(
    rf"""\s*(?P<negated>not\s+)?(?P<field>[a-z_]\w*)\b(?:\s*(?P<test>{_OPERATOR})\s*"""
    r"""(?:"(?P<double>[^"]*)"|'(?P<single>[^']*)'|(?P<bare>-?[\d.,]+ ?[kmgt]i?b?\b|[^\s"']+)))?"""
    r"\s*(?:(?P<joint>and|or)\s|$)",
    re.IGNORECASE,
)
_QUANTITY = re.compile(r"(-?\d{1,3}(?:,\d{3})+|-?\d{1,18}(?:\.\d+)?) ?(?:%|(?P<unit>[kmgt])(?:i?b)?\b|b\b)?", re.I)


def quantity(match: re.Match[str] | None) -> float | None:
    """Sizes are in bytes, and 80% is 80."""
    return match and float(match[1].replace(",", "")) * 1024 ** " kmgt".index((match["unit"] or " ").lower())


def first_number(text: str) -> float | None:
    return quantity(_QUANTITY.search(text))


@dataclass(frozen=True)
class _Clause:
    field: str
    is_negated: bool
    test: Callable[[Any, Any], bool] | None
    value: str

    def holds(self, facts: Facts) -> bool:
        if self.field not in facts:
            return False
        fact = facts[self.field]
        if self.test is None:
            return bool(fact) != self.is_negated
        read = _QUANTITY.match if self.test in _ORDERINGS else _QUANTITY.fullmatch  # "503 Unavailable" is above 400
        left, right = (quantity(read(each.strip())) for each in (_as_text(fact), self.value))
        if left is not None and right is not None and self.test is not operator.contains:
            return self.test(left, right) != self.is_negated
        return self.test not in _ORDERINGS and self.test(_as_text(fact).lower(), self.value.lower()) != self.is_negated


@dataclass(frozen=True)
class Condition:
    alternatives: tuple[tuple[_Clause, ...], ...]

    @classmethod
    def parse(cls, text: str) -> "Condition":
        """It raises ValueError."""
        groups: list[list[_Clause]] = [[]]
        position, joint, text = 0, "and", text.strip()
        while joint:
            if len(text) > LONGEST or not (match := _CLAUSE.match(text, position)):
                raise ValueError("write it like `share > 80%`, `failed` or `output contains error`, with and, or, not")
            value = match["double"] or match["single"] or match["bare"] or ""
            test, field = _TESTS.get((match["test"] or "").lower()), match["field"].lower()
            if test in _ORDERINGS and not _QUANTITY.fullmatch(value):
                raise ValueError(f"`{value}` is no number or size")
            if field == "share" and re.fullmatch(r"0\.\d+", value):
                raise ValueError(f"a share is in per cent, so write {float(value):.0%}")
            groups[-1].append(_Clause(field, bool(match["negated"]), test, value))
            position, joint = match.end(), (match["joint"] or "").lower()
            groups += [[]] * (joint == "or")
        return cls(tuple(map(tuple, groups)))

    @property
    def fields(self) -> set[str]:
        return {clause.field for group in self.alternatives for clause in group}

    @property
    def sizes(self) -> set[str]:
        """The facts that it compares with a size, and which must therefore be bytes."""
        clauses = (clause for group in self.alternatives for clause in group)
        return {each.field for each in clauses if (said := _QUANTITY.fullmatch(each.value)) and said["unit"]}

    def holds(self, facts: Facts) -> bool:
        return any(all(clause.holds(facts) for clause in group) for group in self.alternatives)


def filled(template: str, facts: Facts, sizes: Container[str] = ()) -> str:
    """With each `{name}` that is a fact, as people read it."""

    def shown(match: re.Match[str]) -> str:
        if (fact := facts.get(name := match[1].lower())) is None:
            return match[0]
        if isinstance(fact, bool) or not isinstance(fact, int | float):
            return _as_text(fact).strip()[:200]
        return (
            f"{fact:.0f}%"
            if name in ("share", "average")
            else units.size(fact)
            if name in SIZES or name in sizes
            else f"{round(fact, 2):.12g}"
        )

    return re.sub(r"\{(\w+)\}", shown, template)


def _as_text(fact: object) -> str:
    return f"{fact:f}" if isinstance(fact, float) else "" if fact is None else str(fact)
