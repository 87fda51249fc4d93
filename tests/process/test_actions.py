"""The real server process acting on GitHub's stand-in, and on a real Gitea."""

from contextlib import suppress

import pytest

from bellpull.client import Client
from bellpull.core.errors import ChecksFailed, Unavailable
from tests.integrations.github.proposals import WELCOME, request
from tests.support.gitea import gitea_server
from tests.support.github import github_stand_in
from tests.support.mcp import converse, over_http, over_stdio
from tests.support.programs import wait_for
from tests.support.telegram import telegram_stand_in


@pytest.fixture
def hub():
    with github_stand_in() as stand_in:
        stand_in.add_issue(1)
        yield stand_in


def outcome(installation, made):
    return installation.call("get_decisions", ids=[made["id"]], wait_seconds=60)["decisions"][0]


def test_a_kill_in_the_middle_of_the_post_leaves_one_comment(installation, hub, database_url):
    installation.configure({"type": "terminal"}, github=hub.config, database=database_url)
    installation.start()
    made = installation.call("request_action", **request("comment"))
    hub.next_write(then=installation.kill)
    with suppress(Unavailable):  # The kill may overtake the answer.
        installation.call("decide", id=made["id"], choice="approve")
    installation.process.wait(timeout=60)
    installation.start()
    assert outcome(installation, made)["state"] == "executed"
    assert len(hub.posted(1)) == 1
    assert hub.writes == 1
    assert hub.config["token"] not in installation.log.read_text()


def test_a_first_response_reaches_a_real_gitea_once(installation):
    with gitea_server() as gitea:
        number = gitea.add_issue("The widget wobbles")
        installation.configure({"type": "terminal"}, github=gitea.config)
        installation.start()
        agent = Client(installation.url, installation.token("triage"))
        arguments = request(
            "first_response", WELCOME.replace(", @newcomer", ""), target=f"{gitea.config['repos'][0]}#{number}"
        )
        made = agent.request_action(**arguments)
        assert outcome(installation, made)["state"] == "executed"
        with pytest.raises(ChecksFailed):
            agent.request_action(**arguments)
        assert ["posted automatically" in str(comment) for comment in gitea.comments(number)] == [True]


def test_an_agent_proposes_the_owner_taps_after_a_restart_and_the_agent_reads_the_outcome(installation, hub):
    with telegram_stand_in() as telegram:
        installation.configure(telegram.entry | {"receive": True}, github=hub.config)
        installation.start()
        token = installation.token("triage")
        for body in ("A first draft.", "A better draft."):
            _, made = converse(over_http(installation, token), ("request_action", request("comment", body)))
            wait_for(lambda body=body: body in str(installation.call("notices", status="sent")))
        installation.kill()
        installation.start()

        stale = telegram.tap(telegram.find("A first draft."), "Approve")
        wait_for(lambda: stale.answer is not None)
        assert hub.writes == 0
        assert made["id"] in stale.answer
        telegram.tap(telegram.find("A better draft."), "Approve")
        _, read = converse(
            over_stdio(installation, token), ("get_decisions", {"ids": [made["id"]], "wait_seconds": 60})
        )
        (decision,) = read["decisions"]
        assert decision["state"] == "executed"
        assert decision["choice"] == "approve"
        assert [body.partition("\n")[0] for body in hub.posted(1)] == ["A better draft."]
        edited = wait_for(lambda: [post for post in telegram.posts if decision["result"]["url"] in post.text])
        assert edited[0].labels == []
        assert "A better draft." in edited[0].text
