"""The kinds of action that the configuration makes available."""

from collections.abc import Iterator
from contextlib import contextmanager

from bellpull.core.clock import Clock
from bellpull.core.config.github import ActionConfig
from bellpull.core.config.loading import Config
from bellpull.core.errors import Invalid
from bellpull.core.home import Home
from bellpull.core.operations import declared
from bellpull.decisions.kinds import ActionKind
from bellpull.server.operations import CLASSES

_AUTOMATIC = "github.first_response"


@contextmanager
def configured_actions(config: Config, clock: Clock, home: Home) -> Iterator[list[ActionKind]]:
    for name in config.actions.keys() - {_AUTOMATIC}:
        raise Invalid(f"`actions.{name}`: no such kind can be automatic.", f'Write [actions."{_AUTOMATIC}"].')
    if config.github is None:
        yield []
        return
    # Imported here, so that a server without GitHub does not pay for it.
    from bellpull.integrations.github.actions.close import CloseAction
    from bellpull.integrations.github.actions.comment import CommentAction
    from bellpull.integrations.github.actions.first_response import FirstResponseAction
    from bellpull.integrations.github.client import GitHubClient
    from bellpull.integrations.github.credentials import with_key_read

    github = with_key_read(config.github, home.path)
    operations = [operation.name for feature in CLASSES for operation in declared(feature)]
    client = GitHubClient(config.github, clock, home.path)
    try:
        autonomy = config.actions.get(_AUTOMATIC, ActionConfig())
        yield [
            FirstResponseAction(client, github, operations, autonomy),
            CommentAction(client, github, operations),
            CloseAction(client, github, operations),
        ]
    finally:
        client.shut()
