"""The parts of GitHub's and Gitea's JSON that bellpull reads."""

from typing import Literal

from pydantic import AliasChoices, AwareDatetime, BaseModel, Field, RootModel

from bellpull.integrations.github.threads import ListedThread, Thread, ThreadComment

# What can stand in a header. An HTTP library quotes any other value in its error.
TOKEN_PATTERN = r"^[!-~]+$"


class User(BaseModel):
    id: int
    login: str
    type: str = "User"


def _living(user: User | None) -> User | None:
    """For a deleted account GitHub gives null, and Gitea a placeholder whose id is not positive."""
    return user if user and user.id > 0 else None


class _Written(BaseModel):
    user: User | None = None
    author_association: str | None = None
    body: str | None = None
    html_url: str

    @property
    def by_insider(self) -> bool:
        return self.author_association in ("OWNER", "MEMBER", "COLLABORATOR")


class IssueComment(_Written):
    id: int

    def as_comment(self) -> ThreadComment:
        body = self.body or ""
        if (user := _living(self.user)) is None:
            return ThreadComment(self.id, None, None, False, body, self.html_url)
        return ThreadComment(self.id, user.id, user.login, user.type == "Bot", body, self.html_url, self.by_insider)


class CommentPage(RootModel[list[IssueComment]]):
    """One page of a thread's comments."""


class Issue(_Written):
    title: str
    pull_request: object = None
    state: str
    locked: bool = Field(validation_alias=AliasChoices("locked", "is_locked"))

    def as_thread(self, comments: tuple[ThreadComment, ...]) -> Thread:
        user = _living(self.user)
        author, author_id = (user.login, user.id) if user else (None, None)
        opening = author_id, self.body or "", self.pull_request is not None
        return Thread(self.title, self.html_url, author, self.state == "open", self.locked, comments, *opening)


class ListedIssue(_Written):
    number: int
    title: str
    state: str
    created_at: AwareDatetime

    def as_listed(self) -> ListedThread:
        user = _living(self.user)
        by_outsider = user is not None and user.type != "Bot" and not self.by_insider
        return ListedThread(self.number, self.title, self.html_url, self.created_at, self.state == "open", by_outsider)


class IssuePage(RootModel[list[ListedIssue]]):
    """One page of a repository's issues and pull requests."""


class ClosedIssue(BaseModel):
    state: Literal["closed"]


class Permission(BaseModel):
    permission: str


class App(BaseModel):
    slug: str


class Installation(BaseModel):
    id: int


class InstallationToken(BaseModel):
    token: str = Field(pattern=TOKEN_PATTERN, repr=False)
    expires_at: AwareDatetime
