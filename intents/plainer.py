"""The same request in plainer words, for a line that was not understood as it stands. No rewrite changes its sense."""

import re
from collections.abc import Iterable
from functools import cache

from dwim.intents.clauses import QUOTES
from dwim.intents.lexicon import FUNCTION_WORDS, NEGATIONS, REQUEST_VERBS, verbs_with, word_set
from dwim.intents.word_order import in_the_usual_order

_IDLE = (
    r"obviously|basically|literally|honestly|frankly|seriously|totally|absolutely|definitely|definitively|certainly"
    r"|completely|entirely|simply|merely|really|actually|kindly|please|pls|plz|hereby|henceforth|promptly"
    r"|immediately|swiftly|quickly|briefly|neatly|nicely|properly|carefully|precisely|presently|somehow|anyhow|tho"
    r"|though|lol|lmao|haha|omg|ugh|argh|tbh|imo|fyi|btw|asap|thx|thanks|thank you|cheers|yeah|dude|mate|bro"
    r"|real quick|real fast|right (?:now|away)|at once|straight away|without (?:further )?delay|for me|for us"
    r"|on my behalf|as well|of course|by (?:any )?chance|in fact|i (?:think|guess|reckon|believe|suppose|swear)"
    r"|at your (?:earliest )?convenience|if (?:it is|it's) (?:no|not too much) trouble"
    r"|(?<=the )very|(?<=a )(?:proper|nice|neat|quick|little|brief|handy)(?= \w)|the (?:heck|hell)|damn|bloody|freaking"
    r"|(?:that )?(?:happens?|happened) to be|in question|one after (?:another|the other)|no matter what$"
    r"|(?<=the )specified(?= \w+ [~./])|in (?:its|their) entirety|again(?=\?$)|looking like"
    r"|(?:[:;]-?[()DP]|\^\^|<3)$"
    r"|(?:like|roughly|about|around|approximately)(?= (?:\d|a (?:week|month|year)|(?:two|three|six) ))"
)
_LYING = (
    r"(?:tucked|stashed|squirrel+ed|hidden|filed) away|(?:lying|laying|sitting|floating|hanging|kicking|knocking)"
    r" (?:a?round|about|out)|buried|lurking|hiding|sitting|living|lives?|rotting|festering|piling up|piled up|situated"
    r"|stored|kept|held|housed|contained|residing|(?:that |which )?(?:landed|ended up|showed up|turned up|arrived)"
    r"|(?:some|any)where|over|down"
)
_DOING = r"i (?:request|require|ask for)|perform|carry out|proceed (?:to|with)|make|do|effect"
_DEEDS = {
    "(?:removal|deletion|erasure)": "remove", "compression": "compress", "extraction": "extract", "creation": "create",
    "installation": "install", "replacement": "replace", "conversion": "convert", "termination": "terminate",
    "duplication": "copy", "relocation": "move", "restoration": "restore",
}  # fmt: skip
_SAME = {
    rf"(?<!\bi )(?<!\bto )(?:{_LYING}) (in|inside|under|within|on(?= my| the))": r"\1",
    r"(?:clogging|cluttering|hogging|filling|bloating|littering"
    r"|crowding)(?: up)?(?= my | the | [~/]|(?-i: [A-Z]))": "in",
    r"by means of|with the (?:help|aid) of|by way of|making use of|via(?= \w+$)": "with",
    r"(?:dates?|dating|stem(?:ming)?|originat(?:e|ing)) (from)": r"\1",
    r"(?:whose|with(?: the)?|bearing the|having the) (?:process )?(?:identifier|id"
    r"|pid)(?: number)?(?: is)?(?= \d)": "pid",
    r"under the name(?: of)?|bearing the name|by the name of|goes by": "named",
    r"(?:that|which) (?:were|was|(?:have|has) been|got)(?= (?:last )?(?:modif|chang|edit|creat|updat|touch))": "",
    r"did i (?:touch|edit|change|modify|work on)": "were modified",
    r"i(?:'ve| have| was)?(?: been)? (?:messing|fiddling|tinkering|playing"
    r"|messed|fiddled) (?:around )?with": "modified",
    r"(?:with)?in (?:these|those) files": "in those",
    r"(?:each|every) one of|each and every(?: one of)?|every single(?: one of)?": "all",
    r"(?:whatever|everything|all that|what) ((?!i |you )[\w-]+) owns": r"everything owned by \1",
    r"the (?:aforementioned|aforesaid|above-mentioned|above|said) (?:files|items|entries)": "those",
    r"^# ?of": "number of",
    r"^s/([\w-]+)/([\w-]+)/g?(?= in )": r"replace \1 with \2",
    r"(?:like |about )?(?:\d|two|three|four|five|several|many) times(?: over)?(?= in |,|$)": "twice",
    r"preceding|foregoing": "previous",
    r"^keep what you (?:just )?(?:showed|listed|printed)(?: me)?": "save that",
    r"(?<=one )big(?= \S+\.\w+$)": "",
    r"both(?= \S+ and )|(?<=and )yes,?|regenerable": "",
    r"line ending": "line endings",
    r"(?<=all )what(?= i )": "that",
    r"(?:and )?if (?:it|there|they)[\w ]* (?:exists?|already|there),? (?:then )?(?:overwrite"
    r"|replace)(?: it)?$": "overwrite",
    r"(?:and )?(?:name|call) (?:the result|it|him)(?= \S+\.\w+\.?$)": "to",
    r"(the \S+ (?:folder|directory))'s (?:files|contents)": r"the files in \1",
    r"(an? (?:copy|backup|duplicate|zip)) from(?= \S+(?: file)?$)": r"\1 of",
    r"(?:matching|match) whole words(?: only)?": "whole words",
    r"^i(?:'m| am) after(?= the | my | an? )": "find",
    r"(?<!\bme )(?<!see )(?<!know )(?<!\bof )(?<!\bto )(?<!and )(?<!show )(?<!list )(?<![,.?] )(?<= )what"
    r"(?= (?:is|are|was|were|has|have) )": "that",
    r"(?:make|do)(?: an?)? (?:copy|duplicate) (?:from|of) (\S+) (?:with|under)(?: the)? name": r"copy \1 to",
    r"([a-z]{2,})\+([a-z]\w+)": r"\1 and \2",
    r"(?<=, )(\S+(?: \S+){0,2}) (?:excepted|excluded|aside|(?:can |should |must )?stays?)$": r"except \1",
    r"([\w.]+)->([\w.]+)": r"\1 to \2",
    r"the latter(?= \w)": "the last",
    r"and (?:give|show) me (?:just |only )?the(?= top \d+$)": "",
    r"either(?= in .* or )": "",
    r"(?:along|together) with(?= \S+\.\w+)": "and",
    r"and also in": "and",
    r"this project's(?= \w+ (?:folder|directory))": "the",
    r"(?:turns?|shows?) up(?= in)": "appear",
    r"if there(?:'s| is) one(?: there)?(?: already)?,? (?:just )?overwrite(?: it)?": "overwrite",
    r"^point me (?:to|at)": "find",
    r"the last couple": "the last two",
    r"(?:which|that) (?:have|has) more (?:of|than)(?= \d+ (?:days|weeks|months|years))": "older than",
    r"(older|newer|bigger|larger|smaller)(?= \d)": r"\1 than",
    r"over (to|into|onto)": r"\1",
    r"(?:but )?(?:only )?(?:as|where it(?: is|'s)) an? (?:whole|complete|separate|entire) word"
    r"(?: only)?": "whole words",
    r"(?:in|with) (?:its|the|my) (?:default |usual |associated )?(?:viewer|editor|app|application|program)": "",
    r"^(?:crack|pop|bust) open": "extract",
    r"^(?:state|indicate|specify|present|provide|furnish|supply|disclose|enumerate|itemi[sz]e|grab|fetch|say|remind"
    r"|inform|advise)(?: to)? (?:me|us)(?: with| of| about)?": "show me",
    r"^(?:state|indicate|specify|present|provide|furnish|disclose|enumerate|itemi[sz]e|identify)": "show",
    r"^(?:produce|prepare|establish|construct|effect) (?=an? )(an?)": r"make \1",
    r"^(?:run|do|perform|carry out|conduct) an? (\w+ (?:check|search|scan))": r"\1",
    **{rf"^(?:{_DOING}) (?:the|an?) {noun} of": verb for noun, verb in _DEEDS.items()},
    r"^(\S+(?: \S+){0,3}?) (?:should|shall|must|is to) (?:from now (?:on )?)?be (?:named|called)": r"rename \1 to",
    r"^(?:displace|transport|convey|carry)": "move",
    r"^render": "make",
    r"(?:but )?(?:only )?(?:if|provided(?: that)?|as long as) they(?: are|'re)"
    r"(?= (?:(?:old|new|bigg|larg|small)er|empty|over|under)\b)": "that are",
    r"even if (?:(?:it|they|one) (?:already )?exists?(?: already)?"
    r"|(?:that|it) (?:overwrites|replaces) (?:it|the (?:existing|old) (?:one|file)))$": "overwrite",
    r"^rather than \w+ing(?: it| them)?(?: around)?,|(?:rather than|instead of) \w+ing (?:it|them)$": "",
    r"as a precaution|just in case|to be (?:safe|on the safe side)": "",
    r"(an? (?:archive|zip|tarball) (?:named|called) \S+) (?:containing|holding|with)": r"\1 of",
    r"^((?:un)?stage) the (?:whole )?lot": r"\1 everything",
    r"only the hidden": "the hidden",
    r"(?:while )?(?:retaining|keeping) the files? (?:itself|themselves)$": "",
    r"(?:whichever|whatever) ((?:\w+ )?files(?: in \S+)?) are(?: there)?": r"the \1 that are",
    r"more ((?:old|new|bigg|larg|small)er)": r"\1",
    r"(after|before|under|inside) of": r"\1",
    r"apart of|with the exception of": "except",
    r"rid from": "rid of",
    r"most (\w+est)": r"\1",
    r"((?:old|new|bigg|larg|small)er) (?:as|that|then)(?= \d)": r"\1 than",
    r"hidden (?:entries|files|ones|items) included": "including hidden files",
    r"only (?:when|if) (?:it )?is (?:an? )?whole word": "whole words",
    r"^apply (\w+) compression to": r"\1",
    r"(?:that|which) its name": "whose name",
    r"but keeps": "but keep",
    r"(?:of|in|from) (?:the month of (\w+)|(?!(?:last|this|next|the|a|one|each|that) )(\w+) month)": r"from \1\2",
    r"(?:till|until|unto)(?= the folder | [~/])": "to",
    r"(?<=back )2|2(?= [~/])": "to",
    r"(?<=change )no\.?(?= \d)": "",
    r"(?:only )?(?:the non-conflicting changes|what (?:doesn'?t|does not) conflict)": "the changes without conflicts",
    r"(?<=from )(line \d+) (?:until|till)": r"\1 to",
    r"^(?:could|can) (the .+) be (changed|set) to (\S+?)\??$": r"set \1 to \3",
    r"2(?= \S+[./]\S*$)": "to",
    r"from (?:each other|one another)": "",
    r"(?<=for )the (?:expression|wording|character string|sequence)(?= \x01)": "",
    r"all over(?! the place)": "in",
    r"a (?:bunch|load|ton|lot) of|(?:loads|tons|lots) of": "",
    r"^(?:obtain|acquire|procure)": "get",
    r"^(\S+(?: \S+){0,3}?) (?:should|shall|must|is to) (?:receive|get|have|take"
    r"|be given) the (?:new )?name": r"rename \1 to",
    r"^(?:give|assign) (\S+(?: \S+){0,3}?) the (?:new )?name": r"rename \1 to",
}  # fmt: skip
_WISHED = (
    r"(?:i|we)(?:'d| would| should)? (?:really )?(?:like|love|want|need|wish|require|ask"
    r"|request)(?: to have| for| that)?"
    r"|(?:may|can|could|might) (?:i|we) (?:have|get)|have|get|let|see (?:to it )?that|(?:make sure|ensure)(?: that)?"
    r"|(?:it(?: would|'d)|would) be (?:great|nice|good|helpful|lovely) (?:if|to have)"
    r"|(?:i'd|i would|i should) (?:be (?:most |very )?(?:grateful|obliged|glad)|appreciate it|like it) if"
)
_TO_BE = (
    r"(?:shall|should|must|ought to|(?:is|are|has|have|needs?) to) (?:all |now "
    r"|also )?(?:be|get)|needs?|(?:can|may) (?:all |now )?be"
)
_DONE = r"(?P<verb>\w+ed|made|put|set|run|shown|sent|thrown|taken|written|undone|split|shut|built|given)\b(?P<rest>.*)"
_PASSIVES = (
    re.compile(rf"(?:{_WISHED}) (?P<what>.+?) (?:(?:to|could|would) be |be |were |is |are |gets? )?{_DONE}", re.I),
    re.compile(rf"(?P<what>.+?) (?:{_TO_BE}) {_DONE}", re.IGNORECASE),
)
_ASKED_POLITELY = re.compile(r"(?i)^(?:could|can|might) (?!you )(.+?) please be (\w+ed\b.*?)\??$")
_IRREGULAR = {
    "made": "make", "shown": "show", "sent": "send", "thrown": "throw", "taken": "take", "written": "write",
    "undone": "undo", "built": "build", "given": "give",
}  # fmt: skip
_VERBS = REQUEST_VERBS | word_set("install shut throw unstage bin lowercase uppercase reboot reload dedupe pack")
_CHOOSING = word_set("change edit update create add save open download modify use call name own")
"""Done to files, these may as well say which files are meant: "I want the files changed today"."""
_NO_THING = NEGATIONS | word_set(
    "i you we he she if whether why when what which who how been maybe perhaps nobody none said"
)
_DETERMINERS = word_set("the a an my our all every each any this that these those it them they everything")


