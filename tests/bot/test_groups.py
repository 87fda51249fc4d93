"""Topics, privacy mode, service messages and captions."""

import pytest

from tests.bot.chat import GROUP, MEMBER, STRANGER
from tests.support.agent import ScriptedAgent, calls
from tests.support.telegram import CHAT_ID

PHOTO = [{"file_id": "a", "file_unique_id": "b", "width": 90, "height": 90}]


@pytest.fixture
def agent():
    return ScriptedAgent()


@pytest.fixture
def chat(make_chat, agent):
    chat = make_chat(chat_id=None, members=[MEMBER], agent=agent)
    chat.pair()
    return chat


def test_each_topic_gets_its_own_answer_and_history(chat, telegram, agent):
    first, second = telegram.create_topic(GROUP), telegram.create_topic(GROUP)
    chat.say("/ask about tulips", user=MEMBER, chat=GROUP, topic=first)
    answer = chat.last
    chat.say("/ask about roses", user=MEMBER, chat=GROUP, topic=second)
    assert answer.chat == GROUP
    assert answer.topic == first
    assert chat.last.topic == second
    assert "tulips" not in agent.shown
    chat.say("Go on", to=answer, user=MEMBER)
    assert chat.last.topic == first
    assert "tulips" in agent.shown


def test_the_owners_later_answer_goes_to_the_topic_that_asked(chat, telegram, agent):
    topic = telegram.create_topic(GROUP)
    agent.script = [calls("ask_user", question="May Bo have the car?"), "You may."]
    chat.say("/ask can I have the car?", user=MEMBER, chat=GROUP, topic=topic)
    chat.world.restart()
    chat.world.decide({"id": "d1"}, "Until six")
    chat.world.poll()
    assert telegram.find("You may.").topic == topic


@pytest.mark.parametrize("words", ["/status", "Hello", "/journal A slow morning."])
def test_a_topic_of_the_private_chat_is_answered_there(chat, telegram, words):
    topic, before = telegram.create_topic(CHAT_ID), len(telegram.posts)
    chat.say(words, topic=topic)
    assert {post.topic for post in telegram.posts[before:]} == {topic}


def test_a_reply_outside_any_topic_names_no_thread(chat, telegram):
    chat.say("/ask hello", user=MEMBER, chat=GROUP)
    answer = chat.say("Go on", to=chat.last, user=MEMBER)
    assert answer == "All right."
    assert not any("message_thread_id" in call for call in telegram.calls("sendMessage"))


@pytest.mark.parametrize("closed", [True, False], ids=["closed", "deleted"])
def test_the_answer_to_a_topic_that_has_ended_goes_to_the_chat(chat, telegram, closed):
    topic = telegram.create_topic(GROUP)
    telegram.say("/ask hello", user=MEMBER, chat=GROUP, topic=topic)
    telegram.closed_topics.add((str(GROUP), topic)) if closed else telegram.topics.clear()
    chat.world.poll()
    assert chat.last.chat == GROUP
    assert chat.last.topic is None


def test_talk_in_a_topic_that_the_bot_created_is_no_reply_to_the_bot(chat, telegram, agent):
    topic = telegram.create_topic(GROUP)
    telegram.topics[str(GROUP), topic]["from"] = chat.last.to_json()["from"]
    chat.say("Lunch?", user=MEMBER, chat=GROUP, topic=topic)
    assert agent.requests == []
    assert chat.refusals() == []


@pytest.mark.parametrize("service", ["pinned_message", "message_auto_delete_timer_changed", "a_kind_not_yet_invented"])
@pytest.mark.parametrize("user", [CHAT_ID, MEMBER, STRANGER])
def test_a_service_message_is_neither_answered_nor_recorded(chat, telegram, service, user):
    answer = chat.say(None, user=user, **{service: {}})
    assert answer == ""
    assert chat.refusals() == []
    assert telegram.updates == []


