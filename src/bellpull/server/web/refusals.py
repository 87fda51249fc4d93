"""Rewords an operation's refusal for the owner, and finds the field that it is about."""

import re
from collections.abc import Mapping

from markupsafe import Markup

from bellpull.core.errors import BellpullError, Invalid, NotFound, TooLarge
from bellpull.server.web.request import PageRequest
from bellpull.when import WhenError

# How a message names an argument, as in `quiet_hours.start` or `digest_slots.2`. A replay's are under `settings`.
_ARGUMENT = re.compile(r"`(?:settings\.)?([\w.]+?)(?:\.\d+)?`")
_PLAINER = {"The argument ": "", "`null`": "a blank"}


class FormError(Exception):
    """A refusal in the owner's words. It is shown beside `field`, with `html` beneath it."""

    def __init__(self, error: BellpullError, html: Markup | None = None, *, field: str | None = None) -> None:
        self.error, self.html, self.field = error, html, field


def for_the_form(
    error: BellpullError, request: PageRequest, labels: Mapping[str, str], otherwise: str | None = None
) -> FormError:
    """`labels` has the label of each argument. `otherwise` is the field for a refusal that names none."""

    def reword(text: str) -> str:
        for technical, plain in _PLAINER.items():
            text = text.replace(technical, plain)
        return _ARGUMENT.sub(lambda found: labels.get(found[1], found[0]), text)

    if isinstance(error, NotFound):
        return FormError(NotFound(error.message, "It may have ended or been deleted."))
    if not isinstance(error, Invalid | TooLarge):
        return FormError(error)
    plainer = type(error)(reword(error.message), "" if error.reason == "arguments" else reword(error.hint))
    named = [name for name in _ARGUMENT.findall(error.message) if name in labels and name in request.form]
    return FormError(plainer, field=named[0] if named else otherwise or _likely_field(error, request))


def _likely_field(error: BellpullError, request: PageRequest) -> str | None:
    """The field whose value the refusal quotes, or the only one that was changed."""
    if isinstance(error, WhenError) and "when" in request.form:
        return "when"
    touched = {name: typed for name, typed in request.touched().items() if not name.endswith(".enabled")}
    likely = [name for name, typed in touched.items() if repr(typed) in error.message] or list(touched)
    return likely[0] if len(likely) == 1 else None
