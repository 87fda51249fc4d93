"""Lists the kinds of action that `request_action` accepts, beside `confirm`, which is always there.

To add one, subclass `ExecutedKind` (`decisions/kinds.py`) in the integration that it acts on, as
`integrations/github/actions/comment.py` does, and add it to the list below. Cards, approval, retries and acting at
most once then come from `decisions`.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from bellpull.core.clock import Clock
from bellpull.core.config.github import ActionConfig
from bellpull.core.config.loading import Config
from bellpull.core.errors import Invalid
from bellpull.core.home import Home
from bellpull.decisions.kinds import ActionKind
from bellpull.server.operations import OPERATIONS

# The only kind that can be done without the owner's approval.
_AUTOMATIC = "github.first_response"


@contextmanager
def configured_actions(config: Config, clock: Clock, home: Home) -> Iterator[list[ActionKind]]:
    """The kinds that this configuration sets up. Their connections are closed on exit."""
    for name in config.actions.keys() - {_AUTOMATIC}:
        raise Invalid(f"`actions.{name}`: no such kind can be automatic.", f'Write [actions."{_AUTOMATIC}"].')
    if config.github is None:
        yield []
        return
    # Imported here, so that a server without GitHub starts sooner.
    from bellpull.integrations.github.actions.close import CloseAction
    from bellpull.integrations.github.actions.comment import CommentAction
    from bellpull.integrations.github.actions.first_response import FirstResponseAction
    from bellpull.integrations.github.actions.label import LabelAction
    from bellpull.integrations.github.actions.merge import MergeAction
    from bellpull.integrations.github.client import GitHubClient
    from bellpull.integrations.github.credentials import with_key_read

    github, operations = with_key_read(config.github, home.path), [operation.name for operation in OPERATIONS]
    with closing(GitHubClient(config.github, clock, home.path)) as client:
        yield [
            FirstResponseAction(client, github, operations, config.actions.get(_AUTOMATIC, ActionConfig())),
            CommentAction(client, github, operations),
            CloseAction(client, github, operations),
            LabelAction(client, github, operations),
            MergeAction(client, github, operations),
        ]
