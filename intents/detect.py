"""Shell or English? Decided from the line's shape, what the shell can run and which files exist. No model."""

import re
from functools import cache
from typing import TYPE_CHECKING

from dwim.intents.lexicon import COMMON_WORDS, FUNCTION_WORDS, REQUEST_VERBS, WORDLIKE_PROGRAMS
from dwim.intents.spelling import Speller
from dwim.intents.surroundings import Surroundings

if TYPE_CHECKING:
    from tree_sitter import Parser

_LOOKED_AT = 2000
_WORD = re.compile(r"""(?:\w'\w|\\.|"(?:\\.|[^"\\])*"|'[^']*'|“[^”]*”|`[^`']*[`']|\$\([^)]*\)|[^\s|&;<>])+|[|&;<>]+""")
_PLAIN = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*[,.?!:]?")
_SHELL_START = re.compile(r"""[\w.\[\]-]+\+?=|[./~$\\#{\[:<>%^*-]|[\w.-]+/\S*(?:\s|$)|\d[<>]|[\w-]+ ?\(\)""")
_KEYWORDS = {"for", "while", "until", "if", "case", "select", "function"}
_PROSE_TAKERS = {"echo", "printf", "print", "say", "cowsay", "figlet", "logger", "wall", "notify-send", "banner"}
_WRAPPERS = {"sudo", "doas", "env", "nohup", "nice", "time", "watch", "exec", "xargs", "timeout", "command"}
_PATH_TAKERS = set("""find cat ls du df head tail less more sort file stat wc rm rmdir mv cp diff tree open unzip
    tar cd uniq split view chmod ln""".split())
"""Their bare arguments are files, so a word that is no file is a sign of English."""
_NO_ARGUMENTS = set("""free top who uptime pwd date clear history w users ps reset sync last exit yes help
    true false hostname times wait""".split())
_NAME_TAKERS = {"mkdir", "touch", "grep", "rg", "ag", "man", "which", "type", "alias", "whatis", "whereis", "tldr"}
_SUBCOMMAND_WORDS = {"up", "all", "off", "on", "do", "then", "if", "a", "i", "am", "in", "out", "so", "at", "as", "it"}
"""Function words that real commands take too: `docker compose up`, `make all`, `ip a`, `npm i`, `git am`."""


@cache
def _parser() -> "Parser":
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


def _parses(text: str) -> bool:
    return not _parser().parse(text.encode(errors="replace")).root_node.has_error


def is_command(text: str, around: Surroundings, english: Speller) -> bool:
    text = text.strip()
    if text in around.worked:
        return True
    words = _WORD.findall(text[:_LOOKED_AT].partition("\n")[0])
    if not words:
        return bool(text)
    head = words[0]
    if head in _KEYWORDS and (re.search(r"[;\n]\s*(?:do|then)\b|\besac\b|\(\(|\{|; *end\b", text) or "\n" in text):
        return True
    if head in _KEYWORDS and (head != "for" or len(words) > 2) and re.match(r"\w+ (?:\w+ in |\[|! )", text):
        return not _is_prose(words[3:], 2)
    if head.startswith("("):
        return _parses(text) and not _is_prose(words, 2)
    arguments = _first_arguments(words[1:])
    if _SHELL_START.match(head) or not _PLAIN.fullmatch(head):
        symbols = not any(character.isalnum() for character in head) and not head.isascii()
        starts_as_shell = bool(re.match(r"[\w.\[\]-]+\+?=|[.~$#\\]|/\S+/", head)) and not head[0].isdigit()
        needed = 4 if starts_as_shell else 1 if head[0].isdigit() or "." in head else 2
        return head[0] == "#" or not (symbols or _is_prose(arguments, needed) or _counts_things(head, arguments))
    if head in around.commands or (head in _PROSE_TAKERS and head != "print"):
        return head in _PROSE_TAKERS or not (_is_english_word(head, english) and _is_prose(arguments, 1))
    more = words[1 + len(arguments) :]
    if not arguments and more:
        return True  # a flag or an operator straight after the program
    if around.can_run(head):
        return _installed(head, arguments, more, around, english)
    return _not_installed(head, arguments, more, around, english)


def _first_arguments(words: list[str]) -> list[str]:
    """Up to the first flag or operator."""
    ends = (index for index, word in enumerate(words) if re.match(r"--?\w|--$|[|&;]|[<>]+$|\+[a-z%]", word))
    end = next(ends, len(words))
    comparison = words[end : end + 1] in ([">"], ["<"]) and re.match(r"\d+ ?[kmg]", " ".join(words[end + 1 :]).lower())
    return words if comparison and end else words[:end]


def _plain(words: list[str]) -> list[str]:
    return [word.lower().replace("’", "'").rstrip(",.?!:") for word in words if _PLAIN.fullmatch(word)]


