"""Downloads a calendar, forecast or other outside source, and words what went wrong for the owner."""

from bellpull.core import http
from bellpull.core.http import HttpFailure, HttpProblem, HttpResponse

_WORDING = {
    HttpProblem.BAD_SETUP: "could not be reached; check its address, HTTPS_PROXY and SSL_CERT_FILE",
    HttpProblem.UNTRUSTED: "has a certificate that is not trusted",
    HttpProblem.CONNECT_TIMEOUT: "did not answer in time",
    HttpProblem.TIMEOUT: "did not answer in time",
    HttpProblem.DROPPED: "sent a broken answer",
    HttpProblem.ENDLESS_REDIRECTS: "redirects without end",
}


class SourceFault(Exception):
    """Its text follows the source's name, as in "did not answer in time", and holds nothing from outside."""


def require_within(size: int, megabytes: int) -> None:
    if size > megabytes * 2**20:
        raise _too_large(megabytes)


def download(url: str, *, seconds: float, megabytes: int) -> HttpResponse:
    """The response with its whole body, whatever its status."""
    try:
        response = http.get(url, seconds=seconds, max_bytes=megabytes * 2**20)
    except HttpFailure as failure:
        raise SourceFault(_WORDING.get(failure.problem, "could not be reached")) from None
    if problem := response.body_problem:
        raise _too_large(megabytes) if problem is HttpProblem.TOO_LARGE else SourceFault(_WORDING[problem])
    return response


def _too_large(megabytes: int) -> SourceFault:
    return SourceFault(f"is over the limit of {megabytes} MB")
