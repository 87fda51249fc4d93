"""The typed Python client: `Client().notify_user(text="Build is green")`."""

from bellpull.client.api import Client
from bellpull.core.errors import BellpullError

__all__ = ["BellpullError", "Client"]
