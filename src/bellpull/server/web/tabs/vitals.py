"""How bellpull itself is faring."""

from typing import Any

from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import Tab

TAB = Tab("vitals", "")


@TAB.panel(every=10)
def report(visit: PageRequest) -> dict[str, Any]:
    return {"vitals": visit.look("self_vitals")}
