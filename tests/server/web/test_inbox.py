"""The first screen: what waits, and what is unread."""

import re

from playwright.sync_api import expect

from tests.integrations.github.conftest import connect, hub  # noqa: F401
from tests.integrations.github.proposals import propose, state
from tests.integrations.sessions.conftest import Session
from tests.server.web.forms import posting, press, words
from tests.support.site import PHONE, fits, refresh


def unread(world):
    return [each["text"] for each in world.call("owner", "notices", unread=True)["notices"]]


def test_what_waits_comes_first_newest_first_and_is_cleared_in_place_on_a_phone(world, open_page):
    world.remind("Call the dentist", "in 1 minute")
    world.wait(minutes=2)
    blocked = Session(world)
    blocked.report("blocked", detail="It asks you to sign in", needs_you="Sign in")
    world.wait(minutes=1)
    asked = world.call("worker:ci", "ask_user", question="Ship today?", options=["Yes", "No"])
    world.notify("Build is green")
    page = open_page(world, viewport=PHONE, has_touch=True)

    expect(page.locator(".waits .ask")).to_have_text(["Ship today?", "It asks you to sign in", "Call the dentist"])
    expect(page.locator(".notice")).to_have_text([re.compile("Build is green")])
    expect(page).to_have_title("(3) Inbox · bellpull")
    for name in ("Yes", "Done"):
        expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
    expect(page.locator("#picture figure")).to_be_hidden()
    assert fits(page)

    press(page, "Yes")
    expect(page.locator("#d1 summary")).to_contain_text("answered: Yes")
    assert page.locator("#d1").bounding_box()["height"] < 60
    press(page, "Done")
    expect(page).to_have_title("(1) Inbox · bellpull")
    blocked.report("working")
    press(page, "Mark read")
    expect(page.get_by_role("heading", name="Nothing waits")).to_be_in_viewport()
    expect(page).to_have_title("Inbox · bellpull")
    assert world.decision(asked)["choice"] == "Yes"
    assert world.call("owner", "undone_reminders")["reminders"] == []
    assert unread(world) == []


def test_a_card_that_arrives_under_the_finger_does_not_take_the_tap(world, open_page):
    session = Session(world)
    session.report("working")
    session.ask("make test")
    page = open_page(world)
    box = page.get_by_role("button", name="Approve", exact=True).bounding_box()
    newer = session.ask("rm -rf build")
    under_the_finger = """([x, y]) => new Promise((resolve) => {
        document.addEventListener("htmx:after:settle", () => {
            if (document.getElementById("d2")) resolve(document.elementFromPoint(x, y).tagName);
        });
        htmx.trigger(document.body, "changed");
    })"""
    tapped = page.evaluate(under_the_finger, [box["x"] + 20, box["y"] + 10])
    assert tapped == "DIV"
    assert page.locator("#d2 .approve").bounding_box() == box
    press(page.locator("#d2"), "Allow this exact command for this session")
    expect(page.locator("#d2 .tag")).to_have_text("approved")
    assert session.listed()["allowances"][0]["id"] == newer["id"]


def test_failed_and_unknown_actions_wait_until_they_are_tried_again_or_given_up(connect, hub, open_page):  # noqa: F811
    world = connect()
    made = []
    for number, status in ((1, 422), (2, 502)):
        hub.next_write(status)
        made.append(propose(world, "comment", number=number))
        world.decide(made[-1], "approve")
        world.wait(minutes=5)
    page = open_page(world)
    expect(page.locator(".waits .tag")).to_have_text(["unknown", "failed"])
    expect(page.locator(".notice")).to_have_count(0)
    press(page.locator("#d1"), "Give up")
    press(page.locator("#d2"), "Try again")
    expect(page.get_by_role("heading", name="Nothing waits")).to_be_visible()
    assert [state(world, each) for each in made] == ["failed", "executed"]


def test_one_a_sources_or_all_are_marked_read_with_undo_and_an_urgent_one_stays_marked(world, open_page):
    for text, source in (("One", "ci"), ("Two", "ci"), ("Three", "backups")):
        world.notify(text, actor=f"worker:{source}")
    world.call("owner", "set_rule", source="monitor", attention="digest")
    world.notify("Disk full", actor="worker:monitor", priority="urgent")
    page = open_page(world)
    rows = page.locator(".notice")
    expect(page.locator("#n4 .tag")).to_have_text(["urgent", "held"])

    press(page.locator("#n3"), "Mark read")
    expect(rows).to_have_count(3)
    press(page, "Undo")
    expect(rows).to_have_count(4)
    page.get_by_label("Priority").select_option("urgent")
    expect(rows).to_have_text([re.compile("Disk full")])
    page.goto("/inbox")
    page.get_by_label("Source").select_option("ci")
    expect(rows).to_have_count(2)
    press(page, "Mark these read")
    expect(page.get_by_text("Nothing unread matches")).to_be_visible()
    assert unread(world) == ["Disk full", "Three"]

    page.goto("/inbox")
    page.route("**/panels/current*", lambda route: route.fulfill(status=204))
    world.notify("Not yet seen")
    press(page, "Mark all read")
    expect(page.locator("#toast")).to_contain_text("Marked 2 notices as read")
    assert unread(world) == ["Not yet seen"]
    press(page, "Undo")
    expect(page.locator("#toast")).to_have_text("Undone.")
    assert unread(world) == ["Not yet seen", "Disk full", "Three"]


def test_from_a_notice_its_source_is_answered_muted_for_a_while_or_sent_to_the_digest(world, open_page):
    world.notify("Done. What next?", actor="worker:Build Bot")
    page = open_page(world, "/notices", viewport=PHONE)
    row = page.locator("#n1")
    row.get_by_text("Reply", exact=True).click()
    row.get_by_label("Your reply").fill("Now the docs")
    press(row, "Send")
    expect(row.locator(".your-reply")).to_contain_text("Not picked up yet")
    (reply,) = world.call("worker:Build Bot", "get_replies")["replies"]
    assert reply["text"] == "Now the docs"

    row.get_by_text("Mute…").click()
    press(row, "Mute for a day")
    expect(page.locator("#toast")).to_contain_text("Mute notices from Build Bot")
    hushed = world.notify("Hush", actor="worker:Build Bot")
    assert hushed["reason"] == "muted"
    press(page, "Undo")
    expect(page.locator("#toast")).to_contain_text("cancelled")
    row.get_by_text("Mute…").click()
    expect(row).to_contain_text("sets a rule for every notice from Build Bot")
    press(row, "Digest from now on")
    expect(page.locator("#toast")).to_contain_text("for the digest")
    later = world.notify("Later", actor="worker:Build Bot")
    assert later["reason"] == "digest_slot"
    press(page, "Undo")
    expect(page.locator("#toast")).to_contain_text("cancelled")
    assert world.triggers() == []


def test_a_reminder_is_put_off_from_the_first_screen(world, open_page):
    world.remind("Stretch", "in 1 minute")
    world.wait(minutes=2)
    page = open_page(world)
    press(page, "In an hour")
    expect(page.get_by_role("heading", name="Nothing waits")).to_be_visible()
    world.wait(hours=1)
    refresh(page)
    expect(page.locator(".waits")).to_contain_text("Stretch")


def test_more_cards_than_are_shown_are_all_counted(world):
    for number in range(23):
        world.call("worker", "ask_user", question=f"Question {number}?")
    with posting(world) as client:
        shown = words(client.get("/inbox/panels/current"))
    assert "Waiting for you · 23" in shown
    assert "Question 22?" in shown
    assert "3 older ones wait too" in shown
