"""One request from the signed-in owner: its query and form, and calls to operations in the owner's name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from jinja2 import Environment
from markupsafe import Markup
from starlette.datastructures import FormData, UploadFile

from bellpull.core.callers import PAGE_OWNER, Caller, Role
from bellpull.core.operations.catalogue import Catalogue

OWNER = Caller(Role.OWNER, PAGE_OWNER, "page")
# A form repeats each field's starting value under this prefix.
_WAS = "was:"


@dataclass
class PageRequest:
    catalogue: Catalogue
    templates: Environment
    now: datetime
    csrf: str
    # The page's own query, also while one of its panels refreshes or one of its forms is posted.
    query: Mapping[str, str]
    form: FormData
    # What has been read since the last change, since a page's panels ask for much the same.
    _known: dict[str, Any] = field(default_factory=dict)

    def read(self, operation: str, **arguments: Any) -> Any:
        """Call an operation that only reads. Arguments that are None are left out."""
        given = {name: each for name, each in arguments.items() if each is not None}
        if (asked := repr((operation, given))) not in self._known:
            self._known[asked] = self.catalogue.read(OWNER, operation, given)
        return self._known[asked]

    def call(self, operation: str, **arguments: Any) -> Any:
        self._known.clear()
        return self.catalogue.call(OWNER, operation, arguments)

    def submit(self, operation: str, **arguments: Any) -> str:
        """Call an operation, and return its result's sentence."""
        return str(self.call(operation, **arguments)["sentence"])

    @property
    def settings(self) -> Any:
        return self.read("notification_settings")

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.settings["timezone"])

    @property
    def has_agent(self) -> bool:
        return bool(self.read("chat_history", limit=1)["configured"])

    def field(self, name: str) -> str:
        """A posted field, with CRLF turned into LF. Empty if it is missing."""
        value = self.form.get(name)
        return value.replace("\r\n", "\n") if isinstance(value, str) else ""

    def optional(self, name: str) -> str | None:
        return self.field(name) if self.field(name).strip() else None

    def given(self, *names: str) -> dict[str, str]:
        """These fields, as arguments. A blank one is left out."""
        return {name: value for name in names if (value := self.optional(name))}

    def file(self, name: str) -> UploadFile | None:
        value = self.form.get(name)
        return value if isinstance(value, UploadFile) and value.filename else None

    def touched(self) -> dict[str, str]:
        """The fields that the owner changed. Saving only these undoes no one else's change."""
        names = (key.removeprefix(_WAS) for key in self.form if key.startswith(_WAS))
        return {
            name: self.field(name).strip()
            for name in names
            if self.field(name).strip() != self.field(_WAS + name).strip()
        }

    def render(self, template: str, **context: Any) -> Markup:
        return Markup(self.templates.get_template(template).render(request=self, **context))
