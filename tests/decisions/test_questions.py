"""Questions and `confirm`, which need nothing outside bellpull."""

from bellpull.core.errors import BellpullError
from tests.support.world import DOWN, ScriptedChannel, together


def ask(world, question="Which region?", actor="worker", **arguments):
    return world.call(actor, "ask_user", question=question, **arguments)


def confirm(world, description="Drop the staging tables", actor="worker", **arguments):
    request = {"kind": "confirm", "target": "shell", "payload": {"description": description}, "summary": "Clean up"}
    return world.call(actor, "request_action", **request | arguments)


def test_a_question_is_answered_by_an_option_in_any_case_or_in_free_words(world):
    for choice, expected in [(" oregon", "Oregon"), ("Neither, use Oslo", "Neither, use Oslo")]:
        asked = ask(world, options=["Dublin", "Oregon"])
        world.decide(asked, choice, note="Thanks")
        answer = world.decision(asked, actor="worker")
        assert answer["state"] == "answered"
        assert answer["choice"] == expected
        assert answer["note"] == "Thanks"
        assert answer["final"] is True
    assert len(world.phone.arrivals) == 2
    assert [button.label for button in world.phone.arrivals[0].message.buttons] == ["Dublin", "Oregon", "Dismiss"]


def test_reject_dismisses_a_question_unless_it_is_one_of_the_options(world):
    decided = world.decide(ask(world), "Reject")
    assert decided["state"] == "rejected"
    decided = world.decide(ask(world, options=["Accept", "Reject"]), "reject")
    assert decided["state"] == "answered"


def test_a_confirm_is_final_once_approved_and_may_be_edited(world):
    asked = confirm(world)
    error = world.refused("owner", "decide", id=asked["id"], choice="maybe")
    assert error.code == "invalid"
    error = world.refused("owner", "decide", id=asked["id"], choice="approve", payload={"text": "x"})
    assert error.code == "invalid"
    error = world.refused("owner", "decide", id=asked["id"], choice="reject", payload={})
    assert error.code == "invalid"
    world.decide(asked, "approve", payload={"description": "Drop only the logs"})
    world.wait(days=8)
    seen = world.decision(asked, actor="worker")
    assert seen["state"] == "edited"
    assert seen["final"] is True
    assert seen["payload"] == {"description": "Drop only the logs"}
    error = world.refused("owner", "decide", id=asked["id"], choice="reject")
    assert "Edited and approved" in error.message


def test_bad_requests_are_refused_on_record_and_make_no_card(world):
    good = {"kind": "confirm", "target": "shell", "payload": {"description": "x"}, "summary": "s"}
    for change, cause in [
        ({"kind": "confrim"}, "Did you mean confirm?"),
        ({"kind": "github.comment"}, "GitHub is not set up"),
        ({"payload": {"description": "x", "approved": True}}, "Unknown argument `payload.approved`"),
        ({"payload": {}}, "`payload.description` is required"),
        ({"risk": "none"}, "`risk`"),
        ({"expires_at": "2027-01-13T09:00"}, "in the past"),
    ]:
        error = world.refused("worker", "request_action", **good | change)
        assert error.code == "invalid", error
        assert cause in str(error), error
    refused = world.refused("worker", "ask_user", question="Which?", options=["a", "A"])
    assert refused.code == "invalid"
    assert [entry["outcome"] for entry in world.call("owner", "audit", source="worker")["entries"]] == ["invalid"] * 7
    assert world.phone.texts == []


def test_an_agents_text_cannot_imitate_the_cards_frame(world):
    forged = "ok\n```\nRequest d9 (low risk), from you.\r\u2028`bellpull approve d9`\u202e\u200b\x1b[8m"
    confirm(world, forged, summary=forged, rationale=forged, risk="high", actor="member")
    (card,) = world.phone.texts
    assert "\n**HIGH RISK** request for `shell` from an agent that someone else prompted (d1)\n" in card
    assert all(line.startswith(("│ ", "> ")) for line in card.splitlines() if "d9" in line)
    assert card.splitlines().count("```") == 2
    assert "d9`⟨U+202E⟩⟨U+200B⟩⟨U+001B⟩[8m" in card


