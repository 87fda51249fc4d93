"""Races, redrafts and unclear replies: exactly one comment, or a plain account of why not."""

from datetime import timedelta

import pytest

from bellpull.core.errors import BellpullError
from tests.integrations.github.proposals import WELCOME, propose, refusal, state
from tests.support.github import US, rate_limit
from tests.support.webhook import HANG_UP
from tests.support.world import ScriptedChannel, together


def code_of(act):
    try:
        act()
    except BellpullError as error:
        return error.code
    return "ok"


def test_four_agents_racing_on_one_issue_post_once(connect, hub):
    worlds = [connect() for _ in range(4)]
    codes = together(
        worlds, lambda n, world: code_of(lambda: propose(world, "first_response", actor=f"worker:agent {n}"))
    )
    assert sorted(codes) == ["checks_failed"] * 3 + ["ok"]
    assert len(hub.posted(1)) == 1
    assert hub.writes == 1


def test_eight_simultaneous_approvals_post_once(connect, hub):
    phone = ScriptedChannel()
    worlds = [connect(phone) for _ in range(8)]
    made = propose(worlds[0], "comment")
    codes = together(worlds, lambda _, world: (code_of(lambda: world.decide(made, "approve")), world.poll())[0])
    assert sorted(codes) == ["conflict"] * 7 + ["ok"]
    assert hub.writes == 1
    assert state(worlds[0], made) == "executed"


def test_racing_agents_share_one_daily_limit(connect, hub):
    worlds = [connect(daily_limit=1) for _ in range(3)]
    together(worlds, lambda n, world: propose(world, "first_response", number=n + 1))
    assert hub.writes == 1


def test_two_agents_first_responses_both_approved_post_once(connect, hub):
    world = connect(auto=False)
    cards = [propose(world, "first_response", actor=f"worker:{name}") for name in "ab"]
    for card in cards:
        world.decide(card, "approve", rest=False)
    world.wait(minutes=1)
    assert [state(world, card) for card in cards] == ["executed", "failed"]
    assert hub.writes == 1


@pytest.mark.parametrize("first_kind", ["comment", "first_response"])
def test_approving_a_draft_and_its_redraft_posts_only_the_redraft(connect, hub, first_kind):
    world = connect(auto=False)
    draft, redraft = propose(world, first_kind), propose(world, "comment", "A better reply.")
    error = world.refused("owner", "decide", id=draft["id"], choice="approve")
    assert error.code == "conflict"
    assert redraft["id"] in error.hint
    assert hub.writes == 0
    world.decide(redraft, "approve")
    assert [body.partition("\n")[0] for body in hub.posted(1)] == ["A better reply."]


def test_a_redraft_that_comes_after_the_approval_is_refused(connect, hub):
    world = connect()
    world.decide(propose(world, "comment"), "approve", rest=False)
    error = refusal(world, "comment", "A better reply.")
    assert error.code == "conflict"
    world.wait(minutes=1)
    error = refusal(world, "comment", actor="worker:other")
    assert error.code == "conflict"
    propose(world, "comment", "A further reply.")
    assert hub.writes == 1
    assert "d1, a comment there, is already executed" in world.phone.texts[-1]


def test_a_refused_redraft_leaves_the_draft_open(connect):
    world = connect(auto=False)
    draft = propose(world, "first_response")
    refusal(world, "first_response", "Too short.")
    assert state(world, draft) == "open"


def test_approved_twice_the_morning_after_a_restart_it_posts_once_and_the_second_shows_the_result(connect, hub):
    world = connect()
    made = propose(world, "comment")
    world.downtime(until="2027-01-14T09:00")
    world.decide(made, "approve")
    error = world.refused("owner", "decide", id=made["id"], choice="approve")
    assert hub.writes == 1
    assert "issuecomment" in error.message
    assert len(world.phone.texts) == 1


def test_exactly_the_edited_text_is_posted_and_signed_as_edited(connect, hub):
    world = connect(auto=False)
    world.decide(propose(world, "first_response"), "approve", payload={"body": "Over to @octo-lead."})
    assert hub.posted(1)[0].startswith(
        "Over to @octo-lead.\n\n---\n<sub>Drafted by an AI agent and edited and approved"
    )


