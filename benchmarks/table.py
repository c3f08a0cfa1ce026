"""The one table that `make bench` prints. Each benchmark adds its rows; what has no baseline goes to stderr."""

import sys


def row(name: str, value: float, baseline: float, against: str, aim: float | None, unit: str = "ms") -> None:
    """Less is better in every row."""
    ratio = value / baseline
    shown = f"{ratio:.3f}" if ratio < 0.01 else f"{ratio:.2f}"
    verdict = f"{aim:.3g}×" + ": missed" * (round(ratio, 2) > aim) if aim else ""
    print(
        f"| {name} | {_short(value)} {unit} | {_short(baseline)} {unit}: {against} | {shown}× | {verdict} |",
        flush=True,
    )


def aside(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _short(value: float) -> str:
    return f"{value:,.0f}" if value >= 20 else f"{value:.2g}" if value < 1 else f"{value:.1f}"


if __name__ == "__main__":
    print("| Measure | dwim | Baseline | Ratio | Aim |\n|---|---|---|---|---|")
