import random
from datetime import timedelta

import httpx2
import pytest

from bellpull.core.interfaces.channel import SENT, SendResult, SendStatus
from tests.channels.sending import attempt, deliver, message
from tests.support.telegram import covered, refusal

PIECES = ["**", "*", "_", "~~", "`", "```", "```py", "\n", "\n\n", "> ", "# ", " ", " ", "😀", "word", "字", "\\"]
PIECES += ["[a](https://example.com)", "tg://x", "|a|b|\n|-|-|\n", "***both*** ", "long " * 200]


@pytest.fixture
def channel(build, telegram):
    return build(**telegram.entry)


def styled(sent):
    return [(entity["type"], covered(sent["text"], entity)) for entity in sent["entities"]]


@pytest.mark.parametrize("repeat", [False, True])
def test_markdown_becomes_entities_counted_in_utf16(channel, telegram, repeat):
    text = "😀 **bold `code`** _slant_ ~~gone~~\n> quoted\n> twice\n## Head\n```sh\nls 😀\n```"
    deliver(channel, message(text, "🔔 a_b"), repeat=repeat)
    (sent,) = telegram.messages
    assert sent["text"].endswith("🔔 a_b\n😀 bold code slant gone\nquoted\ntwice\nHead\nls 😀")
    assert styled(sent) == [
        *[("bold", "🔔 a_b"), ("bold", "bold "), ("code", "code"), ("italic", "slant"), ("strikethrough", "gone")],
        *[("blockquote", "quoted\ntwice"), ("bold", "Head"), ("pre", "ls 😀")],
    ]
    assert sent["entities"][-1]["language"] == "sh"


def test_a_code_block_goes_on_in_the_next_part(channel, telegram):
    parts = deliver(channel, message("```" + "\na line of the log" * 500))
    assert parts == 3
    assert [styled(sent) for sent in telegram.messages] == [[("pre", sent["text"])] for sent in telegram.messages]


def test_no_link_hides_its_target_or_acts_inside_the_app(channel, telegram):
    text = "[https://bank.test](https://other.test) [a](javascript:alert(1)) [b](tg://user?id=1) **tg**://settings"
    deliver(channel, message(text))
    (sent,) = telegram.messages
    assert sent["text"].startswith("https://bank.test (https://other.test) [a](javascript:alert(1)) [b](tg://user")
    assert styled(sent) == [("code", "tg://user?id=1)"), ("code", "tg://settings")]
    assert sent["link_preview_options"] == {"is_disabled": True}


def test_a_silent_message_makes_no_sound(channel, telegram):
    deliver(channel, message(silent=True))
    deliver(channel, message(urgent=True))
    assert [sent["disable_notification"] for sent in telegram.messages] == [True, False]


@pytest.mark.parametrize("seed", range(5))
def test_any_jumble_of_markup_is_accepted_at_the_first_try(channel, telegram, seed):
    generator = random.Random(seed)
    texts = ["".join(generator.choices(PIECES, k=generator.randint(1, 200))) for _ in range(30)]
    parts = sum(deliver(channel, message(text), repeat=True) for text in texts)
    assert len(telegram.sink.requests) == parts


def test_refused_entities_are_sent_again_as_plain_text(channel, telegram):
    telegram.fail_next(refusal(400, "Bad Request: ENTITIES_TOO_LONG"))
    result = attempt(channel, message("**Done**, see [this](https://example.com)"))
    assert result == SENT
    assert [(sent["text"], sent["entities"]) for sent in telegram.messages] == [
        ("Done, see this (https://example.com)", [])
    ]


def test_plain_text_is_tried_only_once(channel, telegram):
    telegram.fail_next(*[refusal(400, "Bad Request: can't parse entities")] * 5)
    result = attempt(channel, message("**Done**"))
    assert result.status == SendStatus.REJECTED
    assert len(telegram.sink.requests) == 2


