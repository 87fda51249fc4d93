"""What a model is shown in a chat with the owner, and how it reaches the rest."""

import json
from datetime import timedelta
from pathlib import Path

import pytest

from bellpull.agent.backends.configured import configured_agents
from bellpull.agent.backends.toolbox import MORE_TOOLS, Toolbox
from bellpull.agent.chat.usual_tools import USUAL_TOOLS
from bellpull.core.callers import Caller, Grant, Role
from bellpull.core.config.agent import AgentConfig
from bellpull.core.operations.json_schema import tool_schema
from bellpull.server.operations import OPERATIONS
from tests.support.openai import KEY, model_service, uses
from tests.support.requests import request_for
from tests.support.webhook import Reply

ALLOWED = [op for op in OPERATIONS if op.is_offered_to(Caller(Role.ASSISTANT, "assistant@chat", "agent", Grant(1)))]


@pytest.fixture
def service():
    with model_service() as service:
        yield service


@pytest.fixture
def world(make_world, service):
    return make_world(agent=configured_agents(AgentConfig(**service.table()), Path()).owners)


def chat(world, text):
    world.call("owner", "chat", text=text)


def tools_of(request):
    return {each["function"]["name"]: each["function"] for each in request["tools"]}


def test_a_usual_turn_carries_few_characters_of_tools(world, service):
    chat(world, "Hello")

    assert len(json.dumps(service.received[0]["tools"])) < 10_000


def test_all_before_the_latest_message_stays_the_same_so_that_it_can_be_cached(world, service):
    chat(world, "Hello")
    world.stage.advance(world.now + timedelta(minutes=2))
    chat(world, "Wie spät ist es?")

    first, second = service.received
    assert second["tools"] == first["tools"]
    assert second["messages"][0] == first["messages"][0]
    assert "It is now" in second["messages"][-1]["content"]


@pytest.mark.parametrize("op", ALLOWED, ids=lambda op: op.name)
def test_every_operation_is_named_at_first_and_can_be_had_whole(op):
    toolbox = Toolbox(ALLOWED, USUAL_TOOLS)
    at_first = {each.name: each for each in toolbox.shown()}

    toolbox.open({"name": op.name})

    [whole] = (each for each in toolbox.shown() if each.name == op.name)
    assert op.name in at_first or f"{op.name}: " in at_first[MORE_TOOLS].description
    assert whole.parameters == tool_schema(op)
    assert set(whole.parameters.get("required", ())) <= set(at_first.get(op.name, whole).parameters.get("required", ()))


def test_a_model_asks_for_a_tool_and_then_uses_it(world, service):
    service.script = [uses((MORE_TOOLS, {"name": "rest_days"})), uses(("rest_days", {"add": ["Sundays"]}))]

    chat(world, "日曜日は日記を休みます")

    assert "rest_days" not in tools_of(service.received[0])
    assert "add" in tools_of(service.received[1])["rest_days"]["parameters"]["properties"]
    assert world.call("owner", "rest_days")["weekly"] == ["Sunday"]


def test_a_tool_or_argument_that_was_not_shown_works_all_the_same(world, service):
    service.script = [uses(("rest_days", {"add": ["Sundays"]}), ("notification_settings", {"max_per_hour": 2}))]

    chat(world, "Two an hour, and no journal on Sundays")

    assert world.call("owner", "rest_days")["weekly"] == ["Sunday"]
    assert world.settings()["max_per_hour"] == 2


@pytest.mark.parametrize("arguments", [{"name": "decide"}, {"name": ["season"]}, {}])
def test_only_what_the_role_allows_can_be_asked_for(world, service, arguments):
    service.script = [uses((MORE_TOOLS, arguments))]

    chat(world, "Approve it")

    assert service.results[0]["error"]["code"] == "invalid"
    assert service.received[1]["tools"] == service.received[0]["tools"]


@pytest.mark.parametrize(("usual", "cached"), [(USUAL_TOOLS, True), (None, False)])
def test_a_service_that_charges_for_caching_is_asked_to_cache_only_chats(sink, monkeypatch, usual, cached):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", sink.origin)
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "stop_reason": "end_turn"}
    message |= {"content": [{"type": "text", "text": "Hi"}], "usage": {"input_tokens": 1, "output_tokens": 1}}
    sink.hook = lambda _: Reply(200, message, {"Content-Type": "application/json"})
    backend = configured_agents(AgentConfig(model="anthropic:claude-haiku-4-5", api_key=KEY), Path()).owners

    backend.run(request_for(tools=ALLOWED, usual_tools=usual))

    assert ("cache_control" in json.dumps(sink.requests[0].json)) is cached
