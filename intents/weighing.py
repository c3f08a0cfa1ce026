"""Weighs a line that could be a command or English: its first word, its arguments, and which of them are files."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from dwim.intents.detect import EVERYDAY, PROSE_TAKERS
from dwim.intents.lexicon import COMMON_WORDS, FUNCTION_WORDS, REQUEST_VERBS, WORDLIKE_PROGRAMS, unswapped, word_set
from dwim.intents.shorthand import SHORT_FORMS
from dwim.intents.surroundings import Surroundings
from dwim.services.terminal import syntax

if TYPE_CHECKING:
    from dwim.intents.spelling import Speller

_LOOKED_AT = 2000
_WORD = re.compile(r"""(?:\w'\w|\\.|"(?:\\.|[^"\\])*"|'[^']*'|“[^”]*”|`[^`']*[`']|\$\([^)]*\)|[^\s|&;<>])+|[|&;<>]+""")
_PLAIN = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*[,.?!:]?")
_FLAG_OR_OPERATOR = re.compile(r"--?\w|--$|[|&;]|[<>]+$|\+[%'\"]")
_ASSIGNMENT_OR_PATH = re.compile(r"[\w.\[\]-]+\+?=|[.~$\\]|/\S+/")
_KEYWORDS = {"for", "while", "until", "if", "case", "select", "function", "begin"}

_WRAPPERS = word_set("sudo doas env nohup nice time watch exec xargs timeout command")
_PATH_TAKERS = word_set(
    "find du df head tail less more sort file stat wc diff tree open unzip uniq split view strip sum"
)
"""Their bare arguments are files, so a word that is no file is a sign of English."""
_NO_ARGUMENTS = word_set(
    "free top who uptime pwd clear history w users reset sync true false times wait kill zip date local "
    "login sleep info htop pstree uname whoami"
)
_NAME_TAKERS = word_set("mkdir touch grep rg ag man type alias whatis whereis tldr")
_GIT_COMMANDS = word_set(
    "add commit push pull merge rebase reset checkout switch stash clone fetch rm mv tag restore revert"
)
_RARELY_MEANT = word_set("print see edit compose compare display rename link install play write look task enable")
"""Often installed, and far more often English."""
_WELL_KNOWN = word_set("""
    docker podman npm pnpm node python python3 pip java ruby perl php gcc tmux ssh curl wget nginx helm kubectl vim
    apt mysql redis postgres pytest rsync sudo systemctl journalctl crontab jq tldr http https terraform aws gh poetry
    ip rg fd ag bat fzf cal k gcloud az doctl nerdctl nmcli rails rustup ollama heroku flutter ufw conda uv minikube
    vagrant flyctl fly vercel netlify firebase pyenv rbenv nvm asdf mise dotnet composer gem mvn gradle deno bun npx
    pacman dnf yum zypper apk snap flatpak nix zfs zpool btrfs virsh lxc incus wg tailscale hg svn jj ansible pulumi oc
    dwim
