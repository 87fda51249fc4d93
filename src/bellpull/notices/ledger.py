"""Stores notices and routes them. Every change of status is made here, and adds an event to the notice's history."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Executable, Integer, bindparam, delete, func, insert, select, update

from bellpull.core.callers import BELLPULL
from bellpull.core.clock import SKEW
from bellpull.core.db.cleanup import delete_batch
from bellpull.core.db.database import Tx
from bellpull.core.db.prepared import PreparedWrite
from bellpull.core.loops import earliest
from bellpull.notices import repeats
from bellpull.notices.facts import FactsScope, facts_for, share_of
from bellpull.notices.models import (
    HOLDS,
    OUTBOX,
    SPEECH,
    UNSENT,
    Notice,
    NoticeClass,
    NoticeDraft,
    NoticeShape,
    NoticeStatus,
    Reason,
)
from bellpull.notices.routing import Route, route, route_in_turn
from bellpull.notices.tables import IS_UNSENT, NOTICES, amendments, events, messages, notices, recordings

_PAST_URGENT_CAP = "The hour's urgent messages were used up, so it is a normal notice."
_MUTED = "A rule has muted it since it came, so it is left for the next digest."
_REVOKED = "Its token was revoked, so it is left for the next digest."
_IN_DOUBT = "An earlier attempt may have arrived."
_REPEATED_URGENT = "The same urgent text came within the hour, so it is a normal notice."

_ROUTED_FIELDS = (
    "notice_class",
    "shape",
    "gathered",
    "passed_cap",
    "deferred_at",
    "status",
    "reason",
    "until",
    "wanted_channel",
)

_INSERT = PreparedWrite(insert(notices))
_NEWEST = select(notices.c.seq).order_by(notices.c.seq.desc()).limit(bindparam("count", type_=Integer))
_UPDATE = update(notices).where(notices.c.seq == bindparam("which"))
_ADD_EVENT = PreparedWrite(insert(events))
_DROP_RECORDING = delete(recordings).where(recordings.c.notice_seq == bindparam("which"))
_ONE = NOTICES.where(notices.c.seq == bindparam("seq"))
_DUE = NOTICES.where(notices.c.due_at <= bindparam("now"))
_NEXT_DUE = select(func.min(notices.c.due_at)).where(notices.c.due_at.is_not(None))
_OF_SOURCE = notices.c.source == bindparam("source")
_COUNT_UNSENT = select(func.count()).select_from(notices).where(_OF_SOURCE, IS_UNSENT)
_ABOUT = NOTICES.where(notices.c.subject == bindparam("subject"), IS_UNSENT)
_WAITS = notices.c.gathered | (notices.c.shape == NoticeShape.UPDATE)
_STALE = NOTICES.where(
    _OF_SOURCE, notices.c.topic == bindparam("topic"), IS_UNSENT, _WAITS, notices.c.message_id.is_(None)
)


def load(tx: Tx, query: Executable, parameters: dict[str, Any] | None = None) -> list[Notice]:
    """Run a query that was built from `NOTICES`."""
    return [Notice._make(row) for row in tx.execute(query, parameters).all()]


def get(tx: Tx, seq: int) -> Notice | None:
    return next(iter(load(tx, _ONE, {"seq": seq})), None)


def count_unsent(tx: Tx, source: str) -> int:
    return tx.execute(_COUNT_UNSENT, {"source": source}).scalar_one()  # type: ignore[no-any-return]


def accept(
    tx: Tx, draft: NoticeDraft, now: datetime, *, outage: str | None = None, remark: str | None = None
) -> Notice:
    """Store a notice and route it for the first time.

    `outage` says why no channel can take it just now, and `remark` is added to its first event.
    """
    stale = load(tx, _STALE, {"source": draft.source, "topic": draft.topic}) if draft.topic else []
    stale = [notice._replace(status=NoticeStatus.WITHDRAWN, reason=Reason.SUPERSEDED, until=None) for notice in stale]
    _write(tx, stale)
    notice, detail = unrouted(draft, now), None
    if repeats.is_repeated_urgent(tx, draft, now):
        notice, detail = notice._replace(notice_class=NoticeClass.NORMAL), _REPEATED_URGENT
    if draft.notice_class is NoticeClass.DECISION:
        reroute_due(tx, now)  # Or it would take a place that has just come free for a card that is waiting.
    chosen = route(notice, facts_for(tx, [notice], now, FactsScope.ARRIVAL))
    notice, detail = _apply_route(notice, chosen, now), _PAST_URGENT_CAP if chosen.demoted else detail
    if outage and notice.status is NoticeStatus.QUEUED:
        notice = notice._replace(gathered=True, reason=Reason.CHANNEL_FAILING)
        detail = f"{detail or ''} {outage}".strip()
    (notice,) = _store(tx, [draft], [notice], now, " ".join(filter(None, (detail, remark))) or None)
    add_event(tx, stale, now, f"The newer one is {notice.id}.")
    return notice


def accept_all(tx: Tx, drafts: Sequence[NoticeDraft], now: datetime) -> list[Notice]:
    """Like `accept`, for many notices that have no topic and no cap, and so do not affect each other."""
    fresh = [unrouted(draft, now) for draft in drafts]
    facts = facts_for(tx, fresh, now)
    return _store(tx, drafts, [_apply_route(notice, route(notice, facts), now) for notice in fresh], now, None)


def raise_alarm(tx: Tx, text: str, now: datetime, subject: str | None = None) -> Notice:
    """Tell the owner, in bellpull's own name, that something is wrong. With a `subject` it can be withdrawn."""
    alarm = NoticeDraft(source=BELLPULL, notice_class=NoticeClass.ALARM, kind="alarm", subject=subject, text=text)
    return accept(tx, alarm, now)


