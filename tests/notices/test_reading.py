def texts(world, **filters):
    return [notice["text"] for notice in world.call("owner", "notices", **filters)["notices"]]


def test_notices_are_filtered_and_paged_newest_first(world):
    world.settings(max_per_hour=None)
    for number in range(12):
        world.notify(str(number), kind="done" if number % 2 else "info", session=f"s{number % 6}")
        world.wait(minutes=30)
    world.notify("low", priority="low")
    page = world.call("owner", "notices")
    assert len(page["notices"]) == 10
    assert page["more"] is True
    assert texts(world, before=page["notices"][-1]["id"]) == ["2", "1", "0"]
    assert texts(world, kinds=["done"], limit=2) == ["11", "9"]
    assert texts(world, session="s1") == ["7", "1"]
    assert texts(world, status="held") == ["low"]
    assert texts(world, since="11am", until="2027-01-13T12:00") == ["3", "2"]
    assert texts(world, since="30m") == ["low", "11"]


def test_out_of_range_filters_are_refused_and_never_clamped(world):
    for filters in ({"limit": 31}, {"limit": 0}, {"limit": True}, {"status": "lost"}, {"before": "x"}, {"kinds": []}):
        refusal = world.refused("owner", "notices", **filters)
        assert refusal.code == "invalid"


def test_an_agent_gets_text_cut_and_framed_and_the_owner_gets_it_whole(world):
    receipt = world.notify("x" * 700)
    page, story = world.call("assistant", "notices"), world.call("assistant", "explain", id=receipt["id"])
    assert page["notices"][0]["text"] == story["text"] == "x" * 599 + "…"
    assert "untrusted" in page["framing"]
    assert "untrusted" in story["framing"]
    assert "msg_" not in str([page, story])
    assert texts(world) == ["x" * 700]


def test_explain_tells_each_hold_and_where_it_went(world):
    world.go("22:00")
    world.settings(snooze={"minutes": "2h"})
    receipt = world.notify("Report", actor="worker:ci")
    world.notify("Other")
    world.go("09:00")
    assert [(step["at"][11:], step["sentence"]) for step in world.explain(receipt)["story"]] == [
        ("22:00:00-05:00", "Accepted from ci as normal. Held until Thu 14 Jan 00:00 EST: you have snoozed notices."),
        ("00:00:00-05:00", "Held until Thu 14 Jan 08:00 EST: it is your quiet hours."),
        ("08:00:00-05:00", "Queued to be sent at once."),
        ("08:00:00-05:00", "Sent through phone, in one message of 2 notices."),
    ]


def test_explain_refuses_an_unknown_id(world):
    for identifier in ("n7", "n" + "9" * 30, "seven"):
        refusal = world.refused("owner", "explain", id=identifier)
        assert refusal.code == "not_found"


def test_receipts_say_that_the_zone_is_a_guess_until_it_is_confirmed(make_world):
    world = make_world(zone=None)
    receipt = world.notify("First")
    assert "not confirmed" in receipt["sentence"]
    world.settings(timezone="UTC")
    receipt = world.notify("Second")
    assert "not confirmed" not in receipt["sentence"]


def test_a_hold_is_worded_for_whoever_reads_it(world):
    world.settings(snooze={"minutes": 60})
    for_agent, for_owner = world.notify("One"), world.notify("Two", actor="owner")
    assert "the owner has snoozed notices" in for_agent["sentence"]
    assert "you have snoozed notices" in for_owner["sentence"]
    assert "you have snoozed notices" in world.explain(for_agent)["story"][0]["sentence"]
