"""Lists what a bot has to send or edit, and stores the result of each attempt."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from sqlalchemy import Row, delete, insert, select, update

from bellpull.bot.bots import Bot
from bellpull.bot.posts import Edit, Outgoing, Reply, load, load_prompt, render_delivery
from bellpull.bot.tables import outgoing, prompts
from bellpull.core.db.database import Tx
from bellpull.core.ids import number_of
from bellpull.core.interfaces.channel import SendResult, SendStatus
from bellpull.decisions.tables import decisions
from bellpull.notices.tables import amendments, deliveries


@dataclass(frozen=True)
class BotJob:
    # The same at each attempt. Edits of one message share it, which keeps them in order.
    key: str
    # None if there is nothing left to send, and only the record needs closing.
    item: Outgoing | None
    record: Callable[[Tx, SendResult, datetime], None]
    # Its row among the queued replies, if it has one.
    queued: Row[Any] | None = None

    def begin(self, tx: Tx) -> None:
        """Note that it may arrive, in case this process dies during the attempt."""
        if self.queued:
            tx.execute(update(outgoing).where(outgoing.c.seq == self.queued.seq).values(uncertain=True))


def is_final(item: Outgoing | None, result: SendResult) -> bool:
    """Whether a job is over. A reply waits for a chat that is gone, since that can be fixed. An edit does not."""
    if result.status is SendStatus.GONE:
        return not isinstance(item, Reply)
    return result.status in (SendStatus.SENT, SendStatus.REJECTED)


def waiting_jobs(tx: Tx, bot: Bot) -> Iterator[BotJob]:
    """Replies first, oldest first, and then the cards that are to show a new status."""
    for row in tx.execute(select(outgoing).where(outgoing.c.bot == bot.id).order_by(outgoing.c.seq)).all():
        item = load(bot, row.content)
        key = f"reply {row.seq}" if isinstance(item, Reply) else f"edit {item.receipt}"
        yield BotJob(key, item, partial(_record_queued, bot, row, item), row)
    amended = select(prompts, amendments.c.text).join(amendments, amendments.c.subject == prompts.c.subject)
    for row in tx.execute(amended.where(prompts.c.bot == bot.id, prompts.c.shown != amendments.c.text)).all():
        edit = Edit(row.receipt, load_prompt(bot, row.content).part, _status_line(tx, row.subject, row.text))
        yield BotJob(f"edit {row.receipt}", edit, partial(_record_prompt, row, edit))
    due = select(deliveries).where(deliveries.c.amend_at.is_not(None), deliveries.c.channel.in_(bot.names))
    for row in tx.execute(due.order_by(deliveries.c.amend_at)).all():
        yield _card_job(tx, bot, row)


def _status_line(tx: Tx, subject: str, sentence: str) -> str:
    """A card keeps its text, so "Posted." alone would pass a draft off as the owner's version."""
    drafted = tx.execute(select(decisions.c.drafted).where(decisions.c.seq == number_of(subject, "d"))).scalar()
    return f"Above is the draft, which you changed. {sentence}" if drafted else sentence


def _record_queued(bot: Bot, row: Row[Any], item: Outgoing, tx: Tx, result: SendResult, now: datetime) -> None:
    this, receipt = outgoing.c.seq == row.seq, result.receipt
    if is_final(item, result):
        tx.execute(delete(outgoing).where(this))
    elif result.status is not SendStatus.UNKNOWN:
        tx.execute(update(outgoing).where(this).values(uncertain=row.uncertain))
    if not (receipt and isinstance(item, Reply)):
        return
    # The channel may have had another bot before, whose messages had the same numbers.
    tx.execute(delete(deliveries).where(deliveries.c.channel.in_(bot.names), deliveries.c.receipt == receipt))
    tx.execute(delete(prompts).where(prompts.c.bot == bot.id, prompts.c.receipt == receipt))
    if subject := item.post.subject:
        prompt = {"bot": bot.id, "receipt": receipt, "subject": subject, "created_at": now, "content": row.content}
        tx.execute(insert(prompts), prompt | {"shown": "" if item.post.part.buttons else None})


def _record_prompt(row: Row[Any], edit: Edit, tx: Tx, result: SendResult, _now: datetime) -> None:
    if is_final(edit, result):
        tx.execute(update(prompts).where(prompts.c.seq == row.seq).values(shown=row.text))


def _card_job(tx: Tx, bot: Bot, row: Row[Any]) -> BotJob:
    current = select(amendments.c.text).where(amendments.c.subject == row.subject)
    line, post = tx.execute(current).scalar(), render_delivery(tx, bot, row)
    edit = Edit(row.receipt, post.part, _status_line(tx, row.subject, line)) if post and line else None

    def record(tx: Tx, result: SendResult, now: datetime) -> None:
        # The decision may have moved on while the edit was in flight. One that must be tried again goes last.
        settled = is_final(edit, result) and tx.execute(current).scalar() == line
        this = deliveries.c.channel == row.channel, deliveries.c.receipt == row.receipt
        tx.execute(update(deliveries).where(*this).values(amend_at=None if settled else now))

    return BotJob(f"edit {row.receipt}", edit, record)