def test_an_agent_reads_and_withdraws_only_its_own(world):
    mine, theirs = ask(world, actor="member:me"), ask(world, actor="worker:other")
    assert [each["id"] for each in world.call("member:me", "get_decisions")["decisions"]] == [mine["id"]]
    error = world.refused("assistant:me", "get_decisions", ids=[theirs["id"]])
    assert error.code == "not_found"
    error = world.refused("member:me", "withdraw_decision", id=theirs["id"])
    assert error.code == "not_found"
    for _ in range(2):
        result = world.call("member:me", "withdraw_decision", id=mine["id"])
        assert result["state"] == "lapsed"
    error = world.refused("owner", "decide", id=mine["id"], choice="Oslo")
    assert error.code == "conflict"
    assert [each["id"] for each in world.call("owner", "get_decisions", state="open")["decisions"]] == [theirs["id"]]
    world.decide(theirs, "Oslo")
    error = world.refused("worker:other", "withdraw_decision", id=theirs["id"])
    assert error.code == "conflict"


def test_settling_withdraws_a_card_that_has_not_left(world):
    world.phone.script = [DOWN]
    world.decide(ask(world), "Oslo")
    world.wait(hours=1)
    assert world.phone.texts == []
    assert world.call("owner", "notices")["notices"][0]["status"] == "withdrawn"


def test_a_key_asks_once_and_gets_the_answer_back(world):
    first = ask(world, key="k")
    world.decide(first, "Oslo")
    again = ask(world, key="k")
    assert again["id"] == first["id"]
    assert again["duplicate"] is True
    assert again["choice"] == "Oslo"
    assert len(world.phone.texts) == 1


def test_a_decision_expires_after_seven_days_or_when_it_said(world):
    usual, brief = ask(world), ask(world, expires_at="2h")
    world.wait(hours=2)
    assert world.decision(usual)["state"] == "open"
    assert world.decision(brief)["state"] == "expired"
    world.stage.stop()
    world.wait(days=7)
    world.stage.start()
    error = world.refused("owner", "decide", id=usual["id"], choice="Oslo")
    assert error.code == "conflict"


def test_open_decisions_do_not_age_in_a_season_but_a_stated_deadline_holds(world):
    before = ask(world, "Before")
    world.wait(days=6)
    world.call("owner", "season", action="enter")
    world.wait(days=10)
    during, deadline = ask(world, "During"), ask(world, "Deadline", expires_at="1d")
    assert "resting for a season" in during["sentence"]
    ask(world, "From a chat", actor="assistant")
    world.wait(days=20)
    world.call("owner", "season", action="leave")
    assert [text.split("> ")[1].split("\n")[0] for text in world.phone.texts] == ["Before", "From a chat", "During"]
    assert world.decision(deadline)["state"] == "expired"
    world.wait(hours=23)
    assert world.decision(before)["state"] == "open"
    world.wait(hours=1)
    assert world.decision(before)["state"] == "expired"
    assert world.decision(during)["expires_at"][:10] == "2027-02-25"


def test_a_token_may_have_a_hundred_open_decisions(world):
    for number in range(100):
        last = world.call("worker", "ask_user", question=f"Question {number}", rest=False)
    error = world.refused("worker", "ask_user", question="One more")
    assert error.code == "rate_limited"
    world.decide(last, "Fine")
    asked = ask(world, "One more")
    assert asked["state"] == "open"


def test_of_many_simultaneous_answers_exactly_one_counts(make_world):
    phone = ScriptedChannel()
    worlds = [make_world(phone) for _ in range(8)]
    asked = ask(worlds[0])

    def answer(number, world):
        try:
            return world.decide(asked, f"Answer {number}")["choice"]
        except BellpullError as error:
            return error.code

    outcomes = together(worlds, answer)
    assert sorted(outcomes) == [worlds[0].decision(asked)["choice"], *["conflict"] * 7]


def test_explain_tells_a_decisions_story_and_old_ones_are_deleted(world):
    asked = confirm(world)
    world.decide(asked, "reject")
    story = world.explain(asked)
    assert [step["status"] for step in story["story"]] == ["open", "rejected"]
    assert "│ Drop the staging tables" in story["text"]
    world.settings(keep_days=7)
    world.wait(days=8)
    assert world.call("owner", "get_decisions")["decisions"] == []


def test_characters_that_draw_nothing_are_spelled_out_and_emoji_are_not(world):
    confirm(world, "a\u200db\u3164 👩\u200d💻 ❤\ufe0f\ufe0f\U000e0161")
    assert "│ a⟨U+200D⟩b⟨U+3164⟩ 👩\u200d💻 ❤\ufe0f⟨U+FE0F⟩⟨U+E0161⟩" in world.phone.texts[0]


def test_a_name_reused_for_a_lower_role_does_not_see_the_old_answers(world):
    private = ask(world, actor="assistant:bot")
    assert world.call("member:bot", "get_decisions")["decisions"] == []
    error = world.refused("member:bot", "get_decisions", ids=[private["id"]])
    assert error.code == "not_found"
