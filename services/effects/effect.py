"""Effects and plans: plain data that says what would change."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any, ClassVar, Literal

from dwim.services.effects.stamp import Stamp


@dataclass(frozen=True)
class Effect:
    kind: ClassVar[str]
    reversible: ClassVar[bool] = True
    _: KW_ONLY
    before: Stamp | None = None
    """What the effect expects to find. The gate fills it in."""
    stored: bool | None = None
    """Whether what it takes away, now or when it is undone, goes to the undo store in place of the trash."""

    @property
    def needs(self) -> Path | None:
        """The path that must exist beforehand."""
        return None

    @property
    def makes(self) -> Path | None:
        """The path that must be free beforehand, and exists afterwards."""
        return None


@dataclass(frozen=True)
class _Making(Effect):
    path: Path

    @property
    def makes(self) -> Path:
        return self.path


@dataclass(frozen=True)
class _Needing(Effect):
    path: Path

    @property
    def needs(self) -> Path:
        return self.path


@dataclass(frozen=True)
class _Transfer(_Needing):
    to: Path

    @property
    def makes(self) -> Path:
        return self.to


@dataclass(frozen=True)
class Create(_Making):
    """A new, empty folder."""

    kind = "create"
    mode: int | None = None


@dataclass(frozen=True)
class Write(_Making):
    """A new file. `content` is a hash from `context.store`. To replace a file, trash it first."""

    kind = "write"
    content: str
    size: int
    mode: int | None = None
    modified: float | None = None
    owner: Sequence[int] | None = None
    """The user and group of the file that it replaces. With them the mode is exact, whatever the umask."""
    source: Path | None = None
    """In place of the store: a file of any type in a sandbox, to be copied as it is. `content` is then its stamp."""


@dataclass(frozen=True)
class Link(_Making):
    kind = "link"
    target: str
    hard: bool | None = None


@dataclass(frozen=True)
class Move(_Transfer):
    kind = "move"


@dataclass(frozen=True)
class Copy(_Transfer):
    kind = "copy"


@dataclass(frozen=True)
class Trash(_Needing):
    kind = "trash"
    slot: Path | None = None
    """Its place in the trash, which the executor picks."""


@dataclass(frozen=True)
class Restore(_Making):
    """Back out of the trash."""

    kind = "restore"
    slot: Path

    @property
    def needs(self) -> Path:
        return self.slot


@dataclass(frozen=True)
class Remove(_Needing):
    """Takes away an empty folder."""

    kind = "remove"
    mode: int | None = None


@dataclass(frozen=True)
class Erase(_Needing):
    """Deletes, for good, something that is in the trash or in the undo store."""

    kind = "erase"
    reversible = False
    about: str | None = None
    """For the preview, where its name there says nothing."""


@dataclass(frozen=True)
class SetMode(_Needing):
    kind = "mode"
    mode: int
    was: int | None = None


@dataclass(frozen=True)
class SetTime(_Needing):
    kind = "time"
    nanoseconds: int
    was: int | None = None


@dataclass(frozen=True)
class SetOwner(_Needing):
    kind = "owner"
    owner: Sequence[int]
    """The user and the group."""
    was: Sequence[int] | None = None


Setting = SetMode | SetTime | SetOwner


@dataclass(frozen=True)
class Guard(Effect):
    """Makes one unit of the plan's effects inside a `.git` folder: under git's locks, and only if it has not moved."""

    kind = "guard"
    path: Path
    env: Mapping[str, str]
    """Only what it takes to find git."""
    found: str | None = None
    """A fingerprint of the refs and the index. The gate fills it in."""


@dataclass(frozen=True)
class Git(Effect):
    """Runs the user's own git in the repository at `path`."""

    kind = "git"
    path: Path
    about: str
    """What it concerns, for the preview."""
    commands: Sequence[Sequence[str]]
    watches: Sequence[str]
    """The parts of the repository that it depends on or changes, as `git_state` names them. An undo puts them back."""
    env: Mapping[str, str]
    """Only what it takes to find git and its configuration again."""
    files: Sequence[str] = ()
    opposite: Sequence[Sequence[str]] = ()
    """If it changes working files, the commands that lead back. The first part watched shows whether it has run."""
    restores: Mapping[str, str] | None = None
    """For an undo or a redo: the state to arrive at."""
    found: Mapping[str, str] | None = None
    """The state that it expects to find. The gate fills it in."""


@dataclass(frozen=True)
class Signal(Effect):
    kind = "signal"
    reversible = False
    pid: int
    name: str
    started: float
    """With the pid, this tells the process from a later one that got the same number."""
    signal: str = "SIGTERM"


@dataclass(frozen=True)
class Run(Effect):
    """Opens a tmux pane beside another, and types a command into it."""

    kind = "run"
    reversible = False
    command: str
    socket: str
    beside: str
    side: str
    folder: str


@dataclass(frozen=True)
class Send(Effect):
    """Types a line into a tmux pane."""

    kind = "send"
    reversible = False
    text: str
    socket: str
    pane: str


@dataclass(frozen=True)
class ClosePane(Effect):
    kind = "close"
    reversible = False
    command: str
    socket: str
    pane: str


@dataclass(frozen=True)
class Execute(Effect):
    """Runs a command with no sandbox."""

    kind = "execute"
    reversible = False
    command: str
    folder: str
    must_succeed: bool = False
    """Then its last line is what the user is told, whichever way it ends."""


@dataclass(frozen=True)
class Call(Effect):
    """A call that needs the user's leave before it is made at all. Its asker makes it; no executor does."""

    kind = "call"
    capability: str
    arguments: str
    folder: str
    input: str = ""
    """The hash of what is piped to it."""


