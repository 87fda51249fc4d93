"""Nothing that is typed is lost."""

from playwright.sync_api import expect

from tests.server.web.forms import press
from tests.support.agent import ScriptedAgent

TYPED = [
    ("/reflections", "#write", "Entry", "Half an\nentry"),
    ("/chat", "#say", "Message", "Half a message"),
    ("/rules", "#job", "Prompt", "Half a prompt"),
    ("/inbox", "#reply-n1", "Your reply", "Half a reply"),
    ("/settings", "#caps", "Messages an hour", "4"),
]


def test_typing_outlasts_a_change_of_tab_until_it_is_discarded_or_the_owner_signs_out(make_world, open_page):
    world = make_world(agent=ScriptedAgent())
    world.notify("What next?")
    page = open_page(world)
    for address, form, label, text in TYPED:
        page.goto(address)
        page.locator(form).evaluate("(form) => form.closest('details')?.setAttribute('open', '')")
        page.locator(form).get_by_label(label).fill(text)
    for address, form, label, text in TYPED:
        page.goto(address)
        expect(page.locator(form).get_by_label(label)).to_have_value(text)
        expect(page.locator(form).get_by_text("not saved yet")).to_be_visible()
    press(page, "Discard it")
    expect(page.get_by_label("Messages an hour")).to_have_value("6")
    page.reload()
    expect(page.get_by_label("Messages an hour")).to_have_value("6")
    press(page, "Sign out")
    expect(page.get_by_text("You are not signed in")).to_be_visible()
    assert "Half" not in page.evaluate("JSON.stringify(localStorage)")


def test_words_typed_while_a_save_is_in_flight_are_kept(make_world, open_page):
    world = make_world(agent=ScriptedAgent())
    page, held = open_page(world, "/chat"), []
    page.route("**/chat/say", lambda route: held.append(route))
    box = page.get_by_label("Message")
    box.fill("First thought.")
    with page.expect_request("**/chat/say"):
        box.press("Control+Enter")
    box.press_sequentially(" Second")
    held.pop().continue_()
    expect(page.locator(".mine .exact")).to_have_text("First thought.")
    expect(box).to_have_value("Second")
    page.reload()
    expect(box).to_have_value("Second")


def test_a_post_whose_answer_was_lost_keeps_its_words_and_is_not_stored_twice(world, open_page):
    page = open_page(world, "/reflections")

    def lose_the_answer(route):
        route.fetch()
        route.fulfill(status=502, body="Bad gateway")

    page.route("**/reflections/write", lose_the_answer, times=1)
    page.locator("#write").get_by_label("Entry").fill("Rain")
    press(page, "Save the entry")
    expect(page.locator("#write .problem")).to_contain_text("No answer came")
    page.reload()
    expect(page.locator("#write").get_by_label("Entry")).to_have_value("Rain")
    press(page, "Save the entry")
    expect(page.locator("#write").get_by_label("Entry")).to_have_value("")
    assert len(world.call("owner", "reflections")["entries"]) == 1


def test_a_new_token_is_not_kept_in_the_browser(world, open_page):
    page = open_page(world, "/agents")
    page.locator("#tokens summary").click()
    page.get_by_label("Name", exact=True).fill("builder")
    press(page, "Create the token")
    token = page.locator(".secret").inner_text()
    page.get_by_label("Name", exact=True).fill("another")
    kept = page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    assert "another" in kept
    assert token not in kept
