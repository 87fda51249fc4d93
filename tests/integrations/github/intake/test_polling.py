from datetime import timedelta

import pytest

from bellpull.core.config.github import GitHubConfig
from bellpull.core.config.loading import Config
from bellpull.core.errors import Invalid
from bellpull.core.home import Home
from bellpull.server.app import open_gateway
from tests.integrations.github.intake.scenes import drafts, reports, sqlite_only, status, woken
from tests.support.agent import ScriptedAgent
from tests.support.github import BOT, MAINTAINER, REPO, US, rate_limit
from tests.support.world import together


def lists(hub):
    return [each for each in hub.requests if "sort=created" in each.path]


def taken_in(world):
    return [int(turn.target.partition("#")[2]) for turn in world.turns("intake")]


@sqlite_only
def test_it_is_off_by_default(watch, hub):
    assert not GitHubConfig(**hub.config).intake
    world = watch(ScriptedAgent(), intake=False)
    hub.add_issue(1)
    world.wait(hours=1)
    assert hub.requests == []


@pytest.mark.parametrize("hours", [-5, 0, 5])
@sqlite_only
def test_the_backlog_is_left_alone_whatever_githubs_clock_says(watch, hub, hours):
    hub.clock.ahead = timedelta(hours=hours)
    hub.add_issue(1, created_at=hub.clock.now() - timedelta(seconds=2))
    hub.next_list(503)  # What is opened before the first poll works still counts.
    world = watch(agent := ScriptedAgent(answer=drafts()))
    world.wait(seconds=10)
    hub.add_issue(2)
    hub.add_issue(3, created_at=hub.clock.now() - timedelta(days=30))  # Transferred from elsewhere.
    world.wait(minutes=3)
    assert woken(agent) == [2]


@sqlite_only
def test_only_an_outsiders_open_thread_wakes_the_agent(watch, hub):
    world = watch(agent := ScriptedAgent(answer=drafts()))
    hub.associations |= {"staff": "MEMBER", "friend": "COLLABORATOR", "regular": "CONTRIBUTOR"}
    hub.permissions |= {"private-member": "write", US: "read"}
    for number, author in enumerate([MAINTAINER, "staff", "friend", BOT, US, None], start=1):
        hub.add_issue(number, author)
    hub.add_issue(7, state="closed")
    hub.add_issue(8, "regular", pull_request=True)
    agent.answer = drafts("Thank you for this pull request, @regular. The change is easy to follow, and it has tests.")
    world.wait(minutes=1)
    assert woken(agent) == [8]
    assert '"type": "pull request"' in agent.shown

    hub.permissions[US] = "write"
    hub.add_issue(9, "private-member")
    world.wait(minutes=1)
    assert woken(agent) == [8]
    assert reports(world) == []


@sqlite_only
def test_an_idle_repository_costs_no_quota(watch, hub):
    world = watch(ScriptedAgent(), poll_seconds=120)
    quota = hub.quota
    world.wait(minutes=10)
    assert len(hub.requests) == 6
    assert hub.quota == quota
    assert status(world).repos[REPO].polled_at == world.now


def test_downtime_is_caught_up_though_a_deletion_shifts_the_pages(watch, hub):
    for number in range(1, 100):
        hub.add_issue(number, created_at=hub.clock.now() - timedelta(days=1))
    world = watch(ScriptedAgent())
    world.settings(max_turns_per_day=0)
    world.stage.stop()
    world.go("2027-01-14T15:00")
    for number in range(100, 165):
        hub.add_issue(number)
    hub.next_list(then=lambda: setattr(hub.issue(164), "deleted", True))
    world.downtime("2027-01-16T15:00")
    assert 134 not in taken_in(world)

    world.wait(minutes=2)
    assert sorted(taken_in(world)) == list(range(100, 165))
    hub.requests.clear()
    world.wait(minutes=1)
    assert len(hub.requests) == 1


@sqlite_only
def test_a_thread_that_shows_up_late_is_found(watch, hub):
    world = watch(agent := ScriptedAgent(answer=drafts()))
    world.wait(minutes=10)
    hub.add_issue(1, created_at=hub.clock.now() - timedelta(minutes=5))
    world.wait(minutes=1)
    assert woken(agent) == [1]


