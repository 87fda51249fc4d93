"""The page over plain HTTP, for what needs no browser."""

import html
import re
from contextlib import contextmanager

import httpx2

from tests.support.site import serving


@contextmanager
def posting(world):
    """Yields a client that is signed in, and posts as the page's forms do."""
    with serving(world) as url, httpx2.Client(base_url=url, headers={"Origin": url}, timeout=60) as client:
        client.post("/sign-in", data={"code": world.call("owner", "sign_in_link")["path"].partition("=")[2]})
        csrf = re.search(r'name="csrf" content="(\w+)"', client.get("/inbox").text)[1]
        client.headers.update({"X-CSRF": csrf, "HX-Request": "true"})
        yield client


def touching(fields):
    """A form in which each of these fields was changed."""
    return fields | {f"was:{name}": "something else" for name in fields}


def words(reply):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", reply.text)).split())
