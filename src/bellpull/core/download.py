"""Downloads a calendar, forecast or other outside source, and words what went wrong for the owner."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bellpull.core.http import HttpResponse


class SourceFault(Exception):
    """Its text follows the source's name, as in "did not answer in time", and holds nothing from outside."""


def require_within(size: int, megabytes: int) -> None:
    if size > megabytes * 2**20:
        raise SourceFault(_too_large(megabytes))


def download(url: str, *, seconds: float, megabytes: int) -> "HttpResponse":
    """The response with its whole body, whatever its status."""
    # Imported here, so that a server which downloads nothing starts without the HTTP libraries.
    from bellpull.core.http import HttpFailure, HttpProblem, get

    try:
        response = get(url, seconds=seconds, max_bytes=megabytes * 2**20)
        if (problem := response.body_problem) is None:
            return response
    except HttpFailure as failure:
        problem = failure.problem
    wording = {
        HttpProblem.BAD_SETUP: "could not be reached; check its address, HTTPS_PROXY and SSL_CERT_FILE",
        HttpProblem.UNTRUSTED: "has a certificate that is not trusted",
        HttpProblem.CONNECT_TIMEOUT: "did not answer in time",
        HttpProblem.TIMEOUT: "did not answer in time",
        HttpProblem.DROPPED: "sent a broken answer",
        HttpProblem.TOO_LARGE: _too_large(megabytes),
        HttpProblem.ENDLESS_REDIRECTS: "redirects without end",
    }
    raise SourceFault(wording.get(problem, "could not be reached"))


def _too_large(megabytes: int) -> str:
    return f"is over the limit of {megabytes} MB"
