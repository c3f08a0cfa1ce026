"""A request to `dwim serve`, beside the same call in this process plus an empty route, in turn."""

import http.client
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from routing import milliseconds
from table import row
from world import environment, make_world

from dwim.shell.remote.reception import Reception

LINES = ("/uptime", "how much memory is free", "find the pdfs in downloads")
ROUNDS = 150


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        runtime, _ = make_world(home)
        runtime.folders.config.mkdir(parents=True)
        runtime.policy.path.write_text("limits: {calls: 100000, calls_per_minute: 100000}")
        reception, env = Reception(runtime, home), environment(home) | {"DWIM_TOKEN": "a-benchmark"}
        command = [sys.executable, "-m", "dwim", "serve", "--json", "--port", "0"]
        with subprocess.Popen(command, env=env, cwd=home, stdout=subprocess.PIPE) as server:
            try:
                client = http.client.HTTPConnection(json.loads(server.stdout.readline())["url"].removeprefix("http://"))
                for line in LINES:
                    compare(client, reception.guest("http:here"), line)
            finally:
                server.terminate()
                reception.close()


def compare(client: http.client.HTTPConnection, guest, line: str) -> None:
    def send(method: str, path: str, body: str | None = None) -> None:
        client.request(method, path, body, {"Authorization": "Bearer a-benchmark", "Content-Type": "application/json"})
        response = client.getresponse()
        assert json.load(response)["ok"]

    def here() -> None:
        assert guest.say(line).data()["ok"]

    body = json.dumps({"text": line})
    rounds = [
        (
            milliseconds(send, "POST", "/api/requests", body),
            milliseconds(here),
            milliseconds(send, "GET", "/api/health"),
        )
        for _ in range(ROUNDS)
    ]
    served, direct, empty = (statistics.median(times) for times in zip(*rounds, strict=True))
    row(f"HTTP: {line}", served, direct + empty, "the same call in-process, plus an empty route", 2)


if __name__ == "__main__":
    main()
