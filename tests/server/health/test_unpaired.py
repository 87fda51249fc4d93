from tests.bot.conftest import make_chat, telegram  # noqa: F401
from tests.support.world import ScriptedChannel


def test_a_sole_telegram_channel_with_no_chat_is_a_problem_before_anything_is_sent(make_chat):  # noqa: F811
    chat = make_chat(chat_id=None)
    (problem,) = chat.world.call("owner", "self_vitals")["problems"]
    assert "bellpull telegram pair" in problem
    chat.pair()
    assert chat.world.call("owner", "self_vitals")["ok"]


def test_it_is_none_while_another_channel_reaches_the_owner(make_chat):  # noqa: F811
    chat = make_chat(ScriptedChannel(), chat_id=None)
    assert chat.world.call("owner", "self_vitals")["ok"]
