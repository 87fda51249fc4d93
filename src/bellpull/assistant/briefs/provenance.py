"""Finds the records that hold strangers' words, or that a turn created after reading such words."""

import re
from collections.abc import Collection, Iterable

from sqlalchemy import select

from bellpull.agent.turns import second_hand
from bellpull.agent.turns.second_hand import StrangerRecords
from bellpull.core.callers import BELLPULL, Role
from bellpull.core.db.database import Tx
from bellpull.core.ids import number_of
from bellpull.decisions.tables import decisions
from bellpull.notices.tables import notices

# The sources of the turns that answer GitHub threads and chat members.
_STRANGERS_SOURCE = re.compile(r"intake@\w+|member-\w+@\w+")
# bellpull's report of a thread that got no response quotes its title.
_UNANSWERED = "unanswered"
# A member's agent may name any target, so only a thread's is shown.
_THREAD = re.compile(r"[\w.-]{1,100}/[\w.-]{1,100}#\d{1,10}", re.ASCII)
# A calendar event in a brief. Anyone can send an invitation.
_EVENT = re.compile(r"event\d+")


def from_strangers(tx: Tx, ids: Collection[str]) -> StrangerRecords:
    """Those of these ids whose words an agent with a shell must not be given.

    A notice or decision that has been deleted is included, since a brief or a chat may still quote it.
    """
    found: StrangerRecords = dict.fromkeys([*second_hand.marked(tx, ids), *filter(_EVENT.fullmatch, ids)])
    return found | _decisions(tx, _numbered(ids, "d"), found) | _notices(tx, _numbered(ids, "n"), found)


def placeholder_for(public_id: str, target: str | None) -> str:
    """What an agent with a shell reads in place of the words."""
    about = f", about {target}," if target else ""
    return f"({public_id}{about} holds strangers' words, which only the owner can read.)"


def _decisions(tx: Tx, ids: dict[int, str], marked: StrangerRecords) -> StrangerRecords:
    found: StrangerRecords = dict.fromkeys(ids.values())
    query = select(*decisions.c["seq", "source", "role", "target"]).where(decisions.c.seq.in_(ids))
    for row in tx.execute(query).all() if ids else ():
        if row.role is Role.MEMBER or _STRANGERS_SOURCE.fullmatch(row.source) or ids[row.seq] in marked:
            found[ids[row.seq]] = _thread(row.target)
        else:
            del found[ids[row.seq]]
    return found


def _notices(tx: Tx, ids: dict[int, str], marked: StrangerRecords) -> StrangerRecords:
    if not ids:
        return {}
    columns = notices.c["seq", "source", "kind", "task", "session", "subject", "refs"]
    rows = tx.execute(select(*columns).where(notices.c.seq.in_(ids))).all()
    origins = {row.seq: [row.subject or "", *(reference[0] for reference in row.refs or ())] for row in rows}
    # A notice refers only to earlier ones, so this ends.
    tainted = from_strangers(tx, {each for group in origins.values() for each in group} - set(ids.values()))
    found: StrangerRecords = dict.fromkeys(ids.values())
    kept = {ids[row.seq] for row in rows}
    tainted |= dict.fromkeys(found.keys() - kept)
    for row in sorted(rows, key=lambda row: row.seq):
        name = ids[row.seq]
        if row.source == BELLPULL and row.kind == _UNANSWERED:
            tainted[name] = _thread(row.task)
        elif _STRANGERS_SOURCE.fullmatch(row.source) or name in marked or tainted.keys() & origins[row.seq]:
            tainted[name] = tainted.get(row.subject or "") or _thread(row.session)
    return {name: tainted[name] for name in found if name in tainted}


def _numbered(ids: Iterable[str], letter: str) -> dict[int, str]:
    return {number: each for each in ids if (number := number_of(each, letter))}


def _thread(target: str | None) -> str | None:
    return target if target and _THREAD.fullmatch(target) else None
