from pathlib import Path

import pytest

from bellpull.connect.config_files.files import JSON, JSON5, ConfigFile
from bellpull.connect.config_files.toml_text import TOML
from bellpull.connect.config_files.yaml_text import YAML
from bellpull.core.errors import Conflict, Invalid

KEYS = ("servers", "bellpull")
ENTRY = {"command": "C:\\Zoë's files\\python.exe", "args": ["-m", "no", "a: #b"]}


def config_file(syntax, text):
    return ConfigFile(Path("config"), syntax, text if isinstance(text, bytes) else text.encode())


@pytest.mark.parametrize(
    ("syntax", "text"),
    [
        (JSON, '{"a":1e3,"servers":{"x":{"y":"}\\"//"}},"b":"\\ud83d é"}'),
        (JSON, '\ufeff{\r\n\t"servers": {\r\n\t\t"x": []\r\n\t}\r\n}\r\n'),
        (JSON5, "// top\n{\n  servers: {\n    'x': 1, // one }\n    /* it's */\n  },\n}\n"),
        (JSON5, "{\n  servers: {\n    x: 1 // no comma\n  }\n}"),
        (YAML, "# top\nservers:   # mine\n    # about x\n    x:\n        a: on\n\n# end\n"),
        (YAML, "\ufeffservers:\r\n  x: &a {b: 010}\r\ny: *a\r\n"),
        (YAML, "servers: {x: 1}  # flow\n"),
        (YAML, "---\nservers: {}  # none yet\nb: |\n  text\n...\n"),
    ],
)
def test_an_entry_comes_and_goes_and_every_other_byte_stays(syntax, text):
    before = config_file(syntax, text)
    after = before.put(KEYS, ENTRY)
    assert after.get(KEYS) == ENTRY
    assert after.content.count(b"\r\n") in (0, after.content.count(b"\n"))
    assert after.put((*KEYS, "args"), ["x"]).get(KEYS) == ENTRY | {"args": ["x"]}
    assert after.put((*KEYS, "command"), "x").drop(KEYS) == before


@pytest.mark.parametrize(
    "text",
    [
        "# top\n[servers.x]\na = 1  # kept\n\n# about y\n[y]\nb = 2\n",
        "[servers.x]\r\na = 1\r\n[y]\r\nb = 2\r\n[servers.z]\r\nc = 3",
        "servers.x.a = 1\nb = 2\n",
        "servers = { x = { a = 1 } }\n",
    ],
)
def test_an_entry_comes_and_goes_in_toml_and_every_comment_stays(text):
    before = config_file(TOML, text)
    after = before.put(KEYS, ENTRY).put((*KEYS, "args"), ["x"])
    assert after.get(KEYS) == ENTRY | {"args": ["x"]}
    assert after.content.count(b"\r\n") in (0, after.content.count(b"\n"))
    assert b"".join(after.drop(KEYS).content.split()) == b"".join(before.content.split())


def test_dropping_a_toml_table_keeps_the_comment_on_the_next():
    text = "a = 1\n\n[servers.bellpull]\nargs = [\n  1,\n]\n\n[servers.bellpull.env]\nb = 2\n\n# about y\n[servers.y]\n"
    assert config_file(TOML, text).drop(KEYS).content == b"a = 1\n\n# about y\n[servers.y]\n"


@pytest.mark.parametrize(
    ("syntax", "text"),
    [
        *[(syntax, text) for syntax in (JSON, JSON5, YAML) for text in ("", "\ufeff", " \n", "{}", '{"servers":null}')],
        (JSON5, "// kept"),
        (JSON5, "{ // kept\n}"),
        (TOML, ""),
        (TOML, "a = 1  # kept"),
        (TOML, "\ufeff[servers]\r\n# kept\r\n"),
        (TOML, "servers = {}  # kept\n"),
        (YAML, "# kept"),
        (YAML, "---\n# kept\n"),
        (YAML, "servers:  # kept\nb: 1"),
        (YAML, "servers: ~"),
        (YAML, "  a: 1\n  # kept"),
        (YAML, "a: [1]\n...\n"),
    ],
)
def test_what_should_hold_the_entry_is_made(syntax, text):
    after = config_file(syntax, text).put(KEYS, ENTRY)
    assert after.get(("servers",)) == {"bellpull": ENTRY}
    assert (b"kept" in after.content) == ("kept" in text)


@pytest.mark.parametrize(
    ("syntax", "text", "cause"),
    [
        (JSON, '{\n"key": "hunter2" "b": 1}', "not valid JSON at line 2"),
        (JSON, '{"key": "hunter2",}', "trailing comma"),
        (JSON, "{}".encode("utf-16"), "not UTF-8"),
        (JSON, '["hunter2"]', "the top level is not a set"),
        (JSON, '{"servers": []}', "`servers` is not a set"),
        (JSON5, '{\nkey: "hunter2', "not valid JSON5 at line 2"),
        (TOML, "a = 1\nkey = hunter2", "not valid TOML at line 2"),
        (YAML, "a:\n\tkey: hunter2", "line 2, where a tab"),
        (YAML, "key: *hunter2", "not valid YAML at line 1"),
        (YAML, "servers: &both\n  x: hunter2\nother: *both\n", "would change more"),
    ],
)
def test_a_refusal_names_the_cause_and_quotes_no_secret(syntax, text, cause):
    with pytest.raises(Invalid) as refusal:
        config_file(syntax, text).put(KEYS, ENTRY)
    assert cause in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


def test_what_another_program_wrote_meanwhile_is_not_overwritten(account):
    path = account / "config.json"
    before = ConfigFile.read(path, JSON)
    path.write_text('{"theirs": 1}')
    with pytest.raises(Conflict):
        before.put(KEYS, ENTRY).save_over(before)
    assert [each.read_text() for each in account.iterdir()] == ['{"theirs": 1}']
