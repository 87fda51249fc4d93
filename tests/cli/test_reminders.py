import os
import subprocess

from tests.support.installation import COMMAND


def test_remind_takes_a_sentence_two_arguments_or_an_option(served):
    forms = [
        (["Call the bank tomorrow at 5"], "Call the bank"),
        (["tomorrow", "at", "5", "call", "the", "bank"], "call the bank"),
        (["明天下午五点提醒我给银行打电话"], "给银行打电话"),
        (["Ask about Friday", "tomorrow at 5"], "Ask about Friday"),
        (["--when", "tomorrow 17:00", "Leave", "at", "6"], "Leave at 6"),
    ]
    for words, text in forms:
        made = served.json("remind", *words)
        assert made["text"] == text
        assert made["next"][0][10:] == "T17:00:00Z"
    vague = served.run("remind", "call the bank soonish")
    done = served.run("remind", "Pay rent", "every payday at 9am")
    assert "payday" in done.stderr
    assert vague.returncode == 1
    assert len(served.json("reminders")["reminders"]) == len(forms)


def test_reminders_and_rules_are_listed_and_changed(served):
    assert "No reminder" in served.output("reminders")
    printed = served.output("remind", "stretch every weekday at 7")
    assert printed.startswith("r1: Set to ring every weekday")
    printed = served.output("rule", "Muted", "--source", "ci")
    assert printed == "rule2: Mute notices from ci. No source has that name yet, so for now it matches nothing.\n"
    printed = served.output("reminders", "snooze", "r1", "10m")
    assert "Snoozed" in printed
    printed = served.output("triggers", "edit", "r1", "--text", "Stretch well")
    assert "was edited" in printed
    assert "    Stretch well" in served.output("reminders")
    partly = served.run("triggers", "pause", "r1", "r9")
    assert partly.returncode == 1
    assert partly.stdout.splitlines()[0] == "r1 is paused."
    listed = served.output("triggers")
    assert listed.startswith("morning_brief  off  v1  every day at 08:00\nevening_brief")
    assert "\nr1  paused  v4  every weekday" in listed
    printed = served.output("reminders", "cancel", "r1")
    assert "Cancelled" in printed
    assert "Paused by command line" in served.output("explain", "r1")
    printed = served.output("job", "sum up my week every Friday at 5")
    assert "No agent" in printed
    result = served.json("remind", "Tell Bo", "--if", "the parcel has shipped")
    assert result["details"]["wait"]
    result = served.json("remind", "Tell Bo tomorrow at 5", "--if", "he is in")
    assert not result["details"]["wait"]
    listed = served.output("triggers")
    assert "\nj3  job  active  v1  every Friday at 17:00" in listed
    assert "  only if (judged by the agent): he is in\n    Tell Bo" in listed


def test_when_reads_a_phrase_in_the_owners_zone_with_no_server(installation):
    installation.output("init", "--timezone", "Asia/Tokyo", "--channel", "terminal")
    reading = installation.json("when", "every", "day", "at", "5", "-n", "2")
    assert [moment[10:] for moment in reading["next"]] == ["T17:00:00+09:00"] * 2
    assert reading["assumed"]
    refused = installation.run("when", "tomorrow at teatime")
    assert refused.returncode == 1
    assert "teatime" in refused.stderr


def test_two_readings_are_asked_about_at_a_terminal_and_refused_elsewhere(served):
    refused = served.run("remind", "call mum 5 tomorrow", stdin="1\n")
    assert refused.returncode == 1
    assert '"call mum" (' in refused.stderr
    assert '"call mum 5" (' in refused.stderr
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"2\n")
    command = [*COMMAND, "remind", "call mum 5 tomorrow"]
    asked = subprocess.run(command, stdin=terminal, env=served.environ, capture_output=True, text=True)
    os.close(keyboard)
    os.close(terminal)
    assert "Which do you mean" in asked.stderr
    assert [each["text"] for each in served.json("reminders")["reminders"]] == ["call mum 5"]
