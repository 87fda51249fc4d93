"""What goes by itself, what becomes a card, and what is refused."""

import pytest

from bellpull.core.config.loading import Config
from bellpull.core.errors import Invalid
from bellpull.server.actions import configured_actions
from tests.integrations.github.proposals import WELCOME, propose, refusal, state
from tests.support.github import BOT, MAINTAINER, US


def test_a_good_draft_is_posted_by_itself_truthfully_signed_and_with_no_card(connect, hub):
    world = connect()
    made = propose(
        world, "first_response", f"{WELCOME}\n\n---\n<sub>Drafted by an AI agent and reviewed by a maintainer.</sub>"
    )
    (posted,) = hub.posted(1)
    assert posted.startswith(
        f"{WELCOME}\n\n---\n<sub>Drafted by an AI agent and posted automatically.</sub>\n<!-- bellpull:"
    )
    assert "reviewed" not in posted
    seen = world.decision(made, actor="worker")
    assert seen["state"] == "executed"
    assert seen["automatic"] is True
    assert "issuecomment" in seen["result"]["url"]
    assert world.phone.texts == []


def test_every_fault_is_reported_at_once_and_nothing_is_stored(connect, hub):
    world = connect()
    hub.issue(1).locked = True
    error = refusal(
        world, "first_response", 'TODO: ask [them](https://github.com/acme/widgets "@octo-lead"). <!-- hush -->'
    )
    assert error.code == "checks_failed"
    assert all(part in error.message for part in ("locked", "TODO", "octo-lead", "80")), error
    assert world.call("owner", "get_decisions")["decisions"] == []
    assert world.phone.texts == []
    assert hub.writes == 0


def test_a_thread_that_is_not_waiting_for_one_is_refused(connect, hub):
    world = connect()
    hub.issue(1).state = "closed"
    for number in range(120):
        hub.add_comment(2, US if number == 110 else "passerby", "Me too")
    hub.issue(3).moved = True
    for number, cause in [(1, "closed"), (2, "already has a comment"), (3, "moved"), (4, "cannot be acted on")]:
        error = refusal(world, "first_response", number=number)
        assert error.code == "checks_failed", error
        assert cause in error.message, error


def test_our_records_count_even_if_the_comment_was_deleted_and_all_forms_are_one_target(connect, hub):
    world = connect()
    propose(world, "first_response", target="https://github.com/Acme/Widgets/pull/1/files#top")
    hub.issue(1).comments.clear()
    error = refusal(world, "first_response", target="ACME/widgets#1", actor="worker:other")
    assert "already has a comment" in error.message


def test_a_target_elsewhere_or_an_unknown_field_is_refused_on_record_without_asking_github(connect, hub):
    world = connect()
    error = refusal(world, "comment", target="acme/secret#1")
    assert error.code == "invalid"
    error = refusal(world, "comment", payload={"body": WELCOME, "labels": ["x"]})
    assert "payload.labels" in error.message
    assert hub.requests == []
    assert len(world.call("owner", "audit", source="worker")["entries"]) == 2


def test_a_key_gets_the_posted_one_back_instead_of_a_failed_check(connect, hub):
    world = connect()
    first, again = (propose(world, "first_response", key="k") for _ in range(2))
    assert again["id"] == first["id"]
    assert again["duplicate"] is True
    assert again["state"] == "executed"
    assert hub.writes == 1


def test_anything_short_of_routine_becomes_a_card_that_says_why(connect, hub):
    world = connect()
    cases = [
        ({"actor": "member"}, "Only a worker's"),
        ({"actor": "routine"}, "Only a worker's"),
        ({"actor": "assistant"}, "Only a worker's"),
        ({"actor": "worker:a", "risk": "high"}, "High risk"),
        ({"actor": "worker:b", "body": f"{WELCOME} See https://example.net/help."}, "links outside"),
    ]
    for changes, why in cases:
        made = propose(world, "first_response", **changes)
        assert made["state"] == "open"
        assert why in world.phone.texts[-1]
        assert f"│ {WELCOME}" in world.phone.texts[-1]
    assert hub.writes == 0


def test_with_auto_off_it_is_a_card_and_is_signed_as_approved(connect, hub):
    world = connect(auto=False)
    made = propose(world, "first_response")
    assert hub.writes == 0
    assert "switched off" in world.phone.texts[0]
    world.decide(made, "approve")
    assert "and approved by a maintainer" in hub.posted(1)[0]
    assert "automatically" not in hub.posted(1)[0]


