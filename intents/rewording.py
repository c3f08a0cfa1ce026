"""Turns of phrase that say what a simpler line says. They are put so before the classifier sees them."""

import re
from collections.abc import Callable

from dwim.intents.clauses import QUOTES
from dwim.intents.surroundings import WELL_KNOWN, Surroundings
from dwim.services.files.kinds import is_kind

_NEVER_IN_CODE = ("pdf", "word", "excel", "presentation", "image", "video", "audio", "installer", "archive")
_SEEKING_A_FILE = re.compile(
    r"(?i)(?:search|look)(?: (?:in |through )?(?P<before>(?:\S+ ){0,2}\S+))? for (?P<name>[\w-]+\.\w+)"
    r"(?P<after> (?:in|on|under) .+)?"
)
_SEEKING_IN_A_FOLDER = re.compile(
    rf"(?i)search (?P<folder>{'|'.join(WELL_KNOWN)}) for (?P<what>(?:pdf|png|jpe?g|mp[34]|gif)s\b.*|[a-z]+)"
)


def _without_taking(said: re.Match[str]) -> str:
    """ "Take the logs and move them" is "move the logs", but "take a backup of x and move it" is two requests."""
    return said[0] if re.match(r"an? |back |out ", said["what"]) else f"{said['verb']} {said['what']}"


def _in_two_steps(said: re.Match[str]) -> str:
    is_inside = said["inside"] or f" with {said['file']}" in said[0]
    return f"{said['first']} and then create {said['file']}" + f" in {said['folder']}/" * bool(is_inside)


def _counted_out(said: re.Match[str]) -> str:
    numbers = range(int(said["first"]), int(said["last"]) + 1)
    names = ", ".join(f"{said['stem']}{number:0{len(said['first'])}}{said['suffix']}" for number in numbers)
    return f"{said['order']} {names}" if 1 < len(numbers) <= _MOST_COUNTED else said[0]


Turns = dict[str, str | Callable[[re.Match[str]], str]]
_MOST_COUNTED = 31
_ENDINGS = {"python": "py", "markdown": "md", "text": "txt"}
_FILE = r"[\w~./-]*\.[a-z]\w*"
_SETTINGS = r"(?:[\w~./-]*\.(?:env|ya?ml|json|toml|ini|conf|cfg|properties))"
_A_NEW_FOLDER = r"an? (?:new )?(?:folder|directory) (?:called |named )?(?P<folder>[\w./-]+)"

