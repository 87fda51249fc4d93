"""What a bot has to send or edit next, and how the outcome of each attempt is stored."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from sqlalchemy import Row, delete, insert, select, update

from bellpull.bot.bots import Bot
from bellpull.bot.posts import ERRAND, Edit, Errand, Reply, delivered, prompted
from bellpull.bot.tables import outgoing, prompts
from bellpull.core.db.database import Tx
from bellpull.core.ids import number_of
from bellpull.core.interfaces.channel import SendResult, SendStatus
from bellpull.decisions.tables import decisions
from bellpull.notices.tables import amendments, deliveries


@dataclass(frozen=True)
class Job:
    # The same at each attempt. Edits of one message share it, which keeps them in order.
    key: str
    # None if there is nothing left to send, and only the record needs closing.
    errand: Errand | None
    record: Callable[[Tx, SendResult, datetime], None]
    # Its row among the queued replies, if it has one.
    queued: Row[Any] | None = None

    def begin(self, tx: Tx) -> None:
        if self.queued:
            tx.execute(update(outgoing).where(outgoing.c.seq == self.queued.seq).values(uncertain=True))


def is_final(errand: Errand | None, outcome: SendResult) -> bool:
    """A reply waits for a chat that is gone, since a bot can be unblocked and a token put right. An edit does not."""
    if outcome.status is SendStatus.GONE:
        return not isinstance(errand, Reply)
    return outcome.status in (SendStatus.SENT, SendStatus.REJECTED)


def waiting_jobs(tx: Tx, bot: Bot) -> Iterator[Job]:
    """Replies first, oldest first, and then the cards that are to show an outcome."""
    for row in tx.execute(select(outgoing).where(outgoing.c.bot == bot.id).order_by(outgoing.c.seq)).all():
        errand = ERRAND.validate_python(row.content)
        key = f"reply {row.seq}" if isinstance(errand, Reply) else f"edit {errand.receipt}"
        yield Job(key, errand, partial(_record_queued, bot, row, errand), row)
    amended = select(prompts, amendments.c.text).join(amendments, amendments.c.subject == prompts.c.subject)
    for row in tx.execute(amended.where(prompts.c.bot == bot.id, prompts.c.shown != amendments.c.text)).all():
        edit = Edit(row.receipt, prompted(row.content).part, _outcome(tx, row.subject, row.text))
        yield Job(f"edit {row.receipt}", edit, partial(_record_prompt, row, edit))
    due = select(deliveries).where(deliveries.c.amend_at.is_not(None), deliveries.c.channel.in_(bot.names))
    for row in tx.execute(due.order_by(deliveries.c.amend_at)).all():
        yield _card(tx, row)


def _outcome(tx: Tx, subject: str, sentence: str) -> str:
    """A card keeps its text, so "Posted." alone would pass a draft off as the owner's version."""
    drafted = tx.execute(select(decisions.c.drafted).where(decisions.c.seq == number_of(subject, "d"))).scalar()
    return f"Above is the draft, which you changed. {sentence}" if drafted else sentence


def _record_queued(bot: Bot, row: Row[Any], errand: Errand, tx: Tx, outcome: SendResult, now: datetime) -> None:
    this, receipt = outgoing.c.seq == row.seq, outcome.receipt
    if is_final(errand, outcome):
        tx.execute(delete(outgoing).where(this))
    elif outcome.status is not SendStatus.UNKNOWN:
        tx.execute(update(outgoing).where(this).values(uncertain=row.uncertain))
    if not (receipt and isinstance(errand, Reply)):
        return
    # The channel may have had another bot before, whose messages had the same numbers.
    tx.execute(delete(deliveries).where(deliveries.c.channel.in_(bot.names), deliveries.c.receipt == receipt))
    tx.execute(delete(prompts).where(prompts.c.bot == bot.id, prompts.c.receipt == receipt))
    if subject := errand.post.subject:
        prompt = {"bot": bot.id, "receipt": receipt, "subject": subject, "created_at": now, "content": row.content}
        tx.execute(insert(prompts), prompt | {"shown": "" if errand.post.part.buttons else None})


def _record_prompt(row: Row[Any], edit: Edit, tx: Tx, outcome: SendResult, _now: datetime) -> None:
    if is_final(edit, outcome):
        tx.execute(update(prompts).where(prompts.c.seq == row.seq).values(shown=row.text))


def _card(tx: Tx, row: Row[Any]) -> Job:
    current = select(amendments.c.text).where(amendments.c.subject == row.subject)
    line, post = tx.execute(current).scalar(), delivered(tx, row)
    edit = Edit(row.receipt, post.part, _outcome(tx, row.subject, line)) if post and line else None

    def record(tx: Tx, outcome: SendResult, now: datetime) -> None:
        # The decision may have moved on while the edit was in flight. One that must be tried again goes last.
        settled = is_final(edit, outcome) and tx.execute(current).scalar() == line
        this = deliveries.c.channel == row.channel, deliveries.c.receipt == row.receipt
        tx.execute(update(deliveries).where(*this).values(amend_at=None if settled else now))

    return Job(f"edit {row.receipt}", edit, record)
