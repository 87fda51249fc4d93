"""Answers for the OpenAI Agents SDK's tools that have `needs_approval`."""

import json
from contextlib import suppress
from typing import Any, Unpack

from agents import RunState, ToolApprovalItem
from pydantic_core import to_jsonable_python

from bellpull.client.approval import ApprovalOptions, ApprovalWait, ApprovedCall, ProposedCall
from bellpull.client.call_cards import Json

# The fields of a call that say nothing about what it does.
_BOOKKEEPING = ("id", "call_id", "status", "provider_data")


async def ask_owner(state: RunState[Any, Any], **options: Unpack[ApprovalOptions]) -> RunState[Any, Any]:
    """Wait for the owner's answer to each interruption, and return the state to run next.

    The SDK cannot take an edit, so an edit is a refusal that tells the model the owner's version.
    """
    items = state.get_interruptions()
    answers = await ApprovalWait(options).ask_async([_call(item) for item in items])
    for item, answer in zip(items, answers, strict=True):
        if not isinstance(answer, ApprovedCall):
            state.reject(item, rejection_message=str(answer))
        elif answer.is_edited:
            state.reject(item, rejection_message=str(answer.as_refusal()))
        else:
            state.approve(item)
    return state


def _call(item: ToolApprovalItem) -> ProposedCall:
    raw = to_jsonable_python(item.raw_item, exclude_none=True)
    # Some models use the same call ids in every response, so the response's id is part of the key.
    key = json.dumps([item.call_id, raw.get("id"), raw.get("provider_data", {}).get("response_id")])
    return ProposedCall(item.qualified_name or raw["type"], _arguments(raw), key)


def _arguments(raw: Json) -> Json:
    """A function's arguments. Any other call, such as to a shell or a hosted MCP server, is shown whole."""
    with suppress(ValueError):
        if raw["type"] == "function_call" and isinstance(given := json.loads(raw["arguments"] or "{}"), dict):
            return given
    return {name: value for name, value in raw.items() if name not in _BOOKKEEPING}
