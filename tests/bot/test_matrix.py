"""Matrix's rooms, reactions and history, on a real Synapse."""

from contextlib import ExitStack, closing

import pytest

from bellpull.channels.registry import build_channels
from bellpull.core.interfaces.channel import NOT_PAIRED, SendStatus
from tests.channels.sending import attempt
from tests.support.matrix import MatrixChat
from tests.support.programs import wait_for
from tests.support.world import ScriptedChannel, World

ENCRYPTION = {"algorithm": "m.megolm.v1.aes-sha2"}


@pytest.fixture
def start(sqlite_url):
    with ExitStack() as stack:

        def start(chat, *others, url=sqlite_url):
            (channel,) = build_channels([chat.entry], {})
            return stack.enter_context(closing(World(url, stack.enter_context(closing(channel)), *others)))

        yield start


@pytest.fixture
def world(matrix, start):
    return start(matrix)


def ask(matrix, world):
    world.call("worker", "ask_user", question="Which colour?", options=["Red", "Green"])
    return matrix.shown[-1]


def answer(world):
    world.poll()
    return world.decision({"id": "d1"})["choice"]


def test_nothing_counts_as_sent_until_the_invitation_is_accepted(synapse, start):
    chat = MatrixChat(synapse, joined=False)
    world = start(chat)
    notice = world.notify("Deployed")
    world.wait(minutes=3)
    waiting = world.explain(notice)["status"]
    chat.room = chat.person.accept_invitation()
    world.wait(minutes=1)
    assert waiting == "queued"
    assert "Deployed" in chat.shown[-1].text


def test_a_reaction_counts_with_or_without_its_colour_mark_and_another_emoji_does_not(matrix, world):
    card = ask(matrix, world)
    matrix.person.react(matrix.room, card.id, "👍")
    before = answer(world)
    matrix.person.react(matrix.room, card.id, "2\u20e3")
    assert before is None
    assert answer(world) == "Green"


def test_reactions_that_a_rate_limit_stops_follow_later(synapse, matrix, world):
    synapse.limit_rate(matrix.bot, per_second=1, burst=3)
    card = ask(matrix, world)
    wait_for(lambda: len(card.offered) == 3)
    assert card.labels == ["Red", "Green", "Dismiss"]


@pytest.mark.parametrize("form", ["copied quote", "thread"])
def test_replies_as_other_apps_write_them(matrix, world, form):
    card = ask(matrix, world)
    relation = {"m.in_reply_to": {"event_id": card.id}}
    body = f"> <{matrix.bot.id}> Which colour?\n> Red\n\nBlue"
    if form == "thread":
        body, relation = "Blue", relation | {"rel_type": "m.thread", "event_id": card.id, "is_falling_back": True}
    matrix.person.send(matrix.room, {"msgtype": "m.text", "body": body, "m.relates_to": relation})
    assert answer(world) == "Blue"


def test_edits_and_malformed_events_do_nothing_and_hold_nothing_up(matrix, world):
    card = ask(matrix, world)
    person, room, text = matrix.person, matrix.room, {"msgtype": "m.text", "body": "!snooze 2h"}
    own = person.send(room, {"msgtype": "m.text", "body": "hm", "bellpull.buttons": {"✅": "d1:1"}})
    person.react(room, own, "✅")
    person.send(room, text | {"m.new_content": text, "m.relates_to": {"rel_type": "m.replace", "event_id": own}})
    for target in ("", "..", "$unknown", 5):
        person.say(room, "Red", to=target or " ")
    matrix.tap(matrix.owner, card, "Green")
    assert answer(world) == "Green"
    assert world.settings()["snooze"] is None


def test_a_new_database_does_not_replay_the_room(matrix, world, start, tmp_path):
    matrix.say(matrix.owner, "!remind tea in 20 minutes")
    world.poll()
    matrix.say(matrix.owner, "!remind cake in 20 minutes")
    fresh = start(matrix, url=f"sqlite:///{tmp_path / 'fresh.db'}")
    fresh.poll()
    assert [each["text"] for each in fresh.call("owner", "list_reminders")["reminders"]] == ["cake"]


def test_the_owner_cannot_encrypt_the_room_by_accident(matrix):
    response = matrix.person.request("PUT", "rooms", matrix.room, "state", "m.room.encryption", "", body=ENCRYPTION)
    assert response.status_code == 403


def test_an_encrypted_room_is_refused_loudly_until_the_owner_leaves_it(matrix, start):
    mail = ScriptedChannel("mail")
    world = start(matrix, mail)
    matrix.bot.call("PUT", "rooms", matrix.room, "state", "m.room.encryption", "", body=ENCRYPTION)
    world.poll()
    world.notify("Deployed")
    (note,) = matrix.shown
    assert note.text.startswith("This room is encrypted")
    assert not note.silent
    assert ["is encrypted" in text for text in mail.texts] == [True, False]
    matrix.person.call("POST", "rooms", matrix.room, "leave", body={})
    attempt(world.phone)
    matrix.room = matrix.person.accept_invitation()
    assert attempt(world.phone).ok


def test_a_chat_that_the_owner_starts_is_declined_with_directions(matrix, world):
    encrypted = [{"type": "m.room.encryption", "content": ENCRYPTION}]
    other = matrix.person.call("POST", "createRoom", body={"invite": [matrix.bot.id], "initial_state": encrypted})
    world.poll()
    member = matrix.person.call("GET", "rooms", other["room_id"], "state", "m.room.member", matrix.bot.id)
    assert member["membership"] == "leave"
    assert matrix.shown[-1].text.startswith("bellpull declined your invitation")


def test_a_declined_invitation_is_not_repeated_until_the_owner_starts_a_chat(synapse, start):
    chat = MatrixChat(synapse, joined=False)
    world = start(chat)
    attempt(world.phone)
    chat.person.call("POST", "rooms", *chat.person.rooms()["invite"], "leave", body={})
    result = attempt(world.phone)
    assert result.reason == NOT_PAIRED
    assert chat.person.rooms()["invite"] == {}
    chat.person.call("POST", "createRoom", body={"invite": [chat.bot.id]})
    world.poll()
    chat.room = chat.person.accept_invitation()
    assert attempt(world.phone).ok


@pytest.mark.parametrize("cause", ["the owner's own", "capital letters"])
def test_a_mistaken_account_is_named(synapse, start, cause):
    chat = MatrixChat(synapse, joined=False)
    chat.entry |= {"token": chat.person.token} if "own" in cause else {"owner": chat.owner.replace("owner", "Owner")}
    result = attempt(start(chat).phone)
    assert result.status is SendStatus.GONE
    assert cause in result.detail


def test_a_room_that_is_encrypted_from_the_start_blames_the_homeserver(synapse, start):
    chat = MatrixChat(synapse, joined=False)
    world = start(chat)
    attempt(world.phone)
    chat.bot.call("PUT", "rooms", *chat.person.rooms()["invite"], "state", "m.room.encryption", "", body=ENCRYPTION)
    result = attempt(world.phone)
    assert result.status is SendStatus.GONE
    assert result.reason is None
    assert "encrypts every new room" in result.detail
