"""What a preview and the protection of a typed command cost, beside the bare command."""

import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from scanning import plant, seconds
from table import row
from terminals import BASH, DWIM, Terminal
from world import environment

from dwim.shell.wiring import Runtime

RUNS = 9
PREVIEWED = {
    "true": "true",
    "an edit of 50 files": "sed -i s/x/y/ project/a0/b0/c0/*",
    "a search of 10,000 files": "grep -rc needle project | wc -l",
    "rm -r of 1,000 files": "rm -r project/a0/b1",
    "half a second of computing": "perl -e '$n++ for 1..2e7'",
}


def medians(pairs: list[tuple[float, ...]]) -> list[float]:
    return [statistics.median(times) * 1000 for times in zip(*pairs, strict=True)]


def previews(home: Path, about: str) -> None:
    """From the call to the finished plan, as in a running shell."""
    runtime = Runtime(environment(home))
    user = runtime.user(home)

    def once(command: str) -> tuple[float, float]:
        if not (home / "project/a0/b1").exists():
            subprocess.run("cp -a project/a0/b2 project/a0/b1", shell=True, cwd=home, check=True)
        os.sync()
        outcomes = []
        previewed = seconds(lambda: outcomes.append(runtime.gate.call("try", {"command": command}, user)))
        assert outcomes[0].ok, outcomes[0].failure
        runtime.gate.decline(outcomes[0], user)
        return previewed, seconds(lambda: subprocess.run(["bash", "-c", command], cwd=home, capture_output=True))

    for name, command in PREVIEWED.items():
        ours, bare = medians([once(command) for _ in range(RUNS + 1)][1:])
        row(f"Preview of {name}, with {about}", ours, 1.3 * bare + 100, f"1.3× the bare {bare:.0f} ms, plus 100", 1)


def fill(folder: Path, settled: bool) -> None:
    """Files that have not reached the disk are the quickest to remove, so they are the harder case."""
    for number in range(10_000):
        (inner := folder / str(number // 100)).mkdir(parents=True, exist_ok=True)
        (inner / f"f{number}").write_bytes(b"x" * 1000)
    if settled:
        os.sync()


def typed(home: Path) -> None:
    """From Enter until the next command has run, so the check afterwards counts too."""
    (off := home / "off/.config/dwim").mkdir(parents=True)
    (off / "config.yaml").write_text("protect: false")
    with Terminal(DWIM, home) as dwim, Terminal(BASH, home) as bash, Terminal(DWIM, home / "off") as unprotected:
        marks = iter(range(10_000, 20_000))

        def time_of(terminal: Terminal, command: str) -> float:
            terminal.send(command)
            terminal.wait_for(None, 0.3)
            mark = next(marks)
            return terminal.time(f"\rprintf '\\n\\n%s\\n' $(({mark}*7919))\r", str(mark * 7919))

        for terminal in (dwim, bash, unprotected):
            terminal.wait_for(None, 3)
            time_of(terminal, f"cd {home}")
        for command in ("ls -d / 2>/dev/null", "echo x >one"):
            ours, bare = medians([(time_of(dwim, command), time_of(unprotected, command)) for _ in range(3 * RUNS)])
            row(f"Typed `{command}`", ours, bare, "with protection off", 1.2)
        for command, settled in (("rm -r t", True), ("rm -r t", False), ("rm t/*/*", False)):
            rounds = [[fill(home / "t", settled) or time_of(t, command) for t in (dwim, bash)] for _ in range(RUNS)]
            (ours, bare), name = (
                medians(rounds),
                f"Typed `{command}`: 10,000 files, {'on disk' if settled else 'just written'}",
            )
            row(name, ours, bare, "bash", 2)
        assert len(Runtime(environment(home)).undo_store.held()) >= 3 * RUNS


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        typed(home)
        plant(home / "project", 10_000)
        previews(home, "10,000 at home")
        plant(home / "more", 200_000)
        previews(home, "210,000 at home")


if __name__ == "__main__":
    main()
