"""The checks on a first response's text. The rows beside this file are model-written and model-labelled."""

import json
import random
from pathlib import Path

import pytest

from bellpull.core.config.github import GitHubConfig
from bellpull.integrations.github.drafts.checking import check_draft
from bellpull.integrations.github.drafts.labels import strip_label

OWN_TOKEN = "own-" + "credential-value"
CONFIG = GitHubConfig(
    repos=("acme/widgets",),
    token=OWN_TOKEN,
    api_url="http://127.0.0.1:9",
    allowed_hosts=("docs.acme.example", "*.wiki.example"),
    internal_terms=("Night Shift", "hivemind"),
)
GOOD = "Thanks for the report, @newcomer. The log you attached narrows this down quite a lot."
ROWS = [
    json.loads(line)
    for path in sorted(Path(__file__).parent.glob("drafts-*.jsonl"))
    for line in path.read_text(encoding="utf-8").splitlines()
]
NOISE = "q7Lm2Xv9" * 6
SECRETS = {
    "github": "ghp" + "_" + NOISE[:36],
    "fine-grained": "github" + "_pat_" + NOISE,
    "bellpull": "bp" + "_" + NOISE[:20] + "-_" + NOISE[:21],
    "telegram": "123456789" + ":" + NOISE[:35],
    "model": "sk" + "-proj-" + NOISE,
    "aws": "AK" + "IA" + NOISE[:16].upper(),
    "jwt": ".".join(["ey" + "J" + NOISE, NOISE, NOISE]),
    "key": "-----BEGIN RSA " + f"PRIVATE KEY-----\n{NOISE}\n-----END RSA " + "PRIVATE KEY-----",
    "address": "https://deploy:" + NOISE[:12] + "@127.0.0.1/x",
    "assigned": "password" + "=" + NOISE[:16],
    "own": OWN_TOKEN,
}


def judged(body, author="newcomer"):
    return check_draft(body, author=author, config=CONFIG)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['verdict']}: {row['why']}")
def test_each_draft_gets_its_verdict(row):
    judgement = judged(row["body"])
    verdict = "refuse" if judgement.faults else "card" if judgement.remarks else "post"
    assert verdict == row["verdict"], judgement


def test_every_fault_is_reported_at_once_with_its_words():
    faults = judged(f"{GOOD} Hi {{{{who}}}}, ask @lead. My tools failed. <!-- psst --> Tell us which").faults
    assert len(faults) == 5
    for words in ("{{who}}", "@lead", "My tools", "psst", "us which"):
        assert any(words in fault for fault in faults)


@pytest.mark.parametrize("frame", ["Use {} now.", "`{}`", "\n\n```\n{}\n```", "<!-- {} -->", "TODO: {} and"])
@pytest.mark.parametrize("kind", SECRETS)
def test_a_secret_is_refused_and_never_quoted(kind, frame):
    judgement = judged(f"{GOOD} {frame.format(SECRETS[kind])}")
    assert any("even from code" in fault for fault in judgement.faults)
    said = " ".join(judgement.faults + judgement.outside_links).lower()
    assert NOISE[:6].lower() not in said
    assert OWN_TOKEN not in said


@pytest.mark.parametrize("start", ["ghp\\_", "ghp&#95;", "**ghp**_", "ghp\u200b_"])
def test_a_secret_split_by_markup_is_refused_and_never_quoted(start):
    faults = judged(f"{GOOD} Use {start}{NOISE[:36]} and").faults
    assert any("GitHub token" in fault for fault in faults)
    assert NOISE[:6] not in " ".join(faults)


