"""What has been spent and how many calls were made, shared by every process. Money is in millionths of a dollar."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from dwim.services.capability.context import USER, Caller
from dwim.services.database import Database
from dwim.services.failure import Failed
from dwim.services.policy.patterns import names_principal
from dwim.services.policy.rules import DEFAULT_BUDGET, DEFAULT_LIMIT, Budget, Limit, Policy

_MIGRATIONS = [
    """
    CREATE TABLE usage (
        session TEXT NOT NULL,
        principal TEXT NOT NULL,
        day TEXT NOT NULL,           -- in local time, as 2026-01-31
        spent INTEGER NOT NULL,      -- in millionths of a dollar
        calls INTEGER NOT NULL,
        PRIMARY KEY (session, principal, day)
    ) WITHOUT ROWID;
    CREATE INDEX paid_by_day ON usage (day) WHERE spent > 0;
    CREATE TABLE latest_calls (principal TEXT NOT NULL, time REAL NOT NULL);
    """
]
_PERIODS = {"session": "for this session", "day": "for today", "month": "for this month"}
Entry = TypeVar("Entry", Budget, Limit)


@dataclass(frozen=True)
class Measure:
    name: str
    rule: str
    used: int
    most: int
    is_money: bool

    @property
    def left(self) -> float:
        return max(0, self.most - self.used) / (1e6 if self.is_money else 1)

    def amount(self, value: float) -> str:
        return dollars(value / 1e6) if self.is_money else f"{value:,.0f}"


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if round(amount, 2) == round(amount, 4) else f"${amount:,.4f}"


class Ledger:
    def __init__(self, state: Path) -> None:
        self._database = Database(state / "budgets.db", _MIGRATIONS)

    def charge(self, policy: Policy, caller: Caller, cost: float) -> str:
        """Counts a call before it is made, so that one which is killed still counts. Raises if it does not fit.

        Returns the day that it is put down to.
        """
        now = datetime.now()
        if not (cost or _applying(policy.limits, DEFAULT_LIMIT, caller.principal)):
            return f"{now:%F}"
        with self._database.transaction(durable=cost > 0) as database:
            database.execute("DELETE FROM latest_calls WHERE time NOT BETWEEN ?1 - 60 AND ?1 + 60", (now.timestamp(),))
            require_room(list(_measures(lambda sql, *v: list(database.execute(sql, v)), policy, caller, now)), cost, 1)
            database.execute(
                "INSERT INTO usage VALUES (?1, ?2, ?3, ?4, 1) ON CONFLICT DO UPDATE SET spent = spent + "
                "?4, calls = calls + 1",
                (caller.session, caller.principal, f"{now:%F}", _micros(cost)),
            )
            database.execute("INSERT INTO latest_calls VALUES (?, ?)", (caller.principal, now.timestamp()))
        return f"{now:%F}"

    def correct(self, caller: Caller, day: str, charged: float, cost: float) -> None:
        """Once it is known what a call did cost."""
        if difference := _micros(cost) - _micros(charged):
            self._database.write(
                "INSERT INTO usage VALUES (?1, ?2, ?3, ?4, 0) ON CONFLICT DO UPDATE SET spent = spent + ?4",
                *(caller.session, caller.principal, day, difference),
            )

    def measures(self, policy: Policy, caller: Caller) -> list[Measure]:
        return list(_measures(self._database.read, policy, caller, datetime.now()))


def require_room(measures: Sequence[Measure], cost: float, calls: int) -> None:
    for measure in measures:
        wanted = _micros(cost) if measure.is_money else calls
        if wanted and measure.used + wanted > measure.most:
            left, most = measure.amount(max(0, measure.most - measure.used)), measure.amount(measure.most)
            is_brief = "minute" in measure.name
            message = f"The limit of {most} {measure.name} is reached ({measure.rule})."
            if measure.is_money:
                message = (
                    f"This costs {dollars(cost)}, and {left} of the {most} {measure.name} is left ({measure.rule})."
                )
            advice = "wait a minute" if is_brief else "ask the user to raise it in policy.yaml"
            others = ("use what costs nothing",) * measure.is_money
            code = "budget_exhausted" if measure.is_money else "limit_reached"
            raise Failed(code, message, "denied", is_brief, (*others, advice), measure.rule)


def seconds_for(policy: Policy, principal: str) -> float | None:
    """How long one call may take."""
    own = [
        each.seconds
        for each in policy.limits
        if each.seconds is not None and names_principal(each.principal, principal)
    ]
    return min(own, default=None if principal == USER else DEFAULT_LIMIT.seconds)


def _measures(read: Any, policy: Policy, caller: Caller, now: datetime) -> Iterator[Measure]:
    totals = "SELECT principal, sum(spent), sum(calls) FROM usage WHERE {} GROUP BY principal"
    used = {
        "session": read(totals.format("session = ?"), caller.session),
        "day": read(totals.format("spent > 0 AND day = ?"), f"{now:%F}"),
        "month": read(totals.format("spent > 0 AND day BETWEEN ? AND ?"), f"{now:%Y-%m}-01", f"{now:%Y-%m}-31"),
    }
    for budget in _applying(policy.budgets, DEFAULT_BUDGET, caller.principal):
        for period, name in _PERIODS.items():
            if (most := getattr(budget, period)) is not None:
                spent = sum(
                    row[1] for row in used[period] if not budget.principal or names_principal(budget.principal, row[0])
                )
                yield Measure(name, _label(budget), spent, round(most * 1e6), True)
    for limit in _applying(policy.limits, DEFAULT_LIMIT, caller.principal):
        if limit.calls is not None:
            calls = sum(row[2] for row in used["session"] if row[0] == caller.principal)
            yield Measure("calls in a session", _label(limit), calls, limit.calls, False)
        if limit.calls_per_minute is not None:
            query = "SELECT count(*) FROM latest_calls WHERE principal = ? AND time > ?"
            calls = sum(row[0] for row in read(query, caller.principal, now.timestamp() - 60))
            yield Measure("calls a minute", _label(limit), calls, limit.calls_per_minute, False)


def _applying(entries: Sequence[Entry], default: Entry, principal: str) -> list[Entry]:
    """Those that name the principal, and the default for each figure that none of them gives."""
    is_for_all = isinstance(default, Budget)
    own = [
        each for each in entries if names_principal(each.principal, principal) or (is_for_all and not each.principal)
    ]
    given: dict[str, Any] = {
        name: None
        for each in own
        for name, value in vars(each).items()
        if value is not None and name not in ("principal", "line")
    }
    return own + [replace(default, **given)] * (is_for_all or principal != USER)


def _label(entry: Budget | Limit) -> str:
    return f"policy.yaml, line {entry.line}" if entry.line else "the default"


def _micros(cost: float) -> int:
    return math.ceil(round(cost * 1e6, 3))
