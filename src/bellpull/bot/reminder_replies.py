"""Handles taps on a reminder, and typed replies to it."""

import re

from sqlalchemy import select

from bellpull.bot.posts import Edit, Post, render_delivery
from bellpull.bot.request import BotRequest
from bellpull.core.ids import number_of
from bellpull.notices import ledger
from bellpull.notices.models import NoticeShape, notice_id
from bellpull.notices.tables import deliveries, notices
from bellpull.scheduling.reminders.kind import ReminderKind
from bellpull.scheduling.reminders.tables import rings

DONE_WORDS = re.compile(r"(?:done|did it|finished|完成|好了|✅|✔️?)[.!。！]*", re.IGNORECASE)
_SNOOZE_WORDS = re.compile(r"^(?:snooze|remind me(?: again)?|again)\s+", re.IGNORECASE)


def is_reminder(post: Post) -> bool:
    return number_of(post.subject or "", ReminderKind.prefix) is not None


def holds_reminders(request: BotRequest, post: Post) -> bool:
    with request.database.read() as tx:
        first = ledger.get(tx, number_of(post.notices[0], "n") or 0) if post.notices else None
    return first is not None and first.shape is NoticeShape.RING


def answer_reminder(request: BotRequest, post: Post, words: str) -> None:
    """`words` are a button's action or what the owner typed: done, or when to ring again."""
    others = _other_rings(request, post)
    if DONE_WORDS.fullmatch(words):
        sentence = request.act("acknowledge", ids=list(post.notices) or [post.subject])["sentence"]
    else:
        request.require_fresh()
        snoozed = request.act("snooze_reminder", id=post.subject, when=_SNOOZE_WORDS.sub("", words))
        sentence = snoozed["sentence"]
    request.settle(post, sentence)
    request.outgoing += [Edit(receipt, other.part, sentence) for receipt, other in others.items()]


def _other_rings(request: BotRequest, post: Post) -> dict[str, Post]:
    """By receipt, this bot's other messages for the present occurrence, if `post` is one of its rings."""
    same = rings.c.trigger_seq == number_of(post.subject or "", ReminderKind.prefix)
    query = select(deliveries, notices.c.seq).join(notices, notices.c.message_id == deliveries.c.message_id)
    query = query.join(rings, same & notices.c.seq.between(rings.c.first_seq, rings.c.notice_seq))
    ours = deliveries.c.subject == post.subject, deliveries.c.channel.in_(request.bot.names)
    with request.database.read() as tx:
        rows = tx.execute(query.where(*ours)).all()
        if not any(notice_id(row.seq) in post.notices for row in rows):
            return {}
        others = (row for row in rows if row.receipt != request.event.reply_to)
        return {row.receipt: other for row in others if (other := render_delivery(tx, request.bot, row))}
