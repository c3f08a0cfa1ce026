"""policy.yaml as it stands now; or, while that is broken, the last good one."""

import contextlib
import os
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from dwim.services.config.folders import Folders, in_home, write_whole
from dwim.services.failure import Failed, failure_from
from dwim.services.policy import acts
from dwim.services.policy.judging import Judge, Rulebook
from dwim.services.policy.places import Places
from dwim.services.policy.rules import Policy, Rule
from dwim.services.scrutiny.survey import survey

FILE = "policy.yaml"
MOST_RULES = 2000


class PolicyFile:
    def __init__(self, folders: Folders, home: Path) -> None:
        self.path, self.last_good, self._home = folders.config / FILE, folders.state / "last-good-policy.yaml", home
        self._lock = threading.Lock()
        self._loaded: tuple[object, Rulebook] | None = None

    def current(self) -> Rulebook:
        """It costs one stat while the file stays as it is."""
        with self._lock:
            try:
                status = os.stat(self.path)
                stamp: object = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
            except OSError as error:
                stamp = error.errno, os.path.islink(self.path)
            if not self._loaded or self._loaded[0] != stamp:
                self._loaded = stamp, self._load()
            return self._loaded[1]

    def parse(self, source: bytes, name: Path | str) -> Rulebook:
        from dwim.services.config.yaml_file import parse_yaml

        book = Rulebook(parse_yaml(source, name, Policy), str(self._home))
        if len(book.policy.rules) > MOST_RULES:
            raise Failed("bad_config", f"{name} has more than {MOST_RULES:,} rules. One rule can list many values.")
        for rule in book.policy.rules:
            if wrong := next(self._wrong_examples(book, rule), None):
                raise Failed("bad_config", f"{name}, line {rule.line}: {wrong}. Mend the rule or the example.")
        return book

    def _load(self) -> Rulebook:
        try:
            if not _is_there(self.path):
                with contextlib.suppress(OSError):
                    self.last_good.unlink()
                return Rulebook(Policy(), str(self._home))
            from dwim.services.config.yaml_file import read_bounded

            if not (source := read_bounded(self.path)) and self.last_good.exists():  # as a failed save leaves it
                raise Failed("bad_config", f"{self.path} is empty. For the defaults, delete it.")
            book = self.parse(source, self.path)
        except (Failed, OSError) as error:
            return self._fallen_back(failure_from(error).message)
        with contextlib.suppress(OSError):
            if source:
                self._keep(source)
        return book

    def _fallen_back(self, problem: str) -> Rulebook:
        try:
            policy = self.parse(self.last_good.read_bytes(), self.last_good).policy
        except (Failed, OSError):
            problem += " Until it is mended, agents and daemons must ask for everything."
            return Rulebook(Policy(), str(self._home), problem, is_lost=True)
        return Rulebook(policy, str(self._home), f"{problem} Until it is mended, the last good policy holds.")

    def _keep(self, source: bytes) -> None:
        if not self.last_good.exists() or self.last_good.read_bytes() != source:
            write_whole(self.last_good, source)

    def _wrong_examples(self, book: Rulebook, rule: Rule) -> Iterator[str]:
        for text in rule.examples:
            if not self._matches(book, rule, text):
                yield f"`examples`: the rule does not match `{text}`"
        for text in rule.counterexamples:
            if self._matches(book, rule, text):
                yield f"`counterexamples`: the rule matches `{text}`"

    def _matches(self, book: Rulebook, rule: Rule, text: str) -> bool:
        """An example is of the first kind that the rule names: a command line, a path, a host or a capability."""
        home, name = str(self._home), rule.capability[0] if rule.capability else "run"
        folder = next((stem for each in rule.within for stem in book.path(each).stems), home)
        if rule.command:
            found = list(acts.of_command(survey(text, Path(folder), {"HOME": home}), name))
        elif rule.path:
            path = str(in_home(text, {"HOME": home}, Path(folder)))
            found = [acts.of_path(name, path, "write" if rule.access in ("edit", "write") else "content")]
            found = [replace(act, is_edit=True) for act in found]
        else:
            found = [acts.Act("host", name, acts.host_of(text)) if rule.host else acts.Act("call", text)]
        judge = Judge(book, Places(home), "", folder)
        if rule.decision == "allow" and rule.command and not (rule.path or rule.host):
            changing = [act for act in found if act.kind == "command" and act.change]
            if not all(judge.matches(rule, act) for act in changing):
                return False
        return any(judge.matches(rule, act) for act in found)


def _is_there(path: Path) -> bool:
    """A link that leads nowhere is, and a folder that cannot be entered is an error."""
    try:
        path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True
