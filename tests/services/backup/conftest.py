import subprocess
from dataclasses import replace

import pytest

from dwim.intents.catalog import backups, forgetting, noting, own
from support import Direct, environment, put


class Home(Direct):
    """A home whose backups go through the real gate, with real git and no identity."""

    def __init__(self, path):
        path.mkdir()
        super().__init__(path, backups, forgetting, noting, own)
        self.path, self.config, self.library = path, self.runtime.folders.config, self.runtime.memory.library
        self.folder = path.parent / "backup"

    def write(self, name, content):
        return put(self.config / name, content)

    def back_up(self, **arguments):
        return self.call("backup", **{"folder": str(self.folder)} | arguments)

    def restore(self):
        return self.call("restore_backup", folder=str(self.folder))

    def as_daemon(self, name, **arguments):
        daemon = replace(self.runtime.user(self.path, "night"), principal="daemon:backup")
        return self.runtime.gate.call(name, {"folder": str(self.folder)} | arguments, daemon)

    def note(self, *texts):
        for text in texts:
            self.result("remember", note=text)

    def memories(self):
        return self.library.gather(lambda book: (replace(entry, number=0) for entry in book.everything()))

    def texts(self):
        return sorted(entry.text for entry in self.memories())

    def git(self, *arguments, at=None):
        command = ["git", "-C", at or self.folder, *arguments]
        return subprocess.run(command, env=environment(self.path), capture_output=True, text=True).stdout.strip()

    def commits(self):
        return len(self.git("log", "--oneline").splitlines())


@pytest.fixture
def old(tmp_path):
    home = Home(tmp_path / "old")
    home.write("config.yaml", "# mine\nmemory: true\n"), home.write("daemons/disk.yaml", "schedule: 5m\n")
    home.note("staging is on port 2222")
    return home


@pytest.fixture
def new(tmp_path):
    return Home(tmp_path / "new")
