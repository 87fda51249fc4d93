"""What the page's tests share: posting over plain HTTP, for what needs no browser, and working its forms."""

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


HOSTILE = (
    "<script>document.title = 'run'</script><img src=http://127.0.0.2:9/a.png onerror=alert(1)> "
    "[tap](javascript:alert(1)) [x](JaVaScRiPt&#58;alert(1)) ![remote](http://127.0.0.2:9/b.png) "
    '<b hx-get="/sign-out" hx-trigger="load">bold</b> gpj.\u202eexe &#x202e; ' + "w" * 300
)


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def fault(place, field):
    """The refusal beside a field."""
    return place.locator(f'.field[data-field="{field}"] .problem')
