"""What the syntax of a line shows at once, with nothing expanded and no file read."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from dwim.services.terminal import syntax

if TYPE_CHECKING:
    from tree_sitter import Node

LONGEST_LINE = 100_000
BECOMING_ROOT = frozenset({"sudo", "doas", "su", "pkexec", "run0"})
SHELLS = frozenset({"sh", "bash", "dash", "zsh", "fish"})
ELSEWHERE = re.compile(r"/dev/(?!shm/)|/proc/|/sys/")
_WRAPPERS = {
    **dict.fromkeys("command builtin exec nohup noglob nocorrect and or not busybox setsid repeat".split(), ""),
    "env": "-u", "nice": "-n", "ionice": "-c -n", "stdbuf": "", "time": "-f -o", "timeout": "-s -k",
    "sudo": "-u -g -C -D -p", "doas": "-u", "pkexec": "", "run0": "-u",
}  # fmt: skip
"""Each with the options that take a word of their own."""
_ALWAYS = frozenset("rm unlink rmdir mv cp install tee truncate dd chmod chown chgrp rsync shred".split())
_WITH_OPTION = {
    "sed": r"-[A-Za-z]*i|--in-place", "perl": r"-[0-9alnpw]*i", "sort": r"-[A-Za-z]*o|--output",
    "ln": r"-[a-zT]*f|--force",
    "curl": r"-[A-Za-z]*[oO]$|--output|--remote-name", "wget": r"-[a-z]*O|--output-document", "find": r"-delete$",
}  # fmt: skip
_HARMLESS_IN_GIT = frozenset(
    """add am apply archive bisect blame cat-file cherry-pick clone commit config describe diff fetch format-patch gc
    grep help init log ls-files ls-remote ls-tree merge mv pull push rebase reflog remote rev-list rev-parse revert
    shortlog show status submodule tag version worktree""".split()
)
_IN_GIT = {
    "branch": r"-[a-z]*[dD]|--delete",
    "stash": "drop|clear",
    "switch": r"-f|--force$|--discard",
    "reset": "--hard",
}
_REMOTE = frozenset("ssh autossh mosh telnet su chroot nsenter tmux screen nix-shell".split())
_ENGINES = frozenset(
    "docker docker-compose podman nerdctl kubectl oc lxc incus distrobox toolbox vagrant machinectl gcloud".split()
)
_ENTERING = frozenset("run exec attach enter shell ssh rsh debug".split())
_ROUGHLY_DESTRUCTIVE = re.compile(
    rf"(?<![\w.-])(?:{'|'.join(_ALWAYS)}|sed -i|perl -p?i|git (?:reset|clean|restore|checkout))\b|-delete\b"
    r"|(?<![>=-])>(?![>&]| ?/dev/)"
)
"""For a line that the parser cannot follow."""
_CHANGING_OTHERWISE = frozenset("mkdir touch ln tar unzip gzip gunzip zip patch".split())
_CHANGING_IN_GIT = frozenset(
    "add am apply cherry-pick commit merge mv pull push rebase reset revert stash switch tag".split()
)
_NESTING, _DEEPEST = re.compile(r"\beval\b| -c "), 20
_INTERPRETER = re.compile(r"(?:python|perl|ruby|node)[\d.]*|source|\.")


def nodes(root: "Node") -> Iterator["Node"]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)


def text_of(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def expand_aliases(command: str, aliases: Mapping[str, str]) -> str:
    for name, meaning in aliases.items() if "\2" in "".join(aliases) else ():
        if name.endswith("\2"):  # zsh's global ones, which stand anywhere
            pattern = rf"""('[^']*'|"[^"]*")|(?<![^\s;&|]){re.escape(name[:-1])}(?![^\s;&|])"""
            command = re.sub(pattern, lambda match, meaning=meaning: match[1] or meaning, command)  # type: ignore[misc]
    if not any(word in aliases for word in re.findall(r"[^\s;&|()`]+", command)):
        return command
    data, names = command.encode(errors="surrogateescape"), []
    for node in nodes(syntax.parse(command)):
        if node.type == "command_name":
            names.append(node)
            while aliases.get(text_of(names[-1]), "").endswith(" ") and (following := names[-1].next_named_sibling):
                names.append(following)  # as after alias sudo='sudo '
    for node in sorted(names, key=lambda node: -node.start_byte):
        if (name := text_of(node)) in aliases:
            inner = expand_aliases(aliases[name], {other: aliases[other] for other in aliases if other != name})
            data = data[: node.start_byte] + os.fsencode(inner) + data[node.end_byte :]
    return os.fsdecode(data)


def unwrap(words: Sequence[str]) -> tuple[list[str], Sequence[str]]:
    """The wrappers and assignments at the front, and the command that they run."""
    front, at = [], 0
    while at < len(words) and ((name := os.path.basename(words[at])) in _WRAPPERS or re.match(r"\w+=", words[at])):
        front.append(name if name in _WRAPPERS else words[at])
        at += 1
        while at < len(words) and re.match(r"-|[\d.]+[smhd]?$", words[at]):
            if name == "command" and words[at] in ("-v", "-V"):
                return front, ()
            at += 1 + (words[at] in _WRAPPERS.get(name, "").split())
    return front, words[at:]


