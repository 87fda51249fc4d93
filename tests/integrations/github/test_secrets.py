"""A card is masked on its way to the owner, and a post is not."""

import pytest

from tests.integrations.github.proposals import WELCOME, propose, refusal, state
from tests.integrations.github.test_drafts import SECRETS, judged

DOUBTFUL = ["mysql -u root -phunter2", "deploy --password S3cretpw", "curl -u bob:Tr0ub4dor", "DB_PASSWORD=hunter2"]


@pytest.mark.parametrize("kind", ["comment", "close"])
@pytest.mark.parametrize("secret", ["github", "address", "key"])
def test_a_comment_with_a_secret_is_refused_without_quoting_it(connect, kind, secret):
    refused = refusal(connect(), kind, f"It fails with {SECRETS[secret]} set.")
    assert refused.code == "checks_failed"
    assert SECRETS[secret] not in refused.message


@pytest.mark.parametrize("command", DOUBTFUL)
def test_what_a_channel_would_mask_needs_the_owner(command):
    assert judged(f"{WELCOME} I ran `{command}` here.").remarks == ["It may hold a password or key."]


@pytest.mark.parametrize("example", ["postgres://user:password@localhost/db", "API_TOKEN=your_token_here", "pw •••"])
def test_an_evident_example_does_not(example):
    assert judged(f"{WELCOME} Try `{example}` there.").remarks == []


@pytest.mark.parametrize("kind", ["first_response", "comment", "close"])
def test_a_masked_card_says_that_the_post_will_not_be(connect, hub, kind):
    world = connect()
    card = propose(world, kind, f"{WELCOME} I ran `{DOUBTFUL[0]}` here.")
    assert state(world, card) == "open"
    assert "It will be posted unmasked." in world.phone.texts[-1]
    assert hub.posted(1) == []


def test_a_card_with_nothing_masked_does_not(connect):
    world = connect()
    propose(world, "comment")
    assert "unmasked" not in world.phone.texts[-1]
