"""`github.label` and `github.merge`: exactly what was approved, at most once."""

from contextlib import ExitStack, closing

import pytest

from bellpull.core.config.loading import Config
from bellpull.core.home import Home
from bellpull.integrations.github.client import GitHubClient
from bellpull.server.actions import configured_actions
from tests.integrations.github.proposals import propose, refusal, state
from tests.integrations.github.test_going_back import approve, keep, sqlite_only
from tests.support.gitea import gitea_server
from tests.support.github import MAINTAINER, error
from tests.support.programs import wait_for
from tests.support.webhook import HANG_UP
from tests.support.world import Crash, World

pytestmark = sqlite_only
PULL, HEAD, NEWER = 4, "a" * 40, "b" * 40
PAYLOADS = {"label": {"add": ["bug"]}, "merge": {"sha": HEAD}}


@pytest.fixture
def pull(hub):
    return hub.add_issue(PULL, pull_request=True)


@pytest.fixture
def world(connect, pull):
    return connect()


def ask(world, kind, number=PULL, **payload):
    return propose(world, kind, None, number, payload=payload or PAYLOADS[kind])


def test_labels_are_added_and_removed_and_others_stay(world, hub, pull):
    for name in ("needs triage", "area/cli", "theirs"):
        hub.set_label(PULL, name, MAINTAINER)
    card = ask(world, "label", add=["BUG", "good first issue"], remove=["Needs Triage", "area/cli"])
    assert "│ bug\n│ Good First Issue" in world.phone.texts[0]
    assert hub.writes == 0
    approve(world, card)
    assert pull.labels == ["theirs", "bug", "Good First Issue"]
    assert world.decision(card)["result"] == {
        "added": ["bug", "Good First Issue"],
        "removed": ["needs triage", "area/cli"],
    }
    assert hub.writes == 3


@pytest.mark.parametrize(
    ("kind", "number", "payload", "words"),
    [
        ("label", PULL, {"add": ["bugs"]}, "Did you mean 'bug'?"),
        ("label", PULL, {"remove": ["bug"]}, "like that already"),
        ("label", PULL, {"add": []}, "name a label"),
        ("label", PULL, {"add": ["bug"], "remove": ["Bug"]}, "named twice"),
        ("label", 99, {"add": ["bug"]}, "cannot be acted on"),
        ("merge", 1, {"sha": HEAD}, "not a pull request"),
        ("merge", PULL, {"sha": NEWER}, "head has moved"),
        ("merge", PULL, {"sha": HEAD[:7]}, "whole hash"),
        ("merge", PULL, {"sha": HEAD, "method": "force"}, "squash"),
    ],
)
def test_a_request_that_cannot_be_done_makes_no_card(world, kind, number, payload, words):
    refused = refusal(world, kind, None, number, payload=payload)
    assert words in str(refused)
    assert world.phone.texts == []


@pytest.mark.parametrize("kind", PAYLOADS)
def test_nothing_is_proposed_while_github_cannot_be_read(world, hub, kind):
    hub.next_read(503)
    refused = refusal(world, kind, None, PULL, payload=PAYLOADS[kind])
    assert refused.code == "unavailable"


def test_a_label_past_the_first_page_is_found(world, hub, pull):
    hub.labels += [f"label {number}" for number in range(150)]
    approve(world, ask(world, "label", add="label 149"))
    assert pull.labels == ["label 149"]


@pytest.mark.parametrize("typed", ['[\n  "bug",\n  "area/cli"\n]', "bug\n\narea/cli\n"])
def test_labels_can_be_edited_as_text(world, pull, typed):
    approve(world, ask(world, "label"), payload={"add": typed, "remove": ""})
    assert pull.labels == ["bug", "area/cli"]


def test_an_edit_creates_no_label(world, hub):
    card = ask(world, "label")
    approve(world, card, payload={"add": ["brand new"]})
    assert state(world, card) == "failed"
    assert hub.writes == 0


def test_a_merge_is_high_risk_and_uses_the_approved_method(world, pull):
    card = ask(world, "merge", sha=HEAD.upper(), method="squash")
    assert card["risk"] == "high"
    assert f"│ {HEAD}" in world.phone.texts[0]
    approve(world, card)
    assert pull.merges == ["squash"]
    assert state(world, card) == "executed"


@pytest.mark.parametrize("approved", [False, True])
@pytest.mark.parametrize(
    "change",
    [{"head": NEWER}, {"base": "release"}, {"draft": True}, {"state": "closed"}, {"merged_by": MAINTAINER}],
    ids=lambda change: next(iter(change)),
)
def test_a_merge_lapses_when_its_pull_request_changes(world, hub, pull, change, approved):
    card = ask(world, "merge")
    vars(pull).update(change)
    if approved:
        world.decide(card, "approve")
    world.wait(minutes=6)
    assert state(world, card) == "lapsed"
    assert hub.writes == 0
    assert ("was not done" in world.phone.texts[-1]) is approved


def test_a_push_between_the_last_look_and_the_merge_is_not_merged(world, pull, monkeypatch):
    merge = GitHubClient.merge
    monkeypatch.setattr(GitHubClient, "merge", lambda *given: (setattr(pull, "head", NEWER), merge(*given)))
    card = ask(world, "merge")
    approve(world, card)
    assert pull.merges == []
    assert state(world, card) == "lapsed"


