"""Services, logs, packages and containers. Each test has a PATH of its own, so nothing reaches the real ones.

dpkg, journalctl and last are the real programs. A script stands in for what needs a booted system or other hardware.
"""

import os
import shutil
import subprocess
import time
import uuid
from datetime import datetime

import pytest

from dwim.intents.catalog import accounts, administering, containers, installing, machine, running
from dwim.services.system import init, processes, schedules, system_log
from support import Direct, needs, put

SUDO = "sudo " * (os.geteuid() != 0)
SYSTEMCTL = """case "$*" in
    is-system-running) echo degraded; exit 1;;
    --user\\ list-unit-files*) echo 'syncthing.service enabled enabled';;
    --user*) ;;
    list-unit-files*) echo 'sshd.service disabled enabled'; echo 'getty@.service enabled enabled';;
    list-units*) echo 'nginx.service  loaded active running A web server'; echo 'backup.service loaded failed failed  Nightly backup';;
    show*nginx.service) printf 'MainPID=812\\nDescription=A web server\\nSubState=running\\nUnitFileState=enabled\\n';;
    list-timers*) echo 'Thu 2026-06-18 00:00:00 UTC 11h left Wed 2026-06-17 00:00:01 UTC 12h ago logrotate.timer logrotate.service';;
esac"""
ENGINE = r"""case "$1" in
    ps) printf 'aaaa11112222\tshop-web-1\tnginx:1.27\trunning\tUp 2 hours\t0.0.0.0:80->80/tcp\n'
        printf 'bbbb11112222\tshop-db-1\tregistry.example/library/postgres:16\texited\tExited (0) 3 days ago\t\n';;
    images) printf 'cccc11112222\tnginx\t1.27\t188MB\t3 weeks ago\n';;
    logs) echo "out of $4"; echo complaint >&2;;
esac"""


class System(Direct):
    def __init__(self, home):
        super().__init__(home, accounts, administering, containers, installing, machine, running)
        self.bin = home / "bin"
        self.env["PATH"] = str(self.bin)

    def script(self, name, body=""):
        put(self.bin / name, f"#!/bin/sh\n{body}\n").chmod(0o755)

    def real(self, name, *options):
        needs(name)
        self.script(name, f'PATH="{os.environ["PATH"]}" exec {name} {" ".join(options)} "$@"')

    def offer(self, capability, /, **arguments):
        return self.result(capability, **arguments).command


@pytest.fixture
def system(home, monkeypatch):
    monkeypatch.setattr(init, "SCRIPTS", home / "init.d")
    monkeypatch.setattr(system_log, "FOLDER", home / "log")
    monkeypatch.setattr(schedules, "ETC", home / "etc")
    return System(home)


def test_systemds_services_are_listed_by_state_and_by_name(system):
    system.script("systemctl", SYSTEMCTL)
    assert system.result("services").rows == [{"name": "nginx", "state": "running", "about": "A web server"}]
    assert [row["name"] for row in system.result("services", state="failed").rows] == ["backup"]
    (row,) = system.result("services", name="Nginx").rows
    assert (row["state"], row["pid"], row["boot"]) == ("running", 812, "enabled")
    assert "Did you mean nginx?" in system.call("services", name="ngnix").failure.message


def test_a_service_is_offered_by_the_name_that_this_system_gives_it(system):
    system.script("systemctl", SYSTEMCTL)
    assert system.offer("service", name="ssh", action="enable") == f"{SUDO}systemctl enable sshd"
    assert system.offer("service", name="syncthing") == "systemctl --user restart syncthing"
    assert system.offer("stop_process", name="backup") == f"{SUDO}systemctl stop backup"
    assert system.offer("power", action="shutdown") == f"{SUDO}systemctl poweroff"
    assert system.call("service", name="--now; reboot").failure.code == "not_found"


@pytest.mark.parametrize(
    ("program", "restart", "disable"),
    [
        ("service", "service web restart", "update-rc.d web disable"),
        ("rc-service", "rc-service web restart", "rc-update del web default"),
    ],
)
def test_where_systemd_does_not_run_the_init_scripts_are_used(system, home, program, restart, disable):
    system.script("systemctl", "echo offline; exit 1")
    system.script(program, '[ "$1" = web ] || printf " [ + ]  web\\n [ - ]  idle\\n"')
    system.script("rc-status", 'printf " web     [  started  ]\\n idle    [  stopped  ]\\n"')
    put(home / "init.d/web").chmod(0o755)
    assert system.offer("service", name="web") == SUDO + restart
    assert system.offer("service", name="web", action="disable") == SUDO + disable
    assert (
        system.result("services").rows
        == system.result("services", name="web").rows
        == [{"name": "web", "state": "running"}]
    )


