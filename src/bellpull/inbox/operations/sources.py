"""The operation that lists the sources, each with its token's role and its rules."""

from collections import defaultdict

from sqlalchemy import bindparam, select

from bellpull.core.callers import Role
from bellpull.core.db.tables import tokens
from bellpull.core.operations import Call, operation
from bellpull.core.operations.fields import Arguments
from bellpull.inbox.schemas import SourceList, SourceView
from bellpull.notices.sources import known_sources
from bellpull.notices.tables import notices, rules
from bellpull.scheduling.triggers import unreadable
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.scheduling.triggers.views import view

_LATEST = (
    select(notices.c.created_at).where(notices.c.source == bindparam("name")).order_by(notices.c.seq.desc()).limit(1)
)


class SourceOperations:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    @operation(Role.OWNER, read_only=True)
    def list_sources(self, call: Call, args: Arguments) -> SourceList:
        """List by name every source that has a token or has sent something."""
        tx, zone = call.tx, call.zone
        roles = {row.name: row.role for row in tx.execute(select(tokens.c.name, tokens.c.role))}
        named: defaultdict[str, list[int]] = defaultdict(list)
        for rule in tx.execute(
            select(rules.c.seq, rules.c.source).where(rules.c.source.is_not(None)).order_by(rules.c.seq)
        ):
            named[rule.source.casefold()].append(rule.seq)

        def source_view(name: str) -> SourceView:
            last = tx.execute(_LATEST, {"name": name}).scalar()
            its_rules = [view(call, self._scheduler, unreadable.salvage(tx, seq)) for seq in named[name.casefold()]]
            return SourceView(name=name, role=roles.get(name), last_at=last and last.astimezone(zone), rules=its_rules)

        return SourceList(sources=[*map(source_view, known_sources(tx))])
