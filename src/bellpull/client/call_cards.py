"""Words a tool call for its card, and reads the owner's answer. `approve` and `bellpull gate` share this."""

import json
from typing import Any

from bellpull.core import limits
from bellpull.core.errors import Invalid
from bellpull.core.json_input import require_storable
from bellpull.core.text.display import readable_json
from bellpull.core.text.masking import cut_safely

Json = dict[str, Any]

ATTACHMENT = "arguments.json"
_PREVIEWED, _PREVIEW_CHARACTERS = 8, 120


class NotApproved(Exception):
    """The call must not run. The text says why, in words that a model can be given.

    `state` is the card's, such as `rejected` or `expired`, and `note` is the owner's.
    """

    def __init__(self, reason: str, state: str | None = None, note: str | None = None) -> None:
        super().__init__(reason + (f"\nTheir note: {note}" if note else ""))
        self.state, self.note = state, note


def sorted_json(arguments: Json) -> Json:
    """A copy in plain JSON types, in one order whichever they came in."""
    try:
        return dict(json.loads(json.dumps(arguments, sort_keys=True, allow_nan=False)))
    except (TypeError, ValueError) as error:
        raise Invalid(f"The arguments are not JSON: {error}.", "Give such a value as a string.") from None


def call_fields(tool: str, arguments: Json) -> Json:
    """The fields of a `confirm` that show all the arguments: on the card if they fit, and otherwise attached."""
    ordered = sorted_json(arguments)  # A model may repeat a call with its arguments in another order.
    text = readable_json(ordered)
    if len(text) <= limits.CARD_CHARACTERS and _is_storable(arguments):
        return {"kind": "confirm", "payload": {"description": tool, "arguments": arguments}, "risk": "medium"}
    lines = [_on_one_line({name: ordered[name]}) for name in list(ordered)[:_PREVIEWED]]
    preview = "\n".join(cut_safely(line, _PREVIEW_CHARACTERS) for line in lines)
    return {
        "kind": "confirm",
        "payload": {
            "description": f"{tool}\n\n{preview}\n\nThis is only a part. All the arguments are in {ATTACHMENT}."
        },
        "attachments": [{"name": ATTACHMENT, "content": text.encode()}],
        # What the card leaves out may do anything, so approving takes a second confirmation.
        "risk": "high",
    }


def edited_arguments(card: Json, payload: Json) -> Json | None:
    """The owner's arguments, or None if they approved `payload` as it stands. Raises `NotApproved` otherwise."""
    state = card["state"]
    if state == "rejected":
        raise NotApproved("The owner rejected it.", state, card["note"])
    if state == "approved" and card["payload"] == payload:
        return None
    if state != "edited":
        raise NotApproved(f"The request ended without an answer. {card['sentence']} Call again to ask anew.", state)
    version = card["result"]["payload"]
    # Words in place of the tool's name cannot be run, and are no yes to the original.
    if version["description"] != payload["description"] or "arguments" not in version:
        raise changed_to(version, card["note"])
    return dict(version["arguments"])


def changed_to(version: Json, note: str | None) -> NotApproved:
    """The refusal for an edit that cannot be run."""
    changed = json.dumps(version, ensure_ascii=False)
    return NotApproved(f"The owner did not allow it as it stands, and changed it to:\n{changed}", "edited", note)


def _on_one_line(argument: Json) -> str:
    return " ".join(line.strip() for line in readable_json(argument).split("\n")[1:-1])


def _is_storable(arguments: Json) -> bool:
    try:
        require_storable({"payload": {"arguments": arguments}})
    except Invalid:
        return False
    return True
