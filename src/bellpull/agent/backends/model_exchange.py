"""One turn's requests to a model and its tool calls, until it replies or a limit is reached.

Pydantic AI only sends each request. Its own agent loop would retry, run calls in parallel and check for updates.
"""

import asyncio
import json
from copy import deepcopy
from dataclasses import replace
from typing import Any

from pydantic import BaseModel
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelRequestRejectedError
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from bellpull.agent.backends.interface import AgentFailed, AgentRequest, TokenUsage
from bellpull.agent.backends.model_service import failure_of, open_model
from bellpull.agent.backends.toolbox import MORE_TOOLS, Toolbox
from bellpull.agent.backends.transcript import as_one_text, instructions_of, without_reasoning
from bellpull.agent.turns.executor import read_verdict
from bellpull.agent.turns.kinds import Prompt, as_data
from bellpull.core import failures
from bellpull.core.config.agent import BackendConfig
from bellpull.core.errors import BellpullError, Conflict, Forbidden
from bellpull.core.json_input import read_object
from bellpull.core.operations.json_schema import schema_of

MOST_REQUESTS = 12
MOST_CALLS = 40
RESULT_CHARACTERS = 24_000
_POLL_SECONDS = 0.05
# The turn's own time limit ends a slow request, and the runner's back-off does the retrying.
_SETTINGS = ModelSettings(max_retries=0, timeout=6 * 3600)


def converse(config: BackendConfig, plain: bool, request: AgentRequest, usage: TokenUsage) -> str:
    """The model's reply, whose tokens are added to `usage`. Raises `AgentFailed`, also as soon as the turn is over."""

    async def talk() -> str:
        async with open_model(config) as model:
            return await _Exchange(model, plain, request, config, usage).reply()

    async def until_over() -> str:
        talking = asyncio.create_task(talk())
        while not talking.done() and not request.over.is_set():
            await asyncio.wait([talking], timeout=_POLL_SECONDS)
        if not talking.done():
            raise AgentFailed("it was stopped")
        return talking.result()

    try:
        return asyncio.run(until_over())
    except AgentFailed:
        raise
    except Exception as error:  # noqa: BLE001 - the text of a library's error may hold the key, so none is logged
        raise failure_of(error, config) from None


def _aliases(config: BackendConfig) -> dict[str, str]:
    """Other names for tools: OpenClaw refuses a tool that is named like one of its own."""
    return {"ask_user": "bellpull_ask_user"} if (config.model or "").lower().startswith("openclaw") else {}


