import errno
import hashlib
import os

import pytest
from click.testing import CliRunner

from bellpull.assistant.voice.voices import DEFAULT_VOICE
from bellpull.cli.voice import voice
from tests.assistant.voice.conftest import description, put_voice
from tests.support.feeds import serving
from tests.support.webhook import Raw, Reply

MODEL = f"en/en_US/ljspeech/medium/{DEFAULT_VOICE}.onnx"
FILES = {MODEL: b"weights" * 1000, f"{MODEL}.json": description()}


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """Each path's answer. As on Hugging Face, the model is behind a redirect."""
    listed = {
        path: {"size_bytes": len(data), "md5_digest": hashlib.md5(data).hexdigest()} for path, data in FILES.items()
    }
    answers = {
        "voices.json": Reply(200, {DEFAULT_VOICE: {"files": listed}}),
        MODEL: Reply(302, headers={"Location": "/blob"}),
        "/blob": Reply(200, FILES[MODEL]),
        f"{MODEL}.json": Reply(200, description()),
    }
    with serving(lambda request: answers[request.path.removeprefix("/rhasspy/piper-voices/resolve/main/")]) as origin:
        monkeypatch.setenv("HF_ENDPOINT", f"{origin}/")
        monkeypatch.setenv("BELLPULL_HOME", str(tmp_path / "home"))
        yield answers


def run(*arguments):
    return CliRunner().invoke(voice, list(map(str, arguments)), catch_exceptions=False)


def installed_files(tmp_path):
    return {path.name: path.read_bytes() for path in tmp_path.glob("home/voices/*") if path.name != ".lock"}


def test_the_default_voice_is_fetched_once_and_again_if_damaged(hub, tmp_path):
    whole = {path.rpartition("/")[2]: data for path, data in FILES.items()}
    assert f"Installed {DEFAULT_VOICE}." in run("download").output
    assert installed_files(tmp_path) == whole
    assert "installed already" in run("download", "en-us-LJSpeech-medium").output
    (tmp_path / f"home/voices/{DEFAULT_VOICE}.onnx").write_bytes(b"damaged")
    run("download")
    assert installed_files(tmp_path) == whole


@pytest.mark.parametrize(
    ("path", "answer", "words"),
    [
        ("/blob", Raw([Reply(200, FILES[MODEL]).chunks()[0][:500]]), "connection was cut"),
        ("/blob", Reply(200, b"WEIGHTS" * 1000), "arrived damaged"),
        ("/blob", Reply(200, FILES[MODEL] * 2), "arrived damaged"),
        ("/blob", Reply(403), "HTTP 403"),
        (f"{MODEL}.json", Reply(200, description("de")), "arrived damaged"),
        ("voices.json", Reply(200, b"<html>Sign in</html>"), "login page"),
    ],
)
def test_a_bad_download_is_named_and_leaves_nothing(hub, tmp_path, path, answer, words):
    hub[path] = answer
    result = run("download")
    assert result.exit_code == 3
    assert installed_files(tmp_path) == {}
    assert words in result.output


def test_a_full_disk_leaves_the_old_voice_in_place(hub, tmp_path, monkeypatch):
    def fsync(file):
        if os.fstat(file).st_size > 1000:
            raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "home").mkdir()
    put_voice(tmp_path / "home/voices")
    before = installed_files(tmp_path)
    monkeypatch.setattr(os, "fsync", fsync)
    assert "No space left on device" in run("download").output
    assert installed_files(tmp_path) == before


def test_an_unknown_name_gets_a_suggestion(hub):
    result = run("download", "ljspeech")
    assert result.exit_code == 1
    assert f"Did you mean {DEFAULT_VOICE}?" in result.output


def test_the_owners_own_voices_are_installed_and_chosen(hub, tmp_path):
    own = tmp_path / "my voices"
    for name in ("de_DE-mine-low", "fr_FR-mine-low"):
        put_voice(own, name)
    run("download", own / "fr_FR-mine-low.onnx")
    assert "* fr_FR-mine-low (chosen)" in run().output
    run("download", own)
    assert "  de_DE-mine-low\n* fr_FR-mine-low (chosen)" in run("choose", "fr_fr-mine-low").output
    assert "two files side by side" in run("download", own / "absent.onnx").output
    for content, words in (
        (b"<html>", "does not describe"),
        (description(phoneme_type="pinyin"), "beyond Piper's own"),
    ):
        (own / "de_DE-mine-low.onnx.json").write_bytes(content)
        assert words in run("download", own).output


def test_a_sample_is_saved_where_asked(hub, piper, tmp_path):
    assert "is not installed" in run("sample", "--voice", DEFAULT_VOICE).output
    run("download")
    run("sample", "**Hello**", "--voice", DEFAULT_VOICE, "-o", tmp_path / "hello.ogg")
    assert piper.said == [(DEFAULT_VOICE, ["Hello."])]
    assert (tmp_path / "hello.ogg").read_bytes().startswith(b"OggS")
