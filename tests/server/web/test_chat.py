"""The Chat tab."""

import re

from playwright.sync_api import expect

from tests.server.web.forms import HOSTILE, posting, press
from tests.support.agent import ScriptedAgent, calls, hang
from tests.support.site import PHONE, fits, refresh


def test_real_outcomes_stand_apart_from_the_agents_words(make_world, open_page):
    setting = calls("schedule_reminder", text="<b>Bank", when="5pm", then=HOSTILE)
    world = make_world(agent=ScriptedAgent(setting, *["I've cancelled that reminder."] * 2, hang))
    page = open_page(world, "/chat", viewport=PHONE)
    box = page.get_by_label("Message")
    box.fill("  ")
    page.get_by_role("button", name="Send").click()
    expect(page.locator("#say .problem")).to_contain_text("blank")
    for number in (1, 2, 3):
        box.fill("<i>Again")
        box.press("Control+Enter")
        expect(page.locator(".mine")).to_have_count(number)
    expect(page.locator("#t1 .outcomes")).to_contain_text("17:00")
    expect(page.locator("#t2 .reply")).to_have_count(0)
    expect(page.locator("#t2 .outcomes")).to_contain_text("not doneNothing was changed")
    expect(page.locator("#t3 .waiting")).to_be_in_viewport()
    assert page.locator("main :is(script, img, b, i, a[href^=javascript i])").count() == 0
    assert "\u202e" not in page.content()
    assert fits(page)
    box.fill("Half a thought")
    world.wait(hours=1)
    refresh(page)
    expect(page.locator("#t3 .outcomes")).to_contain_text("The agent gave no reply")
    expect(box).to_have_value("Half a thought")
    press(page, "Send it again")
    expect(page.locator("#t4 .mine")).to_contain_text("<i>Again")
    expect(page.get_by_role("button", name="Send it again")).to_have_count(0)
    expect(box).to_have_value("Half a thought")


def test_older_messages_a_repeated_post_and_a_follow_up_that_is_not_the_owners_words(make_world):
    world = make_world(agent=ScriptedAgent(calls("ask_user", question="Which day?")))
    with posting(world) as client:
        for _ in range(2):
            client.post("/chat/say", data={"text": "Book it", "key": "once"})
        world.decide({"id": "d1"}, "Friday")
        page = client.get("/chat").text
        assert page.count('class="mine"') == 1
        assert 'After <a href="/decisions#d1">' in page
        for _ in range(19):
            world.call("owner", "chat", text="Hello")
        older = re.search(r'href="(/chat\?before=\w+)"', client.get("/chat").text)[1]
        response = client.get(older)
        assert re.findall(r'<li id="(\w+)"', response.text) == ["t1"]


def test_with_no_agent_it_says_what_to_do(world):
    with posting(world) as client:
        response = client.get("/chat")
        assert "<code>[agent]</code>" in response.text
        response = client.post("/chat/say", data={"text": "Hello"})
        assert response.status_code == 422
