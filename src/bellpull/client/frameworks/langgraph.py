"""A middleware for LangChain's agents, which asks the owner just before each tool runs.

It does not answer interrupts. A checkpoint keeps an interrupt's answer, so a resumed graph would run the tool again
without asking anyone.
"""

import json
from collections.abc import Awaitable, Callable, Collection
from typing import Any, TypeAlias, Unpack

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage
from langgraph.types import Command

from bellpull.client.approval import ApprovalOptions, ApprovalWait, ApprovedCall, ProposedCall
from bellpull.client.call_cards import NotApproved

_Result: TypeAlias = ToolMessage | Command[Any]


def ask_owner(*, allow: Collection[str] = (), **options: Unpack[ApprovalOptions]) -> AgentMiddleware[Any, Any]:
    """Every tool needs the owner's approval, except those named in `allow`. List it after other middleware."""
    return OwnerApproval({allow} if isinstance(allow, str) else set(allow), options)


class OwnerApproval(AgentMiddleware[Any, Any]):  # type: ignore[misc, unused-ignore]  # It is Any without LangChain.
    def __init__(self, allowed: set[str], options: ApprovalOptions) -> None:
        self._allowed, self._options = allowed, options

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Result]) -> _Result:
        if request.tool_call["name"] in self._allowed:
            return handler(request)
        (answer,) = ApprovalWait(self._options).ask([_call(request)])
        if isinstance(answer, NotApproved):
            return _refusal(request, answer)
        return _telling_of_edit(handler(_as_approved(request, answer)), answer)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        if request.tool_call["name"] in self._allowed:
            return await handler(request)
        (answer,) = await ApprovalWait(self._options).ask_async([_call(request)])
        if isinstance(answer, NotApproved):
            return _refusal(request, answer)
        return _telling_of_edit(await handler(_as_approved(request, answer)), answer)


def _call(request: ToolCallRequest) -> ProposedCall:
    """A task keeps its id when the graph is resumed, and unlike a model's call id that is never used again."""
    call, running = request.tool_call, request.runtime.execution_info
    return ProposedCall(call["name"], call["args"], f"{running.task_id} {call['id']}" if running else None)


def _as_approved(request: ToolCallRequest, answer: ApprovedCall) -> ToolCallRequest:
    return request.override(tool_call={**request.tool_call, "args": answer.arguments})


def _refusal(request: ToolCallRequest, refusal: NotApproved) -> ToolMessage:
    call = request.tool_call
    return ToolMessage(f"This call was not run. {refusal}", tool_call_id=call["id"], name=call["name"], status="error")


def _telling_of_edit(result: _Result, answer: ApprovedCall) -> _Result:
    if answer.is_edited and isinstance(result, ToolMessage):
        note = f"The owner changed the arguments to: {json.dumps(answer.arguments, ensure_ascii=False)}"
        content = result.content
        result.content = (
            f"{content}\n\n{note}" if isinstance(content, str) else [*content, {"type": "text", "text": note}]
        )
    return result