def plainer(text: str) -> str:
    """Text in quotes stays as it is."""
    quotes = QUOTES.findall(text)
    masked = _ASKED_POLITELY.sub(r"\1 should be \2", QUOTES.sub("\x01", text))
    for pattern, new in _patterns():
        masked = pattern.sub(new, masked).strip(" ,")
    masked = _in_the_active(re.sub(r" +(?=[ ,?]|\.$)|,(?= *[,?]| *\.$)", "", masked))
    if len(quotes) < 2:  # or they might change places
        masked = in_the_usual_order(masked)
    if masked.count("\x01") != len(quotes):
        return text
    return re.sub("\x01", lambda _: quotes.pop(0), masked)


def keeps_its_values(values: Iterable[str], text: str, plain: str) -> bool:
    """Whether each stands between the same words in both lines. If not, a word of it may have been taken for idle."""
    gone = set(re.findall(r"\w+", text.lower())) - set(re.findall(r"\w+", plain.lower()))
    for value in values:
        match = re.search(rf"(?:(\w+),? )?(?<!\w){re.escape(value.lower())}(?!\w)(?:,? (\w+))?", text.lower())
        if not match or not gone.isdisjoint(match.groups()):
            return False
    return True


@cache
def _patterns() -> list[tuple[re.Pattern[str], str]]:
    return [
        (re.compile(rf"(?<!\S)(?:{old})(?![^\s,;?!.]|\.\S)", re.IGNORECASE), new)
        for old, new in {_IDLE: "", **_SAME}.items()
    ]


def _in_the_active(text: str) -> str:
    """ "The logs are to be zipped" is "zip the logs"."""
    for pattern in _PASSIVES:
        if match := pattern.fullmatch(text):
            what, verb = match["what"], _root(match["verb"].lower())
            first, *_ = words = what.lower().split()
            is_a_thing = (first in _DETERMINERS or first not in FUNCTION_WORDS) and _NO_THING.isdisjoint(words)
            is_bare = match.end("what") + 1 == match.start("verb")
            is_asked = text.endswith("?") and pattern is not _PASSIVES[0]
            if (
                verb
                and is_a_thing
                and not (is_asked or "," in what or "n't" in what or (is_bare and verb in _CHOOSING))
            ):
                return f"{verb} {'them' if first == 'they' else what}{match['rest']}"
    return text


def _root(participle: str) -> str | None:
    forms = (_IRREGULAR.get(participle), *verbs_with(participle.removesuffix("ed")))
    return next((form for form in forms if form in _VERBS), None)
