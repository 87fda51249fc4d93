"""The real server behind a real TLS proxy, as a phone reaches it."""

import os
from contextlib import closing

from playwright.sync_api import expect

from bellpull.client import Client
from tests.server.web.demo.inbox import attached, bar_chart
from tests.server.web.forms import press
from tests.support.programs import free_port, require, running, wait_for
from tests.support.site import PHONE

CADDYFILE = """{{
    admin off
    auto_https disable_redirects
    skip_install_trust
    default_bind 127.0.0.1
}}
{public} {{
    tls internal
    reverse_proxy {server}
}}
"""


def test_a_card_is_answered_through_caddy(browser, installation, sink, tmp_path):
    port = free_port()
    public = f"https://localhost:{port}"
    installation.configure({"type": "webhook", "url": sink.url}, public_url=public)
    installation.start()
    agent = Client(installation.url, installation.token("builder"))
    asked = agent.call("ask_user", {"question": "Ship today?", "attachments": [attached("disk.png", bar_chart())]})
    (tmp_path / "Caddyfile").write_text(CADDYFILE.format(public=public, server=installation.url))
    home = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(tmp_path))
    log = tmp_path / "caddy.log"

    with (
        running([require("caddy"), "run"], port=port, log=log, cwd=tmp_path, env=os.environ | home),
        closing(browser.new_context(viewport=PHONE, ignore_https_errors=True)) as context,
    ):
        wait_for(lambda: "certificate obtained" in log.read_text(), what="Caddy's certificate")
        page = context.new_page()
        page.goto(installation.call("sign_in_link")["url"])
        press(page, "Sign in")
        expect(page).to_have_url(f"{public}/inbox")
        expect(page.get_by_alt_text("disk.png")).to_have_js_property("naturalWidth", 280)
        page.get_by_label("Your answer").fill("After lunch")
        page.reload()
        press(page, "Answer")
        expect(page.get_by_role("heading", name="Nothing waits")).to_be_visible()
        (cookie,) = context.cookies()

    assert cookie["secure"]
    assert agent.call("get_decisions", {"ids": [asked["id"]]})["decisions"][0]["choice"] == "After lunch"
