"""An OpenAI agent whose mail needs the owner's approval. If it is stopped, run it again with the same arguments.

pip install openai-agents
python examples/frameworks/with_openai_agents.py MODEL "Invite the team to lunch" 2h
"""

import asyncio
import sys
from pathlib import Path

from agents import Agent, Runner, RunState, function_tool

from bellpull.client.frameworks.openai_agents import ask_owner

SAVED = Path("unfinished-run.json")


def send_mail(to: str, text: str) -> str:
    """Send a mail."""
    print(f"To {to}: {text}")
    return "Sent."


async def main(model: str, task: str, wait: str) -> None:
    agent = Agent(name="Assistant", model=model, tools=[function_tool(send_mail, needs_approval=True)])
    result = await Runner.run(agent, await RunState.from_string(agent, SAVED.read_text()) if SAVED.exists() else task)
    while result.interruptions:
        state = result.to_state()
        SAVED.write_text(state.to_string())  # Before it holds any approval.
        result = await Runner.run(agent, await ask_owner(state, expires_at=wait))
        SAVED.unlink()
    print(result.final_output)


asyncio.run(main(*sys.argv[1:]))
