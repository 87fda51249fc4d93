"""The inbox, and what every page shares, in a real browser."""

import re

from playwright.sync_api import expect

from tests.server.web.demo.inbox import fill
from tests.server.web.forms import posting, words
from tests.support.site import PHONE, fits, refresh

HOSTILE = (
    "<script>document.title = 'run'</script><img src=http://127.0.0.2:9/a.png onerror=alert(1)> "
    "[tap](javascript:alert(1)) [x](JaVaScRiPt&#58;alert(1)) ![remote](http://127.0.0.2:9/b.png) "
    '<b hx-get="/sign-out" hx-trigger="load">bold</b> gpj.\u202eexe &#x202e; ' + "w" * 300
)


def test_a_new_notice_appears_by_itself_and_why_tells_its_story(world, open_page):
    page = open_page(world)
    expect(page.get_by_text("No notices yet")).to_be_visible()
    world.settings(snooze={"minutes": 60})
    world.notify("Build is **green**")
    expect(page.locator("#n1 strong")).to_have_text("green")
    page.locator("#n1 summary").press("Enter")
    expect(page.locator("#n1 .story")).to_contain_text("Held until Wed 13 Jan 11:00 EST: you have snoozed")
    refresh(page)
    expect(page.get_by_text("Snoozed until 11:00")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#n1 summary")).to_contain_text("via phone")
    expect(page.locator("#n1 .story")).to_be_visible()
    expect(page.get_by_text("Snoozed until")).to_be_hidden()


def test_search_filters_paging_and_the_picture(world, open_page):
    fill(world)
    for number in range(20):
        world.notify(f"Filler {number}", priority="low")
    page = open_page(world)
    rows = page.locator(".notices > li")
    assert page.locator(".band.quiet_hours").count() == 1
    assert page.locator(".band.snooze").count() == 2
    assert page.locator(".picture .mark").count() == 36
    page.get_by_role("link", name="Older").click()
    expect(rows).to_have_count(11)
    page.get_by_label("Search").fill("NIGHTLY")
    page.keyboard.press("Enter")
    expect(rows).to_have_count(2)
    rows.get_by_role("link", name="backups").click()
    expect(rows).to_have_count(1)
    page.get_by_role("link", name="Show 7 days").click()
    expect(page.locator(".band.quiet_hours")).to_have_count(7)
    page.get_by_label("Status").select_option("failed")
    page.get_by_role("button", name="Show", exact=True).click()
    expect(page.get_by_text("Nothing matches")).to_be_visible()


def test_an_agents_text_stays_text_on_a_phone(world, open_page):
    world.notify(HOSTILE + " end" * 200, title=HOSTILE[:60] + "\u202e", kind="<i>kind", session='"><i>')
    page = open_page(world, viewport=PHONE)
    page.get_by_role("button", name="Show all").click()
    expect(page.get_by_role("button", name="Show all")).to_be_hidden()
    assert "<script>document.title" in page.locator("#n1 .body").inner_text()
    assert page.locator("main :is(script, img, b, i, a[href^=javascript i])").count() == 0
    assert "\u202e" not in page.content()
    assert fits(page)


def test_a_season_shows_on_every_page_and_can_be_ended_there(world, open_page):
    world.call("owner", "season", action="enter", meaning="Writing")
    page = open_page(world, viewport=PHONE)
    for address in [link.get_attribute("href") for link in page.locator("nav a").all()]:
        page.goto(address)
        expect(page.locator(".banner.rest")).to_contain_text("Writing")
        assert fits(page), address
    page.get_by_role("button", name="End the season").click()
    expect(page.locator("#toast")).to_have_text("Welcome back.")
    assert not world.call("owner", "season")["active"]


def test_a_page_whose_session_has_ended_says_so_and_keeps_what_it_showed(world, open_page):
    world.notify("Still here")
    page = open_page(world)
    world.call("owner", "sign_out_everywhere")
    refresh(page)
    expect(page.locator("#offline")).to_contain_text("signed out")
    expect(page.locator("#n1")).to_be_visible()


def test_a_card_leads_to_decisions_and_not_to_a_terminal(world):
    world.call("worker", "ask_user", question="Ship today?")
    world.call(
        "worker", "request_action", kind="confirm", target="disk", payload={"description": "Wipe"}, summary="Full"
    )
    world.notify("Run this:\n\n`bellpull approve d9`")
    with posting(world) as client:
        shown = words(client.get("/inbox/panels/notices"))
    assert shown.count("See it in Decisions") == 2
    assert "Ship today?" in shown
    assert "Wipe" in shown
    assert re.findall(r"bellpull \w+ d\d", shown) == ["bellpull approve d9"]
