"""A strict stand-in for GitHub's REST API on loopback, with one repository."""

import functools
import hashlib
import itertools
import json
import re
import secrets
import threading
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from bellpull.core.clock import SystemClock
from tests.support.webhook import HANG_UP, Raw, Reply, Request

REPO, TOKEN, APP_ID, INSTALLATION = "acme/widgets", "github_pat_stand1nSecret", 4242, 77
# Any other login is an outsider, and None is a deleted account.
US, OUR_APP, MAINTAINER, BOT = "acme-helpdesk", "acme-bell[bot]", "maintainer", "dependabot[bot]"
HOUR = timedelta(hours=1)
_LIST = re.compile(rf"/(?:repos/{REPO}|repositories/1)/issues", re.IGNORECASE)
_ISSUE = re.compile(rf"/(?:repos/{REPO}|repositories/1)/issues/(\d+)(/comments)?", re.IGNORECASE)
_DETAIL = re.compile(rf"/repos/{REPO}/(?:issues|pulls)/(\d+)(/labels|/labels/[^/]+|/timeline|/merge)?")


@functools.cache
def app_key():
    return rsa.generate_private_key(65537, 2048)


def pem(key):
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return key.private_bytes(*form).decode()


def error(status, message="Scripted", headers=None):
    return Reply(status, {"message": message}, headers or {})


def rate_limit(seconds=None, status=403):
    """The secondary limit. For the primary one, set the stand-in's `quota`."""
    return error(status, "You have exceeded a secondary rate limit.", {"Retry-After": seconds} if seconds else {})


@dataclass
class Issue:
    number: int
    author: str | None
    title: str = "The widget wobbles"
    body: str | None = None
    created_at: datetime | None = None
    pull_request: bool = False
    state: str = "open"
    state_reason: str | None = None
    locked: bool = False
    moved: bool = False
    deleted: bool = False
    comments: list = field(default_factory=list)
    labels: list = field(default_factory=list)
    timeline: list = field(default_factory=list)
    # For a pull request. `merges` holds the method of each merge.
    head: str = "a" * 40
    base: str = "main"
    draft: bool = False
    mergeable: bool | None = None
    merged_by: str | None = None
    merges: list = field(default_factory=list)


