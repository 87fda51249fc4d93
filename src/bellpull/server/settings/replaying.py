"""Plays the owner's own notices again, through the real routing and outbox, on a throwaway database."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import URL, Row, Table, insert, select

from bellpull.channels.recording import RecordingChannel
from bellpull.core.clock import VirtualClock
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.leases import Leases
from bellpull.core.db.tables import metadata
from bellpull.core.stepping import Stepper
from bellpull.core.zone import ZoneChoice, owner_zone
from bellpull.notices import ledger, pause_history
from bellpull.notices.active_channels import Channels
from bellpull.notices.cards import close_card
from bellpull.notices.loops.holds import HoldReleaser
from bellpull.notices.loops.sender import ChannelSender
from bellpull.notices.models import UNSENT, Notice, NoticeDraft, NoticeShape, NoticeStatus, Reason
from bellpull.notices.pacing import Pacing, Season, Snooze
from bellpull.notices.presence import LatestDeskPeriod, desk_periods
from bellpull.notices.tables import LAST_EVENT_AT, notices, replies, rules

TimedEvent = tuple[datetime, Callable[[Tx, datetime], object]]


class ReplayOutcome(NamedTuple):
    seq: int
    created_at: datetime
    status: NoticeStatus
    sent_at: datetime | None
    message_id: str | None


@dataclass(frozen=True)
class ReplayHistory:
    start: datetime
    end: datetime
    zone: str
    # Oldest first.
    notices: Sequence[Row[Any]]
    pauses: Sequence[pause_history.PastPause]
    rules: Sequence[dict[str, Any]]
    desk_periods: Sequence[dict[str, Any]]
    replies: Sequence[dict[str, Any]]

    @property
    def outcomes(self) -> list[ReplayOutcome]:
        return [ReplayOutcome(*(getattr(row, name) for name in ReplayOutcome._fields)) for row in self.notices]


def read_history(tx: Tx, start: datetime, end: datetime, most: int) -> ReplayHistory:
    """If there are more than `most` notices, the history starts later."""
    query = select(notices, LAST_EVENT_AT.label("ended_at")).where(notices.c.created_at.between(start, end))
    query = query.where(notices.c.shape != NoticeShape.UPDATE)  # An edit interrupts nobody.
    rows = tx.execute(query.order_by(notices.c.created_at.desc(), notices.c.seq.desc()).limit(most + 1)).all()
    start = rows[most - 1].created_at if len(rows) > most else start
    in_force = [row._asdict() for row in tx.execute(select(rules).where(rules.c.in_force))]
    at_desk = [row._asdict() for row in tx.execute(select(desk_periods))]
    answers = [row._asdict() for row in tx.execute(select(replies).where(replies.c.at >= start))]
    pauses = pause_history.since(tx, start)
    return ReplayHistory(start, end, owner_zone(tx).key, rows[:most][::-1], pauses, in_force, at_desk, answers)


def rerun(history: ReplayHistory, pacing: Pacing) -> list[ReplayOutcome]:
    """What would have become of each notice, in the same order and under the same numbers."""
    channel = RecordingChannel("replay")
    channels, stepper = Channels([], channel), Stepper(VirtualClock(history.start))
    numbers: dict[int, int] = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Database(URL.create("sqlite", database=str(Path(folder, "replay.db"))), durable=False)) as database,
    ):
        with database.write() as tx:
            metadata.create_all(tx.connection)
            ZoneChoice.load(tx).change(tx, name=history.zone)
            Pacing.load(tx).change(tx, **dict(pacing) | {"snooze": None})
            tx.execute_each(insert(rules), [rule for rule in history.rules if not rule["until"]])
            tx.execute_each(insert(desk_periods), history.desk_periods)
            LatestDeskPeriod.load(tx).change(
                tx, ends=max((each["ended"] for each in history.desk_periods), default=None)
            )
        stepper.drive(
            [HoldReleaser(channels, database), ChannelSender(channel, channels, database, Leases(database))], database
        )
        reminder_times = {row.created_at for row in history.notices if row.shape is NoticeShape.RING}
        for at, apply in sorted(_events(history, numbers), key=lambda each: each[0]):
            if at <= history.end:
                if at not in reminder_times:
                    stepper.advance(max(at, history.start))
                elif at > stepper.clock.now():
                    # Reminders that were due together were stored together, before anything else could leave.
                    stepper.advance(at - timedelta.resolution)
                    stepper.clock.set(at)
                with database.write() as tx:
                    apply(tx, stepper.clock.now())
        stepper.advance(history.end)
        with database.read() as tx:
            found = {row.seq: ReplayOutcome._make(row) for row in tx.execute(select(*notices.c[ReplayOutcome._fields]))}
    return [found[numbers[row.seq]]._replace(seq=row.seq) for row in history.notices]


def _events(history: ReplayHistory, numbers: dict[int, int]) -> list[TimedEvent]:
    """Everything that happened in the history. `numbers` is filled with each notice's number in the replay."""

    def arrive(row: Row[Any], tx: Tx, now: datetime) -> None:
        stored: dict[str, Any] = {each.name: getattr(row, each.name) for each in fields(NoticeDraft)}
        # Nothing is spoken here, and a voice note is otherwise routed as a job's output is.
        stored |= {
            "notice_class": row.asked_class,
            "shape": NoticeShape.OUTPUT if row.shape is NoticeShape.VOICE else row.shape,
        }
        numbers[row.seq] = ledger.accept(tx, NoticeDraft(**stored), now).seq

    def unsent(row: Row[Any], tx: Tx) -> list[Notice]:
        notice = ledger.get(tx, numbers[row.seq])
        return [notice] if notice and notice.status in UNSENT else []

    def withdraw(row: Row[Any], tx: Tx, now: datetime) -> None:
        ledger.mark(tx, unsent(row, tx), now, NoticeStatus.WITHDRAWN, Reason.RESOLVED)

    def defer(row: Row[Any], tx: Tx, now: datetime) -> None:
        ledger.defer(tx, unsent(row, tx), now)

    def settle(row: Row[Any], tx: Tx, now: datetime) -> None:
        close_card(tx, row.subject, now, None, answered=row.answered)

    events: list[TimedEvent] = []
    for pause in history.pauses:
        events.append((pause.began, partial(_set_pause, pause, True)))
        if pause.ended:
            events.append((pause.ended, partial(_set_pause, pause, False)))
    for rule in history.rules:
        if rule["until"] and rule["until"] > history.start:
            events += [(rule["since"], partial(_add_row, rules, rule)), (rule["until"], ledger.reroute_all)]
    for row in history.notices:
        events.append((row.created_at, partial(arrive, row)))
        if row.deferred_at:
            events.append((max(row.deferred_at, row.created_at), partial(defer, row)))
        if row.settled_at:
            events.append((max(row.settled_at, row.created_at), partial(settle, row)))
        elif row.reason in (Reason.RESOLVED, Reason.ACKNOWLEDGED):
            events.append((max(row.ended_at, row.created_at), partial(withdraw, row)))
    return events + [(reply["at"], partial(_add_row, replies, reply)) for reply in history.replies]


def _add_row(table: Table, row: dict[str, Any], tx: Tx, now: datetime) -> None:
    tx.execute(insert(table), row)
    ledger.reroute_all(tx, now)


def _set_pause(pause: pause_history.PastPause, on: bool, tx: Tx, now: datetime) -> None:
    if pause.kind == "season":
        Season.load(tx).change(tx, since=pause.began if on else None)
    else:
        Pacing.load(tx).change(tx, snooze=Snooze(began=pause.began, until=pause.ended) if on and pause.ended else None)
    ledger.reroute_all(tx, now)