def test_the_service_managers_of_macos_need_no_sudo(system):
    system.script("launchctl", r"printf 'PID\tStatus\tLabel\n31\t0\torg.up\n-\t78\torg.down\n'")
    assert system.result("services", state="failed").rows == [{"name": "org.down", "state": "failed"}]
    assert system.offer("service", name="org.up").startswith("launchctl kickstart -k ")
    system.script("brew", r"printf 'Name Status User File\npostgresql@16 started me ~/x.plist\n'")
    assert system.offer("service", name="postgres") == "brew services restart postgresql@16"


def test_a_process_that_is_not_mine_is_offered_through_its_service_or_sudo(system, monkeypatch):
    def process(pid, parent, uid, name):
        return {"pid": pid, "parent": parent, "uid": uid, "name": name, "command": name, "user": "root", "started": 0}

    table = [process(2**23, 1, 0, "web"), process(2**23 + 1, 2**23, 33, "web"), process(2**23 + 2, 7, 0, "job")]
    monkeypatch.setattr(processes, "processes", lambda: table)
    monkeypatch.setattr(init, "_unit_of", {2**23: "webserver"}.get)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert system.plan("stop_process", name="web").result.command == "systemctl stop webserver"
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    assert system.plan("stop_process", name="web").result.command == "sudo systemctl stop webserver"
    assert system.plan("stop_process", name="job", force=True).result.command == f"sudo kill -KILL {2**23 + 2}"


def test_my_own_process_is_stopped_though_a_service_has_its_name(system, home):
    name = f"job{uuid.uuid4().hex[:8]}x"
    system.script("service"), put(home / "init.d" / name).chmod(0o755)
    with subprocess.Popen([shutil.copy(shutil.which("cat"), home / name)], stdin=subprocess.PIPE) as mine:
        assert [effect.pid for effect in system.plan("stop_process", name=name).plan.effects] == [mine.pid]
    assert system.offer("stop_process", name=name) == f"{SUDO}service {name} stop"


def test_the_journal_is_read_by_unit_priority_period_and_count(system, home):
    needs("/lib/systemd/systemd-journal-remote")
    now, boot = int(time.time()), uuid.uuid4().hex
    entries = [
        (9000, "nginx", 6, "started"),
        (6000, "nginx", 3, "broke"),
        (60, "cron", 6, "ran"),
        (30, "nginx", 6, "fine"),
    ]
    export = "".join(
        f"__REALTIME_TIMESTAMP={(now - ago) * 10**6}\n__MONOTONIC_TIMESTAMP={10000 - ago}\n_BOOT_ID={boot}\n"
        f"_SYSTEMD_UNIT={name}.service\nSYSLOG_IDENTIFIER={name}\nPRIORITY={level}\nMESSAGE={message}\n\n"
        for ago, name, level, message in entries
    )
    subprocess.run(
        ["/lib/systemd/systemd-journal-remote", "-o", home / "t.journal", "-"], input=export.encode(), check=True
    )
    system.real("journalctl", f"--file={home}/t.journal"), system.script("systemctl", SYSTEMCTL)

    def messages(**arguments):
        return [entry["message"] for entry in system.result("logs", **arguments).data]

    assert messages() == ["started", "broke", "ran", "fine"]
    assert messages(name="nginx", count=2) == ["broke", "fine"]
    assert messages(name="cron") == ["ran"]
    assert messages(errors=True) == messages(period=(now - 7000, now - 100)) == ["broke"]
    assert messages(period=(now - 7000, None), count=1) == ["fine"]
    assert system.call("logs", name="nothing").failure.code == "not_found"