def test_adding_the_bot_to_a_group_does_not_stand_in_the_way_of_pairing(make_chat, telegram):
    telegram.push("my_chat_member", {"chat": {"id": GROUP, "type": "supergroup"}})
    telegram.say(None, chat=GROUP, new_chat_members=[{"id": 7000001}])
    telegram.say("/start@stand_in_bot", chat=GROUP)
    chat = make_chat(chat_id=None)
    chat.pair()
    assert [each["chat_id"] for each in chat.bot()["chats"]] == [CHAT_ID]


@pytest.mark.parametrize("kind", ["photo", "document", "video", "voice"])
def test_a_caption_reaches_the_agent_with_word_of_what_it_cannot_see(chat, agent, kind):
    answer = chat.say(None, caption="Is this due today?", **{kind: {}})
    assert answer == "All right."
    assert "Is this due today?" in agent.shown
    assert f"cannot see: {kind}" in agent.shown


def test_a_caption_can_be_a_command_or_an_answer(chat):
    chat.say(None, photo=PHOTO, caption="/remind pay this in 20 minutes")
    chat.say(None, to=chat.ask(), photo=PHOTO, caption="This green")
    assert [text for text, _ in chat.reminders()] == ["pay this"]
    assert chat.decision()[1] == "This green"


def test_a_forwarded_caption_is_not_the_owners(chat):
    chat.say(None, to=chat.request(), photo=PHOTO, caption="approve", forward_origin={"type": "hidden_user"})
    assert chat.is_open()


@pytest.mark.parametrize(("caption", "answer"), [({"caption": "Which?"}, "All right."), ({}, "only text and captions")])
def test_an_album_is_answered_once(chat, telegram, caption, answer):
    before = len(telegram.posts)
    for extra in (caption, {}, {}):
        telegram.say(None, photo=PHOTO, media_group_id="77", **extra)
    chat.world.poll()
    (post,) = telegram.posts[before:]
    assert answer in post.text


@pytest.mark.parametrize("private", [True, False])
def test_what_pairing_and_help_say_about_groups_is_true(chat, telegram, private):
    telegram.privacy_mode = private
    link = chat.world.call("owner", "pair_telegram")
    advice = chat.say("/help@stand_in_bot", user=MEMBER, chat=GROUP)
    to_command = chat.say("/ask@stand_in_bot hello", user=MEMBER, chat=GROUP)
    to_mention = chat.say("@stand_in_bot hello", user=MEMBER, chat=GROUP)
    assert link["privacy_mode"] is private
    assert link["group_advice"] in advice
    assert "/ask@stand_in_bot" in advice
    assert ("Privacy mode is on" in advice) is private
    assert to_command == "All right."
    assert to_mention == ("" if private else "All right.")


def test_a_command_for_another_bot_or_from_a_stranger_is_left_alone(chat, telegram, agent):
    telegram.privacy_mode = False
    before = len(telegram.posts)
    chat.say("/ask@other_bot hello", user=MEMBER, chat=GROUP)
    chat.say("/help@other_bot", chat=GROUP)
    chat.say("/ask hello", user=STRANGER, chat=GROUP)
    assert telegram.posts[before:] == []
    assert agent.requests == []


def test_the_owners_command_in_a_group_is_explained_in_private(chat, telegram):
    answer = chat.say("/snooze 2h", chat=GROUP, topic=telegram.create_topic(GROUP))
    assert "did nothing" in answer
    assert chat.last.chat == CHAT_ID
    assert chat.last.topic is None
    assert chat.world.settings()["snooze"] is None


def test_ask_passes_its_words_on_and_never_runs_them(chat, agent):
    chat.say("/ask /snooze 2h")
    assert agent.requests[-1].prompt.text.strip().endswith("/snooze 2h")
    assert chat.world.settings()["snooze"] is None


def test_a_group_is_told_when_no_agent_may_answer_it(chat, agent):
    agent.plain = False
    answer = chat.say("/ask hello", user=MEMBER, chat=GROUP)
    assert "No agent answers in groups" in answer
    assert agent.requests == []
