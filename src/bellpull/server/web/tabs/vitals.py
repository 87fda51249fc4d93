"""The panel that shows the health checks."""

from typing import Any

from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import Tab

TAB = Tab("vitals", "")


@TAB.panel(every=10)
def report(request: PageRequest) -> dict[str, Any]:
    return {"vitals": request.read("self_vitals")}
