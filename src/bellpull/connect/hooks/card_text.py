"""Words a runtime's request for a card, and reads the owner's answer to a question."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bellpull.connect.hooks.events import AgentQuestion, OwnerRequest, PermissionRequested, PlanProposed, QuestionsAsked
from bellpull.connect.hooks.sessions import one_line, shorten, storable
from bellpull.core import limits

_MOST_OPTIONS = 10


def confirm_fields(event: PermissionRequested | PlanProposed, project: str) -> dict[str, Any]:
    """The fields of a `confirm`. What is too long for the card is attached whole."""
    # The runtime chose to ask, so the card must not call the risk low.
    runtime, files, risk = event.session.runtime, {}, "medium"
    if isinstance(event, PlanProposed):
        text, name, summary = _in_full(event.plan), "plan.md", f"{runtime} has a plan for {project}."
    else:
        text, name = describe(event), "request.txt"
        summary = shorten(event.reason, 300) or f"{runtime} asks for permission in {project}."
        files = {"change.diff": _in_full(event.diff.text)} if event.diff else {}
    if len(text) + 2 * text.count("\n") > limits.CARD_CHARACTERS:
        files[name] = text
        text = f"{shorten(text, limits.CARD_CHARACTERS // 3)}\n\nThis is only the start. All of it is in {name}."
        # The end of a command may do anything, so approving one unseen takes a second confirmation.
        risk = "high" if isinstance(event, PermissionRequested) else risk
    attachments = [{"name": name, "content": content.encode()} for name, content in files.items() if content]
    fields = {"kind": "confirm", "target": project, "payload": {"description": text}, "summary": summary, "risk": risk}
    return fields | ({"attachments": attachments} if attachments else {})


def _in_full(text: str) -> str:
    """Like `storable`, but colour codes are spelled out instead of dropped."""
    return storable(text.replace("\x1b", "\\x1b"))


def describe(event: PermissionRequested) -> str:
    """The command or the files first, for a lock screen. Then all else, such that no value can imitate a field."""
    tool, given = event.use
    fields = [("tool", tool), ("folder", event.folder), *given.items()]
    if event.diff:
        paths = (Path(path) for path in event.diff.paths)
        root = event.session.folder or event.folder
        first = "Change " + ", ".join(
            str(each.relative_to(root) if each.is_relative_to(root) else each) for each in paths
        )
    elif isinstance(given.get("command"), str):
        first = given["command"]
        fields.remove(("command", first))
    else:
        first = f"Use {tool}"
    opening = first.replace("\n", "\n  ") if _shows_plainly(first) else f"(JSON) {_as_json(first)}"
    return "\n".join([opening, "", *(line for name, value in fields for line in _field(name, value))])


def _field(name: str, value: Any) -> Iterator[str]:
    name = name if name.isidentifier() else _as_json(name)
    if not (isinstance(value, str) and _shows_plainly(value)):
        yield f"{name} (JSON): {_as_json(value)}"
    elif "\n" not in value:
        yield f"{name}: {value}"
    else:
        yield f"{name}:"
        yield from (f"  {line}" for line in value.split("\n"))


def _shows_plainly(text: str) -> bool:
    lines = text.split("\n")
    return any(lines) and all(line == line.rstrip() and line.replace("\t", "").isprintable() for line in lines)


def _as_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text.translate({ord(each): json.dumps(each)[1:-1] for each in set(text) if not each.isprintable()})


def question_fields(question: AgentQuestion, place: str) -> dict[str, Any]:
    """The fields of an `ask_user`. `place` says which session asks, and which of its questions this is."""
    buttons = _buttons(question)
    listed = [
        f"{label}: {meaning}" if meaning else label
        for label, meaning in question.options
        if meaning or label not in buttons.values()
    ]
    several = "To choose several, write their numbers, such as: 1, 2" if question.allows_several and buttons else ""
    blocks = [question.text, "\n".join(listed), several, f"({place})"]
    return {"question": shorten("\n\n".join(filter(None, blocks)), limits.CARD_CHARACTERS), "options": list(buttons)}


def chosen(question: AgentQuestion, choice: str) -> list[str]:
    """The labels that the owner's answer names, or else its own words."""
    buttons = _buttons(question)
    if choice in buttons:
        return [buttons[choice]]
    numbered = {str(number): label for number, label in enumerate(buttons.values(), start=1)}
    words = choice.replace(",", " ").split()
    if question.allows_several and words and all(word in numbered for word in words):
        return [numbered[word] for word in dict.fromkeys(words)]
    return [choice]


def _buttons(question: AgentQuestion) -> dict[str, str]:
    """The options as a card can hold them, each with its label in the runtime."""
    distinct = {one_line(label, limits.LABEL_CHARACTERS).casefold(): label for label, _ in question.options}
    labels = [label for shown, label in distinct.items() if shown][:_MOST_OPTIONS]
    return {one_line(label, limits.LABEL_CHARACTERS): label for label in labels}


def waiting_text(event: OwnerRequest) -> str:
    """What "needs you" says when the request has no card."""
    match event:
        case QuestionsAsked():
            matter = "\n".join(question.text for question in event.questions)
        case PermissionRequested():
            matter = describe(event).partition("\n\n")[0]
        case _:
            matter = "It has a plan."
    return f"{shorten(matter, 400)}\n\n{event.session.runtime} waits for your answer at the terminal."
