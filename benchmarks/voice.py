"""Validation phrases, spoken by espeak-ng and heard by Whisper, beside the same phrases typed. Nothing is run."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from world import make_world

from dwim.intents.evaluation.scoring import SPLITS, read_rows
from dwim.services.speech.recording import RATE
from dwim.services.speech.whisper import Whisper, read_audio

PHRASES = 60


def main() -> None:
    rows = [row for row in read_rows(SPLITS["validation"]) if row["intent"] and not row.get("follows")]
    rows = [row for row in rows if re.fullmatch(r"[a-z' ]{20,}", row["text"])]  # nobody says a path or a flag
    rows = rows[:: len(rows) // PHRASES][:PHRASES]
    with tempfile.TemporaryDirectory() as home:
        runtime, around = make_world(Path(home))
        whisper = Whisper(model := sys.argv[1] if sys.argv[1:] else runtime.settings.voice_model, runtime.folders.hub)
        typed = heard = 0
        seconds = spoken = 0.0
        for each in rows:
            subprocess.run(["espeak-ng", "-v", "en-us", "-s", "140", "-w", f"{home}/a.wav", each["text"]], check=True)
            samples, began = read_audio(Path(home, "a.wav")), time.perf_counter()
            text = whisper.transcribe(samples)
            seconds, spoken = seconds + time.perf_counter() - began, spoken + len(samples) / RATE
            right = (each["intent"], *each.get("also", ()))
            typed += runtime.kernel.route(each["text"], around).intent in right
            heard += runtime.kernel.route(text, around).intent in right
    print(f"{model} on {whisper.device}: of {len(rows)} lines, {heard} reach their intent spoken, and {typed} typed")
    print(f"{seconds / len(rows):.2f} s a line, {seconds / spoken:.2f}× the time that it takes to say")


if __name__ == "__main__":
    main()
