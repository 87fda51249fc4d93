from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest

from bellpull.core.clock import VirtualClock
from bellpull.core.config.loading import Config
from bellpull.core.home import Home
from bellpull.server.actions import configured_actions
from tests.support.github import github_stand_in

START = datetime(2027, 1, 13, 15, tzinfo=UTC)


class Beside:
    """GitHub's clock, which runs with a world's but may be set differently."""

    def __init__(self):
        self.ours, self.ahead = VirtualClock(START), timedelta()

    def now(self):
        return self.ours.now() + self.ahead


@pytest.fixture
def hub():
    with github_stand_in(Beside()) as stand_in:
        yield stand_in


@pytest.fixture
def watch(make_world, hub, tmp_path):
    """Starts a gateway with intake on, at the time that the one before it had reached."""
    with ExitStack() as stack:

        def make(agent, *, auto=True, strangers=None, **github):
            settings = hub.config | {"intake": True} | github
            config = Config(github=settings, actions={"github.first_response": {"auto": auto}})

            def actions(clock):
                hub.clock.ours = clock
                return stack.enter_context(configured_actions(config, clock, Home(tmp_path)))

            start = f"{hub.clock.ours.now():%Y-%m-%dT%H:%M:%S}"
            options = {"agent": agent, "strangers": strangers, "github": config.github, "actions": actions}
            return make_world(zone="UTC", start=start, **options)

        yield make
