"""The worker process: with a scripted program in Piper's place, and once with Piper itself."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import soundfile

from bellpull.assistant.voice.speech import SpeechFailed, speak
from bellpull.assistant.voice.voices import DEFAULT_VOICE, Voice
from tests.support.programs import wait_for

VOICE = Voice(Path("any.onnx"), "en", 16_000)
HANG = "import time; (here / 'pid').write_text(str(os.getpid())); time.sleep(120)"


@pytest.fixture
def as_piper(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    opening = "import json, os, pathlib, sys; here = pathlib.Path(__file__).parent\n"
    return lambda program: (tmp_path / "piper.py").write_text(opening + program)


def ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_text_reaches_piper_as_data_and_keeps_its_length_at_another_rate(as_piper, tmp_path):
    as_piper(
        "(here / 'got').write_text(json.dumps([sys.argv, sys.stdin.read()])); sys.stdout.buffer.write(bytes(80_000))"
    )
    spoken = speak(["--debug café", "[[ həlˈoʊ ]]"], VOICE, 60)
    arguments, text = json.loads((tmp_path / "got").read_text())
    assert text.split() == ["--debug", "café", "həlˈoʊ"]
    assert "--debug" not in " ".join(arguments)
    assert soundfile.info(io.BytesIO(spoken.audio)).duration == 2.5
    assert spoken.seconds == 3


@pytest.mark.parametrize("program", ["sys.stdout.buffer.write(bytes(80_000)); sys.exit('/a/path')", "pass"])
def test_speech_that_is_cut_short_or_empty_is_a_failure(as_piper, program):
    as_piper(program)
    with pytest.raises(SpeechFailed, match="Piper failed") as caught:
        speak(["Hello."], VOICE, 60)
    assert "/a/path" not in str(caught.value)


def test_a_piper_that_hangs_is_stopped(as_piper, tmp_path):
    as_piper(HANG)
    with pytest.raises(SpeechFailed, match="did not finish"):
        speak(["Hello."], VOICE, 0.5)
    assert not [each for each in psutil.process_iter(["cmdline"]) if "any.onnx" in (each.info["cmdline"] or ())]


def test_piper_does_not_outlive_a_killed_server(as_piper, tmp_path):
    as_piper(HANG)
    program = "from bellpull.assistant.voice.speech import *; speak(['Hello.'], Voice('other.onnx', 'en', 16000), 60)"
    with subprocess.Popen([sys.executable, "-c", program]) as server:
        pid = int(wait_for(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text()))
        server.kill()
    wait_for(lambda: ended(pid), what="Piper's end")


def test_the_real_voice_reaches_telegram_as_opus(installation, telegram):
    folder = Path(os.environ.get("TEST_VOICES", "")).absolute()
    if not (folder / f"{DEFAULT_VOICE}.onnx").is_file():
        pytest.skip(f"needs the voice {DEFAULT_VOICE} in the folder that TEST_VOICES names")
    nowhere = {"api_url": telegram.url, "geocoding_url": telegram.url}
    installation.configure(telegram.entry, tables={"voice": {"folder": str(folder)}, "weather": nowhere})
    installation.start()
    installation.call("notification_settings", timezone="UTC", quiet_hours=None)
    installation.call("voice_note", text="Good morning. The nightly build is **green**, and two reviews are waiting.")
    wait_for(lambda: telegram.posts, seconds=90, what="the note")
    (voice,) = telegram.voices
    with soundfile.SoundFile(io.BytesIO(voice["voice"])) as audio:
        assert audio.format == "OGG"
        assert audio.subtype == "OPUS"
        assert audio.samplerate == 24_000
        assert audio.channels == 1
        samples = audio.read()
    assert 3 < len(samples) / 24_000 < 8
    assert voice["duration"] == pytest.approx(len(samples) / 24_000, abs=1.01)
    assert samples.std() > 0.03
    if sys.platform == "linux":
        loaded = " ".join(each.path for each in psutil.Process(installation.process.pid).memory_maps())
        assert not any(name in loaded for name in ("numpy", "onnxruntime", "espeak"))
