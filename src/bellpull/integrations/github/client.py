"""The calls that bellpull makes to GitHub, or to a Gitea."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from pydantic import BaseModel, RootModel, ValidationError

from bellpull.core.clock import Clock
from bellpull.core.config.github import GitHubConfig
from bellpull.integrations.github.credentials import load_credentials
from bellpull.integrations.github.errors import GitHubRefused, GitHubUnavailable
from bellpull.integrations.github.models import (
    GitHubUser,
    Issue,
    LabelEvent,
    ListedThread,
    PullRequest,
    RepoLabel,
    Thread,
    ThreadComment,
    ThreadListing,
)
from bellpull.integrations.github.rate_limit import GitHubRateLimit
from bellpull.integrations.github.responses import GitHubResponse, Model
from bellpull.integrations.github.targets import Target
from bellpull.integrations.github.transport import GitHubTransport

PAGE_SIZE = 100
MOST_PAGES = 100
# Few enough that the page is usually small enough to cache.
LISTED_PER_PAGE = 30
CACHED_RESPONSES = 128
CACHED_RESPONSE_BYTES = 2**19

# Gitea says `owner` where GitHub says `admin`.
_MAINTAINING = ("owner", "admin", "write")


class _ClosedIssue(BaseModel):
    state: Literal["closed"]


class _Merged(BaseModel):
    merged: Literal[True]


class _Permission(BaseModel):
    permission: str


class GitHubClient:
    """Safe to share between threads. A failed call raises a `GitHubError`; only a write's outcome can be unknown."""

    def __init__(self, config: GitHubConfig, clock: Clock, folder: Path) -> None:
        self._rate_limit = GitHubRateLimit(clock)
        self._transport = GitHubTransport(str(config.api_url), clock, self._rate_limit)
        self._credentials = load_credentials(config, folder, self._transport, clock)
        self._is_gitea = str(config.api_url).rstrip("/").endswith("/api/v1")
        self._account_id: int | None = None
        self._cache = _ResponseCache()

    def account_id(self, target: Target) -> int:
        """The number of the account that our comments appear under."""
        self._rate_limit.admit_call()
        if self._account_id is None:
            response = self._send(target.repo, "GET", self._transport.url(self._credentials.account_path()))
            if response.status in (301, 307, 308, 404, 410):
                raise GitHubRefused("the server does not know our account, so `github.api_url` may be wrong")
            self._account_id = response.read(GitHubUser).id
        return self._account_id

    def thread(self, target: Target) -> Thread:
        """The thread with all of its comments. It is never returned in part."""
        url = self._issue_url(target)
        response = self._get(target.repo, url)
        issue = response.read(Issue)
        self._cache.keep(url, response)
        # A page can repeat the end of the one before, if the list shifted between the two reads.
        comments = {comment.id: comment for comment in self._comments(target)}
        return Thread.model_construct(**dict(issue), comments=tuple(comments.values()))

    def newest(self, repo: str, page: str | None) -> ThreadListing:
        """The first page of the repository's threads, or the `next_page` of an earlier listing."""
        # The address never changes, so that its ETag holds. Closed ones are listed so that closing shifts no page.
        query = f"state=all&sort=created&direction=desc&per_page={LISTED_PER_PAGE}"
        url = self._transport.own_url(page) if page else self._transport.url(f"/repos/{repo}/issues?{query}")
        response = self._get(repo, url)
        threads = response.read(RootModel[list[ListedThread]]).root
        if page is None:
            self._cache.keep(url, response)
        return ThreadListing(threads, response.sent_at, response.next_page)

    def is_maintainer(self, target: Target, comment: ThreadComment) -> bool:
        """Whether the comment is by a person who may write to the repository."""
        return not comment.is_bot and comment.author is not None and self.may_write(target, comment.author)

    def may_write(self, target: Target, login: str) -> bool:
        url = self._transport.url(f"/repos/{target.repo}/collaborators/{quote(login, safe='')}/permission")
        response = self._get(target.repo, url)
        if response.status == 404:
            return False
        if response.status == 403:
            raise GitHubRefused("the credentials may not look up who maintains the repository")
        permission = response.read(_Permission).permission
        self._cache.keep(url, response)
        return permission in _MAINTAINING

    def comment(self, target: Target, body: str) -> str:
        """Post once, and return the comment's URL."""
        url = f"{self._issue_url(target)}/comments"
        return self._write(target, "POST", url, {"body": body}).read(ThreadComment).url

    def close_thread(self, target: Target, reason: str | None) -> None:
        change = {"state": "closed"} | ({"state_reason": reason} if reason else {})
        self._write(target, "PATCH", self._issue_url(target), change).read(_ClosedIssue)

    def label_names(self, target: Target) -> list[str]:
        """The labels that a thread in this repository can be given."""
        paths = [f"/repos/{target.repo}/labels"]
        owner = f"/orgs/{target.repo.partition('/')[0]}"
        if self._is_gitea and self._get(target.repo, self._transport.url(owner)).status != 404:
            paths.append(f"{owner}/labels")
        return [
            label.name for path in paths for label in self._listed(target, self._transport.url(path), RepoLabel, "name")
        ]

    def label_events(self, target: Target) -> list[LabelEvent]:
        return list(self._listed(target, f"{self._issue_url(target)}/timeline", LabelEvent, "label"))

    def add_labels(self, target: Target, names: Sequence[str]) -> None:
        url = f"{self._issue_url(target)}/labels"
        labels = self._write(target, "POST", url, {"labels": names}).read(RootModel[list[RepoLabel]]).root
        if not {name.casefold() for name in names} <= {label.name.casefold() for label in labels}:
            raise GitHubRefused("the server did not add all of the labels")

    def remove_label(self, target: Target, name: str) -> None:
        """GitHub knows a label by its name, and Gitea by its number."""
        url = self._issue_url(target)
        for label in self._get(target.repo, url).read(Issue).labels:
            if label.name.casefold() == name.casefold():
                which = label.id if self._is_gitea else quote(label.name, safe="").replace(".", "%2E")
                self._write(target, "DELETE", f"{url}/labels/{which}", {})
                return

    def pull_request(self, target: Target) -> PullRequest:
        return self._get(target.repo, self._pull_url(target)).read(PullRequest)

    def merge(self, target: Target, sha: str, method: str) -> None:
        """The server refuses unless the head is `sha`."""
        url = f"{self._pull_url(target)}/merge"
        if self._is_gitea:
            self._write(target, "POST", url, {"Do": method, "head_commit_id": sha})
        else:
            self._write(target, "PUT", url, {"merge_method": method, "sha": sha}).read(_Merged)

    def close(self) -> None:
        self._transport.close()

    def _issue_url(self, target: Target) -> str:
        return self._transport.url(f"/repos/{target.repo}/issues/{target.number}")

    def _pull_url(self, target: Target) -> str:
        return self._transport.url(f"/repos/{target.repo}/pulls/{target.number}")

    def _listed(self, target: Target, url: str, model: type[Model], key: str) -> Iterator[Model]:
        """The items that have this key. Gitea links to no next page, so there only an empty one ends the list."""
        for page in range(1, MOST_PAGES + 1):
            response = self._get(target.repo, f"{url}?per_page={PAGE_SIZE}&limit={PAGE_SIZE}&page={page}")
            items = response.read(RootModel[list[dict[str, Any]] | None]).root or []
            try:
                yield from [model.model_validate(item) for item in items if item.get(key)]
            except ValidationError:
                raise GitHubUnavailable("GitHub's answer could not be read") from None
            if not (items if self._is_gitea else response.next_page):
                return
        raise GitHubRefused(f"a list has more than {MOST_PAGES} pages")

    def _comments(self, target: Target) -> Iterator[ThreadComment]:
        url = f"{self._issue_url(target)}/comments?per_page={PAGE_SIZE}"
        for _ in range(MOST_PAGES):
            response = self._get(target.repo, url)
            page = response.read(RootModel[list[ThreadComment]]).root
            # An ETag covers only the body, so a full last page would seem unchanged once another follows it.
            if response.next_page or len(page) < PAGE_SIZE:
                self._cache.keep(url, response)
            yield from page
            if response.next_page is None:
                return
            url = self._transport.own_url(response.next_page)
        raise GitHubRefused(f"the thread has more than {MOST_PAGES} pages of comments")

    def _get(self, repo: str, url: str) -> GitHubResponse:
        cached = self._cache.find(url)
        response = self._send(repo, "GET", url, etag=cached.headers["etag"] if cached else None)
        return replace(cached, sent_at=response.sent_at) if cached and response.status == 304 else response

    def _write(self, target: Target, method: str, url: str, document: Mapping[str, object]) -> GitHubResponse:
        self._rate_limit.admit_write()
        try:
            response = self._send(target.repo, method, url, document=document)
        finally:
            self._rate_limit.wrote()
        response.require_success()
        self._rate_limit.write_accepted()
        return response

    def _send(
        self, repo: str, method: str, url: str, *, document: Mapping[str, object] | None = None, etag: str | None = None
    ) -> GitHubResponse:
        token = self._credentials.token(repo)
        response = self._transport.send(method, url, token, document=document, etag=etag)
        # A 401 had no effect, so even a write may go once more.
        if response.status == 401 and self._credentials.discard(token):
            return self._transport.send(method, url, self._credentials.token(repo), document=document, etag=etag)
        return response


class _ResponseCache:
    """The latest responses that have an ETag. Asking whether one is still current costs no quota."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._responses: dict[str, GitHubResponse] = {}

    def find(self, url: str) -> GitHubResponse | None:
        with self._lock:
            return self._responses.get(url)

    def keep(self, url: str, response: GitHubResponse) -> None:
        etag = response.headers.get("etag", "")
        with self._lock:
            self._responses.pop(url, None)
            if etag and etag.isascii() and len(response.body) <= CACHED_RESPONSE_BYTES:
                self._responses[url] = response
            if len(self._responses) > CACHED_RESPONSES:
                del self._responses[next(iter(self._responses))]
