"""Stores a voice note's audio until the note has been sent. A note without a recording is sent as text."""

from datetime import datetime

from sqlalchemy import bindparam, delete, insert, select, update

from bellpull.core.db.database import Tx
from bellpull.core.interfaces.channel import Message, SendResult, SendStatus, Speech
from bellpull.notices import ledger
from bellpull.notices.models import OUTBOX, SPEECH, UNSENT, Notice
from bellpull.notices.tables import IS_UNSPOKEN, recordings

# How many uploads may go unanswered. A frozen message goes first, so one too large to upload would block all others.
MOST_DOUBTS = 2

_THIS = recordings.c.notice_seq == bindparam("seq")
_READY = select(recordings.c.audio, recordings.c.seconds).where(_THIS, ~IS_UNSPOKEN)
_DOUBT = update(recordings).where(_THIS).values(doubts=recordings.c.doubts + 1).returning(recordings.c.doubts)


def goes_as_text(why: str) -> str:
    return f"It goes as text. {why}".strip()


def want(tx: Tx, notice: Notice) -> None:
    """Ask for the note to be spoken."""
    tx.execute(insert(recordings), {"notice_seq": notice.seq, "starts": 0, "doubts": 0})


def wanted(tx: Tx, notice: Notice) -> bool:
    return tx.execute(select(recordings.c.notice_seq).where(_THIS), {"seq": notice.seq}).first() is not None


def keep(tx: Tx, notice: Notice, speech: Speech, voice: str, now: datetime) -> None:
    """Store the audio. The first recording is kept, so that a resend has the same audio."""
    store = update(recordings).where(_THIS, IS_UNSPOKEN).values(audio=speech.audio, seconds=speech.seconds)
    if tx.execute(store, {"seq": notice.seq}).rowcount:
        minutes, seconds = divmod(speech.seconds, 60)
        _record_change(tx, notice, now, f"It was spoken by {voice}, and lasts {minutes}:{seconds:02}.")


def give_up(tx: Tx, notice: Notice, why: str, now: datetime) -> None:
    """Let a note that has not been spoken go as text."""
    if tx.execute(delete(recordings).where(_THIS, IS_UNSPOKEN), {"seq": notice.seq}).rowcount:
        _record_change(tx, notice, now, goes_as_text(why))


def speech_of(tx: Tx, notice: Notice) -> Speech | None:
    row = tx.execute(_READY, {"seq": notice.seq}).first()
    return Speech(row.audio, row.seconds) if row else None


def note_result(tx: Tx, notice: Notice, message: Message, channel: str, result: SendResult, now: datetime) -> None:
    """Drop the audio once the whole note has arrived, or if the audio is what keeps it from arriving."""
    this, why = {"seq": notice.seq}, None
    if result.ok:
        why = None if message.speech else f"The channel `{channel}` takes no voice messages."
    elif message.speech and result.status is SendStatus.REJECTED:
        why = f"{channel}: {result.detail}."
    elif message.speech and result.status is SendStatus.UNKNOWN:
        if (tx.execute(_DOUBT, this).scalar() or 0) < MOST_DOUBTS:
            return
        why = f"{channel} did not confirm the upload, {MOST_DOUBTS} times."
    else:
        return
    if tx.execute(delete(recordings).where(_THIS), this).rowcount:
        _record_change(tx, notice, now, why and goes_as_text(why))


def _record_change(tx: Tx, notice: Notice, now: datetime, detail: str | None) -> None:
    present = ledger.get(tx, notice.seq)
    if detail and present and present.status in UNSENT:
        ledger.add_event(tx, [present], now, detail)
    tx.hint(OUTBOX)
    tx.hint(SPEECH)