def git_command(arguments: Sequence[str]) -> int:
    """Where git's own options end."""
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        at += 1 + (arguments[at] in ("-C", "-c", "--git-dir", "--work-tree"))
    return at


def destroys(words: Sequence[str]) -> bool:
    """Whether this command may destroy or overwrite files."""
    if not (words := unwrap(words)[1]):
        return False
    name, arguments = os.path.basename(words[0]), words[1:]
    if name == "git":
        verb, *rest = arguments[git_command(arguments) :] or ["help"]
        if verb == "checkout" and rest[:1] == ["-b"]:
            return False
        return verb not in _HARMLESS_IN_GIT and (verb not in _IN_GIT or any(re.match(_IN_GIT[verb], w) for w in rest))
    if name in ("find", "xargs") and any(
        (name == "xargs" or word.startswith(("-exec", "-ok"))) and destroys(words[at + 1 : at + 9])
        for at, word in enumerate(words[:200])
    ):
        return True
    if inner := inner_line(words):
        return len(_NESTING.findall(inner)) > _DEEPEST or glance(inner) == "destroys"
    return name in _ALWAYS or (name in _WITH_OPTION and any(re.match(_WITH_OPTION[name], word) for word in arguments))


def inner_line(words: Sequence[str]) -> str:
    """What `eval` or `sh -c` is given to run."""
    if words[0] == "eval":
        return " ".join(words[1:])
    flags = (at for at, word in enumerate(words[:-1]) if re.fullmatch(r"-[a-z]*c", word))
    return next((words[at + 1] for at in flags), "") if os.path.basename(words[0]) in SHELLS | {"su"} else ""


def script_of(words: Sequence[str]) -> str | None:
    """The file that the command runs, if it names one."""
    if not (words := unwrap(words)[1]):
        return None
    name = os.path.basename(words[0])
    if name in SHELLS or _INTERPRETER.fullmatch(name):
        return None if {"-m", "-c", "-e"} & {*words} else next((w for w in words[1:] if not w.startswith("-")), None)
    return words[0] if "/" in words[0] else None


def overwrites(redirect: "Node") -> bool:
    operator = next((child.type for child in redirect.children if not child.is_named), "")
    target = redirect.child_by_field_name("destination")
    if target is None or target.type in ("number", "process_substitution") or ELSEWHERE.match(text_of(target)):
        return False
    return operator in (">", ">|", "&>", ">&")


def glance(command: str) -> Literal["destroys", "script"] | None:
    """Give it the line with its aliases expanded."""
    found: Literal["script"] | None = None
    root = syntax.parse(command[:LONGEST_LINE])
    if root.has_error and _ROUGHLY_DESTRUCTIVE.search(command):
        return "destroys"
    for node in nodes(root):
        if node.type == "file_redirect" and overwrites(node):
            return "destroys"
        if node.type == "command":
            words = _words(node)
            if destroys(words) or re.fullmatch(r"\$\{?\w+\}?", "".join(unwrap(words)[1][:1])):
                return "destroys"
            found = found or ("script" if script_of(words) else None)
    return found


def git_verb(words: Sequence[str]) -> str:
    is_git = bool(words) and os.path.basename(words[0]) == "git"
    return "".join(words[1:][git_command(words[1:]) :][:1]) if is_git else ""


def changes_something(command: str) -> bool:
    """Whether an `undo` right after it would be meant for it."""
    commands = (
        unwrap(_words(node))[1] for node in nodes(syntax.parse(command[:LONGEST_LINE])) if node.type == "command"
    )
    return any(
        words and (destroys(words) or words[0] in _CHANGING_OTHERWISE or git_verb(words) in _CHANGING_IN_GIT)
        for words in commands
    )


def programs_in(command: str) -> set[str]:
    """With their wrappers."""
    parts = (unwrap(_words(node)) for node in nodes(syntax.parse(command)) if node.type == "command")
    return {os.path.basename(word) for front, rest in parts for word in (*front, *rest[:1])}


def way_out(command: str) -> str:
    """The program, if any, through which the user will go on typing commands somewhere else."""
    for words in (_words(node) for node in nodes(syntax.parse(command[:LONGEST_LINE])) if node.type == "command"):
        front, rest = unwrap(words)
        name, operands = os.path.basename(rest[0]) if rest else "", [w for w in rest[1:] if not w.startswith("-")]
        is_a_shell = name in SHELLS and not operands
        if name in _REMOTE or is_a_shell or (name in _ENGINES and _ENTERING.intersection(operands[:4])):
            return name
        if "dwim" in " ".join(rest[:4]) and "sandbox shell" in " ".join(operands):
            return "the sandbox"
        if not rest and BECOMING_ROOT.intersection(front):
            return front[0]
    return ""


def _words(command: "Node") -> list[str]:
    texts = (text_of(child) for child in command.named_children if not child.type.endswith("_redirect"))
    return [text[1:-1] if text[:1] in "'\"" and text[:1] == text[-1:] else text.lstrip("\\=") for text in texts]