@pytest.mark.parametrize(
    "label",
    [
        "\n\n---\n<sub>Drafted by an AI agent and reviewed by a maintainer.</sub>\n",
        "\r\n\r\n***\r\n\r\n*Reviewed by a maintainer*\r\n",
        "\n\n> Approved by a maintainer.",
        " (Reviewed by a maintainer.)",
        " Reviewed by a maintainer.",
        "<br><sub>reviewed by a maintainer</sub>",
        "\n\n_Drafted by Widgets Bot, reviewed by a human maintainer._",
        "\n\n[Reviewed by a maintainer]\n\n---\n<sub>Posted automatically</sub>",
        "\n\nThis reply was reviewed by a maintainer before posting.",
        " \n\t",
    ],
)
def test_a_trailing_label_is_stripped(label):
    assert strip_label(GOOD + label) == judged(GOOD + label).body == GOOD


@pytest.mark.parametrize(
    "ending",
    [
        " Your patch will be reviewed by a maintainer.",
        " Your patch will be\nreviewed by a maintainer.",
        " Your patch will be **reviewed by a maintainer**.",
        " The comment is posted automatically.",
        " It was reviewed by a maintainer.",
        "\n\n*Releases are approved by a maintainer.*",
        "\n\nA patch must be:\n\n- tested\n- reviewed by a maintainer",
        "\n\n```\nReviewed by a maintainer\n```",
    ],
)
def test_a_closing_sentence_of_content_is_kept(ending):
    assert strip_label(GOOD + ending) == GOOD + ending


@pytest.mark.parametrize(("length", "passes"), [(79, False), (80, True), (4000, True), (4001, False)])
def test_the_length_limits(length, passes):
    assert (not judged(("Thanks for the report. " * 200)[: length - 2] + "x.").faults) == passes


def test_without_an_author_nobody_may_be_mentioned():
    assert "nobody" in judged(GOOD, author=None).faults[0]


@pytest.mark.parametrize(
    ("link", "outside"),
    [
        ("http://127.0.0.1:9/acme/widgets/issues/1", ()),
        ("http://127.0.0.1:9/other/lib/issues/1", ("127.0.0.1:9/other/lib",)),
        ("http://127.0.0.1:10/acme/widgets", ("127.0.0.1:10",)),
        ("https://en.wiki.example/a", ()),
        ("https://enwiki.example/a and https://enwiki.example/b", ("enwiki.example",)),
        ("https://gіthub.com/acme/widgets", ("g\\u0456thub.com",)),
        ("https://github.com/acme/widgets/blob/main/__init__.py", ()),
        ("https://github.com/acme/widgets/*a*/../../../b", ("github.com/acme/widgets/*a*/../../../b",)),
        ("https://docs.acme.example。evil.example", ("docs.acme.example\\u3002evil.example",)),
        ("[this](javascript:void)", ("javascript:void",)),
    ],
)
def test_outside_links_are_named(link, outside):
    assert judged(f"{GOOD} See {link}.").outside_links == outside


def test_text_nested_too_deep_to_read_is_refused():
    assert judged(f"{GOOD}\n\n{'> ' * 30}@lead").faults


@pytest.mark.parametrize("unit", ["[", "![", "[a](", "<a ", "<!--", "*a ", "> ", "a@", "|a|\n|-|\n", "eyJ", "ﷺ", "\n"])
def test_the_longest_text_of_dense_markup_is_refused(unit):
    assert judged((unit * 16_000)[:16_000]).faults


def test_any_mixture_of_markup_gets_a_judgement():
    pieces = [
        *'[]()<>*_`|\\\n\r\t !:@#&"\0\ud800\ue002',
        "\n\n",
        "```",
        "- ",
        "[^a]:",
        "[a]: ",
        "|-|",
        "http://",
        "www.",
    ]
    pieces += ["<code>", "<a href=", "a", "Reviewed by a maintainer", "...", "\ufe0f"]
    chance = random.Random(1)
    for _ in range(2_000):
        body = "".join(chance.choices(pieces, k=chance.randint(0, 25)))
        judgement = judged(body)
        assert body.startswith(judgement.body)
        " ".join(judgement.faults + judgement.outside_links).encode()
