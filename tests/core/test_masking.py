"""Masking finds secrets, leaves other text alone, and hides no command."""

import random
import re

import pytest

from bellpull.core.text.masking import MASK, cut_safely, mask
from tests.core.masking_cases import DISGUISES, GITHUB, HARMLESS, SECRETS, private_key


@pytest.mark.parametrize(("text", "secret"), SECRETS, ids=range(len(SECRETS)))
def test_the_secret_and_nothing_else_is_masked(text, secret):
    masked = mask(text.replace("§", secret))
    assert masked == text.replace("§", MASK)
    assert mask(masked) == masked


@pytest.mark.parametrize("text", HARMLESS, ids=range(len(HARMLESS)))
def test_text_without_a_secret_is_unchanged(text):
    assert mask(text) == text


@pytest.mark.parametrize(("command", "readable"), DISGUISES, ids=range(len(DISGUISES)))
def test_a_command_cannot_hide_behind_a_mask(command, readable):
    assert readable in mask(command)


def test_a_quoted_password_keeps_only_its_shell_operators():
    assert mask("PASSWORD='Tr0ub4dor&3x;Z9' make") == f"PASSWORD='{MASK}&{MASK};{MASK}' make"


@pytest.mark.parametrize("label", ["", "RSA ", "OPENSSH ", "ENCRYPTED "])
@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\\n", " ", "\n│ ", "\n│   ", "\n> "])
@pytest.mark.parametrize(("size", "width"), [(48, 64), (121, 64), (399, 70), (1190, 64)])
def test_a_private_key_is_masked_however_its_lines_are_joined(label, line_break, size, width):
    lines = private_key(label, size, width)
    assert mask(line_break.join(lines)) == line_break.join([lines[0], MASK, lines[-1]])


def test_a_private_key_is_masked_when_either_end_is_cut_off():
    lines = private_key()
    assert mask("\n".join(lines[:5])) == f"{lines[0]}\n{MASK}"
    assert mask("\n".join(lines[-5:])) == f"{MASK}\n{lines[-1]}"


def test_a_cut_never_leaves_part_of_a_secret():
    text = f"push postgres://app:swordfish@db/shop with {GITHUB} and wait"
    leaving = [mask(cut_safely(text, most)) for most in range(2, len(text) + 1)]
    assert [each for each in leaving if "app:s" in each or GITHUB[:5] in each] == []


def test_a_cut_keeps_a_whole_secret_for_the_page():
    assert cut_safely("PASSWORD=hunter2 make the release", 22) == "PASSWORD=hunter2 make…"


def test_no_mixture_of_labels_and_syntax_loses_an_operator():
    labels = ["TOKEN=", "--password ", "Authorization: Bearer ", "https://u:", "mysql -p", "curl -u a:", GITHUB]
    pieces = [*labels, *"'\"`;|&<>()@ \n", "$(", "aB3dE5", "reboot"]
    chance = random.Random(5)
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=10))
        assert re.findall(r"[;|&<>()`\n]", mask(text)) == re.findall(r"[;|&<>()`\n]", text), text


def test_plain_words_skip_only_searches_that_would_find_nothing(monkeypatch):
    chance = random.Random(1)
    words = ["password", "token", "api_key", "Bearer", "authorization,", "basic", "AKIA", "sshpass", "p", "cookie"]
    words += ["hunter2", "x9Kq2mZ7", "x9Kq2mZ7x9Kq2mZ", "x9Kq2mZ7x9Kq2mZ7", "sk_live_1", "SG.a", "123456", ",", "\n"]
    texts = [" ".join(chance.choices(words, k=chance.randint(1, 5))) for _ in range(3000)]
    quick = list(map(mask, texts))
    monkeypatch.setattr("bellpull.core.text.masking._MORE_THAN_WORDS", re.compile(""))
    assert list(map(mask, texts)) == quick
    assert quick != texts
