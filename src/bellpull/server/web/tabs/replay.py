"""The panel that replays last week's notices under other settings."""

import json
from typing import Any

from bellpull.core.errors import Invalid
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import FormResult, Tab
from bellpull.server.web.tabs.form_values import LABELS, labelled, setting_changes

TAB = Tab("replay", "")
_LABELS = LABELS | {
    "quiet_hours.start": "If quiet from",
    "quiet_hours.end": "If quiet until",
    "digest_slots": "If digests came at",
    "max_per_hour": "If at most, an hour",
    "max_urgent_per_hour": "If urgent at most",
    "merge_minutes": "If merged for",
}


@TAB.panel(every=30)
def what_if(request: PageRequest) -> dict[str, Any]:
    return {"labels": _LABELS}


@TAB.action()
def run(request: PageRequest) -> FormResult | str:
    changes = setting_changes(request)
    mark = json.dumps(changes, sort_keys=True)
    with labelled(_LABELS | {f"settings.{path}": label for path, label in _LABELS.items()}):
        if request.field("keep") == mark:
            request.call("notification_settings", **changes)
            return "These are now your settings."
        if request.field("keep"):
            raise Invalid("These are not the settings that were replayed.", "Nothing was saved. Replay them first.")
        result = request.read("replay", days=request.field("days"), settings=changes)
    most = max([1, *(day[side] for day in result["days"] for side in ("was", "would_be"))])
    return FormResult(request.render("replay/result.html", result=result, most=most, mark=mark if changes else None))
