"""What every channel promises, checked against what reached the other end."""

import html
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from uuid import uuid4

import pytest

from bellpull.channels.registry import CHANNEL_TYPES
from bellpull.core.interfaces.channel import REPEAT_NOTE, SENT, Channel, NoticeRef, SendStatus
from tests.channels.sending import attempt, deliver, message, squeezed
from tests.support import discord, slack
from tests.support.mailpit import PASSWORD
from tests.support.programs import free_port
from tests.support.socket_service import paired
from tests.support.telegram import CHAT_ID, TOKEN

GITHUB_TOKEN = "ghp_" + "a1B2c3D4e" * 4
# None holds markup that a channel may take out, so each must arrive character for character.
AWKWARD = {
    "emoji": "😀" * 3000,
    "joined emoji": "👩‍👩‍👧‍👦🇳🇿👍🏽" * 300,
    "endless word": "".join(f"w{number}" for number in range(3400))[:16_000],
    "html": '<b>bold</b> <img src="http://127.0.0.1:1/x.png"> <script>x</script> &amp; &#64; <!-- c -->\n\n<div>\nd',
    "punctuation": "_*[] a_b_c __init__.py 2*3*4 *.c,*.h $5 and $6 ||x|| fns[0](a) 1. . ! {x} =",
    "windows paths": r"C:\new\table\_x\*.txt and \\server\share\.git and D:\#1\[a]",
    "table": "| a | b |\n|---|--:|\n| **1** | 2 | extra |",
    "references": "[docs][1] and [^2]\n\n[1]: https://example.com/a_b_c\n[^2]: a footnote",
    "chinese": "部署已经完成，请检查日志。" * 700,
    "quotes and escapes": '"\\n"\n' * 2500,
    "deep nesting": ">" * 40 + " deep\n\n" + "- " * 40 + "deeper",
}


@dataclass
class Rig:
    """A working channel; the title and body of each thing that it delivered; and what must not leak."""

    channel: Channel
    arrived: Callable[[], list[tuple[str, str]]]
    secrets: tuple[str, ...] = ()
    # Whether each thing that it delivered was marked to ring. None where a message is always one part.
    rang: Callable[[], list[bool]] | None = None
    has_silent_messages: bool = True

    def bodies(self):
        return [body for _title, body in self.arrived()]


def rig_telegram(build, fixture):
    telegram = fixture("telegram")
    return Rig(
        build(**telegram.entry),
        lambda: [("", m["text"]) for m in telegram.messages],
        (TOKEN, str(CHAT_ID)),
        lambda: [not m.get("disable_notification") for m in telegram.messages],
    )


def rig_ntfy(build, fixture):
    ntfy, topic = fixture("ntfy"), uuid4().hex
    channel = build(type="ntfy", url=f"{ntfy.url}/{topic}")
    return Rig(
        channel,
        lambda: [(m.get("title", ""), m["message"]) for m in ntfy.messages(topic)],
        (topic,),
        lambda: [m.get("priority", 3) > 2 for m in ntfy.messages(topic)],
    )


def chat_rig(build, service, **fields):
    return Rig(
        build(**service.entry),
        lambda: [("", each.text) for each in service.shown],
        (*service.secrets, service.owner),
        lambda: [not each.silent for each in service.shown],
        **fields,
    )


def rig_matrix(build, fixture):
    return chat_rig(build, fixture("matrix"))


def rig_slack(build, fixture):
    rig = chat_rig(build, fixture("slack"), has_silent_messages=False)
    paired(rig.channel, slack.OWNER)
    return rig


def rig_discord(build, fixture):
    rig = chat_rig(build, fixture("discord"))
    paired(rig.channel, discord.OWNER)
    return rig


def rig_webhook(build, fixture):
    sink = fixture("sink")
    channel = build(type="webhook", url=f"{sink.url}/s3cret")
    return Rig(channel, lambda: [(body["title"] or "", body["text"]) for body in sink.received], ("s3cret",))


def rig_apprise(build, fixture):
    mailpit, to = fixture("mailpit"), f"{uuid4().hex}@home.test"
    channel = build(type="apprise", url=mailpit.apprise_url(to))
    return Rig(channel, lambda: [(m["Subject"] or "", m.get_content()) for m in mailpit.mails(to)], (to, PASSWORD))


def rig_desktop(build, fixture):
    toasts = fixture("toasts")
    return Rig(
        build(type="desktop"),
        lambda: [(t["summary"], html.unescape(t["body"])) for t in toasts()],
        rang=lambda: [t["urgency"] != "low" for t in toasts()],
    )


def rig_terminal(build, fixture):
    capsys = fixture("capsys")

    def printed():
        blocks = (block.partition("\n") for block in f"\n{capsys.readouterr().out}".split("\n[bellpull]")[1:])
        return [(title, body) for title, _, body in blocks]

    return Rig(build(type="terminal"), printed)


@pytest.fixture(params=CHANNEL_TYPES)
def rig(request, build):
    return globals()[f"rig_{request.param}"](build, request.getfixturevalue)


def test_a_short_message_is_one_part_with_its_title_as_plain_text(rig):
    parts = deliver(rig.channel, message("All 12 tests pass", "**构建** <i> ✅"))
    assert parts == 1
    ((title, body),) = rig.arrived()
    assert squeezed(title + body) == squeezed("**构建** <i> ✅ All 12 tests pass")


