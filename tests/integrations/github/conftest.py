from contextlib import ExitStack

import pytest

from bellpull.core.config.loading import Config
from bellpull.core.home import Home
from bellpull.server.actions import configured_actions
from tests.support.github import github_stand_in


@pytest.fixture
def hub():
    """GitHub, with a newcomer's issues 1 to 3."""
    with github_stand_in() as stand_in:
        for number in (1, 2, 3):
            stand_in.add_issue(number)
        yield stand_in


@pytest.fixture
def connect(make_world, hub, tmp_path):
    """Builds a gateway that acts on `hub`, with these settings for first responses."""
    with ExitStack() as stack:

        def make(*channels, github=None, **autonomy):
            config = Config(github=hub.config | (github or {}), actions={"github.first_response": autonomy})
            return make_world(
                *channels, actions=lambda clock: stack.enter_context(configured_actions(config, clock, Home(tmp_path)))
            )

        yield make