def _store(
    tx: Tx, drafts: Sequence[NoticeDraft], routed: Sequence[Notice], now: datetime, detail: str | None
) -> list[Notice]:
    rows = [
        vars(draft)
        | _state(notice)
        | {"created_at": now, "asked_class": draft.notice_class, "fingerprint": repeats.fingerprint(draft)}
        | {"acknowledged_by": None}
        for draft, notice in zip(drafts, routed, strict=True)
    ]
    _INSERT.run_each(tx, rows)
    # No one else is writing, so the highest numbers are these, in order.
    numbers = sorted(tx.execute(_NEWEST, {"count": len(rows)}).scalars())
    stored = [notice._replace(seq=seq) for notice, seq in zip(routed, numbers, strict=True)]
    add_event(tx, stored, now, detail)
    _hint(tx, stored)
    return stored


def reroute(
    tx: Tx, subjects: Sequence[Notice], now: datetime, scope: FactsScope = FactsScope.SENDING
) -> list[tuple[Notice, Route]]:
    """Route unsent notices again, store what changed, and return each as it now is."""
    if not subjects:
        return []
    cards = {notice.source: notice for notice in subjects if notice.notice_class is NoticeClass.DECISION}
    had = {source: share_of(tx, card, now) for source, card in cards.items()} if len(cards) > 1 else {}
    routes = route_in_turn(subjects, facts_for(tx, subjects, now, scope), had)
    routed, changed, new_events = [], [], []
    for before, chosen in zip(subjects, routes, strict=True):
        after = _apply_route(before, chosen, now)
        routed.append((after, chosen))
        if after != before:
            changed.append(after)
            if chosen.deferred:
                new_events.append(_event(after, now, _MUTED))
            elif not _is_minor_change(before, after):
                doubt = _IN_DOUBT if after.message_id and after.status not in UNSENT else None
                new_events.append(_event(after, now, _PAST_URGENT_CAP if chosen.demoted else doubt))
    _write(tx, changed)
    _ADD_EVENT.run_each(tx, new_events)
    return routed


def reroute_due(tx: Tx, now: datetime) -> None:
    reroute(tx, load(tx, _DUE, {"now": now}), now)


def reroute_all(tx: Tx, now: datetime, *conditions: ColumnElement[bool]) -> None:
    reroute(tx, load(tx, NOTICES.where(IS_UNSENT, *conditions)), now, FactsScope.AFRESH)


def defer(tx: Tx, subjects: Sequence[Notice], now: datetime, detail: str | None = None) -> None:
    """Leave unsent notices for the next digest. Cards, reminders and what may have left already stay as they are."""
    deferred = [notice.deferred(now) for notice in subjects if notice.ruled and not notice.message_id]
    facts = facts_for(tx, deferred, now)
    routed = [_apply_route(notice, route(notice, facts), now) for notice in deferred]
    _write(tx, routed)
    add_event(tx, routed, now, detail)


