"""What dwim adds to a language model's first token, and the kernel beside that model. It starts a llama-server."""

import json
import secrets
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import httpx2 as httpx
from table import aside, row
from world import make_world

from dwim.intents.picking import question_about
from dwim.services.failure import Failed
from dwim.services.models.chat import Message, Question
from dwim.services.models.router import Order

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import real_models

ROUNDS = 21
LINES = ("what's eating my disk", "find the pdfs from last month", "who is on port 3000", "show me the diff")
JOBS = ("disk_usage", "find", "port", "git_diff")


def first_token(ask) -> float:
    began, times = time.perf_counter(), []
    ask(lambda text: text and times.append(time.perf_counter()))
    return times[0] - began


def compare(name: str, own: list[float], baseline: list[float], against: str, aim: float) -> None:
    row(name, statistics.median(own) * 1000, statistics.median(baseline) * 1000, against, aim)


def measure(home: Path, url: str) -> None:
    (runtime, around), client = make_world(home), httpx.Client(trust_env=False, timeout=None)
    runtime.folders.config.mkdir(parents=True)
    roster = {"models": {"smol": {"url": url, "model": "smol", "context": 4096}}, "chains": {"classify": "smol"}}
    (runtime.folders.config / "models.yaml").write_text(json.dumps(roster | {"seconds": {"classify": 60}}))
    user, router = runtime.user(around.cwd), runtime.staff.router
    agent = replace(user, principal="agent:assistant")

    def directly(body: dict, on_text) -> None:
        with client.stream("POST", f"{url}/v1/chat/completions", json=body | {"stream": True}) as response:
            for line in response.iter_lines():
                if line.startswith("data: {") and (choices := json.loads(line[6:])["choices"]):
                    on_text(choices[0]["delta"].get("content"))

    def text(words: int) -> str:
        return f"{secrets.randbelow(10**6):06} " + "Say more about the shell. " * (words // 5)  # so none is cached

    for words in (20, 400):
        own, direct = [], []
        for _ in range(ROUNDS):
            question = Question(text(0), [Message("user", text(words))], most_tokens=2)
            own.append(first_token(lambda on: router.ask(agent, Order("code", question, on_text=on))))  # noqa: B023
            turns = [{"role": "system", "content": text(0)}, {"role": "user", "content": text(words)}]
            direct.append(first_token(lambda on: directly({"messages": turns, "max_tokens": 2}, on)))  # noqa: B023
        compare(f"A model's first token, for {words} words", own, direct, "asked directly", 1.05)

    before = []
    for _ in range(7):
        times, caller = {}, runtime.user(around.cwd)
        ask, began = router.ask, time.perf_counter()

        def stop_at_the_model(*_: object, times: dict = times) -> None:
            times["asked"] = time.perf_counter()
            raise Failed("cancelled", "", "cancelled")

        router.ask = stop_at_the_model
        runtime.gate.call("agent", {"task": "mend the failing test"}, caller)
        router.ask = ask
        before.append(times["asked"] - began)
    aside(f"{'an agent gathers its context and tools in':<44}{statistics.median(before) * 1000:8.1f} ms")

    kernel, model = [], []
    jobs = [f"{runtime.registry[name].title} ({runtime.registry[name].description})" for name in JOBS]
    for line in LINES * 5:
        began = time.perf_counter()
        runtime.kernel.route(line, around)
        kernel.append(time.perf_counter() - began)
        jobs = [*jobs[1:], jobs[0]]  # candidates differ from line to line
        began = time.perf_counter()
        router.ask(user, Order("classify", question_about(line, jobs)))
        model.append(time.perf_counter() - began)
    compare("Routing a line", kernel, model, "that model picks among four", 0.02)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        weights = real_models.converted(Path(scratch) / "smol.gguf")
        with real_models.llama_server(weights) as (address, _):
            measure(Path(scratch), address)
