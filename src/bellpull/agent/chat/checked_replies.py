"""Checks a reply against the records before anyone reads it, and sends it with the turn's receipts."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Row, select

from bellpull.agent.chat.false_claims import FALSE_CLAIM, WRITING, ClaimFinding, ReplyFacts, judge, what_is_stored
from bellpull.agent.chat.history import HISTORY_TURNS, exchanges
from bellpull.agent.turns import queue
from bellpull.agent.turns.kinds import Replies, as_data
from bellpull.agent.turns.models import OWNER_SAID, WITHHELD_REPLY, Turn, TurnEffect, without_outcome_marks
from bellpull.agent.turns.tables import turns
from bellpull.core.callers import Role
from bellpull.core.db.database import Tx
from bellpull.core.db.tables import audit
from bellpull.core.zone import owner_zone

CORRECTION = "correction"

_OBJECTION = """\
(This is from bellpull. Your last reply was not sent: it claims a change that the outcomes above do not show. If that \
change was asked for, call the tool now; a call that is written as text does nothing. Repeat nothing that you have \
already done. Then write your whole reply again, in the same language, and claim only what was \
stored.)"""
_NOT_SHOWN = "The agent's reply did not match the records, so it is not shown. Ask again for what is missing."
_LATEST_CALLS = select(audit).order_by(audit.c.seq.desc()).limit(200)


@dataclass(frozen=True)
class CheckedReplies:
    replies: Replies
    for_owner: bool
    has_shell: bool

    def objection(self, tx: Tx, turn: Turn, reply: str, now: datetime) -> str | None:
        """What to tell an agent whose reply makes a false claim, if it is safe to let it try again."""
        effects = queue.effects_of(tx, turn)
        # A second try could create the same thing again, or repeat what was done through a shell and left no record.
        if self.has_shell or any(effect.created_id for effect in effects):
            return None
        if self._judge(tx, turn, reply, now) is not ClaimFinding.FALSE:
            return None
        outcomes = [effect.sentence for effect in effects] or ["Nothing was changed."]
        return f"{as_data('real outcomes of your last reply', outcomes)}\n\n{_OBJECTION}"

    def send(self, tx: Tx, turn: Turn, written: str, now: datetime) -> None:
        """A false reply is taken out of the turn, so that no surface shows it and no later prompt repeats it."""
        reply, finding = without_outcome_marks(written), self._judge(tx, turn, written, now)
        stored = what_is_stored(reply, queue.effects_of(tx, turn))
        if finding is ClaimFinding.DOUBTFUL:
            queue.add_effect(tx, turn.seq, TurnEffect(CORRECTION, False, stored))
        elif finding is ClaimFinding.FALSE:
            where = f" `bellpull explain {turn.id}` has its words." if self.for_owner else ""
            queue.add_effect(tx, turn.seq, TurnEffect(FALSE_CLAIM, False, f"{stored} {_NOT_SHOWN}{where}"))
            turn, reply = queue.change(tx, turn, details=turn.details | {WITHHELD_REPLY: reply}), ""
        queue.change(tx, turn, reply=reply or None)
        self.replies.send(tx, turn, reply, now, queue.effects_of(tx, turn))

    def send_none(self, tx: Tx, turn: Turn, why: str, now: datetime) -> None:
        queue.change(tx, turn, reply=None)
        queue.add_effect(tx, turn.seq, TurnEffect(CORRECTION, False, why))
        self.replies.send(tx, turn, "", now, queue.effects_of(tx, turn))

    def _judge(self, tx: Tx, turn: Turn, reply: str, now: datetime) -> ClaimFinding:
        latest, since = tx.execute(_LATEST_CALLS).all(), turn.asked_at or now
        calls = [row for row in latest if row.outcome == "ok" and row.at >= since]
        # A runtime behind a chat endpoint calls with a token of its own, so its changes are not among the effects.
        by_runtime = [row for row in calls if self.has_shell and row.role == Role.ASSISTANT and "@" not in row.source]
        if any(map(_writes, by_runtime)):
            return ClaimFinding.NONE
        earlier = exchanges(tx, turn.conversation or "", HISTORY_TURNS, turns.c.seq < turn.seq)
        is_follow_up = "follow_up" in turn.details
        asked = turn.details.get(OWNER_SAID, "") if is_follow_up else turn.text
        facts = ReplyFacts(
            now.astimezone(owner_zone(tx)),
            asked=asked if self.for_owner else "",
            effects=queue.effects_of(tx, turn),
            earlier=[effect for each in earlier for effect in queue.effects_of(tx, each)],
            has_read=bool(by_runtime) or any(row.source == turn.source and not _writes(row) for row in calls),
            has_shell=self.has_shell,
            is_follow_up=is_follow_up,
        )
        return judge(reply, facts)


def _writes(audited: Row[Any]) -> bool:
    return audited.operation in WRITING and audited.arguments != "{}"
