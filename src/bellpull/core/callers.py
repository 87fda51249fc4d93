"""Identifies who makes a call. What a caller may do follows from this, never from the call's arguments."""

from dataclasses import dataclass, replace
from enum import StrEnum

# The source of bellpull's own notices. No token can take this name.
BELLPULL = "bellpull"
# The sources of the two credentials that the server leaves in its home.
LOCAL_OWNER = "command line"
LOCAL_WORKER = "local agent"
# The source of what the owner does on the page. In a chat it is `owner@TYPE`. A token's name cannot hold an @.
PAGE_OWNER = "owner@page"


def is_owners_source(source: str) -> bool:
    return source == LOCAL_OWNER or source.startswith("owner@")


class Role(StrEnum):
    """From `member` on, each role includes the earlier ones. A `sender` may only `notify_user` and `check_in`."""

    SENDER = "sender"
    MEMBER = "member"
    WORKER = "worker"
    ROUTINE = "routine"
    ASSISTANT = "assistant"
    OWNER = "owner"

    def covers(self, other: "Role") -> bool:
        return _RANKS[self] >= _RANKS[other]


_RANKS = {role: rank for rank, role in enumerate(Role)}
_SENDERS_OPERATIONS = frozenset({"notify_user", "check_in"})


@dataclass(frozen=True)
class Grant:
    """The limits and rights that a turn's token has in addition to its role."""

    turn: int
    # The only target on which it may request an action.
    target: str | None = None
    # The only operations that it may call, where it has fewer than its role.
    only: frozenset[str] | None = None
    # Its notices are a job's output, so they are sent in full and never as lines of a digest.
    reports: bool = False
    passes_quiet: bool = False
    # Its agent is a plain model, with no shell.
    plain: bool = False


@dataclass(frozen=True)
class Caller:
    role: Role
    source: str
    surface: str
    grant: Grant | None = None
    # The chat that the call came from, where any later reply goes.
    conversation: str | None = None

    def may(self, operation: str, least: Role) -> bool:
        if self.role is Role.SENDER:
            return operation in _SENDERS_OPERATIONS
        only = self.grant.only if self.grant else None
        return self.role.covers(least) and (only is None or operation in only)

    @property
    def is_owner(self) -> bool:
        return self.role is Role.OWNER

    @property
    def may_read_strangers(self) -> bool:
        """Only the owner and a plain model may, since any other token's holder may have a shell."""
        return self.is_owner or (self.grant is not None and self.grant.plain)

    def as_agent(self) -> "Caller":
        """The same caller with at most an assistant's role, for surfaces that only a model uses."""
        return replace(self, role=Role.ASSISTANT) if self.is_owner else self
