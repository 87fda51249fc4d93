"""Setting Matrix, Slack and Discord up with the real commands, and the watchdog's alerts through them."""

import json
import re
import tomllib
from contextlib import closing
from urllib.parse import unquote_plus

import pytest

from bellpull.channels.registry import build_channels
from bellpull.server.status_file import DestinationCopy
from tests.support.matrix import MatrixChat
from tests.support.programs import wait_for
from tests.support.synapse import PASSWORD
from tests.support.world import World
from tests.watchdog.rig import DOWN, Rig


def init(installation, kind, url, *answers):
    arguments = ["init", "--timezone", "UTC", "--channel", kind, "--url", url]
    return installation.run(*arguments, stdin="".join(f"{answer}\n" for answer in answers))


def test_init_signs_the_matrix_bot_in_and_invites_the_owner(installation, synapse):
    chat = MatrixChat(synapse, joined=False)
    refused = init(installation, "matrix", synapse.url, chat.owner, chat.bot.id, "wrong")
    done = init(installation, "matrix", synapse.url, chat.owner, chat.bot.id, PASSWORD)
    (entry,) = tomllib.loads(installation.home.config.read_text())["channels"]
    assert "the user name or the password is wrong" in refused.stderr
    assert "has invited you" in done.stdout
    assert "not end-to-end encrypted" in done.stdout
    assert entry.keys() == {"type", "homeserver", "token", "owner"}
    assert len(chat.person.rooms()["invite"]) == 1


def test_init_offers_slacks_manifest_and_checks_both_tokens(installation, slack):
    entry = slack.entry
    refused = init(installation, "slack", entry["api_url"], entry["bot_token"], entry["app_token"] + "x")
    manifest = json.loads(unquote_plus(re.search(r"manifest_json=(\S+)", refused.stderr)[1]))
    assert manifest["settings"]["socket_mode_enabled"]
    assert "a token was refused" in refused.stderr
    assert not installation.home.config.exists()


@pytest.mark.parametrize("kind", ["slack", "discord"])
def test_from_init_to_a_paired_chat_and_back(installation, request, kind):
    service = request.getfixturevalue(kind)
    tokens = [value for key, value in service.entry.items() if key.endswith("token")]
    done = init(installation, kind, service.entry["api_url"], *tokens)
    installation.start()
    unattended = installation.run(kind, "pair")
    offer = installation.in_terminal(kind, "pair")
    wait_for(lambda: service.sockets and (kind == "slack" or service.identified))
    service.say(service.owner, offer.stdout.splitlines()[0])
    wait_for(lambda: service.shown)
    assert f"`bellpull {kind} pair`" in done.stdout
    assert "terminal" in unattended.stderr
    assert service.owner in installation.output(kind, "list")
    assert "No chat is paired" in installation.output(kind, "unpair", service.owner)


@pytest.mark.parametrize("kind", ["matrix", "slack", "discord"])
def test_the_watchdogs_alert_arrives_with_the_database_closed(request, kind, sqlite_url, tmp_path):
    service = request.getfixturevalue(kind)
    rig = Rig(tmp_path / "home", *build_channels([service.entry], {}))
    (channel,) = build_channels([service.entry], {})
    with closing(channel), closing(World(sqlite_url, channel)) as world:
        if channel.pairs:
            service.say(service.owner, world.call("owner", "pair_chat")["message"])
            world.poll()
        DestinationCopy(rig.home, world.database, world.stage.gateway.bots, rig.config).step(world.now)
    rig.wait(minutes=6)
    assert DOWN in service.shown[-1].text
