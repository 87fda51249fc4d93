"""What bellpull keeps for a connected runtime. The token stays here, so the runtime's own files hold no secret."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from bellpull.core.errors import Invalid
from bellpull.core.home import Home, write_private
from bellpull.core.turn_tokens import is_turn_token


@dataclass(frozen=True)
class Link:
    name: str
    role: str
    token: str = field(repr=False)
    # Distinguishes the token from a later one of the same name.
    created_at: str
    # None for this home's own server, which is looked up at each call.
    url: str | None
    # Each edited file and its backup, or None if it did not exist. The file of MCP servers comes first.
    originals: dict[str, str | None]

    @classmethod
    def read(cls, path: Path) -> "Link | None":
        try:
            return cls(**json.loads(path.read_bytes()))
        except FileNotFoundError:
            return None
        except (OSError, ValueError, TypeError):
            raise Invalid(f"Cannot read {path}.", "Delete it, and run `bellpull connect` again.") from None

    def write(self, path: Path) -> None:
        path.parent.mkdir(exist_ok=True)
        write_private(path, json.dumps(asdict(self), indent=2))


def link_path(home: Home, name: str) -> Path:
    return home.connections / f"{name}.json"


def sessions_path(link: Path) -> Path:
    return link.with_suffix(".sessions")


def use_link(path: Path) -> Link | None:
    """Point this process's calls at a link's server, with its token.

    Inside a turn that bellpull started, change nothing and return None: the turn's own token may allow less.
    """
    if is_turn_token(os.environ.get("BELLPULL_TOKEN", "")):
        return None
    link = Link.read(path)
    if link is None:
        raise Invalid("This runtime is no longer connected to bellpull.", "Run `bellpull connect` again.")
    os.environ.update(BELLPULL_HOME=str(path.parent.parent), BELLPULL_TOKEN=link.token, BELLPULL_URL=link.url or "")
    return link
