"""Formats a prompt as text, and strips reasoning from a reply."""

import json
import re

from bellpull.agent.turns.kinds import Prompt
from bellpull.core.operations.json_schema import schema_of

# Some chat templates open the block themselves, so that only its end is seen, on a line of its own.
_REASONING = re.compile(r"\A\s*<(think|thinking|reasoning)>.*?(</\1>|\Z)|\A.*?^</think>$", re.DOTALL | re.MULTILINE)


def instructions_of(prompt: Prompt) -> str:
    if prompt.verdict is None:
        return prompt.instructions
    schema = json.dumps(schema_of(prompt.verdict), ensure_ascii=False)
    return f"{prompt.instructions}\n\nYour whole reply must be one JSON object that fits this schema: {schema}"


def as_one_text(prompt: Prompt, tool_instructions: str = "") -> str:
    """The whole prompt as a single message. The history is JSON, so that no line of it can pose as another."""
    earlier = [json.dumps({"said": said, "you_replied": reply}, ensure_ascii=False) for said, reply in prompt.history]
    history = "\n".join(["Earlier in this conversation, oldest first:", *earlier]) if earlier else ""
    parts = [
        instructions_of(prompt),
        tool_instructions,
        history,
        prompt.present,
        f"The message to act on now:\n{prompt.text}",
    ]
    return "\n\n".join(filter(None, parts))


def without_reasoning(said: str) -> str:
    return _REASONING.sub("", said)
