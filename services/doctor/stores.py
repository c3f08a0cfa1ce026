"""Checks of what dwim keeps: its databases, log, undo store and model, and the disk under them."""

import os
import shutil
from pathlib import Path

import apsw

from dwim.services.capability.context import Context
from dwim.services.doctor.finding import Finding, fine
from dwim.services.effects.effect import Move, Trash
from dwim.services.failure import Failed
from dwim.services.models import download
from dwim.services.system import units

LITTLE_SPACE = 200 << 20
_DAMAGED = "it is damaged"
_OF_THE_GATE = ("journal", "approvals", "budgets", "payloads")
"""A plan could not be applied without them."""


def disk(context: Context) -> Finding:
    folders = context.staff.folders
    there = {
        next(each for each in (folder, *folder.parents) if os.path.exists(each))
        for folder in (folders.state, folders.data, folders.cache)
    }
    cost = "dwim cannot keep history or undo, so it applies no plan."
    if shut := sorted(path for path in there if not (path.is_dir() and os.access(path, os.W_OK))):
        remedy = "Make it writable, or point XDG_STATE_HOME, XDG_DATA_HOME and XDG_CACHE_HOME elsewhere."
        return Finding("fail", f"{context.show(shut[0])} cannot be written.", cost, remedy)
    free, fullest = min((shutil.disk_usage(path).free, path) for path in there)
    if free < LITTLE_SPACE:
        found = f"Only {units.size(free)} is free for {context.show(fullest)}."
        remedy = 'Say "free up space", or "what\'s eating my disk".'
        return Finding("fail", found, f"Once it is full, {cost}", remedy)
    return fine(f"{units.size(free)} free")


def databases(context: Context) -> Finding:
    return _soundness(context, sorted(context.staff.folders.state.glob("*.db")), "What it records is not kept.")


def memory(context: Context) -> Finding:
    return _soundness(context, sorted(context.staff.folders.memory.glob("*.db")), "Its memories cannot be recalled.")


def _soundness(context: Context, paths: list[Path], cost: str) -> Finding:
    if not (faults := {path: fault for path in paths if (fault := _fault(context, path))}):
        return fine(f"{units.counted(len(paths), 'file')}, sound" if paths else "nothing yet")
    found = " ".join(f"{context.show(path)} cannot be used: {fault}." for path, fault in faults.items())
    remedy = "Move it aside, with its -wal and -shm files; dwim starts a new one. sqlite3's .recover may save the old."
    can_plan = not any(path.stem in _OF_THE_GATE for path in faults)
    if not (damaged := [path for path, fault in faults.items() if fault == _DAMAGED]):
        return Finding("fail", found, cost, "Check the disk's free space, and the file's owner and mode.")
    damaged *= can_plan
    # SQLite drops a write-ahead log whose database has gone.
    return Finding(
        "fail",
        found,
        cost,
        remedy,
        [Move(path, Path(f"{path}.damaged-{context.now:%Y%m%d-%H%M%S}")) for path in damaged],
    )


def _fault(context: Context, path: Path) -> str:
    context.pulse()
    try:
        connection = apsw.Connection(str(path), apsw.SQLITE_OPEN_READWRITE)
        try:
            connection.set_busy_timeout(2000)
            ((verdict,),) = connection.execute("PRAGMA quick_check(1)").fetchall()
            return "it is read-only" if connection.readonly("main") else _DAMAGED * (verdict != "ok")
        finally:
            connection.close()
    except apsw.BusyError:
        return ""
    except (apsw.CorruptError, apsw.NotADBError):
        return _DAMAGED
    except apsw.Error as error:
        return str(error).rpartition(": ")[2]


def audit(context: Context) -> Finding:
    log = context.oversight.log
    if not (found := log.verify(context.pulse)).fault:
        return fine(f"{units.counted(found.lines, 'event')}, whole")
    remedy = (
        f"Find out who did it. For a new log, move events.jsonl and events.head out of {context.show(log.path.parent)}."
    )
    return Finding("fail", found.fault, "The record of what agents did cannot be trusted.", remedy)


def undo(context: Context) -> Finding:
    store = context.undo_store
    shelves = [shelf for shelf in context.journal.shelves() if shelf.change and shelf.saved and not shelf.expired]
    changes = {
        shelf.change: context.journal.change(shelf.change or 0) for shelf in shelves if not shelf.folder.exists()
    }
    if lost := [change for change in changes.values() if change and change.state == "applied"]:
        found = f'The saved files of {units.counted(len(lost), "change")} are gone, such as "{lost[-1].title}".'
        return Finding("warn", found, "That cannot be undone.", "If they were on another volume, mount it.")
    if store.home.exists() and not os.access(store.home, os.W_OK):
        remedy = f"Make it yours: chmod u+rwx {context.show(store.home)}"
        return Finding("fail", "The undo store cannot be written.", "What you delete cannot be brought back.", remedy)
    used = sum({shelf.change: shelf.saved for shelf in shelves}.values())
    return fine(
        f"{units.size(used)} of {units.size(store.cap)}" + ", with `protect` off" * (not context.settings.protect)
    )


def model(context: Context) -> Finding:
    cost, hub = "English is not understood. Commands and /commands still work.", context.staff.folders.hub
    if not (context.settings.encoder or download.cached(hub)):
        remedy = "Start dwim with the network on, or set `encoder: FOLDER` in config.yaml."
        return Finding("warn", "The 23 MB model has not been fetched yet.", cost, remedy)
    try:
        context.embed("list the files")
    except Failed as error:
        files = None if context.settings.encoder else download.cached(hub)
        effects = [Trash(files.weights.parents[3])] if files else []
        return Finding(
            "fail", str(error), cost, "Once it is gone, it is fetched again." if files else "Check `encoder`.", effects
        )
    return fine(context.settings.encoder or download.REPOSITORY)
