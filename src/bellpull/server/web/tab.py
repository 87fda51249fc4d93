"""Declares a tab: its page, the panels that refresh on it, and the actions that its forms post to."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from bellpull.core import limits
from bellpull.core.errors import BellpullError, Unavailable
from bellpull.server.web.request import PageRequest

PanelContext = Callable[[PageRequest], Mapping[str, Any]]


@dataclass(frozen=True)
class Panel:
    context: PanelContext
    # Seconds between refreshes while the page is in view.
    every: int | None
    # It is rendered without the wrapper that refreshes it, for a template that fetches it on demand.
    bare: bool


@dataclass(frozen=True)
class FormResult:
    """HTML that an action leaves in its form, such as a new token."""

    html: Markup


class FormError(Exception):
    """A refusal with more to show beneath it, such as the present version of what was being edited."""

    def __init__(self, error: BellpullError, html: Markup) -> None:
        self.error, self.html = error, html


@dataclass(frozen=True)
class Redirect:
    path: str


Answer = str | FormResult | Redirect | None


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

    def panel(self, *, every: int | None = None, bare: bool = False) -> Callable[[PanelContext], PanelContext]:
        """Declare a function that gathers a panel's context. It is also served alone, at `/NAME/panels/PANEL`."""

        def declare(context: PanelContext) -> PanelContext:
            self.panels[context.__name__] = Panel(context, every, bare)
            return context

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

    def show(self, request: PageRequest, name: str) -> tuple[Markup, str]:
        """Render a panel. Returns its HTML, and a digest by which the browser can skip an unchanged one."""
        panel = self.panels[name]
        try:
            body = request.render(f"{self.name}/{name}.html", tab=self, **panel.context(request))
        except Unavailable:
            raise
        except BellpullError as error:
            body = request.render("problem.html", error=error, more="")
        mark = hashlib.sha256(body.encode(errors="replace")).hexdigest()[:16]
        if panel.bare:
            return body, mark
        return request.render("panel.html", tab=self, name=name, every=panel.every, body=body, mark=mark), mark

    def place(self, request: PageRequest, name: str) -> Markup:
        """Render a panel inside a page's template."""
        return self.show(request, name)[0]
