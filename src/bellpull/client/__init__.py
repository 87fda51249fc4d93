"""The typed Python client: `Client().notify_user(text="Build is green")`."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from bellpull.core.errors import BellpullError

if TYPE_CHECKING:
    from bellpull.client.api import Client
else:

    def __getattr__(name: str) -> object:
        """Load `Client` on first use. Commands and hooks use this package without it, and start faster."""
        if name != "Client":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return resolve_name("bellpull.client.api:Client")


__all__ = ["BellpullError", "Client"]
