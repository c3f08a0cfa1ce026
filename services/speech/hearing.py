"""From a voice or a file to a line. The model loads while the user speaks."""

import contextlib
import os
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from dwim.services.capability.context import Context, Progress
from dwim.services.config.folders import in_home
from dwim.services.extras import lacking
from dwim.services.failure import Failed
from dwim.services.files import child
from dwim.services.speech import recording
from dwim.services.speech.whisper import transcription
from dwim.services.system.waiting import result_of


def hear(context: Context, file: Path | None) -> str:
    if not all(map(find_spec, ("transformers", "torch", "soundfile", "soxr"))):
        raise lacking("voice")
    if file and not file.is_file():
        raise Failed("not_found", f"There is no file {context.show(file)}. Check the name.")
    named, hub = context.settings.voice_model, context.staff.folders.hub
    model = str(folder) if (folder := in_home(named, context.env)).is_dir() else named
    is_here = folder.is_dir() or (hub / f"models--{named.replace('/', '--')}").exists()
    working = Progress("Transcribing" if is_here else f"Fetching {named}, once")
    if file:
        context.report(working)
        (text,) = child.stream(context.pulse, transcription, model, hub, file, False)
    else:
        text = _live(context, model, hub, working)
    if not text:
        raise Failed("nothing_heard", f"I heard no speech in {context.show(file)}.") if file else recording.silence()
    return text


def _live(context: Context, model: str, hub: Path, working: Progress) -> str:
    def send(samples: bytes) -> None:
        with contextlib.suppress(OSError), open(os.open(pipe, os.O_WRONLY), "wb") as sink:
            sink.write(samples)

    helper = replace(context, cancel=threading.Event())
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as threads:
        os.mkfifo(pipe := Path(folder, "samples"))
        text = threads.submit("".join, child.stream(helper.pulse, transcription, model, hub, pipe, True))
        try:
            threading.Thread(target=send, args=(recording.record(context),), daemon=True).start()
            context.report(working)
            return result_of(text, context.pulse)
        finally:
            helper.cancel.set()
            os.close(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK))  # frees a sender that no model came to hear