def test_a_merge_that_is_blocked_fails_and_can_be_retried(world, pull):
    card = ask(world, "merge")
    pull.mergeable = False
    approve(world, card)
    assert "required check" in world.phone.texts[-1]
    pull.mergeable = True
    world.decide(card, "retry")
    assert pull.merges == ["merge"]


def test_a_merge_waits_while_the_base_is_moving(world, hub, pull):
    hub.next_write(error(405, "Base branch was modified. Review and try the merge again."))
    approve(world, ask(world, "merge"))
    assert pull.merges == ["merge"]


@pytest.mark.parametrize("kind", PAYLOADS)
@pytest.mark.parametrize("answer", [502, HANG_UP], ids=["502", "hang-up"])
@pytest.mark.parametrize(("lands", "outcome"), [(True, "executed"), (False, "unknown")])
def test_an_unclear_reply_is_never_followed_by_another_write(world, hub, kind, answer, lands, outcome):
    card = ask(world, kind)
    hub.next_write(answer, lands=lands)
    approve(world, card)
    world.wait(minutes=5)
    assert state(world, card) == outcome
    assert hub.writes == 1


@pytest.mark.parametrize("kind", PAYLOADS)
def test_a_time_out_is_settled_by_reading(world, hub, pull, kind, monkeypatch):
    card = ask(world, kind)
    monkeypatch.setattr("bellpull.integrations.github.transport.ANSWER_SECONDS", 0.3)
    hub.next_write(then=lambda: hub.closing.wait(5))
    approve(world, card)
    assert state(world, card) == "executed"
    assert hub.writes == 1


@pytest.mark.parametrize("kind", PAYLOADS)
@pytest.mark.parametrize(("written", "outcome"), [(True, "executed"), (False, "unknown")])
def test_a_crash_at_the_write_repeats_nothing(world, hub, kind, written, outcome, monkeypatch):
    card, write = ask(world, kind), GitHubClient._write

    def crash(*given):
        if written:
            write(*given)
        raise Crash

    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(GitHubClient, "_write", crash)
        world.decide(card, "approve")
    world.downtime(until="10:01")
    world.wait(minutes=5)
    assert state(world, card) == outcome
    assert hub.writes == written


def test_anothers_change_does_not_settle_a_write_in_doubt(world, hub):
    hub.set_label(PULL, "needs triage", MAINTAINER)
    card = ask(world, "label", add=["bug"], remove=["needs triage"])
    hub.next_write(502, then=lambda: hub.set_label(PULL, "needs triage", MAINTAINER, on=False))
    approve(world, card)
    world.wait(minutes=5)
    assert state(world, card) == "unknown"
    assert hub.writes == 1


@pytest.mark.parametrize("way", ["moving", "copy", "restore"])
@pytest.mark.parametrize("kind", PAYLOADS)
def test_a_database_that_goes_back_repeats_nothing_even_if_it_was_undone(world, hub, database_url, tmp_path, kind, way):
    card = ask(world, kind)
    go_back = keep(world, database_url, tmp_path, way)
    approve(world, card)
    hub.set_label(PULL, "bug", MAINTAINER, on=False)
    go_back()
    approve(world, card)
    assert state(world, card) == "executed"
    assert hub.writes == 1


def test_a_label_that_was_removed_can_be_asked_for_again(world, hub, pull):
    approve(world, ask(world, "label"))
    hub.set_label(PULL, "bug", MAINTAINER, on=False)
    approve(world, ask(world, "label"))
    assert pull.labels == ["bug"]


def test_a_real_gitea_labels_and_merges_once(database_url, tmp_path):
    with ExitStack() as stack:
        gitea = stack.enter_context(gitea_server())

        def actions(clock):
            return stack.enter_context(configured_actions(Config(github=gitea.config), clock, Home(tmp_path)))

        world = stack.enter_context(closing(World(database_url, actions=actions)))
        for name in [*(f"area/{number}" for number in range(55)), "bug", "needs triage"]:  # More than a page.
            gitea.add_label(name)
        heads = {branch: gitea.commit(branch, new=True) for branch in ("ready", "moving")}
        ready, moving = map(gitea.add_pull_request, heads)
        gitea.set_labels(ready, ["needs triage", "area/1"])
        wait_for(lambda: all(gitea.pull_request(each)["mergeable"] for each in (ready, moving)), what="Gitea's checks")
        cards = [
            ask(world, "label", ready, add=["Bug"], remove=["needs triage"]),
            ask(world, "merge", ready, sha=heads["ready"], method="squash"),
            ask(world, "merge", moving, sha=heads["moving"]),
        ]
        gitea.commit("moving")
        go_back = keep(world, database_url, tmp_path)
        for card in cards:
            approve(world, card)
        first_states, first_labels = [state(world, card) for card in cards], gitea.labels(ready)
        gitea.set_labels(ready, ["needs triage"])
        go_back()
        for card in cards[:2]:
            world.decide(card, "approve")
        second_states, second_labels = [state(world, card) for card in cards[:2]], gitea.labels(ready)
        merged = [gitea.pull_request(each)["merged"] for each in (ready, moving)]
    assert first_states == ["executed", "executed", "lapsed"]
    assert first_labels == ["area/1", "bug"]
    assert second_states == ["executed", "executed"]
    assert second_labels == ["needs triage"]
    assert merged == [True, False]
