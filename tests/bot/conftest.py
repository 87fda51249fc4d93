from contextlib import ExitStack, closing

import pytest

from bellpull.channels.registry import build_channels
from tests.bot.chat import MEMBER, Chat
from tests.support.telegram import telegram_stand_in
from tests.support.world import World


@pytest.fixture
def telegram():
    with telegram_stand_in() as telegram:
        yield telegram


@pytest.fixture
def make_chat(telegram, tmp_path, request):
    """Builds a gateway whose first channel is the stand-in. A test that names `database_url` runs on both databases."""
    both = "database_url" in request.fixturenames
    url = request.getfixturevalue("database_url") if both else f"sqlite:///{tmp_path / 'test.db'}"
    with ExitStack() as stack:

        def make(*others, agent=None, strangers=None, **keys):
            entry = {key: value for key, value in (telegram.entry | keys).items() if value is not None}
            (channel,) = build_channels([entry], {})
            world = World(url, stack.enter_context(closing(channel)), *others, agent=agent, strangers=strangers)
            stack.callback(world.close)
            return Chat(world, telegram)

        yield make


@pytest.fixture
def chat(make_chat):
    """The owner's paired chat."""
    chat = make_chat(chat_id=None, members=[MEMBER])
    chat.pair()
    return chat
