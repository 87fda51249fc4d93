"""What several runtimes' translations have in common."""

import hashlib
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from bellpull.connect.hooks.events import AgentQuestion, GiveAnswers, HookOutput, QuestionsAsked
from bellpull.connect.presence.processes import runtime_process

_TAIL_BYTES = 512 * 1024


def call_id(*parts: Any) -> str:
    """Matches a request with its tool's result, where a runtime gives the two no common id."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def without(given: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in given.items() if key not in keys}


def read_questions(questions: Sequence[Any]) -> list[AgentQuestion]:
    return [
        AgentQuestion(
            each["question"],
            [(option["label"], option.get("description") or "") for option in each.get("options") or ()],
            bool(each.get("multiSelect") or each.get("multiple")),
        )
        for each in questions
    ]


def answers_as_refusal(event: QuestionsAsked, reply: GiveAnswers) -> str:
    """For a runtime whose hooks can answer a question only by refusing the tool that asks it."""
    pairs = zip(event.questions, reply.answers, strict=True)
    lines = [f"{question.text}\nAnswer: {', '.join(answer)}" for question, answer in pairs]
    return "\n\n".join(["The user has answered through bellpull, so do not ask again.", *lines])


def printed(**fields: Any) -> HookOutput:
    return HookOutput(json.dumps(fields) + "\n")


def printed_for(event_name: str, **fields: Any) -> HookOutput:
    return printed(hookSpecificOutput={"hookEventName": event_name, **fields})


def latest_records(transcript: str | None) -> Iterator[dict[str, Any]]:
    """The last records of a file of JSON lines, newest first. There are none if it cannot be read."""
    lines = []
    with suppress(OSError), Path(transcript or "").open("rb") as file:
        file.seek(max(file.seek(0, 2) - _TAIL_BYTES, 0))
        lines = file.read().splitlines()
    for line in reversed(lines):
        with suppress(ValueError):  # The first may be cut, and the last half written.
            if isinstance(record := json.loads(line), dict):
                yield record


def error_message(text: str) -> str:
    """The sentence inside a provider's JSON error, which runtimes pass on whole."""
    with suppress(ValueError, KeyError, TypeError):
        return str(json.loads(text[text.index("{") : text.rindex("}") + 1])["error"]["message"])
    return text


def started_with(*options: str) -> bool:
    """Whether the runtime that started this hook has one of these options on its command line."""
    process = runtime_process(Path(sys.argv[-1]))  # A hook that asks this has its link file last.
    with suppress(psutil.Error):
        words = psutil.Process(int(process.partition(" ")[0])).cmdline() if process else []
        return any(word.partition("=")[0] in options for word in words)
    return False
