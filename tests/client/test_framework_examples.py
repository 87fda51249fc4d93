"""Each example, with its real framework, a real server and a scripted model, and nothing but loopback around them."""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.client.conftest import CardOwner
from tests.support.installation import Installation
from tests.support.openai import says, uses
from tests.support.scripted_model import Call, ScriptedModel
from tests.support.sealed import sealed
from tests.support.webhook import Reply, webhook_sink

EXAMPLES = Path(__file__).parents[2] / "examples" / "frameworks"
MAIL = {"to": "team@example.org", "text": "Lunch at noon"}
DIE = "    sys.stdout.flush(); __import__('os').killpg(0, 9)\n"
OFF = ("OPENAI_AGENTS_DISABLE_TRACING", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY")


class Framework(NamedTuple):
    name: str
    package: str
    model: str
    tool: str = "send_mail"


LANGGRAPH = Framework("langgraph", "langchain", "openai:scripted")
PYDANTIC_AI = Framework("pydantic_ai", "pydantic_ai", "openai-chat:scripted")
OPENAI_AGENTS = Framework("openai_agents", "agents", "scripted")
CLAUDE = Framework("claude_agent_sdk", "claude_agent_sdk", "scripted", "mcp__mail__send_mail")


class ModelWithoutStreams(ScriptedModel):
    """Also answers the requests that want the whole answer at once."""

    def _serve(self, request):
        if not request.path.endswith(("/chat/completions", "/responses")):
            return super()._serve(request)
        self._requests.put(request.json)
        answer = self._answers.get(timeout=60)
        if "messages" in request.json:
            return uses((answer.tool, answer.input)) if isinstance(answer, Call) else says(answer)
        if isinstance(answer, Call):
            item = {"type": "function_call", "name": answer.tool, "arguments": json.dumps(answer.input)}
            item["call_id"] = f"call_{secrets.token_hex(8)}"
        else:
            content = [{"type": "output_text", "text": answer, "annotations": []}]
            item = {"type": "message", "role": "assistant", "status": "completed", "content": content}
        body = {"id": f"resp_{secrets.token_hex(8)}", "output": [item | {"id": secrets.token_hex(8)}]}
        return Reply(200, body, {"Content-Type": "application/json"})


class Example:
    def __init__(self, framework, folder, server, model):
        self.framework, self.model, self.owner = framework, model, CardOwner(server)
        self._folder, self._process = folder, None
        self._environ = dict.fromkeys(OFF, "1") | {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "BELLPULL_HOME": str(server.home.path),
            "LANGSMITH_TRACING": "false",
            "OPENAI_BASE_URL": f"{model.origin}/v1",
            "OPENAI_API_KEY": "unused",
            "ANTHROPIC_BASE_URL": model.origin,
            "ANTHROPIC_AUTH_TOKEN": "unused",
            "ENABLE_TOOL_SEARCH": "false",
        }

    def start(self, wait="2h", *, dies_after_sending=False):
        """It runs a copy, always at one path, since the Claude adapter knows a program by that."""
        source, script = (EXAMPLES / f"with_{self.framework.name}.py").read_text(), self._folder / "example.py"
        script.write_text(re.sub(r'    print\(f"To .*\n', rf"\g<0>{DIE * dies_after_sending}", source))
        command = [sys.executable, script, self.framework.model, "Invite", wait]
        options = {"cwd": self._folder, "env": self._environ, "start_new_session": True, "text": True}
        self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, **options)

    def call(self, **changes):
        """Have the model call the tool. Returns what it had been told since its last answer."""
        return self.model.answer(Call(self.framework.tool, MAIL | changes), seconds=60)

    def finish(self):
        """What the model was last told, and the mails that were sent."""
        told = self.model.answer("Done.", seconds=60)
        *mails, last = self._process.communicate(timeout=60)[0].splitlines()
        assert last == "Done."
        assert self._process.returncode == 0
        return told, mails

    def mails_before_death(self):
        return self._process.communicate(timeout=60)[0].splitlines()

    def kill(self):
        if self._process and self._process.returncode is None:
            with self._process, suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)


@pytest.fixture(params=[LANGGRAPH, PYDANTIC_AI, OPENAI_AGENTS, CLAUDE], ids=lambda framework: framework.name)
def example(request, tmp_path, sqlite_template):
    if not find_spec(request.param.package):
        pytest.skip("needs the `dev-frameworks` extra")
    with sealed(), webhook_sink() as phone, webhook_sink() as provider, Installation(tmp_path) as server:
        server.plain = True  # The process that forks servers is outside the namespace.
        server.configure({"type": "webhook", "url": phone.url})
        shutil.copy(sqlite_template, server.home.database)
        server.start()
        example = Example(request.param, tmp_path, server, ModelWithoutStreams(provider))
        yield example
        example.kill()


def test_a_killed_agent_finds_its_card_and_then_follows_each_answer(example):
    owner = example.owner
    example.start()
    example.call()
    first = owner.next_card()
    example.kill()
    example.start()
    if example.framework is CLAUDE:  # It has saved nothing, so the model repeats its call under a new id.
        example.call()
    owner.decide(first)
    after_approval = example.call()
    owner.edit(owner.next_card(), MAIL | {"text": "Lunch at one"})
    after_edit = example.call(to="all@example.org")
    owner.decide(owner.next_card(), "reject", note="Not everyone")
    after_rejection, mails = example.finish()
    assert first["payload"] == {"description": example.framework.tool, "arguments": MAIL}
    assert [card["state"] for card in owner.cards()] == ["approved", "edited", "rejected"]
    assert "Sent." in after_approval
    assert "Not everyone" in after_rejection
    if example.framework is OPENAI_AGENTS:
        assert "Lunch at one" in after_edit
        assert mails == ["To team@example.org: Lunch at noon"]
    else:
        assert "Sent." in after_edit
        assert mails == ["To team@example.org: Lunch at noon", "To team@example.org: Lunch at one"]


def test_an_agent_that_is_killed_after_its_tool_ran_asks_again_and_silence_runs_nothing(example):
    owner = example.owner
    example.start(dies_after_sending=True)
    example.call()
    owner.decide(owner.next_card())
    before = example.mails_before_death()
    example.start(wait="1s")
    if example.framework is CLAUDE:
        example.call()
    told, after = example.finish()
    assert before == ["To team@example.org: Lunch at noon"]
    assert [card["state"] for card in owner.cards()] == ["approved", "expired"]
    assert any("This is a repeat" in text for text in owner.texts())
    assert "ended without an answer" in told
    assert after == []
