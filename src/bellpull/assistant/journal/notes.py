"""The turn in which the agent writes a note beneath a journal entry."""

from datetime import datetime, timedelta

from sqlalchemy import update

from bellpull.agent.chat.false_claims import without_claims
from bellpull.agent.turns import queue
from bellpull.agent.turns.kinds import Prompt, Replies, TurnEnding, TurnKind, TurnPlan, as_data
from bellpull.agent.turns.models import Turn, TurnFailure
from bellpull.agent.turns.tables import turns
from bellpull.assistant.journal import store
from bellpull.assistant.journal.days import format_day
from bellpull.assistant.journal.store import JournalEntry
from bellpull.core.callers import BELLPULL, Role
from bellpull.core.db.database import Database, Tx
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft

# The wait before each retry. After the last, only the owner can ask for another.
RETRY_WAITS = tuple(timedelta(minutes=minutes) for minutes in (1, 5, 30, 120, 360, 1440))
# A chat reply ignores quiet hours, so the note is sent as one only this soon after it was asked for.
CHAT_REPLY_WITHIN = timedelta(minutes=30)

_INSTRUCTIONS = (
    "The owner has written in their journal. Write your own short note to stand beneath the entry: what you noticed, "
    "a thought of yours, or one question. Use the entry's language, and a paragraph or two at most. Do not summarise, "
    "grade or set tasks, and never remark on how often they write. You may use `recall` for earlier entries, which "
    "are tagged `reflections`. Your whole reply is the note."
)


class JournalNoteTurn(TurnKind):
    name = "reflection_note"
    lane = "journal"
    prompted = True
    tools = frozenset({"recall"})

    def __init__(self, database: Database, replies: Replies) -> None:
        self._database = database
        self._replies = replies

    def plan(self, turn: Turn, now: datetime) -> TurnPlan:
        with self._database.read() as tx:
            entry = store.get(tx, turn.subject or "")
        if entry is None:
            return TurnPlan()
        written = {"date": format_day(entry.day), "reading": entry.reading, "text": entry.text}
        return TurnPlan(Prompt(_INSTRUCTIONS, f"{turn.text}\n{as_data('entry', written)}"))

    def conclude(self, tx: Tx, turn: Turn, ending: TurnEnding, now: datetime) -> str | None:
        entry = store.get(tx, turn.subject or "")
        if entry is None:
            return None
        still_waiting = now - datetime.fromisoformat(turn.details["asked_at"]) < CHAT_REPLY_WITHIN
        if not ending.failure and (note := without_claims(ending.reply or "")):
            store.change(tx, entry, now, note=note, note_failure=None)
            if still_waiting:
                self._replies.send(tx, turn, note, now)
            elif turn.conversation:
                text = f"The note on your entry of {format_day(entry.day)} is in the journal now."
                draft = NoticeDraft(
                    source=BELLPULL, notice_class=NoticeClass.NORMAL, kind="journal", text=text, subject=entry.id
                )
                ledger.accept(tx, draft, now)
            return f"Wrote the note on {entry.id}."
        cause = ending.cause or "the agent's reply was empty"
        store.change(tx, entry, now, note_failure=cause)
        if ending.failure is TurnFailure.NO_AGENT or turn.attempt > len(RETRY_WAITS):
            return f"The note on {entry.id} is not tried again."
        queue.retry(tx, turn, now, now + RETRY_WAITS[turn.attempt - 1])
        if still_waiting and turn.attempt == 1:
            self._replies.send(tx, turn, "Your entry is saved. The note on it failed, and will be tried again.", now)
        return f"The note on {entry.id} will be tried again."


def request(tx: Tx, entry: JournalEntry, conversation: str | None, now: datetime) -> None:
    """Queue a note, in place of any that is under way. The turn holds only the entry's id, and reads it later."""
    queue.cancel(tx, entry.id, now, "The note was started afresh.")
    text = f"Write your note on the journal entry {entry.id}."
    turn = Turn(JournalNoteTurn.name, Role.ROUTINE, store.AGENT, text, entry.id, conversation=conversation)
    queue.enqueue(tx, turn._replace(details={"asked_at": now.isoformat()}), now)


def erase(tx: Tx, entry: JournalEntry, now: datetime) -> None:
    """Cancel the note on a deleted entry, and remove its text from the record of turns."""
    queue.cancel(tx, entry.id, now, "The entry was deleted.")
    tx.execute(update(turns).where(turns.c.subject == entry.id), {"reply": None})
    ledger.withdraw(tx, entry.id, now, "The entry was deleted.")
