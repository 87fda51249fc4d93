"""What reaches a real ntfy server from the real commands."""

import json
import sys
from uuid import uuid4

import pytest

from tests.support.installation import Installation
from tests.support.programs import wait_for

TOKEN = "ghp_" + "a1B2c3D4e" * 4
COMMAND = f"psql postgres://app:swordfish@db.test/shop; curl -H 'Authorization: Bearer q1W2e3R4t5' x.test; echo {TOKEN}"
MASKED = "psql postgres://app:•••@db.test/shop; curl -H 'Authorization: Bearer •••' x.test; echo •••"


@pytest.fixture
def server(tmp_path, ntfy):
    topic = uuid4().hex
    with Installation(tmp_path) as server:
        server.configure({"type": "ntfy", "url": f"{ntfy.url}/{topic}"})
        server.start()
        server.call("notification_settings", timezone="UTC", quiet_hours=None)
        server.pushes = lambda: ntfy.messages(topic)
        yield server


def test_run_sends_masked_output_and_the_owner_can_read_the_original(server):
    server.output("run", "--priority", "urgent", "--", sys.executable, "-c", f"print({json.dumps(COMMAND)})")
    wait_for(server.pushes)
    assert MASKED in server.pushes()[0]["message"]
    assert COMMAND in server.call("explain", id="n1")["text"]


def test_a_permission_card_is_masked(server):
    payload = {"description": f"tool: Bash\ncommand: {COMMAND}"}
    server.call("request_action", kind="confirm", target="shop", payload=payload, summary="May I?")
    wait_for(server.pushes)
    assert MASKED in server.pushes()[0]["message"]


def test_a_long_urgent_text_makes_one_loud_push(server):
    server.output("notify", "--priority", "urgent", "word " * 2000 + "END")
    wait_for(lambda: any("END" in push["message"] for push in server.pushes()))
    first, *rest = (push["priority"] for push in server.pushes())
    assert first == 5
    assert set(rest) == {2}
