"""The words with which people lead up to a request: "oh great, could you please …". They ask for nothing."""

import re
from functools import lru_cache

from dwim.intents.lexicon import REQUEST_VERBS, verbs_with, word_set

_EXCLAMATION = (
    r"a+h+|o+h+|o{2,}h|u+h+|u+m+|e+h+|h+m+|ugh+|a+rgh+|aha|ha(?:ha)*|hey|hi|hello|yo"
    r"|(?:ok(?:ay)?|alright)(?! to )|welp|w?h?oops"
    r"|yikes|yay|wow|phew|whew|woohoo|omg|lol|dang|darn|geez|jeez|gosh|meh|btw|anyways?|actually|honestly|yeah|yep|nvm"
)
_SET_OFF_BY_A_COMMA = (
    r"(?:very |that's |all |looks |that looks |sounds )?(?:handy|useful|better|great|nice|cool|sweet|perfect"
    r"|awesome|lovely|brilliant|excellent|good|fine|neat|right)"
    r"|sorry|thanks|thank you|cheers|well|wait|hang on|no+|nope|nah|yes|sure|damn|crap|shoot|dear|god|man|dude|mate"
    r"|help(?: me(?: out)?(?: here)?)?|dwim|excuse me|pardon me"
    r"|never ?mind|my bad|on second thoughts?|by the way|one more thing|last thing|next"
    r"|(?:quick|silly|dumb|one|small|little|easy) (?:one|question|thing|favou?r|job|task|request)"
    r"|(?:just )?(?:out of curiosity|curious|wondering)"
    r"|good (?:morning|afternoon|evening)|fingers crossed|finally|now|so|also"
    r"|if (?:you (?:can|could|would|please|don't mind)|possible|convenient)"
    r"|when you (?:get|have) a (?:chance|moment|sec|minute)"
    r"|if (?:it's|it is) (?:no|not too much) trouble|if you(?: would|'d) be so (?:kind|good)"
    r"|before i forget|real quick|quick"
)
INTERJECTION = rf"(?:(?:{_EXCLAMATION})[,.!]* |(?:{_SET_OFF_BY_A_COMMA})(?:[,.!:]+| -) )"
_ALWAYS = re.compile(
    rf"(?:o+h+|a+h+|wait|hm+|ugh)(?: wait)? no+[,.!]* (?!need|more|one)|no+,? wait[,.!]+ |{INTERJECTION}"
    rf"|(?:(?:pretty )?please(?: to)?(?! note that)|pls|plz|kindly|so|go ahead and|might as well),? "
    r"|(?:may|might|can|could) i (?:kindly |please )?(?:ask|trouble|get) you to "
    r"|(?:(?:can|could|would|will) you )?(?:do (?:me|us) a (?:favou?r|solid)|be an? \w+|be so kind) and "
    r"|(?:(?:is there )?any (?:chance|way)|do you (?:think|reckon|suppose)|i don't suppose) (?:you|u) (?:could|can) "
    r"|feel free to |it(?: would|'d) be (?:\w+ ){1,2}if you(?: could| would|'d) "
    r"|would it be (?:possible|too much (?:trouble|to ask))(?: for you)? to "
    r"|(?:(?:would|could) you )?be (?:good|kind) enough to |be so good as to "
    r"|i (?:kindly|hereby) (?:ask|request) you to "
    r"|(?:i'm |i am |i was )(?:hoping|wondering (?:if|whether)) you (?:could|would|can) |help me out and "
    r"|(?:i )?(?:no (?:clue|idea)|can't (?:remember|recall)|dunno) (?=wh(?:at|ich|ere)\b[^,]*$)"
    r"|(?:i'd|i would|i should) be (?:most )?(?:grateful|obliged|glad) if you (?:could|would) "
    r"|(?:i'd|i would) (?:love|appreciate) it if you (?:could|would) |is (?:it )?possible for you to "
    r"|(?:can|could) you to |(?:can|could|would|will) (?:you|u|ya) (?!ever|already|have|really|think|know|say|be "
    r"|mind|rather|recommend)"
    r"(?:possibly |maybe |perhaps )?|(?:would|could) you be so (?:kind|good) as to ",
    re.IGNORECASE,
)
_BEFORE_A_VERB = re.compile(
    r"(?:(?:let'?s|let us|now|just|quickly|simply|(?:i'd |you'd |we'd )?better|time to|why don't you"
    r"|why not|proceed to|be so kind as to)"
    r"|(?:i|we)(?:'d| would| should)? (?:really )?(?:like|love|want|need|wish)(?: you)?(?: to)?"
    r"|(?:it )?is necessary(?: to)?|(?:i|we)(?: ask| request| need| want| would like) (?:that )?you(?: to)?"
    r"|you (?:can|may)|i wanna|(?:i )?gotta) (?=(?:just )?(?P<verb>[a-z]+) )",
    re.IGNORECASE,
)
_TO_BE_SHOWN = re.compile(
    r"(?:(?:may|might) i (?:please )?(?:see|view)|say (?:to )?me|i (?:want|need|would like) see"
    r"|i(?:'d| would) love to see|enumerate(?= (?:all|the|every)\b))(?= )",
    re.IGNORECASE,
)
_MINDING = re.compile(r"(?:(?:(?:would|do) you )?mind|how about|any chance of) (?P<root>[a-z]{2,})ing\b", re.IGNORECASE)
_IF_YOU_DID = re.compile(
    r"(?:i'd|i would|would) (?:be (?:most |very )?(?:grateful|obliged|glad)|(?:appreciate"
    r"|love) it) if you (?P<root>[a-z]{2,})ed\b",
    re.IGNORECASE,
)
_ORDERS = (REQUEST_VERBS | word_set("make share install drop bin lose toss")) - word_set(
    "see get keep look use ask backup output report process number page"
)
"""The verbs that are a request without what leads up to them."""


@lru_cache(maxsize=8)
def without_courtesy(text: str) -> str:
    while True:
        lead = _ALWAYS.match(text) or _BEFORE_A_VERB.match(text)
        verb = lead and lead.groupdict().get("verb")
        if not lead or not text[lead.end() :].strip() or (verb and verb.lower() not in _ORDERS):
            break
        text = text[lead.end() :].lstrip()
    if done := _IF_YOU_DID.match(text):
        known = [form for form in verbs_with(done["root"].lower()) if form in _ORDERS]
        return known[0] + text[done.end() :] if known else text
    if minding := _MINDING.match(text):
        root = minding["root"].lower()
        forms = (root[:-1],) * (root[-1] == root[-2] not in "ls") + (root, f"{root}e")
        known = [form for form in forms if form in _ORDERS]
        return known[0] + text[minding.end() :] if known else text
    return "show me" + text[shown.end() :] if (shown := _TO_BE_SHOWN.match(text)) else text
