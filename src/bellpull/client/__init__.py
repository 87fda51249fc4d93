"""The typed Python client: `Client().notify_user(text="Build is green")`."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from bellpull.core.errors import BellpullError

if TYPE_CHECKING:
    from bellpull.client.api import AsyncClient, Client
    from bellpull.client.approval import approve, approve_async
    from bellpull.client.call_cards import NotApproved
else:
    _MODULES = {
        "AsyncClient": "api",
        "Client": "api",
        "NotApproved": "call_cards",
        "approve": "approval",
        "approve_async": "approval",
    }

    def __getattr__(name: str) -> object:
        """Load each name on first use. Commands and hooks use this package without them, and start faster."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return resolve_name(f"{__name__}.{_MODULES[name]}:{name}")


__all__ = ["AsyncClient", "BellpullError", "Client", "NotApproved", "approve", "approve_async"]
