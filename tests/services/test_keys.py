import shlex
import subprocess

import pytest

from dwim.services.config.keys import Keys
from dwim.services.events.redact import redact
from dwim.services.failure import Failed
from support import DWIM, environment, needs, put, run_dwim

KEY = "plain-looking-value-1"


def stored_anywhere(home):
    return [path.name for path in home.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


def test_with_no_keyring_a_key_goes_to_a_private_file_and_nowhere_else(home, kernel):
    assert "keys.yaml" in run_dwim(home, "keys", "set", "MY_SERVICE", input=f"{KEY}\r\n").stdout
    keys = Keys(environment(home))
    assert keys.path.stat().st_mode & 0o777 == 0o600 and keys.get("MY_SERVICE") == KEY
    assert Keys(environment(home, MY_SERVICE="exported")).get("MY_SERVICE") == "exported"
    assert run_dwim(home, "keys").stdout == "MY_SERVICE  file\n" and redact(f"say {KEY}", {}) == "say [redacted]"
    run_dwim(home, "do", f"echo {KEY}")
    assert stored_anywhere(home) == ["keys.yaml"]
    assert run_dwim(home, "keys", "remove", "MY_SERVICE").returncode == 0 and stored_anywhere(home) == []


def test_a_real_keyring_holds_the_key_and_no_file_does(home):
    needs("gnome-keyring-daemon"), needs("dbus-run-session")
    read = "import os; from dwim.services.config.keys import Keys; print(Keys(os.environ).get('MY_SERVICE'))"
    python = DWIM.removesuffix("dwim") + "python"
    script = f"printf pw | gnome-keyring-daemon --unlock --components=secrets >/dev/null; echo {KEY} | {DWIM} keys set MY_SERVICE; {python} -c {shlex.quote(read)}"
    done = subprocess.run(
        ["dbus-run-session", "sh", "-c", script], env=environment(home), capture_output=True, text=True, timeout=60
    )
    assert done.stdout.splitlines() == ["MY_SERVICE is in the system's keyring.", KEY] and stored_anywhere(home) == []
    with pytest.raises(Failed, match="locked or out of reach"):
        Keys(environment(home)).get("MY_SERVICE")


def test_a_file_that_others_can_read_or_that_is_broken_is_refused_without_quoting_it(home):
    path = put(home / ".config/dwim/keys.yaml", f"keys:\n  A: [{KEY}")
    assert "chmod 600" in run_dwim(home, "keys").stderr
    path.chmod(0o600)
    said = run_dwim(home, "keys").stderr
    assert "line 2" in said and KEY not in said


def test_config_yaml_takes_no_key(home):
    put(home / ".config/dwim/config.yaml", f"openai_api_key: {KEY}")
    said = run_dwim(home, "do", "ls").stderr
    assert "dwim keys set" in said and KEY not in said
