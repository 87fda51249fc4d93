import atexit
import tempfile
from contextlib import ExitStack
from pathlib import Path

from bellpull.core.config.loading import Config
from bellpull.core.home import Home
from bellpull.server.actions import configured_actions
from tests.integrations.github.proposals import WELCOME, propose
from tests.server.web.demo.inbox import DIFF, attached
from tests.support.github import github_stand_in


def _actions(clock):
    stack = ExitStack()
    atexit.register(stack.close)
    hub, home = stack.enter_context(github_stand_in()), Home(Path(stack.enter_context(tempfile.TemporaryDirectory())))
    for number in range(1, 30):
        hub.add_issue(number)
    return stack.enter_context(configured_actions(Config(github=hub.config), clock, home))


OPTIONS = {"actions": _actions}


def fill(world):
    def comment(number, body=WELCOME, **changes):
        return propose(world, "comment", body, number, actor="worker:triage", **changes)

    numbers = iter(range(2, 30))
    for week in ("ae", "aar", "ae!", "aa!!"):
        for fate in week:
            if fate == "!":
                propose(world, "first_response", number=next(numbers), actor="worker:triage", summary="A welcome")
                continue
            edits = {"payload": {"body": WELCOME + " We will look this week."}} if fate == "e" else {}
            made = comment(next(numbers), summary="Thank the reporter")
            world.decide(made, "reject" if fate == "r" else "approve", **edits)
            world.wait(minutes=1)
        world.wait(days=7)
    draft = "Thanks for the report, @newcomer. This looks like the cache fault that we fixed in 2.3. {}"
    first = comment(1, draft.format("Closing for now."), summary="Point to the fix")
    world.decide(first, "reject", note="Ask them to try it first.")
    comment(1, draft.format("Could you try that version and tell us how it goes?"), summary="Ask for a retest")
    world.call("worker:builder", "ask_user", question="Ship 2.4 today?", options=["Yes", "Wait for the docs"])
    world.call(
        "worker:backups",
        "request_action",
        kind="confirm",
        target="the archive disk",
        payload={"description": "Delete the 214 snapshots from before 2025."},
        summary="The disk is 96% full.",
        risk="high",
    )
    fix = {"kind": "confirm", "target": "shop", "payload": {"description": "Edit cart/total.py"}, "summary": "Round it"}
    world.call("worker:codex", "request_action", attachments=[attached("total.diff", DIFF.encode())], **fix)
