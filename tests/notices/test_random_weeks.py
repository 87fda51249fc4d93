"""Whatever a week brings, the promises hold. The oracle is what the channels saw, not the ledger's own account."""

import random
from collections import Counter, defaultdict
from datetime import time, timedelta

import pytest

from bellpull.core.interfaces.channel import SENT, SendResult, SendStatus
from bellpull.notices.routing import URGENT_PASSES
from tests.support.world import DOWN, GONE, REJECTED, TIMED_OUT, Crash, ScriptedChannel

# Each week but the last has a clock change in it.
WEEKS = [
    ("America/New_York", "2027-03-11T09:00"),
    ("America/New_York", "2027-11-04T09:00"),
    ("Europe/Helsinki", "2027-10-28T09:00"),
    ("Australia/Lord_Howe", "2027-09-30T09:00"),
    ("America/Santiago", "2027-04-01T09:00"),
    ("Asia/Kathmandu", "2027-06-01T09:00"),
]
QUIET_HOURS = [("23:00", "08:00"), ("22:15", "02:30"), ("00:00", "01:30"), ("03:30", "14:00")]
LIMITED = SendResult(SendStatus.RATE_LIMITED, "too many requests", timedelta(minutes=7))


def survive(world, seconds):
    """Let time pass, restarting after each crash."""
    end = world.now + timedelta(seconds=seconds)
    while True:
        try:
            return world.stage.advance(end)
        except Crash:
            world.stage.start()


