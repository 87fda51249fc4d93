"""What a back end is handed, made without a gateway."""

import threading
from typing import Literal

from pydantic import BaseModel

from bellpull.agent.backends.interface import AgentRequest
from bellpull.agent.turns.kinds import Prompt


class Judged(BaseModel):
    verdict: Literal["met", "not_met"]


def request_for(prompt="Hello", *, tools=(), call=None, url=None, token=None, **ask):
    return AgentRequest(Prompt("Be brief.", prompt, **ask), tools, call, url, token, threading.Event())
