"""A LangChain agent whose mail needs the owner's approval. If it is stopped, run it again with the same arguments.

pip install langchain langchain-openai langgraph-checkpoint-sqlite
python examples/frameworks/with_langgraph.py openai:MODEL "Invite the team to lunch" 2h
"""

import sys
from typing import Any

from langchain.agents import create_agent
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite import SqliteSaver

from bellpull.client.frameworks.langgraph import ask_owner


def send_mail(to: str, text: str) -> str:
    """Send a mail."""
    print(f"To {to}: {text}")
    return "Sent."


model, task, wait = sys.argv[1:]
with SqliteSaver.from_conn_string("checkpoints.db") as checkpointer:
    agent: Any = create_agent(model, [send_mail], middleware=[ask_owner(expires_at=wait)], checkpointer=checkpointer)
    config: RunnableConfig = {"configurable": {"thread_id": task}}
    is_unfinished = bool(agent.get_state(config).next)
    result = agent.invoke(None if is_unfinished else {"messages": [task]}, config, version="v2", durability="sync")
    print(result.value["messages"][-1].text)
