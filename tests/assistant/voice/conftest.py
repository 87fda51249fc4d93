import json
from contextlib import closing
from types import SimpleNamespace

import pytest

from bellpull.assistant.voice import speech
from bellpull.assistant.voice.voices import DEFAULT_VOICE
from bellpull.channels.registry import build_channels
from bellpull.core.config.sections import VoiceConfig
from bellpull.core.interfaces.channel import Speech
from tests.support.telegram import telegram_stand_in

OGG_HEAD = b"OggS".ljust(28, b"\0") + b"OpusHead"


def description(language="en", **keys):
    return json.dumps({"audio": {"sample_rate": 22050}, "espeak": {"voice": language}} | keys).encode()


def put_voice(folder, name=DEFAULT_VOICE):
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.onnx").write_bytes(b"model")
    (folder / f"{name}.onnx.json").write_bytes(description(name[:2]))


@pytest.fixture
def telegram():
    with telegram_stand_in() as telegram:
        yield telegram


@pytest.fixture
def bot(telegram):
    (channel,) = build_channels([telegram.entry], {})
    with closing(channel):
        yield channel


@pytest.fixture
def piper(monkeypatch):
    """Stands in for speaking. Each result differs, as Piper's do. With `waiting` set, work is put there unstarted."""
    piper = SimpleNamespace(said=[], fault=None, waiting=None)

    def speak(lines, voice, timeout_seconds):
        piper.said.append((voice.name, lines))
        if piper.fault:
            raise piper.fault
        return Speech(OGG_HEAD + f"\r\n take {len(piper.said)}".encode(), 65)

    def spawn(work):
        work() if piper.waiting is None else piper.waiting.append(work)

    monkeypatch.setattr(speech, "speak", speak)
    monkeypatch.setattr("tests.support.world.spawn_and_wait", spawn)
    return piper


@pytest.fixture
def make_speaking(make_world, piper, tmp_path):
    put_voice(tmp_path / "voices")
    return lambda *channels: make_world(*channels, voice=VoiceConfig())


@pytest.fixture
def speaking(make_speaking, bot):
    return make_speaking(bot)
