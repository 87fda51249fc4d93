"""The process that runs Piper and encodes what it says. Piper is under the GPL, so it is run and never imported.

The job is one line of JSON on standard input. When that pipe closes, as it does if the server is killed, Piper is
stopped. The output is OGG/Opus, a line feed, and its length in milliseconds.
"""

import io
import json
import os
import subprocess
import sys
import tempfile
import threading
from typing import IO

from bellpull.assistant.voice.speech import MOST_MINUTES, TOO_LONG

# Opus takes only a few rates, and Piper's usual 22,050 is none of them.
OPUS_RATE = 24_000
# About 32 kbit/s.
COMPRESSION = 0.9
# Piper reserves several times what it uses, and it is the reservation that the system can limit.
MEMORY_BYTES = 4 * 2**30


def main() -> int:
    job = json.loads(sys.stdin.buffer.readline())
    _limit_resources()
    command = [sys.executable, "-P", "-m", "piper", "--model", job["model"], "--output-raw"]
    command += ["--sentence-silence", "0.25", "--volume", "0.9"]
    os.environ |= {"PYTHONIOENCODING": "utf-8", "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryFile() as text:
        text.write(job["text"].encode())
        text.seek(0)
        piper = subprocess.Popen(command, stdin=text, stdout=subprocess.PIPE)
    threading.Thread(target=_kill_when_stdin_closes, args=(piper,), daemon=True).start()
    try:
        assert piper.stdout is not None
        audio, seconds = _encode(piper.stdout, job["sample_rate"])
        if seconds > MOST_MINUTES * 60:
            return TOO_LONG
        if piper.wait() or not seconds:
            return 1
    finally:
        piper.kill()
        piper.wait()
    sys.stdout.buffer.write(audio + f"\n{seconds * 1000:.0f}".encode())
    return 0


def _limit_resources() -> None:
    """Lower this process's priority and limit its memory. Piper inherits both."""
    if sys.platform != "win32":
        os.nice(5)
    if sys.platform == "linux":
        import resource

        if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
            # Each core's thread reserves a stack, which counts though it is hardly used.
            most = MEMORY_BYTES + (os.cpu_count() or 1) * 2**24
            resource.setrlimit(resource.RLIMIT_DATA, (most, most))


def _kill_when_stdin_closes(piper: subprocess.Popen[bytes]) -> None:
    os.read(sys.stdin.fileno(), 1)
    piper.kill()


def _encode(samples: IO[bytes], rate: int) -> tuple[bytes, float]:
    """Resample and encode a second at a time, and stop just past the longest that is allowed."""
    import numpy
    import soundfile  # type: ignore[import-untyped]

    audio = io.BytesIO()
    with soundfile.SoundFile(audio, "w", OPUS_RATE, 1, "OPUS", format="OGG", compression_level=COMPRESSION) as encoder:
        while encoder.frames <= MOST_MINUTES * 60 * OPUS_RATE and (block := samples.read(2 * rate)):
            wave = numpy.frombuffer(block, numpy.int16) / 2**15
            positions = numpy.arange(len(wave) * OPUS_RATE // rate) * rate / OPUS_RATE
            encoder.write(numpy.interp(positions, numpy.arange(len(wave)), wave))
        seconds = encoder.frames / OPUS_RATE
    return audio.getvalue(), seconds


if __name__ == "__main__":
    sys.exit(main())
