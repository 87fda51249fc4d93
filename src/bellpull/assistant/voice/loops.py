"""The loop that turns voice notes into audio shortly before they are sent, taking sources in turn."""

import logging
from collections import Counter
from datetime import datetime
from functools import partial
from typing import Any

from sqlalchemy import Row, delete, func, select, update

from bellpull.agent.turns.loops import Spawn
from bellpull.assistant.voice import speech
from bellpull.assistant.voice.engine import SpeechEngine, VoiceScript
from bellpull.core import failures
from bellpull.core.clock import Clock
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.leases import Leases
from bellpull.core.errors import BellpullError, unexpected
from bellpull.core.interfaces.channel import Speech
from bellpull.core.loops import Loop, earliest
from bellpull.notices import ledger, recordings
from bellpull.notices.card_cap import CAP_WINDOW
from bellpull.notices.facts import message_times
from bellpull.notices.models import SPEECH, UNSENT, Notice, NoticeClass, Reason
from bellpull.notices.tables import IS_QUEUED, IS_UNSENT, IS_UNSPOKEN, notices
from bellpull.notices.tables import recordings as table

log = logging.getLogger(__name__)

# Longer notes have a lane of their own, so that a short one never waits for them.
SHORT_CHARACTERS = 1_000
# At most this many spoken notes of one source wait for a channel that is down. The rest are spoken later.
MOST_WAITING = 6
# A note whose speaking was interrupted this often goes as text, since it may be what crashes bellpull.
MOST_STARTS = 2

_NOTICE = notices.c.seq == table.c.notice_seq
_STATUS = select(notices.c.status).where(_NOTICE).scalar_subquery()
# Ready to be sent, or waiting only for a place under the hourly cap.
_IS_READY = IS_QUEUED | (IS_UNSENT & (notices.c.reason == Reason.HOURLY_CAP))
_NOTES = (
    select(
        *notices.c["seq", "source"],
        table.c.starts,
        IS_QUEUED.label("queued"),
        IS_UNSPOKEN.label("unspoken"),
        (func.length(notices.c.text) > SHORT_CHARACTERS).label("long"),
    )
    .join_from(table, notices, _NOTICE)
    .where(_IS_READY)
    .order_by(notices.c.seq)
)
_ANY_WORK = select(table.c.notice_seq).join(notices, _NOTICE).where((IS_UNSPOKEN & _IS_READY) | ~IS_UNSENT).limit(1)


def _notes_to_speak(tx: Tx, now: datetime) -> list[Row[Any]]:
    """The notes to speak next, beginning with the source that had the fewest messages in the last hour.

    The sender skips a note without audio. So while the cap is full, each source's first note is spoken in advance;
    otherwise every place would go to the source whose audio was ready.
    """
    notes = tx.execute(_NOTES).all()
    ready = Counter(note.source for note in notes if not note.unspoken)
    firsts = {note.source: note.seq for note in reversed(notes)}
    due = [
        note
        for note in notes
        if note.unspoken and (ready[note.source] < MOST_WAITING if note.queued else note.seq == firsts[note.source])
    ]
    backlog = Counter(note.source for note in due)
    had = {
        source: ready[source] + len(message_times(tx, source, NoticeClass.NORMAL, now - CAP_WINDOW, now))
        for source in backlog
    }
    # A source with a backlog also waits while another's long note is spoken, or it would fill the cap meanwhile.
    least = min(had.values(), default=0)
    allowed = (note for note in due if backlog[note.source] == 1 or had[note.source] == least)
    return sorted(allowed, key=lambda note: had[note.source])


class Speaker(Loop):
    """Never waits for Piper. The senders skip a note until it has audio or has fallen back to text."""

    name = "speaker"
    follows = SPEECH

    def __init__(self, engine: SpeechEngine, database: Database, clock: Clock, leases: Leases, spawn: Spawn) -> None:
        self._engine = engine
        self._database = database
        self._clock = clock
        self._leases = leases
        self._spawn = spawn
        # The lanes that are in use, each named by whether it is the long one.
        self._busy: set[bool] = set()

    def step(self, now: datetime) -> datetime | None:
        with self._database.read() as tx:
            if not tx.execute(_ANY_WORK).first():
                return None
        with self._database.write() as tx:
            tx.execute(delete(table).where(_STATUS.not_in(UNSENT)))
            taken = self._leases.held_by_other_processes(tx, now)
            free = (row for row in _notes_to_speak(tx, now) if _lease(row.seq) not in taken)
            row = next((row for row in free if row.long not in self._busy), None)
            if row is None:
                return earliest(taken.values())
            claimed = self._claim(tx, row.seq, row.starts, now)
        if claimed:
            self._busy.add(row.long)
            try:
                self._spawn(partial(self._speak_and_store, *claimed, row.long))
            except RuntimeError:  # No thread could be started.
                self._busy.discard(row.long)
                raise
        return now

    def _claim(self, tx: Tx, seq: int, starts: int, now: datetime) -> tuple[Notice, VoiceScript] | None:
        notice = ledger.get(tx, seq)
        if notice is None:
            return None
        ((routed, _),) = ledger.reroute(tx, [notice], now)
        if (routed.status, routed.reason) != (notice.status, notice.reason) or not recordings.wanted(tx, notice):
            return None  # Its state has changed, so the next step decides again.
        cut_off = f"bellpull stopped while speaking it, {MOST_STARTS} times."
        script = cut_off if starts >= MOST_STARTS else self._engine.script(tx, notice, now)
        if isinstance(script, str):
            self._leases.release(tx, _lease(seq))
            recordings.give_up(tx, notice, script, now)
            return None
        tx.execute(update(table).where(table.c.notice_seq == seq).values(starts=starts + 1))
        self._leases.take(tx, _lease(seq), now)
        return notice, script

    def _speak_and_store(self, notice: Notice, script: VoiceScript, lane: bool) -> None:
        result = _try_speaking(notice, script)
        released = False
        try:
            with self._database.write() as tx:
                if isinstance(result, str):
                    recordings.give_up(tx, notice, result, self._clock.now())
                else:
                    recordings.keep(tx, notice, result, script.voice.name, self._clock.now())
                self._leases.release(tx, _lease(notice.seq))
                # Before the commit, whose hint starts the step that must find the lane free.
                self._busy.discard(lane)
                released = True
                tx.hint(SPEECH)
        except Exception:
            failures.record("voice")
            log.exception("The speech of %s could not be stored", notice.id)
            if not released:
                self._busy.discard(lane)


def _try_speaking(notice: Notice, script: VoiceScript) -> Speech | str:
    """The audio, or the reason why the note goes as text."""
    try:
        return speech.speak(*script)
    except Exception as fault:
        error = fault if isinstance(fault, BellpullError) else unexpected()
        failures.record("voice")
        log.warning("%s goes as text. %s", notice.id, error, exc_info=error is not fault)
        return error.message


def _lease(seq: int) -> str:
    return f"speech {seq}"
