"""The Settings tab."""

import re
from contextlib import closing

from playwright.sync_api import expect
from pydantic import BaseModel

from bellpull.channels.registry import build_channels
from bellpull.core.config.sections import VoiceConfig
from bellpull.server.settings.schemas import QuietHoursChange, SettingsChange
from tests.server.web.demo.settings import install_voices
from tests.server.web.forms import fault, posting, press, touching, words
from tests.support.site import PHONE, fits, refresh
from tests.support.telegram import telegram_stand_in
from tests.support.world import DOWN, ScriptedChannel


def test_every_setting_has_a_field(world):
    with posting(world) as client:
        page = client.get("/settings").text + client.get("/heartbeat").text
    wanted = set()
    for name, field in SettingsChange.model_fields.items():
        parts = QuietHoursChange if name == "quiet_hours" else field.default
        has_parts = name == "quiet_hours" or isinstance(parts, BaseModel)
        wanted |= {f"{name}.{part}" for part in parts.__pydantic_fields__} if has_parts else {name}
    assert wanted - set(re.findall(r'name="was:([\w.]+)"', page)) == {"snooze", "channels", "heartbeat.enabled"}
    assert "/frame/snooze" in page
    assert "/heartbeat/switch" in page
    assert "/settings/switch_channel" in page


def test_values_are_taken_as_people_type_them_and_blank_is_off(world):
    world.settings(location="Lisbon", date_order="dmy", heartbeat={"enabled": True})
    with posting(world) as client:
        for typed, name, stored in [
            ({"digest_slots": "6pm, 7:30 and noon"}, "digest_slots", ["07:30", "12:00", "18:00"]),
            ({"merge_minutes": "1h30"}, "merge_minutes", 90),
            ({"merge_minutes": ""}, "merge_minutes", 0),
            ({"max_per_hour": " "}, "max_per_hour", None),
            ({"max_urgent_per_hour": "Off"}, "max_urgent_per_hour", None),
            ({"max_decisions_per_hour": ""}, "max_decisions_per_hour", None),
            ({"max_turns_per_day": "0"}, "max_turns_per_day", 0),
            ({"escalate_minutes": "1h"}, "escalate_minutes", 60),
            ({"escalate_minutes": "off"}, "escalate_minutes", None),
            ({"keep_days": "400 days"}, "keep_days", 400),
            ({"keep_days": ""}, "keep_days", None),
            ({"location": ""}, "location", None),
            ({"language": "de"}, "language", "de"),
            ({"language": ""}, "language", None),
            ({"date_order": ""}, "date_order", None),
            ({"timezone": "america/toronto"}, "timezone", "America/Toronto"),
            ({"quiet_hours.start": "", "quiet_hours.end": ""}, "quiet_hours", None),
            ({"quiet_hours.start": "10pm", "quiet_hours.end": "7"}, "quiet_hours", {"start": "22:00", "end": "07:00"}),
            (
                {"evening_brief.enabled": "on", "evening_brief.time": "7pm"},
                "evening_brief",
                {"enabled": True, "time": "19:00"},
            ),
        ]:
            response = client.post("/settings/save", data=touching(typed))
            assert words(response) == "Saved.", typed
            assert world.settings()[name] == stored
        client.post("/settings/save", data={"was:heartbeat.enabled": "on"})
        assert not world.settings()["heartbeat"]["enabled"]


def test_a_refusal_names_the_field_by_its_label_and_changes_nothing(world):
    before = world.settings()
    with posting(world) as client:
        for typed, said in [
            ({"max_per_hour": "lots", "keep_days": "30"}, "Messages an hour: it must be a whole number."),
            ({"keep_days": "2"}, "Days to keep records: it must be at least 7."),
            ({"digest_slots": "8am, teatime"}, "Digests at: "),
            ({"morning_brief.time": ""}, "Time of the morning brief: it is blank."),
            ({"quiet_hours.start": "11", "quiet_hours.end": "7"}, "11 to 7 would be quiet for most of the day."),
            ({"quiet_hours.start": "11pm", "quiet_hours.end": ""}, "Quiet hours need both"),
            ({"quiet_hours.start": "8am", "quiet_hours.end": "8am"}, "Quiet hours would start and end"),
        ]:
            reply = client.post("/settings/save", data=touching(typed))
            assert reply.status_code == 422, words(reply)
            assert words(reply).startswith(said), words(reply)
            assert "_" not in words(reply), words(reply)
        response = client.post("/frame/snooze", data={"snooze": "3 days"})
        assert "24 hours at most" in words(response)
    assert world.settings() == before


