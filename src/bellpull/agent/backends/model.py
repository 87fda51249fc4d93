"""Runs the agent as a model. Pydantic AI is large and slow to import, so it is imported at the first turn."""

import difflib
import os
import re
from importlib.util import find_spec
from pkgutil import iter_modules

from bellpull.agent.backends.interface import AgentRequest, Backend, TokenUsage
from bellpull.core.config.agent import BackendConfig
from bellpull.core.errors import Invalid, missing_extra

# The providers that need a library other than OpenAI's, with Pydantic AI's extra for it.
_LIBRARIES = {
    "anthropic": ("anthropic", "anthropic"),
    "bedrock": ("boto3", "bedrock"),
    "claude_agent": ("claude_agent_sdk", "claude-agent"),
    "cohere": ("cohere", "cohere"),
    "google": ("google.genai", "google"),
    "google_cloud": ("google.genai", "google"),
    "groq": ("groq", "groq"),
    "huggingface": ("huggingface_hub", "huggingface"),
    "mistral": ("mistralai", "mistral"),
    "xai": ("xai_sdk", "xai"),
}
_FORMAT_HINT = 'Write `model` as provider:name, such as "anthropic:claude-haiku-4-5", or give `base_url` beside it.'


class ModelBackend(Backend):
    def __init__(self, config: BackendConfig) -> None:
        self._config = config
        self.usage = TokenUsage()
        self._name = config.model or ""
        # A custom address may lead to an agent with a shell, and `claude-agent` always runs one.
        redirected = self._name.startswith("openai") and os.environ.get("OPENAI_BASE_URL")
        may_have_shell = config.base_url or redirected or self._name.startswith("claude-agent:")
        self.plain = not may_have_shell if config.plain is None else config.plain

    def check(self) -> None:
        """Raises `Invalid` for a missing library or an unknown provider, going by the installed files alone."""
        package = find_spec("pydantic_ai")
        if package is None or not _installed("openai"):
            raise missing_extra("A model", "agent")
        if self._config.base_url:
            return
        provider, _, name = self._name.partition(":")
        if not name:
            raise Invalid(f"The model `{self._name}` lacks a provider or a name.", _FORMAT_HINT)
        folders = [f"{folder}/providers" for folder in package.submodule_search_locations or ()]
        known = [module.name for module in iter_modules(folders) if not module.name.startswith("_")]
        module = re.sub(r"/.*|-(chat|responses|interactions)$", "", provider).replace("-", "_")
        if module not in known or "_" in provider:
            near = difflib.get_close_matches(module.lower(), known, n=1)
            guess = f"; did you mean `{near[0].replace('_', '-')}`?" if near else "."
            raise Invalid(f"Unknown model provider `{provider}`{guess}", _FORMAT_HINT)
        if module in _LIBRARIES and not _installed(_LIBRARIES[module][0]):
            extra = _LIBRARIES[module][1]
            raise Invalid(f"`{provider}` models need a library.", f'Run: pip install "pydantic-ai-slim[{extra}]"')

    def run(self, request: AgentRequest) -> str:
        from bellpull.agent.backends.model_exchange import converse

        return converse(self._config, self.plain, request, self.usage)


def _installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:
        return False
