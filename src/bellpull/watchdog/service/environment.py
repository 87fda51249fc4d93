"""The variables that the configuration relies on. A service has no shell, so they are kept for it in the home."""

import re
from collections.abc import Mapping
from pathlib import Path

from pydantic import TypeAdapter

from bellpull.core.config.loading import Config
from bellpull.core.errors import Invalid
from bellpull.core.home import Home

_ALWAYS = (
    rf"BELLPULL_({'|'.join(Config.model_fields)})(__.+)?|TELEGRAM_(BOT_TOKEN|CHAT_ID)|CALENDAR_ICS_URL"
    r"|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|REQUESTS_CA_BUNDLE|HF_ENDPOINT|TZ"
)
# Where a provider's variables do not all begin with its name.
_PREFIXES = {
    "google": "GOOGLE|GEMINI",
    "bedrock": "AWS",
    "huggingface": "HF",
    "cohere": "CO",
    "claude": "CLAUDE|ANTHROPIC",
    "azure": "AZURE|OPENAI",
    "gateway": "PYDANTIC_AI",
}


def saved_path(home: Home) -> Path:
    return home.path / "service-environment.json"


def read_saved(home: Home) -> dict[str, str]:
    try:
        return TypeAdapter(dict[str, str]).validate_json(saved_path(home).read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError):
        raise Invalid(
            f"{saved_path(home)} cannot be read as a JSON object of texts.",
            "Correct it, or delete it and run `bellpull service install` again.",
        ) from None


def relied_on(config: Config, environ: Mapping[str, str]) -> dict[str, str]:
    patterns = [_ALWAYS]
    if (database := config.server.database) and database.get_secret_value().startswith("postgres"):
        patterns.append("PG[A-Z]+")
    for agent in filter(None, [config.agent, config.agent and config.agent.strangers]):
        if agent.command:
            patterns += ["PATH|CLAUDE_CONFIG_DIR|CODEX_HOME|NODE_EXTRA_CA_CERTS", *map(re.escape, agent.env)]
        elif agent.model and not agent.base_url:
            provider = re.split(r"\W", agent.model)[0]
            patterns.append(f"({_PREFIXES.get(provider, provider)})_.+")
    wanted = re.compile("|".join(patterns), re.IGNORECASE)
    return {name: value for name, value in environ.items() if value and wanted.fullmatch(name)}
