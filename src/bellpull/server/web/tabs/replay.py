"""The panel that replays last week's notices under other settings."""

import json
from typing import Any

from bellpull.core.errors import Invalid
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import FormResult, Tab
from bellpull.server.web.tabs.form_values import LABELS, setting_changes

TAB = Tab("replay", "")
_FIELDS = {
    "quiet_hours.start": "If quiet from",
    "quiet_hours.end": "If quiet until",
    "digest_slots": "If digests came at",
    "max_per_hour": "If the hourly cap were",
    "max_urgent_per_hour": "If the urgent cap were",
    "merge_minutes": "If merged for",
}


@TAB.panel()
def what_if(request: PageRequest) -> dict[str, Any]:
    return {"labels": _FIELDS}


@TAB.action(LABELS | _FIELDS)
def run(request: PageRequest) -> FormResult | str:
    """Replay or keep every value in the form, touched or not, since the settings may have changed under it."""
    values = setting_changes(request, {name: request.field(name).strip() for name in _FIELDS if name in request.form})
    mark = json.dumps(values, sort_keys=True)
    if request.field("keep") == mark:
        request.call("notification_settings", **values)
        return "These are now your settings."
    if request.field("keep"):
        raise Invalid("These are not the settings that were replayed.", "Nothing was saved. Replay them first.")
    result = request.read("replay", days=request.field("days"), settings=values)
    most = max([1, *(day[side] for day in result["days"] for side in ("as_set", "would_be"))])
    mark_to_keep = mark if request.touched().keys() & _FIELDS else None
    return FormResult(request.render("replay/result.html", result=result, most=most, mark=mark_to_keep), saved=False)
