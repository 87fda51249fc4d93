"""The Heartbeat tab."""

from playwright.sync_api import expect

from tests.server.web.forms import HOSTILE, fault, posting, press, touching, words
from tests.support.agent import ScriptedAgent, calls
from tests.support.site import PHONE, fits, refresh
from tests.support.world import DOWN


def test_the_checklist_a_turn_and_a_season_on_a_phone(make_world, open_page):
    world = make_world(agent=ScriptedAgent(calls("schedule_reminder", text="Tea", when="4pm", then=HOSTILE)))
    page = open_page(world, "/heartbeat", viewport=PHONE)
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Switch on").click()
    expect(page.locator("#heartbeat-beat")).to_contain_text("The heartbeat is on")

    page.get_by_label("What to look into").fill(HOSTILE[:400])
    page.locator("#add-item [name=when]").fill("whenever")
    page.keyboard.press("Enter")
    expect(fault(page, "when")).to_be_visible()
    page.locator("#add-item [name=when]").fill("every weekday at 5pm")
    page.keyboard.press("Enter")
    expect(page.locator("#check1")).to_contain_text("<script>")

    world.call("owner", "chat", text=HOSTILE)
    refresh(page)
    expect(page.locator("#t1")).to_contain_text("☑")
    page.locator("#t1 summary").click()
    expect(page.locator("#t1 .steps")).to_contain_text("Given to the agent.")
    assert page.locator("main :is(script, img, b)").count() == 0
    assert "\u202e" not in page.content()
    assert fits(page)
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("Nothing is on it yet")).to_be_visible()

    page.get_by_label("What the rest is for").fill("Writing")
    page.get_by_label("Days between keeper turns").fill("10 days")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Days between keeper turns")).to_have_value("10")
    assert not world.call("owner", "season")["active"]
    page.get_by_label("What the rest is for").fill("Writing the book")
    page.get_by_role("button", name="Begin a season").click()
    expect(page.locator(".banner.rest")).to_contain_text("Writing the book")
    page.get_by_label("Entry note").fill("Half typed")
    world.call("owner", "season", action="leave")
    refresh(page)
    expect(page.locator("#season-form")).to_contain_text("A season is a long rest")
    expect(page.get_by_role("button", name="Begin a season")).to_be_visible()
    expect(page.get_by_label("Entry note")).to_have_value("Half typed")


def test_nine_to_five_an_item_outside_those_hours_the_reason_for_silence_and_a_briefs_switch(make_world, open_page):
    world = make_world(agent=ScriptedAgent())
    world.settings(heartbeat={"enabled": True})
    world.call("owner", "add_checklist_item", text="Look at the evening's news", when="every day at 8pm")
    world.go("11:10")
    page = open_page(world, "/heartbeat")
    expect(page.locator(".beats")).to_contain_text("Silent: nothing was new or due")
    page.get_by_label("Active from").fill("9")
    page.get_by_label("Active until").fill("5")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Active until")).to_have_value("17:00")
    expect(page.locator("#check1")).to_contain_text("next looked into tomorrow 09:00 EST")

    for enabled in (True, False):
        page.get_by_role("switch", name="Morning brief").click()
        press(page.locator("#daily"), "Save")
        expect(page.locator("[name='was:morning_brief.enabled']")).to_have_value("on" if enabled else "")
        expect(page.get_by_role("switch", name="Morning brief")).to_be_checked(checked=enabled)
        assert world.settings()["morning_brief"]["enabled"] is enabled


def test_the_automatic_start_shows_only_while_it_is_in_force(world):
    with posting(world) as client:
        response = client.get("/heartbeat")
        assert 'name="auto_after_days" value=""' in response.text
        client.post("/heartbeat/save_season", data=touching({"auto_after_days": "7", "entry_note": ""}))
        response = client.get("/heartbeat")
        assert 'name="auto_after_days" value="7"' in response.text
        refused = client.post("/heartbeat/save_season", data=touching({"keeper_days": "0"}) | {"action": "enter"})
        assert words(refused) == "Days between keeper turns: it must be at least 1."
        client.post("/heartbeat/save_season", data=touching({"auto_after_days": "never"}))
    season = world.call("owner", "season")
    assert season["active"] is False
    assert season["starts_at"] is None
    assert season["entry_note"] is None


def test_with_no_agent_the_switch_says_that_nothing_will_happen(world):
    with posting(world) as client:
        said = words(client.post("/heartbeat/switch", data={"to": "on"}))
        assert world.settings()["heartbeat"]["caveat"].replace("`", "") in said
        response = client.get("/heartbeat")
        assert "There is no agent yet" in response.text


def test_older_turns_are_a_page_away(make_world):
    world = make_world(agent=ScriptedAgent())
    for number in range(11):
        world.call("owner", "chat", text=f"Question {number}.")
    with posting(world) as client:
        response = client.get("/heartbeat")
        assert "/heartbeat?before=t2" in response.text
        older = client.get("/heartbeat?before=t2").text
    assert "Question 0." in older
    assert "Question 1." not in older


def test_a_problem_shows_on_every_tab_with_the_place_to_put_it_right(world):
    world.phone.answer = DOWN
    world.notify("Build is green")
    world.wait(hours=1)
    with posting(world) as client:
        for path in ("/books", "/vitals/panels/report"):
            response = client.get(path)
            assert 'channels test</code> (or <a href="/settings#channels">' in response.text
