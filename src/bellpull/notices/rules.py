"""Finds the most specific rule matching a notice."""

from collections.abc import Sequence
from typing import NamedTuple

from bellpull.notices.models import Attention, Notice


class OwnerRule(NamedTuple):
    """A field that is None matches anything. Letter case matters only in a session, which is often an id."""

    source: str | None
    session: str | None
    kind: str | None
    attention: Attention

    @property
    def pattern(self) -> tuple[str | None, str | None, str | None]:
        return self.source and self.source.casefold(), self.session, self.kind and self.kind.casefold()

    @property
    def precedence(self) -> tuple[int, bool, bool]:
        return 3 - self.pattern.count(None), self.session is not None, self.kind is not None

    def matches(self, notice: Notice) -> bool:
        found = notice.source.casefold(), notice.session, notice.kind.casefold()
        return all(wanted in (None, value) for wanted, value in zip(self.pattern, found, strict=True))


def attention_for(notice: Notice, rules: Sequence[OwnerRule]) -> Attention | None:
    matching = [rule for rule in rules if rule.matches(notice)] if notice.ruled else []
    return max(matching, key=lambda rule: rule.precedence).attention if matching else None
