"""The Journal tab."""

import html
import re

from playwright.sync_api import expect

from tests.server.web.demo import books
from tests.server.web.forms import HOSTILE, fault, posting, press, touching, words
from tests.support.agent import ScriptedAgent, fail
from tests.support.site import PHONE, fits, refresh


def entries(world):
    return [(each["date"], each["text"], each["reading"]) for each in world.call("owner", "reflections")["entries"]]


def test_an_entry_is_written_noted_edited_and_deleted(make_world, open_page):
    world = make_world(agent=ScriptedAgent(fail, fail, answer=HOSTILE))
    page = open_page(world, "/reflections", viewport=PHONE)
    page.on("dialog", lambda dialog: dialog.accept())
    desk, entry, text = page.locator("#write"), page.locator("#e1"), f"  The river <b>was</b> high.\n\n{HOSTILE}"
    desk.get_by_label("Entry").fill(text)
    desk.get_by_label("Day").fill("tomorrow")
    desk.get_by_role("button").click()
    expect(fault(desk, "date")).to_contain_text("tomorrow")
    desk.get_by_label("Day").fill("yesterday")
    desk.get_by_label("Entry").press("Control+Enter")
    expect(entry).to_contain_text("Tuesday 12 January 2027")
    expect(desk.get_by_label("Entry")).to_have_value("")
    expect(desk.locator(".problem")).to_be_hidden()

    expect(entry).to_contain_text("The note is late")
    with page.expect_response("**/ask_again"):
        entry.get_by_role("button", name="Ask again").click()
    assert len(world.agent.requests) == 2
    entry.locator("summary").click()
    entry.get_by_label("What you read").fill("Walden")
    world.wait(hours=2)
    expect(entry.locator(".note")).to_contain_text("<script>")
    assert page.locator("main :is(script, img, b, a[href^=javascript i])").count() == 0
    assert fits(page)
    world.call("owner", "edit_reflection", id="e1", reading="Emma")
    entry.get_by_role("button", name="Save").click()
    expect(entry.locator(".problem")).to_contain_text(re.compile("changed since you saw it.*Emma", re.DOTALL))
    assert entries(world)[0][2] == "Emma"
    entry.get_by_role("button", name="Save").click()
    expect(entry.get_by_text("Walden")).to_be_visible()
    assert entries(world) == [("2027-01-12", text, "Walden")]

    page.get_by_label("Rest day").fill("Wednesdays")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Today is a rest day.")).to_be_visible()
    page.locator("#rest-Wednesday").get_by_role("button").click()
    expect(page.get_by_text("Today is a rest day.")).to_be_hidden()
    entry.locator("summary").click()
    entry.get_by_label("Entry").fill("Touched, and then deleted")
    entry.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Nothing is written yet")).to_be_visible()
    expect(page.locator("#unsent")).to_be_empty()
    world.call("owner", "write_reflection", text="A new one")
    refresh(page)
    expect(page.locator("#e2")).to_contain_text("A new one")


def test_a_note_can_be_asked_for_on_an_entry_from_before_there_was_an_agent(make_world, open_page):
    earlier = make_world()
    earlier.call("owner", "write_reflection", text="Rain")
    earlier.stage.stop()
    page = open_page(make_world(agent=ScriptedAgent("It rained here too.")), "/reflections")
    press(page, "Ask for a note")
    expect(page.locator("#e1 .note")).to_contain_text("It rained here too.")


def test_a_form_sent_twice_writes_once_and_an_edit_cannot_blank_it(world):
    with posting(world) as client:
        for _ in range(2):
            response = client.post("/reflections/write", data={"key": "a", "text": "Rain"})
            assert response.status_code == 200
        response = client.post("/reflections/edit", data=touching({"text": " "}) | {"id": "e1"})
        assert words(response).startswith("Entry")
    assert [text for _, text, _ in entries(world)] == ["Rain"]


def test_the_book_stands_above_the_journal_and_older_entries_are_a_page_away(world):
    books.fill(world)
    for back in range(11):
        world.call("owner", "write_reflection", text=f"Entry {back}.", date=f"{back} days ago")
    with posting(world) as client:
        page = client.get("/reflections")
        older = client.get(html.unescape(re.search(r'href="([^"]+)">Older', page.text)[1])).text
    assert re.search(r"Reading The Ferry, The Rope, page 2 of \d+\..*Entry 0\.", words(page))
    assert "Entry 10." in older
    assert "Entry 9." not in older
