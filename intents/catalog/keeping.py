"""The undo store: what it holds, and how to get its space back."""

from dwim import Column, Context, Failed, Plan, Table, capability
from dwim.services.effects import trash
from dwim.services.effects.effect import Erase
from dwim.services.system import units


@capability("what's in the undo store", live=True, personal=True)
def undo_store(context: Context) -> Table:
    """List what the undo store holds, the latest first."""
    store = context.undo_store
    changes = [change for change, _ in reversed(store.held())]
    rows = [{"id": c.id, "time": c.time, "size": c.saved, "title": c.title} for c in changes]
    columns = (
        Column("id", "number", ""),
        Column("time", "time", ""),
        Column("size", "size", ""),
        Column("title", label=""),
    )
    used = units.size(sum(change.saved for change in changes))
    held = f'{used} of {units.size(store.cap)}, each kept {store.days} days · "empty the undo store" frees it'
    return Table(columns, rows, held if rows else "The undo store is empty")


def _erasures(context: Context) -> list[Erase]:
    context.undo_store.make_room()
    held = sorted(context.undo_store.held(), key=lambda entry: -entry[0].saved)
    return [
        Erase(shelf, f"undo store: {change.title}") for change, shelves in held for shelf in shelves if shelf.exists()
    ]


@capability("empty the undo store", changes=True, personal=True)
def empty_undo_store(context: Context) -> Plan:
    """Erase, for good, the files that were kept so that commands could be undone."""
    if not (erasures := _erasures(context)):
        raise Failed("nothing_matched", "The undo store is empty.")
    return Plan("Empty the undo store", erasures, ["These changes can then no longer be undone."])


@capability("free up space", changes=True, personal=True)
def free_space(context: Context) -> Plan:
    """Get back the space that the undo store and the trash hold."""
    kept = _erasures(context)
    trashed = [Erase(item.slot, f"trash: {item.slot.name}") for item in trash.contents(context.env, context.cwd)]
    places = " and ".join(["the undo store"] * bool(kept) + ["the trash"] * bool(trashed))
    if not places:
        message = 'The undo store and the trash are empty. "what\'s eating my disk" shows where the space went.'
        raise Failed("nothing_matched", message)
    return Plan(
        f"Empty {places}", [*kept, *trashed], ["The changes that put these there can then no longer be undone."]
    )
