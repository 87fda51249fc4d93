"""What several runtimes' translations have in common."""

import hashlib
import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from bellpull.connect.hooks.events import AgentQuestion, GiveAnswers, HookOutput, QuestionsAsked
from bellpull.connect.presence.processes import runtime_process
from bellpull.connect.runtimes.hook_input import optional, read_record, required, required_list


def call_id(*parts: Any) -> str:
    """Matches a request with its tool's result, where a runtime gives the two no common id."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def without(given: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in given.items() if key not in keys}


def read_questions(given: dict[str, Any]) -> list[AgentQuestion]:
    return [
        AgentQuestion(
            required(each, "question"),
            _read_options(each) if each.get("options") else [],
            bool(each.get("multiSelect") or each.get("multiple")),
        )
        for each in required_list(given, "questions", dict)
    ]


def _read_options(question: dict[str, Any]) -> list[tuple[str, str]]:
    return [
        (required(each, "label"), optional(each, "description")) for each in required_list(question, "options", dict)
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


def error_message(text: str) -> str:
    """The sentence inside a provider's JSON error, which runtimes pass on whole."""
    match read_record(text[text.find("{") : text.rfind("}") + 1]):
        case {"error": {"message": str(message)}}:
            return message
    return text


def started_with(*options: str) -> bool:
    """Whether the runtime that started this hook has one of these options on its command line."""
    process = runtime_process(Path(sys.argv[-1]))  # A hook that asks this has its link file last.
    with suppress(psutil.Error):
        words = psutil.Process(int(process.partition(" ")[0])).cmdline() if process else []
        return any(word.partition("=")[0] in options for word in words)
    return False
