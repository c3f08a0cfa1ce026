"""Notices: what recipes, daemons and agents leave for the user."""

from dataclasses import asdict

from dwim import Column, Context, Failed, Table, Text, capability
from dwim.services.capability import fence
from dwim.services.capability.slots import Sentence
from dwim.services.system import units

_MOST_SHOWN = 20


@capability(
    "/notice the build is done",
    opens=r"(?:send|post|leave)(?: me)? a noti(?:ce|fication):? (?P<text>.+)",
    leaves_traces=True,
)
def notice(context: Context, text: Sentence) -> Text:
    """Tell the user something, on the status line and the desktop, without interrupting them."""
    if not text.strip():
        raise Failed("bad_argument", "Say what it is to tell, as in: /notice the build is done")
    with fence.around(None):
        posted = context.staff.notify(context, text)
    return Text(posted.text, note="It is on the status line, and in /notices")


@capability(
    "show my notices",
    personal=True,
    off_record=True,
    opens=r"(?:(?:list|show|read|any)(?: me)?(?: my| the| all)?(?: new)? )?noti(?:ce|fication)s\??",
)
def notices(context: Context) -> Table:
    """Read the notices that daemons, recipes and agents have left, the new ones first."""
    from dwim.services.daemons.lapsing import drop_orphaned_notices
    from dwim.services.daemons.listing import with_answers

    drop_orphaned_notices(context.staff.folders.state)
    board = context.staff.notices
    latest = board.latest(max(_MOST_SHOWN, len(board.unseen())))
    board.mark_seen(latest)
    rows = []
    for each in latest:
        shown = with_answers(each.text, context.oversight.approvals) + f" (×{each.count:,})" * (each.count > 1)
        rows.append(asdict(each) | {"mark": "" if each.is_seen else "new", "shown": shown})
    columns = (
        Column("mark", "whole", ""),
        Column("last", "time", ""),
        Column("principal", "whole", ""),
        Column("shown", "prose", ""),
    )
    return Table(columns, rows, "" if rows else "There are none. What a daemon or a recipe finds shows here")


@capability(
    "clear my notices",
    personal=True,
    off_record=True,
    opens=r"clear_notices|(?:clear|dismiss|delete|remove|empty|wipe|get rid of)(?: out| away)?(?: all(?: of)?)?"
    r"(?: my| the| those| these)?(?: old| dwim| daemon)? noti(?:ce|fication)s",
)
def clear_notices(context: Context) -> Text:
    """Take all notices off the list. A finding that still holds is not told again."""
    board = context.staff.notices
    count = len(board.latest()) if context.dry_run else board.clear()
    verb = "Would clear" if context.dry_run else "Cleared"
    return Text(f"{verb} {units.counted(count, 'notice')}." if count else "There are no notices.", {"count": count})