_ABOUT_FILES: Turns = {
    rf"^(?:make|create) {_A_NEW_FOLDER},? and (?:then )?(?:put|move|stick|drop|(copy)) (.+?) "
    r"(?:in it|inside(?: it)?|(?:in )?there|(?:in)?to it)$":
        lambda said: f"{said[2] or 'move'} {said[3]} to {said['folder'].rstrip('/')}/",
    r"^(?:put|stick|drop) (.+) in(?:to)? a new (?:folder|directory) (?:called|named) ([\w./-]+)$":
        r"move \1 into a folder called \2",
    r"^(?P<order>(?:make|create) (?:the |empty )?(?:folders|directories|dirs|files)(?: called| named)?) "
    r"(?P<stem>[a-z_-]*)(?P<first>\d+)(?P<suffix>(?:\.\w+)?) (?:to|through|thru) (?P=stem)(?P<last>\d+)(?P=suffix)":
        _counted_out,
    rf"^((?:make|create) (?:a (?:new )?(?:file|script) (?:called |named )?)?)({_FILE}) and make it executable$":
        r"create an empty file called \2 and then make it executable",
    r"^(?:remove|drop|strip|take) (?:the )?(\.\w+) (?:extension |suffix )?(?:from|off) (\S+)\1$": r"rename \2\1 to \2",
    r"^((?:delete|remove|trash) all (?:the )?\w+s (?:except|but) the) last (\w+)$": r"\1 newest \2",
    r"(?<= )(folder|directory),? (?:together |along )?(?:with|and) (?:all )?(?:of )?its contents?,?(?= |$)": r"\1",
    r"(?<=the )(?:archives|images|pictures|videos|documents) (zip|png|jpe?g|gif|mp4|pdf)(?= (?:in|from|of|to) |$)":
        r"\1 files",
    r"^(move|copy) (the \w+ to (?:the |my )?\S+),? and (the \w+ to (?:the |my )?\S+)$": r"\1 \2 and then \1 \3",
    rf"^restore ({_FILE}) from (\1\.(?:bak|old|orig))$": r"copy \2 to \1 overwrite",
    r"^(?:make|create) an? (?:new |empty )?(python|markdown|text|json|yaml|csv|html) file "
    r"(?:called|named) ([\w-]+)(?= in |$)":
        lambda said: f"create a file called {said[2]}.{_ENDINGS.get(said[1].lower(), said[1].lower())}",
    r"(\ban? (?:zip|tar|archive|tarball)(?: archive| file)?) containing "
    r"(?=(?:every|all) |the (?:\w+ )?(?:files?|\w+s)\b)": r"\1 of ",
    r"^((?:find |show )?(?:anything|everything|files)) ([4-7][0-7][0-7]) (?=in |under |$)": r"\1 with mode \2 ",
    r"^(?:copy|duplicate|make a copy of) ([\w~./-]+?((?:\.tar)?\.[a-z]\w*)),? "
    r"(?:as|called|named|and (?:call|name) it) (?!well|backup|is)([\w-]+)$": r"copy \1 to \3\2",
    rf"^((?:move|copy|delete|remove|trash|stage|unstage) .+?),? (?:instead of|rather than) {_FILE},?(?= to |$)": r"\1",
    rf"^(delete|remove|trash) ({_FILE}),? but first (\w+) it(| up| (?:in)?to \S+)$": r"\3 \2\4 and then \1 \2",
    r"^what did i (?:modify|edit) (today|yesterday|(?:this|last) \w+)\??$": r"find the files modified \1",
    r"^(?:show (?:me )?what i downloaded|what did i download) (today|yesterday|(?:this|last) \w+)\??$":
        r"find the files in Downloads modified \1",
    r"^(?:show|get) (pdf|png|jpe?g|gif|mp[34]|zip)s$": r"find the \1s",
    r"^(?:make|create) an? gitignore$": "create an empty file called .gitignore",
    r"^((?:move|copy) .+ (?:to|into) the (?!current|whole)[\w-]+) (?:project|repo)$": r"\1 folder",
}  # fmt: skip
_ABOUT_TEXT: Turns = {
    rf"^(?:set|change|update|bump) (?:the )?(?:value of )?([\w-]+)(?: from \S+)? to (\S+) in ({_SETTINGS})$":
        lambda said: said[0] if said[1] in ("from", "permissions") else f"change {said[1]} to {said[2]} in {said[3]}",
    r"^rename (?:the (?:function|variable|class|method) )?([a-z_]\w*) to ([a-z_]\w*) in "
    r"(\S+\.(?:py|[jt]sx?|go|rs|java|rb|c|h|cpp|sh)|(?:all |the )+(?:python|js|ts|go|rust|java|source) files)$":
        r'replace the word "\1" with "\2" in \3',
    r"^rename ([a-z_]\w*) to ([a-z_]\w*) (?:everywhere|in the code)$": r'replace the word "\1" with "\2" everywhere',
    rf"^(?:remove|delete) the word (\w+) from ({_FILE})$": r'replace the word "\1" with nothing in \2',
    r"^remove (?!the |all |lines? |dupl|comments|blank)(\S+) from (?:the |my )?\.?gitignore$":
        r'remove the lines containing "\1" from .gitignore',
    r"^add the (\S+?)/? (?:folder|directory) to (?:the |my )?\.?gitignore$": r'add "\1/" to .gitignore',
    rf"^(?:save|write|copy|export|put) (the (?:(?:first|last) \w+ (?:lines|rows)|errors|warnings|lines .+?) "
    rf"(?:from|in|of) {_FILE}) (?:to|into|as) ({_FILE})$": r"show \1 and then save that to \2",
    r"^(?:convert|export|turn) (\S+\.(?:json|ya?ml|toml|csv)) (?:to|into) (\S+\.(json|yaml|csv))$":
        r"show \1 as \3 and then save that to \2",
    r"^((?:change|rename|set) \S+) back (?=to )": r"\1 ",
    rf"^(?:turn|switch) (on|off) ([\w-]+) in ({_SETTINGS})$":
        lambda said: f"change {said[2]} to {'true' if said[1].lower() == 'on' else 'false'} in {said[3]}",
    rf"^(?:trim|cut|shorten|truncate) ({_FILE}) (?:down )?to (?:the|its) ((?:first|last) \w+ lines)$":
        r"keep only the \2 of \1",
    r"^(?:remove|delete|drop|strip) the header(?: row| line)? (?:from|of|in) (\S+\.[ct]sv)$": r"delete line 1 of \1",
    r"^(?:count(?: the)?|how many) lines (?:without|not containing|(?:that )?do(?:n'?t| not) (?:contain|have)) "
    rf"(\S+) in ({_FILE})\??$": r"show the lines without \1 in \2",
    r"^((?:search|grep|look) for) (\w+ or \w+) (?=in )": r'\1 "\2" ',
    r"^add (\S+) to (?:the |my )?requirements$": r'add "\1" to requirements.txt',
    rf"^sort ({_FILE}(?<!\.csv))(?: alphabetically)? (?:in[- ]place|and save it)$":
        r"show \1 sorted and then save that to \1",
    r"^(?:(?:are there )?any|are there) (?:duplicates|dupes|duplicate lines) in (\S+\.(?:txt|csv|log|md))\??$"
    r"|^does (\S+\.(?:txt|csv|log|md)) have (?:any )?duplicates\??$": r"most common lines in \1\2",
    r"^how many (\w+) (?:are )?(?:there )?in (\1\.(?:csv|json))\??$": r"show \2 as a table",
    r"^(?:list|show|what are|how many) (?:the )?(?:unique|distinct|different) (?!lines|rows|values|words)(\w+) "
    r"(?:are )?in (\S+\.csv)\??$": r"most common values in the \1 column of \2",
}  # fmt: skip
_ABOUT_GIT: Turns = {
    r"^(?:update my branch (?:with|from)|bring my branch up to date with) (\S+)$": r"merge \1 into this branch",
    r"^commit (?:this|it|that) as ([\w/#.-]+(?: (?!and |then )[\w/#.-]+)+)$": r'commit with the message "\1"',
    rf"^diff of ({_FILE})$": r"show my changes to \1",
    r"^commit and push$": "commit and then push",
    r"^commit (?:all|everything): ([^\"]+)$": r'commit everything with the message "\1"',
    r"^(commit(?: [\w']+){0,4}?) (?:to|on|onto|in|into) a new branch (?:called |named )?(\S+)( with .+)?$":
        r"start a new branch called \2 and then \1\3",
    r"^(?:delete|remove) (?:the )?branches (\S+) and (\S+)$": r"delete the branch \1 and then delete the branch \2",
    r"^(commit (?:\w+ ){0,3}with (?:the |a )?message:?) (?!.* (?:and|then) )(?!of |like |that )([\w /#.-]+)$":
        r'\1 "\2"',
    r"^(?:git ?)?ignore (\S*[./]\S*)$": r'add "\1" to .gitignore',
}  # fmt: skip
_OTHERS: Turns = {
    r"(?:^|(?<=^recursively ))(?:find|list|locate)s? (?:and|&) "
    r"(?=(?:delete|remove|(?:un|de)?compress|copy|move|count|(?:un|g)?zip|archive|print|display|replace)e?s? )": "",
    r"^(?:take|grab) (?P<what>.+?),? and (?P<verb>\w+) (?:it|them|they|'?em)(?= |$)": _without_taking,
    r"^(?:save|write|store)s? (?:the|a) list of (.+) (?:to|into|as) ((?:(?:the |a )?file )?\S+)$":
        r"find \1 and then save that to \2",
    r"^(?:make|create|write|generate|build)(?: me)? an? (?:html )?report (?:of|on|about|showing) (.+)":
        r"show \1 and then make that a report",
    r"^(?P<first>(?:make|create) an? (?:new )?(?:folder|directory) (?:called |named )?(?P<folder>[\w./-]+)),? "
    r"(?:and|with) (?P<file>an? (?:new |empty )?file (?:called |named )?\S+)(?P<inside> in it| inside(?: it)?)?$":
        _in_two_steps,
    r"^check ((?:the |my )?(?:\S+\.log|(?:(?:server|app|error) )?log|logs|log files?)) for (\w+)$": r"search \1 for \2",
    r"^(?:(?:show|list|print|get)(?: me)? )?(?:the |all )*(?:lines|rows) (?:in|of|from) (\S+\.\w+) with (\S+)$":
        r"show the lines containing \2 in \1",
    r"^(?:(?:show|list|print|get)(?: me)? )?(\S+\.\w+) (?:lines|rows) (?:with|for) (\S+)$":
        r"show the lines containing \2 in \1",
    r"^how many (?:files|items|things) (?:are )?(?:there )?in(?:side)? (\S+\.(?:zip|tar|tgz|tar\.\w+|7z))\??$":
        r"list the contents of \1",
    r"\bdays (?:are )?(?:left|remaining|remain) (?:in the|in this|of the|of this|this) (year|month)\b":
        r"days until the end of the \1",
    r"\bthe current (week|month|year)\b": r"this \1",
    r"^(?:what|which) time ?zone is (?!(?:it|this|the|my) )(.+) in\??$": r"what time is it in \1",
    r"""\b(\d) ?(?:'|ft |foot |feet )(\d\d?)(?:"|'')?(?= (?:in|to) c)""": r"\1 feet \2 inches",
    r"\b(?<!fl )(?<!fluid )(?:oz|ounces?)(?= (?:in|to|into) (?:ml|millilit|cups?\b|lit[er]))": "fl oz",
}  # fmt: skip
_WRITING_IN = re.compile(
    rf"""(?i)(?:write(?= .+ in(?:to)? \S+$)|save(?= ["'])) """
    r"""(?P<text>(["']).+\2|(?!it |that |those |the )\w+) (?:in|into|to) """
    rf"(?P<file>{_FILE})"
)
_COPYING_TO_A_TWIN = re.compile(r"(?i)copy (?P<stem>[\w-]+)(?P<suffix>\.[a-z]\w*) to (?P<twin>(?P=stem)[-_\d][\w-]*)")
_WHAT_CHANGED = re.compile(r"(?i)what(?:'?s| has| have i| did i)? changed?\??")
_GIVING_TEXT = re.compile(r"(?i)(?:add|append|prepend|write|commit|replace|change|rename|search|grep|stash)\b")
_PATTERNS = [
    (re.compile(pattern, re.IGNORECASE), new)
    for pattern, new in (_OTHERS | _ABOUT_FILES | _ABOUT_TEXT | _ABOUT_GIT).items()
]