def test_a_form_keeps_its_typing_and_writes_only_what_was_touched(world, open_page):
    page = open_page(world, "/settings", timezone_id="Asia/Kolkata")
    until, caps = page.locator("#quiet").get_by_label("Quiet until"), page.locator("#caps")
    until.fill("half eight-ish")
    world.settings(quiet_hours={"start": "22:00"}, max_per_hour=9)
    refresh(page)
    expect(caps.get_by_label("Messages an hour")).to_have_value("9")
    expect(page.locator("#quiet").get_by_label("Quiet from")).to_have_value("22:00")
    until.press("Enter")
    expect(fault(page.locator("#quiet"), "quiet_hours.end")).to_contain_text("Quiet until:")
    expect(until).to_have_value("half eight-ish")
    expect(until).to_have_attribute("aria-invalid", "true")
    until.fill("8.30am")
    expect(page.locator("#quiet .problem")).to_have_count(0)
    until.press("Enter")
    expect(page.locator("#quiet").get_by_label("Quiet from")).to_have_value("22:00")
    expect(until).to_have_value("08:30")
    assert world.settings()["quiet_hours"] == {"start": "22:00", "end": "08:30"}

    page.get_by_label("Order of dates").select_option("dmy")
    page.locator("#whereabouts").get_by_role("button").click()
    expect(page.locator("[name='was:date_order']")).to_have_value("dmy")
    expect(page.get_by_label("Order of dates")).to_have_value("dmy")

    expect(page.locator("#zone-offer")).to_contain_text("but bellpull keeps time in America/New_York")
    page.get_by_role("button", name="Use this browser's").click()
    press(page, "Change it")
    expect(page.locator("#zone-offer")).to_be_hidden()
    assert world.settings()["now"].endswith("+05:30")
    world.settings(timezone="Asia/Kolkata")
    page.reload()
    expect(page.locator("#zone-offer")).to_be_hidden()


def test_channels_pairing_and_signing_out_on_a_phone(make_world, open_page):
    with telegram_stand_in() as telegram:
        (bot,) = build_channels([{key: each for key, each in telegram.entry.items() if key != "chat_id"}], {})
        with closing(bot):
            spare = ScriptedChannel("spare")
            world = make_world(bot, spare, zone=None)
            page = open_page(world, "/settings", viewport=PHONE, timezone_id=world.settings()["timezone"])
            page.on("dialog", lambda dialog: dialog.accept())
            expect(page.locator("#zone-offer")).to_contain_text("Is that your time zone?")

            spare.answer, row = DOWN, page.locator("#channel-2")
            row.get_by_role("button", name="Test").click()
            expect(row).to_contain_text("The test failed: it is down")
            row.get_by_role("button", name="Switch off").click()
            expect(row.locator(".tag")).to_have_text("off")

            telegram.say("For another program")
            page.get_by_role("button", name="Pair a chat").click()
            page.get_by_label("Nothing else reads this bot").check()
            page.get_by_role("button", name="Pair a chat").click()
            link = page.get_by_role("link", name="t.me")
            telegram.press_start(link.get_attribute("href"))
            assert fits(page)
            world.poll()
            refresh(page)
            expect(page.locator("#bot-1")).to_contain_text("Ada")
            expect(link).to_be_hidden()
            page.get_by_role("button", name="Unpair").click()
            expect(page.locator("#bot-1")).not_to_contain_text("Ada")

    page.get_by_role("button", name="Sign out everywhere").click()
    expect(page.get_by_text("You are not signed in")).to_be_visible()


def test_a_zone_change_and_fewer_days_say_what_they_do_first_and_an_offset_is_refused(world, open_page):
    world.notify("Long ago")
    world.wait(days=14)
    world.remind("Stretch", "every day at 3pm")
    page = open_page(world, "/settings")
    form, zone = page.locator("#whereabouts"), page.get_by_label("Time zone")
    zone.fill("GMT+1")
    press(form, "Save")
    expect(fault(form, "timezone")).to_contain_text("such as Europe/Berlin")
    zone.fill("America/Chicago")
    press(form, "Save")
    expect(form.locator(".confirm")).to_contain_text(
        "“Stretch” moves from Wed 27 Jan 15:00 EST to Wed 27 Jan 15:00 CST"
    )
    page.get_by_label("Days to keep records").fill("7")
    expect(form.locator(".confirm")).to_have_count(0)
    press(form, "Save")
    expect(form.locator(".confirm")).to_contain_text("Today that is 1 notice")
    assert world.settings()["keep_days"] == 365
    press(form, "Save anyway")
    expect(page.locator("#toast")).to_have_text("Saved.")
    assert world.settings()["keep_days"] == 7
    assert world.settings()["timezone"] == "America/Chicago"


def test_the_local_channel_can_be_tested_and_adding_one_mentions_the_restart(world, open_page):
    world.settings(channels={"phone": False})
    page = open_page(world, "/settings")
    press(page.locator("#channel-2"), "Test")
    expect(page.locator("#channel-2")).to_contain_text("The test was sent.")
    expect(page.locator("#settings-channels")).to_contain_text("then restart bellpull")
    assert "This is a test" in world.terminal.texts[-1]


def test_the_voice_is_chosen_among_those_installed(make_world, tmp_path):
    world = make_world(voice=VoiceConfig(), folder=tmp_path)
    with posting(world) as client:
        response = client.get("/settings/panels/voice")
        assert "bellpull voice download" in words(response)
        install_voices(world, "en_GB-one", "en_GB-two")
        client.post("/settings/choose_voice", data={"name": "en_GB-two"})
        response = client.get("/settings/panels/voice")
        assert "selected>en_GB-two" in response.text
