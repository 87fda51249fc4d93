"""Sends one request to GitHub's API, with a deadline, no retry and no redirect."""

import json
from collections.abc import Mapping
from contextlib import suppress

import httpx2

from bellpull.core.clock import Clock, monotonic
from bellpull.core.errors import Invalid
from bellpull.core.http import HttpClient, HttpFailure, HttpProblem
from bellpull.integrations.github.errors import GitHubOutcomeUnknown, GitHubRefused, GitHubUnavailable
from bellpull.integrations.github.rate_limit import GitHubRateLimit
from bellpull.integrations.github.responses import GitHubResponse, read_date

# With connecting. GitHub itself gives up after ten seconds, and its error says more than our time-out would.
ANSWER_SECONDS = 15.0
# A page of a hundred comments of the greatest length fits.
BODY_BYTES = 32 * 2**20

# The one version that both github.com and every Enterprise Server know.
_HEADERS = {"Accept": "application/vnd.github+json", "Accept-Encoding": "gzip", "X-GitHub-Api-Version": "2022-11-28"}
_CAUSES = {
    HttpProblem.UNTRUSTED: "GitHub's certificate is not trusted",
    HttpProblem.TIMEOUT: "GitHub did not answer in time",
    HttpProblem.DROPPED: "the connection dropped before GitHub answered",
}


class GitHubTransport:
    def __init__(self, api_url: str, clock: Clock, rate_limit: GitHubRateLimit) -> None:
        self._root = httpx2.URL(api_url)
        if self._root.userinfo or self._root.query or self._root.fragment:
            raise Invalid("`github.api_url` holds more than an address.", "Remove any user, password, ? or # part.")
        self._clock = clock
        self._rate_limit = rate_limit
        self._closed = False
        try:
            self._reads = HttpClient(self._root, system_proxy=True)
            # A write to a connection that the server has dropped would look as if it might have arrived.
            self._writes = HttpClient(self._root, reuse_connections=False, system_proxy=True)
        except (Invalid, OSError):
            raise Invalid(
                "The proxy or certificate settings in the environment cannot be used to reach GitHub.",
                "Check HTTPS_PROXY, ALL_PROXY, NO_PROXY and SSL_CERT_FILE.",
            ) from None

    def url(self, path: str) -> str:
        return str(self._root).rstrip("/") + path

    def own_url(self, link: str) -> str:
        """Resolve a link that the server gave. Raises if it leads to another host, which must not get our token."""
        with suppress(httpx2.InvalidURL, ValueError):
            url = self._root.join(link)
            if (url.scheme, url.netloc, url.userinfo) == (self._root.scheme, self._root.netloc, b""):
                return str(url)
        raise GitHubRefused("the next page is on another host than `github.api_url`")

    def send(
        self,
        method: str,
        url: str,
        token: str,
        *,
        document: Mapping[str, object] | None = None,
        etag: str | None = None,
    ) -> GitHubResponse:
        """Raises for a rate limit, and returns any other response. A request with a `document` is a write."""
        self._rate_limit.admit_call()
        if self._closed:
            raise GitHubUnavailable("bellpull is stopping")
        writing = document is not None
        headers = _HEADERS | {"Authorization": f"Bearer {token}"} | ({"If-None-Match": etag} if etag else {})
        headers |= {"Content-Type": "application/json", "Connection": "close"} if writing else {}
        client = self._reads if method == "GET" else self._writes
        body = json.dumps(document).encode() if document else None
        deadline = monotonic() + ANSWER_SECONDS
        try:
            raw = client.request(method, url, deadline=deadline, max_bytes=BODY_BYTES, headers=headers, body=body)
        except HttpFailure as failure:
            error = GitHubOutcomeUnknown if writing and failure.may_have_been_sent else GitHubUnavailable
            raise error(_CAUSES.get(failure.problem, "GitHub could not be reached")) from None
        sent_at = read_date(raw.headers.get("date", "")) or self._clock.now()
        response = GitHubResponse(raw.status, raw.headers, raw.body, raw.next_page, sent_at, writing)
        if response.rate_limited:
            raise self._rate_limit.limited(response.wait)
        return response

    def close(self) -> None:
        self._closed = True
        self._reads.close()
        self._writes.close()
