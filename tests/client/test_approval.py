import asyncio
import base64
import json
import subprocess
import sys
from pathlib import Path

import pytest

from bellpull.client import AsyncClient, BellpullError, Client, NotApproved, approval, approve, approve_async
from bellpull.client import waiting as client_waiting
from bellpull.client.approval import ApprovalWait, ProposedCall
from bellpull.client.connection import Connection
from bellpull.core import limits
from bellpull.core.errors import Unavailable
from bellpull.server.operations import OPERATIONS
from tests.support.programs import wait_for

FILES = {"paths": ("a.log", "b.log"), "force": False}


def test_it_returns_the_arguments_that_the_owner_saw(owner, later):
    given = dict(FILES)
    waiting = later(approve, "delete", given, session="tidy")
    card = owner.next_card()
    given["force"] = True
    owner.decide(card)
    assert waiting.result(30) == FILES
    assert card["payload"] == {"description": "delete", "arguments": {"force": False, "paths": ["a.log", "b.log"]}}
    assert card["session"] == "tidy"


@pytest.mark.parametrize("version", [{"paths": ["a.log"]}, {}])
def test_it_returns_the_owners_edit(owner, later, version):
    waiting = later(approve, "delete", FILES)
    owner.edit(owner.next_card(), version)
    assert waiting.result(30) == version


def test_a_rejection_and_an_edit_of_the_name_are_raised(owner, later):
    waiting = later(approve, "delete", FILES)
    owner.decide(owner.next_card(), "reject", note="Keep them")
    rejection = waiting.exception(30)
    waiting = later(approve, "delete", FILES)
    owner.decide(owner.next_card(), payload={"description": "Only compress them"})
    rewording = waiting.exception(30)
    assert isinstance(rejection, NotApproved)
    assert rejection.state == "rejected"
    assert rejection.note == "Keep them"
    assert rewording.state == "edited"
    assert "Only compress them" in str(rewording)


def test_a_key_finds_its_answer_only_for_the_same_call(owner, later):
    key = "k" * 500
    first = later(approve, "delete", FILES, key)
    owner.decide(owner.next_card(), "reject", note="First")
    first.exception(30)
    again = later(approve, "delete", dict(reversed(FILES.items())), key).exception(30)
    others = [("delete", FILES | {"force": 0}, key), ("shred", FILES, key), ("delete", FILES, None)]
    notes = []
    for other in others:
        waiting = later(approve, *other)
        owner.decide(owner.next_card(), "reject", note="Other")
        notes.append(waiting.exception(30).note)
    assert again.note == "First"
    assert notes == ["Other"] * 3


def abandon(later, *calls):
    """Begin to wait, as a program that is about to be killed. Returns what kills it."""
    wait = ApprovalWait({})
    waiting = later(wait.ask, calls)
    return lambda: (wait.stop(), waiting.exception(30))


def test_a_restarted_program_gets_the_approvals_that_it_had_not_used(owner, later):
    calls = [ProposedCall("delete", FILES, "first"), ProposedCall("delete", FILES, "second")]
    kill = abandon(later, *calls)
    first, second = owner.next_card(), owner.next_card()
    owner.decide(first)
    kill()
    owner.decide(second)
    answers = later(ApprovalWait({}).ask, calls).result(30)
    assert [each.arguments for each in answers] == [FILES, FILES]
    assert len(owner.cards()) == 2


@pytest.mark.parametrize("answer", [{}, {"payload": {"arguments": {}}}], ids=["approved", "edited"])
def test_an_approval_that_was_used_is_asked_for_again_as_a_repeat(owner, later, answer):
    first = later(approve, "delete", FILES, "key")
    used = owner.next_card()
    owner.decide(used, **answer)
    first.result(30)
    kill = abandon(later, ProposedCall("delete", FILES, "key"))
    repeat = owner.next_card()
    kill()
    owner.decide(repeat, "reject")
    refusal = later(approve, "delete", FILES, "key").exception(30)
    assert f"already used your approval of {used['id']}" in owner.texts()[0]
    assert refusal.state == "rejected"
    assert len(owner.cards()) == 2


def test_long_arguments_are_attached_and_their_end_counts_for_the_key(owner, served, later):
    long = {"text": "word " * 10_000}
    waiting = later(approve, "post", long, "key")
    card = owner.next_card()
    [file] = served.call("list_attachments", id=card["id"])["attachments"]
    attached = base64.b64decode(served.call("read_attachment", id=file["id"])["content"])
    owner.decide(card)
    later(approve, "post", {"text": long["text"] + "!"}, "key")
    assert waiting.result(30) == long
    assert json.loads(attached) == long
    assert card["risk"] == "high"
    assert owner.next_card()["state"] == "open"


def test_it_outlasts_a_restart_before_and_after_the_card_is_made(owner, served, later):
    early = later(approve, "early", {})
    first = owner.next_card()
    served.kill()
    late = later(approve, "late", {})
    served.start()
    owner.decide(first)
    owner.decide(owner.next_card())
    assert early.result(30) == {}
    assert late.result(30) == {}
    assert len(owner.cards()) == 2


