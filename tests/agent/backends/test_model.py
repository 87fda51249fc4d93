"""The model back end, through the real Pydantic AI and OpenAI libraries."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bellpull.agent.backends.configured import configured_agents
from bellpull.agent.backends.interface import AgentFailed
from bellpull.agent.backends.model_exchange import MOST_CALLS, MOST_REQUESTS, RESULT_CHARACTERS
from bellpull.core.callers import Role
from bellpull.core.config.agent import AgentConfig
from bellpull.core.errors import Conflict
from bellpull.core.operations import Operation
from bellpull.core.operations.fields import Arguments, Result
from tests.support.openai import HANG, KEY, error, model_service, says, uses
from tests.support.programs import free_port, wait_for
from tests.support.requests import Judged, request_for
from tests.support.webhook import HANG_UP, Reply

JSON = {"Content-Type": "application/json"}
MET = '{"verdict": "met"}'


class NoteArguments(Arguments):
    text: str


class Notes:
    """One tool, `note`, which keeps what it is given."""

    def __init__(self):
        self.kept = []

    def request(self, **ask):
        tool = Operation("note", "Keep a note.", Role.WORKER, NoteArguments, Result, False, None, None)
        return request_for(tools=[tool], call=lambda _name, given: self._keep(tool.parse(given).text), **ask)

    def _keep(self, text):
        if text in self.kept:
            raise Conflict("That is kept already.", "Write another.")
        self.kept.append(text)
        return {"kept": text}


@pytest.fixture
def service():
    with model_service() as service:
        yield service


@pytest.fixture
def notes():
    return Notes()


def run(table, request=None):
    return configured_agents(AgentConfig(**table), Path()).owners.run(request or request_for())


def failure(table, request=None):
    with pytest.raises(AgentFailed) as failed:
        run(table, request)
    return str(failed.value)


def test_openclaw_is_offered_ask_user_under_a_name_that_it_takes(service, monkeypatch):
    monkeypatch.setattr("tests.support.openai.MODEL", "openclaw/default")
    called = []
    tool = Operation("ask_user", "Ask.", Role.MEMBER, NoteArguments, Result, False, None, None)
    service.script = [uses(("bellpull_ask_user", {"text": "Now?"}))]
    run(service.table(plain=False), request_for(tools=[tool], call=lambda name, _given: called.append(name) or {}))
    assert [each["function"]["name"] for each in service.received[0]["tools"]] == ["bellpull_ask_user"]
    assert called == ["ask_user"]


def test_a_plain_model_gets_instructions_history_and_a_limit(service):
    reply = run(service.table(), request_for("And now?", history=[("Hi", "Hello"), ("Well?", "")]))
    assert reply == "All right."
    [sent] = service.received
    assert [(each["role"], each["content"]) for each in sent["messages"]] == [
        ("system", "Be brief."),
        ("user", "Hi"),
        ("assistant", "Hello"),
        ("user", "Well?"),
        ("assistant", "…"),
        ("user", "And now?"),
    ]
    assert sent["max_tokens"] == 8192


def test_the_output_limit_can_be_lowered_for_a_small_context(service):
    run(service.table(max_output_tokens=500))
    assert service.received[0]["max_tokens"] == 500


def test_an_endpoint_that_may_be_an_agent_gets_one_message_and_is_asked_once(service, notes):
    request = notes.request(prompt="And now?", history=[("Hi", "Hello")], verdict=Judged)
    reply = run(service.table(plain=None), request)
    assert reply == "All right."
    [sent] = service.received
    assert [message["role"] for message in sent["messages"]] == ["user"]
    assert all(part in service.shown for part in ("Be brief.", "Hi", "Hello", "not_met", "And now?"))


@pytest.mark.parametrize("plain", [True, None])
def test_calls_run_in_order_and_a_refusal_goes_back_as_json(service, notes, plain):
    service.script = [uses(*(("note", {"text": text}) for text in "abac")), "Done."]
    reply = run(service.table(plain=plain), notes.request())
    assert reply == "Done."
    assert notes.kept == ["a", "b", "c"]
    assert [result.get("kept") or result["error"]["code"] for result in service.results] == ["a", "b", "conflict", "c"]


def test_a_missing_tool_or_malformed_arguments_change_nothing(service, notes):
    malformed = ['{"text": "cut o', "[1]", "", {"text": "a", "extra": 1}, '{"text": "\\ud83d"}']
    service.script = [uses(("decide", {"text": "a"}), *(("note", given) for given in malformed)), "Sorry."]
    reply = run(service.table(), notes.request())
    assert reply == "Sorry."
    assert notes.kept == []
    assert [result["error"]["code"] for result in service.results] == ["forbidden"] + ["invalid"] * len(malformed)


def test_a_model_that_never_stops_calling_is_stopped(service, notes):
    service.answer = lambda _: uses(("shell", {"try": len(service.received)}))
    cause = failure(service.table(), notes.request())
    assert "kept calling tools" in cause
    assert len(service.received) == MOST_REQUESTS

    service.answer = uses(*(("note", {"text": str(number)}) for number in range(MOST_CALLS + 1)))
    cause = failure(service.table(), notes.request())
    assert "kept calling tools" in cause
    assert notes.kept == []


def test_a_call_that_is_only_repeated_is_made_once_and_a_reply_is_then_demanded(service, notes):
    service.script = [uses(("note", {"text": "a"})), uses(("note", '{ "text": "a" }')), "Noted."]
    reply = run(service.table(), notes.request())
    assert reply == "Noted."
    assert service.results[1]["error"]["message"].startswith("You have just made this call")
    assert [each["tool_choice"] for each in service.received] == ["auto", "auto", "none"]


def test_a_read_may_be_repeated_after_a_change(service):
    read, write = (
        Operation(name, "", Role.WORKER, Arguments, Result, name == "read", None, None) for name in ("read", "write")
    )
    made = []
    service.script = [uses((name, {})) for name in ("read", "write", "read", "write")]
    run(service.table(), request_for(tools=[read, write], call=lambda name, _given: made.append(name) or {}))
    assert made == ["read", "write", "read"]


def test_a_long_result_is_cut_and_says_so(service, notes):
    service.script = [uses(("note", {"text": "x" * 2 * RESULT_CHARACTERS}))]
    run(service.table(), notes.request())
    result = service.received[-1]["messages"][-1]["content"]
    assert len(result) < RESULT_CHARACTERS + 100
    assert "is cut here" in result


def test_a_verdict_is_held_to_its_schema_where_the_service_can(service):
    service.script = [error(400, "response_format is not supported"), MET]
    reply = run(service.table(), request_for(verdict=Judged))
    assert reply == MET
    held, free = service.received
    assert held["response_format"]["json_schema"]["schema"]["properties"]["verdict"]["enum"] == ["met", "not_met"]
    assert "response_format" not in free
    assert "not_met" in service.shown


def test_a_verdict_after_tools_is_asked_for_again_only_if_it_is_malformed(service, notes):
    service.script = [f"```json\n{MET}\n```"]
    run(service.table(), notes.request(verdict=Judged))
    assert len(service.received) == 1

    service.script = [uses(("note", {"text": "drizzle"})), "HEARTBEAT_OK", MET]
    reply = run(service.table(), notes.request(verdict=Judged))
    assert reply == MET
    assert "response_format" in service.received[-1]
    assert "drizzle" in service.shown
    assert "HEARTBEAT_OK" not in service.shown


def test_reasoning_is_no_part_of_the_reply(service):
    for answer, reply in [
        ("<think>Hm.</think>Yes.", "Yes."),
        ("\n<thinking>\nHm.\n</thinking>\n\nYes.", "Yes."),
        ("Hm, the owner asks.\n</think>\n\nYes.", "Yes."),
        ("It is closed by `</think>`.", "It is closed by `</think>`."),
        ("It opens with `<think>`, you see.", "It opens with `<think>`, you see."),
        (says("It was a", "length"), "It was a…"),
        (says(None), ""),
    ]:
        service.answer = answer
        replied = run(service.table())
        assert replied == reply


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (error(429, KEY), "limiting the rate of requests (429)"),
        (error(429, KEY, "insufficient_quota"), "quota is used up"),
        (error(400, KEY, "context_length_exceeded"), "too long for the model's context"),
        (error(500, KEY), "failed (500)"),
        (Reply(200, b"<html>Sign in</html>", {"Content-Type": "text/html"}), "something other than a model's reply"),
        (Reply(200, {"choices": []}, JSON), "something other than a model's reply"),
        (says("<think>Let me", "length"), "ran out of tokens"),
        (HANG_UP, "could not be reached"),
    ],
)
def test_a_failure_is_named_and_not_tried_again(service, caplog, answer, cause):
    service.answer = answer
    said = failure(service.table())
    assert cause in said
    assert KEY not in said + caplog.text
    assert len(service.received) == 1


def test_a_wrong_key_name_or_address_is_named(service):
    cause = failure(service.table(api_key="sk-wrong"))
    assert cause == "the model's service refused the API key (401)"
    cause = failure(service.table(model="other"))
    assert "does not know that model" in cause
    cause = failure(service.table(base_url=service.sink.origin))
    assert "usually ends in /v1" in cause
    cause = failure(service.table(base_url=f"http://127.0.0.1:{free_port()}/v1"))
    assert "could not be reached" in cause


def test_a_name_and_address_work_as_people_paste_them(service):
    pasted = {"model": "openai:scripted", "base_url": f"{service.base_url}/chat/completions/", "api_key": f"{KEY}\n"}
    reply = run(pasted)
    assert reply == "All right."


def test_the_key_for_openai_goes_to_no_other_address(service, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    cause = failure(service.table(api_key=None))
    assert "refused the API key" in cause


def test_a_named_provider_takes_its_key_from_the_table_or_names_its_variable(sink, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", sink.origin)
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    table = {"model": "anthropic:claude-haiku-4-5"}
    cause = failure(table)
    assert cause == "the variable ANTHROPIC_API_KEY is not set for bellpull"

    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "stop_reason": "end_turn"}
    message |= {"content": [{"type": "text", "text": MET}], "usage": {"input_tokens": 1, "output_tokens": 1}}
    sink.hook = lambda _: Reply(200, message, JSON)
    reply = run(table | {"api_key": KEY}, request_for(verdict=Judged))
    assert reply == MET
    assert KEY in str(sink.requests[0].headers)


def test_a_gateways_key_is_for_the_gateway(sink, monkeypatch):
    monkeypatch.setenv("PYDANTIC_AI_GATEWAY_BASE_URL", f"{sink.origin}/gateway")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{sink.origin}/openai")
    sink.hook = lambda _: error(401)
    failure({"model": "gateway/openai:m", "api_key": KEY})
    assert [request.path.split("/")[1] for request in sink.requests] == ["gateway"]


def test_a_hanging_request_is_dropped_when_the_turn_is_over(service):
    service.answer, request = HANG, request_for()
    with ThreadPoolExecutor() as pool:
        ending = pool.submit(failure, service.table(), request)
        wait_for(lambda: service.received)
        request.over.set()
        assert ending.result(30) == "it was stopped"


def test_a_chat_through_the_real_server_sets_a_reminder(service, installation, sink):
    installation.configure({"type": "webhook", "url": sink.url}, tables={"agent": service.table()})
    installation.start()
    service.script = [uses(("schedule_reminder", {"text": "Tea", "when": "in 2 hours"})), "It is set."]
    turn = installation.call("chat", text="Tea in two hours", wait_seconds=60)
    assert turn["reply"] == "It is set."
    assert [each["text"] for each in installation.call("list_reminders")["reminders"]] == ["Tea"]

    tools = service.received[0]["tools"]
    names = {tool["function"]["name"] for tool in tools}
    assert "manage_trigger" in names
    assert "decide" not in names
    assert KEY not in installation.log.read_text()


def test_unfinished_reasoning_is_no_reply_from_a_named_provider_either(service, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", service.base_url)
    service.script = ["<think>The owner seems", "<think>Hm.</think>Yes."]
    replies = [run({"model": "openai-chat:scripted", "api_key": KEY}) for _ in range(2)]
    assert replies == ["", "Yes."]