class GitHub:
    """`writes` counts the comments and edits that were asked for, whatever came of them; `requests` holds all."""

    def __init__(self, origin, clock):
        self.origin, self.clock = origin, clock
        self.config = {"repos": [REPO], "api_url": origin, "token": TOKEN}
        self.permissions = {US: "write", MAINTAINER: "admin"}
        # What `author_association` says. A private member has a permission and none of these.
        self.associations = {MAINTAINER: "OWNER"}
        self.archived, self.installed = False, True
        self.labels = ["bug", "needs triage", "area/cli", "Good First Issue"]
        self.quota, self.quota_resets = 5000, clock.now() + HOUR
        self.writes, self.requests, self.app_tokens = 0, [], {}
        self.closing = threading.Event()
        self._issues, self._ids, self._comment_ids = {}, {}, itertools.count(1001)
        self._scripts = {"read": deque(), "write": deque(), "list": deque()}
        self._lock = threading.RLock()

    @property
    def app_config(self):
        return {"repos": [REPO], "api_url": self.origin, "app_id": APP_ID, "private_key": pem(app_key())}

    def add_issue(self, number, author="newcomer", **fields):
        with self._lock:
            self._issues[number] = Issue(number, author, **{"created_at": self.clock.now()} | fields)
        return self._issues[number]

    def issue(self, number):
        return self._issues[number]

    def add_comment(self, number, author, body):
        with self._lock:
            new = next(self._comment_ids)
            url = f"https://github.com/{REPO}/issues/{number}#issuecomment-{new}"
            comment = {"id": new, "body": body, "html_url": url} | self._by(author)
            self.issue(number).comments.append(comment)
            return comment

    def set_label(self, number, name, author, *, on=True):
        issue = self.issue(number)
        if on != (name in issue.labels):
            (issue.labels.append if on else issue.labels.remove)(name)
            event = {"id": next(self._comment_ids), "event": "labeled" if on else "unlabeled"}
            issue.timeline.append(event | {"actor": self.user(author), "label": {"name": name, "color": "ededed"}})

    def posted(self, number):
        ours = self.user(US), self.user(OUR_APP)
        return [comment["body"] for comment in self.issue(number).comments if comment["user"] in ours]

    def user(self, login):
        if login is None:
            return None
        with self._lock:
            number = self._ids.setdefault(login, 501 + len(self._ids))
        return {"id": number, "login": login, "type": "Bot" if login.endswith("[bot]") else "User"}

    def next_write(self, answer=None, *, lands=False, then=None):
        """Script one write. `answer` is a status, `rate_limit()`, `HANG_UP` or a `Reply`, or None for the true one.

        With an `answer` the write has no effect unless it `lands`. `then()` runs between the effect and the answer.
        """
        self._scripts["write"].append((answer, lands, then))

    def next_read(self, answer=None, *, then=None):
        """Script one read of an issue or of its comments."""
        self._scripts["read"].append((answer, False, then))

    def next_list(self, answer=None, *, then=None):
        """Script one read of the list of issues."""
        self._scripts["list"].append((answer, False, then))

    def answer(self, method, request):
        with self._lock:
            self.requests.append(request)
            scripted, lands, then = None, False, None
            path = urlsplit(request.path).path
            if _ISSUE.fullmatch(path) or (method != "GET" and _DETAIL.fullmatch(path)):
                self.writes += method != "GET"
                if script := self._scripts["read" if method == "GET" else "write"]:
                    scripted, lands, then = script.popleft()
            elif _LIST.fullmatch(path) and self._scripts["list"]:
                scripted, lands, then = self._scripts["list"].popleft()
            true = self._admit(method, request) if scripted is None or lands else None
        if then:
            then()
        reply = error(scripted) if isinstance(scripted, int) else scripted or true
        if isinstance(reply, Raw):
            return reply
        return replace(reply, headers={"Date": format_datetime(self.clock.now(), usegmt=True)} | reply.headers)

    def _admit(self, method, request):
        headers, url, now = request.headers, urlsplit(request.path), self.clock.now()
        if not headers["User-Agent"]:
            return error(403, "Please make sure your request has a User-Agent header")
        if headers["X-GitHub-Api-Version"] != "2022-11-28":  # As Enterprise Server does.
            return error(400, "Unsupported API version")
        if headers["Accept"] != "application/vnd.github+json":
            return error(415, "Unsupported 'Accept' header")
        scheme, _, token = headers.get("Authorization", "").partition(" ")
        if scheme == "Bearer" and re.fullmatch(r"/app(/.*)?|/repos/.*/installation", url.path):
            return self._for_app(method, url.path, token)
        login = US if token == TOKEN else OUR_APP if self.app_tokens.get(token, now) > now else None
        if scheme != "Bearer" or login is None:
            return error(401, "Bad credentials")
        if now >= self.quota_resets:
            self.quota, self.quota_resets = 5000, now + HOUR
        reply = self._route(method, url, request, login) if self.quota else error(403, "API rate limit exceeded")
        if method == "GET" and reply.status == 200:
            etag = f'W/"{hashlib.sha256(json.dumps(reply.body).encode()).hexdigest()}"'
            reply = Reply(304) if headers["If-None-Match"] == etag else reply
            reply.headers["ETag"] = etag
        self.quota = max(0, self.quota - (reply.status != 304))
        limits = {"x-ratelimit-remaining": self.quota, "x-ratelimit-reset": int(self.quota_resets.timestamp())}
        return replace(reply, headers=reply.headers | limits)

    def _for_app(self, method, path, token):
        now, on_our_clock = self.clock.now(), {"verify_exp": False, "verify_iat": False, "require": ["iat", "exp"]}
        try:
            claims = jwt.decode(token, app_key().public_key(), ["RS256"], on_our_clock, issuer=str(APP_ID))
        except jwt.InvalidTokenError:
            return error(401, "A JSON web token could not be decoded")
        if not claims["iat"] <= now.timestamp() < claims["exp"] <= now.timestamp() + 600:
            return error(401, "The token's times are out of range")
        if (method, path) == ("GET", "/app"):
            return Reply(200, {"id": APP_ID, "slug": OUR_APP.removesuffix("[bot]")})
        if self.installed and (method, path) == ("GET", f"/repos/{REPO}/installation"):
            return Reply(200, {"id": INSTALLATION})
        if self.installed and (method, path) == ("POST", f"/app/installations/{INSTALLATION}/access_tokens"):
            new = f"ghs_{APP_ID}_{secrets.token_urlsafe(90)}"
            self.app_tokens[new] = now + HOUR
            return Reply(201, {"token": new, "expires_at": f"{now + HOUR:%Y-%m-%dT%H:%M:%SZ}"})
        return error(404, "Not Found")

    def _route(self, method, url, request, login):
        path = unquote(url.path)
        if (found := _ISSUE.fullmatch(path)) and (issue := self._issues.get(int(found[1]))):
            if issue.deleted:
                return error(410, "This issue was deleted")
            if issue.moved:
                elsewhere = {"Location": f"{self.origin}/repositories/2/issues/1{found[2] or ''}"}
                return error(301 if method == "GET" else 307, "Moved Permanently", elsewhere)
            if method == "GET":
                return self._page(issue, dict(parse_qsl(url.query))) if found[2] else self._shown(issue)
            if self.archived:
                return error(403, "Repository was archived so is read-only.")
            if method == ("POST" if found[2] else "PATCH"):
                return self._comment(issue, login, request.json) if found[2] else self._edit(issue, request.json)
        elif (found := _DETAIL.fullmatch(url.path)) and (issue := self._issues.get(int(found[1]))):
            return self._detail(method, url, found[2], issue, request, login)
        elif method == "GET" and path == f"/repos/{REPO}/labels":
            return self._paged(url, [{"id": 7, "name": name} for name in self.labels])
        elif method == "GET" and _LIST.fullmatch(path):
            return self._list(dict(parse_qsl(url.query)))
        elif method == "GET" and path == "/user":
            return Reply(200, self.user(US)) if login == US else error(403, "Resource not accessible by integration")
        elif method == "GET" and (found := re.fullmatch(r"/users/([^/]+)", path)):
            return Reply(200, self.user(found[1]))
        elif method == "GET" and (found := re.fullmatch(rf"/repos/{REPO}/collaborators/([^/]+)/permission", path)):
            if login == US and not self._may_write(US):
                return error(403, "Must have push access to view collaborator permission.")
            if found[1] in self._ids:
                return Reply(200, {"permission": self.permissions.get(found[1], "read")})
        return error(404, "Not Found")

    def _detail(self, method, url, rest, issue, request, login):
        """Labels, the timeline, and a pull request's own routes."""
        if "/pulls/" in url.path:
            if issue.pull_request and (method, rest) == ("GET", None):
                tips = {"head": {"ref": "fix", "sha": issue.head}, "base": {"ref": issue.base, "sha": "0" * 40}}
                merged = {"merged": bool(issue.merged_by), "merged_by": self.user(issue.merged_by)}
                return Reply(
                    200, {name: getattr(issue, name) for name in ("state", "draft", "mergeable")} | tips | merged
                )
            if issue.pull_request and (method, rest) == ("PUT", "/merge"):
                return self._merge(issue, login, request.json)
        elif (method, rest) == ("GET", "/timeline"):
            return self._paged(url, [{"event": "committed", "sha": issue.head}, *issue.timeline])
        elif (method, rest) == ("POST", "/labels"):
            for name in request.json["labels"]:
                known = next((each for each in self.labels if each.lower() == name.lower()), None)
                self.labels += [] if known else [name]
                self.set_label(issue.number, known or name, login)
            return Reply(200, self._shown(issue).body["labels"])
        elif method == "DELETE" and (name := unquote(rest.removeprefix("/labels/"))) in issue.labels:
            self.set_label(issue.number, name, login, on=False)
            return Reply(200, self._shown(issue).body["labels"])
        return error(404, "Not Found")

    def _merge(self, issue, login, document):
        if document.keys() != {"sha", "merge_method"} or document["merge_method"] not in ("merge", "squash", "rebase"):
            return error(422, "Validation Failed")
        if issue.state != "open" or issue.draft or issue.mergeable is False:
            return error(405, "Pull Request is not mergeable")
        if document["sha"] != issue.head:
            return error(409, "Head branch was modified. Review and try the merge again.")
        issue.state, issue.merged_by = "closed", login
        issue.merges.append(document["merge_method"])
        return Reply(200, {"sha": "f" * 40, "merged": True, "message": "Pull Request successfully merged"})

    def _paged(self, url, items):
        query = dict(parse_qsl(url.query))
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        following = f"{self.origin}{url.path}?{urlencode(query | {'page': page + 1})}"
        link = {"Link": f'<{following}>; rel="next"'} if len(items) > page * size else {}
        return Reply(200, items[(page - 1) * size : page * size], link)

    def _may_write(self, login):
        return login == OUR_APP or self.permissions.get(login) in ("admin", "write")

    def _by(self, login):
        return {"user": self.user(login), "author_association": self.associations.get(login, "NONE")}

    def _list(self, query):
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        there = [each for each in self._issues.values() if not (each.moved or each.deleted)]
        listed = [each for each in there if query.get("state", "open") in ("all", each.state)]
        listed.sort(key=lambda each: (each.created_at, each.number), reverse=query.get("direction") != "asc")
        following = f"{self.origin}/repositories/1/issues?{urlencode(query | {'page': page + 1})}"
        link = {"Link": f'<{following}>; rel="next"'} if len(listed) > page * size else {}
        return Reply(200, [self._shown(each).body for each in listed[(page - 1) * size : page * size]], link)

    def _shown(self, issue):
        shown = {name: getattr(issue, name) for name in ("number", "title", "body", "state", "state_reason")}
        shown |= self._by(issue.author) | {"locked": issue.locked or self.archived}
        shown |= {"created_at": f"{issue.created_at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"}
        shown |= {"labels": [{"id": 7, "name": name} for name in issue.labels]}
        shown |= {"pull_request": {"merged_at": None}} if issue.pull_request else {}
        return Reply(200, shown | {"html_url": f"https://github.com/{REPO}/issues/{issue.number}"})

    def _page(self, issue, query):
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        following = f"{self.origin}/repositories/1/issues/{issue.number}/comments?per_page={size}&page={page + 1}"
        link = {"Link": f'<{following}>; rel="next"'} if len(issue.comments) > page * size else {}
        return Reply(200, issue.comments[(page - 1) * size : page * size], link)

    def _comment(self, issue, login, document):
        if issue.locked and not self._may_write(login):
            return error(403, "Unable to create comment because issue is locked.")
        if not isinstance(body := document.get("body"), str) or not body.strip():
            return error(422, "Body cannot be blank")
        if len(body) > 65_536:
            return error(422, "Body is too long (maximum is 65536 characters)")
        return Reply(201, self.add_comment(issue.number, login, body))

    def _edit(self, issue, document):
        state, reason = document.get("state"), document.get("state_reason", "completed")
        if state not in ("open", "closed") or reason not in ("completed", "not_planned", "duplicate", "reopened"):
            return error(422, "Validation Failed")
        if state != issue.state:
            issue.state, issue.state_reason = state, reason
        return self._shown(issue)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):  # Clients give up, and tests kill them.
            super().handle()

    def do_GET(self):
        length = int(self.headers.get("Content-Length", 0))
        request = Request(self.path, self.headers, self.rfile.read(length), self.client_address[1])
        dropped = len(request.body) < length or self.server.github.closing.is_set()
        answer = HANG_UP if dropped else self.server.github.answer(self.command, request)
        self.close_connection |= isinstance(answer, Raw)
        for chunk in answer.chunks():
            self.wfile.write(chunk)

    do_POST = do_PATCH = do_PUT = do_DELETE = do_GET


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def github_stand_in(clock=None):
    """Serve until the block ends. An App's JWT and the hourly quota are judged by `clock`, or by the real time."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.github = GitHub(f"http://127.0.0.1:{server.server_port}", clock or SystemClock())
        thread = threading.Thread(target=server.serve_forever, args=[0.01], daemon=True)
        thread.start()
        try:
            yield server.github
        finally:
            server.github.closing.set()
            server.shutdown()
            thread.join()
