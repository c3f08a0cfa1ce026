"""A folder with every kind of file, and an exact picture of it, for the tests of previews and protection."""

import os
import stat
import subprocess

from dwim.intents.catalog import keeping, own, sandboxes, trying
from support import Direct, environment, put

LONG_AGO = 1_500_000_000
AWKWARD = ["-rf", "*", "$(x)", "new\nline", os.fsdecode(b"caf\xe9"), "a b", "[dim]"]
GIT = {
    "GIT_AUTHOR_NAME": "Test", "GIT_AUTHOR_EMAIL": "test@example.com", "GIT_AUTHOR_DATE": f"{LONG_AGO} +0000",
    "GIT_COMMITTER_NAME": "Test", "GIT_COMMITTER_EMAIL": "test@example.com", "GIT_COMMITTER_DATE": f"{LONG_AGO} +0000",
}  # fmt: skip
_REPOSITORY = """git init -q -b main origin && cd origin && echo one >app.py && echo x >lib.py && echo .env.local >.gitignore &&
git add . && git commit -qm First && echo two >>app.py && git commit -qam Second && cd .. && git clone -q origin app &&
cd app && git config remote.origin.url ../origin && git branch spare && echo stashed >>lib.py && git stash -q && echo secret >.env.local &&
echo edited >>app.py && echo staged >new.py && git add new.py && mkdir junk && echo j >junk/j && echo u >'un tracked'
rm .git/logs/HEAD .git/logs/refs/heads/main .git/logs/refs/remotes/origin/HEAD"""


def build(top, repository=False):
    for name in ("file", "other", "dir/inner", "dir/sub/deep", "full/inner", "a.log", "b.log", "dir/c.log", "twin"):
        put(top / name, f"one\n{name}\nthree\n")
    for name in AWKWARD:
        put(top / "odd" / name, os.fsencode(name))
    put(top / "empty"), put(top / "binary", bytes(range(256)) * 300), put(top / "locked", "x").chmod(0o444)
    put(top / "script", "#!/bin/sh\necho made >made\nrm other\n").chmod(0o755)
    put(top / "shut/inner", "x").parent.chmod(0o555)
    (top / "hollow").mkdir()
    (top / "link").symlink_to("other"), (top / "dirlink").symlink_to("dir"), (top / "broken").symlink_to("nowhere")
    os.link(top / "twin", top / "twin2")
    os.mkfifo(top / "fifo")
    for path in top.rglob("*"):
        os.utime(path, (LONG_AGO, LONG_AGO), follow_symlinks=False)
    if repository:
        bare(top, _REPOSITORY)
    return top


def bare(folder, command, shell="bash"):
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "errors": "replace"}
    return subprocess.run([shell, "-c", command], cwd=folder, env=environment(folder.parent, **GIT), **options)


def tree(top, exact_times=True):
    """Without `exact_times`, only those count that a command has set or left alone."""
    found, pending = {}, list(top.iterdir())
    while pending:
        path = pending.pop()
        status, name = path.lstat(), str(path.relative_to(top))
        facts = [stat.filemode(status.st_mode), status.st_uid, status.st_gid]
        if stat.S_ISLNK(status.st_mode):
            facts.append(os.readlink(path))
        elif stat.S_ISDIR(status.st_mode):
            pending += path.iterdir() if os.access(path, os.R_OK | os.X_OK) else ()
        elif name.endswith(".git/index"):  # its bytes hold inode numbers
            facts.append(bare(path.parents[1], "git ls-files --stage").stdout)
        elif stat.S_ISREG(status.st_mode):
            facts.append(path.read_bytes().replace(os.fsencode(top), b"TOP") if os.access(path, os.R_OK) else None)
            facts.append(status.st_mtime_ns if exact_times or status.st_mtime < LONG_AGO * 1.1 else None)
        found[name] = facts
    return found


def sandboxing(home, config=""):
    if config:
        put(home / ".config/dwim/config.yaml", config)
    dwim = Direct(home, trying, sandboxes, keeping, own)
    dwim.env |= GIT
    dwim.cwd = home / "work"
    dwim.cwd.mkdir(exist_ok=True)
    return dwim
