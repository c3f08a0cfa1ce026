"""Explains one program's words: its subcommands, flags and operands, and any command that it runs."""

import re
from collections import deque
from dataclasses import dataclass

from dwim.services.manuals.manual import Manual, Manuals
from dwim.services.manuals.options import Option
from dwim.services.manuals.part import Part

# Programs that run the rest of the line, and how many operands of their own come first.
_WRAPPERS = {
    **dict.fromkeys("builtin command doas env exec ionice nice nohup setsid stdbuf strace sudo time".split(), 0),
    **dict.fromkeys(("watch", "xargs"), 0),
    **dict.fromkeys("chroot flock taskset timeout".split(), 1),
}  # fmt: skip
# Even with no manual, these flags' arguments must not be taken for the command.
_WRAPPER_ARGUMENTS = {"sudo": "ugph", "doas": "u", "env": "uC", "nice": "n", "watch": "n", "xargs": "InPLdas"}
_DASHLESS = {"tar": "-", "ps": ""}  # `tar xzf`, `ps aux`: what the manual puts before each letter
_FIND_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_FIND_GRAMMAR = {
    "(": "Start a group of tests.", ")": "End the group of tests.",
    **dict.fromkeys(("!", "-not"), "True when the next test is false."),
    **dict.fromkeys(("-o", "-or"), "Or: try the next test only if the last one was false."),
    **dict.fromkeys(("-a", "-and"), "And: try the next test only if the last one was true."),
}  # fmt: skip
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)\+?=")


@dataclass(frozen=True)
class Word:
    text: str
    note: str = ""  # what the shell does to it first
    inner: tuple[Part, ...] = ()  # the substitutions in it

    @property
    def bare(self) -> str:
        return re.sub(r"""^\\|^(['"])(.*)\1$""", r"\2", self.text)


def explained(manuals: Manuals, words: list[Word]) -> list[Part]:
    parts: list[Part] = []
    left = deque(words)
    while left:  # a wrapper leaves the command that it runs
        parts += _program(manuals, left)
    return parts


def _program(manuals: Manuals, left: deque[Word]) -> list[Part]:
    first = left.popleft()
    program = first.bare.rsplit("/", 1)[-1]
    manual = manuals.of(program)
    unknown = first.note or f"There is no manual for {program} here."
    parts = [Part(first.text, manual.summary or unknown), *first.inner]
    operands, has_flags, has_verb = 0, True, False
    if program in _DASHLESS and left and left[0].text.isalpha() and manual.options:
        parts += _letters(manual, left.popleft().text, left, _DASHLESS[program], dash="")
    while left:
        word = left.popleft()
        if has_flags and word.text == "--":
            has_flags = False
            parts.append(Part("--", "Nothing after this is an option."))
        elif program == "find" and word.text in _FIND_RUNS:
            parts += _find_runs(manuals, manual, word, left)
        elif program == "find" and word.bare in _FIND_GRAMMAR:
            parts.append(Part(word.text, _FIND_GRAMMAR[word.bare]))
        elif has_flags and re.match(r"-.", word.text):
            parts += _flag(manual, word, left) + list(word.inner)
        elif program in ("env", "sudo") and (name := ASSIGNMENT.match(word.text)):
            parts += [Part(word.text, f"Set {name[1]} for this command only."), *word.inner]
        elif operands == _WRAPPERS.get(program):
            left.appendleft(word)
            break
        elif not operands and re.fullmatch(r"[a-z][\w-]*", word.text) and _has(manuals, manual, word):
            manual = manuals.of(f"{manual.name} {word.text}")
            parts.append(Part(word.text, manual.summary))
        else:
            option = manual.options.get("".join(word.text.partition("=")[:2]))
            is_verb = not operands and not has_verb and len(word.text) > 1 and word.text in manual.verbs
            has_verb |= is_verb
            meaning = option.meaning if option and (is_verb or "=" in word.text) else ""
            parts += [Part(word.text, meaning or word.note or f"An argument to {manual.name}."), *word.inner]
            operands += 1
    return parts


def _has(manuals: Manuals, manual: Manual, subcommand: Word) -> bool:
    return bool(manuals.of(f"{manual.name} {subcommand.text}").summary)


def _flag(manual: Manual, word: Word, left: deque[Word]) -> list[Part]:
    name, equals, _ = word.text.partition("=")
    option = manual.options.get(name)
    if name.startswith("--") and not option:  # GNU takes any prefix that is not ambiguous
        longer = {found for flag, found in manual.options.items() if flag.startswith(name)}
        option = longer.pop() if len(longer) == 1 else None
    if option:
        return _with_argument(word.text, option.meaning, left, bool(option.argument) and not equals)
    if name[1:].isdigit():
        return [Part(word.text, f"A number for {manual.name}.")]
    if _is_bundle(manual, word.text[1:]):
        return _letters(manual, word.text[1:], left, "-", dash="-")
    takes = len(name) == 2 and name[1] in _WRAPPER_ARGUMENTS.get(manual.name, "")
    return _with_argument(word.text, _unknown(manual), left, takes)


def _is_bundle(manual: Manual, letters: str) -> bool:
    """Programs with flags such as `-name` have no bundles: there, an unknown word is one unknown flag."""
    words = sum(bool(re.fullmatch(r"-[a-z]{3,}", flag)) for flag in manual.options)
    return f"-{letters[0]}" in manual.options and letters[0] != "-" and words * 4 < len(manual.options)


def _letters(manual: Manual, letters: str, left: deque[Word], prefix: str, dash: str) -> list[Part]:
    parts: list[Part] = []
    for at, letter in enumerate(letters):
        option = manual.options.get(prefix + letter) or Option((), "", _unknown(manual))
        rest = letters[at + 1 :]
        is_suffix = option.flags and not rest[:1].isalpha() and f"-{rest[:1]}" not in manual.options
        if dash and rest and (option.argument or is_suffix):  # `-n5`, `-i.bak`
            return [*parts, Part(dash + letter + rest, option.meaning)]
        parts += _with_argument(dash + letter, option.meaning, left, bool(option.argument))
    return parts


def _with_argument(text: str, meaning: str, left: deque[Word], takes: bool) -> list[Part]:
    if not (takes and left):
        return [Part(text, meaning)]
    argument = left.popleft()
    return [Part(f"{text} {argument.text}", meaning), *argument.inner]


def _unknown(manual: Manual) -> str:
    if manual.summary:
        return f"The manual for {manual.name} does not list this option."
    return f"An option of {manual.name}, which has no manual here."


def _find_runs(manuals: Manuals, manual: Manual, flag: Word, left: deque[Word]) -> list[Part]:
    option = manual.options.get(flag.text)
    command: list[Word] = []
    while left and left[0].bare not in (";", "+"):
        word = left.popleft()
        command.append(Word(word.text, "The path that find found.") if word.bare == "{}" else word)
    parts = [Part(flag.text, option.meaning if option else "Run a command."), *explained(manuals, command)]
    if left:
        end = left.popleft()
        how = "once for each path" if end.bare == ";" else "on many paths at once"
        parts.append(Part(end.text, f"End the command, and run it {how}."))
    return parts
