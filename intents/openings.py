"""The forms of a line that are tried against the fixed openings, such as "try COMMAND"."""

import re

from dwim.intents.clauses import blank_quotes, frame

_REMARK = re.compile(
    r"(?:(?:,|,? and(?: then)?|,? (?:just )?to| so i can) (?:show|see|tell|check|compare|let me|find out)"
    r" (?:me |know )?(?:what|how|which|whether|if|the|them|their|both)\b.*"
    r"|, (?:i|i'm|i've|it|it's|that|that's|please|pls|bad idea|thanks)\b.*"
    r"| (?:to|with) (?:my|the) (?:files|project|folder|repo|stuff)| side by side| for me| please"
    r"|,? without (?:actually |really )?(?:running|executing|changing|touching) \w+)[.?!]?$|(?<=[\w`\"'])[.?]$",
    re.IGNORECASE,
)
_ORDERS = (
    (r"^(?:(?:show|tell) me|let me see|i wonder|i want to (?:see|know)) (?=what )", ""),
    (r"^what (?:running )?(.+) (would|will) (do|change|delete|touch)$", r"what would \1 do"),
    (r"^(?:do|make|perform|give me) an? (dry[- ]run|preview|trial run) of ", "preview "),
    (
        r"^(?:preview|show(?: me)?) the effects? (?:that|which"
        r"|of) (?:running )?(.+?)(?: would have)?(?: (?:up)?on my files)?$",
        r"preview \1",
    ),
    (
        r"^(?:run|try|execute|compare) (.+ (?:and|vs) .+) in (?:(?:separate|two|different|their own) \w+|sandboxes)$",
        r"try \1",
    ),
    (r"\bwithin (?=(?:the |my )?\S+ \S+$)", "in "),
    (r"\bthe (\w+) (?:named|called) (?=\S+(?:,| run |$))", r"\1 "),
    (r"^(in(?:side)? .{1,40}?),? (?:please )?(?:run|execute) (.+)", r"run \2 \1"),
)


def opening_forms(text: str) -> list[str]:
    """The barest first, since an opening takes all the rest of the line for its value."""
    bare = frame(text).request if not re.match(r"(?i)(?:when|if|from now|teach|/)", text) else text
    while remark := _REMARK.search(blank_quotes(bare)):
        bare = bare[: remark.start()]
    for pattern, plain in _ORDERS:
        bare = re.sub(pattern, plain, bare, flags=re.IGNORECASE)
    return list(dict.fromkeys([bare, text]))
