import subprocess
import sys
import traceback

import pytest

from bellpull.channels.registry import build_channels
from bellpull.core.errors import Invalid
from tests.channels.sending import deliver, message

SECRET = "xyzzy"
HOOK = {"type": "webhook", "url": f"http://127.0.0.1:1/{SECRET}"}
BOT = {"type": "telegram", "token": f"1:{SECRET}", "chat_id": 5, "api_url": "http://127.0.0.1:1"}
NTFY = {**HOOK, "type": "ntfy"}
ENVIRON = {"TELEGRAM_BOT_TOKEN": f"1:{SECRET}", "TELEGRAM_CHAT_ID": "5"}


def names(entries, environ=None):
    return [channel.name for channel in build_channels(entries, environ or {})]


def test_channels_keep_their_order_and_are_named_after_their_type():
    entries = [HOOK, BOT, {**HOOK, "name": "pager"}, HOOK, HOOK]
    assert names(entries) == ["webhook", "telegram", "pager", "webhook-2", "webhook-3"]


def test_both_telegram_variables_make_a_channel_only_when_there_is_no_other():
    assert names([], ENVIRON) == ["telegram"]
    assert names([HOOK], ENVIRON) == ["webhook"]
    assert names([], {**ENVIRON, "TELEGRAM_CHAT_ID": ""}) == names([]) == []


@pytest.mark.parametrize("left_out", ["token", "chat_id"])
def test_the_variables_fill_in_only_what_an_entry_leaves_out(telegram, left_out):
    entry = dict(telegram.entry)
    variable = "TELEGRAM_BOT_TOKEN" if left_out == "token" else "TELEGRAM_CHAT_ID"
    (channel,) = build_channels([entry], {**ENVIRON, variable: str(entry.pop(left_out))})
    deliver(channel, message())
    channel.close()
    assert len(telegram.messages) == 1


BAD_URLS = ["", "127.0.0.1/", "ftp://127.0.0.1/", "http:///", "http://127.0.0.1:99999/", "http://127.0.0.1:port/"]
BAD_URLS += ["http://a..b/", "http://127.0.0.1/a b", "http://127.0.0.1/\n", "http://[::1/", "http://<host>/"]


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"url": SECRET}, "`type` is required"),
        ({"type": "Webhok"}, "did you mean `webhook`"),
        ({"type": f"https://{SECRET}"}, "Unknown `type`"),
        ({"type": [SECRET]}, "Unknown `type`"),
        ({"type": "webhook"}, "`url` is required"),
        ({**HOOK, "secrets": SECRET}, "Unknown key `secrets`; did you mean `secret`"),
        ({"type": "desktop", "url": SECRET}, "Unknown key `url`"),
        ({**HOOK, "name": "terminal"}, "`terminal` is taken"),
        ({**HOOK, "name": "local"}, "`local` is kept"),
        ({**HOOK, "name": f"http://{SECRET}"}, "`name`"),
        *(({**HOOK, "url": url + SECRET}, "`url`") for url in BAD_URLS),
        *(({**HOOK, "secret": secret}, "`secret`") for secret in ("", f"whsec_{SECRET}", f"whsec_{SECRET * 9}!", 5)),
        ({"type": "telegram"}, "TELEGRAM_BOT_TOKEN"),
        ({**BOT, "token": f"bot1:{SECRET}"}, "`token`"),
        ({**BOT, "token": f"1:{SECRET}/../x"}, "`token`"),
        *(({**BOT, "chat_id": chat}, "`chat_id`") for chat in (SECRET, True, 1.5, "")),
        ({**BOT, "api_url": SECRET}, "`api_url`"),
        ({**BOT, "receive": SECRET}, "`receive`"),
        ({**BOT, "members": [SECRET]}, "`members"),
        ({**NTFY, "url": "http://127.0.0.1:1"}, "`url` should end in the topic"),
        ({**NTFY, "topic": f"{SECRET}!"}, "`topic`"),
        ({**NTFY, "token": f"{SECRET}\nX: y"}, "`token`"),
        ({**NTFY, "user": SECRET}, "`password`"),
        ({**NTFY, "user": "a", "password": SECRET, "token": SECRET}, "not both"),
        ({"type": "apprise", "url": f"nosuchservice://{SECRET}"}, "`url`"),
        ({"type": "apprise", "url": f"json://127.0.0.1:1/{SECRET} json://127.0.0.1:2/"}, "one URL"),
        ({"type": "apprise", "url": f"json://127.0.0.1:1/{SECRET} nosuchservice://x"}, "one URL"),
    ],
)
def test_a_bad_entry_is_refused_by_number_and_key_without_its_value(entry, words):
    with pytest.raises(Invalid) as refusal:
        build_channels([{"type": "terminal"}, entry], {})
    assert str(refusal.value).startswith("Channel 2")
    assert words in str(refusal.value)
    assert SECRET not in "".join(traceback.format_exception(refusal.value))


def test_a_library_is_imported_only_for_a_channel_that_needs_it():
    program = (
        "import sys; from bellpull.channels.registry import *\n"
        f"build_channels([{HOOK}, {{'type': 'terminal'}}], {{}}); default_channel()\n"
        "print(sorted(sys.modules.keys() & {'apprise', 'desktop_notifier', 'markdown_it', 'standardwebhooks'}))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "['standardwebhooks']"


@pytest.mark.parametrize("kind", ["Webhook", "WEBHOOK", " webhook\u00a0", "ｗｅｂｈｏｏｋ"])
def test_a_type_is_read_however_it_is_typed(kind):
    assert names([{**HOOK, "type": kind}]) == ["webhook"]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Te\u0301le\u0301phone", "Téléphone"),
        ("e\u0301" * 40, "é" * 40),
        (" my\u00a0phone\t", "my phone"),
        ("फ़ोन", "फ़ोन"),
        # Release 0.1.0 stored these as they were typed.
        ("My  Phone ", "My  Phone "),
        ("\u1112\u1161\u11ab", "\u1112\u1161\u11ab"),
    ],
)
def test_a_name_is_tidied_unless_it_may_have_been_stored(typed, name):
    assert names([{**HOOK, "name": typed}]) == [name]


def test_spaces_around_a_pasted_value_are_dropped(sink):
    (channel,) = build_channels([{"type": "webhook", "url": f" {sink.url}\n"}], {})
    deliver(channel, message())
    channel.close()
    assert sink.requests[0].path == "/hook"
