"""What Matrix, Slack and Discord do alike, beyond the contracts."""

import subprocess
import sys

import pytest

from bellpull.channels.chat import socket_channel
from bellpull.channels.chat.base import read_text
from bellpull.channels.registry import build_channels
from bellpull.core.errors import Invalid
from bellpull.core.interfaces.attachment import Attachment
from bellpull.core.interfaces.channel import Button, SendStatus
from tests.channels.sending import NOW, attempt, message, squeezed
from tests.support import discord, slack
from tests.support.socket_service import paired

MARKDOWN = "**Bold** *lean* ~~gone~~ `a_b`\n> quoted\n```diff\n-x\n```\nsee https://example.com/a_b_c."
ENTRIES = {
    "matrix": {"type": "matrix", "homeserver": "http://127.0.0.1:9", "token": "syt_a", "owner": "@ada:home.test"},
    "slack": {"type": "slack", "bot_token": slack.BOT_TOKEN, "app_token": slack.APP_TOKEN},
    "discord": {"type": "discord", "token": discord.TOKEN},
}


@pytest.fixture(params=ENTRIES)
def service(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def channel(service, build):
    return paired(build(**service.entry), service.owner)


def test_mentions_and_markup_in_a_text_a_title_and_a_status_stay_text(service, channel):
    """Each service's reader fails on markup that it was not meant to get."""
    text = "@everyone @room <!channel> <@1> <#2> <a href=x>y</a> ||z|| :smile: <http://a.test|b> __u__\n-# c\n7. d"
    (part,) = channel.parts(message(text, text, buttons=(Button("Yes", "d1", "approve"),)))
    sent = channel.send(part, repeat=False, now=NOW)
    edited = channel.edit(sent.receipt, part, text, NOW)
    assert edited.ok
    assert squeezed(service.shown[0].text) == squeezed(text * 3)


def test_a_long_status_is_cut_to_fit_the_fullest_card(service, channel):
    *_, part = channel.parts(message("_" * 1700 * 5, buttons=(Button("Yes", "d1", "approve"),)))
    sent = channel.send(part, repeat=True, now=NOW)
    edited = channel.edit(sent.receipt, part, "<😀>" * 9000, NOW)
    assert edited.ok
    assert service.shown[0].text.endswith("…")


def test_ten_long_options_each_get_a_button(service, channel):
    buttons = tuple(Button(f"{number} " + "é" * 98, "d1", str(number)) for number in range(1, 11))
    result = attempt(channel, message("Which?", buttons=buttons))
    assert result.ok
    assert [label.split()[0] for label in service.shown[0].labels] == [button.action for button in buttons]


def test_a_file_arrives_whole_and_without_ringing(service, channel):
    file = Attachment("shot é.png", "image/png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 400)
    result = channel.send_file(file, "ci: @everyone *shot*.png", NOW)
    (shown,) = service.shown
    assert result.ok
    assert shown.file == (file.name, file.content)
    assert shown.text == "ci: @everyone *shot*.png"
    assert shown.silent == (channel.kind != "slack")


def test_an_update_replaces_the_text_and_keeps_the_buttons(service, channel):
    buttons = (Button("Done", "n1", "done"),)
    sent = attempt(channel, message("10%", buttons=buttons))
    (part,) = channel.parts(message("90%", buttons=buttons, silent=True))
    result = channel.update(sent.receipt, part, NOW)
    (shown,) = service.shown
    assert result.ok
    assert shown.text == "90%"
    assert shown.labels == ["Done"]


def test_a_wrong_token_is_gone(service, build):
    key = "bot_token" if "bot_token" in service.entry else "token"
    channel = paired(build(**service.entry | {key: service.entry[key] + "x"}), service.owner)
    assert attempt(channel).status is SendStatus.GONE
    assert channel.probe(NOW).status is SendStatus.GONE


def test_discord_gets_the_styles(discord, build):
    attempt(paired(build(**discord.entry), discord.owner), message(MARKDOWN))
    assert discord.shown[0].sent["content"] == MARKDOWN.replace("https", "<https").replace("c.", "c>.")


def test_slack_gets_the_styles(slack, build):
    attempt(paired(build(**slack.entry), slack.owner), message(MARKDOWN))
    first, quote, code, last = slack.shown[0].sent["blocks"][0]["elements"]
    styled = {each["text"]: list(each["style"]) for each in first["elements"] if "style" in each}
    assert styled == {"Bold": ["bold"], "lean": ["italic"], "gone": ["strike"], "a_b": ["code"]}
    assert quote == {"type": "rich_text_quote", "elements": [{"type": "text", "text": "quoted"}]}
    assert code == {"type": "rich_text_preformatted", "elements": [{"type": "text", "text": "-x"}]}
    assert last["elements"][1] == {"type": "link", "url": "https://example.com/a_b_c"}


def test_matrix_gets_the_styles(matrix, build):
    attempt(build(**matrix.entry), message(MARKDOWN))
    assert matrix.shown[0].content["formatted_body"] == (
        "<p><strong>Bold</strong> <em>lean</em> <del>gone</del> <code>a_b</code></p><blockquote>quoted</blockquote>"
        '<pre><code class="language-diff">-x</code></pre><p>see https://example.com/a_b_c.</p>'
    )


@pytest.mark.parametrize("text", ["````\na\n```\n@everyone\n````", "`` a`b `` and ``` a``b <@1> ```"], ids=range(2))
def test_backticks_cannot_end_code_early_on_discord(discord, build, text):
    channel = paired(build(**discord.entry), discord.owner)
    attempt(channel, message(text))
    assert discord.shown[0].text == channel.parts(message(text))[0].text


@pytest.mark.parametrize(
    ("name", "refusal", "status", "seconds"),
    [
        ("slack", (429, {"ok": False, "error": "ratelimited"}, {"Retry-After": "7"}), "rate_limited", 7),
        ("slack", (200, {"ok": False, "error": "invalid_blocks"}, {}), "rejected", 0),
        ("slack", (200, {"ok": False, "error": "fatal_error"}, {}), "unknown", 0),
        ("slack", (200, {"portal": "Sign in to the Wi-Fi"}, {}), "temporary", 0),
        ("discord", (429, {"retry_after": 2.5, "global": False}, {}), "rate_limited", 2.5),
        ("discord", (403, {"code": 50007}, {}), "gone", 0),
        ("discord", (400, {"code": 50035}, {}), "rejected", 0),
        ("discord", (200, {"portal": "Sign in to the Wi-Fi"}, {}), "temporary", 0),
    ],
)
def test_refusals(request, build, name, refusal, status, seconds):
    service = request.getfixturevalue(name)
    channel = paired(build(**service.entry), service.owner)
    attempt(channel)
    service.refusal = refusal
    result = attempt(channel)
    assert result.status == status
    assert result.wait.total_seconds() == seconds


@pytest.mark.parametrize(
    ("typed", "read"),
    [("!why n1", "/why n1"), (" /status", "/status"), ("`!start a_b`", "/start a_b"), ("!!", "!!"), ("a !b", "a !b")],
)
def test_a_command_begins_with_an_exclamation_mark_or_a_slash(typed, read):
    assert read_text(typed) == read


@pytest.mark.parametrize(
    ("kind", "keys", "advice"),
    [
        ("slack", {"bot_token": slack.APP_TOKEN, "app_token": slack.BOT_TOKEN}, "begins with xoxb-"),
        ("discord", {"token": "clientSecret_" * 3}, "Bot page"),
        ("matrix", {"owner": "ada"}, "whole user id"),
    ],
)
def test_a_wrong_kind_of_value_is_named_and_not_shown(kind, keys, advice):
    with pytest.raises(Invalid, match=advice) as refusal:
        build_channels([ENTRIES[kind] | keys], {})
    assert not any(f"'{value}'" in str(refusal.value) or "madeUp" in str(refusal.value) for value in keys.values())


@pytest.mark.parametrize("kind", ["slack", "discord"])
def test_a_missing_extra_is_named(kind, monkeypatch):
    monkeypatch.setattr(socket_channel, "find_spec", lambda _name: None)
    with pytest.raises(Invalid, match=rf'pip install "\.\[{kind}\]"'):
        build_channels([ENTRIES[kind]], {})


def test_a_channel_is_imported_only_if_configured_and_its_library_only_to_receive():
    script = f"""
import sys
import bellpull.server.app
from bellpull.channels.registry import build_channels
print(*(name for name in sys.modules if name.startswith("bellpull.channels.")))
build_channels({list(ENTRIES.values())}, {{}})
print(*sys.modules)"""
    lines = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    before, after = map(str.split, lines.splitlines())
    assert {name.split(".")[2] for name in before}.isdisjoint({"chat", *ENTRIES})
    assert {"aiohttp", "discord", "slack_sdk"}.isdisjoint(after)
