"""`dwim eval tools`: whether the right tool is picked for a labelled phrase, from the tools' descriptions alone.

The picker is the search that agents and MCP clients are given. A language model can then choose among what that found.
"""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from dwim.intents.evaluation.scoring import SPLITS, read_rows
from dwim.intents.picking import question_about
from dwim.services.agent.relevance import FOUND, ranked
from dwim.services.capability.declaration import Capability
from dwim.services.capability.view import printable
from dwim.services.failure import Failed
from dwim.shell.wiring import Runtime, current_directory

_MOST_FOR_A_MODEL, _LISTED = 100, 40


def evaluate_tools(runtime: Runtime, split: str, model: str, lists_misses: bool, as_json: bool) -> int:
    if lists_misses and split == "test":
        raise Failed("bad_argument", "The test split's misses are not listed. Use --split validation.")
    registry, encoder = runtime.registry, runtime.memory.encoder()
    tools = [each for each in registry if each.is_for_programs]
    names = {each.name for each in tools}
    rows = [row for row in read_rows(SPLITS[split]) if row["intent"] in names and not row.get("follows")]
    rows = rows[:: max(1, len(rows) // _MOST_FOR_A_MODEL)][:_MOST_FOR_A_MODEL] if model else rows
    first, among, misses = 0, 0, Counter[tuple[str, str]]()
    for row in rows:
        right = {each.family for each in map(registry.get, (row["intent"], *row.get("also", ()))) if each}
        found = [each for _, each in ranked(row["text"], tools, encoder, runtime.folders.cache)[:FOUND]]
        picked = _by_a_model(runtime, model, row["text"], found) if model else found[0]
        among += any(each.family in right for each in found)
        if picked and picked.family in right:
            first += 1
        else:
            misses[row["intent"], picked.name if picked else "none"] += 1
    report: dict[str, Any] = {
        "phrases": len(rows),
        "tools": len(tools),
        "picked": first / len(rows),
        "found": among / len(rows),
    }
    listed = [
        {"wanted": wanted, "got": got, "count": n} for (wanted, got), n in misses.most_common(_LISTED * lists_misses)
    ]
    if as_json:
        print(json.dumps(report | {"misses": listed}))
        return 0
    print(f"{len(rows):,} model-labelled phrases, {len(tools)} tools")
    print(f"{report['found']:7.1%}  the right tool is among the {FOUND} that are found")
    print(f"{report['picked']:7.1%}  {printable(model) or 'the search'} picks it")
    for miss in listed:
        print(f"{miss['count']:7}  {miss['wanted']} as {miss['got']}")
    return 0


def _by_a_model(runtime: Runtime, model: str, text: str, found: Sequence[Capability]) -> Capability | None:
    from dwim.services.models.router import Order

    question = question_about(text, [f"{each.name}: {each.description}" for each in found])
    answer = runtime.staff.router.ask(runtime.user(current_directory()), Order("classify", question, only=model))
    return found[number - 1] if (number := answer.data["job"]) else None
