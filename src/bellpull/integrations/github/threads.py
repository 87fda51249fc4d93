"""An issue or pull request with its conversation, as it was when read."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class ThreadComment:
    """The author is None if the account was deleted. A login can change hands, so compare `author_id`."""

    id: int
    author_id: int | None
    author: str | None
    is_bot: bool
    body: str
    url: str
    # GitHub calls the author an owner, member or collaborator. A private member is not called so.
    by_insider: bool = False


@dataclass(frozen=True)
class Thread:
    """`comments` holds the whole conversation, oldest first. Reviews of a pull request are no part of it."""

    title: str
    url: str
    author: str | None
    open: bool
    locked: bool
    comments: tuple[ThreadComment, ...]
    author_id: int | None = None
    body: str = ""
    is_pull_request: bool = False


@dataclass(frozen=True)
class ListedThread:
    number: int
    title: str
    url: str
    created_at: datetime
    open: bool
    # As far as the list shows: a living person whom GitHub does not call an insider.
    by_outsider: bool


@dataclass(frozen=True)
class ThreadListing:
    """A page of a repository's issues and pull requests, newest first. Its times are by GitHub's clock."""

    threads: tuple[ListedThread, ...]
    read_at: datetime
    next_page: str | None
