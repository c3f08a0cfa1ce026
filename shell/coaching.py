"""`dwim eval` and `dwim train`."""

import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from dwim.intents import slots
from dwim.intents.evaluation import scoring
from dwim.intents.imaginary import Imaginary
from dwim.intents.kernel import Kernel
from dwim.intents.learning.building import built_in_phrases
from dwim.intents.learning.phrasebook import read_phrases
from dwim.services.capability.view import printable
from dwim.services.failure import Failed
from dwim.services.models.download import ModelFiles
from dwim.shell.wiring import Runtime

DEFAULT_BASE = "sentence-transformers/all-MiniLM-L6-v2"
_SHARES = {
    "intent": "right intent at once", "intent_and_slots": "right intent and slots at once",
    "within_one_question": "right within one question", "clarification_rate": "asked a question",
    "out_of_scope_recall": "out-of-scope lines left alone", "calibration_error": "calibration error",
}  # fmt: skip


def evaluate(runtime: Runtime, source: str | Path, misses: bool, as_json: bool) -> int:
    if misses and source == "test":
        raise Failed(
            "bad_argument",
            "The test split's misses are not listed, so that nothing is tuned to them. Use --split validation.",
        )
    judged = _judge(runtime, runtime.find_model, source if isinstance(source, Path) else scoring.SPLITS[source])
    report = scoring.summary(judged)
    missed = [each for each in judged if misses and each.verdict not in ("right", "left alone")]
    if as_json:
        listed = [
            {"text": m.text, "wanted": m.wanted, "verdict": m.verdict, "detail": m.detail, **m.route.data()}
            for m in missed
        ]
        print(json.dumps(report | ({"misses": listed} if misses else {})))
        return 0
    print(
        f"{report['phrases']:,} phrases and {report['out_of_scope_phrases']:,} out of scope"
        + ", model-labelled" * isinstance(source, str)
    )
    print(*(f"{report[key]:7.1%}  {label}" for key, label in _SHARES.items() if report[key] is not None), sep="\n")
    print(
        f"{report['wrong_actions']:7}  wrong actions, {report['wrong_changes']} of them changing "
        f"plans\n\nconfidence   right  lines"
    )
    print(
        *(f"{row['confidence']:10.1%} {row['right']:7.1%} {row['lines']:6}" for row in report["calibration"]), sep="\n"
    )
    print(
        "\nconfusions" * bool(report["confusions"]),
        *(f"{c['count']:4}  {c['wanted']} as {c['got']}" for c in report["confusions"]),
        sep="\n",
    )
    for miss in missed:
        said = (
            miss.detail
            or miss.route.understood
            or (miss.route.problem.message if miss.route.problem else miss.route.kind)
        )
        print(printable(f"{miss.verdict}, for {miss.wanted}: {miss.text} → {said}"))
    return 0


def train(runtime: Runtime, steps: int | None, reset: bool, as_json: bool) -> int:
    if steps is not None and steps < 1:
        raise Failed("bad_argument", "--steps must be at least 1.")
    if reset:
        shutil.rmtree(runtime.tuned_folder, ignore_errors=True)
    report: dict[str, Any] = {"adopted": False} if reset else tune(runtime, steps)
    if as_json:
        print(json.dumps(report))
    elif reset:
        print("The encoder is as it came.")
    else:
        for name in ("before", "after"):
            print(
                f"{name:<7}{report[name]['intent_and_slots']:.1%} right, {report[name]['wrong_changes']} "
                f"wrong changing plans"
            )
        print(
            'Adopted. "dwim train --reset" takes it back.'
            if report["adopted"]
            else "Not adopted, since it is no better."
        )
    return 0


def tune(runtime: Runtime, steps: int | None) -> dict[str, Any]:
    from dwim.services.models.tuning import fine_tune

    registry, around, named = runtime.registry, Imaginary(), runtime.settings.encoder
    phrases = {*built_in_phrases(registry), *read_phrases(registry.phrase_files, registry)}
    examples = [(slots.parse(phrase.text, around).masked(), phrase.intent) for phrase in phrases]
    examples += [(c.masked, c.intent) for c in runtime.kernel.english.corrections.all() if not c.meant]
    base = DEFAULT_BASE if not named else str(runtime.encoder_folder) if runtime.encoder_folder.exists() else named
    runtime.tuned_folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=runtime.tuned_folder.parent) as scratch:
        files = fine_tune(base, examples, Path(scratch, "new"), runtime.folders.hub, steps, _progress("Tuning"))
        before, after = (
            scoring.summary(_judge(runtime, find, scoring.SPLITS["validation"]))
            for find in (runtime.find_model, lambda: files)
        )
        return {
            "adopted": adopt_if_better(runtime, Path(scratch, "new"), before, after),
            "before": before,
            "after": after,
        }


def adopt_if_better(runtime: Runtime, folder: Path, before: dict[str, Any], after: dict[str, Any]) -> bool:
    """More of the validation phrases must come right, and no more changes go wrong."""
    if after["intent_and_slots"] <= before["intent_and_slots"] or after["wrong_changes"] > before["wrong_changes"]:
        return False
    if runtime.tuned_folder.exists():
        runtime.tuned_folder.rename(folder.with_name("old"))
    folder.rename(runtime.tuned_folder)
    return True


def _judge(runtime: Runtime, find_model: Callable[[], ModelFiles], path: Path) -> list[scoring.Judged]:
    """With none of the user's own phrases and corrections, which would only measure themselves."""
    rows = scoring.read_rows(path)
    if path in scoring.SPLITS.values():
        rows = [
            row for row in rows if all(map(runtime.registry.get, filter(None, (row["intent"], *row.get("also", ())))))
        ]
    with tempfile.TemporaryDirectory() as empty:
        kernel = Kernel(
            lambda: runtime.registry, find_model, replace(runtime.folders, config=Path(empty), state=Path(empty)), False
        )
        kernel.on_learning = _progress("Learning the phrases")
        kernel.english.load()
        return list(scoring.judge(rows, kernel.route, runtime.registry))


def _progress(doing: str) -> Callable[[float], None]:
    def report(share: float) -> None:
        if sys.stderr.isatty():
            print(f"\033[K{doing}: {share:.0%}", end="\r", file=sys.stderr)

    return report
