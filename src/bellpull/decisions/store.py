"""Reads decisions and changes their state. A change commits together with its history, card and follow-up."""

from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Executable, Select, func, insert, select, update

from bellpull.core.db.cleanup import delete_batch
from bellpull.core.db.database import Tx
from bellpull.core.errors import Invalid
from bellpull.core.ids import number_of
from bellpull.decisions import follow_ups
from bellpull.decisions.models import DECISIONS, TRANSITIONS, Decision, DecisionState
from bellpull.decisions.tables import DECISION_ROWS, decisions, transitions
from bellpull.decisions.wording import HistoryLine, as_line
from bellpull.notices import deliveries, ledger
from bellpull.notices.cards import close_card

UNDER_WAY = (DecisionState.OPEN, DecisionState.APPROVED, DecisionState.EXECUTING)


def load(tx: Tx, query: Executable) -> list[Decision]:
    """Run a query that was built from `DECISION_ROWS`."""
    return [Decision._make(row) for row in tx.execute(query).all()]


def where(tx: Tx, *conditions: ColumnElement[bool]) -> list[Decision]:
    return load(tx, DECISION_ROWS.where(*conditions).order_by(decisions.c.seq))


def first(tx: Tx, query: Executable) -> Decision | None:
    return next(iter(load(tx, query)), None)


def older_than(public_id: str | None) -> list[ColumnElement[bool]]:
    """The condition for the page of decisions that follows this id. Without an id there is none."""
    if public_id is None:
        return []
    if (seq := number_of(public_id, "d")) is None:
        raise Invalid("`before` is not a decision's id.", "Pass the last id of the previous page, such as d3.")
    return [decisions.c.seq < seq]


def find(tx: Tx, public_id: str) -> Decision | None:
    return first(tx, DECISION_ROWS.where(decisions.c.seq == (number_of(public_id, "d") or 0)))


def create(tx: Tx, decision: Decision, sentence: str | HistoryLine) -> Decision:
    row = decision._asdict()
    del row["seq"]
    created = decision._replace(seq=tx.execute(insert(decisions).returning(decisions.c.seq), row).scalar_one())
    add_history(tx, created, created.created_at, sentence)
    return created


def change(tx: Tx, decision: Decision, **fields: Any) -> Decision:
    """Update fields of a decision that was read in this transaction."""
    this = decisions.c.seq == decision.seq, decisions.c.state == decision.state
    if not tx.execute(update(decisions).where(*this), fields).rowcount:
        raise RuntimeError(f"{decision.id} is no longer {decision.state}")
    return decision._replace(**fields)


def move(
    tx: Tx, decision: Decision, state: DecisionState, now: datetime, sentence: str | HistoryLine, **fields: Any
) -> Decision:
    """Change a decision's state. `sentence` is added to its history, and to its card if that was sent."""
    if state not in TRANSITIONS.get(decision.state, ()):
        raise RuntimeError(f"{decision.id} cannot go from {decision.state} to {state}")
    usual = {"due_at": None, "ended_at": None if state in UNDER_WAY else now}
    moved = change(tx, decision, state=state, **usual | fields)
    line = as_line(sentence)
    add_history(tx, moved, now, line)
    if decision.state is DecisionState.OPEN:
        answered = state not in (DecisionState.LAPSED, DecisionState.EXPIRED)
        expired = moved.summary if state is DecisionState.EXPIRED else None
        close_card(tx, moved.id, now, line.for_agents, answered=answered, expired=expired)
    else:
        ledger.withdraw(tx, moved.id, now, line.for_agents)
    if moved.carded and state not in (DecisionState.OPEN, DecisionState.EXECUTING):
        deliveries.amend(tx, moved.id, line.for_owner, now)
    if moved.ended_at:
        follow_ups.start(tx, moved, now)
    return moved


def lapse(tx: Tx, decision: Decision, now: datetime, why: str, **fields: Any) -> Decision:
    return move(tx, decision, DecisionState.LAPSED, now, f"Lapsed: {why}.", result={"reason": why}, **fields)


def fail(tx: Tx, decision: Decision, now: datetime, why: str) -> Decision:
    result = decision.progress | {"reason": why}
    return move(tx, decision, DecisionState.FAILED, now, f"Failed: {why}.", result=result, verify_until=None)


def add_history(tx: Tx, decision: Decision, now: datetime, sentence: str | HistoryLine) -> None:
    for_agents, for_owner = as_line(sentence)
    row = {"decision_seq": decision.seq, "at": now, "state": decision.state, "sentence": for_agents}
    tx.execute(insert(transitions), row | {"owner_sentence": None if for_owner == for_agents else for_owner})
    tx.hint(DECISIONS)


def history(decision: Decision, *, for_owner: bool) -> Select[Any]:
    sentence = (
        func.coalesce(transitions.c.owner_sentence, transitions.c.sentence) if for_owner else transitions.c.sentence
    )
    return select(sentence.label("sentence"), *transitions.c["at", "state"]).where(
        transitions.c.decision_seq == decision.seq
    )


def latest_sentence(tx: Tx, decision: Decision, *, for_owner: bool = False) -> str:
    lines = history(decision, for_owner=for_owner)
    return str(tx.execute(lines.order_by(transitions.c.seq.desc()).limit(1)).scalar_one())


def delete_ended(tx: Tx, before: datetime, batch: int) -> int:
    """Delete old decisions. An unknown one is kept, since it still blocks other actions on its target."""
    ended = decisions.c.created_at < before, decisions.c.ended_at < before, decisions.c.state != DecisionState.UNKNOWN
    return delete_batch(tx, decisions.c.seq, batch, *ended)
