"""Replies as Slack messages. Outside text stands only where Slack reads no markup, so it can ping nobody."""

import html
import re
from collections.abc import Sequence
from typing import Any

from dwim.services.capability.view import printable
from dwim.services.models.fitting import excerpt
from dwim.shell.remote.reply import Reply

Message = dict[str, Any]
_WIDTH, _ROWS, _LONGEST, _A_LABEL, _A_PREVIEW = 100, 40, 11_000, 75, 150
_LINK = re.compile(r"<(?:https?|mailto|tel):[^|>]*\|([^>]*)>|<(https?:[^>]*)>")


def typed(text: str, bot: str) -> str:
    """What the person wrote, before Slack made links, entities and curly quotes of it."""
    text = _LINK.sub(lambda link: link[1] or link[2] or "", re.sub(rf"<@{bot}(?:\|[^>]*)?>[:,]?", "", text)).strip()
    text = re.sub(r"(?s)^(```|`)([^`]+)\1$", r"\2", text).strip().translate(str.maketrans("“”‘’\xa0", "\"\"'' "))
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def message(text: str, buttons: Sequence[Message] = ()) -> Message:
    text = excerpt(text, _LONGEST) or "It printed nothing."
    code = {"type": "rich_text_preformatted", "elements": [{"type": "text", "text": text}]}
    blocks = [{"type": "rich_text", "elements": [code]}, *[{"type": "actions", "elements": [*buttons]}] * bool(buttons)]
    preview = html.escape(text.partition("\n")[0][:_A_PREVIEW], quote=False)
    return {"text": preview, "blocks": blocks, "parse": "none"}


def button(label: str, action: str, value: object, style: str = "") -> Message:
    text = {"type": "plain_text", "text": printable(label)[:_A_LABEL], "emoji": False}
    return {"type": "button", "text": text, "action_id": action, "value": str(value)} | (
        {"style": style} if style else {}
    )


def answer(reply: Reply) -> Message:
    """To a member's own line. Another listed member can open what waits."""
    buttons = [button(f"{n} {label}", f"pick-{n}", n) for n, label in enumerate(reply.options[:20], 1)]
    if request := reply.request:
        buttons = [button("Withdraw", "withdraw", request.number), button("Review", "review", request.number)]
    return message(reply.text(_WIDTH, _ROWS), buttons + _undoing(reply))


def under_review(reply: Reply, signature: str = "") -> Message:
    """What cannot be shown whole is approved only in a terminal."""
    text, request = reply.text(_WIDTH, _ROWS), reply.request
    if (plan := reply.outcome.plan) and reply.outcome.applied and plan.title not in text:
        text = f"{printable(plan.title)}\n{text}"
    if not request or reply.outcome.applied:
        return message(f"{text}\n{signature}".strip(), _undoing(reply))
    shown, plan = f"{request.number} {reply.outcome.approval}", reply.outcome.plan
    is_whole = len(text) <= _LONGEST and plan and len(plan.effects) <= _ROWS and text == reply.text(_WIDTH, 1 << 20)
    if request.is_proposal or not is_whole:
        return message(f"{text}\nTo approve it: dwim approve {request.number}", [button("Decline", "decline", shown)])
    return message(text, [button("Approve", "approve", shown, "primary"), button("Decline", "decline", shown)])


def _undoing(reply: Reply) -> list[Message]:
    plan, change = reply.outcome.plan, reply.outcome.change
    return [button("Undo", "undo", change)] if change and plan and plan.reversible and not plan.reverses else []
