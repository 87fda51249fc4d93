import json

import pytest

from bellpull.core.callers import Caller, Role
from tests.support.agent import ScriptedAgent, attempt, fail, hang


def write(world, text="The river was high today.", **arguments):
    return world.call("owner", "write_reflection", text=text, **arguments)


def journal(world, **arguments):
    return world.call("owner", "reflections", **arguments)["entries"]


def copies(world, query=None):
    return [each["text"] for each in world.call("routine", "recall", query=query, tags=["reflections"])["memories"]]


def write_in_chat(world):
    told = []
    world.stage.gateway.replies.register("room", lambda tx, turn, text, *_: told.append(text))
    world.stage.call(Caller(Role.OWNER, "owner", "test", conversation="room 1"), "write_reflection", {"text": "Rain"})
    world.stage.rest()
    return told


def test_the_entry_is_saved_before_the_agent_writes_its_note_and_it_can_only_recall(make_world):
    def note(request):
        assert [tool.name for tool in request.tools] == ["recall"]
        result = attempt(request, "recall", query="river")
        assert "river" in result["memories"][0]["text"]
        result = attempt(request, "notify_user", text="Psst")
        assert result["error"]["code"] == "forbidden"
        return "Water finds its level."

    world = make_world(agent=ScriptedAgent(note))
    receipt = write(world, reading="Walden", key="k")
    assert receipt["date"] == "2027-01-13"
    assert receipt["note"] is None
    assert receipt["note_state"] == "pending"
    newer = write(world, reading="Walden", key="k")
    assert newer["duplicate"]
    refusal = world.refused("owner", "write_reflection", text="Other", reading="Walden", key="k")
    assert refusal.code == "conflict"
    assert [(each["note"], each["note_state"]) for each in journal(world)] == [("Water finds its level.", "written")]
    assert "Walden" in world.agent.shown
    assert [text.splitlines()[1] for text in copies(world)] == ["Water finds its level.", "The river was high today."]
    assert len(world.agent.requests) == 1
    assert world.phone.texts == []


def test_with_no_agent_the_entry_is_simply_saved(world):
    receipt = write(world)
    assert receipt["note_state"] == "none"
    assert world.turns() == []
    assert len(copies(world)) == 1
    refusal = world.refused("owner", "rewrite_note", id="e1")
    assert "No agent" in refusal.message
    assert world.call("routine", "reflections_today")["written"]
    world.go("00:00")
    assert not world.call("routine", "reflections_today")["written"]


def test_an_entry_is_dated_in_the_owners_language(world):
    for language, yesterday in (("de", "Gestern"), ("es", "ayer"), ("fr", "hier")):
        world.settings(language=language)
        world.call("owner", "write_reflection", text=language, date=yesterday)
    assert [entry["date"] for entry in journal(world)] == ["2027-01-12"] * 3


def test_a_failed_note_is_tried_again_across_restarts_but_not_for_ever(make_world):
    world = make_world(agent=ScriptedAgent(fail, "  ", answer=fail))
    write(world)
    assert journal(world)[0]["note_state"] == "pending"
    assert len(world.agent.requests) == 1
    world.restart()
    world.wait(minutes=5)
    assert journal(world)[0]["note_failure"] == "the agent's reply was empty"
    assert len(world.agent.requests) == 2
    world.wait(days=5)
    assert journal(world)[0]["note_state"] == "failed"
    assert len(world.agent.requests) == 7
    world.agent.answer = "At last."
    world.call("owner", "rewrite_note", id="e1")
    (entry,) = journal(world)
    assert entry["note"] == "At last."
    assert entry["note_state"] == "written"
    assert entry["note_failure"] is None


def test_a_note_cut_off_by_a_crash_is_written_afterwards(make_world):
    world = make_world(agent=ScriptedAgent(hang, "Here now."))
    write(world)
    world.downtime("10:01")
    assert journal(world)[0]["note"] == "Here now."


def test_a_note_goes_to_the_chat_in_which_the_entry_was_written(make_world):
    world = make_world(agent=ScriptedAgent(fail, "Good for the garden."))
    told = write_in_chat(world)
    world.wait(minutes=1)
    assert "entry is saved" in told[0]
    assert told[1:] == ["Good for the garden."]


