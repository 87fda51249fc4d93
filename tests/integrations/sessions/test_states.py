import pytest

from bellpull.core import limits
from bellpull.core.callers import Caller, Role
from bellpull.core.errors import Forbidden
from tests.integrations.sessions.conftest import Session


def test_a_session_with_an_open_card_is_blocked_since_that_card(world, session):
    Session(world, label="blog 2").report("failed", detail="Overloaded")
    session.stay(3, idle=None)
    card = session.ask()
    first, second = world.call("owner", "list_sessions")["sessions"]
    world.decide(card, "approve")
    assert first["state"] == "blocked"
    assert first["since"] == "2027-01-13T10:03:00-05:00"
    assert first["cards"] == [card["id"]]
    assert second["detail"] == "Overloaded"
    assert session.listed()["state"] == "working"


def test_status_names_a_blocked_session_to_the_owner_alone(world, session):
    session.report("blocked")
    session.stay(4, idle=None)
    owners, agents = (world.call(actor, "self_vitals")["checks"]["sessions"] for actor in ("owner", "worker"))
    assert owners["summary"] == "1 connected, 1 blocked (Codex in shop, for 4 minutes)"
    assert owners["ok"]
    assert agents["summary"] == "1 connected, 1 blocked"


def test_a_silent_session_is_lost_with_its_cards_and_returns_when_it_reports(world, session):
    card = session.ask()
    world.wait(minutes=5)
    assert session.listed()["state"] == "lost"
    assert world.decision(card)["sentence"] == "Lapsed: its session is out of reach."
    session.heartbeat()
    assert session.listed()["state"] == "working"
    world.wait(days=2)
    listed = world.call("owner", "list_sessions")
    assert listed["sessions"] == []


def test_the_servers_own_downtime_loses_no_session(world, session):
    card = session.ask()
    world.downtime("11:00")
    world.wait(seconds=10)
    session.heartbeat()
    session.stay(2, idle=None)
    assert world.decision(card)["state"] == "open"


def test_needs_you_passes_the_limits_on_news_once_for_each_wait(world, session):
    world.settings(max_per_hour=1)
    session.finish()
    session.report("blocked", needs_you="Choose a model")
    session.report("blocked", needs_you="Still waiting")
    session.report("working")
    session.report("blocked", needs_you="Choose a model")
    assert [text.endswith("Choose a model") for text in world.phone.texts] == [False, True, True]


def test_needs_you_is_capped_as_cards_are(world, session):
    world.settings(max_decisions_per_hour=2)
    for _ in range(10):
        session.report("working")
        session.report("blocked", needs_you="Choose a model")
    assert len(world.phone.texts) == 2


@pytest.mark.parametrize(
    ("outcome", "words"), [("allowed", "allowed at the terminal"), ("abandoned", "only its terminal can answer")]
)
def test_a_late_answer_is_told_what_happened_at_the_terminal(world, session, outcome, words):
    card = session.ask()
    session.call("settle_at_terminal", id=card["id"], outcome=outcome)
    refusal = world.refused("owner", "decide", id=card["id"], choice="reject")
    assert words in refusal.message


def test_a_rejection_that_came_after_a_yes_at_the_terminal_is_corrected_once(world, session):
    card = session.ask()
    world.decide(card, "reject")
    for _ in range(2):
        session.call("settle_at_terminal", id=card["id"], outcome="allowed")
    assert "already been allowed at the terminal" in world.decision(card)["sentence"]
    assert ["came too late" in text for text in world.phone.texts] == [False, True]


def test_a_token_cannot_settle_or_end_what_is_anothers(world, session):
    card, other = session.ask(), Session(world, source="gemini")
    other.report("ended")
    refusal = world.refused(other.actor, "settle_at_terminal", id=card["id"], outcome="allowed")
    assert refusal.code == "not_found"
    assert world.decision(card)["state"] == "open"


def test_a_model_is_neither_offered_nor_allowed_the_hooks_operations(world):
    model, catalogue = Caller(Role.ASSISTANT, "codex", "mcp"), world.stage.gateway.catalogue
    offered = {op.name for op in catalogue.offered(model)}
    assert not offered & {"report_session", "report_presence", "request_permission", "settle_at_terminal"}
    with pytest.raises(Forbidden):
        catalogue.call(model, "report_presence", {"sessions": []})


def test_one_session_too_many_ends_the_stalest_that_is_not_blocked(world, session, monkeypatch):
    monkeypatch.setattr(limits, "LIVE_SESSIONS", 2)
    session.report("blocked")
    for label in ("blog 2", "docs 3"):
        Session(world, label=label).report("finished")
    listed = world.call("owner", "list_sessions")["sessions"]
    assert [each["project"] for each in listed] == ["shop", "docs"]
