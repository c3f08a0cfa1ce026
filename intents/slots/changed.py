"""Changed files that a bare word names. To git no files means all, so "stage utils" must not lose its object."""

from dwim.intents.lexicon import CONDITIONS, FUNCTION_WORDS, QUALITIES, stem, word_set
from dwim.intents.picks import ANY_FILES
from dwim.intents.slots.claims import Claims
from dwim.services.files.selector import Selector

_VERBS = word_set("stage unstage add remove discard revert restore reset undo")
_ANY_WORK = ANY_FILES | word_set("all everything work stuff lot files local staged unstaged uncommitted")
_NO_NAMES = FUNCTION_WORDS | CONDITIONS | QUALITIES | _ANY_WORK
_AFTER_A_NAME = ("", ",", "and", "to", "from", "for", "please", "too", "changes", "edits")
_USUAL = 9


def changed_files(claims: Claims) -> Selector:
    line, names = claims.line, dict[int, str]()
    for index in range(1, len(line.tokens)) if claims.capability.name.startswith("git_") else ():
        lead = next((at for at in range(index - 1, 0, -1) if line.word(at) not in ("the", "my", "only", "just")), 0)
        is_its_object = line.word(lead) in _VERBS or (line.is_joiner(lead) and lead - 1 in names)
        is_its_object |= line.word(lead) in ("to", "in", "on") and line.word(lead - 1) in ("changes", "edits")
        if is_its_object and line.word(index + 1) in _AFTER_A_NAME and _is_a_name(claims, index):
            names[index] = f"*{line.tokens[index].text}*"
    for index in names:
        claims.take_tokens(index, index + 1)
    return Selector(names=tuple(names.values()), one=len(names) == 1)


def _is_a_name(claims: Claims, index: int) -> bool:
    mention, word = claims.line.mention_at(index), claims.line.word(index)
    is_vague = mention is not None and mention in claims.mentions and mention.soft and mention.end == index + 1
    is_new = word.isidentifier() and word not in _NO_NAMES and claims.usual.get(stem(word), 0) < _USUAL
    return is_new and (index in claims.loose or is_vague)
