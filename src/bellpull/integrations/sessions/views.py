"""Describes sessions to the owner."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import select

from bellpull.core.db.database import Tx
from bellpull.core.zone import owner_zone
from bellpull.decisions import store as decision_store
from bellpull.decisions.allowances import allowances
from bellpull.decisions.cards import spelled_out
from bellpull.decisions.models import Decision, DecisionState, as_text
from bellpull.decisions.tables import decisions
from bellpull.integrations.sessions import store
from bellpull.integrations.sessions.models import RuntimeSession, SessionState
from bellpull.integrations.sessions.schemas import AllowanceView, SessionView
from bellpull.integrations.sessions.tables import IS_UNENDED, sessions
from bellpull.notices import presence

LOST_LISTED_FOR = timedelta(days=1)


def current(tx: Tx, now: datetime) -> list[RuntimeSession]:
    return store.where(tx, IS_UNENDED, sessions.c.seen_at > now - LOST_LISTED_FOR)


def describe(tx: Tx, found: Sequence[RuntimeSession], now: datetime) -> list[SessionView]:
    if not found:
        return []
    zone = owner_zone(tx)
    cards = _by_session(decision_store.where(tx, decisions.c.state == DecisionState.OPEN))
    allowed = _by_session(decision_store.where(tx, decisions.c.seq.in_(select(allowances.c.decision_seq))))
    present = presence.at_desk_until(tx, {(each.source, each.session) for each in found}, now)
    views = []
    for each in found:
        key = each.source, each.session
        state, since, detail = _shown_state(each, cards[key])
        granted = [
            AllowanceView(id=card.id, description=_request(card), at=(card.decided_at or now).astimezone(zone))
            for card in allowed[key]
        ]
        views.append(
            SessionView(
                **{name: getattr(each, name) for name in ("id", "source", "session", "runtime", "project")},
                state=state,
                since=since.astimezone(zone),
                detail=detail,
                cards=[card.id for card in cards[key]],
                at_desk=key in present,
                allowances=granted,
            )
        )
    return sorted(views, key=lambda view: (list(SessionState).index(view.state), view.since))


def _shown_state(session: RuntimeSession, cards: Sequence[Decision]) -> tuple[SessionState, datetime, str | None]:
    if session.lost:
        return SessionState.LOST, session.seen_at, f"It was {session.state} when its machine last reported."
    if cards and session.state not in (SessionState.BLOCKED, SessionState.ENDED):
        return SessionState.BLOCKED, cards[0].created_at, cards[0].summary
    return session.state, session.since, session.detail


def _by_session(found: Sequence[Decision]) -> defaultdict[tuple[str, str | None], list[Decision]]:
    grouped = defaultdict(list)
    for decision in found:
        grouped[decision.source, decision.session].append(decision)
    return grouped


def _request(card: Decision) -> str:
    return spelled_out("\n".join(map(as_text, card.payload.values())))
