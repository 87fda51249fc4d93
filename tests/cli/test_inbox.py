from concurrent.futures import ThreadPoolExecutor

from tests.support.programs import wait_for


def test_a_script_waits_for_its_reply_through_a_restart(served):
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(served.run, "notify", "Any changes?", "--wait-reply", "20s")
        wait_for(lambda: any(each["operation"] == "get_replies" for each in served.call("audit")["entries"]))
        served.kill()
        served.start()
        printed = served.output("reply", "n1", "Rename", "it")
        done = waiting.result()
    assert printed == "Your reply is ready for command line to read.\n"
    assert (done.returncode, done.stdout) == (0, "Rename it\n")
    assert served.output("replies", "n1").endswith("to n1\n    Rename it\n")
    late = served.run("replies", "--after", "reply1", "--wait", "0.2s")
    assert late.returncode == 4


def test_notices_are_marked_as_read_and_muted(served):
    served.output("notify", "Built", BELLPULL_TOKEN=served.token("Build Bot"))
    assert "Built" in served.output("notices", "--unread")
    undo = served.output("done", "--source", "buildbot").split()[-1]
    assert served.output("notices", "--unread") == "No notices.\n"
    served.output("done", "--undo", undo)
    assert "Built" in served.output("notices", "--unread")
    printed = served.output("mute", "build", "bot", "for", "two", "hours")
    assert printed.startswith("rule1: Mute notices from Build Bot until ")
    printed = served.output("mute", "buildbot", "off")
    assert printed == "buildbot is no longer muted.\n"
    assert served.output("snooze", "for", "two", "hours").startswith("Snoozed until")


def test_a_reminder_repeats_until_done(served):
    printed = served.output("remind", "plants at 10 until done")
    assert "rings again after 15 minutes" in printed
    printed = served.output("remind", "tablets", "--when", "in 1 second", "--until-done", "1h")
    assert "rings again after 1 hour" in printed
    wait_for(lambda: served.call("undone_reminders")["reminders"])
    assert "tablets" in served.output("done")
    status = served.run("status")
    assert "Reminders that are not done: 1. See `bellpull done`.\n  r2  tablets" in status.stdout
    assert status.returncode == 0
    status = served.run("status", BELLPULL_TOKEN=served.token("script", "worker"))
    assert "tablets" not in status.stdout
    assert status.returncode == 0
    served.output("done", "r2")
    assert served.output("done").startswith("No reminder waits")