@pytest.mark.parametrize("meanwhile", [{"intake": False}, {"repos": ["acme/other"]}])
@sqlite_only
def test_switching_on_again_or_adding_a_repository_starts_then(watch, hub, meanwhile):
    agent = ScriptedAgent(answer=drafts())
    world = watch(agent)
    world.settings(max_turns_per_day=0)
    hub.add_issue(1)
    world.wait(minutes=1)
    world.stage.stop()

    world = watch(agent, **meanwhile)
    world.settings(max_turns_per_day=5)
    world.poll()
    assert ["switched off" in each for each in reports(world)] == [True]
    hub.add_issue(2)
    world.wait(minutes=1)
    world.stage.stop()

    world = watch(agent)
    hub.add_issue(3)
    world.wait(minutes=1)
    assert woken(agent) == [3]


@sqlite_only
def test_a_rate_limit_is_waited_out_across_a_restart(watch, hub):
    world = watch(agent := ScriptedAgent(answer=drafts()))
    hub.add_issue(1)
    hub.next_list(rate_limit(600))
    world.wait(minutes=1)
    world.restart()
    world.wait(seconds=599)
    assert len(hub.requests) == 2
    world.wait(seconds=1)
    assert woken(agent) == [1]


@sqlite_only
def test_a_lasting_failure_is_told_once_and_loses_nothing(watch, hub):
    world = watch(agent := ScriptedAgent(answer=drafts()))
    hub.add_issue(1)
    for _ in range(10):
        hub.next_list(401)
    world.wait(minutes=25)
    assert world.phone.texts == []
    world.wait(minutes=60)
    world.restart()
    (alarm,) = world.phone.texts
    assert "does not accept the credentials" in alarm
    assert status(world).repos[REPO].trouble.told

    world.wait(minutes=30)
    assert woken(agent) == [1]
    assert len(world.phone.texts) == 1
    assert status(world).repos[REPO].trouble is None


@sqlite_only
def test_a_missing_repository_holds_up_no_other(watch, hub):
    world = watch(agent := ScriptedAgent(answer=drafts()), repos=["acme/gone", REPO], poll_seconds=900)
    hub.add_issue(1)
    world.wait(hours=2)
    (alarm,) = world.phone.texts
    assert "`acme/gone`" in alarm
    assert "renamed or deleted" in alarm
    assert woken(agent) == [1]


@sqlite_only
def test_polling_goes_on_after_the_clock_is_set_back(watch, hub):
    world = watch(agent := ScriptedAgent(answer=drafts()))
    world.clock.set(world.now - timedelta(hours=3))
    hub.clock.ahead = timedelta(hours=3)
    hub.add_issue(1)
    world.poll()
    assert woken(agent) == [1]


def test_it_will_not_start_without_an_agent_for_strangers_text(hub, tmp_path):
    config = Config(github=hub.config | {"intake": True})
    with pytest.raises(Invalid, match="no agent is configured that may read"), open_gateway(Home(tmp_path), config):
        pass
    assert hub.requests == []


def test_one_server_polls_at_a_time(watch, hub):
    first, second = watch(ScriptedAgent()), watch(ScriptedAgent())
    second.clock.set(second.now + timedelta(minutes=1))
    hub.next_list(then=second.poll)
    first.wait(minutes=1)
    second.poll()
    assert len(lists(hub)) == 2


def test_two_servers_wake_the_agent_once_for_each_thread(watch, hub):
    agent = ScriptedAgent(answer=drafts())
    worlds = [watch(agent), watch(agent)]
    for number in (1, 2, 3):
        hub.add_issue(number)
    for _ in range(5):
        for world in worlds:
            world.clock.set(world.now + timedelta(seconds=30))
        together(worlds, lambda _, world: world.poll())
    assert sorted(woken(agent)) == [1, 2, 3]
    assert [len(hub.posted(number)) for number in (1, 2, 3)] == [1, 1, 1]
    assert reports(worlds[0]) == []
