"""Declares a tab: its page, the panels that refresh on it, and the actions that its forms post to."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from bellpull.core import limits
from bellpull.core.errors import BellpullError, Unavailable
from bellpull.server.web.refusals import for_the_form
from bellpull.server.web.request import PageRequest

PanelContext = Callable[[PageRequest], Mapping[str, Any]]


@dataclass(frozen=True)
class Panel:
    context: PanelContext
    # Seconds between refreshes while the page is in view.
    every: int
    # It is rendered without the wrapper that refreshes it, for a template that fetches it on demand.
    bare: bool


@dataclass(frozen=True)
class FormResult:
    """HTML that an action leaves in its form, such as a new token. Unless it is `saved`, what was typed stays too."""

    html: Markup
    saved: bool = True


@dataclass(frozen=True)
class Undoable:
    """A sentence with an Undo button, which posts `values` to the action at `path`."""

    sentence: str
    path: str
    values: Mapping[str, str]


@dataclass(frozen=True)
class Redirect:
    path: str


Answer = str | Undoable | FormResult | Redirect | None
Action = Callable[[PageRequest], Answer]


def ask_first(request: PageRequest, effects: Sequence[str], button: str) -> FormResult | None:
    """What a change would do, with a button to go ahead. None if there is nothing to say, or once it is pressed."""
    posted = _digest(ascii(sorted((name, request.field(name)) for name in request.form if name != "confirmed")))
    if not effects or request.field("confirmed") == posted:
        return None
    return FormResult(request.render("confirm.html", effects=effects, button=button, posted=posted), saved=False)


@dataclass(frozen=True)
class FormAction:
    action: Action
    labels: Mapping[str, str]
    most_bytes: int

    def run(self, request: PageRequest) -> Answer:
        try:
            return self.action(request)
        except BellpullError as error:
            raise for_the_form(error, request, self.labels) from None


@dataclass
class Tab:
    """Its page is `templates/NAME/page.html`, and each panel `templates/NAME/PANEL.html`."""

    name: str
    label: str
    panels: dict[str, Panel] = field(default_factory=dict)
    actions: dict[str, FormAction] = field(default_factory=dict)

    def panel(self, *, every: int = 30, bare: bool = False) -> Callable[[PanelContext], PanelContext]:
        """Declare a function that gathers a panel's context. It is also served alone, at `/NAME/panels/PANEL`."""

        def declare(context: PanelContext) -> PanelContext:
            self.panels[context.__name__] = Panel(context, every, bare)
            return context

        return declare

    def action(
        self, labels: Mapping[str, str] | None = None, *, most_bytes: int = limits.REQUEST_BYTES
    ) -> Callable[[Action], Action]:
        """Declare a function that `POST /NAME/ACTION` runs. A sentence that it returns is shown for a moment.

        Afterwards every panel on the page refreshes. If it raises, the form keeps what was typed and shows the
        message, in which `labels` stand for the names of arguments.
        """

        def declare(action: Action) -> Action:
            self.actions[action.__name__] = FormAction(action, labels or {}, most_bytes)
            return action

        return declare

    def show(self, request: PageRequest, name: str) -> tuple[Markup, str]:
        """Render a panel. Returns its HTML, and a digest by which the browser can skip an unchanged one."""
        panel = self.panels[name]
        try:
            body = request.render(f"{self.name}/{name}.html", tab=self, **panel.context(request))
        except Unavailable:
            raise
        except BellpullError as error:
            body = request.render("problem.html", refusal=for_the_form(error, request, {}))
        mark = _digest(body)
        if panel.bare:
            return body, mark
        return request.render("panel.html", tab=self, name=name, every=panel.every, body=body, mark=mark), mark

    def place(self, request: PageRequest, name: str) -> Markup:
        """Render a panel inside a page's template."""
        return self.show(request, name)[0]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
