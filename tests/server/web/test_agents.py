"""The Agents tab."""

from playwright.sync_api import expect

from bellpull.core.callers import Role
from tests.integrations.sessions.conftest import Session
from tests.server.web.forms import fault, press
from tests.support.site import PHONE, fits


def test_an_agent_is_added_and_its_view_has_what_it_sent_waits_for_and_may_do_until_it_is_revoked(world, open_page):
    page = open_page(world, "/agents", viewport=PHONE)
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator("#tokens summary").click()
    assert page.get_by_role("radio").evaluate_all("(all) => all.map((each) => each.value)") == list(Role)
    page.get_by_role("textbox", name="Name").fill("desk@helper")
    press(page, "Create the token")
    expect(fault(page, "name")).to_contain_text("Name: a name has up to 64 letters")
    page.get_by_role("textbox", name="Name").fill("desk helper")
    page.get_by_role("radio", name="assistant Also").check()
    press(page, "Create the token")
    token = page.locator(".secret").inner_text()
    assert world.stage.gateway.credentials.identify(token, "test").role == "assistant"
    assert token not in page.evaluate("JSON.stringify(localStorage)")

    session = Session(world, "desk helper", role="assistant")
    session.report("working")
    world.decide(session.ask("make test"), "allow_session")
    session.ask("make deploy")
    session.call("notify_user", text="Tests pass")
    world.call("worker:other", "ask_user", question="Someone else's")
    page.get_by_role("link", name="desk helper").click()
    expect(page.locator("h1")).to_have_text("desk helper")
    expect(page.locator(".waits .command")).to_have_text(["make deploy"])
    expect(page.locator(".notice")).to_contain_text("Tests pass")
    expect(page.locator("main")).not_to_contain_text("Someone else's")
    assert fits(page)

    press(page, "Ask again")
    expect(page.locator(".allowance")).to_have_count(0)
    press(page, "Mute for an hour")
    expect(page.locator(".triggers")).to_contain_text("Mute notices from desk helper")
    press(page, "Mark all read")
    expect(page.locator(".notice.unread")).to_have_count(0)
    press(page, "Revoke")
    expect(page.get_by_text("It has no token")).to_be_visible()
    expect(page.locator("#d2 .tag")).to_have_text("lapsed")
