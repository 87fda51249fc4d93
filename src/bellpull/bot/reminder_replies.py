"""Handles taps on a reminder, and typed replies to it."""

import re

from bellpull.bot.posts import Edit, Post
from bellpull.bot.request import BotRequest
from bellpull.core.ids import number_of
from bellpull.notices import ledger
from bellpull.notices.models import NoticeShape
from bellpull.scheduling.reminders.kind import SNOOZED, ReminderKind
from bellpull.scheduling.triggers.models import Trigger, TriggerState
from bellpull.scheduling.triggers.occurrences import awaits_condition
from bellpull.scheduling.triggers.tables import TRIGGER_ROWS, triggers

_DONE = re.compile(r"(?:done|did it|finished|完成|好了|✅|✔️?)[.!。！]*", re.IGNORECASE)
_SNOOZE_WORDS = re.compile(r"^(?:snooze|remind me(?: again)?|again)\s+", re.IGNORECASE)


def is_reminder(post: Post) -> bool:
    return _number(post) is not None


def holds_reminders(request: BotRequest, post: Post) -> bool:
    with request.database.read() as tx:
        first = ledger.get(tx, number_of(post.notices[0], "n") or 0) if post.notices else None
    return first is not None and first.shape is NoticeShape.RING


def answer_reminder(request: BotRequest, post: Post, words: str) -> None:
    """`words` are a button's action or what the owner typed: done, or when to ring again."""
    if _DONE.fullmatch(words):
        sentence = _finish(request, post)
    else:
        request.require_fresh()
        snoozed = request.act("snooze_reminder", id=post.subject, when=_SNOOZE_WORDS.sub("", words))
        sentence = snoozed["sentence"]
    request.answer(sentence)
    # Only this ring is edited. An amendment applies to a subject, so it would edit every later ring of a series too.
    if post.part.buttons and request.event.reply_to:
        request.outgoing.append(Edit(request.event.reply_to, post.part, sentence))


def _finish(request: BotRequest, post: Post) -> str:
    story = request.read("explain", id=post.subject)["story"]  # Raises for a reminder that is no longer kept.
    with request.database.read() as tx:
        trigger = Trigger._make(tx.execute(TRIGGER_ROWS.where(triggers.c.seq == _number(post))).one())
    if trigger.state is not TriggerState.ACTIVE:
        return "Done."
    if trigger.recurring:
        return "Done. The series goes on" + (", and its snooze will still ring." if trigger.extra_at else ".")
    if not (awaits_condition(trigger) or story[-1]["sentence"].startswith(SNOOZED)):
        return "Done. It has been edited since this ring, and will ring as edited."
    request.act("manage_trigger", id=post.subject, action="cancel", expected_version=trigger.version)
    return "Done. It will not ring again."


def _number(post: Post) -> int | None:
    return number_of(post.subject or "", ReminderKind.prefix)
