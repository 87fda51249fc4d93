import re
from types import SimpleNamespace

import pytest

from bellpull.integrations.github.intake.store import WatchedRepos
from bellpull.integrations.github.intake.tables import arrivals
from tests.integrations.github.proposals import WELCOME, request
from tests.support.agent import attempt

# For a test whose queries others already run on both databases.
sqlite_only = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)

UNFINISHED = "Thanks for opening this, @newcomer. We believe that the cause of this is [TODO: fill in the cause]."


def number_in(turn_request):
    return int(re.search(r"acme/widgets#(\d+)", turn_request.prompt.instructions)[1])


def draft(turn_request, body=WELCOME, kind="first_response", **changes):
    return attempt(turn_request, "request_action", **request(kind, body, number_in(turn_request), **changes))


def drafts(body=WELCOME, **changes):
    return lambda turn_request: str(draft(turn_request, body, **changes))


def code(answer):
    return answer["error"]["code"] if "error" in answer else "ok"


def woken(agent):
    return [number_in(each) for each in agent.requests]


def reports(world):
    return [each["text"] for each in world.call("owner", "notices", kinds=["unanswered"], limit=30)["notices"]]


def status(world):
    with world.database.read() as tx:
        unsettled = tx.execute(arrivals.select().where(arrivals.c.ended_at.is_(None))).all()
        return SimpleNamespace(repos=WatchedRepos.load(tx).repos, unsettled=len(unsettled))