def test_an_upgraded_group_is_followed_and_remembered(channel, telegram):
    telegram.migrated[str(telegram.chat_id)] = -1001
    telegram.chats.add("-1001")
    results = [attempt(channel), attempt(channel)]
    assert results == [SENT, SENT]
    assert [body["chat_id"] for body in telegram.sink.received] == [telegram.chat_id, -1001, -1001]


def test_a_chat_that_keeps_moving_is_given_up(channel, telegram):
    telegram.migrated.update({str(telegram.chat_id): -1, "-1": telegram.chat_id})
    result = attempt(channel)
    assert result.status == SendStatus.GONE
    assert len(telegram.sink.requests) == 2


def test_a_rate_limit_carries_telegrams_wait(channel, telegram):
    telegram.fail_next(refusal(429, "Too Many Requests: retry after 40", retry_after=40))
    result = attempt(channel)
    assert result.status == SendStatus.RATE_LIMITED
    assert result.wait == timedelta(seconds=40)


def test_a_wrong_token_chat_or_server_path_and_a_block_each_need_a_person(build, telegram):
    wrong = [{"token": "1:other"}, {"chat_id": 1}, {"api_url": f"{telegram.url}/v2"}, {}]
    telegram.blocked.add(str(telegram.chat_id))
    causes = ["bot token was refused", "chat was not found", "bot token or `api_url` is wrong", "bot was blocked"]
    results = [attempt(build(**telegram.entry | keys)) for keys in wrong]
    assert results == [SendResult(SendStatus.GONE, f"the {cause}") for cause in causes]


@pytest.mark.parametrize(
    ("code", "description", "expected"),
    [
        (403, "Forbidden: user is deactivated", SendStatus.GONE),
        (403, "Forbidden: bot was kicked from the group chat", SendStatus.GONE),
        (403, "Forbidden: bot is not a member of the channel chat", SendStatus.GONE),
        (403, "Forbidden: the group chat was deleted", SendStatus.GONE),
        (403, "Forbidden: bot can't initiate conversation with a user", SendStatus.GONE),
        (400, "Bad Request: not enough rights to send text messages to the chat", SendStatus.GONE),
        (400, "Bad Request: message is too long", SendStatus.REJECTED),
        (403, "Forbidden: for a reason invented next year", SendStatus.TEMPORARY),
        (409, "Conflict: terminated by other getUpdates request", SendStatus.TEMPORARY),
        (500, "Internal Server Error: chat not found", SendStatus.TEMPORARY),
    ],
)
def test_only_refusals_known_to_be_final_are_final(channel, telegram, code, description, expected):
    telegram.fail_next(refusal(code, description))
    result = attempt(channel)
    assert result.status == expected


@pytest.mark.parametrize(("given", "sent"), [("-100123", -100123), (-100123, -100123), ("@news", "@news")])
def test_a_chat_is_a_number_or_a_public_name(build, telegram, given, sent):
    telegram.chats.add(str(sent))
    deliver(build(**telegram.entry | {"chat_id": given, "api_url": f"{telegram.url}/", "receive": False}), message())
    assert telegram.messages[0]["chat_id"] == sent


@pytest.mark.parametrize(
    ("text", "spans", "fault"),
    [
        ("😀" * 2049, [], "too long"),
        (" \n", [], "empty"),
        ("😀a", [("bold", 1, 2)], "UTF-16"),
        ("abc", [("bold", 1, 3)], "outside"),
        ("abc", [("bold", 0, 2), ("italic", 1, 2)], "overlap"),
        ("abc", [("bold", 0, 3), ("code", 1, 1)], "nested"),
    ],
    ids=range(6),
)
def test_the_stand_in_refuses_what_the_api_forbids(telegram, text, spans, fault):
    entities = [{"type": kind, "offset": offset, "length": length} for kind, offset, length in spans]
    arguments = {"chat_id": telegram.chat_id, "text": text, "entities": entities}
    answer = httpx2.post(f"{telegram.url}/bot{telegram.token}/sendMessage", json=arguments, verify=False)
    assert fault in answer.json()["description"]
