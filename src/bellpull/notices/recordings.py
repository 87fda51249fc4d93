"""Tracks a voice note until it has been sent. Its audio is an attachment, and without one it is sent as text."""

from datetime import datetime

from sqlalchemy import bindparam, delete, insert, select, update

from bellpull.core.db.database import Tx
from bellpull.core.interfaces.channel import Speech
from bellpull.notices import attachments, ledger
from bellpull.notices.models import OUTBOX, SPEECH, UNSENT, Notice
from bellpull.notices.tables import IS_UNSPOKEN, recordings

_THIS = recordings.c.notice_seq == bindparam("seq")


def goes_as_text(why: str) -> str:
    return f"It goes as text. {why}".strip()


def want(tx: Tx, notice: Notice) -> None:
    """Ask for the note to be spoken."""
    tx.execute(insert(recordings), {"notice_seq": notice.seq, "starts": 0})


def wanted(tx: Tx, notice: Notice) -> bool:
    return tx.execute(select(recordings.c.notice_seq).where(_THIS), {"seq": notice.seq}).first() is not None


def keep(tx: Tx, notice: Notice, speech: Speech, voice: str, now: datetime) -> None:
    """Store the audio. The first recording is kept, so that a resend has the same audio."""
    store = update(recordings).where(_THIS, IS_UNSPOKEN).values(seconds=speech.seconds)
    if tx.execute(store, {"seq": notice.seq}).rowcount:
        attachments.store_audio(tx, notice, speech.audio)
        minutes, seconds = divmod(speech.seconds, 60)
        _record_change(tx, notice, now, f"It was spoken by {voice}, and lasts {minutes}:{seconds:02}.")


def give_up(tx: Tx, notice: Notice, why: str, now: datetime) -> None:
    """Let a note that has not been spoken go as text."""
    if tx.execute(delete(recordings).where(_THIS, IS_UNSPOKEN), {"seq": notice.seq}).rowcount:
        _record_change(tx, notice, now, goes_as_text(why))


def speech_of(tx: Tx, notice: Notice, audio: bytes) -> Speech:
    return Speech(audio, tx.execute(select(recordings.c.seconds).where(_THIS), {"seq": notice.seq}).scalar_one())


def note_sent(tx: Tx, notice: Notice, channel: str, now: datetime, *, plays: bool) -> None:
    """Drop the audio of a note that has arrived."""
    if tx.execute(delete(recordings).where(_THIS), {"seq": notice.seq}).rowcount:
        _record_change(
            tx, notice, now, None if plays else goes_as_text(f"The channel `{channel}` takes no voice messages.")
        )


def _record_change(tx: Tx, notice: Notice, now: datetime, detail: str | None) -> None:
    present = ledger.get(tx, notice.seq)
    if detail and present and present.status in UNSENT:
        ledger.add_event(tx, [present], now, detail)
    tx.hint(OUTBOX)
    tx.hint(SPEECH)
