"""The Decisions tab."""

import re

from playwright.sync_api import expect

from tests.integrations.github.conftest import connect, hub  # noqa: F401
from tests.integrations.github.proposals import WELCOME, propose, state
from tests.server.web.forms import HOSTILE, posting, press
from tests.support.site import PHONE, fits, refresh


def confirmation(world, description="Delete the snapshots", **arguments):
    arguments = {"kind": "confirm", "target": "the disk", "summary": "It is full"} | arguments
    return world.call("worker", "request_action", payload={"description": description}, **arguments)


def test_a_draft_is_rejected_redrafted_replaced_while_being_edited_and_posted_as_edited(connect, hub, open_page):  # noqa: F811
    world = connect()
    first = propose(world, "comment", WELCOME + " Closing.")
    page = open_page(world, "/decisions")
    page.locator("#d1").get_by_text("Reject…").click()
    page.locator("#d1").get_by_label("A note").fill("Keep it open")
    page.locator("#d1").get_by_role("button", name="Reject").click()
    page.locator("#d1").get_by_text("rejected").click()
    expect(page.locator("#d1 .outcome")).to_contain_text("Rejected by you. Your note: Keep it open")
    expect(page.locator("#d1 textarea")).to_have_count(0)
    assert world.decision(first)["note"] == "Keep it open"

    propose(world, "comment", WELCOME + " Looking.")
    refresh(page)
    expect(page.locator("#d2 :is(del, ins)")).to_have_text(["Closing.", "Looking."])
    page.locator("#d2").get_by_text("Edit…").click()
    page.locator("#d2").get_by_label("Body").fill("My own words")
    expect(page.locator("#d2").get_by_role("button", name="Approve", exact=True)).to_be_hidden()
    propose(world, "comment", WELCOME + " Soon.")
    refresh(page)
    expect(page.locator("#d2 .tag")).to_have_text("lapsed")
    expect(page.locator("#unsent")).to_contain_text("My own words")
    assert hub.writes == 0

    page.locator("#d3").get_by_text("Edit…").click()
    for body, problems in ((" ", 1), ("Two\nlines", 0)):
        page.locator("#d3").get_by_label("Body").fill(body)
        page.locator("#d3").get_by_role("button", name="Approve as edited").click()
        expect(page.locator("#d3 .problem")).to_have_count(problems)
    page.locator("#d3").get_by_text("done as edited").click()
    expect(page.locator("#d3").get_by_role("link", name="See the post")).to_be_visible()
    assert [body[:10] for body in hub.posted(1)] == ["Two\nlines\n"]
    expect(page.locator(".fared rect")).to_have_count(3)
    expect(page.locator(".fared tbody td")).to_have_text([re.compile("github.comment"), *"0011100302"])
    page.goto("/inbox")
    page.goto("/decisions#d1")
    expect(page.locator("#d1 .outcome")).to_be_visible()


def test_questions_and_high_risk_on_a_phone_where_an_agents_text_stays_text(world, open_page):
    chosen = world.call("worker", "ask_user", question=HOSTILE, options=['<b>"Yes"', "w" * 150])
    worded = world.call("worker", "ask_user", question="Which day?")
    risky = confirmation(world, HOSTILE + "\u200b", summary=HOSTILE, target="<i>disk", risk="high")
    page = open_page(world, "/decisions", viewport=PHONE)
    expect(page.locator("#d3 .quoted").first).to_contain_text(re.compile(r"<script>.*⟨U\+202E⟩.*⟨U\+200B⟩"))
    assert page.locator("main :is(script, img, b, i, a[href^=javascript i])").count() == 0
    assert "\u202e" not in page.locator("main").inner_text()
    assert fits(page)
    page.locator("#d2").get_by_label("Your answer").fill("Friday")
    page.get_by_role("button", name='<b>"Yes"').click()
    expect(page.locator("#d1 .tag")).to_have_text('answered: <b>"Yes"')
    page.locator("#d2").get_by_role("button", name="Answer").click()
    expect(page.locator("#d2 .tag")).to_have_text("answered: Friday")
    assert [world.decision(each)["choice"] for each in (chosen, worded)] == ['<b>"Yes"', "Friday"]
    page.get_by_role("button", name="Approve", exact=True).dblclick()
    expect(page.locator("#d3 .problem")).to_contain_text("high risk")
    assert state(world, risky) == "open"
    page.get_by_role("button", name="Yes, go ahead").click()
    expect(page.locator("#d3 .tag")).to_have_text("approved")
    page.locator("#past-d3 summary").click()
    expect(page.locator("#past-d3 .steps")).to_contain_text("Waiting for you")
    assert fits(page)


