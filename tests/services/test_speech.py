"""Speech from espeak-ng, through the real Whisper. A script stands in for the recorder, and another for the voice."""

import subprocess
import threading
from dataclasses import replace

import pytest
import soundfile

from dwim.services.failure import Failed
from dwim.services.speech import recording
from dwim.services.speech.whisper import Whisper, as_typed, read_audio
from support import HUB, needs, put, until

MODEL = "openai/whisper-base"
pytestmark = pytest.mark.xdist_group("whisper")


@pytest.fixture(scope="module")
def whisper():
    needs("espeak-ng")
    return Whisper(MODEL, HUB)


def spoken(path, text):
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "140", "-w", path, text], check=True)
    return path


def program(home, name, script):
    put(home / "bin" / name, f"#!/bin/sh\n{script}\n").chmod(0o755)
    return f"{home}/bin:/usr/bin:/bin"


def microphone(home, text):
    samples = (read_audio(spoken(home / "said.wav", text)) * 32767).astype("<i2").tobytes()
    program(home, "parec", "exit 1")  # as with no sound server
    return program(home, "arecord", f"exec cat {put(home / 'said.raw', bytes(9600) + samples)} /dev/zero")


@pytest.mark.parametrize(
    ("text", "intent", "ending"),
    [
        ("how much memory is free", "ram", ".flac"),
        ("show me the biggest files", "biggest", ".mp3"),
        ("what is my IP address", "addresses", ".ogg"),
    ],
)
def test_speech_reaches_the_right_intent(whisper, user, home, text, intent, ending):
    soundfile.write(home / f"said{ending}", *soundfile.read(spoken(home / "said.wav", text)))
    assert user.ask(whisper.transcribe(read_audio(home / f"said{ending}"))).outcome.intent == intent


def test_what_is_said_goes_to_the_prompt_and_waits_for_enter(whisper, tmux, home):
    tmux.start(PATH=microphone(home, "how much memory is free"))
    tmux.enter("/voice")
    until(lambda: "❯ how much memory is free" in tmux.screen(), tmux.screen, 90)
    assert "available" not in tmux.screen()
    tmux.press("Enter")
    until(lambda: tmux.screen().count("how much memory is free") == 2 and "ram" in tmux.screen(), tmux.screen)


def test_a_recording_ends_at_a_pause_at_silence_or_at_esc(user, home):
    needs("espeak-ng")
    caller = replace(user.caller, env={"PATH": microphone(home, "list the files")})
    assert 2 < len(recording.record(caller)) / 2 / recording.RATE < 4
    (stop := threading.Event()).set()
    for script, cancel, cause in (
        ("exec cat /dev/zero", caller.cancel, "no speech"),
        ("exit 1", caller.cancel, "found no microphone"),
        ("exec sleep 99", stop, "Stopped"),
    ):
        program(home, "arecord", script)
        with pytest.raises(Failed, match=cause):
            recording.record(replace(caller, cancel=cancel))


def test_a_file_that_is_not_audio_is_named(user, home):
    put(home / "my memo.m4a", "not audio")
    assert "ffmpeg" in user.do("/voice 'my memo.m4a'").failure.message
    assert user.do("transcribe the recording gone.wav").failure.code == "not_found"


@pytest.mark.parametrize(
    ("said", "typed"),
    [
        (" Show notes dot TXT.", "show notes.txt"),
        ("PDFs from May.", "PDFs from May"),
        ("I need space!", "I need space"),
        ("One. Two.", "One. Two."),
    ],
)
def test_prose_becomes_a_line(said, typed):
    assert as_typed(said) == typed


def test_an_answer_is_read_out(user, home):
    user.runtime.env["PATH"] = program(home, "espeak-ng", f"cat > {home}/heard")
    for name in "abcde":
        put(home / "logs" / f"{name}.log")
    user.done("find the log files"), user.done("read that out")
    until(lambda: (home / "heard").exists() and (home / "heard").read_text().endswith("And 2 more rows"))
