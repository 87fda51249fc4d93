"""The calls that bellpull makes to GitHub, or to a Gitea."""

import threading
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from bellpull.core.clock import Clock
from bellpull.core.config.github import GitHubConfig
from bellpull.integrations.github import json_models
from bellpull.integrations.github.credentials import load_credentials
from bellpull.integrations.github.errors import GitHubRefused
from bellpull.integrations.github.rate_limit import GitHubRateLimit
from bellpull.integrations.github.responses import GitHubResponse, Shape
from bellpull.integrations.github.targets import Target
from bellpull.integrations.github.threads import Thread, ThreadComment, ThreadListing
from bellpull.integrations.github.transport import Wire

PAGE_SIZE = 100
MOST_PAGES = 100
# Few enough that the page is usually small enough to keep.
LISTED_PER_PAGE = 30
KEPT_ANSWERS = 128
KEPT_ANSWER_BYTES = 2**19

# Gitea says `owner` where GitHub says `admin`.
_MAINTAINING = ("owner", "admin", "write")


class GitHubClient:
    """Safe to share between threads. A call that fails raises one of `faults`; only a write can be `Unclear`."""

    def __init__(self, config: GitHubConfig, clock: Clock, folder: Path) -> None:
        self._pace = GitHubRateLimit(clock)
        self._wire = Wire(str(config.api_url), clock, self._pace)
        self._credentials = load_credentials(config, folder, self._wire, clock)
        self._account_id: int | None = None
        self._kept = _KeptAnswers()

    def account_id(self, target: Target) -> int:
        """The number of the account that our comments appear under."""
        self._pace.admit_call()
        if self._account_id is None:
            answer = self._send(target.repo, "GET", self._wire.url(self._credentials.account_path()))
            if answer.status in (301, 307, 308, 404, 410):
                raise GitHubRefused("the server does not know our account, so `github.api_url` may be wrong")
            self._account_id = answer.read(json_models.User).id
        return self._account_id

    def thread(self, target: Target) -> Thread:
        """The thread with all of its comments. It is never returned in part."""
        url = self._issue_url(target)
        answer = self._get(target.repo, url)
        issue = answer.read(json_models.Issue)
        self._kept.keep(url, answer)
        # A page can repeat the end of the one before, if the list shifted between the two reads.
        comments = {comment.id: comment for comment in self._comments(target)}
        return issue.as_thread(tuple(comments.values()))

    def newest(self, repo: str, page: str | None) -> ThreadListing:
        """The first page of the repository's threads, or the `next_page` of an earlier listing."""
        # The address never changes, so that its ETag holds. Closed ones are listed lest closing shift the pages.
        query = f"state=all&sort=created&direction=desc&per_page={LISTED_PER_PAGE}"
        url = self._wire.own_url(page) if page else self._wire.url(f"/repos/{repo}/issues?{query}")
        answer = self._get(repo, url)
        threads = tuple(each.as_listed() for each in answer.read(json_models.IssuePage).root)
        if page is None:
            self._kept.keep(url, answer)
        return ThreadListing(threads, answer.sent_at, answer.next_page)

    def is_maintainer(self, target: Target, comment: ThreadComment) -> bool:
        """Whether the comment is by a person who may write to the repository."""
        return not comment.is_bot and comment.author is not None and self.may_write(target, comment.author)

    def may_write(self, target: Target, login: str) -> bool:
        url = self._wire.url(f"/repos/{target.repo}/collaborators/{quote(login, safe='')}/permission")
        answer = self._get(target.repo, url)
        if answer.status == 404:
            return False
        if answer.status == 403:
            raise GitHubRefused("the credentials may not look up who maintains the repository")
        permission = answer.read(json_models.Permission).permission
        self._kept.keep(url, answer)
        return permission in _MAINTAINING

    def comment(self, target: Target, body: str) -> str:
        """Post once, and return the comment's URL."""
        url = f"{self._issue_url(target)}/comments"
        return self._write(target, "POST", url, {"body": body}, json_models.IssueComment).html_url

    def close_thread(self, target: Target, reason: str | None) -> None:
        change = {"state": "closed"} | ({"state_reason": reason} if reason else {})
        self._write(target, "PATCH", self._issue_url(target), change, json_models.ClosedIssue)

    def close(self) -> None:
        self._wire.shut()

    def _issue_url(self, target: Target) -> str:
        return self._wire.url(f"/repos/{target.repo}/issues/{target.number}")

    def _comments(self, target: Target) -> Iterator[ThreadComment]:
        url = f"{self._issue_url(target)}/comments?per_page={PAGE_SIZE}"
        for _ in range(MOST_PAGES):
            answer = self._get(target.repo, url)
            page = answer.read(json_models.CommentPage).root
            # An ETag covers only the body, so a full last page would seem unchanged once another follows it.
            if answer.next_page or len(page) < PAGE_SIZE:
                self._kept.keep(url, answer)
            yield from (each.as_comment() for each in page)
            if answer.next_page is None:
                return
            url = self._wire.own_url(answer.next_page)
        raise GitHubRefused(f"the thread has more than {MOST_PAGES} pages of comments")

    def _get(self, repo: str, url: str) -> GitHubResponse:
        kept = self._kept.find(url)
        answer = self._send(repo, "GET", url, etag=kept.headers["etag"] if kept else None)
        return replace(kept, sent_at=answer.sent_at) if kept and answer.status == 304 else answer

    def _write(self, target: Target, method: str, url: str, document: Mapping[str, str], shape: type[Shape]) -> Shape:
        self._pace.admit_write()
        try:
            result = self._send(target.repo, method, url, document=document).read(shape)
        finally:
            self._pace.wrote()
        self._pace.write_accepted()
        return result

    def _send(
        self,
        repo: str,
        method: str,
        url: str,
        *,
        document: Mapping[str, str] | None = None,
        etag: str | None = None,
    ) -> GitHubResponse:
        token = self._credentials.token(repo)
        answer = self._wire.send(method, url, token, document=document, etag=etag)
        # A 401 had no effect, so even a write may go once more.
        if answer.status == 401 and self._credentials.discard(token):
            return self._wire.send(method, url, self._credentials.token(repo), document=document, etag=etag)
        return answer


class _KeptAnswers:
    """The latest answers that have an ETag. Asking whether one still holds costs no quota."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._answers: dict[str, GitHubResponse] = {}

    def find(self, url: str) -> GitHubResponse | None:
        with self._lock:
            return self._answers.get(url)

    def keep(self, url: str, answer: GitHubResponse) -> None:
        etag = answer.headers.get("etag", "")
        with self._lock:
            self._answers.pop(url, None)
            if etag and etag.isascii() and len(answer.body) <= KEPT_ANSWER_BYTES:
                self._answers[url] = answer
            if len(self._answers) > KEPT_ANSWERS:
                del self._answers[next(iter(self._answers))]
