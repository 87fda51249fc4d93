"""Handles taps on a reminder, and typed replies to it."""

import re

from bellpull.bot.posts import Post
from bellpull.bot.request import BotRequest
from bellpull.core.ids import number_of
from bellpull.notices import ledger
from bellpull.notices.models import NoticeShape
from bellpull.scheduling.reminders.kind import ReminderKind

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
    if DONE_WORDS.fullmatch(words):
        sentence = request.act("acknowledge", ids=list(post.notices) or [post.subject])["sentence"]
    else:
        request.require_fresh()
        snoozed = request.act("snooze_reminder", id=post.subject, when=_SNOOZE_WORDS.sub("", words))
        sentence = snoozed["sentence"]
    request.settle(post, sentence)
