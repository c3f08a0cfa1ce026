"""Routes labelled phrases, and judges each. Nothing that it reads is run."""

import itertools
import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from dwim.intents.dialogue import Dialogue, Focus
from dwim.intents.evaluation.facts import differences, facts_of, labelled_arguments
from dwim.intents.imaginary import Imaginary
from dwim.intents.route import Route
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.registry import Registry
from dwim.services.failure import Failed

SPLITS = {name: Path(__file__).with_name(f"{name}.jsonl") for name in ("validation", "test")}
_BINS = (0, 0.7, 0.9, 0.97, 0.995, 1.001)
_EARLIER = [
    {"path": f"/home/user/Downloads/{name}", "size": 1000 * 4**n, "modified": 1.7e9 + n}
    for n, name in enumerate("a.pdf b.txt c.csv d.json e.log".split())
]

Verdict = Literal["right", "asked", "wrong slots", "wrong intent", "passed", "left alone", "claimed"]


@dataclass(frozen=True)
class Judged:
    text: str
    wanted: str | None
    route: Route
    verdict: Verdict
    changes: bool
    """Whether it was taken, with no question, for a change."""
    detail: str = ""


def read_rows(path: Path) -> list[dict[str, Any]]:
    rows = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig", errors="replace").splitlines(), 1):
        try:
            rows += [json.loads(line)] if line.strip() else []
            if line.strip() and not (isinstance(rows[-1]["text"], str) and isinstance(rows[-1]["intent"], str | None)):
                raise TypeError
        except (ValueError, KeyError, TypeError):
            raise Failed(
                "bad_file", f'{path}, line {number}: expected {{"text": …, "intent": …, "slots": …}}.'
            ) from None
    return rows


def judge(
    rows: Sequence[Mapping[str, Any]], route_of: Callable[[str, Surroundings], Route], registry: Registry
) -> Iterator[Judged]:
    for row in rows:
        it = [Path(str(_EARLIER[0]["path"]))]
        around = Imaginary(dialogue=Dialogue(Focus(_EARLIER, it, text="an answer") if row.get("follows") else Focus()))
        route = route_of(row["text"], around)
        acted = route.kind == "intent"
        changes = acted and registry[route.intent or ""].changes
        if row["intent"] is None:
            guided = acted and registry[route.intent or ""].guides
            yield Judged(row["text"], None, route, "claimed" if acted and not guided else "left alone", changes)
            continue
        try:
            verdict, detail = _verdict(row, route, registry, around)
        except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
            raise Failed(
                "bad_file", f'The label of "{row["text"]}" cannot be read ({error!r}). See docs/learning.md.'
            ) from error
        yield Judged(row["text"], row["intent"], route, verdict, changes, detail)


def _verdict(row: Mapping[str, Any], route: Route, registry: Registry, around: Surroundings) -> tuple[Verdict, str]:
    capability = registry[row["intent"]]
    wanted = facts_of(capability, labelled_arguments(capability, row.get("slots", {}), around), around)
    families = {registry[name].family for name in (row["intent"], *row.get("also", ()))}

    def faults(intent: str | None, arguments: Mapping[str, Any] | None) -> list[str] | None:
        """None for another intent altogether."""
        if not intent or arguments is None or registry[intent].family not in families:
            return None
        got = facts_of(registry[intent], arguments, around)
        got.pop("answer", None)
        ranks = {"order", "limit"} & {*row.get("slots", {}).get("files", ())} or "limit" in got
        unsaid = {} if ranks or intent == row["intent"] else {"order": None}  # the same files, in its usual order
        return list(differences(wanted | unsaid, got | unsaid, around.now))

    if route.kind == "intent":
        wrong = faults(route.intent, route.arguments)
        return (
            ("wrong intent", "")
            if wrong is None or route.then
            else ("wrong slots", "; ".join(wrong))
            if wrong
            else ("right", "")
        )
    if any(faults(option.intent, option.arguments) == [] for option in route.options):
        return "asked", ""
    # Asked for one slot: right if the rest is, and that slot is all that is lacking.
    lacking = faults(route.intent, route.arguments) if route.question else None
    return ("asked" if lacking and all(": None, not" in fault for fault in lacking) else "passed"), ""


def summary(judged: Sequence[Judged]) -> dict[str, Any]:
    verdicts = Counter(each.verdict for each in judged)
    in_scope, out_of_scope = (sum((each.wanted is None) == side for each in judged) for side in (False, True))
    acted = [each for each in judged if each.route.kind == "intent"]
    wrong = [each for each in judged if each.verdict in ("wrong slots", "wrong intent", "claimed")]
    bins = [[each for each in acted if low <= each.route.confidence < high] for low, high in itertools.pairwise(_BINS)]
    calibration = [
        {
            "lines": len(group),
            "confidence": sum(e.route.confidence for e in group) / len(group),
            "right": sum(e.verdict == "right" for e in group) / len(group),
        }
        for group in filter(None, bins)
    ]
    confusions = Counter(
        (each.wanted or "nothing", each.route.intent) for each in wrong if each.verdict != "wrong slots"
    )

    def share(count: float, whole: int = in_scope) -> float | None:
        return count / whole if whole else None

    return {
        "phrases": in_scope,
        "intent": share(verdicts["right"] + verdicts["wrong slots"]),
        "intent_and_slots": share(verdicts["right"]),
        "within_one_question": share(verdicts["right"] + verdicts["asked"]),
        "clarification_rate": share(sum(each.route.kind == "clarify" for each in judged if each.wanted)),
        "wrong_actions": len(wrong),
        "wrong_changes": sum(each.changes for each in wrong),
        "out_of_scope_phrases": out_of_scope,
        "out_of_scope_recall": share(verdicts["left alone"], out_of_scope),
        "calibration_error": share(
            sum(b["lines"] * abs(b["confidence"] - b["right"]) for b in calibration), len(acted)
        ),
        "calibration": calibration,
        "confusions": [
            {"wanted": wanted, "got": got, "count": count} for (wanted, got), count in confusions.most_common(10)
        ],
    }
