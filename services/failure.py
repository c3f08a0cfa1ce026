"""Failures as data, and the one exception that carries them up to the gate."""

import errno
import os
from dataclasses import dataclass
from typing import Literal

Category = Literal["input", "conflict", "denied", "system", "unavailable", "cancelled", "internal"]


@dataclass(frozen=True)
class Record:
    """How often a request has failed this way before, and what came of trying again."""

    seen: int
    retries: int
    retries_worked: int
    alternatives: int
    alternatives_worked: int
    worked: tuple[str, ...]
    """The alternatives that did, the most often first."""


@dataclass(frozen=True)
class Failure:
    code: str
    category: Category
    message: str
    retryable: bool = False
    alternatives: tuple[str, ...] = ()
    rule: str = ""
    """Of the policy, for a denial."""
    record: Record | None = None
    files: tuple[str, ...] = ()
    """Those at fault, for a conflict."""


class Failed(Exception):
    """Raised by a capability that cannot do its job. The message names the cause and the next step."""

    def __init__(
        self,
        code: str,
        message: str,
        category: Category = "input",
        retryable: bool = False,
        alternatives: tuple[str, ...] = (),
        rule: str = "",
        files: tuple[str, ...] = (),
    ) -> None:
        super().__init__(code, message, category, retryable, alternatives, rule, files)
        self.failure = Failure(code, category, message, retryable, alternatives, rule, files=files)

    def __str__(self) -> str:
        return self.failure.message


class Lacking(Failed):
    """A slot that is optional as a rule is needed this time. The next line may fill it."""

    def __init__(self, slot: str, question: str) -> None:
        super().__init__("needs_answer", question, retryable=True, alternatives=(f"{slot}=",))


class Refused(PermissionError):
    """The policy keeps a call from a file or a host. A scan passes over it, as over anything unreadable."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(errno.EACCES, failure.message)
        self.failure = failure


def failure_of_status(status: int, more: str = "") -> Failure | None:
    return Failure("command_failed", "system", f"The command ended with status {status}.{more}") if status else None


def cancelled() -> Failed:
    return Failed("cancelled", "Stopped.", "cancelled", retryable=True)


_SYSTEM_ERRORS = {
    errno.ENOSPC: ("disk_full", "The disk is full{at}. Free some space and try again."),
    errno.EDQUOT: ("disk_full", "Your disk quota is used up{at}. Free some space and try again."),
    errno.EACCES: ("permission_denied", "Permission denied{at}. Check its owner and mode with ls -ld."),
    errno.EPERM: ("permission_denied", "Permission denied{at}. Check its owner and mode with ls -ld."),
    errno.EROFS: ("read_only", "The file system is read-only{at}. Choose another place."),
    errno.ENOENT: ("not_found", "There is no such file or folder{at}. Check the name."),
    errno.EEXIST: ("exists", "Something is already there{at}. Choose another name."),
    errno.ELOOP: ("link_loop", "Symbolic links form a loop{at}. Mend or remove one of them."),
    errno.ENAMETOOLONG: ("name_too_long", "The name is too long{at}. Choose a shorter one."),
}


def failure_from(error: Exception) -> Failure:
    """Whatever went wrong, as something a person can act on."""
    if isinstance(error, Failed | Refused):
        return error.failure
    if isinstance(error, OSError):
        name = error.filename
        at = f" at {os.fsdecode(name)}" if isinstance(name, str | bytes | os.PathLike) else ""
        if known := _SYSTEM_ERRORS.get(error.errno or 0):
            return Failure(known[0], "system", known[1].format(at=at), known[0] == "disk_full")
        return Failure("system_error", "system", f"{error.strerror or error}{at}.")
    detail = f"{type(error).__name__}: {error}"
    return Failure("internal_error", "internal", f"dwim met a fault of its own ({detail}). Please report it.")
