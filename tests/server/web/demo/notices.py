from tests.server.web.demo import inbox


def fill(world):
    inbox.fill(world)
    world.settings(snooze={"minutes": 60})
    world.notify(f"The fix for the rounding fault:\n\n```diff\n{inbox.DIFF}```", actor="worker:codex")
