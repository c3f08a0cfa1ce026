"""dwim's own verbs: undo, redo, history and help."""

import inspect
from collections.abc import Sequence
from typing import Annotated, Literal

from dwim import Column, Context, Count, Failed, Plan, Table, Text, Words, __version__, capability
from dwim.intents.questions import example
from dwim.services.capability.context import HOUSEKEEPER, USER, VIEWPORTS
from dwim.services.capability.slots import Number, Period, choice
from dwim.services.config.folders import Folders
from dwim.services.effects.effect import Effect, Restore, Reverses, Trash
from dwim.services.effects.journal import Change
from dwim.services.effects.reversal import Adaptation
from dwim.services.system import units

HISTORY_ROWS, MOST_IN_A_PERIOD = 20, 1000
_NOT_THE_LATEST = "This is not the latest change."
_FIRST_SHOWN = (
    "find disk_usage trash organize search replace processes port service git_commit go convert explain undo".split()
)


_THE = r"(?:the|that|my|last)(?: last| earlier)?"
Sort = Annotated[
    Literal["deletion", "move", "copy", "edit", "mode"],
    choice(
        deletion=rf"{_THE} (?:delet\w+|rm|removal|trashing)", move=rf"{_THE} (?:move|mv|rename)",
        copy=rf"{_THE} (?:copy|cp)", edit=rf"{_THE} (?:edit|sed|replace(?:ment)?|overwrite)", mode=rf"{_THE} chmod",
    ),
]  # fmt: skip


@capability(
    "undo that",
    changes=True,
    never=r"\b(?:the|that|my)(?: last)? (?:push|pull|kill)\b|\bone before\b|\bsecond(?: to|-to-)? ?last\b"
    r"|\b(?:the|my)(?: last)? undo$",
)
def undo(context: Context, change: Number | None = None, sort: Sort | None = None) -> Plan:
    """Take back the latest change, or one from the history."""
    if change is not None or not sort:
        return reverse(context, "undo", change)
    applied = [each for each in context.journal.changes(HISTORY_ROWS) if each.state == "applied"]
    for each in applied:
        if not each.reversible or sort in _sorts(context.journal.reversal(each)):
            is_latest = each == context.journal.latest("applied", context.principal)
            return reverse(context, "undo", None) if is_latest else reverse(context, "undo", each.id, _NOT_THE_LATEST)
    return reverse(context, "undo", None, f"No recent change looks like a {sort}. This is the latest.")


def _sorts(reversal: Sequence[Effect]) -> set[str]:
    """What a change did, by what would take it back."""
    back, away = ({e.path for e in reversal if isinstance(e, kind)} for kind in (Restore, Trash))
    kinds = {effect.kind for effect in reversal}
    found = {"deletion": back - away or "create" in kinds, "edit": back & away, "copy": away}
    return {sort for sort in found if found[sort]} | kinds & {"move", "mode"}


@capability("redo that", changes=True)
def redo(context: Context, change: Number | None = None) -> Plan:
    """Apply again what was last undone."""
    return reverse(context, "redo", change)


def reverse(context: Context, action: Literal["undo", "redo"], number: int | None, doubt: str = "") -> Plan:
    """With a `doubt`, the user is asked first."""
    state, journal, surprises = "applied" if action == "undo" else "undone", context.journal, [doubt] * bool(doubt)
    asides: list[str] = []
    if number is not None:
        change = journal.change(number)
        if change is None or change.state != state:
            reason = f"is already {change.state}" if change else "does not exist"
            raise Failed("nothing_to_reverse", f"Change {number} {reason}. /history lists the changes.")
    else:
        own = journal.latest(state, context.principal, context.session) if context.conversing else None
        change = own or journal.latest(state, context.principal)
        later = _later_of_others(context, change) if action == "undo" else None
        hint = (
            f'{later.principal} has since made change {later.id}: "undo {later.id}" takes that back.' if later else ""
        )
        if change is None:
            raise Failed(
                "nothing_to_reverse", f"There is nothing {'of yours ' * bool(later)}to {action}. {hint}".rstrip()
            )
        if later:  # here, it may well be the one that was meant
            is_here = any(
                path and path.is_relative_to(context.cwd)
                for e in journal.reversal(later)
                for path in (e.needs, e.makes)
            )
            (surprises if is_here else asides).append(hint)
        since = journal.latest("applied", context.principal) if action == "redo" else None
        surprises += ["Other changes were made since this was undone."] * bool(since and since.id > change.id)
        if context.conversing and not own:
            surprises.append(f"This is change {change.id}, from another session.")
        if action == "undo" and context.last_typed and journal.latest_time() < context.last_typed[1]:
            surprises.append(f'This is from before "{context.last_typed[0][:60]}", which left nothing to undo.')
    if context.principal.startswith(VIEWPORTS):  # it takes back unasked only what it has just done itself
        surprises += [f"{change.principal} made this change."] * (change.principal != context.principal)
        surprises += ["This change is over an hour old."] * (context.now.timestamp() - change.time > 3600)
    if not change.reversible:
        why = f": {change.caveat}" * bool(change.caveat)
        message = f'"{change.title}" cannot be {action}ne{why}. For an earlier change, give its number from /history.'
        raise Failed("irreversible", message)
    fitted = Adaptation(journal.reversal(change), context.pulse)
    if fitted.surprises and not fitted.effects:
        is_erased = all("cannot come back" in surprise for surprise in fitted.surprises)
        advice = "" if is_erased else "If a later change did that, reverse it first: see /history."
        message = (
            f'Nothing of "{change.title}" can be {action}ne as things are. {" ".join(fitted.surprises[:3])} {advice}'
        )
        raise Failed("changed_since", message.rstrip(), "conflict", retryable=True)
    surprises += fitted.surprises
    reverses = Reverses(change.id, action, change.revision, surprising=bool(surprises))
    notes = [*surprises, *asides, *[f"This may not be all of it: {change.caveat}."] * bool(change.caveat)]
    return Plan(f"{action.title()}: {change.title}", fitted.effects, notes, reverses)