""")
"""Words of the catalogue's phrases that start commands, even where they are not installed."""
_NO_SUBCOMMANDS = word_set(
    "time test read set hash host watch type source split join sort head tail cut paste diff convert mount patch"
)
_SUM = re.compile(r"(?=.*\d.*[-+*/^%×÷x].*\d)[-+*/^%×÷x().,\d\s]+[=?]*|\(?(?:sqrt|sin|cos|log)\([-+*/^().\d\s]+")
_ABOUT_A_COMMAND = re.compile(
    r"(?:try|preview|dry[- ]?run|simulate|explain|in sandbox) .+|(?:run|execute) .* sandbox(?: \S+)?", re.I
)
_DOCUMENT = re.compile(
    r"[^/$=]*\.(?!(?:sh|py|pl|rb|js|exe|bin|run|bash|zsh|out|php|appimage)$)[a-z][a-z0-9]{1,4}[,:]?", re.IGNORECASE
)
_COINED = re.compile(
    r"\w+-(?:protect|compress|escape)|unteach|untrack|deinstall|inflate|yeet|\w{3,}ify|[\w-]+(?:en|de)code|un-?(?:tar|b64|base64|hex|bzip2?|archive|gzip)|untrash|goto|un(?:escape|wrap)|upcase|downcase|alphabeti[sz]e|evaluate|trunc|mkfile|sqrt|(?:un|de|re)-[a-z]\w+|\w+count|pretty-?\w+|sha(?:1|256|512)|md5|[a-z-]+['’]s"
)
_NO_SUCH_USE = re.compile(
    r"(?:mysql|ssh) (?:logs|errors|processes)"
    r"|set (?:owner|group|mode|permissions|perms) \S+ (?:on|for|of) \S+"
    r"|hash \S+\.[a-z]\w{1,3}|help (?:on|with|about|for) \w+|https? (?:status|headers?|code) (?:of|for|from) \S+"
    r"|hash \S+ (?:using|with) \w+|which \w+ (?:am|do) i \w+"
    r"|(?:ssh|helm|docker|pip|npm) (?:wants|needs) [^-|<>;&]+|host \S+ locally(?: on \d+)?|(?:bz2|gz"
    r"|zst) compress \S+|dir structure|env dump|route list|dirs [a-z]{2,} [^|<>;&]+|tmux panes?(?: [a-z]+)?"
    r"|(?:halt|reboot|shutdown) (?:container|service|sandbox) \S+"
)
"""A program's name, and then what that program never takes."""
_WHAT_A_NAME_HAS = word_set(
    "service svc container ctr process processes daemon package branch errors logs journal value definition"
)
_DAEMONS = word_set("nginx redis postgres sshd apache2 haproxy mysqld")
"""They take flags, and no subcommand."""
_SUBCOMMANDS = REQUEST_VERBS | word_set(
    "install login logout init new dev test help info config version status deploy serve"
)
_PREFIXES = word_set("pre post non per un re")
_ADVERB = re.compile(r"[a-z]{3,}(?:[^p]ly)|today|yesterday")
_JOINTS = {"em": "them", "n": "and", "w/": "with", "w/o": "without", "teh": "the", "outta": "from"}
_SUBCOMMAND_WORDS = word_set("up all off on do then if a i am in out so at it")
"""Function words that real commands take too: `docker compose up`, `make all`, `ip a`, `npm i`, `git am`."""


def reads_as_a_command(text: str, around: Surroundings, speller: "Callable[[], Speller]") -> bool:
    words = _WORD.findall(text[:_LOOKED_AT].partition("\n")[0])
    if not words:
        return True
    if _SUM.fullmatch(re.sub(r"^(?:calc|eval|math):? ", "", text) if not around.can_run(words[0]) else text) or (
        _ABOUT_A_COMMAND.fullmatch(text[:_LOOKED_AT]) and not around.can_run(words[0])
    ):
        return False
    if words[0] in _KEYWORDS and re.search(r"[;\n]\s*(?:do|then|end)\b|\besac\b|\(\(|\{|\n", text):
        return True
    if words[0] in _KEYWORDS and re.match(r"\w+ (?:\w+ in |\[|! |true\b|read\b|test\b)", text):
        return _function_words(words[3:]) < 2
    if re.fullmatch(
        r"# ?of [^#]+ in \S+|(?:size|sizes) (?:per|by) \w+|[ugoa]*[-+][rwx]+ (?:on|for|to) .+"
        r"|[\w-]+\.(?:sh|py) [ugoa]*\+x|[\w.+-]+ (?:ver|verison|versoin)|s/[^/]+/[^/]*/g? in \S+",
        text[:_LOOKED_AT],
    ):
        return False
    if words[0].startswith("("):
        return not _function_words(words) or (syntax.parses(text) and _function_words(words) < 2)
    line = _Line(words, around, speller)
    return line.is_command() and not (line.starts_with_a_value() or line.is_prose_after_no_program())


