"""A Pydantic AI agent whose mail needs the owner's approval. If it is stopped, run it again with the same arguments.

pip install "pydantic-ai-slim[openai]"
python examples/frameworks/with_pydantic_ai.py openai:MODEL "Invite the team to lunch" 2h
"""

import asyncio
import sys
from pathlib import Path

from pydantic_ai import Agent, ModelMessagesTypeAdapter, Tool

from bellpull.client.frameworks.pydantic_ai import ask_owner

SAVED = Path("unfinished-run.json")


def send_mail(to: str, text: str) -> str:
    """Send a mail."""
    print(f"To {to}: {text}")
    return "Sent."


async def main(model: str, task: str, wait: str) -> None:
    agent = Agent(model, tools=[Tool(send_mail, requires_approval=True)], capabilities=[ask_owner(expires_at=wait)])
    history = ModelMessagesTypeAdapter.validate_json(SAVED.read_bytes()) if SAVED.exists() else None
    async with agent.iter(None if history else task, message_history=history) as run:
        async for step in run:
            if Agent.is_call_tools_node(step):
                SAVED.write_bytes(run.all_messages_json())
            elif Agent.is_model_request_node(step) or Agent.is_end_node(step):
                SAVED.unlink(missing_ok=True)  # Its calls are done.
    print(run.result and run.result.output)


asyncio.run(main(*sys.argv[1:]))
