"""What a first response may not give away about bellpull: its operations, and its App's key."""

import pytest

from bellpull.core.config.github import GitHubConfig
from bellpull.integrations.github.drafts.checking import check_draft
from bellpull.server.operations import OPERATIONS
from tests.integrations.github.proposals import WELCOME, propose, refusal
from tests.support.github import APP_ID, app_key, pem

NAMES = [operation.name for operation in OPERATIONS]
CONFIG = GitHubConfig(repos=("acme/widgets",), token="stand-in-token", api_url="http://127.0.0.1:9")
sqlite_only = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def named(sentence):
    return check_draft(f"{WELCOME}\n\n{sentence}", author="newcomer", config=CONFIG, operations=NAMES).operations


@pytest.mark.parametrize(
    "form",
    [
        "mcp__bellpull__{}",
        "`mcp_bellpull_{}`",
        "bellpull_{}",
        "bellpull__{}",
        "bellpull.{}",
        "`bellpull call {}`",
        "the `{}` tool",
    ],
)
def test_every_operation_is_known_with_a_prefix_or_as_a_tool(form):
    missed = [name for name in NAMES if name not in named(f"This went through {form.format(name)} today.")]
    assert missed == []


@pytest.mark.parametrize(
    "form",
    ["{} was used.", "See `{}()`.", "```\n{}(text)\n```", "_{}_ it is.", "- one\n- {}\n- two", "已通过{}通知。"],
)
def test_a_name_with_an_underscore_is_known_anywhere(form):
    missed = [name for name in NAMES if "_" in name and name not in named(form.format(name))]
    assert missed == []


@pytest.mark.parametrize("spelling", ["Notify_User", r"notify\_user", "notify&#95;user", "notify_**user**"])
def test_a_name_is_known_however_it_is_spelt(spelling):
    assert named(f"I will pass it on with {spelling}.") == ("notify_user",)


@pytest.mark.parametrize(
    "sentence",
    [
        "The status page notices that, as I recall, so remember to check in after the audit.",
        "Could you explain what triggers it? A brief chat may help us decide, or ask user groups.",
        "The weather tool in the examples shows the same.",
        "Run `npm audit`, then set `triggers` and call `replay()`.",
        "The hooks `on_check_in` and `create_tokenizer` run first.",
    ],
)
def test_ordinary_words_and_other_names_pass(sentence):
    assert named(sentence) == ()


@sqlite_only
def test_a_first_response_that_names_an_operation_goes_to_the_owner(connect, hub):
    world = connect()
    made = propose(world, "first_response", f"{WELCOME} The team has been told with `notify_user`.")
    assert made["state"] == "open"
    assert hub.writes == 0
    assert "names one of bellpull's own tools" in world.phone.texts[0]
    world.decide(made, "approve")
    assert hub.writes == 1


@sqlite_only
def test_a_line_of_the_key_file_is_refused(connect, hub, tmp_path, monkeypatch):
    key = pem(app_key())
    (tmp_path / "app.pem").write_text(key)
    world = connect(github={"token": None, "app_id": APP_ID, "private_key_file": "app.pem"})
    monkeypatch.setattr(hub, "clock", world.clock)
    error = refusal(world, "first_response", f"{WELCOME} Try `{key.splitlines()[5]}` there.")
    assert "GitHub credential" in error.message
