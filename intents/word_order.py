"""Puts the verb first, then its object, then the place: "into docs, copy the PDFs" is "copy the PDFs into docs"."""

import re

from dwim.intents.patterns import lazily

_PLACE = r"(?:(?:the|my) )?(?:folder )?(?!(?:me|us|it|the|my|all|be)\b)[^\s,]+(?: folder| directory| dir)?"
_PLACING = r"move|mv|copy|cp|transfer|shift|put|extract|unpack|unzip|untar|expand|pack|zip|archive|back up|download"
_VERB = rf"{_PLACING}|delete|remove|trash|rename|compress|gzip"
_POLITELY = r"(?:,? (?:if you (?:would|could)|(?:can|could|would) you|i (?:want|need)(?: to)?))?,?"
_THINGS = r"(?:the|all|any|every|my|those|these|whichever|whatever)"
_NO_THING = (
    r"i|you|we|he|she|they|it|do|does|did|not|no|never|\w+n'?t|if|when|once|to|should|will|would|can|could|may|might"
    r"|must|how|why|what|who|said|says|then|and|after|before"
)
_A_WORD = rf"(?!(?:{_NO_THING}|{_VERB})\b)[^\s,]+"
_ORDERS = {
    rf"(?:over )?(?P<front>(?:into|onto|to|from|out of) {_PLACE}){_POLITELY} (?P<order>(?:{_VERB}) [^,]+)":
        r"\g<order> \g<front>",
    rf"(?:apart from|aside from|except(?: for)?|other than|with the exception of|leaving out) (?P<front>[^,]+)"
    rf"{_POLITELY} (?P<order>(?:{_VERB}) [^,]+)":
        r"\g<order> except \g<front>",
    rf"(?:in|under) (?P<front>{_PLACE}){_POLITELY} (?P<order>(?:move|copy|extract|unpack|unzip) [^,]+ from [^,]+)":
        r"\g<order> to \g<front>",
    rf"(?P<verb>{_PLACING}) (?:to|into|onto|at|on) (?P<front>{_PLACE}) (?P<things>{_THINGS} .+)":
        r"\g<verb> \g<things> to \g<front>",
    rf"(?P<things>{_A_WORD}(?: {_A_WORD}){{0,7}}),? (?P<verb>move|copy|shift|transfer) (?P<to>(?:to|into) {_PLACE})":
        r"\g<verb> \g<things> \g<to>",
    r"instead of (?P<old>\S+?),? (?:write|put|use) (?P<new>\S+) (?:everywhere )?(?P<where>in .+)":
        r"replace \g<old> with \g<new> \g<where>",
}  # fmt: skip
_PATTERNS = [(lazily(pattern, re.IGNORECASE), order) for pattern, order in _ORDERS.items()]


def in_the_usual_order(text: str) -> str:
    bare = re.sub(r"^(?:Into|Onto|To|From|Out) ", lambda word: word[0].lower(), text.rstrip(".!"))
    for pattern, order in _PATTERNS:
        if match := pattern.fullmatch(bare):
            return match.expand(order)
    return text