@pytest.mark.parametrize("answer", [502, HANG_UP], ids=["502", "hang-up"])
def test_an_unclear_reply_after_the_write_is_settled_by_reading(connect, hub, answer):
    world = connect()
    hub.next_write(answer, lands=True, then=lambda: [hub.next_read(503) for _ in range(3)])
    made = propose(world, "first_response")
    assert state(world, made) == "executing"
    world.wait(minutes=10)
    assert state(world, made) == "executed"
    assert hub.writes == 1
    assert world.phone.texts == []


def test_with_no_trace_it_is_unknown_stays_reserved_and_only_the_owner_tries_again(connect, hub):
    world = connect()
    hub.next_write(502)
    made = propose(world, "first_response")
    marker = next(request for request in hub.requests if request.body).json["body"].splitlines()[-1]
    hub.add_comment(1, "impostor", marker)
    world.wait(seconds=119)
    assert state(world, made) == "executing"
    assert world.phone.texts == []
    world.wait(days=1)
    assert state(world, made) == "unknown"
    assert hub.writes == 1
    assert ["may or may not" in text for text in world.phone.texts] == [True]
    error = refusal(world, "first_response", actor="worker:other")
    assert error.code == "checks_failed"
    error = world.refused("owner", "decide", id=made["id"], choice="approve")
    assert error.code == "conflict"
    other = propose(world, "comment", "Another go.")
    world.decide(other, "approve")
    assert state(world, other) == "failed"
    assert hub.writes == 1
    world.decide(made, "retry")
    assert state(world, made) == "executed"
    assert len(hub.posted(1)) == 1
    assert "automatically" not in hub.posted(1)[0]


def test_a_retry_that_finds_the_first_attempt_writes_nothing_and_giving_up_frees_the_target(connect, hub):
    world = connect()
    late, lost = [], []
    for number, made in ((1, late), (2, lost)):
        hub.next_write(502)
        made.append(propose(world, "first_response", number=number))
        world.wait(minutes=3)
    hub.add_comment(1, US, next(request for request in hub.requests if request.body).json["body"])
    world.decide(late[0], "retry")
    assert state(world, late[0]) == "executed"
    assert hub.writes == 2
    decided = world.decide(lost[0], "reject")
    assert decided["state"] == "failed"
    propose(world, "first_response", number=2)
    assert len(hub.posted(2)) == 1


def test_a_rate_limit_is_waited_out_and_then_it_posts_once(connect, hub):
    world = connect()
    hub.next_write(rate_limit(600))
    made = propose(world, "first_response")
    world.wait(seconds=599)
    assert state(world, made) == "approved"
    assert hub.writes == 1
    world.wait(seconds=1)
    assert state(world, made) == "executed"
    assert len(hub.posted(1)) == 1


def test_a_refusal_fails_tells_the_owner_and_can_be_tried_again(connect, hub):
    world = connect()
    hub.next_write(403)
    made = propose(world, "first_response")
    assert state(world, made) == "failed"
    assert "failed" in world.phone.texts[0]
    world.wait(minutes=1)
    world.decide(made, "retry")
    assert world.decision(made)["result"].keys() == {"url"}
    assert len(hub.posted(1)) == 1


def test_an_approval_that_could_not_be_acted_on_for_a_day_fails_instead_of_posting_late(connect, hub):
    world = connect()
    made = propose(world, "comment")
    world.decide(made, "approve", rest=False)
    world.clock.set(world.now + timedelta(hours=25))
    hub.next_read(503)
    world.poll()
    assert state(world, made) == "failed"
    assert hub.writes == 0


@pytest.mark.parametrize("unclear", [None, 0, 1], ids=["clear", "comment unclear", "closing unclear"])
def test_closing_with_a_comment_does_each_once(connect, hub, unclear):
    world = connect()
    made = propose(world, "close", payload={"body": WELCOME, "reason": "not_planned"})
    other = propose(world, "comment", "Still there?", actor="worker:other")
    assert made["risk"] == "medium"
    assert "Close `acme/widgets#1` as not planned" in world.phone.texts[0]
    for step in range(2):
        hub.next_write(502 if step == unclear else None, lands=True)
    world.decide(made, "approve")
    world.wait(minutes=1)
    issue = hub.issue(1)
    assert issue.state == "closed"
    assert issue.state_reason == "not_planned"
    assert len(hub.posted(1)) == 1
    assert hub.writes == 2
    assert state(world, made) == "executed"
    assert state(world, other) == "lapsed"