def _later_of_others(context: Context, own: Change | None) -> Change | None:
    """The latest that an agent or a daemon made unasked, if it came after the user's own."""
    for change in context.journal.changes(HISTORY_ROWS) if context.principal == USER else ():
        is_later = change.state == "applied" and change.revision > (own.revision if own else 0)
        if is_later and change.principal not in (USER, HOUSEKEEPER):
            return change
    return None


@capability(
    "what changes have you made", live=True, never=r"^what did (?!you|dwim|we|(?:i|u|ya|it|that|this) )\w+ change"
)
def history(context: Context, count: Count | None = None, period: Period | None = None) -> Table:
    """List the changes that dwim has made, and the typed commands that it protected, the latest first.

    Use it for what dwim has done so far, and what can be undone.
    """
    whose = None if context.principal == USER else context.principal
    rows = [
        {"id": c.id, "time": c.time, "principal": c.principal, "title": c.title, "state": _state(c), "caveat": c.caveat}
        for c in context.journal.changes(
            count or (MOST_IN_A_PERIOD if period else HISTORY_ROWS), *period or (None, None), whose
        )
    ]
    columns = (
        Column("id", "number", ""),
        Column("time", "time", ""),
        *[Column("principal", label="")] * any(row["principal"] != USER for row in rows),
        Column("title", label=""),
        Column("state", label=""),
    )
    note = (
        '"undo N" takes back change N'
        if rows
        else "No changes through dwim in that time"
        if period
        else "No changes yet"
    )
    return Table(columns, rows, note + '. For files that any program changed, ask for "recent files"' * bool(period))


@capability(
    "show me change 19",
    personal=True,
    opens=r"(?:(?:show(?: me)?|what (?:is|was|did|was in)|details (?:of|for)) |show_)?"
    r"change(?: number)? #?(?P<number>\d{1,9})"
    r"(?: do| change| touch| delete)?\??",
)
def show_change(context: Context, number: int) -> Table:
    """List the files that one change of the history touched."""
    if (found := context.journal.change(number)) is None:
        raise Failed("not_found", f"There is no change {number}. /history lists the changes.")
    back = context.journal.reversal(found)
    gone = {effect.makes for effect in back if effect.makes}
    there = {effect.needs for effect in back if effect.needs and not isinstance(effect, Restore)}
    gone, there = (there, gone) if found.state == "undone" else (gone, there)
    what = (
        dict.fromkeys(there, "made or changed")
        | dict.fromkeys(gone, "removed")
        | dict.fromkeys(gone & there, "changed")
    )
    rows = [{"path": str(path), "what": what[path]} for path in sorted(what)]
    note = f"{found.title}, by {found.principal}, {units.age(found.time, context.now)}: {_state(found)}"
    return Table((Column("path", "path", ""), Column("what", "whole", "")), rows, note)


def _state(change: Change) -> str:
    if change.state == "undone":
        return change.state
    return change.state + ", partly protected" * bool(change.caveat) if change.reversible else "cannot be undone"


@capability("what can you do", name="help")
def help_(context: Context, topic: Words = "") -> Table:
    """List what dwim can do, with an example of each; all of it, or on one topic.

    Use it for which commands, features and abilities there are.
    """
    about = {
        c: f"{c.name} {c.description} {inspect.getdoc(inspect.getmodule(c.function))}".lower() for c in context.registry
    }
    fitting = [c for c in about if topic.lower().removesuffix("s") in about[c]] or list(about)
    fitting.sort(key=lambda c: _FIRST_SHOWN.index(c.name) if c.name in _FIRST_SHOWN else len(_FIRST_SHOWN))
    rows = [{"command": f"/{c.name}", "example": example(c), "description": c.description} for c in fitting]
    note = 'Say it your own way, or use the /command. "how do I …" and "explain COMMAND" look in the manuals'
    return Table((Column("command", label=""), Column("example", label="")), rows, note)


@capability("which version of dwim is this")
def about(context: Context) -> Text:
    """Show dwim's version, and where it keeps its files."""
    folders = Folders.of(context.env)
    places = {"config": folders.config, "state": folders.state, "data": folders.data, "cache": folders.cache}
    lines = [f"dwim {__version__}", *(f"{name:<7}{context.show(path)}" for name, path in places.items())]
    return Text("\n".join(lines), {"version": __version__, **{name: str(path) for name, path in places.items()}})
