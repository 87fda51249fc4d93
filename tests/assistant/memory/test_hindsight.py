from types import SimpleNamespace

import pytest

from bellpull.assistant.memory import hindsight
from bellpull.assistant.memory.hindsight_sync import HindsightState
from bellpull.assistant.memory.tables import backlog
from bellpull.core.config.sections import HindsightConfig
from bellpull.core.errors import Invalid
from tests.assistant.memory.hindsight import KEY, hindsight_server
from tests.support.programs import free_port


@pytest.fixture
def server():
    with hindsight_server() as server:
        yield server


@pytest.fixture
def world(make_world, server):
    return make_world(hindsight=HindsightConfig(url=server.url, bank="home", api_key=KEY))


def sync_state(world):
    with world.database.read() as tx:
        return SimpleNamespace(backlog=len(tx.execute(backlog.select()).all()), **dict(HindsightState.load(tx)))


def test_it_gets_what_was_remembered_before_and_follows_edits_and_deletes(make_world, server):
    earlier = make_world()
    earlier.call("routine", "remember", text="Tea, no sugar", tags=["food"])
    earlier.call("routine", "remember", text="A secret")
    earlier.call("owner", "forget", id="m2")
    earlier.close()
    world = make_world(hindsight=HindsightConfig(url=server.url, bank="home", api_key=KEY))
    assert server.requests == ["POST"]
    assert [item["tags"] for item in server.documents.values()] == [["food"]]
    world.call("owner", "write_reflection", text="First")
    world.call("owner", "edit_reflection", id="e1", text="Second")
    world.call("owner", "forget", id="m1")
    assert [text.splitlines()[1] for text in server.texts] == ["Second"]
    world.call("owner", "delete_reflection", id="e1")
    assert server.texts == []
    assert sync_state(world).backlog == 0
    assert sync_state(world).failures == 0
    assert sync_state(world).cause is None


def test_another_server_gets_every_memory_and_the_same_one_gets_none_again(make_world, world, server):
    world.call("routine", "remember", text="Tea, no sugar")
    world.restart()
    world.close()
    with hindsight_server() as other:
        make_world(hindsight=HindsightConfig(url=other.url, bank="home", api_key=KEY))
    assert server.requests == ["POST"]
    assert other.texts == ["Tea, no sugar"]


def test_nothing_is_lost_while_it_is_down_and_attempts_slow_down(world, server):
    server.hook = lambda act, body: (503, {"detail": "down"})
    for text in ("One", "Two", "Three"):
        world.call("routine", "remember", text=text)
    world.call("owner", "forget", id="m1")
    world.restart()
    world.wait(hours=1)
    assert len(server.requests) == 10
    assert sync_state(world).backlog == 3
    assert sync_state(world).failures == 10
    assert sync_state(world).cause == "it answered 503"
    assert world.call("routine", "recall", query="two")["memories"]
    server.recover()
    world.wait(minutes=15)
    assert server.texts == ["Three", "Two"]
    assert sync_state(world).backlog == 0
    assert sync_state(world).failures == 0
    assert sync_state(world).cause == "it answered 503"


def test_a_lost_answer_makes_no_second_copy_and_a_refused_memory_holds_up_no_other(world, server):
    server.hook = lambda act, body: act() and (None, None)
    world.call("routine", "remember", text="Once")
    server.hook = lambda act, body: (422, {"detail": []}) if "Odd" in str(body) else act()
    world.call("routine", "remember", text="Odd")
    world.call("routine", "remember", text="Later")
    world.wait(minutes=2)
    assert server.texts == ["Later", "Once"]
    assert sync_state(world).backlog == 1
    assert sync_state(world).cause == "it answered 422"


def test_a_memory_forgotten_while_it_is_on_its_way_is_deleted_there(world, server):
    def forget_meanwhile(act, body):
        server.recover()
        world.call("owner", "forget", id="m1", rest=False)  # It could not, were a transaction open.
        return act()

    server.hook = forget_meanwhile
    world.call("routine", "remember", text="Fleeting")
    assert server.requests == ["POST", "DELETE"]
    assert server.texts == []


def test_each_failure_is_named_without_the_address_or_the_key(server):
    def cause(url=server.url, key=KEY):
        return hindsight.Hindsight(HindsightConfig(url=url, bank="home", api_key=key)).update("gone", None)

    failure = cause()
    assert failure is None
    failure = cause(key="wrong")
    assert failure == "it refused `api_key`"
    failure = cause(f"http://127.0.0.1:{free_port()}")
    assert failure == "it could not be reached"
    for reply in (b"<html>Sign in</html>", {"hello": 1}, b""):
        server.hook = lambda act, body, reply=reply: (200, reply)
        failure = cause()
        assert failure == "what answers at `url` is not Hindsight", reply


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(hindsight, "find_spec", lambda name: None)
    with pytest.raises(Invalid, match=r"pip install .*\[hindsight\]"):
        hindsight.Hindsight(HindsightConfig(url="http://127.0.0.1:1"))
