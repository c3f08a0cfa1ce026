"""What is known of one program: its man page first, then tldr's examples."""

import re
from dataclasses import dataclass, field
from itertools import takewhile

from dwim.services.manuals import man, options, tldr
from dwim.services.manuals.options import Option
from dwim.services.manuals.programs import BUILTINS
from dwim.services.manuals.roff import Paragraph
from dwim.services.manuals.text import sentence, sentences

_ALSO_PROGRAMS = frozenset("[ echo false kill printf pwd test time true".split())  # their own pages say more


@dataclass
class Manual:
    name: str
    summary: str = ""
    options: dict[str, Option] = field(default_factory=dict)
    verbs: set[str] = field(default_factory=set)  # subcommands with no page of their own: `systemctl restart`

    def learn(self, summary: str, found: list[Option]) -> None:
        """What was learnt first stands."""
        self.summary = self.summary or summary
        for option in found:
            for flag in option.flags:
                self.options.setdefault(flag, option)


class Manuals:
    def __init__(self, files: dict[str, str], shelf: tldr.Shelf) -> None:
        self._files, self._shelf = files, shelf
        self._known: dict[str, Manual] = {}
        self._pages: dict[str, man.Page | None] = {}

    def of(self, name: str) -> Manual:
        """`name` is a program, or a program and subcommands. With no page, the summary is empty."""
        if name not in self._known:
            manual = self._known[name] = Manual(name)
            if (name not in BUILTINS or name in _ALSO_PROGRAMS) and (page := self._page(name)):
                manual.learn(page.summary, options.listed(page.paragraphs))
                manual.verbs = _verbs(page)
            elif name in BUILTINS and (bash := self._page("bash")):
                manual.learn(*_builtin(name, bash.paragraphs))
            if examples := self._examples(name):
                manual.learn(sentence(examples.summary), _shown(examples))
            manual.learn("A command built into the shell." * (name in BUILTINS), [])
        return self._known[name]

    def _examples(self, name: str) -> tldr.Page | None:
        page = self._shelf.find(name.replace(" ", "-").lower())
        if not page or not _is_named(page.name, name):
            return None
        alias = re.fullmatch(r"This command is an alias of ([\w -]+)\.", page.summary)
        return (self._shelf.find(alias[1].replace(" ", "-")) if alias else None) or page

    def _page(self, name: str) -> man.Page | None:
        if name not in self._pages:
            file = next((file for joint in "-_" if (file := name.replace(" ", joint)) in self._files), None)
            page = man.read(file, self._files[file]) if file else None
            self._pages[name] = page if page and _is_named(page.name, name) else None
        return self._pages[name]


def _is_named(title: str, name: str) -> bool:
    """`git commit` is a subcommand, while `ssh agent` only names a host."""
    return " " not in name or title == name


def _verbs(page: man.Page) -> set[str]:
    listed = options.listed([found for found in page.paragraphs if found.section.endswith("COMMANDS")])
    words = {option.flags[0] for option in listed}
    return words | {word for word in re.findall(r"[{|] ?(\w[\w-]+)", page.usage) if word.islower()}


def _builtin(name: str, paragraphs: list[Paragraph]) -> tuple[str, list[Option]]:
    section = [paragraph for paragraph in paragraphs if paragraph.section == "SHELL BUILTIN COMMANDS"]
    starts = (at for at, found in enumerate(section) if found.is_tag and not found.depth)
    start = next((at for at in starts if section[at].text.split()[:1] == [name]), len(section))
    first = next((at for at in range(start, len(section)) if not section[at].is_tag), len(section))
    body = list(takewhile(lambda paragraph: paragraph.depth or not paragraph.is_tag, section[first:]))
    if not body:
        return "", []
    usage = " ".join(paragraph.text for paragraph in section[start:first])
    arguments = dict(re.findall(r"\[(-\w) (\w+)\]", usage))
    # Many builtins describe their options in running text.
    mentioned = [
        Option((flag,), arguments.get(flag, ""), sentence(said))
        for paragraph in body
        for said in sentences(paragraph.text)
        for flag in re.findall(r"(?<![\w-])-[A-Za-z]\b", said)[:1]
    ]
    return sentence(body[0].text), options.listed(body) + mentioned


def _shown(page: tldr.Page) -> list[Option]:
    """Each flag, explained by the example that has the fewest others."""
    found = []
    for example in page.examples:
        meaning = f"As in: {sentence(tldr.prose(example.description))}"
        shown = []
        for long in (False, True):
            command = re.split(r" [|&;]", tldr.spelled(example.command, long).partition(page.name)[2])[0]
            shown += re.findall(r"(?<= )(--?\w[\w:-]*)(?:[ =][\"']?\{\{([^}]*))?", command)
        bundled = dict(tldr.pairs(example.command))
        found += [(99, Option((flag,), "", f"Short for {long}.")) for flag, long in bundled.items()]
        for flag, placeholder in shown:
            if bundled and re.fullmatch(r"-\w\w+", flag) and flag[:2] in bundled:
                continue
            # `rm -r {{path}}` and `ssh -i {{path}}` look alike, so a path is never taken for the flag's own.
            argument = "" if re.search("path|file|dir", placeholder) or flag[1].isdigit() else placeholder
            found.append((len(set(shown)), Option((flag,), argument, meaning)))
    return [option for _, option in sorted(found, key=lambda pair: pair[0])]
