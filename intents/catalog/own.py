"""dwim's own verbs: undo, redo, history and help."""

from typing import Literal

from dwim import Column, Context, Count, Failed, Plan, Table, capability
from dwim.intents.questions import example
from dwim.services.capability.slots import Number
from dwim.services.effects.effect import Reverses
from dwim.services.effects.reversal import Adaptation

HISTORY_ROWS = 20


@capability(
    """undo | undo that | take that back | revert the last change | put it back | oops, undo | undo change 3
    reverse what you just did | roll that back | undo the last thing | put everything back the way it was
    that was a mistake, undo it | go back to how it was | ctrl z | revert that | bring those files back
    roll back the last operation | bring back what you just deleted | undelete it | walk back your last change""",
    words="""last previous action operation step whoops before were rollback roll restore number they move "
            "rename deletion""",
    changes=True,
)
def undo(context: Context, change: Number | None = None) -> Plan:
    """Take back the latest change, or one from the history."""
    return _reverse(context, "undo", change)


@capability(
    """redo | redo that | do it again after all | reapply the change | undo the undo | redo change 3
    redo the last thing
    apply that again | put the change back in | actually redo it | bring back the change i undid
    re-apply what i undid
    step forward one change | cancel my undo | replay the undone step | reinstate the change | ctrl y""",
    words="last after action operation step undone number re-do move rename",
    changes=True,
)
def redo(context: Context, change: Number | None = None) -> Plan:
    """Apply again what was last undone."""
    return _reverse(context, "redo", change)


def _reverse(context: Context, action: Literal["undo", "redo"], number: int | None) -> Plan:
    state, journal, surprises = "applied" if action == "undo" else "undone", context.journal, []
    if number is not None:
        change = journal.change(number)
        if change is None or change.state != state:
            reason = f"is already {change.state}" if change else "does not exist"
            raise Failed("nothing_to_reverse", f"Change {number} {reason}. /history lists the changes.")
    else:
        own = journal.latest(state, context.principal, context.session) if context.conversing else None
        change = own or journal.latest(state, context.principal)
        if change is None:
            raise Failed("nothing_to_reverse", f"There is nothing to {action}.")
        if context.conversing and not own:
            surprises.append(f"This is change {change.id}, from another session.")
    if not change.reversible:
        message = f'"{change.title}" cannot be undone. For an earlier change, give its number from /history.'
        raise Failed("irreversible", message)
    fitted = Adaptation(journal.reversal(change), context.pulse)
    if fitted.surprises and not fitted.effects:
        later = "If a later change did that, reverse it first: see /history."
        message = (
            f'Nothing of "{change.title}" can be {action}ne as things are. {" ".join(fitted.surprises[:3])} {later}'
        )
        raise Failed("changed_since", message, "conflict", retryable=True)
    surprises += fitted.surprises
    reverses = Reverses(change.id, action, change.revision, surprising=bool(surprises))
    return Plan(f"{action.title()}: {change.title}", fitted.effects, surprises, reverses)


@capability(
    """what changes have you made | show the history of changes | what did you do | list what can be undone
    undo history | what has dwim changed | show the last 5 operations | your recent actions | change history
    what can i undo | which files did you move | recap what you changed
    what did you just do to my files | list your past changes | show the undo log | what have we done so far
    what did i just do | audit trail of this session | run me through your changes | let me see the undo stack
    journal of your edits""",
    words="today last journal stack previous earlier session everything applied",
    live=True,
)
def history(context: Context, count: Count = HISTORY_ROWS) -> Table:
    """List the changes that dwim has made."""
    rows = [
        {"id": c.id, "time": c.time, "title": c.title, "state": c.state if c.reversible else "cannot be undone"}
        for c in reversed(context.journal.changes(count))
    ]
    columns = (
        Column("id", "number", ""),
        Column("time", "time", ""),
        Column("title", label=""),
        Column("state", label=""),
    )
    return Table(columns, rows, '"undo N" takes back change N' if rows else "No changes yet")


@capability(
    """what can you do | help me | show me what you can do | list your commands | how do i use this | what can i ask
    what are your capabilities | how does this work | give me some examples | what do you understand
    which features do you have | i need help | what can i type here | what is dwim | how do i get started
    where do i start | is there a cheat sheet | show me the ropes | quick tour | got a manual""",
    words="first say support able options skills abilities usage shell requests good capable",
    name="help",
)
def help_(context: Context) -> Table:
    """List what dwim can do, with an example of each."""
    rows = [{"command": f"/{c.name}", "example": example(c), "description": c.description} for c in context.registry]
    return Table(
        (Column("command", label=""), Column("example", label="")), rows, "Say it your own way, or use the /command"
    )
