import pytest

from bellpull.core.config.loading import load_config
from bellpull.core.errors import Invalid
from bellpull.core.home import Home


def load(tmp_path, content):
    (tmp_path / "config.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_config(Home(tmp_path))


def test_with_no_file_it_listens_on_loopback(tmp_path):
    config = load_config(Home(tmp_path))
    assert config.server.host == "127.0.0.1"
    assert config.server.port == 8742
    assert config.channels == []


def test_a_file_saved_on_windows_reads_like_any_other(tmp_path):
    assert load(tmp_path, b"\xef\xbb\xbf[server]\r\nport = 9000\r\n").server.port == 9000


def test_the_environment_overrides_single_keys(tmp_path, monkeypatch):
    monkeypatch.setenv("BELLPULL_SERVER__PORT", "9001")
    monkeypatch.setenv("BELLPULL_CHANNELS", '[{"type": "terminal"}]')
    monkeypatch.setenv("BELLPULL_TOKEN", "not a key of the file")
    config = load(tmp_path, '[server]\nport = 9000\nhost = "localhost"')
    assert config.server.host == "localhost"
    assert config.server.port == 9001
    assert config.channels == [{"type": "terminal"}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[server]\nprot = 1", "Unknown key `server.prot`; did you mean `port`?"),
        ("[[channel]]\ntype = 'ntfy'", "Unknown key `channel`; did you mean `channels`?"),
        ("[channels]\ntype = 'ntfy'", "[[channels]]"),
        ("port = 1", "Unknown key `port`; it belongs under `server`."),
        ("_env_file = 'x'", "Unknown key `_env_file`"),
        ("[server]\nport = 70000", "`server.port`"),
        ("[server]\nhost = “x”", "line 2"),
        ("[server]".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_wrong_file_names_its_fault(tmp_path, content, cause):
    with pytest.raises(Invalid) as caught:
        load(tmp_path, content)
    assert cause in str(caught.value)


def test_a_value_under_a_wrong_key_is_not_quoted(tmp_path):
    with pytest.raises(Invalid) as caught:
        load(tmp_path, "[server]\ndatabse = 'postgresql://me:hunter2@127.0.0.1/x'")
    assert "hunter2" not in str(caught.value)


def test_keys_are_read_in_any_case_and_with_hyphens(tmp_path):
    config = load(tmp_path, '[Server]\nHost = " localhost "\n[watchdog]\nstale-seconds = 9\n[[Channels]]\nURL = "X"')
    assert config.server.host == "localhost"
    assert config.watchdog.stale_seconds == 9
    assert config.channels == [{"url": "X"}]


def test_a_key_in_two_spellings_is_refused(tmp_path):
    with pytest.raises(Invalid, match="`port` is given in two spellings"):
        load(tmp_path, "[server]\nport = 1\nPort = 2")
