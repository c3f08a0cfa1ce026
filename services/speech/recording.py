"""The microphone, through whichever recorder the system has, until the speaker stops."""

import os
import select
import subprocess
import time
from collections.abc import Iterator

import numpy as np

from dwim.services.capability.context import Caller, Progress
from dwim.services.failure import Failed
from dwim.services.system import programs

RATE, LONGEST_SECONDS = 16_000, 30
_RECORDERS = {
    "parec": "--raw --format=s16le --rate=16000 --channels=1 --latency-msec=50",
    "arecord": "-q -t raw -f S16_LE -r 16000 -c 1",
    "rec": "-q -t raw -e signed -b 16 -r 16000 -c 1 -",
}
_A_SECOND = 10
_FRAME_BYTES = 2 * RATE // _A_SECOND
_PAUSE, _PATIENCE, _A_WORD = 12, 80, 3
"""In frames: the pause that ends a line, the wait for its start, and the least that is speech."""
_FAINTEST, _ABOVE_THE_ROOM, _STALL_SECONDS = 200, 3, 5
_INSTEAD = "Over SSH there is none: record a file where you are, copy it here, and say /voice FILE."


def record(caller: Caller) -> bytes:
    """16-bit samples. They are never written to disk."""
    heard, levels = bytearray(), []
    for frame in _frames(caller):
        heard += frame
        levels.append(float(np.frombuffer(frame, "<i2").std()))
        loud = np.flatnonzero(np.array(levels) > max(_FAINTEST, _ABOVE_THE_ROOM * np.percentile(levels, 10)))
        has_begun = len(loud) >= _A_WORD
        caller.report(Progress("Listening. A pause ends it" if has_begun else "Listening"))
        if not has_begun and len(levels) > _PATIENCE:
            raise silence()
        if (has_begun and len(levels) - loud[-1] > _PAUSE) or len(levels) >= LONGEST_SECONDS * _A_SECOND:
            break
    return bytes(heard)


def silence() -> Failed:
    return Failed("nothing_heard", "I heard no speech. Check that the microphone is not muted.", retryable=True)


def _frames(caller: Caller) -> Iterator[bytes]:
    """A recorder whose sound server is not running gives nothing, and the next is tried."""
    cause = f"No recorder is installed: {', '.join(_RECORDERS)} (of sox)"
    for name, options in _RECORDERS.items():
        if not (path := programs.locate(caller, name)):
            continue
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        recorder = subprocess.Popen([path, *options.split()], env=caller.env, process_group=0, **pipes)  # type: ignore[call-overload]
        has_any, cause = False, f"{name} found no microphone"
        with recorder:
            try:
                while frame := _frame(recorder.stdout.fileno(), caller):
                    has_any = True
                    yield frame
            finally:
                recorder.kill()
        if has_any:
            return
    raise Failed("no_microphone", f"{cause}. {_INSTEAD}", "unavailable")


def _frame(source: int, caller: Caller) -> bytes:
    frame, began = b"", time.monotonic()
    while len(frame) < _FRAME_BYTES:
        caller.pulse()
        if select.select([source], [], [], 0.05)[0]:
            if not (more := os.read(source, _FRAME_BYTES - len(frame))):
                return b""
            frame += more
        elif time.monotonic() - began > _STALL_SECONDS:
            return b""
    return frame
