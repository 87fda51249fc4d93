from contextlib import closing

import pytest

from bellpull.channels.registry import build_channels
from tests.support.world import World


@pytest.mark.parametrize("kind", ["matrix", "discord"])
def test_what_the_owner_wrote_since_a_backup_is_not_carried_out_again(request, kind, sqlite_url, keeper):
    service = request.getfixturevalue(kind)
    (channel,) = build_channels([service.entry], {})
    with closing(channel), closing(World(sqlite_url, channel)) as world:
        service.say(service.owner, world.call("owner", "pair_chat")["message"] if channel.pairs else "!help")
        world.poll()
        keeper.save(sqlite_url, world.now)
        service.say(service.owner, "!snooze 2h")
        world.poll()
        world.wait(minutes=1)
        # A restart forgets what this object has acknowledged.
        with closing(build_channels([service.entry], {})[0]) as restarted:
            keeper.go_back(world, sqlite_url)
            with closing(World(sqlite_url, restarted, start="2027-01-13T10:03")) as restored:
                restored.poll()
                assert restored.settings()["snooze"] is None
