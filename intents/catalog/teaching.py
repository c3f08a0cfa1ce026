"""The user's own phrases, and what dwim has learnt from corrections."""

import re
import shutil
from dataclasses import replace

from dwim import Column, Context, Failed, Plan, Table, Text, capability
from dwim.intents.catalog.rewriting import rewrite
from dwim.intents.learning.corrections import Corrections
from dwim.intents.learning.sayings import key_of, read_sayings
from dwim.services.config.folders import Folders
from dwim.services.config.phrases import FILE

_SAID = r"""(?P<quote>["'`]?)(?P<phrase>.+?)(?P=quote)"""
_LINE = r"""(?P<mark>["'`]?)(?P<line>.+?)(?P=mark)"""
_STANDS_FOR = (
    r"""(?:,? (?:(?:then|just|you should|please) )?(?:run|do|execute|i mean"""
    r"""|(?:that|it|this) (?:means|(?:should|shall|must|is to) (?:mean|run)|stands for)|i want you to run"""
    r"""|take (?:it|that) to mean|treat (?:it|that) as)|,)"""
)


@capability(
    "when I say ship it, run git push",
    changes=True,
    opens=rf"(?:teach |(?:from now on,? )?(?:when(?:ever)?|if) i (?:say|type) ){_SAID}{_STANDS_FOR}:? {_LINE}",
    personal=True,
)
def teach(context: Context, phrase: str, line: str) -> Plan:
    """Give a command or a request a phrase of your own."""
    if not key_of(phrase) or key_of(phrase) in ("y", "yes", "n", "no", "undo"):
        raise Failed(
            "bad_argument", f'"{phrase}" cannot be a phrase, since it answers dwim\'s questions. Choose another.'
        )
    sayings = read_sayings(Folders.of(context.env).config)
    plan = _saved(context, f'Take "{key_of(phrase)}" to mean: {line}', sayings | {key_of(phrase): line})
    first, *others = (part.split()[0] for part in re.split(r" and (?:then )?(?=\S)", line))
    are_two = others and all(shutil.which(word, path=context.env.get("PATH")) for word in (first, *others))
    return (
        replace(plan, notes=(*plan.notes, 'The shell takes "and" for a word. Join commands with &&.'))
        if are_two
        else plan
    )


@capability(
    "forget the phrase ship it",
    changes=True,
    opens=rf"(?:forget_phrase|(?:forget|unlearn|delete|remove|drop)(?: about)?(?: the| my| that)?(?: custom| taught)?"
    rf"(?: (?:phrase|correction|saying)(?: called| named)?|(?P<last>)(?= (?:[\"'].+"
    rf"|\S+) phrase$))) {_SAID}(?(last) phrase)"
    r"(?: from (?:my|the|your) \w+)?",
    personal=True,
)
def forget_phrase(context: Context, phrase: str) -> Plan | Text:
    """Forget one of your phrases, or a correction."""
    folders = Folders.of(context.env)
    sayings, corrections = read_sayings(folders.config), Corrections(folders.state)
    if sayings.pop(key_of(phrase), None):
        return _saved(context, f'Forget "{key_of(phrase)}"', sayings)
    if not any(correction.text == key_of(phrase) for correction in corrections.all()):
        raise Failed("not_found", f'"{phrase}" is not one of your phrases. /phrases lists them.')
    corrections.forget(phrase)
    return Text(f'The correction of "{key_of(phrase)}" is forgotten.')


def _saved(context: Context, title: str, sayings: dict[str, str]) -> Plan:
    import yaml

    content = yaml.safe_dump({"version": 1, "phrases": sayings}, sort_keys=False, allow_unicode=True, width=1000)
    return rewrite(context, title, {Folders.of(context.env).config / FILE: content.encode()})


@capability("what phrases have i taught you", personal=True)
def phrases(context: Context) -> Table:
    """List your own phrases, and what dwim has learnt from your corrections."""
    folders = Folders.of(context.env)
    rows = [{"you say": said, "it means": line} for said, line in read_sayings(folders.config).items()]
    rows += [{"you say": c.text, "it means": c.meant or f"/{c.intent}"} for c in Corrections(folders.state).all()]
    note = '"forget the phrase …" drops one' if rows else "None yet. Try: when I say ship it, run git push"
    return Table((Column("you say"), Column("it means")), rows, note)
