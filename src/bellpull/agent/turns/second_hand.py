"""Tracks which turns have read strangers' words, and which records those turns then created."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from sqlalchemy import BigInteger, Column, case, cast, exists, func, insert, select

from bellpull.agent.turns import queue
from bellpull.agent.turns.models import Turn
from bellpull.agent.turns.tables import second_hand
from bellpull.core.db.cleanup import delete_batch
from bellpull.core.db.database import Tx

# The key in a turn's `details`. Turns that 0.1.0 stored lack it.
EXPOSURE = "exposure"
# The ids of records that hold strangers' words, each with the thread that it is about if there is one.
StrangerRecords = dict[str, str | None]


@dataclass(frozen=True)
class Withholding:
    """Finds and removes strangers' words. The server supplies these, since many features' records hold such words."""

    find: Callable[[Tx, Collection[str]], StrangerRecords]
    # The text shown in place of the words, given the record's id and the thread.
    placeholder: Callable[[str, str | None], str]
    # An operation's result without them, which is the same object if it held none.
    without: Callable[[Tx, Any], Any]


class Exposure(IntEnum):
    NONE = 0
    # Its history holds the reply of a turn that read them. This is not inherited again, so a conversation recovers.
    INHERITED = 1
    READ = 2


def exposure_of(turn: Turn) -> Exposure:
    return Exposure(turn.details.get(EXPOSURE, Exposure.NONE))


def expose(tx: Tx, turn: Turn, exposure: Exposure) -> Turn:
    return queue.change(tx, turn, details=turn.details | {EXPOSURE: int(max(exposure, exposure_of(turn)))})


def expose_running(tx: Tx, seq: int) -> None:
    if turn := queue.get(tx, seq):
        expose(tx, turn, Exposure.READ)


def marked(tx: Tx, ids: Collection[str]) -> set[str]:
    """Those of these ids that a turn created after reading strangers' words."""
    return set(tx.execute(select(second_hand.c.id).where(second_hand.c.id.in_(ids))).scalars()) if ids else set()


def mark(tx: Tx, ids: Iterable[str]) -> None:
    wanted = set(ids)
    for each in sorted(wanted - marked(tx, wanted)):
        tx.execute(insert(second_hand), {"id": each})


def delete_without_row(tx: Tx, prefix: str, seq: Column[Any], batch: int) -> int:
    """Delete up to `batch` marks of the ids with this prefix whose number is no longer in `seq`."""
    name = second_hand.c.id
    same_letter = name > prefix[0], name < chr(ord(prefix[0]) + 1)  # So that the index is used.
    is_such_id = name.regexp_match(f"^{prefix}[0-9]+$")
    # PostgreSQL may test the conditions in any order, and fails to cast what is no number.
    number = cast(case((is_such_id, func.substr(name, len(prefix) + 1))), BigInteger)
    return delete_batch(tx, name, batch, *same_letter, is_such_id, ~exists().where(seq == number))
