"""Words a tool call for its card."""

import json

from bellpull.connect.hooks.card_text import MOST_CHARACTERS
from bellpull.connect.mcp.stdio import Json
from bellpull.core.errors import Invalid
from bellpull.core.json_input import require_storable
from bellpull.core.text.masking import cut_safely
from bellpull.decisions.models import as_text

ATTACHMENT = "arguments.json"
_PREVIEWED, _PREVIEW_CHARACTERS = 8, 120


def call_fields(server: str, tool: str, arguments: Json) -> Json:
    """The fields of a `confirm` that shows all the arguments: on the card if they fit, and otherwise attached."""
    try:
        # Sorted, since a model may repeat a call with its arguments in another order.
        ordered = json.loads(json.dumps(arguments, sort_keys=True, allow_nan=False))
    except ValueError:
        raise Invalid("The arguments hold a number that JSON does not have.", "Send it as a string.") from None
    text = as_text(ordered)
    fields = {"kind": "confirm", "target": server, "session": server, "summary": f"Call {tool} on {server}."}
    if len(text) <= MOST_CHARACTERS and _is_storable(arguments):
        return fields | {"payload": {"description": tool, "arguments": arguments}, "risk": "medium"}
    lines = [_on_one_line({name: ordered[name]}) for name in list(ordered)[:_PREVIEWED]]
    preview = "\n".join(cut_safely(line, _PREVIEW_CHARACTERS) for line in lines)
    return fields | {
        "payload": {
            "description": f"{tool}\n\n{preview}\n\nThis is only a part. All the arguments are in {ATTACHMENT}."
        },
        "attachments": [{"name": ATTACHMENT, "content": text.encode()}],
        # What the card leaves out may do anything, so approving takes a second confirmation.
        "risk": "high",
    }


def _on_one_line(argument: Json) -> str:
    return " ".join(line.strip() for line in as_text(argument).split("\n")[1:-1])


def _is_storable(arguments: Json) -> bool:
    try:
        require_storable({"payload": {"arguments": arguments}})
    except Invalid:
        return False
    return True
