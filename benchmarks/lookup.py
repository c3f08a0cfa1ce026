"""How often a lookup in the manuals offers a right program, how often it answers small talk, and how fast.

The requests in phrases/lookup.jsonl are model-written and model-labelled. The ranking was tuned on the
`tune` half and on the even lines of the off-topic file. A right program is not always the right flags.
Nothing that is offered is run.
"""

import argparse
import json
import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.config.folders import Folders
from dwim.services.manuals import man, tldr
from dwim.services.manuals.lookup import Suggestion, suggest
from dwim.services.models import download
from dwim.services.models.encoder import Encoder

PHRASES = Path(__file__).parent / "phrases" / "lookup.jsonl"


def is_right(suggestion: Suggestion, programs: list[str]) -> bool:
    page = suggestion.source.split(" ", 1)[1].replace("git-", "git ")
    command = suggestion.command.removeprefix("sudo ")
    return any(f"{text} ".startswith(f"{program} ") for program in programs for text in (page, command))


def measure(label: str, ask, rows: list[dict], off_topic: list[str], show: bool) -> None:
    first = three = empty = 0
    times = []
    for row in rows:
        started = time.perf_counter()
        found = ask(row["text"])
        times.append((time.perf_counter() - started) * 1000)
        right = [is_right(suggestion, row["programs"]) for suggestion in found]
        first, three, empty = first + any(right[:1]), three + any(right), empty + (not found)
        if show:
            print("ok  " if any(right[:1]) else "MISS", row["text"], "→", [s.command for s in found])
    quiet = f"{sum(not ask(line) for line in off_topic) / len(off_topic):.1%}" if off_topic else "-"
    median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    shares = "".join(f"{count / len(rows):8.0%}" for count in (first, three, empty))
    print(f"{label:24}{len(rows):4}{shares}{quiet:>17}{median:7.0f} ms{p95:5.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tldr", type=Path, required=True, metavar="ZIP")
    parser.add_argument("--off-topic", type=Path, metavar="FILE", help="one line each that should get no answer")
    parser.add_argument("--split", choices=("tune", "test"), default="test")
    parser.add_argument("--show", action="store_true", help="print every answer")
    options = parser.parse_args()
    rows = [row for row in map(json.loads, PHRASES.read_text().splitlines()) if row["split"] == options.split]
    lines = options.off_topic.read_text().splitlines() if options.off_topic else []
    off_topic = lines[options.split == "test" :: 2]
    hub = Folders.of(os.environ).hub
    embed = Encoder(download.cached(hub) or download.download(hub, lambda done: None)).embed
    with tempfile.TemporaryDirectory() as folder:
        caller = Caller(principal="user", session="benchmark", cwd=Path(folder, "empty"), env=os.environ)
        pages = man.files(man.folders(caller))
        documented = [row for row in rows if any(name.replace(" ", "-") in pages for name in row["programs"])]
        print(f"{len(documented)} of {len(rows)} requests have a right program among this machine's man pages")
        print(f"{'':24}   n   top-1   top-3   empty  off-topic empty    median     p95")
        for name, asked in (("tldr and man", rows), ("man alone", documented)):
            data = Path(folder, name)
            data.mkdir()
            if asked is rows:
                shutil.copy(options.tldr, data / tldr.FILE)
            started = time.perf_counter()
            suggest(caller, "build the index", data, data)
            print(f"{name}: indexed in {time.perf_counter() - started:.1f} s")
            for label, encoder in (("  reranked", embed), ("  by words only", None)) if len(asked) > 1 else ():

                def ask(text: str, data: Path = data, encoder=encoder) -> list[Suggestion]:
                    return suggest(caller, text, data, data, encoder)

                measure(label, ask, asked, off_topic, options.show)


if __name__ == "__main__":
    main()
