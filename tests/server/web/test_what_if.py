"""The "What if?" form in Settings."""

from playwright.sync_api import expect

from tests.server.web.forms import posting, touching, words
from tests.support.site import PHONE, fits, refresh


def test_a_replay_changes_nothing_and_only_what_was_replayed_is_kept(world, open_page):
    for number in range(3):
        world.notify(f"Build {number} passed")
        world.wait(minutes=15)
    before = world.settings()
    page = open_page(world, "/settings", viewport=PHONE)
    form = page.locator("#replay")
    cap, keep = form.get_by_label("If the hourly cap"), form.get_by_role("button", name="Keep these settings")
    form.get_by_label("If quiet from").fill("10pm")
    cap.fill("1")
    cap.press("Enter")
    expect(form).to_contain_text("would have been 1 interruption, not 3")
    assert fits(page)
    cap.fill("2")
    expect(keep).to_have_count(0)
    assert world.settings() == before

    cap.press("Enter")
    expect(form).to_contain_text("2 interruptions, not 3")
    world.settings(merge_minutes=45)
    refresh(page)
    expect(form.get_by_label("If merged for")).to_have_value("45")
    keep.click()
    expect(form.locator(".problem")).to_contain_text("not the settings that were replayed")
    cap.press("Enter")
    keep.click()
    expect(page.locator("#caps").get_by_label("Messages an hour")).to_have_value("2")
    expect(form.get_by_label("If quiet from")).to_have_value("22:00")
    expect(keep).to_be_hidden()
    assert world.settings()["quiet_hours"] == {"start": "22:00", "end": "08:00"}


def test_it_reads_and_refuses_input_as_the_settings_do(world):
    with posting(world) as client:
        for typed, said in [
            ({"quiet_hours.start": "off", "quiet_hours.end": "", "merge_minutes": "1h30"}, "There are no notices"),
            ({"max_per_hour": "lots"}, "If the hourly cap were: it must be a whole number."),
            ({"digest_slots": "8am, teatime"}, "If digests came at: "),
            ({"quiet_hours.start": "11", "quiet_hours.end": "7"}, "11 to 7 would be quiet for most of the day."),
            ({"quiet_hours.start": "11pm", "quiet_hours.end": ""}, "Quiet hours need both"),
        ]:
            reply = words(client.post("/replay/run", data=touching(typed) | {"days": "7"}))
            assert reply.startswith(said), reply
            assert "_" not in reply, reply


def test_the_forms_values_are_replayed_even_if_the_settings_have_changed_since(world):
    for number in range(3):
        world.notify(f"Build {number} passed")
        world.wait(minutes=15)
    world.settings(max_per_hour=1)
    with posting(world) as client:
        reply = words(client.post("/replay/run", data={"max_per_hour": "6", "was:max_per_hour": "6", "days": "7"}))
    assert "would have been 3 interruptions, not 1" in reply
