"""A tab is a template, the panels that it places, and the actions that its forms post to."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from bellpull.core import limits
from bellpull.core.errors import BellpullError, Unavailable
from bellpull.server.web.request import PageRequest

Gather = Callable[[PageRequest], Mapping[str, Any]]


@dataclass(frozen=True)
class Panel:
    gather: Gather
    # Seconds between refreshes while the page is in view.
    every: int | None
    # It is fetched into a place of the page's choosing, and never refreshes.
    bare: bool


@dataclass(frozen=True)
class KeptForm:
    """An action's answer that stays in its form, such as a new token."""

    html: Markup


class FormError(Exception):
    """A refusal with more to show beneath it, such as the present version of what was being edited."""

    def __init__(self, error: BellpullError, html: Markup) -> None:
        self.error, self.html = error, html


@dataclass(frozen=True)
class GoTo:
    path: str


Answer = str | KeptForm | GoTo | None


@dataclass(frozen=True)
class FormAction:
    run: Callable[[PageRequest], Answer]
    most_bytes: int


@dataclass
class Tab:
    """Its page is `templates/NAME/page.html`, and each panel `templates/NAME/PANEL.html`."""

    name: str
    label: str
    panels: dict[str, Panel] = field(default_factory=dict)
    actions: dict[str, FormAction] = field(default_factory=dict)

    def panel(self, *, every: int | None = None, bare: bool = False) -> Callable[[Gather], Gather]:
        """Declare a function that gathers a panel's context. It is also served alone, at `/NAME/panels/PANEL`."""

        def declare(gather: Gather) -> Gather:
            self.panels[gather.__name__] = Panel(gather, every, bare)
            return gather

        return declare

    def action(self, *, most_bytes: int = limits.REQUEST_BYTES) -> Callable[[Callable[[PageRequest], Answer]], Any]:
        """Declare a function that `POST /NAME/ACTION` runs. A sentence that it returns is shown for a moment.

        Afterwards every panel on the page refreshes. If it raises, the message appears in the form, which keeps what
        was typed.
        """

        def declare(run: Callable[[PageRequest], Answer]) -> Any:
            self.actions[run.__name__] = FormAction(run, most_bytes)
            return run

        return declare

    def show(self, visit: PageRequest, name: str) -> tuple[Markup, str]:
        """A panel, and a mark that changes whenever it does."""
        panel = self.panels[name]
        try:
            body = visit.render(f"{self.name}/{name}.html", tab=self, **panel.gather(visit))
        except Unavailable:
            raise
        except BellpullError as error:
            body = visit.render("problem.html", error=error, more="")
        mark = hashlib.sha256(body.encode(errors="replace")).hexdigest()[:16]
        if panel.bare:
            return body, mark
        return visit.render("panel.html", tab=self, name=name, every=panel.every, body=body, mark=mark), mark

    def place(self, visit: PageRequest, name: str) -> Markup:
        return self.show(visit, name)[0]
