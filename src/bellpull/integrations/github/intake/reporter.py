"""The loop that closes a thread's record once no turn or decision is open for it, and reports a missing response."""

from datetime import datetime

from sqlalchemy import exists, select, update

from bellpull.agent.turns import queue
from bellpull.agent.turns.tables import turns
from bellpull.core.callers import BELLPULL
from bellpull.core.db.database import Database, Tx
from bellpull.core.loops import Loop
from bellpull.core.text.display import cut
from bellpull.decisions import store
from bellpull.decisions.models import DECISIONS, Decision, DecisionState
from bellpull.decisions.tables import decisions
from bellpull.integrations.github.intake.store import INTAKE, SOURCE
from bellpull.integrations.github.intake.tables import arrivals
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft, NoticeShape
from bellpull.notices.tables import notices

BATCH = 50
# Short enough that a digest never cuts its code span open.
TITLE_CHARACTERS = 70

_OURS = decisions.c.source == SOURCE
_FINISHED = (
    select(arrivals)
    .where(
        arrivals.c.ended_at.is_(None),
        ~exists().where(turns.c.subject == arrivals.c.target, queue.IS_UNFINISHED),
        ~exists().where(
            decisions.c.target == arrivals.c.target,
            _OURS,
            decisions.c.state.in_(store.UNDER_WAY),
        ),
    )
    .order_by(arrivals.c.found_at, arrivals.c.target)
    .limit(BATCH)
)


def decisions_on(tx: Tx, target: str) -> list[Decision]:
    return store.where(tx, decisions.c.target == target, _OURS)


class IntakeReporter(Loop):
    name = "intake outcomes"
    follows = DECISIONS

    def __init__(self, database: Database) -> None:
        self._database = database

    def step(self, now: datetime) -> datetime | None:
        with self._database.read() as tx:
            if tx.execute(_FINISHED).first() is None:
                return None
        with self._database.write() as tx:
            for row in tx.execute(_FINISHED).all():
                lack = _why_no_response(tx, row.target, row.lack)
                tx.execute(update(arrivals).where(arrivals.c.target == row.target), {"lack": lack, "ended_at": now})
                if lack:
                    _report(tx, row.target, row.title, f"{lack}. {row.url}", now)
        return now


def _why_no_response(tx: Tx, target: str, of_turns: str | None) -> str | None:
    """Why the thread has no response. None if it has one, or if the owner already knows."""
    made = decisions_on(tx, target)
    if any(each.state is DecisionState.EXECUTED or "url" in each.progress for each in made):
        return None
    if of_turns or not made:
        return of_turns
    last = made[-1]
    if last.state is DecisionState.EXPIRED:
        return f"{last.id} expired with no answer"
    if (
        last.state is DecisionState.FAILED
        and not tx.execute(select(exists().where(notices.c.subject == last.id))).scalar()
    ):
        return f"the agent's draft was not posted, since {(last.result or {})['reason']}"
    return None


def _report(tx: Tx, target: str, title: str, why: str, now: datetime) -> None:
    """The reports share a session, so that those which follow closely gather in a digest."""
    shown = cut(title.replace("`", "'"), TITLE_CHARACTERS) or "…"
    text = f"No response to `{shown}` (`{target}`): {why}"
    report = NoticeDraft(
        source=BELLPULL,
        notice_class=NoticeClass.NORMAL,
        shape=NoticeShape.LINE,
        kind="unanswered",
        session=INTAKE,
        task=target,
        text=text,
    )
    ledger.accept(tx, report, now)