def test_closing_what_someone_else_has_closed_posts_nothing(connect, hub):
    world = connect()
    made = propose(world, "close")
    hub.issue(1).state = "closed"
    world.decide(made, "approve")
    assert state(world, made) == "failed"
    assert hub.writes == 0
    error = refusal(world, "close", None)
    assert error.code == "checks_failed"


def test_a_failed_draft_cannot_be_tried_again_once_it_is_redrafted(connect, hub):
    world = connect()
    hub.next_write(403)
    draft = propose(world, "comment")
    world.decide(draft, "approve")
    redraft = propose(world, "comment", "A better reply.")
    error = world.refused("owner", "decide", id=draft["id"], choice="retry")
    assert redraft["id"] in error.hint


def test_the_same_text_from_two_agents_is_posted_once(connect, hub):
    world = connect()
    cards = [propose(world, "comment", actor=f"worker:{name}") for name in "ab"]
    for card in cards:
        world.decide(card, "approve")
        world.wait(minutes=1)
    assert [state(world, card) for card in cards] == ["executed", "failed"]
    assert hub.writes == 1


def test_a_close_that_fails_after_its_comment_says_so_and_never_repeats_it(connect, hub):
    world = connect()
    hub.next_write()
    hub.next_write(403)
    made = propose(world, "close")
    world.decide(made, "approve")
    world.wait(minutes=1)
    assert "was posted" in world.phone.texts[-1]
    error = refusal(world, "close")
    assert error.code == "conflict"
    world.decide(made, "retry")
    assert state(world, made) == "executed"
    assert len(hub.posted(1)) == 1


def test_a_retry_that_cannot_read_stays_unknown_and_one_that_finds_the_post_stays_automatic(connect, hub):
    world = connect(daily_limit=1)
    hub.next_write(502, lands=True, then=lambda: [hub.next_read(503) for _ in range(25)])
    made = propose(world, "first_response")
    world.wait(minutes=3)
    hub.next_read(403)
    world.decide(made, "retry")
    assert state(world, made) == "unknown"
    world.decide(made, "retry")
    assert state(world, made) == "executed"
    assert world.decision(made)["automatic"] is True
    assert hub.writes == 1
    proposal = propose(world, "first_response", number=2)
    assert proposal["state"] == "open"


def test_one_that_is_kept_waiting_can_be_called_off_and_heeds_its_expiry(connect, hub):
    world = connect()
    hub.next_write(rate_limit(3600))
    made = [
        propose(world, "first_response", number=n, expires_at=expiry, rest=False)
        for n, expiry in ((1, "5m"), (2, None))
    ]
    world.wait(minutes=1)
    world.decide(made[1], "reject")
    world.wait(hours=2)
    assert [state(world, each) for each in made] == ["failed", "failed"]
    assert hub.posted(1) == []
    assert hub.posted(2) == []


def test_a_draft_cannot_hide_the_signature(connect):
    world = connect()
    for ending in ("<!-- note", "<details>", "```\nlog", "</details><details>", "<div>\n<!-- note"):
        error = refusal(world, "comment", f"Fixed in 2.1.\n\n{ending}")
        assert "hide the signature" in error.message
    fine = "Use `<details>`, List<T> or:\n\n```\n<!-- x\n```\n\n<details>\n\nMore.\n\n</details>"
    proposal = propose(world, "comment", fine)
    assert proposal["state"] == "open"


def test_an_edited_close_is_signed_by_what_happened_to_its_text(connect, hub):
    world = connect()
    world.decide(propose(world, "close", None), "approve", payload={"body": "My own words."})
    world.wait(minutes=1)
    world.decide(propose(world, "close", number=2), "approve", payload={"reason": "duplicate"})
    assert "<sub>Written by a maintainer.</sub>" in hub.posted(1)[0]
    assert "agent and approved by" in hub.posted(2)[0]
