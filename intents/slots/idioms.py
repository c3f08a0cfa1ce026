"""Turns of speech whose words look like a condition or a negation, and ask for nothing more."""

from dwim.intents.slots.line import Line

_IDIOMS = {
    "always": r"(?:rn|too|as well|anyways?|just in case|on (?:the |my )?screen|would you|will you)$"
    r"|^k(?= [a-z]{3})|(?<=called )again$|(?<=able )again$"
    r"|(?<=say )again$|without (?:unpacking|extracting|unzipping)(?: it| them| anything)?$"
    r"|once and for all|while you(?:'re| are) at it|"
    r"for good measure|these days$|at the mo$|for a (?:bit|while|moment|sec)$|on earth"
    r"|the (?:heck|hell)"
    r"|in-?place$|right (?:away|now)$|^no(?: no)*(?= (?:put|undo|go|take|bring|revert)\b)|or not?$"
    r"|if (?:you (?:can|could|would|please|don't mind)|possible|i may(?: ask)?|it's not too much trouble"
    r"|that's ok(?:ay)?)"
    r"|when you (?:get|have) a (?:chance|moment|sec(?:ond)?|minute)|(?<=^see )if|(?<=^check )if|if so$",
    "overwrite": r"(?:but |and )?(?:without|don't|do not) (?:overwrit(?:e|ing)|clobber(?:ing)?)(?: anything)?$",
    "keep": r"(?:but |and |while )?(?:(?:keep|leave|keeping|leaving|retaining) the files?"
    r"(?: itself| themselves| there| in place)?"
    r"|the files?(?: itself| themselves)? (?:must|should|has to|can) (?:stay|remain)"
    r"|(?:without|don't|do not|not) (?:delet|remov|eras)(?:e|ing) (?:it|them|the files?)(?: itself| themselves)?)$",
    "how": r"(?:as |to )?0*1 , 0*2(?: , 0*3)?(?: ,)?(?: and so (?:on|forth)| etc)?$",
    "branch": r"and (?:check it out|(?:switch|move|go|hop) (?:to|onto) it)$",
    "one": r"(?:but |and )?(?:keep|leav|retain)(?:e|ing)? (?:only |just )?(?:one|1"
    r"|a single)(?: copy)?(?: of each(?: ones?)?)?$",
    "format": r"(?:with no|no|without) compression$|no need to compress(?: it| them)?$",
    "names": r"(?:with(?:out)? )?nothing (?:inside|in it)$|(?:with no|without(?: any)?) (?:text|contents?)"
    r"(?: inside)?(?=$| ,)",
}
"""Each under the parameter or the word that a capability must have for it to go without saying."""


def find(line: Line) -> None:
    for parameter, pattern in _IDIOMS.items():
        for found in line.scan(pattern):
            if parameter == "names" and {"files", "folders", "directories", "ones"} & {*line.free}:
                continue  # there it says which
            if found.match[0] in ("too", "as well") and {"hidden", "dotfiles", "subfolders"} & {*line.free}:
                continue
            found.claim("idle", parameter, "" if parameter == "always" else found.match[0], soft=parameter == "always")
    if {"private", "lock"} & {*line.free}:
        for found in line.scan(
            r"so (?:that )?(?:only i|nobody (?:else|but me)|no one (?:else|but me)) (?:can|has) .*$"
        ):
            found.claim("idle", "mode", "to be private", soft=True)
    if {"everything", "contents"} & {*line.free}:
        for found in line.scan(r"(?:but|and) (?:keep|leave|not) the (?:folder|directory|dir)(?: itself)?$"):
            found.claim("idle", "files", soft=True)
