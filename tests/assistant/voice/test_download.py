import errno
import hashlib
import os
import sys

import pytest
from click.testing import CliRunner

from bellpull.assistant.voice.voices import DEFAULT_VOICE
from bellpull.cli.main import bellpull
from tests.assistant.voice.conftest import description, put_voice
from tests.support.feeds import serving
from tests.support.webhook import Raw, Reply

MODEL = f"en/en_US/ljspeech/medium/{DEFAULT_VOICE}.onnx"
FILES = {MODEL: b"weights" * 1000, f"{MODEL}.json": description()}
METADATA = {"X-Repo-Commit": "0" * 40, "ETag": '"1"'}


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """Each path's answer. As on Hugging Face, the model is behind a redirect."""
    listed = {
        path: {"size_bytes": len(data), "md5_digest": hashlib.md5(data).hexdigest()} for path, data in FILES.items()
    }
    answers = {
        "voices.json": Reply(200, {DEFAULT_VOICE: {"files": listed}}, METADATA),
        MODEL: Reply(302, headers=METADATA | {"Location": "/blob", "X-Linked-Size": len(FILES[MODEL])}),
        "/blob": Reply(200, FILES[MODEL], METADATA),
        f"{MODEL}.json": Reply(200, description(), METADATA),
    }

    def answer(request):
        assert "Authorization" not in request.headers
        return answers[request.path.removeprefix("/rhasspy/piper-voices/resolve/main/")]

    with serving(answer) as origin:
        monkeypatch.setattr("time.sleep", lambda seconds: None)  # Between the library's retries.
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
        monkeypatch.setenv("HF_TOKEN", "hf_for_something_else")
        monkeypatch.setenv("HF_ENDPOINT", f"{origin}/")
        monkeypatch.setenv("BELLPULL_HOME", str(tmp_path / "home"))
        yield answers


def run(*arguments):
    return CliRunner().invoke(bellpull, ["voice", *map(str, arguments)], catch_exceptions=False)


def installed_files(tmp_path):
    return {path.name: path.read_bytes() for path in tmp_path.glob("home/voices/*") if path.name != ".lock"}


def test_the_default_voice_is_fetched_once_and_again_if_damaged(hub, tmp_path):
    whole = {path.rpartition("/")[2]: data for path, data in FILES.items()}
    result = run("download")
    assert f"Installed {DEFAULT_VOICE}." in result.output
    assert installed_files(tmp_path) == whole
    result = run("download", "en-us-LJSpeech-medium")
    assert "installed already" in result.output
    (tmp_path / f"home/voices/{DEFAULT_VOICE}.onnx").write_bytes(b"damaged")
    run("download")
    assert installed_files(tmp_path) == whole


@pytest.mark.parametrize(
    ("path", "answer", "words"),
    [
        ("/blob", Raw([Reply(200, FILES[MODEL], METADATA).chunks()[0][:500]]), "connection was cut"),
        ("/blob", Reply(200, b"WEIGHTS" * 1000, METADATA), "arrived damaged"),
        ("/blob", Reply(200, FILES[MODEL] * 2, METADATA), "arrived damaged"),
        ("/blob", Reply(403), "HTTP 403"),
        (f"{MODEL}.json", Reply(200, description("de"), METADATA), "arrived damaged"),
        ("voices.json", Reply(200, b"<html>Sign in</html>"), "login page"),
        ("voices.json", Reply(200, b"<html>Sign in</html>", METADATA), "login page"),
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
    result = run("download")
    assert "No space left on device" in result.output
    assert installed_files(tmp_path) == before


def test_downloading_without_the_extra_says_how_to_install_it(hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    result = run("download")
    assert "[voice]" in result.output


def test_an_unknown_name_gets_a_suggestion(hub):
    result = run("download", "ljspeech")
    assert result.exit_code == 1
    assert f"Did you mean {DEFAULT_VOICE}?" in result.output


def test_the_owners_own_voices_are_installed_and_chosen(hub, tmp_path):
    own = tmp_path / "my voices"
    for name in ("de_DE-mine-low", "fr_FR-mine-low"):
        put_voice(own, name)
    run("download", own / "fr_FR-mine-low.onnx")
    result = run()
    assert "* fr_FR-mine-low (chosen)" in result.output
    run("download", own)
    result = run("choose", "fr_fr-mine-low")
    assert "  de_DE-mine-low\n* fr_FR-mine-low (chosen)" in result.output
    result = run("download", own / "absent.onnx")
    assert "two files side by side" in result.output
    for content, words in (
        (b"<html>", "does not describe"),
        (description(phoneme_type="pinyin"), "beyond Piper's own"),
    ):
        (own / "de_DE-mine-low.onnx.json").write_bytes(content)
        result = run("download", own)
        assert words in result.output


def test_a_sample_is_saved_where_asked(hub, piper, tmp_path):
    result = run("sample", "--voice", DEFAULT_VOICE)
    assert "is not installed" in result.output
    run("download")
    run("sample", "**Hello**", "--voice", DEFAULT_VOICE, "-o", tmp_path / "hello.ogg")
    assert piper.said == [(DEFAULT_VOICE, ["Hello."])]
    assert (tmp_path / "hello.ogg").read_bytes().startswith(b"OggS")