def test_a_note_that_comes_in_the_night_wakes_nobody(make_world):
    world = make_world(agent=ScriptedAgent(fail, "Late."), start="2027-01-13T22:00")
    write_in_chat(world)
    world.downtime("03:00")
    world.go("09:00")
    assert world.times() == ["08:00"]
    assert journal(world)[0]["note"] == "Late."
    assert "is in the journal now" in world.phone.texts[0]


def test_memory_follows_edits_and_a_deleted_entry_leaves_no_words_behind(make_world):
    world = make_world(agent=ScriptedAgent(hang, "About the heron.", hang))
    write(world, reading="Walden")
    edited = world.call("owner", "edit_reflection", id="e1", text="A heron stood.", date="yesterday", reading=None)
    assert edited["date"] == "2027-01-12"
    assert edited["reading"] is None
    assert copies(world, "river Walden") == []
    assert len(copies(world, "heron")) == 2
    refusal = world.refused("assistant", "forget", id="m1")
    assert refusal.code == "conflict"
    refusal = world.refused("owner", "edit_reflection", id="e1")
    assert refusal.code == "invalid"
    world.call("owner", "rewrite_note", id="e1")
    world.call("owner", "delete_reflection", id="e1")
    world.wait(hours=1)
    assert journal(world) == []
    assert copies(world) == []
    assert len(world.agent.requests) == 3
    trail = [each for each in world.call("owner", "audit")["entries"] if each["operation"] != "recall"]
    assert "heron" not in json.dumps(trail) + str(world.turns())


def test_the_journal_pages_by_day_even_when_the_cursors_entry_is_deleted(world):
    for day in ("today", "Monday", "yesterday", "Monday"):
        write(world, date=day)
    first = world.call("routine", "reflections", limit=3)
    assert [each["id"] for each in first["entries"]] == ["e1", "e3", "e4"]
    assert "untrusted" in first["framing"]
    world.call("owner", "delete_reflection", id="e4")
    last = world.call("routine", "reflections", after=first["cursor"])
    assert [each["id"] for each in last["entries"]] == ["e2"]
    assert last["cursor"] is None
    assert [each["id"] for each in journal(world, date="Jan 12")] == ["e3"]
    refusal = world.refused("owner", "reflections", after="e4")
    assert refusal.code == "invalid"


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_date_is_read_as_people_type_it(world):
    for phrase, day in {
        "Today": "2027-01-13",
        "last night": "2027-01-12",
        "昨天": "2027-01-12",
        "3 days ago": "2027-01-10",
        "Wednesday": "2027-01-13",
        "last Wednesday": "2027-01-06",
        "fri": "2027-01-08",
        "the 2nd": "2027-01-02",
        "Dec 25": "2026-12-25",
        "1月10日": "2027-01-10",
        "2027-01-13": "2027-01-13",
        "2019-03-04": "2019-03-04",
        "24.12.2026": "2026-12-24",
        "Sunday, 10 January 2027": "2027-01-10",
    }.items():
        receipt = write(world, date=phrase)
        assert receipt["date"] == day, phrase
    for phrase in ("tomorrow", "2027-01-14", "next Friday", "in 2 days", "5pm", "Sundays", "Feb 30", "last week", "x"):
        refusal = world.refused("owner", "write_reflection", text="Hi", date=phrase)
        assert refusal.code == "invalid", phrase
    refusal = world.refused("owner", "write_reflection", text="Hi", date="3/4/2026")
    assert "ambiguous" in refusal.message


def test_an_entry_and_a_job_of_the_same_number_leave_each_others_turns_alone(make_world):
    world = make_world(agent=ScriptedAgent())
    world.settings(max_turns_per_day=0)
    job = world.call("owner", "schedule_job", prompt="Tidy up", when="in 1 minute")
    world.wait(minutes=1)
    entry = world.call("owner", "write_reflection", text="A quiet day.")
    world.call("owner", "delete_reflection", id=entry["id"])
    assert job["id"] == "j1"
    assert entry["id"] == "e1"
    assert world.turns("job")[0].state == "queued"


def test_a_note_promises_no_reminder(make_world):
    world = make_world(agent=ScriptedAgent("A good walk. I'll remind you to go again."))
    write(world)
    assert journal(world)[0]["note"] == "A good walk."
