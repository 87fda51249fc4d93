"""The owner's credential for a server elsewhere, kept in the home. Hooks and the MCP relay never read it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from bellpull.core.errors import Invalid
from bellpull.core.home import Home, write_private


def login_path(home: Home) -> Path:
    return home.path / "login.json"


def full_url(typed: str) -> str:
    """An address with its scheme and without a closing slash."""
    url = typed.strip().rstrip("/")
    return url if "://" in url else f"http://{url}"


@dataclass(frozen=True)
class Login:
    url: str
    token: str = field(repr=False)

    @classmethod
    def read(cls, home: Home) -> "Login | None":
        try:
            stored = json.loads(login_path(home).read_bytes())
            return cls(str(stored["url"]), str(stored["token"]))
        except (FileNotFoundError, NotADirectoryError, PermissionError):  # Another account's home shows nothing.
            return None
        except (OSError, ValueError, TypeError, KeyError):
            raise Invalid(f"Cannot read {login_path(home)}.", "Run `bellpull logout`, and log in again.") from None

    def write(self, home: Home) -> None:
        home.create()
        try:
            write_private(login_path(home), json.dumps(asdict(self)))
        except OSError as error:
            raise Invalid(f"Cannot write {login_path(home)}: {error.strerror}.", "You are not logged in.") from None

    def is_for(self, url: str) -> bool:
        return full_url(url).lower() == self.url.lower()