def defer_source(tx: Tx, source: str, now: datetime) -> None:
    """Leave the unsent notices of a revoked token for the next digest."""
    defer(tx, load(tx, NOTICES.where(_OF_SOURCE, IS_UNSENT), {"source": source}), now, _REVOKED)


def next_due(tx: Tx) -> datetime | None:
    return tx.execute(_NEXT_DUE).scalar()


def mark(
    tx: Tx,
    subjects: Sequence[Notice],
    now: datetime,
    status: NoticeStatus,
    reason: Reason | None,
    detail: str | None = None,
) -> None:
    """Record something that happened to notices other than by routing."""
    marked = [notice._replace(status=status, reason=reason, until=None) for notice in subjects]
    _write(tx, marked)
    add_event(tx, marked, now, detail)


def add_event(tx: Tx, subjects: Sequence[Notice], now: datetime, detail: str | None) -> None:
    """Add an event with its present state to each notice's history."""
    _ADD_EVENT.run_each(tx, [_event(notice, now, detail) for notice in subjects])


def unsent_about(tx: Tx, subject: str) -> list[Notice]:
    return load(tx, _ABOUT, {"subject": subject})


def withdraw(tx: Tx, subject: str, now: datetime, detail: str | None = None) -> None:
    """Withdraw the unsent notices about something that is no longer true."""
    mark(tx, unsent_about(tx, subject), now, NoticeStatus.WITHDRAWN, Reason.RESOLVED, detail)


def delete_old(tx: Tx, before: datetime, batch: int) -> int:
    return max(
        delete_batch(tx, amendments.c.subject, batch, amendments.c.at < before),
        delete_batch(tx, notices.c.seq, batch, notices.c.created_at < before, ~IS_UNSENT),
        delete_batch(tx, messages.c.id, batch, messages.c.closed_at < before),
    )


def unrouted(draft: NoticeDraft, now: datetime) -> Notice:
    shared = {name: value for name, value in vars(draft).items() if name in Notice._fields}
    return Notice(seq=0, created_at=now, **shared)


def _apply_route(notice: Notice, chosen: Route, now: datetime) -> Notice:
    notice = notice.deferred(now) if chosen.deferred else notice
    still_queued = notice.status is NoticeStatus.QUEUED and chosen.status is NoticeStatus.QUEUED
    return notice._replace(
        notice_class=NoticeClass.NORMAL if chosen.demoted else notice.notice_class,
        gathered=notice.gathered or chosen.status is NoticeStatus.HELD,
        status=chosen.status,
        # The outbox sets a queued notice's reason, and routing leaves it alone.
        reason=notice.reason if still_queued else chosen.reason,
        until=chosen.until,
        passed_cap=chosen.passed_cap,
        wanted_channel=chosen.channel,
    )


def _is_minor_change(before: Notice, after: Notice) -> bool:
    """Whether a change needs no event, as when a hold lasts a little longer behind a message in flight."""
    if after == before._replace(passed_cap=after.passed_cap, wanted_channel=after.wanted_channel):
        return True
    if before.until is None or after.until is None or before.reason is not after.reason:
        return False
    return after.reason in (Reason.HOURLY_CAP, Reason.AT_DESK) or abs(after.until - before.until) < SKEW


def _state(notice: Notice) -> dict[str, Any]:
    due_at = earliest((notice.until, notice.expires_at)) if notice.status in UNSENT else None
    return {name: getattr(notice, name) for name in _ROUTED_FIELDS} | {"due_at": due_at}


def _write(tx: Tx, changed: Sequence[Notice]) -> None:
    tx.execute_each(_UPDATE, [_state(notice) | {"which": notice.seq} for notice in changed])
    # A line of a digest is not spoken.
    tx.execute_each(_DROP_RECORDING, [{"which": notice.seq} for notice in changed if notice.deferred_at])
    _hint(tx, changed)


def _hint(tx: Tx, changed: Sequence[Notice]) -> None:
    if any(notice.status is NoticeStatus.QUEUED or notice.message_id for notice in changed):
        tx.hint(OUTBOX)
    if any(notice.until or notice.expires_at for notice in changed):
        tx.hint(HOLDS)
    if any(notice.shape is NoticeShape.VOICE for notice in changed):
        tx.hint(SPEECH)


def _event(notice: Notice, now: datetime, detail: str | None) -> dict[str, Any]:
    state = {"status": notice.status, "reason": notice.reason, "until": notice.until}
    return state | {"notice_seq": notice.seq, "at": now, "detail": detail}
