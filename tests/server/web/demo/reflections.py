from tests.server.web.demo import books
from tests.support.agent import ScriptedAgent, fail

OPTIONS = {"agent": ScriptedAgent()}


def fill(world):
    books.fill(world)
    world.call("owner", "rest_days", add=["Sundays", "24 December"])
    world.agent.script = [
        "You wrote last week about waiting to be asked. The ferry is the same thought, seen from the other side.",
        fail,
    ]
    text = "She never asks, and they tell her anyway.\n\nI tried that at lunch: said less, and heard about the move."
    world.call("owner", "write_reflection", text=text, date="yesterday", reading="The Ferry, The Rope")
    world.call("owner", "write_reflection", text="Frost on the inside of the window. Slow morning, and none the worse.")
