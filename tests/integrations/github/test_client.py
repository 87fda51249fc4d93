import logging
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from bellpull.core.clock import VirtualClock
from bellpull.core.config.github import GitHubConfig
from bellpull.core.errors import Invalid
from bellpull.integrations.github import client as client_module
from bellpull.integrations.github import transport
from bellpull.integrations.github.client import GitHubClient
from bellpull.integrations.github.errors import (
    GitHubError,
    GitHubOutcomeUnknown,
    GitHubRefused,
    GitHubUnavailable,
    TargetGone,
)
from bellpull.integrations.github.targets import Target
from tests.support.github import BOT, MAINTAINER, REPO, TOKEN, US, error, github_stand_in, pem, rate_limit
from tests.support.programs import free_port
from tests.support.webhook import HANG_UP, Raw, Reply

TARGET = Target(REPO, 7)


@pytest.fixture
def github():
    with github_stand_in(VirtualClock(datetime(2027, 3, 1, 9, tzinfo=UTC))) as github:
        github.add_issue(7)
        yield github


@pytest.fixture
def connect(github, tmp_path):
    def make(config, **changes):
        client = GitHubClient(GitHubConfig(**config | changes), github.clock, tmp_path)
        stack.callback(client.close)
        return client

    with ExitStack() as stack:
        yield make


@pytest.fixture
def client(github, connect):
    return connect(github.config)


def advance(github, seconds):
    github.clock.set(github.clock.now() + timedelta(seconds=seconds))


def fault_of(call, *arguments):
    with pytest.raises(GitHubError) as caught:
        call(TARGET, *arguments)
    return caught.value


@pytest.mark.parametrize("credentials", ["config", "app_config"])
def test_a_comment_is_read_back_under_our_own_account(github, connect, credentials):
    client = connect(getattr(github, credentials))
    assert github.requests == []
    url = client.comment(TARGET, "Thanks, 谢谢 🎉")
    [comment] = client.thread(TARGET).comments
    assert comment.body == "Thanks, 谢谢 🎉"
    assert comment.url == url
    assert comment.author_id == client.account_id(TARGET)
    asked = len(github.requests)
    assert client.account_id(TARGET) == comment.author_id
    assert len(github.requests) == asked


@pytest.mark.parametrize(("reason", "shown"), [("not_planned", "not_planned"), (None, "completed")])
def test_closing_gives_its_reason(github, client, reason, shown):
    client.close_thread(TARGET, reason)
    assert client.thread(TARGET).open is False
    assert github.issue(7).state_reason == shown


def test_only_people_who_may_write_are_maintainers(github, client):
    github.permissions |= {"colleague": "write", BOT: "write"}
    for author in (MAINTAINER, "colleague", "newcomer", BOT, None):
        github.add_comment(7, author, "Hello")
    github.add_comment(7, "since-renamed", "Hello")["user"]["login"] = "unknown"
    comments = client.thread(TARGET).comments
    assert [client.is_maintainer(TARGET, each) for each in comments] == [True, True, False, False, False, False]
    github.permissions[US] = "read"
    fault = fault_of(client.is_maintainer, comments[0])
    assert "who maintains" in fault.cause


def test_polling_a_long_thread_costs_no_quota(github, client):
    github.issue(7).author = None
    for n in range(250):
        github.add_comment(7, None, str(n))
    thread, quota = client.thread(TARGET), github.quota
    assert [(each.body, each.author_id) for each in thread.comments] == [(str(n), None) for n in range(250)]
    assert client.thread(TARGET) == thread
    assert thread.author is None
    assert github.quota == quota


@pytest.mark.parametrize("before", [0, 99, 100, 200])
def test_a_new_comment_is_seen_even_when_it_starts_a_page(github, client, before):
    for _ in range(before):
        github.add_comment(7, "newcomer", "Same here")
    client.thread(TARGET)
    github.add_comment(7, US, "Welcome")
    assert client.thread(TARGET).comments[before].body == "Welcome"


def test_only_the_latest_answers_are_kept(github, client, monkeypatch):
    monkeypatch.setattr(client_module, "CACHED_RESPONSES", 2)
    github.add_issue(8)
    for target in (TARGET, Target(REPO, 8), TARGET):
        client.thread(target)
    assert github.quota == 5000 - 6


