"""`[agent]`: what is refused, and which agent may read strangers' text."""

import subprocess
import sys

import pytest

from bellpull.agent.backends.configured import check_agents, configured_agents
from bellpull.agent.turns.kinds import Audience
from bellpull.core.config.loading import parse_config
from bellpull.core.errors import Invalid
from bellpull.core.home import Home

HOSTED = 'model = "anthropic:claude-haiku-4-5"'
LOCAL = 'model = "qwen3:8b"\nbase_url = "http://127.0.0.1:1/v1"'


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)

    def read(keys):
        config = parse_config(f"[agent]\n{keys}", Home(tmp_path)).agent
        check_agents(config, tmp_path)
        return config

    return read


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("", "exactly one of"),
        ("command = []", "exactly one of"),
        (f'{HOSTED}\ncommand = "cat"', "exactly one of"),
        (f"{HOSTED}\n[agent.strangers]", "`agent.strangers`: give exactly one of"),
        (f"{HOSTED}\ntimeout_seconds = 0", "timeout_seconds"),
        (f'{HOSTED}\napi_key = "sk-secret…"', "copy it again"),
        (f'{HOSTED}\nenv = ["A"]', "`env` goes only with `command`"),
        ('model = "m"\nbase_url = "localhost:11434"', "base_url"),
        ('model = "gpt-5"', "lacks a provider"),
        ('model = "antropic:claude"', "did you mean `anthropic`"),
        ('model = "qwen3:8b"', "or give `base_url`"),
        ('command = "cat"\napi_key = "sk-secret"', "`api_key` goes only with `model`"),
        ('command = "cat"\nplain = true', "never `plain`"),
        ('command = "cat | tee"', "no shell runs it"),
        ('command = "KEY=sk-secret cat"', "no shell runs it"),
        ('command = "cat \'sk-secret"', "not closed"),
        ('command = ["cat", "\\u0000"]', "NUL"),
        ('command = ["cat --key sk-secret"]', "each word by itself"),
        ('command = "no-such-agent --key sk-secret"', "`no-such-agent` was not found"),
        (f'{HOSTED}\n[agent.strangers]\ncommand = "no-such-agent"', "`no-such-agent` was not found"),
        ('command = "cat"\nfolder = "nowhere"', "nowhere does not exist"),
        ('command = "cat"\nenv = ["KEY=sk-secret"]', "only the names"),
        ('command = "cat"\nenv = ["bellpull_home"]', "never given"),
        ('command = "cat"\nenv = ["GH_TOKEN"]', "never given"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(read, keys, cause):
    with pytest.raises(Invalid) as refused:
        read(keys)
    assert cause in str(refused.value)
    assert "sk-secret" not in str(refused.value)


@pytest.mark.parametrize(
    ("missing", "model", "install"),
    [("pydantic_ai", "openai:m", '".[agent]"'), ("groq", "groq:m", '"pydantic-ai-slim[groq]"')],
)
def test_a_missing_library_is_named_with_its_install_command(read, monkeypatch, missing, model, install):
    monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(Invalid) as refused:
        read(f'model = "{model}"')
    assert f"pip install {install}" in refused.value.hint


@pytest.mark.parametrize("provider", ["openai", "openai-chat", "azure-responses", "gateway/openai", "github-copilot"])
def test_providers_are_known_by_the_names_that_pydantic_ai_gives_them(read, provider):
    assert read(f'model = "{provider}:m"').model == f"{provider}:m"


def test_a_command_may_be_written_as_one_line(read, monkeypatch):
    assert read("""command = "cat -n 'a | b' c\\\\ d" """).command == ("cat", "-n", "a | b", "c d")
    for written in ("cat -v", '["cat", "-v"]'):
        monkeypatch.setenv("BELLPULL_AGENT__COMMAND", written)
        assert read("").command == ("cat", "-v")


@pytest.mark.parametrize(
    ("keys", "plain"),
    [
        (HOSTED, True),
        (f"{HOSTED}\nplain = false", False),
        (LOCAL, False),
        (f"{LOCAL}\nplain = true", True),
        ('command = "cat"', False),
    ],
)
def test_only_a_plain_model_is_given_strangers_text_by_default(read, tmp_path, keys, plain):
    agents = configured_agents(read(keys), tmp_path)
    assert agents.owners
    assert agents.serving(Audience.STRANGERS) is (agents.owners if plain else None)


def test_a_model_that_a_variable_sends_elsewhere_is_not_plain(read, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    assert not configured_agents(read('model = "openai:m"'), tmp_path).owners.plain


def test_the_strangers_agent_gets_their_text_and_nothing_of_the_owners(read, tmp_path):
    agents = configured_agents(read('timeout_seconds = 20\n[agent.strangers]\ncommand = "cat"'), tmp_path)
    assert agents.serving(Audience.STRANGERS) is not None
    assert agents.serving(Audience.PLAIN) is None
    assert agents.serving(Audience.OWNERS) is None
    assert agents.seconds == 20


def test_checking_a_model_imports_no_model_library():
    program = (
        "import sys; from bellpull.agent.backends.configured import *;"
        "check_agents(AgentConfig(model='anthropic:m'), Path());"
        "print(sorted({'pydantic_ai', 'openai', 'anthropic'} & sys.modules.keys()))"
    )
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.strip() == "[]"


def test_a_missing_program_stops_the_server_but_no_short_command(installation):
    installation.configure(tables={"agent": {"command": "no-such-agent -p"}})
    output = installation.output("token", "create", "ci")
    assert output.startswith("bp_")
    process = installation.run("serve", "--port", "0")
    assert "`no-such-agent` was not found" in process.stderr
