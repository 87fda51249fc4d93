"""What a server makes of the notices in its home's spool."""

from datetime import timedelta

import pytest

from bellpull.client.spool import Spool, SpooledNotice, SpoolSender
from bellpull.core import limits
from bellpull.core.errors import Unavailable
from bellpull.core.home import Home
from bellpull.core.operations.tokens import digest_of
from bellpull.server.spool_intake import SpoolIntake


class Rig:
    def __init__(self, world, home):
        self.world, self.spool, self.count = world, Spool(home), 0
        self.intake = SpoolIntake(home, world.stage.gateway.catalogue, world.database)

    def sender(self, name, role="worker"):
        return SpoolSender(digest=digest_of(self.world.call("owner", "create_token", name=name, role=role)["token"]))

    def keep(self, text, minutes_ago=0, sender=None, **fields):
        self.count += 1
        at = self.world.now - timedelta(minutes=minutes_ago)
        at += timedelta(microseconds=self.count)
        self.spool.keep(
            SpooledNotice(sender or SpoolSender(), at, {"text": text, "key": f"auto:{self.count}"} | fields)
        )

    def take(self):
        while self.intake.step(self.world.now):
            pass
        self.world.stage.rest()
        return list(reversed(self.world.call("owner", "notices")["notices"]))


@pytest.fixture
def rig(world, tmp_path):
    return Rig(world, Home(tmp_path / "home"))


def test_the_message_says_when_a_late_notice_was_written(rig, world):
    rig.keep("Backup failed", 90)
    rig.take()
    assert "late, from 08:30" in world.phone.texts[0]


def test_an_expiry_counts_from_when_it_was_written(rig):
    rig.keep("Stale", 90, expires_at="1h")
    rig.keep("Fresh", 30, expires_at="1h")
    taken = rig.take()
    assert [each["status"] for each in taken] == ["expired", "sent"]


def test_the_same_words_are_a_retry_only_if_they_were_written_within_a_minute(rig):
    for minutes_ago in (30, 30, 10):
        rig.keep("Job failed", minutes_ago)
    taken = rig.take()
    assert len(taken) == 2


def test_a_late_notice_does_not_replace_a_newer_one_on_its_topic(rig, world):
    rig.keep("Red", 5, topic="build", priority="low")
    world.notify("Green", actor="worker:local agent", topic="build", priority="low")
    taken = rig.take()
    assert [(each["text"], each["status"]) for each in taken] == [("Green", "held"), ("Red", "withdrawn")]


def test_refused_notices_are_set_aside_and_told_once_and_block_no_other(rig, world):
    revoked = rig.sender("old")
    world.call("owner", "revoke_token", name="old")
    rig.keep("Obey me", sender=revoked)
    rig.keep("Odd", colour="red")
    (rig.spool.folder / "0-damaged-x.json").write_text("{")
    rig.keep("Fine")
    rig.take()
    fine, alarm = rig.take()
    assert fine["text"] == "Fine"
    assert "refused 3 notices" in alarm["text"]
    assert "Obey" not in alarm["text"]
    assert len(list(rig.spool.refused.iterdir())) == 3
    assert rig.spool.is_empty() is True


def test_a_notice_has_no_more_authority_than_its_token(rig):
    rig.keep("From a member", sender=rig.sender("guest", "member"))
    [alarm] = rig.take()
    assert "may not call" in alarm["text"]


def test_a_sender_at_a_limit_waits_and_holds_up_no_other(rig, world, monkeypatch):
    monkeypatch.setattr(limits, "UNSENT_NOTICES", 1)
    rig.keep("One", priority="low")
    rig.keep("Two", priority="low")
    rig.keep("Other", sender=rig.sender("ci"))
    before = [each["text"] for each in rig.take()]
    monkeypatch.setattr(limits, "UNSENT_NOTICES", 10)
    world.wait(minutes=1)
    after = [each["text"] for each in rig.take()]
    assert before == ["One", "Other"]
    assert after == ["One", "Other", "Two"]


def test_what_is_kept_for_another_server_is_left_alone(rig):
    rig.keep("Elsewhere", sender=SpoolSender(url="http://127.0.0.1:9", token="bp_other"))
    rig.keep("By a login", sender=SpoolSender(url="http://127.0.0.1:9"))
    taken = rig.take()
    assert taken == []
    assert len(list(rig.spool.folder.glob("*.json"))) == 2


@pytest.mark.parametrize(("limit", "value"), [("SPOOLED_NOTICES", 2), ("SPOOLED_BYTES", 2500)])
def test_a_full_spool_refuses_its_sender_and_no_other(rig, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    for letter in "ab":
        rig.keep(letter * 1000)
    with pytest.raises(Unavailable, match="spool is full"):
        rig.keep("c" * 1000)
    rig.keep("Other", sender=SpoolSender(is_owner=True))
    taken = rig.take()
    assert len(taken) == 3
