import pytest

from tests.support.world import DOWN, REJECTED, ScriptedChannel


def rule(world, **fields):
    return world.call("owner", "set_rule", **{"source": "ci"} | fields)


def ci(world, text, **arguments):
    return world.notify(text, actor="worker:ci", **arguments)


def test_a_rule_with_an_end_lies_over_even_a_narrower_one_which_then_returns(world):
    rule(world, attention="digest", kind="info")
    rule(world, attention="muted", until="2h")
    during = ci(world, "One")
    world.downtime("12:01")
    after = ci(world, "Two")
    assert during["reason"] == "muted"
    assert after["reason"] == "digest_slot"
    assert [each["details"]["attention"] for each in world.triggers()] == ["digest"]


def test_what_a_rule_held_leaves_when_it_ends(world):
    rule(world, attention="digest", until="1h")
    ci(world, "One")
    world.wait(hours=9)
    assert world.times() == ["11:00"]


def test_a_rule_replaces_only_one_that_is_alike_in_having_an_end(world):
    ci(world, "Hello")
    lasting = rule(world, attention="digest")
    first = rule(world, attention="muted", until="1h")
    second = rule(world, attention="muted", until="3h")
    again = rule(world, attention="always")
    assert second["id"] == first["id"]
    assert again["id"] == lasting["id"]
    assert first["sentence"] == (
        "Mute notices from ci until Wed 13 Jan 11:00 EST. Afterwards this returns: Keep notices from ci for the digest."
    )
    assert "For now this lies over it: Mute" in again["sentence"]
    world.go("12:00")
    assert ci(world, "Later")["reason"] == "muted"


@pytest.mark.parametrize("action", ["cancel", "pause"])
def test_a_rule_with_an_end_can_be_ended_early_and_set_again(world, action):
    world.manage(rule(world, attention="muted", until="1h"), action)
    assert ci(world, "One")["status"] == "queued"
    world.wait(hours=2)
    assert world.triggers() == []
    rule(world, attention="muted", until="1h")
    assert ci(world, "Two")["reason"] == "muted"


def test_replay_applies_a_rule_only_while_it_lasted(world):
    ci(world, "Before")
    world.wait(minutes=5)
    rule(world, attention="muted", until="1h")
    ci(world, "During")
    world.wait(hours=2)
    ci(world, "After")
    replayed = world.call("owner", "replay")
    assert replayed["would_be"]["never_sent"] == 1
    assert replayed["differing"] == 0


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "Give `attention`"),
        ({"attention": "muted", "until": "2020-01-01"}, "in the past"),
        ({"attention": "muted", "until": "soonish"}, "`until`"),
        ({"attention": "muted", "channel": "phone"}, "take no `channel`"),
        ({"channel": "pigeon"}, "no channel named"),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(world, fields, cause):
    refusal = world.refused("owner", "set_rule", **fields)
    assert cause in refusal.message
    assert world.triggers() == []


@pytest.fixture(params=[False, True], ids=["remote", "local"])
def two(make_world, request):
    world = make_world(ScriptedChannel(), ScriptedChannel("work", local=request.param))
    rule(world, channel="Work")
    return world, *world.channels


def test_a_rule_sends_only_its_notices_through_its_channel(two):
    world, phone, work = two
    notice = ci(world, "Built")
    world.notify("Other")
    world.wait(hours=1)
    assert work.texts == ["ci: Built"]
    assert phone.texts == ["worker: Other"]
    assert world.state(notice) == ("sent", None)


def test_each_channel_gets_its_own_digest_and_a_broader_rule_still_sets_the_attention(two):
    world, phone, work = two
    rule(world, source=None, attention="digest")
    for number in (1, 2):
        ci(world, f"Built {number}")
        world.notify(f"Other {number}")
    world.go("18:05")
    assert world.times(work) == world.times(phone) == ["18:00"]
    assert "Other" not in work.texts[0]
    assert "Built" not in phone.texts[0]


@pytest.mark.parametrize("trouble", ["off", DOWN, REJECTED])
def test_the_usual_channel_takes_what_the_rules_channel_cannot(two, trouble):
    world, phone, work = two
    if trouble == "off":
        world.settings(channels={"work": False})
    else:
        work.answer = trouble
    notice = ci(world, "Built")
    world.wait(minutes=5)
    assert "ci: Built" in phone.texts
    assert world.state(notice) == ("sent", None)
