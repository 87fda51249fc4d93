"""The kinds of action that the configuration makes available."""

from collections.abc import Iterator
from contextlib import contextmanager

from bellpull.app.features.listing import CLASSES
from bellpull.base.clock import Clock
from bellpull.base.config import Config
from bellpull.base.errors import Invalid
from bellpull.base.home import Home
from bellpull.base.sections.github import ActionConfig
from bellpull.core.operations import declared
from bellpull.decisions.kinds import ActionKind

_AUTOMATIC = "github.first_response"


@contextmanager
def configured_actions(config: Config, clock: Clock, home: Home) -> Iterator[list[ActionKind]]:
    for name in config.actions.keys() - {_AUTOMATIC}:
        raise Invalid(f"`actions.{name}`: no such kind can be automatic.", f'Write [actions."{_AUTOMATIC}"].')
    if config.github is None:
        yield []
        return
    # Imported here, so that a server without GitHub does not pay for it.
    from bellpull.github.client import GitHubClient
    from bellpull.github.close import Close
    from bellpull.github.comment import Comment
    from bellpull.github.credentials import with_key_read
    from bellpull.github.first_response import FirstResponse

    github = with_key_read(config.github, home.path)
    operations = [operation.name for feature in CLASSES for operation in declared(feature)]
    client = GitHubClient(config.github, clock, home.path)
    try:
        autonomy = config.actions.get(_AUTOMATIC, ActionConfig())
        yield [
            FirstResponse(client, github, operations, autonomy),
            Comment(client, github, operations),
            Close(client, github, operations),
        ]
    finally:
        client.shut()
