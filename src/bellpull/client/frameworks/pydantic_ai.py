"""Answers for the Pydantic AI tools that have `requires_approval=True` or raise `ApprovalRequired`."""

from typing import Any, Unpack

from pydantic_ai import DeferredToolRequests, DeferredToolResults, ModelResponse, RunContext, ToolApproved, ToolDenied
from pydantic_ai.capabilities import HandleDeferredToolCalls

from bellpull.client.approval import ApprovalOptions, ApprovalWait, ApprovedCall, ProposedCall
from bellpull.client.call_cards import NotApproved


def ask_owner(**options: Unpack[ApprovalOptions]) -> HandleDeferredToolCalls[Any]:
    """A capability that waits for the owner within the run. Other deferred calls are left to the program."""

    async def handle(context: RunContext[Any], requests: DeferredToolRequests) -> DeferredToolResults | None:
        if not requests.approvals:
            return None
        # Some models use the same call ids in every response. Its time tells those apart, and is saved with it.
        at = next(each for each in reversed(context.messages) if isinstance(each, ModelResponse)).timestamp
        calls = {
            each.tool_call_id: ProposedCall(
                each.tool_name, each.args_as_dict(), f"{at.timestamp()} {each.tool_call_id}"
            )
            for each in requests.approvals
        }
        answers = await ApprovalWait(options).ask_async(list(calls.values()))
        return requests.build_results(approvals=dict(zip(calls, map(_result, answers), strict=True)))

    return HandleDeferredToolCalls(handler=handle)


def _result(answer: ApprovedCall | NotApproved) -> ToolApproved | ToolDenied:
    if isinstance(answer, NotApproved):
        return ToolDenied(str(answer))
    return ToolApproved(override_args=answer.arguments if answer.is_edited else None)