@dataclass(frozen=True)
class _Noting(Effect):
    book: Path
    entry: Mapping[str, Any]


@dataclass(frozen=True)
class Remember(_Noting):
    kind = "remember"


@dataclass(frozen=True)
class Retract(_Noting):
    """Takes back one `Remember`."""

    kind = "retract"


@dataclass(frozen=True)
class Revise(Effect):
    """Rewords or pins a memory."""

    kind = "revise"
    book: Path
    number: int
    now: tuple[str, bool]
    was: tuple[str, bool]


@dataclass(frozen=True)
class Forget(Effect):
    """Erases a memory's uses within a period. With no book, it erases the lines of the logs that hold `text`."""

    kind = "forget"
    reversible = False
    book: Path | None = None
    number: int = 0
    """0 for all."""
    since: float | None = None
    until: float | None = None
    sort: str = ""
    wholly: bool = True
    """Whether no use of it will be left."""
    text: str = ""
    """It is never written down with the plan."""
    about: str = ""


@dataclass(frozen=True)
class Import(Effect):
    """Takes a shell's history, or an export, into memory."""

    kind = "import"
    reversible = False
    source: Path
    count: int


@dataclass(frozen=True)
class Merge(Effect):
    """Adds to a book what it lacks of an export. The book lists the additions under `mark`, for an undo."""

    kind = "merge"
    book: Path
    source: Path
    digest: str
    home: str
    """The one that the export was made in."""
    count: int
    mark: str
    undoes: bool = False


@dataclass(frozen=True)
class Learn(_Noting):
    """Adds a correction."""

    kind = "learn"
    undoes: bool = False


@dataclass(frozen=True)
class BackUp(Effect):
    """Commits dwim's own files to the repository at `path`, as they are by then. So the plan holds none of them."""

    kind = "backup"
    reversible = False
    path: Path
    remote: str
    """The address to push to, if any."""
    is_routine: bool
    """Whether the repository is a backup's own, and the remote has been pushed to before."""


@dataclass(frozen=True)
class Propose(Effect):
    """Pushes a commit to a branch of a remote, and has `gh` open a draft pull request unless that has one."""

    kind = "propose"
    reversible = False
    path: Path
    remote: str
    commit: str
    branch: str
    onto: str
    title: str
    body: str


@dataclass(frozen=True)
class Reverses:
    """Which entry of the journal a plan undoes or redoes."""

    change: int
    action: Literal["undo", "redo"]
    revision: int
    surprising: bool


@dataclass(frozen=True)
class Trial:
    """The command whose preview a plan is."""

    command: str
    status: int
    output: str
    walls: Sequence[str]
    """What it was refused: network, socket, read-only and the like."""
    summary: str


@dataclass(frozen=True)
class Plan:
    title: str
    effects: Sequence[Effect]
    notes: Sequence[str] = ()
    reverses: Reverses | None = None
    diff: str = ""
    """For the preview: how the text of files changes."""
    sources: Sequence[Path] = ()
    """What it is made from, where its effects do not say: "and then delete them" means these."""
    trial: "Trial | None" = None
    scratch: Path | None = None
    """A folder of dwim's own that it writes from, which goes once the plan is applied or dropped."""

    @property
    def reversible(self) -> bool:
        return all(effect.reversible for effect in self.effects)

    def digest(self) -> str:
        return hashlib.sha256(f"{self.reverses}{dump_effects(self.effects)}".encode()).hexdigest()


_KINDS = {
    kind.kind: kind
    for kind in (
        Create, Write, Link, Move, Copy, Trash, Restore, Remove, Erase, SetMode, SetTime, SetOwner, Guard, Git,
        Signal, Run, Send, ClosePane, Execute, Call, Remember, Retract, Revise, Forget, Import, Merge, Learn, BackUp,
        Propose,
    )
}  # fmt: skip
PATH_FIELDS = ("path", "to", "slot", "source", "book")


def effect_data(effect: Effect) -> dict[str, Any]:
    data: dict[str, Any] = {"kind": effect.kind}
    for field in fields(effect):
        if (value := getattr(effect, field.name)) is not None:
            plain = value._asdict() if isinstance(value, Stamp) else value
            data[field.name] = str(value) if field.name in PATH_FIELDS else plain
    return data


def dump_effects(effects: Sequence[Effect]) -> str:
    """ASCII JSON, in which a name that is not UTF-8 survives as escaped surrogates."""
    return json.dumps([effect_data(replace(e, text="") if isinstance(e, Forget) else e) for e in effects])


def load_effects(text: str) -> list[Effect]:
    effects: list[Effect] = []
    for data in json.loads(text):
        data |= {name: Path(data[name]) for name in PATH_FIELDS if name in data}
        if "before" in data:
            data["before"] = Stamp(**data["before"])
        effects.append(_KINDS[data.pop("kind")](**data))
    return effects


def dump_plan(plan: Plan) -> str:
    marks = {name: mark and asdict(mark) for name, mark in (("reverses", plan.reverses), ("trial", plan.trial))}
    return json.dumps(vars(plan) | marks | {"effects": dump_effects(plan.effects)}, default=str)


def load_plan(text: str) -> Plan:
    data = json.loads(text)
    return Plan(
        data["title"],
        load_effects(data["effects"]),
        data["notes"],
        data["reverses"] and Reverses(**data["reverses"]),
        data["diff"],
        [*map(Path, data["sources"])],
        data["trial"] and Trial(**data["trial"]),
        data["scratch"] and Path(data["scratch"]),
    )
