"""The examples run as they stand."""

import subprocess
import sys
from pathlib import Path

from tests.support.openai import KEY, MODEL, model_service, uses
from tests.support.programs import wait_for

EXAMPLES = Path(__file__).parent.parent / "examples"


def start(served, name, *arguments, **environ):
    command = [sys.executable, EXAMPLES / name, *arguments]
    return subprocess.Popen(command, env=served.environ | environ, stdout=subprocess.PIPE, text=True)


def output(process):
    printed, _ = process.communicate(timeout=60)
    assert process.returncode == 0
    return printed


def test_the_plain_script_notifies_once(served, sink, tmp_path):
    (path := tmp_path / "data.txt").write_text("a\nb\n")
    assert "Queued" in output(start(served, "plain_script.py", path))
    assert "repeats n1" in output(start(served, "plain_script.py", path))
    assert "Counted 2 lines" in wait_for(lambda: sink.received)[0]["text"]


def test_the_pydantic_ai_agent_calls_a_tool_over_mcp(served, sink):
    with model_service() as service:
        service.script = [uses(("notify_user", {"text": "Call it Larch"})), "I have told them."]
        environ = {"BELLPULL_URL": served.url, "BELLPULL_TOKEN": served.token("researcher")}
        environ |= {"OPENAI_BASE_URL": service.base_url, "OPENAI_API_KEY": KEY}
        assert "I have told them." in output(
            start(served, "pydantic_ai_agent.py", f"openai-chat:{MODEL}", "Go", **environ)
        )
    assert wait_for(lambda: sink.received)[0]["text"] == "researcher: Call it Larch"


def test_the_approval_loop_keeps_a_file_that_the_owner_edited_out(served, tmp_path):
    (path := tmp_path / "keep.log").touch()
    with start(served, "resumable_approval.py", "tidy", path) as process:
        (card,) = wait_for(lambda: served.call("get_decisions")["decisions"])
        served.call("decide", id=card["id"], choice="approve", payload={"description": "Only compress it"})
        printed = output(process)
    assert path.exists()
    assert printed == "Kept keep.log. You wrote: Only compress it\n"


def test_the_approval_loop_is_resumed_without_asking_twice(served, tmp_path):
    def card(number):
        return wait_for(lambda: served.call("get_decisions")["decisions"][::-1][number:])[0]["id"]

    files = [tmp_path / name for name in ("keep.log", "old.log")]
    for path in files:
        path.touch()
    with start(served, "resumable_approval.py", "tidy", *files) as first:
        served.call("decide", id=card(0), choice="reject")
        waiting = card(1)
        first.kill()
    served.call("decide", id=waiting, choice="approve")
    assert output(start(served, "resumable_approval.py", "tidy", *files)) == "Deleted old.log\n"
    assert [path.exists() for path in files] == [True, False]
    assert len(served.call("get_decisions")["decisions"]) == 2
