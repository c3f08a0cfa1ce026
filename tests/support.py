"""What many tests share: throw-away homes, real dwim processes, and a real tmux."""

import ctypes
import json
import os
import shlex
import shutil
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest

from dwim.services.config.folders import Folders

DWIM = str(Path(sys.executable).with_name("dwim"))
HUB = Folders.of(os.environ).hub
DAY = 86400
PATIENCE = int(os.environ.get("DWIM_TEST_PATIENCE", 30))


def needs(program):
    if not shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin"):
        pytest.skip(f"{program} is not installed")


def environment(home, **extra):
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HF_HUB_CACHE": str(HUB)}
    return env | {"SHELL": "bash", "GIT_CONFIG_NOSYSTEM": "1", "DWIM_MODEL_SERVERS": "", **extra}


def put(path, content="", days_old=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    if days_old:
        os.utime(path, (time.time() - days_old * DAY,) * 2)
    return path


def picture(root):
    """Every name below root, with its mode, and its bytes and time or its target. dwim's own files aside."""
    found = {}
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name not in (".local", ".cache")]
        for path in (Path(folder, name) for name in folders + files):
            status = path.lstat()
            if path.is_symlink():
                found[str(path.relative_to(root))] = ("link", os.readlink(path))
            else:
                body = () if path.is_dir() else (path.read_bytes(), status.st_mtime_ns)
                found[str(path.relative_to(root))] = (stat.S_IMODE(status.st_mode), *body)
    return found


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, env=environment(folder), check=True, capture_output=True)


def without_root_powers():
    """For preexec_fn: makes file modes bind root too."""
    if os.geteuid() == 0:
        for capability in (1, 2):  # DAC_OVERRIDE, DAC_READ_SEARCH
            assert ctypes.CDLL(None).prctl(24, capability, 0, 0, 0) == 0  # PR_CAPBSET_DROP


def run_dwim(home, *arguments, cwd=None, program=DWIM, env=None, **options):
    options = {"input": "", "timeout": 120} | options
    command = [program, *arguments]
    env = env or environment(home)
    done = subprocess.run(command, cwd=cwd or home, env=env, capture_output=True, text=True, **options)
    assert "Traceback" not in done.stderr
    return done


def run_json(home, *arguments, **options):
    done = run_dwim(home, arguments[0], "--json", *arguments[1:], **options)
    return done.returncode, json.loads(done.stdout)


def until(condition, explain=lambda: "", seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"it never happened\n{explain()}"
        time.sleep(0.03)
    return value


class Tmux:
    """A tmux server of the test's own."""

    def __init__(self, home, socket):
        self.home, self.socket = home, socket

    def __call__(self, *arguments, **options):
        command = ["tmux", "-u", "-S", self.socket, "-f", "/dev/null", *arguments]
        options.setdefault("env", environment(self.home))
        return subprocess.run(command, capture_output=True, text=True, errors="replace", **options).stdout

    def start(self, *command, cwd=None, size=(80, 24), ready="F1 help", **env):
        variables = [f"{name}={value}" for name, value in environment(self.home, **env).items()]
        line = f"{shlex.join(['env', *variables, *(command or [DWIM])])}; echo dwim ended $?; exec cat"
        self("new", "-d", "-x", str(size[0]), "-y", str(size[1]), "-c", str(cwd or self.home), "sh", "-c", line)
        self.sees(ready)
        return self

    def screen(self, *options):
        return self("capture-pane", "-p", *options)

    def sees(self, text):
        until(lambda: text in self.screen(), lambda: f"wanted {text!r} on:\n{self.screen()}")

    def loses(self, text):
        until(lambda: text not in self.screen(), lambda: f"wanted no {text!r} on:\n{self.screen()}")

    def press(self, *keys):
        self("send-keys", *keys)

    def type(self, text):
        self("send-keys", "-l", "--", text.removesuffix(";") + "\\;" * text.endswith(";"))

    def enter(self, line, expect=None):
        self.type(line)
        self.press("Enter")
        if expect:
            self.sees(expect)

    def paste(self, text):
        self("load-buffer", "-", input=text)
        self("paste-buffer", "-p")


ASK_PASSWORD = f"{sys.executable} -c \"import getpass; print(len(getpass.getpass('Pass' + 'word: ')), 'letters')\""
RC_FILES = {"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}


def eventually_holds(path, text, tmux):
    until(
        lambda: path.exists() and path.read_text() == text,
        lambda: f"{path.exists() and path.read_text()!r}\n{tmux.screen()}",
    )


class Direct:
    """Calls one module's capabilities through the real gate, with no English in between."""

    def __init__(self, home, *modules):
        from dwim.services.capability.registry import Registry
        from dwim.shell.wiring import Runtime

        self.runtime, self.cwd = Runtime(environment(home)), home
        self.env, self.runtime.registry = self.runtime.env, Registry()
        for module in modules:
            self.runtime.registry.add_module(module)

    def plan(self, name, /, **arguments):
        return self.runtime.gate.call(name, arguments, self.runtime.user(self.cwd, "test"))

    def call(self, name, /, **arguments):
        """The outcome, with its plan applied."""
        outcome = self.plan(name, **arguments)
        return self.runtime.gate.approve(outcome, self.runtime.user(self.cwd, "test")) if outcome.approval else outcome

    def result(self, name, /, **arguments):
        outcome = self.call(name, **arguments)
        assert outcome.ok, outcome.failure
        return outcome.result
