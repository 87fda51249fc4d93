"""Files through the real command, client and server."""

import http.client
import json
import os
import time
from base64 import b64decode
from contextlib import closing

import pytest

from bellpull.client import BellpullError, Client, notifying
from bellpull.core import limits
from tests.support.files import PNG, attached
from tests.support.programs import wait_for


def carried(body):
    return {file["name"]: b64decode(file["content"]) for file in body.get("attachments", ())}


def test_the_commands_attach_files_and_print_them(served, sink, tmp_path):
    (log := tmp_path / "büild.log").write_bytes(b"\x1b[31mFailed\r\n")
    served.output("notify", "Look", "--attach", str(log))
    ran = served.run("run", "--attach", str(tmp_path / "missing.xml"), "--attach", str(log), "false")
    wait_for(lambda: len(sink.received) == 2)
    assert [carried(body) for body in sink.received] == [{"büild.log": log.read_bytes()}] * 2
    assert ran.returncode == 1
    assert "A file was left out" in sink.received[1]["text"]
    assert served.output("files", "n1").split() == ["1", "13", "bytes", "büild.log"]
    assert served.output("files", "n1", "büild.log").encode() == log.read_bytes()


def test_the_client_sends_the_full_10_mb_as_a_path_and_as_bytes(served, sink, tmp_path):
    (shot := tmp_path / "shot.png").write_bytes(PNG)
    rest = bytes(1) + os.urandom(limits.ATTACHMENT_BYTES - len(PNG) - 1)
    client = Client(served.url, served.token("ci"))
    client.notify_user(text="a," * 8000, attachments=[shot, {"name": "rest.bin", "content": rest}])
    with pytest.raises(BellpullError, match="10 MB"):
        client.notify_user(text="More", attachments=[shot, {"name": "rest.bin", "content": rest + b"!"}])
    call = {"name": "ask_user", "arguments": {"question": "Good?", "attachments": [attached("rest.bin", rest)]}}
    answer = client.post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    wait_for(lambda: len(sink.received) == 2)
    assert not answer["result"]["isError"]
    assert sorted(sorted(carried(body).items()) for body in sink.received) == [
        [("rest.bin", rest)],
        [("rest.bin", rest), ("shot.png", PNG)],
    ]


def test_what_is_too_large_is_refused_before_it_is_read(served, tmp_path):
    with (huge := tmp_path / "huge.iso").open("wb") as file:
        file.truncate(2**40)
    refused = served.run("notify", "Look", "--attach", str(huge))
    with closing(http.client.HTTPConnection(served.url.removeprefix("http://"), timeout=10)) as connection:
        headers = {"Authorization": f"Bearer {served.token('ci')}", "Content-Length": str(2**30)}
        connection.request("POST", "/v1/notify_user", headers=headers)
        reply = json.loads(connection.getresponse().read())
    assert refused.returncode != 0
    assert "10 MB" in refused.stderr
    assert "10 MB" in reply["error"]["message"]


def test_the_spool_keeps_a_file_as_it_was(served, sink, tmp_path):
    (shot := tmp_path / "shot.png").write_bytes(PNG)
    served.kill()
    said = served.output("notify", "Look", "--attach", str(shot))
    shot.unlink()
    served.start()
    wait_for(lambda: sink.received)
    assert "is kept" in said
    assert carried(sink.received[0]) == {"shot.png": PNG}


def test_a_slow_upload_is_given_time_by_its_size(monkeypatch):
    client = Client("http://127.0.0.1:9", "bp_token")
    monkeypatch.setattr(client, "call", lambda *_: time.sleep(0.1) or {"id": "n1"})
    monkeypatch.setattr(notifying, "REACH_SECONDS", 0.01)
    receipt = notifying.notify_or_keep(client, {"text": "Look", "attachments": [attached("big", bytes(2**22))]})
    assert receipt["id"] == "n1"
