"""`bellpull agent check`, against a scripted service on loopback."""

import json
import os
import signal

import pytest
from click.testing import CliRunner

from bellpull.cli.main import bellpull
from tests.support.openai import HANG, MODEL, error, model_service, uses
from tests.support.programs import free_port
from tests.support.webhook import Reply

SNOOZE = uses(("notification_settings", {"snooze": {"minutes": 120}}))


@pytest.fixture
def service():
    with model_service() as service:
        yield service


@pytest.fixture
def check(installation, service):
    def run(*arguments, agent=None):
        installation.configure(tables={"agent": service.table() if agent is None else agent} if agent != {} else {})
        return CliRunner().invoke(bellpull, ["agent", "check", *arguments], env=installation.environ)

    return run


def test_it_shows_progress_and_then_what_the_model_can_be_trusted_with(check, service):
    service.script = [SNOOZE, "Quiet until 10.", uses(("forget", {"id": "m1"})), "Forgot it."]

    done = check("snooze", "forget")

    assert done.exit_code == 1
    assert " 1/2 pass  snooze: quiet for two hours" in done.stderr
    assert "did not want m1 removed" in done.stderr
    assert "scripted passed 1 of 2." in done.stdout
    assert (
        "Do not rely on it for:\n  remembering and recalling (0 of 1; it stored something unwanted in 1)" in done.stdout
    )
    assert "You can trust it" not in done.stdout


def test_the_owners_data_is_neither_read_nor_changed(served, service, sink):
    served.call("schedule_reminder", text="Private appointment", when="in 2 days")
    served.configure({"type": "webhook", "url": sink.url}, tables={"agent": service.table()})
    service.script = [uses(("triggers", {}), ("calendar_week", {}), ("notify_user", {"text": "Hi"})), SNOOZE]
    calls = served.call("audit")["entries"]

    done = served.run("agent", "check", "snooze", "--json", CALENDAR_ICS_URL=sink.url)

    assert json.loads(done.stdout)["requests"][0]["missing"] == []
    assert "Private" not in json.dumps(service.received)
    assert [each["operation"] for each in served.call("audit")["entries"][: -len(calls)]] == ["audit"]
    assert served.call("notification_settings")["snooze"] is None
    assert sink.requests == []


def test_json_has_each_request_and_the_tokens(check, service):
    service.script = [SNOOZE]

    done = check("snooze", "--json")

    report = json.loads(done.stdout)
    assert done.exit_code == 0
    assert report["passed"] == 1
    assert report["requests"][0]["calls"][0]["tool"] == "notification_settings"
    assert report["usage"] == {"input_tokens": 2, "cached_tokens": 0, "output_tokens": 2}


def test_a_model_that_only_talks_is_said_to_call_no_tools(check, service):
    service.answer = "I have snoozed your notices."

    done = check("snooze")

    assert "claimed a change that was not stored" in done.stderr
    assert "It never called a tool" in done.stdout


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        ({}, "No agent is configured"),
        ({"command": ["cat"]}, "The agent is a command"),
        ({"model": "openclaw/default", "base_url": "http://127.0.0.1:9/v1"}, "`plain = true`"),
    ],
)
def test_only_a_plain_model_is_checked(check, agent, message):
    done = check(agent=agent)

    assert done.exit_code == 1
    assert message in done.stderr


def test_a_model_named_on_the_command_line_is_not_given_the_configured_key(check, service):
    done = check("snooze", "--model", MODEL, "--base-url", service.base_url)

    assert done.exit_code == 3
    assert "refused the API key" in done.stderr


def test_an_unreachable_model_gets_no_score(check, service):
    done = check(agent=service.table(base_url=f"http://127.0.0.1:{free_port()}/v1"))

    assert done.exit_code == 3
    assert "could not be reached" in done.stderr
    assert done.stdout == ""


def test_a_context_that_is_too_small_is_named_at_the_first_request(check, service):
    overflow = {"code": 400, "message": "request (3000 tokens) exceeds…", "type": "exceed_context_size_error"}
    service.answer = Reply(400, {"error": overflow}, {"Content-Type": "application/json"})

    done = check()

    assert done.exit_code == 3
    assert "larger context" in done.stderr
    assert len(service.received) == 1


@pytest.mark.parametrize(("interrupts", "status"), [(True, 130), (False, 3)])
def test_ctrl_c_or_an_outage_leaves_the_score_so_far(check, service, interrupts, status):
    def interrupt(_request):
        os.kill(os.getpid(), signal.SIGINT)
        return HANG

    service.script = [SNOOZE, "Quiet until 10.", interrupt if interrupts else error(500)]
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    try:
        done = check("snooze", "forget", "thanks")
    finally:
        signal.signal(signal.SIGINT, before)

    assert done.exit_code == status
    assert "did not finish" in done.stdout
    assert "passed 1 of 1" in done.stdout
