import pytest

from bellpull.agent.turns import queue
from bellpull.agent.turns.kinds import Audience, Prompt, TurnKind, TurnPlan
from bellpull.agent.turns.models import Turn
from bellpull.core.callers import Caller, Grant, Role
from bellpull.decisions.follow_ups import FollowUpTurn
from tests.support.agent import ScriptedAgent, attempt, calls, fail, hang

D1 = {"id": "d1"}
ASKS = calls("ask_user", question="Which region?", options=["Dublin", "Oregon"], then="I have asked.")
CONFIRMS = calls("request_action", kind="confirm", target="db", payload={"description": "Drop it"}, summary="Tidy")


class Errand(TurnKind):
    name = lane = "errand"
    audience = Audience.STRANGERS
    tools = frozenset({"ask_user", "request_action", "get_decisions", "withdraw_decision"})
    concluded = 0

    def plan(self, turn, now):
        return TurnPlan(Prompt("Run the errand.", turn.text))

    def conclude(self, tx, turn, ending, now):
        self.concluded += 1


def run_errand(world):
    gateway, errand = world.stage.gateway, Errand()
    gateway.turn_kinds.register(errand, FollowUpTurn(errand, gateway.replies, gateway.executor.agents))
    with world.database.write() as tx:
        queue.enqueue(tx, Turn("errand", Role.WORKER, "errand@test", "Deploy the site."), world.now)
    world.stage.rest()
    return errand


@pytest.mark.parametrize(
    ("asks", "choice", "news"),
    [
        (ASKS, "oregon", "answered your question d1: Oregon"),
        (ASKS, "reject", "dismissed your d1"),
        (CONFIRMS, "approve", "approved your d1"),
        (CONFIRMS, "reject", "rejected your d1"),
    ],
)
def test_an_answer_wakes_the_agent_that_asked_with_the_same_limits(make_world, asks, choice, news):
    own, apart = ScriptedAgent(plain=False), ScriptedAgent(asks, plain=False)
    world = make_world(agent=own, strangers=apart)
    errand = run_errand(world)
    world.decide(D1, choice, note="Go slowly.")

    for words in (news, "Go slowly.", "Deploy the site."):
        assert words in apart.shown
    assert {each.name for each in apart.requests[1].tools} == Errand.tools
    assert [(each.role, each.source) for each in world.turns()] == [("worker", "errand@test")] * 2
    assert own.requests == []
    assert errand.concluded == 1


def test_an_edit_wakes_the_agent_with_the_owners_version_alone(make_world):
    agent = ScriptedAgent(CONFIRMS, plain=False)
    world = make_world(agent=ScriptedAgent(plain=False), strangers=agent)
    run_errand(world)
    world.decide(D1, "approve", payload={"description": "Drop only the logs"})
    assert "Do not do what you proposed" in agent.shown
    assert "Drop only the logs" in agent.shown
    assert "Drop it" not in agent.shown


def test_no_follow_up_comes_without_the_owner_or_without_a_turn(make_world):
    def retract(request):
        ASKS(request)
        attempt(request, "withdraw_decision", id="d1")
        return CONFIRMS(request)

    world = make_world(agent=ScriptedAgent(retract))
    run_errand(world)
    world.decide(world.call("worker", "ask_user", question="Now?"), "yes")
    world.wait(days=8)
    assert world.decision({"id": "d2"})["state"] == "expired"
    assert len(world.turns()) == 1


def test_a_chain_moves_only_with_the_owner_and_does_not_grow(make_world):
    world = make_world(agent=(agent := ScriptedAgent(answer=ASKS)))
    run_errand(world)
    for number in (1, 2, 3):
        world.decide({"id": f"d{number}"}, "Dublin")
        world.wait(hours=1)
        assert len(agent.requests) == number + 1
    assert agent.shown.count("Deploy the site.") == agent.shown.count("The owner has") == 1