def _is_prose(words: list[str], needed: int) -> bool:
    return sum(word in FUNCTION_WORDS for word in _plain(words)) >= needed


def _counts_things(head: str, arguments: list[str]) -> bool:
    return head.isdigit() and bool(_plain(arguments))


def _is_english_word(word: str, english: Speller) -> bool:
    return word in english.words or word.removesuffix("s") in english.words or word.endswith("ly")


def _installed(head: str, arguments: list[str], more: list[str], around: Surroundings, english: Speller) -> bool:
    if head in _WRAPPERS and arguments and (around.can_run(arguments[0]) or not _plain(arguments[:1])):
        return arguments[0] not in FUNCTION_WORDS or not _is_prose(arguments[1:], 1)
    if [head, *arguments] in (["who", "am", "i"], ["who", "am", "I"]) or head in ("ssh", "adb"):
        return not _is_prose(arguments[:1], 1)
    if head in _NAME_TAKERS and arguments[:1] != ["for"] and len(arguments) < 3:
        return not (_is_prose(arguments[:1], 1) and _plain(arguments[1:]) and head != "mkdir")
    words = [word for word in _plain(arguments) if not around.entry(around.cwd, word) or word in FUNCTION_WORDS]
    strong = [word for word in words if word in FUNCTION_WORDS and word not in _SUBCOMMAND_WORDS]
    weak = [word for word in words if word in _SUBCOMMAND_WORDS]
    nouns = [word for word in words if word not in FUNCTION_WORDS and _is_english_word(english.correct(word), english)]
    wordlike = head in WORDLIKE_PROGRAMS or head in _PATH_TAKERS or head in english.words and head != "git"
    evidence = 2 * len(strong) + len(weak) + (len(nouns) if wordlike else 0.34 * len(nouns))
    if arguments and arguments[-1].endswith("?") and words:
        evidence += 1
    if head in _PATH_TAKERS | _NO_ARGUMENTS | {"kill", "zip"} and not more and words:
        lone_typo = head in ("cd", "ls", "rm", "rmdir", "cat", "mv", "cp", "chmod", "ln", "tar") and not strong + weak
        fine = head in ("help", "ps", "last", "yes", "date", "zip") and not strong and (len(words) < 2 or head == "yes")
        if head == "zip" and len(arguments) == 1 or (head == "ps" and not nouns):
            fine = head == "ps"
        return lone_typo and len(nouns) < 3 and "files" not in nouns[1:] or fine
    if head in ("find", "zip") and len(arguments) == 1 and not more and "/" not in arguments[0]:
        return head == "find" and bool(re.match(r"[$`~*]|\.+$", arguments[0]) or around.entry(around.cwd, arguments[0]))
    if head == "go" and arguments[:1] in (["up"], ["home"], ["back"], ["in"]):
        return False
    if head == "make" and len(arguments) > 1 and {"executable", "folder", "directory", "dir"} & set(words):
        return False
    if more:
        return evidence < 4
    return evidence < (2 if strong else 3) if wordlike else evidence < 2.6 and arguments[:1] not in (["is"], ["the"])


def _not_installed(head: str, arguments: list[str], more: list[str], around: Surroundings, english: Speller) -> bool:
    """A line shaped like a command goes to the shell, whose own "command not found" is the right answer."""
    word = _plain([head])[0]
    if head in WORDLIKE_PROGRAMS - {"print", "see", "compare", "display", "rename", "link", "install", "say", "play"}:
        return _installed(head, arguments, more, around, english)
    if word in FUNCTION_WORDS or head != head.rstrip(",?!:") or not head.isascii():
        return False
    plain = _plain(arguments)
    nouns = sum(_is_english_word(other, english) for other in plain if other not in FUNCTION_WORDS)
    if _is_english_word(word, english):
        with_expression = head in WORDLIKE_PROGRAMS and not plain and any(a[0] in "'\"" for a in arguments[:1])
        return with_expression or (bool(more) and not plain and word not in REQUEST_VERBS - WORDLIKE_PROGRAMS)
    mended = english.correct(word)
    if mended != word and arguments and not more and mended in COMMON_WORDS | FUNCTION_WORDS and len(word) > 2:
        return not (plain or mended in REQUEST_VERBS - WORDLIKE_PROGRAMS)
    strong = sum(other in FUNCTION_WORDS - _SUBCOMMAND_WORDS for other in plain)
    weak = sum(other in _SUBCOMMAND_WORDS for other in plain)
    about_files = any(other in ("files", "folders", "directories", "file", "folder") for other in plain)
    evidence = 2 * strong + weak + 0.5 * nouns + 1.5 * about_files + head[0].isupper() * bool(plain)
    evidence += len(plain) > 4
    return evidence < (4 if more else 2)