def test_an_unknown_post_waits_to_be_tried_again_or_given_up(connect, hub):  # noqa: F811
    world = connect()
    hub.next_write(502)
    made = propose(world, "comment", risk="high")
    with posting(world) as client:

        def decide(choice, **more):
            return client.post("/decisions/decide", data={"id": "d1", "choice": choice} | more).status_code

        status = decide(" APPROVE ")
        assert status == 422
        assert hub.writes == 0
        status = decide("approve", confirmed="yes")
        assert status == 200
        world.wait(minutes=5)
        cards = client.get("/decisions/panels/cards").text
        assert state(world, made) == "unknown"
        assert "Try again" in cards
        assert "Give up" in cards
        status = decide("reject")
        assert status == 200
        assert state(world, made) == "failed"
        response = client.get("/decisions/panels/cards")
        assert "No card is open" in response.text
        response = client.get("/decisions/panels/whole?card=d1")
        assert "Try again" in response.text
        status = decide("retry")
        assert status == 422
        status = decide("retry", confirmed="yes")
        assert status == 200
        status = decide("approve")
        assert status == 409
    assert len(hub.posted(1)) == 1


def test_cards_and_their_history_come_newest_first(make_world):
    world = make_world()
    for number in range(23):
        made = confirmation(world)
        if number < 21:
            world.decide(made, "reject")
    with posting(world) as client:
        page = client.get("/decisions").text
        assert re.findall(r'waits" id="(d\d+)"', page) == ["d23", "d22"]
        assert re.findall(r'id="past-(d\d+)"', page) == [f"d{number}" for number in range(21, 1, -1)]
        assert "/decisions?before=d2#" in page
        response = client.get("/decisions?before=d2")
        assert re.findall(r'id="past-(d\d+)"', response.text) == ["d1"]
        response = client.get("/decisions?before=x")
        assert "is not a decision" in response.text
        response = client.get("/decisions?id=d99")
        assert "There is no decision d99" in response.text
        response = client.post("/decisions/decide", data={"id": "d99", "choice": "approve"})
        assert response.status_code == 404


def test_a_closing_can_lose_its_comment_and_gain_a_reason(connect, hub):  # noqa: F811
    world = connect()
    propose(world, "close")
    with posting(world) as client:
        response = client.get("/decisions")
        assert '<option value="not_planned">' in response.text
        edits = {"payload.body": "", "was:payload.body": WELCOME, "payload.reason": "not_planned"}
        client.post("/decisions/decide", data={"id": "d1", "choice": "approve", "was:payload.reason": ""} | edits)
        response = client.get("/decisions/panels/whole?card=d1")
        assert "What you changed" in response.text
    assert hub.posted(1) == []
    assert hub.issue(1).state_reason == "not_planned"


def test_a_typed_number_or_reject_means_what_it_does_on_the_command_line(world, open_page):
    asked = [world.call("worker", "ask_user", question=f"Which {n}?", options=["Red", "Blue"]) for n in range(2)]
    page = open_page(world)
    for card, typed, outcome in (("#d1", " 2 ", "answered: Blue"), ("#d2", "Reject", "rejected")):
        page.locator(card).get_by_text("Type…").click()
        page.locator(card).get_by_label("Your answer").fill(typed)
        press(page.locator(card), "Answer")
        expect(page.locator(f"{card} .tag")).to_have_text(outcome)
    assert [world.decision(each)["choice"] for each in asked] == ["Blue", "reject"]
