"""Turns lines of text into OGG/Opus audio. A worker process does it, so the server loads no model and no numpy."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from math import ceil

from bellpull.assistant.voice.voices import Voice
from bellpull.core.errors import Unavailable, missing_extra
from bellpull.core.interfaces.channel import Speech

# The worker's exit code for speech that runs past its limit.
TOO_LONG = 3
MOST_MINUTES = 30
_SAMPLE_HINT = "`bellpull voice sample` shows more."


class SpeechFailed(Unavailable):
    """`printed` is Piper's error output. It may hold paths, so it is shown only in the owner's terminal."""

    def __init__(self, message: str, hint: str, printed: str = "") -> None:
        super().__init__(message, hint)
        self.printed = printed


def require_extra() -> None:
    if not (find_spec("piper") and find_spec("soundfile")):
        raise missing_extra("Speech", "voice")


def speak(lines: Sequence[str], voice: Voice, timeout_seconds: float) -> Speech:
    """Wait for the audio, at most `timeout_seconds` for each 1,000 characters."""
    seconds = timeout_seconds * max(1, sum(map(len, lines)) / 1000)
    # Piper takes whatever stands between double brackets as phonemes.
    text = "\n".join(lines).replace("[", " ").replace("]", " ")
    job = {"model": str(voice.model), "sample_rate": voice.sample_rate, "text": text}
    try:
        with tempfile.TemporaryFile() as audio, tempfile.TemporaryFile() as errors:
            code = _run(json.dumps(job), audio.fileno(), errors.fileno(), seconds)
            audio.seek(0)
            errors.seek(0)
            if code == 0:
                return _parse_output(audio.read())
            printed = errors.read().decode(errors="replace").strip()
    except OSError as error:
        raise SpeechFailed(f"Piper could not be run: {error.strerror}.", _SAMPLE_HINT) from None
    if code is None:
        raise SpeechFailed(f"Piper did not finish in {seconds:,.0f} seconds.", "`voice.timeout_seconds` allows more.")
    if code == TOO_LONG:
        raise SpeechFailed(f"Spoken, it would last over {MOST_MINUTES} minutes.", "Shorter notes are spoken.")
    raise SpeechFailed(f"Piper failed with the voice {voice.name}.", _SAMPLE_HINT, printed)


def _run(job: str, audio: int, errors: int, seconds: float) -> int | None:
    """The worker's exit code, or None if it ran out of time."""
    command = [sys.executable, "-P", "-m", "bellpull.assistant.voice.speech_worker"]
    # In a session of its own, so that Ctrl-C at the server is not taken for a failure of Piper's.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=audio, stderr=errors, start_new_session=True
    ) as worker:
        assert worker.stdin is not None
        worker.stdin.write(f"{job}\n".encode())
        worker.stdin.flush()
        with suppress(subprocess.TimeoutExpired):
            return worker.wait(seconds)
        worker.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            worker.wait(5)
        worker.kill()
    return None


def _parse_output(audio: bytes) -> Speech:
    """Split the worker's output into the audio and its length, which follows it in milliseconds."""
    ogg, _, milliseconds = audio.rpartition(b"\n")
    return Speech(ogg, ceil(int(milliseconds) / 1000))
