"""What every tab shares: the navigation, snoozing, banners, the toast, and being installed."""

import json

import httpx2
from playwright.sync_api import expect

from bellpull.server.web.tabs import TABS
from tests.server.web.forms import press
from tests.support.programs import require
from tests.support.site import PHONE, QUIET, fits, refresh, serving, tick


def test_every_tab_has_the_count_the_season_and_snooze_and_the_rest_are_under_more(world, open_page):
    world.call("assistant", "ask_user", question="Now?")
    world.call("owner", "season", action="enter", meaning="Writing")
    page = open_page(world, viewport=PHONE)
    places = page.locator("nav .place").filter(visible=True)
    expect(places).to_contain_text(["Inbox", "Agents", "Reminders", "Chat", "More"])
    expect(places).to_have_count(5)
    for tab in TABS[1:]:
        if not page.locator(f"nav [href='/{tab.name}']").is_visible():
            press(page, "More")
        page.locator(f"nav [href='/{tab.name}']").click()
        expect(page).to_have_title(f"(1) {tab.label} · bellpull")
        expect(page.locator(".banner.rest")).to_contain_text("Writing")
        expect(page.get_by_role("button", name="Snooze 1 h")).to_be_in_viewport()
        assert fits(page), tab.name
    press(page, "Snooze 1 h")
    expect(page.get_by_text("Snoozed until today 11:00 EST")).to_be_visible()
    press(page, "End the season")
    expect(page.locator("#toast")).to_have_text("Welcome back.")
    assert not world.call("owner", "season")["active"]


def test_a_snooze_first_names_the_reminders_that_it_would_hold(world, open_page):
    world.remind("Take the pills", "in 2 hours")
    page = open_page(world, viewport=PHONE)
    press(page, "Snooze for another length")
    press(page, "3 hours")
    expect(page.locator(".confirm")).to_contain_text("“Take the pills”, due Wed 13 Jan 12:00 EST, is held until")
    assert world.settings()["snooze"] is None
    press(page, "Snooze anyway")
    expect(page.get_by_text("Snoozed until today 13:00 EST")).to_be_visible()
    expect(page.locator("#snooze-menu")).to_be_hidden()
    press(page, "End it")
    expect(page.get_by_text("Snoozed until")).to_be_hidden()


def test_a_toast_covers_nothing_and_goes_when_it_is_no_longer_true(world, open_page):
    page = open_page(world, "/rules", viewport=PHONE)
    page.get_by_label("Remind me to").fill("Tea")
    page.locator("#remind").get_by_label("When", exact=True).fill("every weekday at 4")
    press(page, "Set the reminder")
    expect(page.locator("#r1")).to_be_visible()
    toast = page.locator("#toast > *").bounding_box()
    assert toast["y"] + toast["height"] <= page.locator("#remind").bounding_box()["y"]
    assert toast["x"] + toast["width"] <= page.locator("#snooze-hour").bounding_box()["x"]
    world.call("owner", "cancel_reminder", id="r1")
    page.wait_for_selector(".htmx-request", state="detached")
    tick(page)
    expect(page.locator("#r1")).to_have_count(0)
    assert page.locator("#toast").inner_text() == ""


def test_a_page_whose_session_has_ended_says_so_and_keeps_what_it_showed(world, open_page):
    world.notify("Still here")
    page = open_page(world)
    world.call("owner", "sign_out_everywhere")
    refresh(page)
    expect(page.locator("#offline")).to_contain_text("signed out")
    expect(page.locator("#n1")).to_be_visible()


def test_an_unknown_address_gets_a_page_in_a_browser_and_json_in_a_program(world, open_page):
    page = open_page(world)
    response = page.goto("/inbx")
    assert response.status == 404
    assert "default-src 'none'" in response.headers["content-security-policy"]
    page.get_by_role("link", name="Go to the Inbox").click()
    expect(page.locator("h1")).to_have_text("Inbox")
    response = httpx2.get(page.url + "x")
    assert response.json()["error"]["code"] == "not_found"


def test_chromium_would_install_it(browser, world, tmp_path):
    # Nothing can be installed from a private window, which is what every other test has.
    options = {"executable_path": require("chromium"), "args": QUIET}
    with (
        serving(world) as url,
        browser.browser_type.launch_persistent_context(tmp_path / "profile", **options) as context,
    ):
        page = context.new_page()
        page.goto(url + world.call("owner", "sign_in_link")["path"])
        press(page, "Sign in")
        page.wait_for_url("**/inbox")
        tools = context.new_cdp_session(page)
        manifest = tools.send("Page.getAppManifest")
        obstacles = tools.send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert manifest["errors"] == []
    assert json.loads(manifest["data"])["display"] == "standalone"
    assert obstacles == []
