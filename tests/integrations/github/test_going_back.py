"""A database that has gone back in time does not post again what the thread already shows."""

import shutil
from contextlib import ExitStack, closing

import pytest
from sqlalchemy import make_url

from bellpull.core.config.loading import Config
from bellpull.core.home import Home
from bellpull.server.actions import configured_actions
from bellpull.server.backup import backups
from tests.integrations.github.proposals import WELCOME, propose, refusal, state
from tests.support.gitea import gitea_server
from tests.support.github import MAINTAINER, US
from tests.support.world import World

KINDS = ["comment", "close", "first_response"]
# As release 0.1.0 posted it.
RELEASED = "{}\n\n---\n<sub>Drafted by an AI agent and approved by a maintainer.</sub>\n<!-- bellpull:{} -->"
sqlite_only = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def keep(world, url, folder, way="moving"):
    """Keep the database as it is. Returns a function that goes back to that."""
    home, file = Home(folder / "home"), folder / "kept"
    world.stage.stop()
    if way == "copy":
        shutil.copy(make_url(url).database, file)
    else:
        backups.back_up(home, url, file, world.now)
    world.stage.start()

    def go_back():
        world.stage.stop()
        if way == "copy":
            shutil.copy(file, make_url(url).database)
        else:
            backups.restore(home, url, file, world.now, replace=True, moving=way == "moving")
        world.restart()

    return go_back


def approve(world, card, **edit):
    world.decide(card, "approve", **edit)
    world.wait(minutes=1)


@sqlite_only
@pytest.mark.parametrize("way", ["moving", "copy", "restore"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_card_that_is_open_again_is_found_done(connect, hub, database_url, tmp_path, kind, way):
    world = connect(auto=False)
    card = propose(world, kind)
    go_back = keep(world, database_url, tmp_path, way)
    approve(world, card)
    writes = hub.writes
    go_back()
    approve(world, card)
    assert len(hub.posted(1)) == 1
    assert hub.writes == writes
    assert state(world, card) == "executed"
    assert world.decision(card)["result"]["url"] == hub.issue(1).comments[0]["html_url"]


@pytest.mark.parametrize("kind", KINDS)
def test_an_approval_that_is_pending_again_is_found_done(connect, hub, database_url, tmp_path, kind):
    world = connect(auto=False)
    card = propose(world, kind)
    world.decide(card, "approve", rest=False)
    go_back = keep(world, database_url, tmp_path)
    world.poll()
    world.wait(minutes=1)
    go_back()
    world.wait(minutes=1)
    assert len(hub.posted(1)) == 1
    assert state(world, card) == "executed"


@sqlite_only
@pytest.mark.parametrize("kind", KINDS)
def test_a_text_that_the_records_do_not_know_is_refused(connect, hub, database_url, tmp_path, kind):
    world = connect()
    go_back = keep(world, database_url, tmp_path, "restore")
    approve(world, propose(world, "comment"))
    go_back()
    error = refusal(world, kind, WELCOME.replace(". ", ".\n"))
    assert error.code == ("checks_failed" if kind == "first_response" else "conflict")


@sqlite_only
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "there",
    [RELEASED.format(WELCOME, "0f" * 12), RELEASED.format(WELCOME, "0f" * 12).replace("\n", "\r\n"), WELCOME],
    ids=["by 0.1.0", "saved in a browser", "pasted by hand"],
)
def test_a_text_that_arrived_after_its_card_is_not_posted(connect, hub, kind, there):
    world = connect(auto=False)
    card = propose(world, kind)
    for number in range(150):
        hub.add_comment(1, "newcomer", f"Bump {number}")
    url = hub.add_comment(1, US, there)["html_url"]
    approve(world, card)
    assert hub.writes == 0
    assert state(world, card) == "failed"
    assert url in world.phone.texts[-1]


@sqlite_only
def test_a_strangers_copy_or_a_longer_comment_stops_nothing(connect, hub):
    world = connect()
    hub.add_comment(1, "impostor", RELEASED.format(WELCOME, "0f" * 12))
    hub.add_comment(1, US, f"> {WELCOME}\n\nAnd more.")
    approve(world, propose(world, "comment"))
    assert hub.writes == 1


@sqlite_only
def test_an_edit_is_not_called_done_when_the_draft_was_posted(connect, hub, database_url, tmp_path):
    world = connect()
    card = propose(world, "comment")
    go_back = keep(world, database_url, tmp_path)
    approve(world, card)
    go_back()
    approve(world, card, payload={"body": "My own words."})
    assert hub.writes == 1
    assert state(world, card) == "failed"
    assert "in other words" in world.phone.texts[-1]


@sqlite_only
def test_a_reopened_thread_is_not_closed_again(connect, hub, database_url, tmp_path):
    world = connect()
    card = propose(world, "close")
    go_back = keep(world, database_url, tmp_path, "copy")
    approve(world, card)
    hub.issue(1).state = "open"
    go_back()
    approve(world, card)
    assert hub.issue(1).state == "open"
    assert "may have been reopened" in world.phone.texts[-1]
    assert len(hub.posted(1)) == 1


@sqlite_only
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("answer", "outcome"), [(503, "approved"), (403, "failed")])
def test_nothing_is_posted_while_the_comments_cannot_be_read(connect, hub, kind, answer, outcome):
    world = connect(auto=False)
    card = propose(world, kind)
    for _ in range(20):
        hub.next_read()
        hub.next_read(answer)
    approve(world, card)
    assert hub.writes == 0
    assert state(world, card) == outcome


@sqlite_only
def test_a_maintainers_reply_counts_when_permissions_cannot_be_looked_up(connect, hub):
    world = connect(auto=False)
    card = propose(world, "first_response")
    del hub.permissions[US]
    hub.add_comment(1, MAINTAINER, "I am on it.")
    approve(world, card)
    assert hub.writes == 0
    assert "a maintainer has replied" in world.phone.texts[-1]


def test_a_real_gitea_gets_each_comment_once(sqlite_url, tmp_path):
    body = f"{WELCOME}\n\nDanke schön, 谢谢! 🎉"
    with ExitStack() as stack:
        gitea = stack.enter_context(gitea_server())
        config = Config(github=gitea.config, actions={"github.first_response": {"auto": False}})

        def actions(clock):
            return stack.enter_context(configured_actions(config, clock, Home(tmp_path)))

        world = stack.enter_context(closing(World(sqlite_url, actions=actions)))
        numbers = [gitea.add_issue(kind) for kind in KINDS]
        for count in range(55):  # More than a page of Gitea's other lists.
            gitea.add_comment(numbers[0], f"Bump {count}")
        (tmp_path / "early").mkdir()
        before_the_cards = keep(world, sqlite_url, tmp_path / "early", "copy")
        cards = [propose(world, kind, body, number) for kind, number in zip(KINDS, numbers, strict=True)]
        go_back = keep(world, sqlite_url, tmp_path)
        for card in cards:
            approve(world, card)
        go_back()
        for card in cards:
            approve(world, card)
        states = [state(world, card) for card in cards]
        before_the_cards()
        codes = [refusal(world, "comment", body, number).code for number in numbers]
        posts = [sum(body in each for each in gitea.comments(number)) for number in numbers]
    assert states == ["executed"] * 3
    assert codes == ["conflict"] * 3
    assert posts == [1, 1, 1]
