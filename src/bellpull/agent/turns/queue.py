"""Reads and writes turns."""

from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Executable, insert, select, update

from bellpull.agent.turns.models import TURNS, Turn, TurnEffect, TurnState
from bellpull.agent.turns.tables import TURN_ROWS, effects, turns
from bellpull.core.db.cleanup import delete_batch
from bellpull.core.db.database import Tx
from bellpull.core.text.masking import excerpt_safely

SENTENCE_CHARACTERS = 400
IS_UNFINISHED = turns.c.state.in_([TurnState.QUEUED, TurnState.RUNNING])
_INPUT_FIELDS = Turn._fields[: Turn._fields.index("seq")]


def load(tx: Tx, query: Executable) -> list[Turn]:
    """Run a query that was built from `TURN_ROWS`."""
    return [Turn._make(row) for row in tx.execute(query).all()]


def where(tx: Tx, *conditions: ColumnElement[bool]) -> list[Turn]:
    return load(tx, TURN_ROWS.where(*conditions).order_by(turns.c.seq))


def get(tx: Tx, seq: int) -> Turn | None:
    return next(iter(where(tx, turns.c.seq == seq)), None)


def enqueue(tx: Tx, turn: Turn, now: datetime) -> Turn:
    turn = turn._replace(created_at=now, due_at=turn.due_at or now)
    row = {name: value for name, value in turn._asdict().items() if name != "seq"}
    tx.hint(TURNS)
    return turn._replace(seq=tx.execute(insert(turns).returning(turns.c.seq), row).scalar_one())


def retry(tx: Tx, turn: Turn, now: datetime, due_at: datetime, **changes: Any) -> Turn:
    """Queue a retry of a turn that has ended, as a new turn with the same input."""
    copy = Turn(*(getattr(turn, name) for name in _INPUT_FIELDS))
    return enqueue(tx, copy._replace(attempt=turn.attempt + 1, due_at=due_at, **changes), now)


def change(tx: Tx, turn: Turn, **fields: Any) -> Turn:
    tx.execute(update(turns).where(turns.c.seq == turn.seq), fields)
    return turn._replace(**{name: value for name, value in fields.items() if name in Turn._fields})


def end(tx: Tx, turn: Turn, state: TurnState, now: datetime, **fields: Any) -> Turn:
    """Store the final state, and revoke the turn's token."""
    tx.hint(TURNS)
    return change(tx, turn, state=state, ended_at=now, digest=None, **fields)


def unfinished(tx: Tx, subject: str) -> list[Turn]:
    """The queued and running turns about a subject."""
    return where(tx, turns.c.subject == subject, IS_UNFINISHED)


def cancel(tx: Tx, subject: str, now: datetime, account: str) -> list[Turn]:
    """Cancel the queued and running turns about a subject. Their kind's `conclude` is not called."""
    found = unfinished(tx, subject)
    for turn in found:
        end(tx, turn, TurnState.CANCELLED, now, account=account)
    return found


def add_effect(tx: Tx, seq: int, effect: TurnEffect) -> None:
    effect = effect._replace(sentence=excerpt_safely(effect.sentence, SENTENCE_CHARACTERS))
    tx.execute(insert(effects), effect._asdict() | {"turn_seq": seq})


def effects_of(tx: Tx, turn: Turn) -> list[TurnEffect]:
    query = select(*(effects.c[name] for name in TurnEffect._fields)).where(effects.c.turn_seq == turn.seq)
    return [TurnEffect._make(row) for row in tx.execute(query.order_by(effects.c.seq))]


def creator_of(tx: Tx, public_id: str) -> Turn | None:
    """The turn that created something, such as a decision."""
    first = select(effects.c.turn_seq).where(effects.c.created_id == public_id).order_by(effects.c.seq).limit(1)
    seq = tx.execute(first).scalar()
    return get(tx, seq) if seq else None


def delete_old(tx: Tx, before: datetime, batch: int) -> int:
    return delete_batch(tx, turns.c.seq, batch, turns.c.ended_at < before)
