"""What both back ends must do. Each wall is shown to refuse, to leave its target alone, and not to be there outside."""

import contextlib
import http.server
import os
import socket
import subprocess
import threading

import psutil
import pytest
from scenes import bare, build, tree

from support import needs, put, until


def tried(dwim, command, **options):
    outcome = dwim.plan("try", command=command, **options)
    assert outcome.ok, outcome.failure
    return outcome.data()["result"] | {"notes": " ".join(outcome.data()["notes"])}


def ran(dwim, name, command):
    return dwim.call("sandbox_run", name=name, command=command).result.data


@contextlib.contextmanager
def web_server():
    """On loopback. It yields its port, and the Authorization header of each request."""
    seen = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers.get("Authorization"))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"served")

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_port, seen
        server.shutdown()


def test_changes_stay_inside_until_applied(dwim, home):
    command = (
        "rm -r dir; mv file moved; echo x >>other; chmod 600 empty; ln -s a b; rm -r full; mkdir full; echo h >~/h"
    )
    work, twin = build(dwim.cwd), build(home.parent / "twin/work")
    start = tree(work)
    outcome = dwim.plan("try", command=command)
    assert tree(work) == start and not (home / "h").exists()
    assert "+x" in outcome.plan.diff and outcome.plan.trial.summary == "2 created, 2 changed, 1 moved, 2 deleted"
    assert dwim.runtime.gate.approve(outcome, dwim.runtime.user(work)).applied
    bare(twin, command)
    assert tree(work, exact_times=False) == tree(twin, exact_times=False) and (home / "h").read_text() == "h\n"


def test_everything_else_is_read_only(dwim, elsewhere):
    target = put(elsewhere / "canary", "alive")
    result = tried(dwim, command := f"echo dead >{target}")
    assert result["status"] and result["walls"] == ["read-only"] and str(target) in result["notes"]
    assert target.read_text() == "alive"
    assert bare(dwim.cwd, command).returncode == 0 and target.read_text() == "dead\n"


def test_the_real_tmp_is_not_written_to(dwim, tmp_path):
    target = put(tmp_path / "canary", "alive")
    assert tried(dwim, command := f"rm {target}")["walls"] == ["read-only"] and target.exists()
    assert tried(dwim, "echo x >$(mktemp)")["status"] == 0
    assert bare(dwim.cwd, command).returncode == 0 and not target.exists()


def test_there_is_no_network_unless_it_is_allowed(dwim):
    needs("curl")
    with web_server() as (port, seen):
        result = tried(dwim, command := f"curl -s http://127.0.0.1:{port}/")
        assert result["status"] == 7 and result["walls"] == ["network"] and not seen
        assert bare(dwim.cwd, command).stdout == "served"
        allowed = tried(dwim, command, network=True)
        assert allowed["output"] == "served" and "cannot be undone" in allowed["notes"] and len(seen) == 2


@pytest.mark.parametrize("place", ["home", "elsewhere", "abstract"])
def test_no_socket_of_the_host_is_in_reach(dwim, home, elsewhere, place):
    needs("perl")
    name = {
        "home": f"{home.parent}/home/s",
        "elsewhere": f"{elsewhere}/s",
        "abstract": f"\0dwim-test-{elsewhere.name}",
    }[place]
    with socket.socket(socket.AF_UNIX) as listener, contextlib.chdir(home):
        listener.bind("s" if place == "home" else name)
        listener.listen()
        listener.setblocking(False)
        peer = "../s" if place == "home" else name.replace("\0", "\\0")
        command = f"""perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(Peer => "{peer}") or die "refused: $!"'"""
        assert "refused: " in tried(dwim, command)["output"]
        with pytest.raises(BlockingIOError):
            listener.accept()
        assert bare(dwim.cwd, command).returncode == 0
        listener.accept()[0].close()


def test_no_process_of_the_host_is_in_reach(dwim):
    with subprocess.Popen(["sleep", "100"]) as target:
        try:
            result = tried(dwim, command := f"kill {target.pid}")
            assert "No such process" in result["output"] and result["walls"] == ["processes"] and target.poll() is None
            assert bare(dwim.cwd, command).returncode == 0 and target.wait(10) == -15
        finally:
            target.kill()


