"""The Reminders tab."""

import re

from playwright.sync_api import expect

from tests.server.web.forms import HOSTILE, fault, posting, press
from tests.support.site import PHONE, fits, refresh


def test_a_reminder_is_previewed_and_set_and_so_are_a_job_and_a_rule(world, open_page):
    world.call("owner", "create_token", name="Build Bot")
    page = open_page(world, "/rules", viewport=PHONE)
    box = page.locator("#remind")
    box.get_by_label("Remind me to").fill(HOSTILE)
    box.get_by_label("When", exact=True).fill("every blue moon")
    expect(box.locator(".preview")).to_contain_text("blue")
    box.get_by_role("button").click()
    expect(fault(box, "when")).to_contain_text("blue")
    expect(box.get_by_label("Remind me to")).to_have_value(HOSTILE)
    box.get_by_label("When", exact=True).fill("every Friday")
    expect(box.locator(".times li")).to_have_text([f"Fri {day} Jan 2027, 09:00" for day in (15, 22, 29)])
    box.get_by_text("Only if, or").click()
    box.get_by_label("Only if").fill("the parcel has shipped")
    expect(box.locator(".preview")).to_contain_text("only if the condition is met")
    box.get_by_role("button").dblclick()
    expect(page.locator("#r1")).to_contain_text("Only if: the parcel has shipped")
    expect(box.locator(".preview p")).to_have_count(0)
    assert page.locator("main :is(script, img, b, a[href^=javascript i])").count() == 0
    assert "\u202e" not in page.locator("main").inner_text()
    assert fits(page)

    page.get_by_text("Add a job").click()
    page.locator("#job").get_by_label("Prompt").fill("Sum up")
    page.locator("#job").get_by_label("When").fill("every day at 7am")
    expect(page.locator("#job .times li")).to_have_count(3)
    page.keyboard.press("Enter")
    expect(page.locator("#j2 .caveat")).to_contain_text("agent")
    page.get_by_text("Add a rule").click()
    page.get_by_label("From the source").select_option("Build Bot")
    press(page, "Set the rule")
    expect(page.locator("#rule3")).to_contain_text("Keep notices from Build Bot for the digest")
    page.locator("#rule3").get_by_role("button", name="Pause").click()
    expect(page.locator("#rule3").get_by_role("button", name="Resume")).to_be_visible()
    page.locator("#rule3").get_by_text("Its story").click()
    expect(page.locator("#rule3 .steps")).to_contain_text("Paused")
    page.once("dialog", lambda dialog: dialog.accept())
    page.locator("#j2").get_by_role("button", name="Cancel").click()
    expect(page.locator("#j2")).to_have_count(0)
    assert [(each["id"], each["state"]) for each in world.triggers()] == [("r1", "active"), ("rule3", "paused")]


def test_an_edit_outlasts_someone_elses_change_and_the_reminders_end(world, open_page):
    made = world.remind("Stretch", "in 2 hours")
    page = open_page(world, "/rules")
    row = page.locator("#r1")
    row.get_by_text("Edit…").click()
    row.get_by_label("What").fill("Stretch well")
    moved = world.manage(made, "edit", when="in 3 hours")["trigger"]
    refresh(page)
    expect(row.locator(".next")).to_contain_text("13:00")
    row.get_by_role("button", name="Save").click()
    expect(row.locator(".problem")).to_contain_text(re.compile("changed since you saw it.*13:00", re.DOTALL))
    expect(row.get_by_label("What")).to_have_value("Stretch well")
    row.get_by_role("button", name="Save").click()
    expect(row.locator("> .words")).to_have_text("Stretch well")
    assert world.triggers()[0]["next"] == moved["next"]

    row.get_by_text("Edit…").click()
    expect(row.get_by_label("When")).to_have_value(moved["description"])
    row.get_by_label("What").fill("Too late")
    world.wait(hours=4)
    refresh(page)
    expect(page.get_by_text("No reminder is set")).to_be_visible()
    expect(page.locator("#unsent")).to_contain_text("Too late")
    press(page.locator("#unsent"), "Discard")
    expect(page.locator("#unsent")).to_be_empty()


def test_the_soonest_comes_first_and_an_edit_shows_its_next_times_before_it_is_saved(world, open_page):
    world.remind("Bins", "every Friday at 7pm")
    world.remind("Tea", "4pm")
    page = open_page(world, "/rules")
    expect(page.locator(".triggers .words")).to_have_text(["Tea", "Bins"])
    page.locator("#r1").get_by_text("Edit…").click()
    page.locator("#r1").get_by_label("When").fill("8am")
    expect(page.locator("#r1 .times li")).to_have_text([f"Fri {day} Jan 2027, 08:00" for day in (15, 22, 29)])
    assert world.triggers()[0]["description"] == "every Friday at 19:00"
    page.locator("#r1").get_by_label("Only if").fill("the bin is full")
    press(page.locator("#r1"), "Save")
    expect(page.locator("#r1")).to_contain_text(
        re.compile("Every Friday at 08:00.*Only if: the bin is full", re.DOTALL)
    )
    page.locator("#r1").get_by_text("Edit…").click()
    page.locator("#r1").get_by_label("Only if").fill("")
    press(page.locator("#r1"), "Save")
    expect(page.locator("#r1")).not_to_contain_text("Only if:")


def test_a_mute_of_everything_says_so_first(world, open_page):
    world.notify("Green", actor="worker:ci")
    page = open_page(world, "/rules")
    page.get_by_text("Add a rule").click()
    page.get_by_label("Attention").select_option("muted")
    press(page, "Set the rule")
    expect(page.locator(".confirm")).to_contain_text(re.compile("mutes every agent.*Today that is: ci", re.DOTALL))
    assert world.triggers() == []
    press(page, "Mute everything")
    expect(page.locator("#rule1")).to_contain_text("Mute every agent's notices")


def test_repeated_posts_and_paging(world):
    with posting(world) as client:
        response = client.get("/rules/panels/preview?condition=it's raining")
        assert "first set your location" in response.text
        response = client.post("/rules/remind", data={"text": "Tea"})
        assert "It has no time" in response.text
        for _ in range(2):
            client.post("/rules/remind", data={"text": "Tea", "when": "5pm", "key": "once"})
        assert len(world.triggers()) == 1
        for _ in range(31):
            world.remind("More tea", "6pm")
        later = re.search(r'href="(/rules\?later=[\d.]+)', client.get("/rules").text)[1]
        response = client.get(later)
        assert re.findall(r'<li id="(\w+)"', response.text) == ["r31", "r32"]