def test_a_next_page_on_another_host_is_not_fetched(github, client):
    with github_stand_in() as other:
        github.next_read()
        github.next_read(Reply(200, [], {"Link": f'<{other.origin}/page2>; rel="next"'}))
        fault = fault_of(client.thread)
        assert type(fault) is GitHubRefused
        assert other.requests == []


def test_pages_that_never_end_are_given_up(github, client):
    github.next_read()
    for _ in range(client_module.MOST_PAGES):
        github.next_read(Reply(200, [], {"Link": f'</repos/{REPO}/issues/7/comments>; rel="next"'}))
    fault = fault_of(client.thread)
    assert "pages" in fault.cause


CUT_SHORT = b'HTTP/1.1 %d Scripted\r\nContent-Length: 99\r\n\r\n{"id"'


@pytest.mark.parametrize(
    ("answer", "of_write", "of_read"),
    [
        *[(status, GitHubRefused, GitHubRefused) for status in (400, 401, 403, 422, 423)],
        *[(status, TargetGone, TargetGone) for status in (404, 410)],
        *[
            (answer, GitHubOutcomeUnknown, GitHubUnavailable)
            for answer in (500, 502, 503, HANG_UP, Reply(200, b"<html>"), Reply(201, {}))
        ],
        (Raw([CUT_SHORT % 201]), GitHubOutcomeUnknown, GitHubUnavailable),
        (Raw([CUT_SHORT % 422]), GitHubRefused, GitHubRefused),
        (error(303, headers={"Location": "/user"}), GitHubOutcomeUnknown, GitHubRefused),
        (408, GitHubUnavailable, GitHubUnavailable),
    ],
)
def test_a_failure_says_whether_it_may_have_had_an_effect(github, client, answer, of_write, of_read):
    github.next_write(answer)
    github.next_read(answer)
    fault = fault_of(client.comment, "Hello")
    assert type(fault) is of_write
    fault = fault_of(client.thread)
    assert type(fault) is of_read
    assert len(github.requests) == 2


@pytest.mark.parametrize("change", ["moved", "deleted"])
def test_a_thread_that_has_gone_is_not_followed(github, client, change):
    client.thread(TARGET)
    setattr(github.issue(7), change, True)
    for fault in (fault_of(client.thread), fault_of(client.comment, "Hello")):
        assert isinstance(fault, TargetGone)
        assert change in fault.cause
    assert len(github.requests) == 4


def test_refusals_name_their_cause(github, client):
    fault = fault_of(client.comment, "x" * 65_537)
    assert "longer" in fault.cause
    advance(github, 1)
    github.issue(7).locked, github.permissions[US] = True, "read"
    fault = fault_of(client.comment, "Hello")
    assert "locked" in fault.cause
    advance(github, 1)
    github.archived = True
    fault = fault_of(client.close_thread, None)
    assert "archived" in fault.cause


def test_a_write_that_lands_unanswered_is_unclear_and_not_repeated(github, client, monkeypatch):
    github.next_write(502, lands=True)
    fault = fault_of(client.comment, "Hello")
    assert type(fault) is GitHubOutcomeUnknown
    assert github.posted(7) == ["Hello"]
    advance(github, 1)
    monkeypatch.setattr(transport, "ANSWER_SECONDS", 0.2)
    github.next_write(then=github.closing.wait)
    fault = fault_of(client.comment, "Again")
    assert type(fault) is GitHubOutcomeUnknown
    assert fault.cause == "GitHub did not answer in time"


def test_a_write_that_could_not_leave_may_be_tried_later(github, client, connect):
    client.close()
    for each in (client, connect(github.config, api_url=f"http://127.0.0.1:{free_port()}")):
        fault = fault_of(each.comment, "Hello")
        assert type(fault) is GitHubUnavailable
        assert fault.wait == timedelta()


def test_each_write_has_a_connection_of_its_own(github, client):
    client.account_id(TARGET)
    client.comment(TARGET, "Hello")
    advance(github, 1)
    client.close_thread(TARGET, None)
    assert len({request.client_port for request in github.requests}) == 3


