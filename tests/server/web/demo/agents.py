from tests.integrations.sessions.conftest import Session
from tests.server.web.demo import inbox

ADDRESSES = ("/agents", "/agents?source=codex", "/agents?source=builder")


def fill(world):
    inbox.fill(world)
    Session(world, label="blog 2").report("blocked", detail="It asks you to sign in again.", needs_you="Sign in")
    Session(world, label="docs 3").report("working")
