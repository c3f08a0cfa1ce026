import contextlib
import os
import pwd
import stat
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


def home_of(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or pwd.getpwuid(os.getuid()).pw_dir)


def in_home(name: str, env: Mapping[str, str], cwd: Path | None = None) -> Path:
    """With `~` spelt out. A relative name is in `cwd`, or else in the home."""
    home = home_of(env)
    return home / name[2:] if name == "~" or name.startswith("~/") else (cwd or home) / name


def make_private(folder: Path) -> bool:
    """Makes the folder, and says whether it is the user's alone: in a shared place, another may have made it first."""
    with contextlib.suppress(OSError):
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        return stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077
    return False


def write_whole(path: Path, content: bytes, durable: bool = False) -> None:
    """One of dwim's own files, for the user alone. A reader sees the old content or the new."""
    import tempfile

    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, scratch = tempfile.mkstemp(dir=path.parent, prefix=".")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(descriptor)
        os.replace(scratch, path)
    finally:
        Path(scratch).unlink(missing_ok=True)


def host_name() -> str:
    return os.uname().nodename.split(".")[0]


def xdg_folder(env: Mapping[str, str], kind: str) -> Path:
    """The base folder for CONFIG, DATA, STATE or CACHE. The specification says to ignore a relative one."""
    named = env.get(f"XDG_{kind}_HOME", "")
    default = {"CONFIG": ".config", "DATA": ".local/share", "STATE": ".local/state", "CACHE": ".cache"}[kind]
    return Path(named) if os.path.isabs(named) else home_of(env) / default


@dataclass(frozen=True)
class Folders:
    config: Path
    cache: Path
    data: Path
    state: Path  # one for each host: homes are shared, while locks and SQLite's WAL are not
    hub: Path  # Hugging Face's cache, which other programs use too

    @property
    def memory(self) -> Path:
        return self.data / "memory"

    @property
    def worktrees(self) -> Path:
        """Of tasks: beside dwim's own folders, since the policy keeps other principals out of those."""
        return Path(os.path.realpath(self.data.with_name("dwim-tasks")))

    @classmethod
    def of(cls, env: Mapping[str, str]) -> "Folders":
        cache = xdg_folder(env, "CACHE")
        hub = env.get("HF_HUB_CACHE") or Path(env.get("HF_HOME") or cache / "huggingface") / "hub"
        return cls(
            config=xdg_folder(env, "CONFIG") / "dwim",
            cache=cache / "dwim",
            data=xdg_folder(env, "DATA") / "dwim",
            state=xdg_folder(env, "STATE") / "dwim" / host_name(),
            hub=Path(hub),
        )