def test_writes_are_a_second_apart_even_from_many_threads(github, client):
    with ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(client.comment, TARGET, "Hello") for _ in range(8)]
    assert sum(isinstance(each.exception(), GitHubUnavailable) for each in attempts) == 7
    assert github.writes == 1
    advance(github, 0.25)
    fault = fault_of(client.close_thread, None)
    assert fault.wait == timedelta(seconds=0.75)
    advance(github, -3600)
    fault = fault_of(client.close_thread, None)
    assert fault.wait == timedelta(seconds=1)


@pytest.mark.parametrize(
    ("answer", "seconds"),
    [
        (rate_limit(30), 30),
        (rate_limit(90, 429), 90),
        (rate_limit(), 60),
        (rate_limit("9" * 400), 86_400),
        (None, 3600),
    ],
)
def test_a_rate_limit_stops_every_call_until_it_is_over(github, client, answer, seconds):
    github.quota = 5000 if answer else 0
    github.next_write(answer)
    fault = fault_of(client.comment, "Hello")
    assert fault.wait == timedelta(seconds=seconds)
    advance(github, seconds - 1)
    waits = {fault_of(call).wait for call in (client.thread, client.account_id)}
    assert waits == {timedelta(seconds=1)}
    assert len(github.requests) == 1
    advance(github, 1)
    client.comment(TARGET, "Hello")
    assert github.posted(7) == ["Hello"]


def test_a_limit_that_names_no_time_is_waited_out_ever_longer(github, client):
    for seconds in (60, 120, 240):
        github.next_write(rate_limit())
        fault = fault_of(client.comment, "Hello")
        assert fault.wait == timedelta(seconds=seconds)
        advance(github, seconds)


def test_an_app_token_serves_until_it_nears_its_end(github, connect, tmp_path):
    (tmp_path / "app.pem").write_text(github.app_config["private_key"])
    client = connect(github.app_config, private_key=None, private_key_file="app.pem", installation_id=77)
    for minutes, tokens in ((0, 1), (54, 1), (2, 2)):
        advance(github, minutes * 60)
        client.thread(TARGET)
        assert len(github.app_tokens) == tokens


def test_a_rejected_app_token_is_replaced_once(github, connect):
    client = connect(github.app_config)
    client.thread(TARGET)
    github.app_tokens.clear()
    client.comment(TARGET, "Hello")
    advance(github, 1)
    github.next_write(401)
    github.next_write(401)
    fault = fault_of(client.comment, "Again")
    assert type(fault) is GitHubRefused
    assert github.posted(7) == ["Hello"]
    assert github.writes == 4


def test_a_wrongly_set_up_app_is_not_taken_for_a_missing_thread(github, connect):
    github.installed = False
    for changes, cause in (
        ({}, "not installed"),
        ({"app_id": 1}, "id and key"),
        ({"installation_id": 5}, "no install"),
    ):
        fault = fault_of(connect(github.app_config, **changes).comment, "Hello")
        assert type(fault) is GitHubRefused
        assert cause in fault.cause


@pytest.mark.parametrize(
    "changes",
    [
        {"token": "hunter2\nmore"},
        {"token": "hunter2…"},
        {"token": "fine", "api_url": "http://me:hunter2@127.0.0.1"},
        {"app_id": 1, "private_key": "hunter2"},
        {"app_id": 1, "private_key_file": "hunter2"},
        {"app_id": 1, "private_key": pem(ec.generate_private_key(ec.SECP256R1()))},
    ],
)
def test_bad_credentials_are_refused_at_the_start_and_not_quoted(github, connect, changes):
    with pytest.raises(Invalid, match=r"`github\.") as caught:
        connect(github.config | {"token": None} | changes)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("credentials", ["config", "app_config"])
def test_no_secret_reaches_a_fault_or_the_log(github, connect, caplog, credentials):
    caplog.set_level(logging.DEBUG)
    client = connect(getattr(github, credentials))
    for answer in (error(403, f"No, {TOKEN}"), Reply(201, {"id": TOKEN}), HANG_UP):
        advance(github, 1)
        github.next_write(answer)
        logging.getLogger(__name__).error("Failed", exc_info=fault_of(client.comment, "Hello"))
    bearers = {request.headers["Authorization"].split()[1] for request in github.requests}
    assert [secret for secret in {TOKEN, *bearers} if secret in caplog.text] == []