def test_without_a_journal_the_log_files_are_read(system, home):
    assert "no log of the system" in system.call("logs").failure.message
    put(
        home / "log/syslog", "2026-06-16T09:00:00.5+00:00 box sshd[7]: login failed\nJan  2 03:04:05 box CRON[9]: ran\n"
    )
    put(
        home / "log/nginx/error.log",
        "2026/06/15 10:00:00 [error] upstream\n  went away\n2026/06/17 10:00:00 [notice] up\n",
    )
    assert system.result("logs", count=1).text == "Jan 02 03:04:05  CRON: ran"
    for arguments in ({"name": "ssh"}, {"errors": True}):
        assert [entry["message"] for entry in system.result("logs", **arguments).data] == ["login failed"]
    early = system.result("logs", name="nginx", period=(None, datetime(2026, 6, 16).timestamp()))
    assert [entry["message"] for entry in early.data] == ["[error] upstream", "  went away"]
    put(home / "secret.log", "private\n")
    assert system.call("logs", name="../secret").failure.code == "not_found"


def test_cron_jobs_and_timers_are_one_list(system, home):
    assert system.result("scheduled").note == "Nothing is scheduled"
    system.script("crontab", r"printf '# 1 1 * * * old\nMAILTO=me\n*/5  * * * * sync mail\n'")
    system.script("systemctl", SYSTEMCTL)
    put(home / "etc/cron.d/warm", "@reboot root warm up\n"), put(home / "etc/cron.d/warm.bak", "@reboot root no\n")
    put(home / "etc/cron.daily/tidy")
    assert [(row["when"], row["command"]) for row in system.result("scheduled").rows] == [
        ("*/5 * * * *", "sync mail"), ("@reboot", "warm up"), ("daily", "tidy"), ("next 2026-06-18 00:00", "logrotate.service"),
    ]  # fmt: skip


def test_past_logins_are_read_without_the_reboots(system, home):
    records = (
        "[2] [00000] [~~  ] [reboot  ] [~           ] [6.1.0               ] [0.0.0.0        ] [2026-06-16T08:00:00,000000+00:00]\n"
        "[7] [00900] [ts/0] [alice   ] [pts/0       ] [laptop              ] [0.0.0.0        ] [2026-06-16T09:00:00,000000+00:00]\n"
        "[8] [00900] [ts/0] [        ] [pts/0       ] [                    ] [0.0.0.0        ] [2026-06-16T10:30:00,000000+00:00]\n"
    )
    put(
        home / "wtmp",
        subprocess.run(["utmpdump", "-r"], input=records.encode(), capture_output=True, check=True).stdout,
    )
    system.real("last", "-f", str(home / "wtmp")), system.env.update(TZ="UTC")
    assert system.result("last_logins").rows == [
        {"user": "alice", "terminal": "pts/0", "from": "laptop", "when": "Tue Jun 16 09:00", "lasted": "01:30"}
    ]


@pytest.mark.parametrize(
    ("program", "lister", "listing", "install", "remove", "upgrade"),
    [
        ("apt", "dpkg-query", r"installed\tgit-lfs\t3.4-r1\tBig\nconfig-files\tgone\t1\tx", "apt install ripgrep fd-find", "apt remove", "apt update && sudo apt upgrade"),
        ("dnf", "rpm", r"git-lfs\t3.4-r1\tBig", "dnf install ripgrep fd-find", "dnf remove", "dnf upgrade"),
        ("yum", "rpm", r"git-lfs\t3.4-r1\tBig", "yum install ripgrep fd-find", "yum remove", "yum update"),
        ("zypper", "rpm", r"git-lfs\t3.4-r1\tBig", "zypper install ripgrep fd", "zypper remove", "zypper update"),
        ("pacman", "pacman", "git-lfs 3.4-r1", "pacman -S ripgrep fd", "pacman -Rs", "pacman -Syu"),
        ("apk", "apk", "git-lfs-3.4-r1 x86_64 {git-lfs} (MIT) [installed]", "apk add ripgrep fd", "apk del", "apk update && sudo apk upgrade"),
        ("xbps-install", "xbps-query", "ii git-lfs-3.4_1  Big", "xbps-install -S ripgrep fd", "xbps-remove", "xbps-install -Su"),
        ("brew", "brew", "git-lfs 3.4.1", "brew install ripgrep fd", "brew uninstall", "brew update && brew upgrade"),
    ],
)  # fmt: skip
def test_each_package_manager_gets_its_own_commands(
    system, monkeypatch, program, lister, listing, install, remove, upgrade
):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    system.script(program), system.script(lister, rf"printf '{listing}\n'")
    sudo = "sudo " * (program != "brew")
    assert [(row["name"], row["version"][:3]) for row in system.result("packages").rows] == [("git-lfs", "3.4")]
    assert system.offer("install", names=["rg", "fd"]) == sudo + install
    assert system.offer("uninstall", names=["git-lfs"]) == f"{sudo}{remove} git-lfs"
    assert system.offer("upgrade") == sudo + upgrade


