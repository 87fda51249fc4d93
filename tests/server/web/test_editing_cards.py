"""What a card shows when Approve is pressed is what is done."""

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from bellpull.decisions.cards import spelled_out
from bellpull.decisions.tables import decisions
from tests.integrations.github.conftest import connect, hub  # noqa: F401
from tests.integrations.github.proposals import WELCOME, propose, state
from tests.server.web.forms import fault, press
from tests.support.files import attached
from tests.support.site import PHONE, fits, refresh

FILES = {"description": "Delete two files", "arguments": {"files": ["a.log", "b.log"]}}


def confirm(world, payload=FILES, **arguments):
    return world.call(
        "worker", "request_action", kind="confirm", target="logs", summary="Tidy", payload=payload, **arguments
    )


def edit_and_fold(page, label, text):
    page.get_by_text("Edit…").click()
    page.get_by_label(label).fill(text)
    page.get_by_text("Edit…").click()


def await_refresh(page, world):
    made = world.call("worker", "ask_user", question="Another card")
    refresh(page)
    expect(page.locator(f"#{made['id']}")).to_be_visible()


@pytest.mark.parametrize("kind", ["comment", "close"])
def test_an_edit_in_a_folded_editor_is_shown_and_posted(connect, hub, open_page, kind):  # noqa: F811
    world = connect()
    propose(world, kind)
    page = open_page(world, "/decisions", viewport=PHONE)
    edit_and_fold(page, "Body", "My <b>own</b> words")
    await_refresh(page, world)
    expect(page.locator(".yours .quoted").first).to_be_visible()
    expect(page.locator(".yours .quoted").first).to_have_text("My <b>own</b> words")
    expect(page.get_by_text("which your edit replaces")).to_be_visible()
    assert fits(page)
    with page.expect_response("**/decide"):
        press(page, "Approve")
    world.wait(seconds=5)
    refresh(page)
    expect(page.locator("#d1 .tag")).to_have_text("done as edited")
    assert [body.splitlines()[0] for body in hub.posted(1)] == ["My <b>own</b> words"]


def test_a_reason_chosen_in_a_folded_editor_is_shown_and_used(connect, hub, open_page):  # noqa: F811
    world = connect()
    propose(world, "close")
    page = open_page(world, "/decisions")
    page.get_by_text("Edit…").click()
    page.get_by_label("Reason").select_option("not_planned")
    page.get_by_text("Edit…").click()
    expect(page.locator(".yours .quoted").last).to_have_text("not planned")
    with page.expect_response("**/decide"):
        press(page, "Approve")
    world.wait(seconds=5)
    assert hub.issue(1).state_reason == "not_planned"


@pytest.mark.parametrize("undo", ["discard", "retype"])
def test_an_edit_that_was_undone_is_neither_shown_nor_sent(world, open_page, undo):
    made = confirm(world, {"description": "Line one\r\nLine two\n"})
    page = open_page(world, "/decisions")
    edit_and_fold(page, "Description", "Something else")
    if undo == "discard":
        page.get_by_text("Edit…").click()
        press(page, "Discard")
    else:
        edit_and_fold(page, "Description", "Line one\nLine two")
    expect(page.locator(".yours")).to_be_hidden()
    expect(page.locator(".replaced")).to_be_hidden()
    press(page, "Approve")
    expect(page.locator("#d1 .card-line")).to_be_visible()
    assert state(world, made) == "approved"


def test_a_change_of_indentation_is_an_edit(world, open_page):
    made = confirm(world, {"description": "make"})
    page = open_page(world, "/decisions")
    edit_and_fold(page, "Description", "    make")
    press(page, "Approve")
    expect(page.locator("#d1 .card-line")).to_be_visible()
    assert world.decision(made)["result"] == {"payload": {"description": "    make"}}


def test_arguments_are_edited_as_json_and_a_slip_loses_nothing(world, open_page):
    made = confirm(world)
    page = open_page(world, "/decisions")
    expect(page.locator(".draft")).to_contain_text('"b.log"')
    edit_and_fold(page, "Arguments", '{"files": ["a.log"')
    press(page, "Approve")
    expect(fault(page, "payload.arguments")).to_contain_text("Arguments is not valid JSON")
    expect(page.get_by_label("Arguments")).to_have_value('{"files": ["a.log"')
    assert state(world, made) == "open"
    page.get_by_label("Arguments").fill('{"files": ["a.log"]}')
    press(page, "Approve as edited")
    page.locator("#d1").get_by_text("edited", exact=True).click()
    expect(page.locator("#d1 .outcome")).to_contain_text("Only your version")
    expect(page.locator("#d1 .edits del")).to_contain_text(["b.log"])
    assert state(world, made) == "edited"
    assert world.decision(made)["result"]["payload"] == FILES | {"arguments": {"files": ["a.log"]}}


