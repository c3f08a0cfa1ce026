"""Graphics cards, and the models that are loaded."""

import contextlib
import time
from collections import defaultdict, deque
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from dwim import Column, Context, Failed, Table, capability
from dwim.services.capability import fence
from dwim.services.capability.results import Gauges
from dwim.services.system import units

if TYPE_CHECKING:
    from dwim.services.system.gpus import Card

_SAMPLES, _GAP_SECONDS, _MOST_PROCESSES = 60, 15, 8
_HOTTEST, _GLANCE_SECONDS = 100, 0.1
_seen: defaultdict[str, deque[tuple[float, float]]] = defaultdict(lambda: deque(maxlen=_SAMPLES))
"""Each measure's latest samples, with their times. They are taken only while somebody looks."""


@capability("how busy is the gpu", live=True)
def gpu(context: Context) -> Gauges:
    """Show each graphics card's load, memory, heat and power, who uses it, and which models are loaded."""
    from dwim.services.system import gpus

    cards = gpus.described(context)
    below = {f"{number} {card.name}": _measures(str(number), card) for number, card in enumerate(cards)}
    below |= {"processes": _processes(cards)} if cards else {"no graphics card was found": _without_a_card()}
    below["models"] = _models(context)
    rows = [{key: value for key, value in vars(card).items() if key not in ("processes", "slot")} for card in cards]
    for number, row in enumerate(rows):
        row["processes"] = [process for process in below["processes"].rows if process["card"] == number]
    return Gauges((), rows, below={title: table for title, table in below.items() if table.rows or table.note})


def _measures(key: str, card: "Card") -> Table:
    measures: dict[str, tuple[str, float, float | None]] = {}
    if card.busy is not None:
        measures["load"] = f"{card.busy:.0%}", card.busy, 1
    if card.total and card.used is not None:
        measures["memory"] = f"{units.size(card.used)} of {units.size(card.total)}", card.used, card.total
    if card.celsius is not None:
        measures["heat"] = f"{card.celsius} °C", card.celsius, _HOTTEST
    if card.watts is not None:
        measures["power"] = f"{card.watts:.0f} W", card.watts, None
    return _over_time(key, measures, "" if measures else "its driver does not report usage")


def _without_a_card() -> Table:
    import psutil

    memory, busy = psutil.virtual_memory(), psutil.cpu_percent(_GLANCE_SECONDS) / 100
    used = memory.total - memory.available
    said = f"{units.size(used)} of {units.size(memory.total)}"
    return _over_time("", {"cpu": (f"{busy:.0%}", busy, 1), "memory": (said, used, memory.total)})


def _over_time(key: str, measures: Mapping[str, tuple[str, float, float | None]], note: str = "") -> Table:
    """Each is its text, its value, and the most that it can be, if that is known."""
    rows, now = [], time.monotonic()
    for name, (text, value, most) in measures.items():
        samples = _seen[f"{key} {name}"]
        if samples and now - samples[-1][0] > _GAP_SECONDS:
            samples.clear()
        samples.append((now, value))
        values = [value for _, value in samples]
        rows.append({"name": name, "now": text, "trend": [each / (most or max(values) or 1) for each in values]})
    return Table((Column("name", "whole", ""), Column("now", "whole", ""), Column("trend", "trend", "")), rows, note)


def _processes(cards: "list[Card]") -> Table:
    import psutil

    rows: list[dict[str, Any]] = []
    for number, card in enumerate(cards):
        for pid, memory in card.processes.items():
            rows.append(row := {"card": number, "pid": pid, "user": "", "memory": memory, "name": "(not visible)"})
            with contextlib.suppress(psutil.Error):  # as from inside a container
                row |= {"user": psutil.Process(pid).username(), "name": psutil.Process(pid).name()}
    rows.sort(key=lambda row: -(row["memory"] or 0))
    columns = [
        Column("pid", "number", ""),
        Column("user", label=""),
        Column("memory", "size", ""),
        Column("name", label=""),
    ]
    more = f"and {len(rows) - _MOST_PROCESSES} more" * (len(rows) > _MOST_PROCESSES)
    return Table([Column("card", "number", "")] * (len(cards) > 1) + columns, rows[:_MOST_PROCESSES], more)


def _models(context: Context) -> Table:
    from dwim.services.models import discovery

    try:
        with fence.around(None):
            pool = context.staff.router.pool(context)
            rows = [
                {
                    "name": each.name or each.model.model,
                    "size": each.size,
                    "state": _state(each, pool.is_pinned(each.model)),
                }
                for each in pool.residents(discovery.ollamas(context))[::-1]
            ]
    except Failed as error:
        return Table((), [], str(error))
    columns = (Column("name", label=""), Column("size", "size", ""), Column("state", label=""))
    return Table(columns, rows, "" if rows else "none is loaded in Ollama or in dwim")


def _state(resident: Any, is_pinned: bool) -> str:
    share = "" if resident.on_gpu is None else f"{resident.on_gpu / (resident.size or 1):.0%} on the GPU"
    return ", ".join(filter(None, ("in use" if is_pinned else "idle", share * bool(resident.on_gpu))))
