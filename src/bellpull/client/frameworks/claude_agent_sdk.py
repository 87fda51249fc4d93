"""Answers the Claude Agent SDK's permission requests."""

import json
import sys
from pathlib import Path
from typing import Unpack

from claude_agent_sdk import (
    CanUseTool,
    PermissionResult,
    PermissionResultAllow,
    PermissionResultDeny,
    ToolPermissionContext,
)

from bellpull.client.approval import ApprovalOptions, ApprovalWait, ProposedCall
from bellpull.client.call_cards import Json, NotApproved
from bellpull.core.errors import BellpullError


def ask_owner(**options: Unpack[ApprovalOptions]) -> CanUseTool:
    """A callback for `can_use_tool`. Calls that the SDK's own rules allow never reach it."""
    # After a restart the model repeats its call under a new id, so the card is found by the program and the call.
    program = json.dumps([str(Path.cwd()), *sys.argv[:1]])

    async def can_use_tool(name: str, arguments: Json, _context: ToolPermissionContext) -> PermissionResult:
        if name == "AskUserQuestion":  # It needs answers, which an approval does not give.
            return PermissionResultDeny(message="Nobody is here to answer. Use bellpull's ask_user, if you have it.")
        try:
            (answer,) = await ApprovalWait(options, program).ask_async([ProposedCall(name, arguments)])
        except BellpullError as error:
            return PermissionResultDeny(message=f"It needs the owner's approval, which could not be had: {error}")
        if isinstance(answer, NotApproved):
            return PermissionResultDeny(message=str(answer))
        return PermissionResultAllow(updated_input=answer.arguments)

    return can_use_tool