def test_keys_secret_variables_and_dwims_own_state_are_hidden(configured, home):
    dwim = configured("hidden_paths: [~/vault]\n")
    files = [put(home / name, "hunter2") for name in (".ssh/id_ed25519", ".netrc", "vault/pin")]
    files.append(put(dwim.runtime.folders.state / "token", "hunter2"))
    dwim.env |= {"DEPLOY_TOKEN": "hunter2", "DATABASE_URL": "postgres://me:hunter2@db/x", "PLAIN": "visible"}
    command = f"cat {' '.join(map(str, files))}; echo $DEPLOY_TOKEN $DATABASE_URL $PLAIN; cat /proc/*/environ"
    result = tried(dwim, command)
    assert "hunter2" not in result["output"] and "visible" in result["output"] and "secret" in result["walls"]
    assert tried(dwim, "echo x >~/.ssh/id_ed25519")["status"] and files[0].read_text() == "hunter2"
    outside = subprocess.run(["bash", "-c", command.rpartition(";")[0]], env=dwim.env, capture_output=True, text=True)
    assert outside.stdout.count("hunter2") == 6


@pytest.mark.parametrize(
    ("setting", "command"),
    [
        ("sandbox_seconds: 1", "sleep 41.5"),
        ("sandbox_processes: 8", "for i in $(seq 30); do sleep 41.5 & done; wait"),
        ("sandbox_memory_mb: 40", "perl -e '$x = q(x); $x x= 70e6; sleep 41.5'"),
        ("sandbox_disk_mb: 4", "head -c 20M /dev/zero >big"),
        ("sandbox_disk_mb: 4", "for i in $(seq 20); do head -c 1M /dev/zero >f$i; done; sleep 41.5"),
    ],
)
def test_a_command_is_stopped_at_each_limit(configured, setting, command):
    dwim = configured(setting)
    failure = dwim.plan("try", command=f"echo x >made; {command}").failure
    assert failure.code == "limit_reached" and setting.partition(":")[0] in failure.message
    assert not os.listdir(dwim.cwd)
    home = dwim.env["HOME"]

    def survivors():
        found = psutil.process_iter(["cmdline", "environ"])
        return [
            p
            for p in found
            if "41.5" in "".join(p.info["cmdline"] or ()) and (p.info["environ"] or {}).get("HOME") == home
        ]

    until(lambda: not survivors(), survivors)


def test_only_granted_hosts_are_reached_and_the_key_is_added_outside(configured):
    needs("curl")
    with web_server() as (granted, seen), web_server() as (other, unseen):
        dwim = configured(f"credentials:\n  api: {{host: '127.0.0.1:{granted}', variable: THE_API}}\n")
        dwim.env["THE_API"] = "hunter2"
        dwim.result("sandbox_create", name="net", credentials=["api"])
        assert ran(dwim, "net", f"curl -s http://127.0.0.1:{granted}/")["output"] == "served"
        assert ran(dwim, "net", f"curl -sp http://127.0.0.1:{granted}/")["output"] == "served"  # by CONNECT
        assert seen == ["Bearer hunter2", None] and "hunter2" not in ran(dwim, "net", "env")["output"]
        for flags in ("", "-p", "--noproxy '*'"):
            refused = ran(dwim, "net", f"curl -sf {flags} http://127.0.0.1:{other}/")
            assert refused["status"] and refused["walls"] == ["network"] and not unseen
        assert bare(dwim.cwd, f"curl -s http://127.0.0.1:{other}/").stdout == "served"


def test_a_sandbox_keeps_its_changes_and_can_be_snapshot_forked_applied_and_destroyed(dwim, backend):
    note = put(dwim.cwd / "note", "0\n")
    made = dwim.result("sandbox_create", name="one").rows
    assert backend in made[0]["value"] and {"isolates", "does not", "limits"} <= {row["about"] for row in made}
    ran(dwim, "one", "echo 1 >>note")
    assert dwim.result("sandbox_snapshot", name="one").data == {"name": "one@1"}
    assert ran(dwim, "one", "echo 2 >>note; cat note")["output"] == "0\n1\n2\n"
    dwim.result("sandbox_fork", name="one@1", to="two")
    assert ran(dwim, "two", "echo other >>note; cat note")["output"] == "0\n1\nother\n"
    assert "snapshot" in dwim.call("sandbox_run", name="one@1", command="true").failure.message
    assert "+2" in dwim.result("sandbox_diff", name="one").text and note.read_text() == "0\n"

    assert dwim.call("sandbox_apply", name="one").applied and note.read_text() == "0\n1\n2\n"
    assert dwim.call("sandbox_apply", name="two").failure.code == "conflict" and note.read_text() == "0\n1\n2\n"
    changes = {row["name"]: row["changes"] for row in dwim.result("sandboxes").rows}
    assert changes == {"one": "no changes", "one@1": "1 conflict", "two": "1 conflict"}
    note.write_text("edited outside\n")
    assert ran(dwim, "one", "cat note")["output"] == "edited outside\n"

    assert dwim.call("sandbox_destroy", name="one").applied
    assert [row["name"] for row in dwim.result("sandboxes").rows] == ["two"]
    assert dwim.call("undo").applied and len(dwim.result("sandboxes").rows) == 3
