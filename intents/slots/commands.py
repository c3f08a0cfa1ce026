"""Commands inside English ("run X in a pane"), and where they go: panes and SSH hosts."""

from dwim.intents.lexicon import FUNCTION_WORDS
from dwim.intents.slots.line import ANY, QUOTED, Found, Line, Mention

_PANE = r"(?:tmux )?(?:pane|split)"
_SIDES = {
    "right": "right",
    "left": "left",
    "below": "below|bottom|lower|underneath|beneath|down|downwards",
    "above": "above|top|upper|overhead",
}
_SIDE = "|".join(_SIDES.values())
_RUN = r"(?:(?:please|can you|could you) )*(?:run|start|launch|execute|send|type|enter)"
_HOST = r"(?:ssh )?(?:host|server|machine|box)"


def find(line: Line) -> None:
    words = set(line.free)
    if words & {"pane", "panes", "split"}:
        _panes(line)
    if words & {"on", "to", "into"}:
        _hosts(line)
    if line.mentions:
        for found in line.scan(
            rf"^{_RUN} (?:(?:the )?command )?(?P<x>[^\x00]+?)(?: (?:in|on|at|to|into"
            rf"|over))?(?= \x00)"
        ):
            _command(found)


def _panes(line: Line) -> None:
    article = r"(?:(?:in|into|to) )?(?:(?P<new>an? new|a separate|another|an?|new) |the (?:existing )?|that )?"
    for pattern in (
        rf"{article}{_PANE} (?:(?:on|at|to|of|in) (?:the |my )?|(?:which|that) is )?(?P<side>{_SIDE})"
        rf"(?: side| (?:this|the current) (?:one|{_PANE}))?",
        rf"{article}(?:(?P<side>{_SIDE})(?:[- ]hand)?|other|next) {_PANE}",
        rf"{article}{_PANE} (?:number )?(?P<side>\d{{1,3}})",
        rf"(?:in|into|to) (?P<new>an? new|a separate|another|an?) {_PANE}(?P<side>)",
        r"(?<=window |screen )(?:on|to) the (?P<side>right|left)(?P<new>)",
        rf"(?:on|in|at|to) the (?P<side>{_SIDE})(?:[- ]hand)? side(?P<new>)",
        rf"(?:(?:in|of|from) )?the (?:(?P<side>{_SIDE}) (?:part|half) of the (?:screen|window))(?P<new>)",
        rf"the {_PANE} of (?:the )?(?P<side>{_SIDE})(?P<new>)",
        r"(?<=terminal )(?:on|at) the (?P<side>right|left)(?P<new>)",
        r"(?:down|up) (?P<side>below|above)(?P<new>)$",
        r"(?<=, )(?P<side>below|above|left|right)(?P<new>)$",
    ):
        for found in line.scan(pattern):
            side = next((name for name, words in _SIDES.items() if found["side"] in words.split("|")), found["side"])
            mask = "a new pane" if found["new"] else "that other pane"
            found.claim("pane", side or "other" * (not found["new"]), mask)


def _hosts(line: Line) -> None:
    for found in line.scan(rf"on (?:all|every|each)(?: of)?(?: my| the)? {_HOST}(?:e?s)?$"):
        found.claim("hosts", tuple(line.around.hosts()), "on remote hosts")
    names = rf"{ANY}(?: (?:, )?(?:and|,) {ANY})*"
    for found in line.scan(rf"(?:on|to|into) (?:the )?(?P<called>{_HOST}(?:e?s)? )?(?P<x>{names})(?= \x00|$)"):
        hosts = tuple(token.text for token in found.typed("x") if token.word not in (",", "and"))
        are_hosts = FUNCTION_WORDS.isdisjoint(hosts) and (found["called"] or set(hosts) <= set(line.around.hosts()))
        if are_hosts and line.word(0) not in ("go", "cd", "move", "copy", "rename"):  # a folder may have a host's name
            found.claim("hosts", hosts, "on remote hosts")


def _command(found: Found) -> None:
    tokens = found.typed("x")
    whole_quote = tokens[0].word == QUOTED
    if whole_quote and len(tokens) > 1:  # the rest is English, and says something about how to run it
        return
    text = tokens[0].text if whole_quote else found.line.text[tokens[0].start : tokens[-1].end]
    found.line.claim(Mention("command", text, *found.span("x"), "command"))
