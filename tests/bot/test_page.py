"""`/page`: a sign-in link from the paired chat."""

from contextlib import closing

import httpx2

from bellpull.channels.registry import build_channels
from bellpull.core.config.sections import ServerConfig
from tests.bot.chat import MEMBER, Chat
from tests.support.site import serving
from tests.support.world import World

PUBLIC = "https://localhost:8443"


def test_only_the_owner_gets_a_link_and_it_signs_in_once(telegram, sqlite_url):
    entry = {key: value for key, value in telegram.entry.items() if key != "chat_id"}
    (channel,) = build_channels([entry | {"members": [MEMBER]}], {})
    with closing(channel), closing(World(sqlite_url, channel, server=ServerConfig(public_url=PUBLIC))) as world:
        chat = Chat(world, telegram)
        chat.pair()
        answer = chat.say("/page", user=MEMBER)
        assert answer.startswith("Nothing was done.")
        address, _, code = chat.say("/page").split()[-1].partition("?code=")
        assert address == f"{PUBLIC}/sign-in"
        with serving(world) as url:
            headers = {"Origin": PUBLIC, "Host": PUBLIC.removeprefix("https://")}
            first, second = (httpx2.post(f"{url}/sign-in", data={"code": code}, headers=headers) for _ in range(2))
    assert first.status_code == 303
    assert second.status_code == 401
    assert "Secure" in first.headers["set-cookie"]


def test_without_a_public_address_it_says_what_to_do(chat):
    answer = chat.say("/page")
    assert "server.public_url" in answer