class Week:
    def __init__(self, seed, make_world):
        self.random = random.Random(seed)
        zone, start = WEEKS[seed % len(WEEKS)]
        channels = [ScriptedChannel(name) for name in ("phone", "mail")[: 1 + seed % 4 // 2]]
        self.world = make_world(*channels, zone=zone, start=start)
        self.quiet = self.random.choice(QUIET_HOURS)
        self.caps = {False: self.random.randint(1, 4), True: self.random.randint(1, 3)}
        self.world.settings(
            quiet_hours=dict(zip(("start", "end"), self.quiet, strict=True)),
            max_per_hour=self.caps[False],
            max_urgent_per_hour=self.caps[True],
        )
        self.accepted, self.snoozes, self.doubts = set(), [], 0

    def play(self):
        world, end = self.world, self.world.now + timedelta(days=7)
        moves = [self.notify, self.snooze, self.outage, self.mishap, self.downtime]
        while world.now < end:
            survive(self.world, self.random.choice([0, 1, 30, 200, 900, 3000, 45_000]) * self.random.random())
            self.random.choices(moves, [14, 1, 1, 3, 1])[0]()
        for channel in world.channels:
            channel.script = []
        survive(self.world, 2 * 86400)

    def notify(self):
        choose = self.random.choice
        for _ in range(choose([1, 1, 1, 4])):
            receipt = self.world.notify(
                f"Item {self.random.randrange(60)}",
                actor=choose(["worker:a", "worker:b"]),
                priority=choose(["low", "normal", "normal", "normal", "urgent"]),
                session=choose([None, None, "s", "t"]),
                topic=choose([None] * 6 + ["build"]),
                expires_at=choose([None] * 6 + ["20m", "5h"]),
                rest=False,
            )
            self.accepted.add(receipt["id"])

    def snooze(self):
        survive(self.world, 0.001)
        now, minutes = self.world.now, self.random.choice([0, 20, 180, 900])
        self.snoozes = [(start, min(end, now)) for start, end in self.snoozes]
        self.snoozes.append((now, now + timedelta(minutes=minutes)))
        self.world.settings(snooze={"minutes": minutes} if minutes else None, rest=False)

    def outage(self):
        self.random.choice(self.world.channels).script += [self.random.choice([DOWN, GONE])] * self.random.randint(
            1, 12
        )

    def mishap(self):
        answer = self.random.choice([TIMED_OUT, Crash, REJECTED, LIMITED, SENT])
        self.doubts += answer in (TIMED_OUT, Crash)
        self.random.choice(self.world.channels).script.append(answer)

    def downtime(self):
        self.world.stage.stop()
        survive(self.world, self.random.choice([1, 600, 30_000]))
        self.world.stage.start()

    def ledger(self):
        rows, page = {}, {"more": True, "notices": [{"id": None}]}
        while page["more"]:
            page = self.world.call("owner", "notices", limit=30, before=page["notices"][-1]["id"])
            rows |= {notice["id"]: notice for notice in page["notices"]}
        return rows

    def is_quiet(self, moment):
        start, end = map(time.fromisoformat, self.quiet)
        clock = moment.astimezone(self.world.zone).time()
        return start <= clock < end if start < end else (clock >= start or clock < end)


@pytest.mark.parametrize(
    ("database_url", "seed"),
    [*(("sqlite", seed) for seed in range(18)), ("postgresql", 18), ("postgresql", 21)],
    indirect=["database_url"],
)
def test_a_random_week_keeps_every_promise(seed, make_world):
    week = Week(seed, make_world)
    week.play()
    ledger = week.ledger()
    arrivals = sorted((arrival for c in week.world.channels for arrival in c.arrivals), key=lambda arrival: arrival.at)
    assert len(week.accepted) > 50

    # Each notice is delivered, and marked if it comes again, or says why not.
    carriers = defaultdict(list)
    for arrival in arrivals:
        for notice in arrival.message.notices:
            carriers[notice.id].append(arrival)
    for identifier in week.accepted:
        row = ledger[identifier]
        if row["status"] == "sent":
            assert carriers[identifier], row
            assert all(again.repeat for again in carriers[identifier][1:]), row
        else:
            assert row["status"] in ("withdrawn", "expired", "failed"), row
            assert row["reason"], row
            assert not carriers[identifier] or "unconfirmed" in str(week.world.explain(row)), row

    # A message comes again only after a crash or a time-out, and says so.
    assert set(Counter(arrival.message.id for arrival in arrivals if not arrival.repeat).values()) == {1}
    assert len(arrivals) - len({arrival.message.id for arrival in arrivals}) <= week.doubts

    counted = defaultdict(list)
    for arrival in arrivals:
        classes = {ledger[notice.id]["priority"] for notice in arrival.message.notices}
        if classes == {"alarm"}:
            assert arrival.message.silent == week.is_quiet(arrival.at)
            continue
        assert not any(start <= arrival.at < end for start, end in week.snoozes), arrival
        if week.is_quiet(arrival.at):
            # An urgent digest that was in doubt is resent as it was, with whatever else it carried.
            assert classes == {"urgent"} or (arrival.repeat and "urgent" in classes), arrival
        # A share of a digest that was in doubt has another id, but is no new message.
        is_new = any(carriers[notice.id][0] is arrival for notice in arrival.message.notices)
        if classes != {"low"} and (is_new or not arrival.repeat):
            urgent = "urgent" in classes
            counted[urgent].append(arrival)
            within_the_hour = {a.message.id for a in counted[urgent] if a.at > arrival.at - timedelta(hours=1)}
            assert len(within_the_hour) <= week.caps[urgent] + (URGENT_PASSES if urgent else 0), arrival


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize("seed", range(20))
def test_nothing_is_left_stuck_once_unruly_channels_behave(seed, make_world):
    chance = random.Random(seed)
    channels = [ScriptedChannel(name, part_size=40, local=chance.random() < 0.2) for name in "abc"]
    world = make_world(*channels)
    world.settings(max_per_hour=chance.choice([2, None]))
    for number in range(30):
        answers = [SENT, DOWN, GONE, REJECTED, TIMED_OUT, LIMITED, Crash]
        chance.choice(channels).script += chance.choices(answers, k=chance.randint(0, 4))
        if chance.random() < 0.2:
            world.settings(channels={chance.choice("abc"): chance.random() < 0.6}, rest=False)
        world.notify(f"Item {number} " * chance.randint(1, 12), priority=chance.choice(["low", "normal"]), rest=False)
        survive(world, chance.choice([0, 1, 59, 130, 900]))
    world.settings(channels=dict.fromkeys("abc", True), rest=False)
    survive(world, 2 * 86400)
    unsent = [world.call("owner", "notices", status=status, kinds=["info"])["notices"] for status in ("queued", "held")]
    assert unsent == [[], []]