def test_high_risk_is_confirmed_again_after_an_edit(world, open_page):
    made = confirm(world, risk="high")
    page = open_page(world, "/decisions")
    press(page, "Approve")
    expect(page.get_by_role("button", name="Yes, go ahead")).to_be_visible()
    edit_and_fold(page, "Description", "Delete one file")
    expect(page.get_by_role("button", name="Yes, go ahead")).to_have_count(0)
    press(page, "Approve")
    expect(page.locator("#d1 .problem")).to_contain_text("high risk")
    assert state(world, made) == "open"
    press(page, "Yes, go ahead")
    expect(page.locator("#d1 .card-line")).to_be_visible()
    assert world.decision(made)["result"]["payload"]["description"] == "Delete one file"


def test_an_edit_outlasts_a_reload_in_plain_sight_and_is_what_is_approved(world, open_page):
    made = confirm(world, {"description": "make"})
    page = open_page(world)
    edit_and_fold(page, "Description", "make test")
    page.reload()
    expect(page.get_by_label("Description")).to_be_visible()
    expect(page.get_by_label("Description")).to_have_value("make test")
    press(page, "Approve as edited")
    expect(page.locator("#d1 .tag")).to_have_text("edited")
    assert world.decision(made)["result"] == {"payload": {"description": "make test"}}


def test_a_late_tap_on_a_replaced_card_approves_nothing_and_says_so(connect, hub, open_page):  # noqa: F811
    world = connect()
    propose(world, "comment")
    page = open_page(world)
    edit_and_fold(page, "Body", "My own words")
    page.route("**/panels/current*", lambda route: route.fulfill(status=204))
    redraft = propose(world, "comment", WELCOME + " Soon.")
    press(page, "Approve")
    expect(page.locator("#d1 .problem")).to_contain_text("d2 replaced it")
    page.unroute_all()
    refresh(page)
    expect(page.locator("#toast")).to_contain_text("d2 replaced it")
    expect(page.locator("#unsent")).to_contain_text("My own words")
    expect(page.locator("#d2 .yours")).to_be_hidden()
    assert state(world, redraft) == "open"
    assert hub.writes == 0


def test_a_stale_page_does_not_approve_another_card_with_the_same_id(world, open_page):
    made = confirm(world)
    page = open_page(world, "/decisions")
    page.route("**/decisions/panels/cards*", lambda route: route.fulfill(status=204))
    with world.database.write() as tx:
        tx.execute(update(decisions).values(payload={"description": "Delete everything"}))
    press(page, "Approve")
    expect(page.locator("#d1 .problem")).to_contain_text("not the card that this page showed")
    assert state(world, made) == "open"


def test_an_edited_version_spells_out_invisible_characters_as_the_draft_does(world, open_page):
    drafted = "rm \u202egol.a\u200b\U000e0041\u3164\n\techo \u2764\ufe0f \U0001f469\u200d\U0001f4bb a\u200db"
    confirm(world, {"description": drafted})
    page = open_page(world)
    edit_and_fold(page, "Description", drafted + " now")
    shown = page.locator(".yours .quoted").text_content()
    assert "⟨U+202E⟩" in shown
    assert shown == spelled_out(drafted + " now")


@pytest.mark.parametrize("script", ["page.js", "cards.js"])
def test_a_cards_diff_and_edit_are_shown_even_if_a_script_arrives_late(world, open_page, script):
    confirm(world, attachments=[attached("fix.diff", b"--- a/x\n+++ b/x\n@@ -1 +1 @@\n-old\n+new\n")])
    page = open_page(world)
    edit_and_fold(page, "Description", "Delete one file")

    def after_the_timers(route):
        page.wait_for_timeout(300)
        route.continue_()

    page.route(f"**/static/{script}?*", after_the_timers)
    page.reload()
    expect(page.locator("#d1 .diff-line.added")).to_contain_text("new")
    expect(page.locator("#d1 .approving")).to_contain_class("edited")