@pytest.mark.parametrize("name", ["-y", "a; reboot", "$(id)", "bash-", "./local.deb", ""])
def test_what_is_no_package_name_is_never_offered(system, name):
    system.script("apt"), system.script("dpkg-query")
    assert system.call("install", names=["g++", name]).failure.code == "bad_argument"
    assert system.offer("install", names=["g++"]) == f"{SUDO}apt install g++"


def test_the_package_database_answers_for_packages_and_for_unlisted_programs(system):
    system.real("dpkg-query"), system.script("apt")
    (system.bin / "cksum").symlink_to(shutil.which("cksum"))
    version = subprocess.check_output(["dpkg-query", "-Wf", "${Version}", "coreutils"], text=True)
    assert [row["version"] for row in system.result("packages", name="coreutils").rows] == [version]
    assert system.result("packages", name="cksum").note.endswith("from the package coreutils")
    assert system.result("packages", name="no-such-thing").note == "no-such-thing is not installed"
    assert system.result("version", name="cksum").text == f"coreutils {version}"


def test_only_a_well_known_program_is_run_for_its_version(system, home):
    system.real("git"), system.real("ssh"), system.script("deploy", f"echo 1.0 > {home}/ran")
    assert system.result("version", name="git").text == subprocess.check_output(["git", "--version"], text=True).strip()
    assert system.result("version", name="ssh").text.startswith("OpenSSH_")
    assert system.offer("version", name="deploy") == "deploy --version"
    shutil.copy(system.bin / "deploy", home / "node"), system.env.update(PATH=f".:{system.bin}")
    assert system.call("version", name="node").failure.code == "not_found"
    assert system.offer("version", name="./node") == f"{home}/node --version"
    assert not (home / "ran").exists()


def test_which_shows_every_match_and_where_links_lead(system, home):
    system.script("tool"), (home / "first").mkdir(), (home / "first/tool").symlink_to(system.bin / "tool")
    system.env["PATH"] = f"{home}/first:{system.bin}:{system.bin}"
    assert system.result("which", name="tool").rows == [
        {"path": f"{home}/first/tool", "target": f"{system.bin}/tool"}, {"path": f"{system.bin}/tool", "target": None},
    ]  # fmt: skip
    assert system.result("which", name="other").note.startswith("other is not on your PATH")


def test_containers_are_read_from_the_engine_that_answers(system):
    assert system.call("containers").failure.code == "missing_program"
    system.script("docker", "echo permission denied >&2; exit 1")
    assert "docker group" in system.call("containers").failure.message
    system.script("podman", ENGINE)
    assert [row["name"] for row in system.result("containers").rows] == ["shop-web-1"]
    assert len(system.result("containers", all=True).rows) == 2
    assert [(row["name"], row["size"]) for row in system.result("container_images").rows] == [
        ("nginx:1.27", 188_000_000)
    ]
    assert system.result("container_logs", name="postgres").text == "out of bbbb11112222\ncomplaint\n"


def test_a_container_is_controlled_by_a_name_that_leaves_no_doubt(system):
    system.script("docker", ENGINE), system.script("podman", ENGINE)
    assert system.offer("container", name="web", action="remove") == "docker rm --force shop-web-1"
    assert system.offer("container", name="bbbb", action="start") == "docker start shop-db-1"
    assert system.call("container", name="shop").failure.alternatives == ("shop-web-1", "shop-db-1")
    assert system.call("container", name="db", action="shell").failure.code == "not_running"
    assert system.offer("service", name="shop-web-1") == "docker restart shop-web-1"
    assert system.offer("stop_process", name="shop-web-1") == "docker stop shop-web-1"
    assert system.result("logs", name="shop-web-1").note == "from the container shop-web-1"