def is_a_program(word: str, around: Surroundings) -> bool:
    """Here, or on many a machine."""
    return word in _WELL_KNOWN | {"yarn", "cargo", "make"} or around.can_run(word)


def _plain(words: list[str]) -> list[str]:
    plain = (w.lower().replace("’", "'").rstrip(",.?!:") for w in words if _PLAIN.fullmatch(w) or w in ("w/", "w/o"))
    return [_JOINTS.get(word, word) for word in plain]


def _function_words(words: list[str]) -> int:
    return sum(word in FUNCTION_WORDS for word in _plain(words))


@dataclass
class _Line:
    """What counts is the start: the first word, and its arguments up to the first flag or operator."""

    words: list[str]
    around: Surroundings
    speller: "Callable[[], Speller]"

    @property
    def english(self) -> "Speller":
        return self.speller()

    def starts_with_a_value(self) -> bool:
        """A folder, a document, a number, a mode or a port is no program, so the words after it are no arguments."""
        head, around = self.head.rstrip(",:"), self.around
        if self.has_syntax or re.search(r"[$`=(]", head) or not (self.arguments or self.head.endswith("?")):
            return False
        is_a_value = (
            re.fullmatch(r"[:l]?\d[-\d./:]*|[ugoa]*[-+][rwx]+|[a-z]{2,}(?:[/+][a-z]{2,})+\?", head, re.IGNORECASE)
            or (_DOCUMENT.fullmatch(head) and around.entry(around.cwd, head))
            or ("/" in head and around.is_folder(around.path(head)))
        )
        return bool(is_a_value) and not around.can_run(head)

    def is_prose_after_no_program(self) -> bool:
        """As a command it could only fail, so one good sign of English is enough."""
        head, first = self.head, "".join(self.arguments[:1])
        if head in _DAEMONS and self.nouns and not (self.has_syntax or head in self.around.commands):
            return True
        if (
            head in _WELL_KNOWN | _KEYWORDS | (PROSE_TAKERS - {"say"})
            or not re.match(r"[A-Za-z][\w/+'’-]*$", head)
            or len(self.words) < 2
        ):
            return False
        is_prose: object
        if self.has_syntax:  # "Zoom has frozen; could you end it"
            operators = {word for word in self.words if _FLAG_OR_OPERATOR.match(word)}
            is_prose = (operators == {";"} and _function_words(self.arguments) and _function_words(self.words) > 2) or (
                self._is_english(head.lower()) and not self._has_flags_or_pipes
            )
            is_prose = is_prose or (
                first in FUNCTION_WORDS - _SUBCOMMAND_WORDS and self.around.can_run(self.arguments[-1])
            )
        elif "/" in head:  # "min/max of column 4"
            is_prose = _function_words(self.arguments) + len(self.nouns) and not self.around.entry(
                self.around.cwd, head.partition("/")[0]
            )
        else:
            is_prose = (
                head.lower() in SHORT_FORMS
                or _COINED.fullmatch(head.lower())
                or self.words[-1].endswith("?")
                or (first == "files" and bool(_function_words(self.arguments)))
                or (first in _WHAT_A_NAME_HAS and len(self.nouns) == len(self.arguments) and not self._is_a_slip)
                or (self._is_a_compound(head.lower()) and first not in _SUBCOMMANDS)
                or (len(self.nouns) == len(self.arguments) > 1 and _SUBCOMMANDS.isdisjoint(self.nouns))
                or (first in REQUEST_VERBS and self.words[-1] in ("it", "that", "them", "those"))
                or (head == "say" and first in FUNCTION_WORDS)
                or self._is_a_noun_phrase()
                or self._is_abbreviated()
            )
        return bool(is_prose) and not self.around.can_run(head)

    @property
    def _is_a_slip(self) -> bool:
        return any(is_a_program(word, self.around) for word in unswapped(self.head))

    def _is_abbreviated(self) -> bool:
        """As "brkn links" is: each word is one of dwim's or short for one, or else a file."""
        head, written_out = self.head, self.english.written_out
        if written_out(head) == head or is_a_program(written_out(head), self.around):
            return False
        others = (word for word in self.arguments if word not in self.files and not re.match("https?://", word))
        return all(
            (word in self.english.words or self._is_english(written_out(word))) and word not in _SUBCOMMANDS
            for word in others
        )

    def _is_a_compound(self, word: str) -> bool:
        """As "per-core" and "force-kill" are, and "ssh-add" is not."""
        parts = word.split("-")
        are_english = (part in _PREFIXES or part.isdigit() or self._is_english(part) for part in parts)
        return len(parts) > 1 and all(are_english) and not is_a_program(parts[0], self.around)

    def _is_a_noun_phrase(self) -> bool:
        """As in "redis container logs" and "timeout in app.log": dwim's words, with no subcommand among them."""
        plain, around = _plain(self.arguments), self.around
        if (
            self.head in WORDLIKE_PROGRAMS - {"open"}
            or around.can_run(self.head)
            or not _SUBCOMMANDS.isdisjoint(plain[:2])
        ):
            return False
        if self._is_a_slip:
            return False
        things = self.files or [word for word in self.arguments if re.match(r"https?://|~/|.*\.[a-z]{2,4}$", word)]
        joints = sum(word in ("in", "of", "on", "for", "to", "from", "and", "or") for word in plain)
        has_commas = any(word.endswith(",") for word in self.arguments[:-1])
        if any(word in SHORT_FORMS and len(word) > 3 for word in plain):
            return True
        if self.head.isupper() and self.nouns:
            return True
        return len(self.arguments) > 1 and len(self.nouns) + bool(things) + joints + has_commas > 1

    @property
    def _has_flags_or_pipes(self) -> bool:
        """Other than a sign of size, as in "photos >8mb"."""
        rest = " ".join(self.words[1:]).lower()
        return any(
            map(
                _FLAG_OR_OPERATOR.match,
                re.sub(r"[<>] ?\d+ ?[kmg]i?b?\b|(?<= )-[a-z]{3,}(?= (?:to|at|on|out) )", "", rest).split(),
            )
        )

    def is_command(self) -> bool:
        head, arguments = self.head, self.arguments
        second = "".join(self.words[1:2])
        if head not in PROSE_TAKERS and not head.startswith("#"):
            if "→" in arguments or self.words[len(arguments) : len(arguments) + 2] == ["-", ">"]:
                return False  # the shell would read "a -> b" as "empty the file b"
            is_an_arrow = self.words[len(arguments)].endswith("-") and self.words[len(arguments) + 1 :][:1] == [">"]
            if is_an_arrow and not self.around.can_run(head):
                return False
            if head in REQUEST_VERBS and re.fullmatch(r":\d+" if head == "kill" else r"#\d+", second):
                return False
            if arguments and not self.has_syntax and re.fullmatch(r"[a-z]{3,}\?|please|pls", arguments[-1]):
                return head in _NAME_TAKERS | EVERYDAY and len(arguments) == 1
        if (head == "ip" and "".join(self.words[2:3]) in ("of", "for")) or (
            head == "let" and "=" not in "".join(self.words)
        ):
            return False
        if [head, *arguments[:2]] == ["cut", "a", "branch"] or (
            second in ("line", "lines")
            and re.match(r"\d", "".join(arguments[1:2]))
            and re.search("[./]", head)
            and not self.around.can_run(head)
        ):
            return False
        if re.fullmatch(r"ssh \S+(?:,| and| then|, then) (?:run|do) .+|rm branch \S+", " ".join(self.words)):
            return bool(self.around.entry(self.around.cwd, second))
        if _NO_SUCH_USE.fullmatch(" ".join(self.words)) and (
            head in ("hash", "host") or not self.around.entry(self.around.cwd, second)
        ):
            return False
        if head == "base64" and second in ("encode", "decode"):
            return False
        if re.fullmatch(r"\*\.\w+ [0-7]{3}", " ".join(self.words)):
            return False
        if not _PLAIN.fullmatch(head):
            return self._starts_with_no_word()
        if (head == "ssh" and second in ("to", "into", "pane", "panes")) or (
            head in ("mkdir", "touch") and second in ("called", "named")
        ):
            return False
        if len(self.words) == 1 and head not in REQUEST_VERBS and self.around.is_folder(self.around.cwd / head):
            return True  # autocd
        if head in EVERYDAY and arguments and all(self.around.entry(self.around.cwd, word) for word in arguments):
            return True  # a file may be called "a"
        if (head == "repeat" and second.isdigit() and self.around.can_run("".join(self.words[2:3]))) or (
            head == "set" and ";" in self.words and any(word.startswith("$") for word in self.words)
        ):
            return True
        if head == "git" and second in _GIT_COMMANDS:
            return True
        if head in PROSE_TAKERS or (not arguments and self.has_syntax):
            return True
        if head in self.around.commands:
            return not (_function_words(arguments) and self._is_english(head))
        if (
            head in ("zip", "link", "install", "rename", "compare")
            and self.files
            and len(arguments) > 1 + (head in ("rename", "compare"))
            and not _function_words(arguments)
            and (not self.nouns or (head == "zip" and len(self.files) >= len(arguments) - 1))
        ):
            return True
        if (
            head in ("clear", "read")
            and len(self.files) == len(arguments) == 1
            and "." in second
            and not self.has_syntax
        ):
            return False
        if [head, *arguments] == ["last", "reboot"] or (
            head == "unzip" and self.around.entry(self.around.cwd, f"{second}.zip")
        ):
            return len(arguments) == 1
        if head in _RARELY_MEANT or not (head in WORDLIKE_PROGRAMS | _WELL_KNOWN or self.around.can_run(head)):
            return self._starts_with_no_program()
        return self._starts_with_a_program()

    @property
    def head(self) -> str:
        return self.words[0]

    @cached_property
    def arguments(self) -> list[str]:
        rest = self.words[1:]
        for index, word in enumerate(rest):
            following = rest[index + 1 : index + 3]
            is_and = word == "&" and len(_plain(following)) == 2 and not self.around.can_run(following[0])
            is_size = word in "<>" and index and re.match(r"\d+ ?[kmg]", " ".join(following).lower())
            if _FLAG_OR_OPERATOR.match(word) and not (is_and or is_size):
                return rest[:index]
        return rest

    @property
    def has_syntax(self) -> bool:
        return len(self.words) > 1 + len(self.arguments)

    @cached_property
    def files(self) -> list[str]:
        return [word for word in self.arguments if "*" in word or self.around.entry(self.around.cwd, word)]

    @cached_property
    def unexplained(self) -> list[str]:
        """The bare words that are not files here."""
        around = self.around
        return [w for w in _plain(self.arguments) if w in FUNCTION_WORDS or not around.entry(around.cwd, w)]

    @cached_property
    def strong(self) -> int:
        joints = sum(word in FUNCTION_WORDS and word not in _SUBCOMMAND_WORDS for word in self.unexplained)
        return joints + any(_ADVERB.fullmatch(word) and word in self.english.words for word in self.unexplained[1:])

    @cached_property
    def weak(self) -> int:
        return sum(word in _SUBCOMMAND_WORDS for word in self.unexplained)

    @cached_property
    def nouns(self) -> list[str]:
        others = (word for word in self.unexplained[:12] if word not in FUNCTION_WORDS)
        return [word for word in others if self._is_english(word) or self.english.correct(word) != word]

    def _is_english(self, word: str) -> bool:
        word = SHORT_FORMS.get(word, word)
        return word in self.english.usual or word.removesuffix("s") in self.english.usual or word.endswith("ly")

    def _starts_with_no_word(self) -> bool:
        head = self.head
        if not (head.isascii() or any(character.isalnum() for character in head)):
            return False  # emoji
        if (
            re.match(r"[-$]?\d(?![\w.]*[></])", head)
            and head != "7z"
            and _plain(self.arguments)
            and not self.has_syntax
            and not self.around.can_run(head)
        ):
            return False  # "5 biggest files", "70kg in lb"
        is_named = (
            _DOCUMENT.fullmatch(head)
            or re.match(r"https?://", head)
            or (self.around.entry(self.around.cwd, head) and self.nouns)
        )
        if (
            is_named
            and not self.has_syntax
            and (self.nouns or _function_words(self.arguments))
            and not self.around.can_run(head)
        ):
            return False  # "notes.txt line count"
        needed = 4 if _ASSIGNMENT_OR_PATH.match(head) else 1 if "." in head else 2
        if head.isalnum() and "".join(self.arguments[:1]) in ("the", "my", "those") and not self.has_syntax:
            return False  # "bzip2 the logs"
        if not (re.search(r"[=$]|\.sh$", head) or self.has_syntax or self.around.can_run(head)):
            needed = min(needed, 3)
        return head[0] == "#" or _function_words(self.arguments) < needed

    def _starts_with_a_program(self) -> bool:
        head, arguments, around = self.head, self.arguments, self.around
        first = arguments[0].lower() if arguments else ""
        if not arguments or [head, first, *_plain(arguments[1:])] == ["who", "am", "i"]:
            return True
        if (
            head in _WRAPPERS
            and first not in FUNCTION_WORDS
            and not _DOCUMENT.fullmatch(first)
            and (around.can_run(arguments[0]) or not _plain([first]))
        ):
            return True
        if head in _NAME_TAKERS and first != "for" and len(arguments) < 3:
            return head == "mkdir" or not (first in FUNCTION_WORDS and _plain(arguments[1:]))
        if head == "which":
            return len(arguments) == 1 or all(map(around.can_run, arguments)) or not (self.nouns or self.strong)
        if head in ("find", "zip") and len(arguments) == 1 and not self.has_syntax:
            is_path = re.match(r"[$`~*\"']|\.+$|.*/", first) or around.entry(around.cwd, first)
            return head == "find" and bool(is_path)
        if head == "find" and re.match(r"\.\.?$|[./~]*/", first) and not self.strong:
            return True
        if self.unexplained and not self.has_syntax:
            if head in _PATH_TAKERS | _NO_ARGUMENTS or (head == "last" and self.nouns):
                return False
            if head in EVERYDAY:
                wordy = len(self.unexplained) > 1 and (len(self.nouns) > 2 or "files" in self.nouns[1:])
                return not (self.strong + self.weak or wordy)
        return not self._reads_as_a_sentence(first)

    def _reads_as_a_sentence(self, first: str) -> bool:
        head, arguments = self.head, self.arguments
        if (
            first in ("files", "scripts", "headers")
            and len(arguments) > 1
            and not self.has_syntax
            and not self.around.entry(self.around.cwd, first)
        ):
            return True  # "python files changed today"
        if head == "watch" and _DOCUMENT.fullmatch(first):
            return True
        if head in _WELL_KNOWN and _plain(arguments[:2]) in (["container", "logs"], ["service", "logs"]):
            return len(arguments) == 2
        if head == "go" and first in ("up", "home", "back", "in"):
            return True
        if head == "make" and len(arguments) > 1 and not self.has_syntax:
            qualities = {"executable", "runnable", "folder", "directory", "dir", "private", "read-only", "readonly"}
            is_about_a_file = first in ("a", "it", "sure") or (
                re.search(r"[./]|^\d{3}", first)
                and "=" not in first
                and any(w.endswith("able") or w in ("say", "use", "exec", "empty") for w in self.nouns)
            )
            if _DOCUMENT.fullmatch(first) and self.files and self.nouns and _SUBCOMMANDS.isdisjoint(self.nouns):
                return True
            if any(word.endswith(("writable", "writeable", "readable")) for word in self.unexplained):
                return True
            is_about_a_file = is_about_a_file or (arguments[-2] in ("on", "of") and arguments[-1] in self.files)
            if qualities & {*self.unexplained} or is_about_a_file:
                return True
        if head in _NO_SUBCOMMANDS and first in FUNCTION_WORDS and len(first) > 1 and not self.has_syntax:
            return True
        if (
            head in ("read", "host", "kill")
            and len(arguments) > 1
            and {"pane", "port", "process"} & {*self.unexplained}
        ):
            return True
        if first in FUNCTION_WORDS - _SUBCOMMAND_WORDS and len(arguments) > 1 and not self.has_syntax:
            return True
        if head == "time" and not self.has_syntax and _plain([first]) and not is_a_program(first, self.around):
            return True
        if len(self.unexplained) < 3 and not (self.strong or self.weak):
            return False
        wordlike = head in WORDLIKE_PROGRAMS | _PATH_TAKERS or (
            head in self.english.usual and head not in _WELL_KNOWN | {"git"}
        )
        punctuated = bool(self.unexplained) and any(re.search(r"[a-z\"'][,.?]$", word) for word in arguments)
        evidence = 2 * self.strong + self.weak + punctuated + len(self.nouns) * (1 if wordlike else 0.34)
        if head in _WRAPPERS and first not in FUNCTION_WORDS and self.strong + self.weak and not self.has_syntax:
            return True  # what it would wrap cannot run
        if self.has_syntax or head in ("ssh", "adb"):
            return evidence >= 4
        return evidence >= ((2 if self.strong else 3) if wordlike else 2 if head == "git" else 2.6)

    def _starts_with_no_program(self) -> bool:
        """A line shaped like a command goes to the shell, whose own "command not found" is the right answer."""
        head, arguments = self.head, self.arguments
        word, plain = _plain([head])[0], _plain(arguments)
        if word in FUNCTION_WORDS or head != head.rstrip(",?!:") or not head.isascii():
            return False
        if self._is_english(word) or (word in self.english.words and not self.has_syntax):
            expression = head == "rename" and bool(arguments) and bool(re.match(r"['\"]?[sy]\W", arguments[0]))
            return expression or (self.has_syntax and not plain and word not in REQUEST_VERBS - WORDLIKE_PROGRAMS)
        mended = self.english.correct(word)
        if (
            mended in COMMON_WORDS | FUNCTION_WORDS
            and not self.has_syntax
            and mended not in WORDLIKE_PROGRAMS - {"help", "find"}
        ):
            is_verb = mended in REQUEST_VERBS | {"help"} and len(word) > 3
            if plain or (is_verb and (arguments or sorted(mended) == sorted(word))):
                return False
        if (
            mended != word
            and len(word) > 4
            and mended not in _WELL_KNOWN
            and not self.has_syntax
            and not self.around.can_run(mended)
        ):
            return False
        if mended in _RARELY_MEANT and mended != word and arguments and not self.has_syntax:
            return False
        third_person = word.endswith("s") and len(word) > 4 and self.around.can_run(word[:-1])
        about_files = any(other in ("files", "folders", "directories", "file", "folder") for other in plain)
        capital = head.istitle() and (bool(plain) or self.words[-1].endswith("."))
        evidence = 2 * self.strong + self.weak + 0.5 * len(self.nouns) + (len(plain) > 4)
        evidence += word.endswith(("est", "ing", "ed")) + 1.5 * bool(
            {"usage", "count", "address", "listing"} & {*plain}
        )
        evidence += 1.5 * (about_files + capital + third_person)
        return evidence < (4 if self.has_syntax else 2)
