"""Whisper, through transformers. It runs in a process of its own, so that Esc ends it and torch's memory is freed."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from dwim.services.failure import Failed
from dwim.services.speech.recording import RATE

LONGEST_FILE_SECONDS = 600
_SETTING = "Said to a Linux shell: files, folders, logs, PDFs, disk, CPU, RAM, ports, git, commit, branch, zip, undo."
"""Whisper spells what follows in the manner of this."""
_QUIET = 0.003


class Whisper:
    def __init__(self, model: str, hub: Path) -> None:
        import torch
        from transformers import AutoModelForSpeechSeq2Seq, AutoProcessor

        def load(**how: Any) -> None:
            self._processor = AutoProcessor.from_pretrained(model, cache_dir=hub, **how)  # type: ignore[no-untyped-call]
            self._model = AutoModelForSpeechSeq2Seq.from_pretrained(model, cache_dir=hub, dtype=torch.float32, **how)

        try:
            try:
                load(local_files_only=True)
            except OSError:
                load()
        except (OSError, ValueError) as error:
            message = f"{model} could not be fetched or read. Check the network, or `voice_model` in config.yaml."
            raise Failed("no_voice_model", message, "unavailable", True) from error
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self._model.to(self.device)

    def transcribe(self, samples: np.ndarray[Any, Any]) -> str:
        if _is_silent(samples):  # it would make something up
            return ""
        is_long = len(samples) > 30 * RATE
        whole = {"truncation": False, "padding": "longest"} if is_long else {}
        heard = self._processor(samples, sampling_rate=RATE, return_tensors="pt", return_attention_mask=True, **whole)
        how = {"language": "en"} if getattr(self._model.generation_config, "is_multilingual", False) else {}
        setting = self._processor.get_prompt_ids(_SETTING, return_tensors="pt").to(self.device)
        more = {"return_timestamps": True} if is_long else {"prompt_ids": setting, "max_new_tokens": 160}
        tokens = self._model.generate(**heard.to(self.device), **how, **more)
        return as_typed(self._processor.batch_decode(tokens, skip_special_tokens=True)[0])


_loaded = lru_cache(1)(Whisper)


def _is_silent(samples: np.ndarray[Any, Any]) -> bool:
    return not len(samples) or bool(samples.std() < _QUIET)


def as_typed(said: str) -> str:
    """One line, without the capital and the full stop of prose, and with "notes dot txt" as a name."""
    text = re.sub(r"(?i)(?<=\w),? dot (\w{1,5})\b", lambda match: f".{match[1].lower()}", " ".join(said.split()))
    if not re.search(r"[.?!] ", text):
        text = re.sub(r"^[A-Z](?=[a-z' ])(?<!I(?=[' ]))", lambda match: match[0].lower(), text.rstrip(".!"))
    return text


def read_audio(path: Path) -> np.ndarray[Any, Any]:
    import soundfile
    import soxr

    try:
        with path.open("rb") as file, soundfile.SoundFile(file) as sound:
            if sound.frames > LONGEST_FILE_SECONDS * sound.samplerate:
                raise Failed(
                    "too_long", f"{path.name} is over {LONGEST_FILE_SECONDS // 60} minutes long. Cut it in parts."
                )
            mono = sound.read(dtype="float32", always_2d=True).mean(axis=1)
            return np.asarray(soxr.resample(mono, sound.samplerate, RATE))
    except soundfile.SoundFileError as error:
        message = f"{path.name} is not WAV, FLAC, Ogg or MP3. Convert it: ffmpeg -i FILE out.wav"
        raise Failed("bad_file", message) from error


def transcription(model: str, hub: Path, source: Path, is_live: bool) -> Iterator[str]:
    """A live source is a named pipe of samples, which is read only once the model has loaded."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    samples = None if is_live else read_audio(source)  # first, so that a bad file is refused at once
    if samples is not None and _is_silent(samples):
        yield ""
        return
    whisper = _loaded(model, hub)
    if samples is None:
        samples = np.frombuffer(source.read_bytes(), "<i2").astype("float32") / 32768
    yield whisper.transcribe(samples)