def reworded(text: str, around: Surroundings) -> str:
    holds_text = QUOTES.search(text) or _GIVING_TEXT.match(text)
    for pattern, new in _PATTERNS:
        if not holds_text or pattern.match(text):  # a turn in mid-line could be the user's own words
            text = pattern.sub(new, text, 1 if holds_text else 0)
    if (said := _WRITING_IN.fullmatch(text)) and around.exists(around.path(said["file"])):
        return f"add {said['text']} to {said['file']}"  # and not in place of all that it holds
    if (said := _COPYING_TO_A_TWIN.fullmatch(text)) and not around.exists(around.path(said["twin"])):
        return text + said["suffix"]  # "notes_backup" is no new folder
    if _WHAT_CHANGED.fullmatch(text) and around.exists(around.project() / ".git"):
        return "what is the git status"
    if not around.focus.rows:
        text = re.sub(r"(?i)^(zip|tar|pack|back) this up\b", r"\1 up this folder", text)
    if (said := _SEEKING_A_FILE.fullmatch(text)) and _is_a_file_sought(said, around):
        return f"find {said['name']}" + (f" in {said['before']}" if said["before"] else "") + (said["after"] or "")
    said = _SEEKING_IN_A_FOLDER.fullmatch(text)
    if said and re.match(r"(?:pdf|png|jpe?g|mp[34]|gif)s\b", said["what"]):
        return f"find {said['what']} in {said['folder'].title()}"
    if said and said["folder"].lower() in ("pictures", "music", "videos"):  # such files hold no text
        return f"find files with {said['what']} in the name in {said['folder'].title()}"
    return text


def _is_a_file_sought(said: re.Match[str], around: Surroundings) -> bool:
    """ "Search for console.log" and "search the Makefile for main.py" are about text."""
    place = (said["before"] or said["after"] or "").rpartition(" ")[2]
    if re.search(r"\.\w+$|(?:files?|code|logs?|scripts|sources?)$", place, re.IGNORECASE):
        return False
    folders = (around.cwd, *around.below(around.cwd)[:50])
    is_there = (around.entry(folder, said["name"]) for folder in folders)
    return any(is_kind(said["name"], kind) for kind in _NEVER_IN_CODE) or any(is_there)
