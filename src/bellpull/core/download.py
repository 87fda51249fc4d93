"""One bounded GET of an address that may itself be a secret."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from contextvars import ContextVar
from dataclasses import dataclass, field

import httpx2

MOST_REDIRECTS = 8

_downloading = ContextVar("downloading", default=False)

# These log the address, and headers that may echo it.
for _name in ("httpx2", "httpcore2.connection", "httpcore2.http11", "httpcore2.proxy"):
    logging.getLogger(_name).addFilter(lambda _record: not _downloading.get())


class SourceFault(Exception):
    """Its text follows the source's name, as in "did not answer in time", and holds nothing from outside."""


@dataclass(frozen=True)
class Download:
    status: int
    # The one that the server named.
    encoding: str | None
    body: bytes = field(repr=False)


def require_within(size: int, megabytes: int) -> None:
    if size > megabytes * 2**20:
        raise SourceFault(f"is over the limit of {megabytes} MB")


def download(url: str, *, seconds: float, megabytes: int) -> Download:
    """The answer, whatever its status. A user and password in the address are sent to its own server alone."""
    # A blocking client's time-out starts again with every read; only a task can be cancelled as a whole.
    # The thread is there because the caller's may already run an event loop.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, _attempt(url, seconds, megabytes)).result()


async def _attempt(url: str, seconds: float, megabytes: int) -> Download:
    _downloading.set(True)
    try:
        return await asyncio.wait_for(_follow(url, megabytes), seconds)
    except TimeoutError:
        raise SourceFault("did not answer in time") from None
    except (httpx2.ConnectError, httpx2.ProxyError) as error:
        untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
        raise SourceFault("has a certificate that is not trusted" if untrusted else "could not be reached") from None
    except (httpx2.HTTPError, httpx2.InvalidURL):
        raise SourceFault("sent a broken answer") from None
    except (ValueError, ImportError, OSError):
        raise SourceFault("could not be reached; check its address, HTTPS_PROXY and SSL_CERT_FILE") from None


async def _follow(url: str, megabytes: int) -> Download:
    async with httpx2.AsyncClient(headers={"User-Agent": "bellpull"}, timeout=None) as client:
        request = client.build_request("GET", url)
        # The library would read each redirect's body whole.
        for _ in range(MOST_REDIRECTS + 1):
            async with aclosing(await client.send(request, stream=True)) as response:
                if response.next_request is None:
                    return Download(response.status_code, response.charset_encoding, await _read(response, megabytes))
                request = response.next_request
    raise SourceFault("redirects without end")


async def _read(response: httpx2.Response, megabytes: int) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        require_within(len(body), megabytes)
    return bytes(body)
