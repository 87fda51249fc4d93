"""The arguments and results of the jobs operations."""

from bellpull.core.operations.fields import Created, Creating, Label, Text
from bellpull.scheduling.triggers.schemas import TriggerView


class JobArguments(Creating):
    prompt: Text
    """What the agent is to do at each run. It will not see this conversation, so say everything that it needs."""
    when: Label
    """The time or series in the owner's own words. Details: it may run every 15 minutes at most."""


class NewJob(TriggerView, Created):
    assumed: list[str]
    """Each choice that was made in reading `when`. Tell the owner."""
    sentence: str
