"""Issues, pull requests and comments, read from GitHub's or Gitea's JSON. A thread is an issue or a pull request."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, AliasChoices, AwareDatetime, BaseModel, BeforeValidator, Field


class GitHubUser(BaseModel):
    id: int
    login: str
    type: str = "User"


class _Authored(BaseModel):
    # None for a deleted account, which GitHub gives as null, and Gitea as a user whose id is not positive.
    user: Annotated[GitHubUser | None, AfterValidator(lambda user: user if user and user.id > 0 else None)] = None
    author_association: str | None = None
    body: Annotated[str, BeforeValidator(lambda body: body or "")] = ""
    url: str = Field(validation_alias="html_url")

    @property
    def author(self) -> str | None:
        return self.user.login if self.user else None

    @property
    def author_id(self) -> int | None:
        """Compare this rather than `author`, since a login can pass to another account."""
        return self.user.id if self.user else None

    @property
    def is_bot(self) -> bool:
        return self.user is not None and self.user.type == "Bot"

    @property
    def by_insider(self) -> bool:
        """Whether GitHub calls the author an owner, member or collaborator. It does not for a private member."""
        return self.user is not None and self.author_association in ("OWNER", "MEMBER", "COLLABORATOR")


class ThreadComment(_Authored):
    id: int


class _Opened(_Authored):
    title: str
    state: str

    @property
    def open(self) -> bool:
        return self.state == "open"


class RepoLabel(BaseModel):
    id: int = 0
    name: str


class LabelEvent(BaseModel):
    """A label's being added to a thread or removed from it."""

    id: int
    label: RepoLabel
    actor: GitHubUser | None = Field(None, validation_alias=AliasChoices("actor", "user"))
    # GitHub has the first, and Gitea the second.
    event: str | None = None
    body: str | None = None

    @property
    def added(self) -> bool:
        return self.event == "labeled" or self.body == "1"


class BranchTip(BaseModel):
    ref: str
    sha: str


class PullRequest(BaseModel):
    state: str
    head: BranchTip
    base: BranchTip
    draft: bool = False
    # None while GitHub works it out.
    mergeable: bool | None = None
    merged: bool
    merged_by: GitHubUser | None = None


class Issue(_Opened):
    """A thread without its comments."""

    # Set only for a pull request.
    pull_request: object = None
    locked: bool = Field(validation_alias=AliasChoices("locked", "is_locked"))
    labels: Annotated[tuple[RepoLabel, ...], BeforeValidator(lambda labels: labels or ())] = ()


class Thread(Issue):
    # The whole conversation, oldest first, without a pull request's reviews.
    comments: tuple[ThreadComment, ...]


class ListedThread(_Opened):
    number: int
    created_at: AwareDatetime

    @property
    def by_outsider(self) -> bool:
        return self.user is not None and not self.is_bot and not self.by_insider


@dataclass(frozen=True)
class ThreadListing:
    """A page of a repository's threads, newest first. Its times are by GitHub's clock."""

    threads: list[ListedThread]
    read_at: datetime
    next_page: str | None