class _Exchange:
    def __init__(
        self, model: Model, plain: bool, request: AgentRequest, config: BackendConfig, usage: TokenUsage
    ) -> None:
        self._usage = usage
        self._aliases = _aliases(config)
        # Some services charge extra to cache a prompt, which pays only in a chat, since that has several requests.
        is_chat = request.prompt.usual_tools is not None
        self._settings = _SETTINGS | ModelSettings(max_tokens=config.max_output_tokens, cache=is_chat)
        self._model = model
        self._plain = plain
        self._request = request
        self._toolbox = Toolbox(request.tools, request.prompt.usual_tools)
        # The calls since the last one that may have changed something, and that one.
        self._made: list[tuple[str, dict[str, Any]]] = []
        self._tool_results: list[tuple[str, str]] = []

    async def reply(self) -> str:
        prompt = self._request.prompt
        if prompt.verdict and not self._request.tools:
            return await self._request_verdict(prompt, prompt.verdict)
        # A local model cannot call tools while a schema is enforced, so it is enforced only in a second request.
        text = await self._run_tool_loop(prompt)
        if prompt.verdict is None or not self._plain or read_verdict(text, prompt.verdict):
            return text
        # The first reply is left out, or an all-clear word in it might be copied into the verdict as a message.
        results = f"\n\n{as_data('results of your tool calls', self._tool_results)}" if self._tool_results else ""
        return await self._request_verdict(replace(prompt, text=prompt.text + results), prompt.verdict)

    def _first_messages(self, prompt: Prompt) -> list[ModelMessage]:
        if not self._plain:
            # A runtime has a system prompt and a history of its own, and some take only one user message.
            return [ModelRequest([UserPromptPart(as_one_text(prompt))])]
        messages: list[ModelMessage] = [ModelRequest([SystemPromptPart(instructions_of(prompt))])]
        for text, reply in prompt.history:
            # Several providers refuse an empty message.
            messages += [ModelRequest([UserPromptPart(text or "…")]), ModelResponse([TextPart(reply or "…")])]
        # The time comes last, so that all before it stays the same from turn to turn, and can be cached.
        latest = "\n\n".join(filter(None, [prompt.present, prompt.text or "…"]))
        return [*messages, ModelRequest([UserPromptPart(latest)])]

    async def _run_tool_loop(self, prompt: Prompt) -> str:
        messages, calls, stuck = self._first_messages(prompt), 0, False
        for _ in range(MOST_REQUESTS):
            parameters = ModelRequestParameters(function_tools=self._tool_definitions())
            response = await self._send(messages, parameters, must_reply=stuck)
            if not response.tool_calls:
                return _text_of(response)
            calls += len(response.tool_calls)
            if calls > MOST_CALLS or stuck:
                break
            stuck = all(_signature(call) in self._made for call in response.tool_calls)
            results = [await asyncio.to_thread(self._tool_return, call) for call in response.tool_calls]
            messages += [response, ModelRequest(results)]
        raise AgentFailed("the model kept calling tools and gave no reply")

    def _tool_definitions(self) -> list[ToolDefinition]:
        # In strict mode every argument must be given, and `notification_settings` would change them all.
        return [
            ToolDefinition(
                name=self._aliases.get(name, name), description=description, parameters_json_schema=schema, strict=False
            )
            for name, description, schema in self._toolbox.shown()
        ]

    async def _request_verdict(self, prompt: Prompt, verdict: type[BaseModel]) -> str:
        """Ask for the verdict, with the schema enforced if the service supports that. The prompt also states it."""
        messages = self._first_messages(prompt)
        if self._model.profile.get("supports_json_schema_output"):
            schema = OutputObjectDefinition(deepcopy(schema_of(verdict)), name="verdict")
            try:
                enforced = ModelRequestParameters(output_mode="native", output_object=schema)
                return _text_of(await self._send(messages, enforced))
            except ModelRequestRejectedError as error:
                if getattr(error, "status_code", 400) not in (400, 422):
                    raise
                failures.record("verdict_schema")
        return _text_of(await self._send(messages, ModelRequestParameters()))

    async def _send(
        self, messages: list[ModelMessage], parameters: ModelRequestParameters, *, must_reply: bool = False
    ) -> ModelResponse:
        if self._request.over.is_set():
            raise AgentFailed("it was stopped")
        settings = self._settings | ModelSettings(tool_choice="none") if must_reply else self._settings
        response = await model_request(
            self._model, messages, model_settings=settings, model_request_parameters=parameters, instrument=False
        )
        self._usage.input_tokens += response.usage.input_tokens
        self._usage.cached_tokens += response.usage.cache_read_tokens
        self._usage.output_tokens += response.usage.output_tokens
        return response

    def _tool_return(self, call: ToolCallPart) -> ToolReturnPart:
        try:
            result = self._call(call)
        except BellpullError as refusal:
            result = refusal.to_json()
        text = json.dumps(_without_blanks(result), ensure_ascii=False)
        if len(text) > RESULT_CHARACTERS:
            text = f"{text[:RESULT_CHARACTERS]}… [The result is cut here. Ask for less at a time.]"
        self._tool_results.append((call.tool_name, text))
        return ToolReturnPart(call.tool_name, text, call.tool_call_id)

    def _call(self, call: ToolCallPart) -> dict[str, Any]:
        if self._request.over.is_set():
            raise AgentFailed("it was stopped")
        name = next((name for name, alias in self._aliases.items() if alias == call.tool_name), call.tool_name)
        if not self._toolbox.has(name):
            raise Forbidden("You have no such tool, so nothing was done.", "Use one that you were given, or reply.")
        given = call.args or {}
        arguments = read_object(given, "The text of the arguments") if isinstance(given, str) else given
        if _signature(call) in self._made:
            raise Conflict("You have just made this call, so it was not made again.", "Go by its result, and reply.")
        self._made = [*(self._made if self._toolbox.only_reads(name, arguments) else ()), _signature(call)]
        return self._toolbox.open(arguments) if name == MORE_TOOLS else self._request.call(name, arguments)


def _signature(call: ToolCallPart) -> tuple[str, dict[str, Any]]:
    return call.tool_name, call.args_as_dict()


def _without_blanks(result: dict[str, Any]) -> dict[str, Any]:
    """Leave out the empty fields of each row of a list, which a model would only pay for."""

    def filled(row: Any) -> Any:
        return {key: value for key, value in row.items() if value not in (None, [], {})} if type(row) is dict else row

    return {key: list(map(filled, value)) if isinstance(value, list) else value for key, value in result.items()}


def _text_of(response: ModelResponse) -> str:
    text = without_reasoning(response.text or "").strip()
    if response.finish_reason == "content_filter":
        raise AgentFailed("the model's service withheld the reply")
    if response.finish_reason != "length":
        return text
    if not text:
        raise AgentFailed("the model ran out of tokens before it replied")
    return f"{text}…"
