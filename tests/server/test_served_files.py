"""A stored file, as a real browser gets it from the page."""

import httpx2
import pytest

from tests.support.files import PNG, attached
from tests.support.site import chromium, serving, signed_in

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
SCRIPT = b"window.ran = true"
LOAD = """([tag, src]) => new Promise(done => document.body.append(
    Object.assign(document.createElement(tag), {src, onload: () => done(true), onerror: () => done(false)})))"""


def addresses(world, *files):
    receipt = world.notify("Look", attachments=list(files))
    return [f"/files/{file['id']}" for file in world.call("owner", "list_attachments", id=receipt["id"])["attachments"]]


def test_an_image_shows_and_nothing_else_runs_or_opens(world):
    markup = b'<svg xmlns="http://www.w3.org/2000/svg"><script>' + SCRIPT + b"</script></svg>"
    files = attached("a.png", PNG), attached("a.js", SCRIPT), attached("a.html", markup), attached("a.svg", markup)
    image, script, *documents = addresses(world, *files)
    with chromium() as browser, signed_in(browser, world) as signed:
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


def test_a_files_address_alone_gives_nothing(world):
    (address,) = addresses(world, attached("a.png", PNG))
    with serving(world) as url:
        response = httpx2.get(url + address, trust_env=False)
    assert response.status_code == 401
