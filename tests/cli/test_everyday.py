"""The everyday commands, run as a person or a script would."""

import json
import subprocess
import sys

import pytest

from bellpull.cli.settings import read_changes
from tests.support.programs import wait_for


def test_notify_takes_words_or_standard_input(served, sink):
    printed = served.output("notify", "Backup", "finished", "-t", "Nightly")
    assert printed == "n1: Queued to be sent at once.\n"
    result = served.json("notify", stdin="\ufeffLine one\r\nLigne deux é\r\n")
    assert result["id"] == "n2"
    result = served.json("notify", "-", "-p", "LOW", "--expires", "2d", stdin="Later")
    assert result["reason"] == "digest_slot"
    wait_for(lambda: len(sink.received) == 2)
    assert [(body["title"], body["text"]) for body in sink.received] == [
        ("Nightly", "command line: Backup finished"),
        (None, "command line: Line one\nLigne deux é"),
    ]


def test_a_refusal_names_its_cause_and_exits_with_1(served):
    for arguments, stdin, cause in [
        (["notify"], "", "blank"),
        (["notify"], b"caf\xe9", "not UTF-8"),
        (["notify"], "a" * 2**21, "1 MB"),
        (["notify", "caf\udce9"], "", "lone surrogate"),
        (["call", "notify_user", "{text: 1}"], "", "not valid JSON"),
        (["settings", "timezone=Mars/Olympus"], "", "not a known time zone"),
        (["settings", "quiet_hours=11-7"], "", "most of the day"),
        (["settings", "timezone=UTC", "timezone.x=1"], "", "given twice"),
        (["snooze", "soon"], "", "is vague"),
        (["explain", "n99"], "", "Nothing has the id"),
    ]:
        done = served.run(*arguments, stdin=stdin)
        assert done.returncode == 1, done.stderr
        assert done.stdout == "", done.stderr
        assert cause in done.stderr, done.stderr
    done = served.run("snooze", "25h", "--json")
    assert json.loads(done.stdout)["error"]["code"] == "invalid"


def test_a_refusal_names_options_and_commands_and_programs_still_get_the_fields(served):
    for arguments, said in [
        (["notify", "Hi", "--expires", "soonish"], 'Error: --expires: "soonish"'),
        (["ask", "Go?", "--timeout", "soonish"], "Error: --timeout: "),
        (["notify", " "], "Error: The text"),
        (["heartbeat", "on", "--every", "1s"], "Error: --every: "),
        (["snooze", "soon"], 'Error: The time: "soon"'),
        (["memory", "forget", "m9"], "`bellpull memory`"),
        (["triggers", "edit", "r1"], "Give --text, --when, --if or --wait."),
        (["settings", "max_per_hour=lots"], "Error: `max_per_hour`: it must be a whole number."),
        (["calendar", "--days", "99"], "Error: --days: it must be at most 31."),
        (["notices", "--status", "lost"], "Error: --status: it must be 'queued', "),
        (["replay", "foo=1"], "`foo`.\nThe names are: `quiet_hours`, "),
        (["triggers", "set-time", "evening_brief", "6:30", "am"], "before noon"),
        (["notify", "Hi", "--expires", "soonish", "--json"], "`expires_at`"),
        (["call", "notify_user", '{"text": " "}'], "`text`"),
    ]:
        refused = served.run(*arguments)
        assert said in refused.stderr


def test_with_no_server_a_command_says_so_and_exits_with_3(installation):
    never_started = installation.run("notices")
    installation.start()
    installation.kill()
    for done in (never_started, installation.run("notices")):
        assert done.returncode == 3
        assert "not running" in done.stderr
        assert "bellpull serve" in done.stderr


def test_notices_and_explain_read_plainly_and_page_by_themselves(served):
    printed = served.output("snooze", "2h")
    assert printed.startswith("Snoozed until")
    for number in range(35):
        served.call("notify_user", text=f"Item {number}\nn1 \x1b[2Jforged")
    listing = served.output("notices", "-n", "33", "--full")
    assert listing.count("held (snoozed) until") == 33
    assert listing.endswith("    n1 \\x1b[2Jforged\nFor older ones, add: --before n3\n")
    assert "you have snoozed notices" in served.output("explain", "N1")
    printed = served.output("snooze", "off")
    assert printed == "Not snoozed.\n"


def test_settings_and_season_take_values_as_people_type_them(served):
    shown = served.output("settings", "quiet_hours=11pm-8:30", "max_per_hour=off", "channels.webhook=off")
    rows = dict(line.split(None, 1) for line in shown.splitlines())
    assert rows["quiet_hours"] == "23:00-08:30"
    assert rows["max_per_hour"] == "off"
    assert rows["channels.webhook"] == "off"
    printed = served.output("season", "enter", "--meaning", "Writing")
    assert "Meaning: Writing" in printed
    printed = served.output("season", "leave", "--auto-after-days", "2 weeks")
    assert "after 14 days" in printed


@pytest.mark.parametrize(
    ("words", "changes"),
    [
        ("quiet-hours 11 pm to 8:30", {"quiet_hours": {"start": "11 pm", "end": "8:30"}}),
        ("quiet_hours.end=7", {"quiet_hours": {"end": "7"}}),
        ("digest_slots=8:00, 6 pm and noon", {"digest_slots": ["8:00", "6 pm", "noon"]}),
        ("location = New York max_per_hour=3", {"location": "New York", "max_per_hour": "3"}),
        ("snooze=5pm", {"snooze": {"until": "5pm"}}),
        ("snooze=45", {"snooze": {"minutes": "45"}}),
        ("snooze=until 8", {"snooze": {"until": "8:00"}}),
        ("snooze=forever", {"snooze": {"until": "forever"}}),
        ("merge_minutes=off keep_days=forever", {"merge_minutes": 0, "keep_days": None}),
    ],
)
def test_words_become_changes(words, changes):
    assert read_changes(words.split()) == changes


def test_a_token_in_the_environment_is_preferred_to_the_local_credential(served):
    token = served.token("ci")
    result = served.json("call", "notify_user", "-", stdin='{"text": "Hi"}', BELLPULL_TOKEN=token)
    assert result["id"] == "n1"
    for arguments in (["notices"], ["token", "create", "more"]):
        done = served.run(*arguments, BELLPULL_TOKEN=token)
        assert "worker role may not" in done.stderr


def test_the_command_starts_without_the_heavy_libraries():
    code = "import sys, bellpull.cli.main, bellpull.cli.notices; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pydantic", "sqlalchemy", "mcp", "starlette", "httpx2", "rich", "bellpull.client.api"} & set(loaded)


def test_notices_prints_a_line_for_each(served):
    served.call("notification_settings", snooze={"minutes": 60})
    served.call("notify_user", title="Nightly", text="Two\nn1 \x1b[2Jlines")
    served.call("notify_user", text="Long " * 100)
    long, short = served.output("notices", COLUMNS="120").splitlines()
    assert short.startswith("n1  ")
    assert short.endswith("command line  held (snoozed)  | Nightly: Two n1 \\x1b[2Jlines")
    assert long.endswith("…")
    assert len(long) == 120


@pytest.mark.parametrize("words", [["when", "tomorrow 5pm"], ["token", "list"], ["replay"], ["voice"], ["logout"]])
def test_a_command_that_only_computes_creates_no_home(installation, words):
    installation.output(*words)
    assert not installation.home.path.exists()