@pytest.mark.parametrize("cut_off", ["request_call", "claim_call"])
def test_a_lost_receipt_makes_no_second_card(owner, later, monkeypatch, cut_off):
    call, lost = Connection.call, []

    def lose_first_receipt(connection, operation, arguments=None):
        result = call(connection, operation, arguments)
        if operation == cut_off and not lost:
            lost.append(result)
            raise Unavailable("No answer.", "Repeat it.")
        return result

    monkeypatch.setattr(Connection, "call", lose_first_receipt)
    waiting = later(approve, "delete", FILES)
    owner.decide(owner.next_card())
    assert waiting.result(30) == FILES
    assert len(owner.cards()) == 1


def test_an_outage_ends_the_wait_once_the_card_has_expired(owner, served, later, monkeypatch):
    monkeypatch.setattr(client_waiting, "REACH_SECONDS", 0.1)
    waiting = later(approve, "delete", FILES, expires_at="2s")
    owner.next_card()
    served.kill()
    assert waiting.exception(30).code == "unavailable"


def test_without_a_server_it_says_how_to_start_one(monkeypatch):
    monkeypatch.setattr(client_waiting, "REACH_SECONDS", 0)
    with pytest.raises(BellpullError, match="bellpull serve"):
        approve("delete", FILES)


def test_a_revoked_token_ends_the_wait(owner, served, later):
    waiting = later(approve, "delete", FILES, client=Client(served.url, served.token("tidy")))
    card = owner.next_card()
    served.call("revoke_token", name="tidy")
    assert card["source"] == "tidy"
    assert isinstance(waiting.exception(30), BellpullError | NotApproved)


@pytest.mark.parametrize("arguments", [{"path": Path("a.log")}, {"size": float("nan")}, ["a.log"]])
def test_arguments_that_a_card_cannot_show_are_refused(arguments):
    with pytest.raises(BellpullError) as raised:
        approve("delete", arguments)
    assert raised.value.code == "invalid"


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="'expires'"):
        approve("delete", FILES, expires="2h")


def test_ctrl_c_withdraws_a_card_that_has_no_key(owner, monkeypatch):
    call = Connection.call

    def interrupt_polls(connection, operation, arguments=None):
        if "wait_seconds" in (arguments or {}):
            raise KeyboardInterrupt
        return call(connection, operation, arguments)

    monkeypatch.setattr(Connection, "call", interrupt_polls)
    with pytest.raises(KeyboardInterrupt):
        approve("delete", FILES)
    (card,) = wait_for(lambda: [each for each in owner.cards() if each["final"]])
    assert card["state"] == "lapsed"


@pytest.mark.parametrize(("key", "program"), [("key", None), (None, "program")])
def test_two_identical_calls_cannot_claim_one_approval(owner, later, key, program):
    call = ProposedCall("delete", FILES, key)
    both = [later(ApprovalWait({}, program).ask, [call]) for _ in range(2)]
    owner.decide(owner.next_card())
    owner.decide(owner.next_card(), "reject")
    assert {type(*each.result(30)) for each in both} == {approval.ApprovedCall, NotApproved}


def test_cancelling_withdraws_only_a_card_that_has_no_key(owner):
    async def cancel_one(key):
        task = asyncio.create_task(approve_async("delete", FILES, key, client=AsyncClient()))
        await asyncio.to_thread(owner.next_card)
        task.cancel()
        await asyncio.wait([task], timeout=10)
        return task.cancelled()

    cancelled = [asyncio.run(cancel_one(key)) for key in ("key", None)]
    wait_for(lambda: owner.cards()[1]["final"])
    assert cancelled == [True, True]
    assert [card["state"] for card in owner.cards()] == ["open", "lapsed"]


def test_async_calls_overlap_and_cancelled_ones_free_the_servers_long_polls(owner):
    async def is_refused(client, card):
        try:
            await client.get_decisions(ids=[card], wait_seconds=0.01)
        except BellpullError as error:
            return error.code == "rate_limited"
        return False

    async def fill_then_cancel():
        client = AsyncClient()
        card = (await client.ask_user(question="Which?"))["id"]
        waits = [
            asyncio.create_task(client.get_decisions(ids=[card], wait_seconds=300))
            for _ in range(limits.WAITS_PER_SOURCE + 1)
        ]
        (surplus,), waiting = await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        for wait in waiting:
            wait.cancel()
        while await is_refused(client, card):
            await asyncio.sleep(0.1)
        return surplus.exception()

    refusal = asyncio.run(asyncio.wait_for(fill_then_cancel(), 30))
    assert refusal.code == "rate_limited"


def test_a_connection_that_has_hung_up_sends_nothing(owner):
    client = Client()
    client.hang_up()
    with pytest.raises(BellpullError):
        client.ask_user(question="Which?")
    assert owner.cards() == []


def test_the_async_client_has_every_operation():
    for operation in OPERATIONS:
        assert getattr(AsyncClient, operation.name).__doc__ == getattr(Client, operation.name).__doc__


def test_importing_the_client_imports_no_framework():
    script = "import sys; from bellpull.client import *; import bellpull.client.frameworks; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "bellpull.client.approval" in loaded
    assert not {"agents", "anyio", "claude_agent_sdk", "langgraph", "pydantic", "pydantic_ai"} & set(loaded)
