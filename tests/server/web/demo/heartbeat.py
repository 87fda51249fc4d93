import json

from tests.support.agent import ScriptedAgent, calls, fail

OPTIONS = {"agent": ScriptedAgent()}


def fill(world):
    world.agent.answer = json.dumps({"verdict": "silent"})
    world.settings(heartbeat={"enabled": True}, evening_brief={"enabled": True})
    world.call("owner", "season", meaning="Finishing the manuscript", auto_after_days=21)
    world.call("owner", "add_checklist_item", text="Tell me if tomorrow starts before 9", when="every weekday at 5pm")
    world.call("owner", "add_checklist_item", text="Look for promises that I have not kept", when="daily at 11am")
    world.go("12:10")
    world.agent.script = [calls("schedule_reminder", text="Call the dentist", when="tomorrow at 9am")]
    world.call("owner", "chat", text="Remind me to call the dentist tomorrow morning")
    world.agent.script = [fail]
    world.go("17:10")
