"""How far a run has come, kept so that it can go on after a crash: on its task's branch, or else in a file."""

import contextlib
import fcntl
import hashlib
import json
import os
import threading
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from dwim.services.capability.context import USER, Context
from dwim.services.config.folders import write_whole
from dwim.services.failure import Failed
from dwim.services.recipes.values import Mark
from dwim.services.tasks import task as tasks
from dwim.services.tasks import working
from dwim.services.tasks.repository import here
from dwim.services.tasks.task import Task

FORMAT = 1
_AMENDED = "given"
"""Among a task's steps: the recipe as it was edited after a failure."""


@dataclass(frozen=True)
class Given:
    """All that a run starts from, and needs to go on."""

    recipe: str
    """Its text."""
    file: str
    inputs: Mapping[str, str]

    def key(self, *more: object) -> str:
        return hashlib.sha256(json.dumps([self.recipe, self.inputs, *more], default=str).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Unfinished:
    given: Given
    marks: Mapping[str, Mark] = field(default_factory=dict)
    has_failed: bool = False
    time: float = 0
    task: Task | None = None

    @property
    def name(self) -> str:
        """What picks it out."""
        return self.task.name if self.task else Path(self.given.file).stem

    @property
    def done(self) -> int:
        return sum(mark.is_finished for mark in self.marks.values())


class Record:
    """In a file of dwim's own, which goes once the run has ended well."""

    work: working.Work | None = None

    def __init__(self, context: Context, given: Given) -> None:
        self.marks, self.cwd, self._given = dict[str, Mark](), context.cwd, given
        self._path, self._turns = _folder(context) / f"{given.key()}.json", threading.Lock()
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = self._path.with_suffix(".lock").open("a")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            self.close()
            message = f"{given.file} is already running here. Wait for it, or stop it."
            raise Failed("recipe_busy", message, "conflict", retryable=True) from error

    def reread(self) -> "Record":
        """Another dwim may have taken it further while the user looked."""
        try:
            self.marks = dict(_stored(self._path).marks)
        except FileNotFoundError as error:
            self.close()
            raise Failed("stale_plan", "Another dwim has finished that run meanwhile.", "conflict") from error
        return self

    def put(self, place: str, mark: Mark, title: str = "") -> None:
        with self._turns:
            self.marks[place] = mark
            self._save(has_failed=False)

    def end(self, failure: str) -> None:
        if failure:
            self._save(has_failed=True)
        else:
            self._path.unlink(missing_ok=True)

    def amended(self, context: Context, given: Given) -> "Record":
        """The same run, with its recipe as edited."""
        with contextlib.closing(self):
            record = Record(context, given)
            record.marks = self.marks
            record._save(has_failed=False)
            self.give_up()
        return record

    def give_up(self) -> None:
        """Another run takes its place."""
        self._path.unlink(missing_ok=True)

    def close(self) -> None:
        self._lock.close()

    def _save(self, has_failed: bool) -> None:
        marks = {place: asdict(mark) for place, mark in self.marks.items()}
        data = {"version": FORMAT, "given": asdict(self._given), "marks": marks, "failed": has_failed}
        write_whole(self._path, json.dumps(data).encode(), durable=True)


class TaskRecord(Record):
    work: working.Work

    def __init__(self, work: working.Work) -> None:
        self.work, self.marks, self.cwd = work, _marks_of(work.task), work.cwd

    def put(self, place: str, mark: Mark, title: str = "") -> None:
        self.marks[place] = mark
        if mark.state == "started":
            self.work.start(place)
        elif mark.state == "pending" and place not in self.work.task.finished:
            self.work.abandon(place)
        else:
            self.work.finish(place, asdict(mark), title)

    def end(self, failure: str) -> None:
        self.work.end(failure)

    def amended(self, context: Context, given: Given) -> Record:
        self.work.finish(_AMENDED, {"version": FORMAT, **asdict(given)}, "The recipe was edited")
        return self

    def give_up(self) -> None:
        if not (self.work.drop_if_empty() or self.work.task.ending):
            self.work.end("It was begun anew.")

    def close(self) -> None:
        self.work.close()


def begin_task(context: Context, title: str, worker: str, given: Given, name: str) -> TaskRecord:
    return TaskRecord(working.begin(context, title, worker, {"version": FORMAT, **asdict(given)}, name))


def reopen(context: Context, earlier: Unfinished) -> Record:
    if earlier.task:
        return TaskRecord(working.reopen(context, earlier.task))
    return Record(context, earlier.given).reread()


def supersede(context: Context, given: Given) -> None:
    """A new run ends the earlier ones of its file and inputs, except any that is at work."""
    for each in unfinished(context):
        if (each.given.file, each.given.inputs) == (given.file, given.inputs):
            with contextlib.suppress(Failed), contextlib.closing(reopen(context, each)) as record:
                record.give_up()


def unfinished(context: Context) -> list[Unfinished]:
    """The caller's own in this folder, the latest first."""
    found = []
    for path in _folder(context).glob("*.json"):
        with contextlib.suppress(FileNotFoundError):
            found.append(_stored(path))
    for task in _tasks_here(context):
        with _readable(f"The branch {task.branch}"):
            data = _current(task.finished.get(_AMENDED, task.given), f"The branch {task.branch}")
            given = Given(data["recipe"], data["file"], data["inputs"])
            found.append(Unfinished(given, _marks_of(task), bool(task.ending), task.tip.time, task))
    return sorted(found, key=lambda each: -each.time)


def _stored(path: Path) -> Unfinished:
    with _readable(str(path)):
        data = _current(json.loads(path.read_text()), str(path))
        marks = {place: Mark(**mark) for place, mark in data["marks"].items()}
        return Unfinished(Given(**data["given"]), marks, data["failed"], path.stat().st_mtime)


def _tasks_here(context: Context) -> Iterator[Task]:
    try:
        repository = here(context)
    except Failed:
        return
    for name, tip in repository.branches(context).items():
        with contextlib.suppress(Failed):
            task = tasks.read(context, repository, name, tip)
            if not (task and "recipe" in task.given) or task.comments or (task.ending and not task.ending["failure"]):
                continue
            is_own = (
                task.worker.startswith("recipe:") if context.principal == USER else task.worker == context.principal
            )
            if is_own and repository.checkout / task.inside == Path(os.path.realpath(context.cwd)):
                yield task


def _marks_of(task: Task) -> dict[str, Mark]:
    finished = {place: Mark(**mark) for place, mark in task.finished.items() if place[:1].isdigit()}
    return finished | dict.fromkeys(task.running, Mark("started"))


def _folder(context: Context) -> Path:
    whose = os.fsencode(f"{context.principal} {os.path.realpath(context.cwd)}")
    return context.staff.folders.state / "recipes" / hashlib.sha256(whose).hexdigest()[:16]


def _current(data: Mapping[str, Any], where: str) -> Mapping[str, Any]:
    if data["version"] != FORMAT:
        raise Failed("newer_format", f"{where} was written by a newer dwim. Upgrade dwim to use it.", "unavailable")
    return data


@contextlib.contextmanager
def _readable(where: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise Failed("bad_record", f"{where} is a damaged record of a recipe's run. Remove it.", "system") from error
