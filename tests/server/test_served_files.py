"""A stored file, as a real browser gets it from the page."""

import re

import httpx2
import pytest

from tests.server.web.forms import posting
from tests.support.files import PNG, attached
from tests.support.site import chromium, signed_in

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
SCRIPT = b"window.ran = true"
LOAD = """([tag, src]) => new Promise(done => document.body.append(
    Object.assign(document.createElement(tag), {src, onload: () => done(true), onerror: () => done(false)})))"""


def addresses(inbox):
    return re.findall(r'href="(/files/[^"]+)"', inbox)


def test_an_image_shows_and_nothing_else_runs_or_opens(world):
    markup = b'<svg xmlns="http://www.w3.org/2000/svg"><script>' + SCRIPT + b"</script></svg>"
    files = attached("a.png", PNG), attached("a.js", SCRIPT), attached("a.html", markup), attached("a.svg", markup)
    world.notify("Look", attachments=list(files))
    with chromium() as browser, signed_in(browser, world) as signed:
        image, script, *documents = addresses(signed.content())
        page = signed.context.new_page()
        page.goto(signed.url)
        image_loaded = page.evaluate(LOAD, ["img", image])
        downloads = []
        for address in (script, *documents):
            with page.expect_download() as download:
                page.evaluate("address => { location.href = address }", address)
            downloads.append(download.value.suggested_filename)
        script_headers = page.request.get(script).headers
        ran = page.evaluate("window.ran")
    assert image_loaded
    assert downloads == ["a.js", "a.html", "a.svg"]
    assert ran is None
    # Together these make a browser refuse it as a script or a style sheet.
    assert script_headers["content-type"] == "application/octet-stream"
    assert script_headers["x-content-type-options"] == "nosniff"
    assert script_headers["content-security-policy"].startswith("sandbox")


def test_a_file_needs_both_a_session_and_the_address_that_the_page_gives(world):
    world.notify("Look", attachments=[attached("a.png", PNG), attached("b.png", PNG)])
    with posting(world) as client:
        first, second = addresses(client.get("/inbox").text)
        path = first.partition("?")[0]
        whole = client.get(first)
        no_session = httpx2.get(client.base_url.join(first), trust_env=False)
        id_alone = client.get(path)
        anothers_proof = client.get(f"{path}?{second.partition('?')[2]}")
        mangled = client.get(f"{path}?proof=é")
    assert whole.content == PNG
    assert no_session.status_code == 401
    assert id_alone.status_code == 404
    assert anothers_proof.status_code == 404
    assert mangled.status_code == 404
