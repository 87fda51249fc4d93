"""The tab of all notices."""

import httpx2
from playwright.sync_api import expect

from tests.server.web.demo.inbox import DIFF, attached, bar_chart, fill
from tests.support.site import PHONE, fits, tick


def test_a_new_notice_appears_by_itself_and_an_open_story_keeps_up(world, open_page):
    page = open_page(world, "/notices")
    expect(page.get_by_text("No notices yet")).to_be_visible()
    world.settings(snooze={"minutes": 60})
    world.notify("Build is **green**")
    expect(page.locator("#n1 strong")).to_have_text("green")
    page.get_by_text("Why?").press("Enter")
    expect(page.locator("#n1 .steps")).to_contain_text("today 10:00 EST")
    expect(page.locator("#n1 .steps")).to_contain_text("Held until Wed 13 Jan 11:00 EST: you have snoozed")
    world.settings(snooze=None)
    tick(page)
    expect(page.locator("#n1 .steps")).to_contain_text("Sent through phone")


def test_search_filters_paging_and_the_picture(world, open_page):
    fill(world)
    for number in range(20):
        world.notify(f"Filler {number}", priority="low")
    page = open_page(world, "/notices")
    rows = page.locator(".notices > li")
    expect(page.locator("#picture figure")).to_be_visible()
    assert page.locator(".band.quiet_hours").count() == 1
    assert page.locator(".band.snooze").count() == 1
    assert page.locator(".picture .mark").count() == 37
    page.get_by_role("link", name="Older").click()
    expect(rows).to_have_count(12)
    page.get_by_label("Search").fill("NIGHTLY")
    page.keyboard.press("Enter")
    expect(rows).to_have_count(3)
    page.get_by_label("Source").select_option("backups")
    expect(rows).to_have_count(1)
    page.get_by_role("link", name="Show 7 days").click()
    expect(page.locator(".band.quiet_hours")).to_have_count(7)
    page.get_by_label("Status").select_option("failed")
    expect(page.get_by_text("Nothing matches")).to_be_visible()


def test_a_settled_card_is_one_line_with_its_true_outcome(world, open_page):
    world.call("owner", "season", action="enter")
    wipe = {"kind": "confirm", "target": "disk", "payload": {"description": "Wipe\nit all"}, "summary": "Full"}
    world.decide(world.call("worker", "request_action", **wipe), "approve")
    page = open_page(world, "/notices", viewport=PHONE)
    assert world.state({"id": "n1"})[0] == "withdrawn"
    expect(page.locator("#n1 .tag")).to_have_text("approved")
    assert page.locator("#n1").bounding_box()["height"] < 50
    page.locator("#n1 summary").click()
    expect(page.locator("#n1 .outcome")).to_have_text("Approved by you.")
    expect(page.locator("#n1")).not_to_contain_text("ithdrawn")


def test_images_and_diffs_show_in_place_and_other_files_are_only_downloaded(world, open_page):
    files = [attached("disk.png", bar_chart()), attached("a.html", b"<script>alert(1)</script>")]
    world.notify("The report", attachments=files)
    world.call("worker", "ask_user", question="Apply it?", attachments=[attached("fix.diff", DIFF.encode())])
    page = open_page(world, viewport=PHONE)
    expect(page.locator("#d1 .diff-line.added")).to_contain_text("tax_rate")
    page.get_by_alt_text("disk.png").scroll_into_view_if_needed()
    expect(page.get_by_alt_text("disk.png")).to_have_js_property("naturalWidth", 280)
    page.get_by_text("a.html").click()
    expect(page.locator("#n1 .listing")).to_have_text("<script>alert(1)</script>")
    assert fits(page)
    address = page.locator("#n1").get_by_role("link", name="Download it").get_attribute("href")
    download = page.request.get(address)
    stranger = httpx2.get(download.url, trust_env=False)
    assert download.headers["content-type"] == "application/octet-stream"
    assert download.headers["content-disposition"].startswith("attachment")
    assert download.headers["content-security-policy"].startswith("sandbox")
    assert stranger.status_code == 401
