"""Finds the rule that decides a notice's attention, and the one that decides its channel."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from bellpull.notices.models import Attention, Notice


class OwnerRule(NamedTuple):
    """A field that is None matches anything. Letter case matters only in a session, which is often an id."""

    source: str | None
    session: str | None
    kind: str | None
    attention: Attention | None
    channel: str | None = None
    until: datetime | None = None

    @property
    def pattern(self) -> tuple[str | None, str | None, str | None]:
        return self.source and self.source.casefold(), self.session, self.kind and self.kind.casefold()

    @property
    def precedence(self) -> tuple[bool, int, bool, bool]:
        return self.until is not None, 3 - self.pattern.count(None), self.session is not None, self.kind is not None

    def matches(self, notice: Notice) -> bool:
        found = notice.source.casefold(), notice.session, notice.kind.casefold()
        return all(wanted in (None, value) for wanted, value in zip(self.pattern, found, strict=True))


def attention_for(notice: Notice, rules: Sequence[OwnerRule]) -> Attention | None:
    return next((rule.attention for rule in _matching(notice, rules) if rule.attention), None)


def channel_for(notice: Notice, rules: Sequence[OwnerRule]) -> str | None:
    return next((rule.channel for rule in _matching(notice, rules) if rule.channel), None)


def _matching(notice: Notice, rules: Sequence[OwnerRule]) -> list[OwnerRule]:
    """The one that wins comes first."""
    matching = [rule for rule in rules if rule.matches(notice)] if notice.ruled else []
    return sorted(matching, key=lambda rule: rule.precedence, reverse=True)
