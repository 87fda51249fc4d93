"""Who gets in, and which posts are taken."""

import re

import httpx2
import pytest

from bellpull.core.errors import Unavailable
from bellpull.server.web.tabs import SHARED, TABS
from tests.support.site import serving


@pytest.fixture
def client(world):
    with serving(world) as url, httpx2.Client(base_url=url, headers={"Origin": url}) as client:
        yield client


def code(world):
    return world.call("owner", "sign_in_link")["path"].partition("=")[2]


def sign_in(world, client):
    """Returns the CSRF token."""
    client.post("/sign-in", data={"code": code(world)})
    return re.search(r'name="csrf" content="(\w+)"', client.get("/inbox").text)[1]


def test_every_route_needs_a_session_and_a_token_is_not_one(world, client):
    client.headers["Authorization"] = "Bearer " + world.call("owner", "create_token", name="me", role="owner")["token"]
    client.cookies[f"bellpull_{client.base_url.port}"] = code(world)
    for tab in (*TABS, *SHARED):
        replies = [client.get(f"/{tab.name}/panels/{name}") for name in tab.panels]
        replies += [client.post(f"/{tab.name}/{name}") for name in tab.actions]
        replies += [client.get(f"/{tab.name}")] if tab in TABS else []
        assert all(reply.status_code == 401 and "bellpull open" in reply.text for reply in replies)


def test_a_link_works_once_by_post_and_fetching_it_spends_nothing(world, client):
    secret = code(world)
    assert [client.get("/sign-in", params={"code": secret}).status_code for _ in range(2)] == [200, 200]
    cookie = client.post("/sign-in", data={"code": secret}).headers["set-cookie"].lower()
    assert "httponly" in cookie
    assert "samesite=lax" in cookie
    page = client.get("/inbox")
    assert page.status_code == 200
    assert "default-src 'none'" in page.headers["content-security-policy"]
    response = client.post("/v1/notices")
    assert response.status_code == 401
    twice = client.post("/sign-in", data={"code": secret})
    assert twice.status_code == 303
    assert "set-cookie" not in twice.headers
    client.cookies.clear()
    for again in (client.post("/sign-in", data={"code": secret}), client.get("/sign-in", params={"code": secret})):
        assert again.status_code == 401
        assert "has been used" in again.text


def test_links_and_sessions_expire_and_signing_out_ends_one(world, client):
    secret, csrf = code(world), sign_in(world, client)
    world.wait(minutes=10)
    kept = dict(client.cookies)
    client.post("/sign-out", data={"csrf": csrf})
    client.cookies.update(kept)
    response = client.get("/inbox")
    assert response.status_code == 401
    client.cookies.clear()
    response = client.post("/sign-in", data={"code": secret})
    assert response.status_code == 401
    sign_in(world, client)
    world.wait(days=30)
    response = client.get("/inbox")
    assert response.status_code == 401


def test_a_cross_site_post_or_a_foreign_host_changes_nothing(world, client):
    csrf = sign_in(world, client)
    world.settings(snooze={"minutes": 60})
    for headers in (
        {},
        {"X-CSRF": "0" * 64},
        {"X-CSRF": csrf, "Origin": "http://elsewhere.test"},
        {"X-CSRF": csrf, "Origin": "http://127.0.0.1:1"},
        {"X-CSRF": csrf, "Origin": "null"},
        {"X-CSRF": csrf, "Host": "elsewhere.test", "Origin": "http://elsewhere.test"},
    ):
        response = client.post("/frame/end_snooze", headers=headers)
        assert response.status_code == 403
    origin = client.headers.pop("Origin")
    response = client.post("/frame/end_snooze", headers={"X-CSRF": csrf})
    assert response.status_code == 403
    assert world.settings()["snooze"]
    client.headers.update({"Origin": origin, "X-CSRF": csrf})
    response = client.post("/frame/end_snooze", content=b"a" * 2**21)
    assert response.status_code == 413
    response = client.post("/frame/end_snooze")
    assert response.status_code == 200
    assert world.settings()["snooze"] is None


def test_opening_a_page_shows_presence_and_a_forgotten_tab_does_not(world, client):
    sign_in(world, client)
    world.call("owner", "season", auto_after_days=2)
    world.wait(days=1)
    client.get("/inbox")
    world.wait(hours=36)
    response = client.get("/frame/panels/banners")
    assert "Resting" not in response.text
    world.wait(hours=13)
    response = client.get("/frame/panels/banners")
    assert "Resting" in response.text


def test_a_page_can_be_read_while_the_database_takes_no_writes(world, client, monkeypatch):
    def locked():
        raise Unavailable("It is locked.", "")

    world.notify("Build is green")
    csrf = sign_in(world, client)
    monkeypatch.setattr(world.stage, "rest", lambda: None)
    monkeypatch.setattr(world.stage.gateway.database, "write", locked)
    response = client.get("/inbox")
    assert "Build is green" in response.text
    response = client.post("/frame/end_snooze", headers={"X-CSRF": csrf})
    assert response.status_code == 503


def test_an_agent_cannot_make_a_link(world):
    error = world.refused("assistant", "sign_in_link")
    assert error.code == "forbidden"


def test_a_cookie_that_reached_another_port_cannot_approve(world, open_page):
    asked = world.call("worker", "ask_user", question="Deploy?")
    page = open_page(world, "/decisions")
    (cookie,) = page.context.cookies()
    url, csrf = page.url.removesuffix("/decisions"), page.locator("meta[name=csrf]").get_attribute("content")

    def answer(session, key):
        headers = {"Origin": url, "X-CSRF": csrf, "X-Browser-Key": key, "Cookie": f"{cookie['name']}={session}"}
        return httpx2.post(f"{url}/decisions/decide", headers=headers, data={"id": asked["id"], "choice": "Yes"})

    without_key = answer(cookie["value"], "")
    wrong_key = answer(cookie["value"], cookie["value"].partition(".")[2])
    cut_short = answer(cookie["value"].partition(".")[0], "")
    assert without_key.status_code == 403
    assert wrong_key.status_code == 403
    assert cut_short.status_code == 401
    assert world.decision(asked)["state"] == "open"
    with_key = answer(cookie["value"], page.evaluate("localStorage.browserKey"))
    assert with_key.status_code == 200


def test_a_cookie_that_reached_another_port_reads_nothing(world, open_page):
    world.notify("Private words")
    page = open_page(world, "/inbox")
    (cookie,) = page.context.cookies()
    with httpx2.Client(base_url=page.url.removesuffix("/inbox"), cookies={cookie["name"]: cookie["value"]}) as other:
        tabs = {other.get(f"/{tab.name}").text for tab in TABS}
        guessed = other.get("/inbox", headers={"X-Browser-Key": "guess"})
        panels = [f"/{tab.name}/panels/{name}" for tab in (*TABS, *SHARED) for name in tab.panels]
        statuses = {other.get(path).status_code for path in panels}
    assert "Private words" in page.inner_text("main")
    assert len(tabs) == 1
    last_tab = tabs.pop()
    assert "Private words" not in last_tab
    assert guessed.status_code == 403
    assert statuses == {403}


def test_a_browser_that_lost_its_key_is_told_and_can_sign_in_again(world, open_page):
    page = open_page(world)
    page.evaluate("localStorage.clear()")
    page.reload()
    told = page.inner_text("h1")
    page.goto(world.call("owner", "sign_in_link")["path"])
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("**/inbox")
    assert told == "This browser must sign in again."
    assert page.inner_text("h1") == "Inbox"
