"""Opens the model that the configuration names, and describes its errors without secrets."""

import re
from functools import partial
from typing import Any

from pydantic_ai import exceptions
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider, infer_provider_class
from pydantic_ai.providers.gateway import gateway_provider

from bellpull.agent.backends.interface import AgentFailed, FailureReason
from bellpull.core.config.agent import BackendConfig

# Prefixes that are dropped from a name beside `base_url`. Others stay, since Ollama has names such as mistral:7b.
_PROVIDER_PREFIX = re.compile(r"^(openai|openai-chat|ollama|vllm|litellm|openrouter):")
_VARIABLE = re.compile(r"\b[A-Z][A-Z_]*_(?:KEY|TOKEN|URL|ENDPOINT|REGION)\b")
_THINK = ("<think>", "</think>")
_CAUSES: list[tuple[type[Exception], str]] = [
    (exceptions.ModelAuthenticationError, "refused the API key"),
    (exceptions.ModelQuotaExceededError, "says that the account's credit or quota is used up"),
    (exceptions.ModelRateLimitError, "is limiting the rate of requests"),
    (exceptions.ModelNotFoundError, "does not know that model, or that address"),
    (exceptions.ModelTimeoutError, "did not answer in time"),
    (exceptions.ModelConnectionError, "could not be reached"),
    (exceptions.ModelUnavailableError, "is unavailable"),
    (exceptions.ModelRequestRejectedError, "refused the request"),
    (exceptions.ContentFilterError, "withheld the reply"),
    (exceptions.UnexpectedModelBehavior, "answered with something other than a model's reply"),
    (exceptions.ModelAPIError, "failed"),
]


def open_model(config: BackendConfig) -> Model:
    """Open a model for one turn. It cannot be reused, since its connections belong to one event loop."""
    model = _model(config)
    if model.profile.get("thinking_tags", _THINK) == _THINK:
        # Set tags that no model writes. With <think>, the library would return unfinished reasoning as the reply.
        model.profile = model.profile | {"thinking_tags": ("<earlier-reasoning>", "</earlier-reasoning>")}
    return model


def _model(config: BackendConfig) -> Model:
    name, key = config.model or "", config.api_key.get_secret_value() if config.api_key else None
    if config.base_url is None:
        return infer_model(name, partial(_with_key, key) if key else infer_provider)

    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    url = str(config.base_url).rstrip("/").removesuffix("/chat/completions")
    # OpenAI insists on its newer name for the output limit, which several other servers ignore.
    newer = (config.base_url.host or "").endswith((".openai.com", ".azure.com"))
    profile = OpenAIModelProfile(supports_json_schema_output=True, openai_chat_supports_max_completion_tokens=newer)
    # This provider never sends OPENAI_API_KEY, which is for another service.
    service = OpenAICompatibleProvider("compatible", base_url=url, api_key=key, profile=profile)
    return OpenAIChatModel(_PROVIDER_PREFIX.sub("", name), provider=service)


def _with_key(key: str, provider: str) -> Provider[Any]:
    # A gateway's class is that of the provider behind it, which must not be sent the gateway's key.
    if provider.startswith("gateway/"):
        return gateway_provider(provider.removeprefix("gateway/"), api_key=key)
    return infer_provider_class(provider)(api_key=key)  # type: ignore[call-arg]


def failure_of(error: Exception, config: BackendConfig) -> AgentFailed:
    """Describe an error in bellpull's words. The service's own text may quote the key or the prompt."""
    # The library does not know llama.cpp's name for this error.
    overflows_llama = getattr(error, "provider_error_type", None) == "exceed_context_size_error"
    if overflows_llama or isinstance(error, exceptions.ModelContextWindowExceededError):
        return AgentFailed(
            "the model's service says that the prompt is too long for the model's context", FailureReason.CONTEXT
        )
    busy = isinstance(error, exceptions.ModelRateLimitError | exceptions.ModelOverloadedError)
    return AgentFailed(_cause_of(error, config), FailureReason.BUSY if busy else FailureReason.SERVICE)


def _cause_of(error: Exception, config: BackendConfig) -> str:
    status = getattr(error, "status_code", None)
    if status == 404 and config.base_url and "/v1" not in (config.base_url.path or ""):
        return "the model's service answered 404; `base_url` usually ends in /v1"
    for kind, words in _CAUSES:
        if isinstance(error, kind):
            return f"the model's service {words}" + (f" ({status})" if status else "")
    if isinstance(error, exceptions.UserError) and (variable := _VARIABLE.search(str(error))):
        return f"the variable {variable[0]} is not set for bellpull"
    if isinstance(error, ImportError):
        return "a library that the model's provider needs is not installed"
    return f"the model could not be used ({type(error).__name__})"
