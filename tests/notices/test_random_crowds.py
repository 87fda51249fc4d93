"""Up to fifty sources talk at once, under the default settings, to an owner who never answers."""

import random
from collections import Counter
from datetime import timedelta

import pytest

HOUR = timedelta(hours=1)


def talk(world, chance, sources):
    """Returns the ids of the decisions that were opened."""
    asked = []
    for number in range(250):
        # Half of it comes from one source.
        actor = f"worker:s{chance.choice([0, chance.randrange(sources)])}"
        usual = {"session": chance.choice([None, "a", "b", str(number)]), "rest": chance.random() < 0.5}
        usual["expires_at"] = chance.choice([None, None, None, "10m", "2h"])
        if chance.random() < 0.3:
            asked.append(world.call(actor, "ask_user", question=f"Question <{number}>?", **usual)["id"])
            if chance.random() < 0.15:
                world.call(actor, "withdraw_decision", id=asked[-1])
        else:
            priority, topic = chance.choice(["low", "normal", "urgent"]), chance.choice([None] * 5 + ["build"])
            world.notify(f"Item <{number}>", actor=actor, priority=priority, topic=topic, **usual)
        if chance.random() < 0.3:
            world.wait(seconds=chance.choice([1, 30, 300]))
    return asked


def all_notices(world):
    found, page = [], {"more": True, "cursor": None}
    while page["more"]:
        page = world.call("owner", "notices", limit=30, before=page["cursor"], rest=False)
        found += page["notices"]
    return found


@pytest.mark.parametrize(
    ("database_url", "sources", "start"),
    [
        ("sqlite", 2, "17:00"),
        ("sqlite", 12, "22:00"),
        ("sqlite", 30, "07:00"),
        ("sqlite", 50, "17:10"),
        ("postgresql", 49, "07:10"),
    ],
    indirect=["database_url"],
)
def test_everything_is_delivered_or_explained_in_at_most_forty_messages_an_hour(world, sources, start):
    world.go(start)
    asked = talk(world, random.Random(sources), sources)
    world.wait(hours=30)
    arrivals, stored = world.phone.arrivals, all_notices(world)
    carried = Counter(notice.id for arrival in arrivals for notice in arrival.message.notices)
    text_with = {notice.id: arrival.text for arrival in arrivals for notice in arrival.message.notices}
    assert len(stored) >= 250

    busiest = max(sum(last.at - HOUR < each.at <= last.at for each in arrivals) for last in arrivals)
    assert 20 < busiest <= 40

    for notice in stored:
        if notice["status"] != "sent":
            assert notice["status"] in ("expired", "withdrawn"), notice
            assert notice["reason"], notice
            assert not carried[notice["id"]], notice
            continue
        assert carried[notice["id"]] == 1, notice
        text = text_with[notice["id"]]
        shown = notice["text"] in text or f"{notice['subject']}," in text or f"{notice['subject']}." in text
        assert shown == (notice["reason"] != "only_counted"), notice
        assert f"{notice['source']}:" in text, notice

    # Each decision has reached the owner as a card or in a digest, unless its agent took it back.
    told = {notice["subject"] for notice in stored if notice["status"] == "sent"}
    assert {world.decision({"id": each})["state"] for each in asked if each not in told} <= {"lapsed"}
