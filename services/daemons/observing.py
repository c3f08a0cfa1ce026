"""An outcome as facts for rules: one set for each row of a table, or one for a text or a command."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Table, Text, result_data
from dwim.services.daemons.rules import Facts, filled, first_number
from dwim.services.system import units

_IN_A_SUMMARY, _LONGEST_SUMMARY = 3, 300
_NEVER_THE_SAME = ("ms", "walls")


@dataclass(frozen=True)
class Observation:
    label: str
    rows: Sequence[Facts]
    """Never none: an empty table gives one, with a count of 0."""
    template: str
    """What shows one of them."""
    trouble: str = ""
    sizes: frozenset[str] = frozenset()
    """The facts that are bytes, whatever their names."""

    @property
    def digest(self) -> str:
        rows = [{key: value for key, value in row.items() if key not in _NEVER_THE_SAME} for row in self.rows]
        return hashlib.sha256(ascii(rows).encode()).hexdigest()[:16]

    def compared_with(self, digest: str | None) -> "Observation":
        changed = digest not in (None, self.digest)
        return replace(self, rows=[{**row, "changed": changed, "always": True} for row in self.rows])

    def summary(self, rows: Sequence[Facts] = (), template: str = "") -> str:
        if not template and self.template == "{output}" and "value" in self.sizes:
            template = "{value}"
        texts = (filled(template or self.template, row, self.sizes) for row in rows or self.rows)
        lines = [*dict.fromkeys(" ".join(text.split()) for text in texts)]
        more = f"; and {len(lines) - _IN_A_SUMMARY:,} more" * (len(lines) > _IN_A_SUMMARY)
        return "; ".join(lines[:_IN_A_SUMMARY])[:_LONGEST_SUMMARY] + more


def of_text(label: str, text: str, **facts: object) -> Observation:
    common = {"output": text, "value": first_number(text[:10_000]), "count": len(text.splitlines()), "failed": False}
    return Observation(label, [common | facts], "{output}" if text.strip() else "no output")


def of_outcome(label: str, outcome: Outcome) -> Observation:
    result, failure, trial = outcome.result, outcome.failure, outcome.plan and outcome.plan.trial
    ran = vars(trial) if trial else result.data if isinstance(result, Text) and isinstance(result.data, dict) else {}
    if "output" in ran and "status" in ran:  # for a command, to fail is an answer
        seen = of_text(label, ran["output"].strip(), status=ran["status"], failed=bool(ran["status"]))
        return replace(seen, template=f"status {{status}}: {seen.template}") if ran["status"] else seen
    if failure:
        return replace(of_text(label, failure.message, failed=True, count=0), trouble=failure.message)
    if not isinstance(result, Table):
        return of_text(label, result.text if isinstance(result, Text) else str(result_data(result)), **ran)
    if not result.rows:
        return Observation(label, [{"count": 0, "failed": False}], result.note or units.counted(0, "row"))
    shares = ({"share": row["share"] * 100} if "share" in row else {} for row in result.rows)
    common: dict[str, object] = {"count": len(result.rows), "failed": False}
    common |= {"average": 100 * fmean(row["share"] for row in result.rows)} if "share" in result.rows[0] else {}
    keys = [column.key for column in result.columns if column.format not in ("time", "trend")][:2]
    rows = [common | {**row} | share for row, share in zip(result.rows, shares, strict=True)]
    sizes = frozenset(column.key for column in result.columns if column.format == "size")
    return Observation(label, rows, " ".join(f"{{{key}}}" for key in keys), sizes=sizes)
