"""Notices: what recipes, daemons and agents leave for the user."""

from dataclasses import asdict

from dwim import Column, Context, Failed, Table, Text, capability
from dwim.services.capability import fence
from dwim.services.capability.slots import Sentence

_MOST_SHOWN = 20


@capability("/notice the build is done", opens=r"(?:send|post|leave)(?: me)? a noti(?:ce|fication):? (?P<text>.+)")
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
    board = context.staff.notices
    latest = board.latest(max(_MOST_SHOWN, len(board.unseen())))
    board.mark_seen(latest)
    rows = [
        asdict(each)
        | {"mark": "" if each.is_seen else "new", "shown": each.text + f" (×{each.count:,})" * (each.count > 1)}
        for each in latest
    ]
    columns = (
        Column("mark", "whole", ""),
        Column("last", "time", ""),
        Column("principal", "whole", ""),
        Column("shown", "prose", ""),
    )
    return Table(columns, rows, "" if rows else "There are none. What a daemon or a recipe finds shows here")
