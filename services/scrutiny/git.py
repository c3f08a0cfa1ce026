"""git's own options, and the commands that list with some words and change with others."""

import re
from dataclasses import dataclass, field, replace

from dwim.services.scrutiny.findings import Words, is_known, shown
from dwim.services.scrutiny.usages import Parsed, Usage, change_by, parse

_HARMLESS = """--no-pager -P --paginate -p --no-optional-locks --literal-pathspecs --no-replace-objects --bare
--version --help""".split()
_HARMLESS_SETTING = re.compile(
    r"color\.[\w.]+=\w*|core\.(?:pager=(?:cat)?|quotepath=\w+|abbrev=\w+)|log\.date=\w+", re.I
)
_FILTERS = "--contains --no-contains --merged --no-merged --points-at".split()
_SHOWING = [*_FILTERS, *"-l --list -i --ignore-case --sort --format --color --no-color --column --no-column".split()]
_LISTING = {
    "branch": Usage(
        only=[*_SHOWING, *"-a -r -v --all --remotes --verbose --show-current --abbrev --no-abbrev".split()],
        valued=["--sort", "--format"],
    ),
    "tag": Usage(only=[*_SHOWING, "-n", *(f"-{digit}" for digit in range(10))], valued=["--sort", "--format"]),
}
_CONFIG = Usage(
    only="""-l --list --get --get-all --get-regexp --global --local --system --worktree --show-origin --show-scope
    --name-only --bool --int --type -z --all""".split()
)
CONTACTING = frozenset("clone fetch pull push ls-remote".split())


@dataclass
class GitCall:
    words: Words
    """From its command on."""
    folders: list[str] = field(default_factory=list)
    hidden: str = ""
    """Why it may run another program."""


def read_git(words: Words) -> GitCall:
    call, at = GitCall(()), 0
    while at < len(words) and (word := words[at]).startswith("-"):
        value = "".join(words[at + 1 : at + 2])
        if word == "-C":
            call.folders.append(value)
        elif word not in _HARMLESS and not (word == "-c" and _HARMLESS_SETTING.fullmatch(value)):
            call.hidden = f"git {shown(word.partition('=')[0])} can make it run another program"
        at += 1 + (word in ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"))
    call.words = words[at:]
    verb, rest = "".join(call.words[:1]), " ".join(call.words[1:])
    runs = r"(?:^| )(?:--(?:exe|upl|receive|extcmd|tree-filter|template|conf)|ext::)"
    if (
        not is_known(verb)
        or re.search(runs, rest)
        or re.match(r"submodule foreach|bisect run|rebase.* -\w*x", f"{verb} {rest}")
    ):
        call.hidden = call.hidden or "it has git run another program"
    return call


def change_by_listing(verb: str, words: Words) -> str | None:
    """None for any other command."""
    if verb == "config":
        parsed = parse(words, _CONFIG)
        asks = _has_exactly(parsed, "--get", "--get-all", "--get-regexp") or parsed.operands[:1] in (["get"], ["list"])
        return change_by("git config", _CONFIG if asks else replace(_CONFIG, operands=r"[\w-]+\.\S+", most="1"), parsed)
    if (usage := _LISTING.get(verb)) is None:
        return None
    parsed = parse(words, usage)
    lists = _has_exactly(parsed, "-l", "--list", "-n", *_FILTERS)
    return change_by(f"git {verb}", usage if lists else replace(usage, most="0"), parsed)


def _has_exactly(parsed: Parsed, *names: str) -> bool:
    return any(name in names for name, _ in parsed.options)
