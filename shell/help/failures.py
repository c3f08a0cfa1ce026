"""The table of failure codes, and its page."""

from dataclasses import dataclass
from importlib import resources

_HEAD = """# Failures

Generated from `shell/help/failures.txt` by `make reference`.

A failed [outcome](cli.md) has a `failure` with a `code`, a `category` and a `message` that names the cause and the next
step. Act on the code, since a message's wording can change. The exit code is 3 for `needs_answer` and `needs_approval`,
and 1 for the rest.

**Retry** says whether the same request may work if it is only repeated. A failure's own `retryable` is wider: it is
also true for some that work once the next step is taken.

| Category | Means |
|---|---|
| `input` | The request, or something that it names, is at fault |
| `conflict` | Other work, or a later change, is in the way |
| `denied` | The policy or the user said no |
| `system` | The system, or a program that dwim ran, failed |
| `unavailable` | A model, a server or a program is missing or does not answer |
| `cancelled` | It was stopped |
| `internal` | A fault in dwim |

| Code | Category | Means | Retry | What to do |
|---|---|---|---|---|
"""


@dataclass(frozen=True)
class Code:
    code: str
    categories: tuple[str, ...]
    retry: str
    means: str
    remedy: str


def codes() -> dict[str, Code]:
    lines = resources.files(__package__).joinpath("failures.txt").read_text("utf-8").splitlines()
    rows = (line.split(" | ") for line in lines if line and not line.startswith("#"))
    return {code: Code(code, tuple(categories.split(", ")), *rest) for code, categories, *rest in rows}


def page() -> str:
    return _HEAD + "".join(
        f"| `{each.code}` | {', '.join(each.categories)} | {each.means} | {each.retry} | {each.remedy} |\n"
        for _, each in sorted(codes().items())
    )