@pytest.mark.parametrize("name", AWKWARD)
def test_the_parts_fit_with_the_repeat_note_and_rebuild_the_text(rig, name):
    parts = deliver(rig.channel, message(AWKWARD[name]), repeat=True)
    bodies = [body.strip() for body in rig.bodies()]
    assert [body.startswith(REPEAT_NOTE) for body in bodies] == [True] * parts
    assert squeezed("".join(body.removeprefix(REPEAT_NOTE) for body in bodies)) == squeezed(AWKWARD[name])


@pytest.mark.parametrize("urgent", [False, True])
def test_a_long_text_rings_once(rig, urgent):
    parts = deliver(rig.channel, message("word " * 3000, urgent=urgent))
    rang = rig.rang() if rig.rang else [True] * parts
    assert rang == [True] + [not rig.has_silent_messages] * (parts - 1)


def test_no_secret_arrives_in_the_title_or_the_text(rig):
    text = "psql postgres://app:hunter2pw@db.test/shop\ncurl -H 'Authorization: Bearer a1B2c3D4e5F6' api.test"
    deliver(rig.channel, message(text, f"Rotate {GITHUB_TOKEN}"))
    ((title, body),) = rig.arrived()
    assert squeezed(title + body) == squeezed(
        "Rotate ••• psql postgres://app:•••@db.test/shop curl -H 'Authorization: Bearer •••' api.test"
    )


def test_a_secret_is_masked_wherever_a_long_text_is_cut(rig):
    deliver(rig.channel, message("Authorization: Bearer a1B2c3D4e5F6 " * 400))
    assert "a1B2" not in "".join(rig.bodies())


def test_a_webhooks_other_fields_are_masked(build, sink):
    deliver(build(type="webhook", url=sink.url), message(notices=(NoticeRef("n1", GITHUB_TOKEN, GITHUB_TOKEN),)))
    assert sink.received[0]["notices"] == [{"id": "n1", "kind": "•••", "source": "•••"}]


def test_an_unclosed_code_block_arrives_whole(rig):
    code = "".join(f"x{number} = a**b * _c_  # <{number}>\n" for number in range(600))[:15_980]
    deliver(rig.channel, message(f"See:\n```python\n{code}"))
    assert squeezed(code) in squeezed("".join(rig.bodies()))


def test_a_links_label_and_target_both_arrive(rig):
    deliver(rig.channel, message("Read [the report](https://example.com/a_b_c?x=1&y=(2))."))
    (body,) = rig.bodies()
    assert "the report" in body
    assert "https://example.com/a_b_c?x=1&y=(2)" in body


def test_the_longest_title_arrives_with_a_long_text(rig):
    deliver(rig.channel, message('"' * 5000, "🔔" * 200))
    title, body = rig.arrived()[0]
    assert "🔔" * 200 in title + body


@pytest.mark.parametrize("text", ["\x1b[0m", "a\x00b\x07\r\nc\ud800", "x" + " " * 9000 + "y"], ids=range(3))
def test_unprintable_and_blank_stretches_do_not_stop_a_message(rig, text):
    parts = deliver(rig.channel, message(text))
    assert parts == len(rig.arrived())


def test_the_same_message_always_gives_the_same_parts(rig):
    note = message("**a** `b` _c_\n\n" * 1000, "Title")
    first = rig.channel.split(note)
    attempt(rig.channel)
    assert rig.channel.split(note) == first


def test_calls_may_come_from_several_threads(rig):
    texts = [f"note-{number}" for number in range(8)]
    with ThreadPoolExecutor(4) as threads:
        results = threads.map(lambda text: attempt(rig.channel, message(text)), texts)
        assert set(results) == {SENT}
    assert sorted(body.strip() for body in rig.bodies()) == texts


def test_nothing_secret_is_logged_at_any_level(log, rig):
    result = attempt(rig.channel)
    assert result == SENT
    rig.channel.close()
    assert [line for line in log if any(secret in line for secret in (*rig.secrets, "127.0.0.1"))] == []


@pytest.mark.parametrize("kind", CHANNEL_TYPES)
def test_an_absent_destination_is_a_temporary_failure_that_names_no_address(kind, build, monkeypatch, tmp_path):
    port = free_port()
    keys = {
        "telegram": {"token": TOKEN, "chat_id": CHAT_ID, "api_url": f"http://127.0.0.1:{port}"},
        "ntfy": {"url": f"http://127.0.0.1:{port}/topic"},
        "matrix": {"homeserver": f"http://127.0.0.1:{port}", "token": "syt_a", "owner": "@ada:home.test"},
        "slack": {"bot_token": slack.BOT_TOKEN, "app_token": slack.APP_TOKEN, "api_url": f"http://127.0.0.1:{port}"},
        "discord": {"token": discord.TOKEN, "api_url": f"http://127.0.0.1:{port}"},
        "webhook": {"url": f"http://127.0.0.1:{port}/hook"},
        "apprise": {"url": f"mailto://127.0.0.1:{port}?from=a@home.test&to=b@home.test"},
    }
    with (tmp_path / "closed").open("w") as closed:
        monkeypatch.setattr(sys, "stdout", closed)
    result = attempt(paired(build(type=kind, **keys.get(kind, {})), "1"))
    assert result.status == SendStatus.TEMPORARY
    assert result.detail in ("could not connect", "no desktop is available", "standard output cannot be written")


def test_only_the_desktop_and_the_terminal_are_local(rig):
    assert rig.channel.local == (rig.channel.name in ("desktop", "terminal"))
