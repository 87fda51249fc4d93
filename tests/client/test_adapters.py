"""The adapters' other cases, with each real framework in this process."""

import asyncio
import json
import re
from pathlib import Path
from typing import TypedDict

import pytest

from bellpull.client import NotApproved, approve
from bellpull.client import waiting as client_waiting

MAILS = [{"to": "ann"}, {"to": "bob"}]
THREAD = {"configurable": {"thread_id": "1"}}


def manuals_examples():
    page = (Path(__file__).parents[2] / "docs" / "how-to" / "frameworks.md").read_text(encoding="utf-8")
    return re.findall(r"```python\n(.*?)```", page, re.DOTALL)


@pytest.fixture(autouse=True)
def _no_tracing(monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")


@pytest.fixture
def sent():
    return []


@pytest.fixture
def send_mail(sent):
    def send_mail(to: str) -> str:
        """Send a mail."""
        sent.append(to)
        return "Sent."

    return send_mail


@pytest.fixture
def langgraph():
    pytest.importorskip("langchain")
    from bellpull.client.frameworks import langgraph

    return langgraph


def langchain_agent(tool, mails, middleware):
    from langchain.agents import create_agent
    from langchain_core.language_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langgraph.checkpoint.memory import InMemorySaver

    class Model(GenericFakeChatModel):
        def bind_tools(self, *_tools, **_options):
            return self

    calls = [{"name": "send_mail", "args": mail, "id": f"call_{place}"} for place, mail in enumerate(mails)]
    model = Model(messages=iter([AIMessage("", tool_calls=calls), "Done."]))
    return create_agent(model, [tool], middleware=[middleware], checkpointer=InMemorySaver())


@pytest.mark.parametrize("is_async", [False, True])
def test_langchain_sends_all_cards_at_once_and_matches_the_answers(langgraph, owner, later, send_mail, sent, is_async):
    agent, task = langchain_agent(send_mail, [*MAILS, MAILS[0]], langgraph.ask_owner()), {"messages": ["Go"]}
    waiting = later(asyncio.run, agent.ainvoke(task, THREAD)) if is_async else later(agent.invoke, task, THREAD)
    ann, ann_again, bob = sorted((owner.next_card() for _ in range(3)), key=lambda card: str(card["payload"]))
    owner.edit(bob, {"to": "eve"})
    owner.decide(ann, "reject")
    owner.decide(ann_again)
    told = waiting.result(30)["messages"][2:5]
    assert sorted(sent) == ["ann", "eve"]
    assert sorted(each.status for each in told) == ["error", "success", "success"]
    assert 'changed the arguments to: {"to": "eve"}' in told[1].text


def test_langchain_runs_an_allowed_tool_without_a_server(langgraph, send_mail, sent):
    langchain_agent(send_mail, MAILS[:1], langgraph.ask_owner(allow=["send_mail"])).invoke({"messages": ["Go"]}, THREAD)
    assert sent == ["ann"]


def test_the_manuals_node_asks_again_when_it_is_replayed_after_it_acted(langgraph, owner, later):
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import StateGraph

    class State(TypedDict):
        euros: int
        receipt: str

    class Bank(list):
        def pay(self, euros):
            self.append(euros)
            raise ConnectionError

    names = {"approve": approve, "bank": (bank := Bank())}
    exec(next(each for each in manuals_examples() if "def pay" in each), names)
    graph = StateGraph(State).add_node(names["pay"]).set_entry_point("pay").compile(InMemorySaver())
    errors = []
    for given, choice in (({"euros": 5}, "approve"), (None, "reject")):
        waiting = later(graph.invoke, given, THREAD)
        owner.decide(owner.next_card(), choice)
        errors.append(type(waiting.exception(30)))
    assert errors == [ConnectionError, NotApproved]
    assert bank == [5]
    assert "This is a repeat" in owner.texts()[0]


def test_pydantic_ai_asks_again_when_a_model_reuses_a_call_id(owner, later, send_mail, sent):
    from pydantic_ai import Agent, ModelResponse, TextPart, Tool, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    from bellpull.client.frameworks.pydantic_ai import ask_owner

    async def model(messages, _info):
        return ModelResponse([ToolCallPart("send_mail", MAILS[0], "call_0") if len(messages) == 1 else TextPart("Ok")])

    agent = Agent(FunctionModel(model), tools=[Tool(send_mail, requires_approval=True)], capabilities=[ask_owner()])
    for choice in ("approve", "reject"):
        waiting = later(asyncio.run, agent.run("Go"))
        owner.decide(owner.next_card(), choice)
        waiting.result(30)
    assert sent == ["ann"]


def test_openai_agents_asks_again_when_a_model_reuses_a_call_id(owner, later, send_mail, sent):
    agents = pytest.importorskip("agents")
    from openai import AsyncOpenAI

    from bellpull.client.frameworks.openai_agents import ask_owner
    from tests.support.openai import KEY, MODEL, completion, model_service

    async def run(service):
        async with AsyncOpenAI(base_url=service.base_url, api_key=KEY) as client:
            tool = agents.function_tool(send_mail, needs_approval=True)
            agent = agents.Agent("Mailer", model=agents.OpenAIChatCompletionsModel(MODEL, client), tools=[tool])
            await agents.Runner.run(agent, await ask_owner((await agents.Runner.run(agent, "Go")).to_state()))

    call = {"id": "call_0", "type": "function", "function": {"name": "send_mail", "arguments": json.dumps(MAILS[0])}}
    with model_service() as service:
        for choice in ("approve", "reject"):
            service.script = [completion({"tool_calls": [call]}, "tool_calls")]
            service.script[0].body["id"] = f"response-to-{choice}"
            waiting = later(asyncio.run, run(service))
            owner.decide(owner.next_card(), choice)
            waiting.result(30)
    assert sent == ["ann"]


def test_openai_agents_shows_the_commands_of_a_shell_call():
    agents = pytest.importorskip("agents")
    from bellpull.client.frameworks.openai_agents import _call

    raw = {"type": "shell_call", "call_id": "call_0", "action": {"commands": ["make clean"]}}
    call = _call(agents.ToolApprovalItem(agents.Agent("Builder"), raw, "shell"))
    assert call.name == "shell"
    assert call.arguments == {"type": "shell_call", "action": {"commands": ["make clean"]}}


@pytest.mark.parametrize(("tool", "reason"), [("Bash", "is not running"), ("AskUserQuestion", "ask_user")])
def test_claude_is_denied_without_a_server_and_for_a_question(monkeypatch, tool, reason):
    sdk = pytest.importorskip("claude_agent_sdk")
    from bellpull.client.frameworks.claude_agent_sdk import ask_owner

    monkeypatch.setattr(client_waiting, "REACH_SECONDS", 0)
    result = asyncio.run(ask_owner()(tool, {}, sdk.ToolPermissionContext()))
    assert result.behavior == "deny"
    assert reason in result.message


def test_the_manuals_first_example_runs(owner, later, capsys):
    waiting = later(exec, manuals_examples()[0], {})
    owner.edit(owner.next_card(), {"to": "ann"})
    waiting.result(30)
    assert capsys.readouterr().out == "Sending {'to': 'ann'}\n"