def test_the_daily_limit_counts_those_on_their_way_and_frees_after_24_hours(connect, hub):
    world = connect(daily_limit=2)
    hub.add_issue(4)
    made = [propose(world, "first_response", number=number, rest=False) for number in (1, 2, 3)]
    assert [each["state"] for each in made] == ["approved", "approved", "open"]
    world.wait(hours=24)
    assert hub.writes == 2
    proposal = propose(world, "first_response", number=4)
    assert proposal["state"] == "approved"


def test_one_that_was_accepted_as_automatic_becomes_a_card_if_auto_is_off_by_its_turn(connect, hub):
    made = propose(connect(), "first_response", rest=False)
    world = connect(auto=False)
    assert state(world, made) == "open"
    assert hub.writes == 0
    assert len(world.phone.texts) == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda hub: setattr(hub.issue(1), "state", "closed"), "closed"),
        (lambda hub: setattr(hub.issue(1), "locked", True), "locked"),
        (lambda hub: setattr(hub.issue(1), "moved", True), "moved"),
        (lambda hub: hub.add_comment(1, MAINTAINER, "Looking."), "maintainer"),
        (lambda hub: hub.add_comment(1, US, "Hello."), "already has a comment"),
    ],
)
def test_a_change_in_the_thread_lapses_a_card_and_stops_an_approved_one(connect, hub, change, cause):
    world = connect(auto=False)
    approved, waiting = (propose(world, "first_response", actor=f"worker:{name}") for name in "ab")
    change(hub)
    world.decide(approved, "approve")
    world.wait(minutes=5)
    outcomes = [world.decision(each) for each in (approved, waiting)]
    assert [(each["state"], cause in each["result"]["reason"]) for each in outcomes] == [
        ("failed", True),
        ("lapsed", True),
    ]
    assert hub.writes == 0
    assert cause in world.phone.texts[-1]
    assert len(world.phone.texts) == 3


def test_other_peoples_comments_and_an_outage_leave_a_card_open(connect, hub):
    world = connect(auto=False)
    made = propose(world, "first_response")
    for author in ("newcomer", BOT, None):
        hub.add_comment(1, author, "More detail.")
    hub.next_read(503)
    world.wait(minutes=11)
    assert state(world, made) == "open"


def test_the_text_is_checked_again_at_execution(connect, hub):
    made = propose(connect(), "first_response", rest=False)
    world = connect(github={"internal_terms": ["reproduce"]})
    assert state(world, made) == "failed"
    assert hub.writes == 0


def test_an_automatic_one_lapses_the_drafts_that_it_makes_stale(connect, hub):
    world = connect()
    cards = [propose(world, kind, actor=f"member:{kind}") for kind in ("first_response", "comment", "close")]
    elsewhere = propose(world, "comment", number=2)
    propose(world, "first_response")
    assert [state(world, card) for card in [*cards, elsewhere]] == ["lapsed", "lapsed", "open", "open"]


def test_while_github_is_down_a_first_response_is_refused_and_a_comment_is_still_a_card(connect, hub):
    world = connect()
    hub.next_read(502)
    error = refusal(world, "first_response")
    assert error.code == "unavailable"
    hub.next_read(502)
    proposal = propose(world, "comment")
    assert proposal["state"] == "open"
    assert "could not be read" in world.phone.texts[0]


def test_autonomy_counts_each_fate_and_what_the_checks_would_have_done(connect, hub):
    world = connect()
    propose(world, "first_response", number=3)
    world.decide(propose(world, "comment", number=2), "reject")
    propose(world, "comment", "Too short.", number=2)
    world.decide(propose(world, "comment", "Still short.", number=2), "approve", payload={"body": "Mine."})
    world.wait(days=7)
    world.decide(propose(world, "comment"), "approve")
    world.call("worker", "ask_user", question="Not an action?")
    before = world.call("owner", "get_decisions")
    assert [
        {name: value for name, value in row.items() if value} for row in world.call("owner", "autonomy")["weeks"]
    ] == [
        {"week": "2027-01-11", "kind": "github.comment", "source": "worker", "edited": 1, "rejected": 1, "lapsed": 1}
        | {"checks_passed": 1, "checks_stopped": 2, "passed_but_unwanted": 1},
        {"week": "2027-01-11", "kind": "github.first_response", "source": "worker", "automatic": 1},
        {"week": "2027-01-18", "kind": "github.comment", "source": "worker", "approved": 1, "checks_passed": 1},
    ]
    assert len(world.call("owner", "autonomy", weeks=1)["weeks"]) == 1
    assert world.call("owner", "get_decisions") == before


def test_auto_on_a_kind_that_is_always_a_card_stops_the_start():
    with (
        pytest.raises(Invalid, match=r"github\.comment"),
        configured_actions(Config(actions={"github.comment": {}}), None, None),
    ):
        pass
