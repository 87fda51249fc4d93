"""One bounded request to GitHub's API, never repeated and never redirected."""

import json
from collections.abc import Mapping
from contextlib import closing, suppress

import httpx2

from bellpull.core.clock import Clock, monotonic
from bellpull.core.errors import Invalid
from bellpull.integrations.github.errors import GitHubOutcomeUnknown, GitHubRefused, GitHubUnavailable
from bellpull.integrations.github.rate_limit import GitHubRateLimit
from bellpull.integrations.github.responses import GitHubResponse, read_date

CONNECT_SECONDS = 4.0
# GitHub itself gives up after ten seconds, and its error says more than our time-out would.
ANSWER_SECONDS = 11.0
# A page of a hundred comments of the greatest length fits.
BODY_BYTES = 32 * 2**20
# Shorter than servers keep an idle connection, so that a read seldom meets a dead one.
IDLE_SECONDS = 1.5

# The one version that both github.com and every Enterprise Server know.
_HEADERS = {"Accept": "application/vnd.github+json", "User-Agent": "bellpull", "X-GitHub-Api-Version": "2022-11-28"}
_NOTHING_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)


class Wire:
    def __init__(self, api_url: str, clock: Clock, pace: GitHubRateLimit) -> None:
        self._root = httpx2.URL(api_url)
        if self._root.userinfo or self._root.query or self._root.fragment:
            raise Invalid("`github.api_url` holds more than an address.", "Remove any user, password, ? or # part.")
        self._clock = clock
        self._pace = pace
        try:
            trust = httpx2.create_ssl_context()
            self._reads = httpx2.Client(verify=trust, limits=httpx2.Limits(keepalive_expiry=IDLE_SECONDS))
            # A write to a connection that the server has dropped would look as if it might have arrived.
            self._writes = httpx2.Client(
                verify=trust, limits=httpx2.Limits(max_keepalive_connections=0), headers={"Connection": "close"}
            )
        except (ValueError, ImportError, OSError, httpx2.InvalidURL):
            raise Invalid(
                "The proxy or certificate settings in the environment cannot be used to reach GitHub.",
                "Check HTTPS_PROXY, ALL_PROXY, NO_PROXY and SSL_CERT_FILE.",
            ) from None

    def url(self, path: str) -> str:
        return str(self._root).rstrip("/") + path

    def own_url(self, link: str) -> str:
        """A link that the server gave, if our credentials may be sent there."""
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
        document: Mapping[str, str] | None = None,
        etag: str | None = None,
    ) -> GitHubResponse:
        """The answer, unless it is a rate limit. A request with a `document` is a write."""
        self._pace.admit_call()
        client, writing = self._reads if method == "GET" else self._writes, document is not None
        if client.is_closed:
            raise GitHubUnavailable("bellpull is stopping")
        request = client.build_request(
            method,
            url,
            headers=_HEADERS
            | {"Authorization": f"Bearer {token}"}
            | ({"If-None-Match": etag} if etag else {})
            | ({"Content-Type": "application/json"} if writing else {}),
            # The library's own encoding fails on a lone surrogate.
            content=json.dumps(document) if writing else None,
            timeout=httpx2.Timeout(ANSWER_SECONDS, connect=CONNECT_SECONDS),
        )
        deadline = monotonic() + CONNECT_SECONDS + ANSWER_SECONDS
        try:
            with closing(client.send(request, stream=True, follow_redirects=False)) as response:
                body = _read_body(response, deadline)
        except _NOTHING_SENT as error:
            untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
            raise GitHubUnavailable(
                "GitHub's certificate is not trusted" if untrusted else "GitHub could not be reached"
            ) from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            late = isinstance(error, httpx2.TimeoutException)
            cause = "GitHub did not answer in time" if late else "the connection dropped before GitHub answered"
            raise (GitHubOutcomeUnknown if writing else GitHubUnavailable)(cause) from None
        next_page = response.links.get("next", {}).get("url")
        sent_at = read_date(response.headers.get("date", "")) or self._clock.now()
        answer = GitHubResponse(response.status_code, response.headers, body, next_page, sent_at, writing)
        if answer.rate_limited:
            raise self._pace.limited(answer.wait)
        return answer

    def shut(self) -> None:
        self._reads.close()
        self._writes.close()


def _read_body(response: httpx2.Response, deadline: float) -> bytes:
    """Empty unless it all came, since the status alone may settle the outcome."""
    body = bytearray()
    try:
        for chunk in response.iter_bytes():
            body += chunk
            # The library's time-out starts again with every read.
            if len(body) > BODY_BYTES or monotonic() > deadline:
                return b""
    except httpx2.HTTPError:
        return b""
    return bytes(body)
