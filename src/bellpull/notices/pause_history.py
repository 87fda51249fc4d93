"""Records snoozes and seasons, for the timeline and for `replay`."""

from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import insert, select, update

from bellpull.core.db.cleanup import delete_batch
from bellpull.core.db.database import Tx
from bellpull.notices.tables import rests

PauseKind = Literal["snooze", "season"]


class PastPause(NamedTuple):
    kind: PauseKind
    began: datetime
    ended: datetime | None


def begin(tx: Tx, kind: PauseKind, now: datetime, until: datetime | None = None) -> None:
    end(tx, kind, now)
    tx.execute(insert(rests), {"kind": kind, "began": now, "ended": until})


def end(tx: Tx, kind: PauseKind, now: datetime) -> None:
    tx.execute(
        update(rests).where(rests.c.kind == kind, rests.c.ended.is_(None) | (rests.c.ended > now)), {"ended": now}
    )


def since(tx: Tx, moment: datetime) -> list[PastPause]:
    lasting = rests.c.ended.is_(None) | (rests.c.ended > moment)
    return [
        PastPause._make(row)
        for row in tx.execute(select(*rests.c[PastPause._fields]).where(lasting).order_by(rests.c.began))
    ]


def delete_old(tx: Tx, before: datetime, batch: int) -> int:
    return delete_batch(tx, rests.c.seq, batch, rests.c.ended < before)
