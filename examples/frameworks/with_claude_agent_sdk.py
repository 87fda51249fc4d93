"""A Claude agent whose mail needs the owner's approval. If it is stopped, run it again with the same arguments.

pip install claude-agent-sdk
python examples/frameworks/with_claude_agent_sdk.py MODEL "Invite the team to lunch" 2h
"""

import asyncio
import sys
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, ResultMessage, create_sdk_mcp_server, tool

from bellpull.client.frameworks.claude_agent_sdk import ask_owner


async def send_mail(mail: dict[str, str]) -> dict[str, Any]:
    print(f"To {mail['to']}: {mail['text']}")
    return {"content": [{"type": "text", "text": "Sent."}]}


async def main(model: str, task: str, wait: str) -> None:
    mail = create_sdk_mcp_server("mail", tools=[tool("send_mail", "Send a mail.", {"to": str, "text": str})(send_mail)])
    options = ClaudeAgentOptions(
        model=model,
        tools=[],
        mcp_servers={"mail": mail},
        permission_mode="default",
        can_use_tool=ask_owner(expires_at=wait),
    )
    async with ClaudeSDKClient(options) as claude:
        await claude.query(task)
        async for message in claude.receive_response():
            if isinstance(message, ResultMessage):
                print(message.result)


asyncio.run(main(*sys.argv[1:]))