@pytest.mark.parametrize(("reads", "turns"), [("never", 2), ("too early", 2), ("afterwards", 1), ("waiting", 1)])
def test_a_running_turn_gets_no_follow_up_if_it_read_the_answer_itself(make_world, reads, turns):
    def ask_and_stay(request):
        ASKS(request)
        catalogue, caller = world.stage.gateway.catalogue, Caller(Role.WORKER, "errand@test", "http", Grant(1))
        wait = reads != "never" and catalogue.begin(caller, "get_decisions", {"ids": ["d1"], "wait_seconds": 30})
        world.decide(D1, "Dublin", rest=False)
        if reads == "afterwards":
            attempt(request, "get_decisions")
        if reads == "waiting":
            assert catalogue.recheck(caller, wait)[1]
        return "Done."

    world = make_world(agent=(agent := ScriptedAgent(ask_and_stay)))
    run_errand(world)
    assert len(agent.requests) == turns


def test_it_waits_for_the_budget_and_a_lasting_failure_is_told(make_world):
    world = make_world(agent=(agent := ScriptedAgent(ASKS, answer=fail)))
    run_errand(world)
    world.settings(max_turns_per_day=1)
    world.decide(D1, "Dublin")
    assert len(agent.requests) == 1
    world.wait(days=4)
    assert len(agent.requests) == 4
    assert sum("did not finish acting on your answer to d1" in each for each in world.phone.texts) == 1


def test_a_chats_follow_up_survives_a_restart_and_replies_with_its_real_outcomes(make_world):
    remind = calls("schedule_reminder", text="Deploy to Oregon", when="tomorrow 9am", then="Oregon it is.")
    world = make_world(agent=(agent := ScriptedAgent(ASKS, hang, remind)))
    world.call("owner", "chat", text="Plan the deployment.")
    world.decide(D1, "Oregon")
    world.downtime("10:05")

    asker, follower = world.turns("chat")
    assert follower.role == "assistant"
    assert follower.source == asker.source
    assert follower.conversation == asker.conversation
    assert follower.details["follow_up"] is True
    assert agent.requests[-1].prompt.history == [("Plan the deployment.", "I have asked.")]
    assert "Oregon it is." in world.phone.texts[-1]
    assert "09:00" in world.phone.texts[-1]


def test_a_jobs_next_run_does_not_displace_its_waiting_follow_up(make_world):
    world = make_world(agent=(agent := ScriptedAgent(ASKS)))
    world.settings(max_turns_per_day=1)
    world.call("owner", "schedule_job", prompt="Check the site.", when="every hour")
    world.wait(minutes=61)
    world.decide(D1, "Oregon")
    world.wait(hours=2)
    world.settings(max_turns_per_day=9)
    world.poll()

    (follower,) = world.turns("job follow-up")
    assert follower.state == "done"
    assert follower.role == "routine"
    assert follower.source == world.turns("job")[0].source
    assert sum("Oregon" in each.prompt.text for each in agent.requests) == 1


def test_every_purpose_can_be_followed_up(world):
    purposes = world.stage.gateway.turn_kinds
    originals = {name for name, each in purposes.items() if not isinstance(each, FollowUpTurn)} - {"intake"}
    assert "chat" in originals
    assert {f"{name} follow-up" for name in originals} <= purposes.keys()


@pytest.mark.parametrize("trouble", ["time-out", "restart"])
@pytest.mark.parametrize("asker", ["job", "chat"])
def test_an_agent_is_never_sent_twice_to_do_what_was_approved(make_world, asker, trouble):
    world = make_world(agent=(agent := ScriptedAgent(CONFIRMS, hang)))
    if asker == "chat":
        world.call("owner", "chat", text="Tidy up.")
    else:
        world.call("owner", "schedule_job", prompt="Tidy up.", when="in 1 minute")
        world.wait(minutes=1)
    world.decide(D1, "approve")
    if trouble == "restart":
        world.downtime("10:03")
    world.wait(hours=1)
    assert len(agent.requests) == 2
    assert "may or may not have done" in world.phone.texts[-1]
