import pytest


class Session:
    """Makes the calls that a runtime's hooks and watcher make."""

    def __init__(self, world, source="codex", label="shop 1", role="worker"):
        self.world, self.actor, self.label = world, f"{role}:{source}", label

    def call(self, operation, **arguments):
        return self.world.call(self.actor, operation, **arguments)

    def report(self, state=None, idle=None, **others):
        names = {"session": self.label, "runtime": "Codex", "project": self.label.split()[0], "process": "7"}
        return self.call("report_session", state=state, idle_seconds=idle, **names | others)

    def heartbeat(self, idle=None, **others):
        return self.call("report_presence", sessions=[{"session": self.label, "idle_seconds": idle}], **others)

    def stay(self, minutes, idle=1):
        for _ in range(minutes):
            self.world.wait(minutes=1)
            self.heartbeat(idle)

    def ask(self, command="make test", **others):
        request = {"kind": "confirm", "target": "shop", "session": self.label, "summary": "Codex asks"}
        return self.call("request_permission", **request | {"payload": {"description": command}} | others)

    def finish(self, idle=None):
        self.report("finished", idle)
        return self.call("notify_user", text="All done", kind="done", session=self.label, topic=self.label)

    def listed(self):
        found = self.world.call("owner", "list_sessions", ended=True)["sessions"]
        return next(each for each in found if each["session"] == self.label)


@pytest.fixture
def session(world):
    made = Session(world)
    made.report("working")
    return made
