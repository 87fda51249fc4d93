"""The real HTTP application over a world on a virtual clock, and a real browser to drive its page."""

import socket
import threading
from contextlib import contextmanager

import uvicorn
from anyio import to_thread

from bellpull.integrations.webhooks.receiver import InboundReceiver
from bellpull.server.api.calls import Calls
from bellpull.server.api.routes import build_app
from bellpull.server.web.site import Site
from tests.support.programs import require, wait_for

DESK, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 740}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def serving(world):
    """Yields the address. After each post the loops run to rest, before the reply leaves."""
    gateway = world.stage.gateway
    calls, site = (
        Calls(gateway.catalogue, gateway.database, lambda: False),
        Site(gateway.catalogue, gateway.database, world.clock),
    )
    inbound = InboundReceiver(gateway.catalogue, gateway.credentials, gateway.database, world.clock)
    app = build_app(calls, gateway.credentials, gateway.environment.config.server, lambda: True, site, inbound)

    async def resting(scope, receive, send):
        async def after_rest(message):
            if message["type"] == "http.response.start" and scope["method"] == "POST":
                await to_thread.run_sync(world.stage.rest)
            await send(message)

        await app(scope, receive, after_rest)

    server = uvicorn.Server(
        uvicorn.Config(resting, log_config=None, lifespan="off", ws="none", timeout_graceful_shutdown=2)
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        wait_for(lambda: server.started)
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def chromium():
    path = require("chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


@contextmanager
def signed_in(browser, world, **options):
    """Yields a page at the inbox. It fails on a console error, or on any request that is not to this server."""
    faults = []

    def heard(message):
        # The browser logs every refusal, and the tests look at those themselves.
        refusal = any(f"status of {status}" in message.text for status in (401, 403, 404, 409, 413, 422, 502))
        if message.type == "error" and not refusal:
            faults.append(message.text)

    with serving(world) as url:
        context = browser.new_context(base_url=url, **{"viewport": DESK, "timezone_id": world.zone.key} | options)
        try:
            context.set_default_timeout(15_000)
            context.on("console", heard)
            context.on("weberror", lambda error: faults.append(str(error.error)))
            context.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
            page = context.new_page()
            page.goto(world.call("owner", "sign_in_link")["path"])
            page.get_by_role("button", name="Sign in").click()
            page.wait_for_url("**/inbox")
            yield page
        finally:
            context.close()
    assert faults == [], faults


def refresh(page):
    """Make every panel refresh now, as each live one does by itself every few seconds."""
    page.evaluate("htmx.trigger(document.body, 'changed')")


def tick(page):
    """Make every panel's timer go off now."""
    page.evaluate("document.querySelectorAll('.panel').forEach((panel) => htmx.trigger(panel, 'every', {}, false))")


def fits(page):
    """Whether nothing makes the page scroll sideways."""
    return page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
