"""Taps on a reminder, and typed replies to it."""

import re

from bellpull.bot.posts import Edit, Post
from bellpull.bot.request import BotRequest
from bellpull.core.ids import number_of
from bellpull.notices import ledger
from bellpull.notices.models import NoticeShape
from bellpull.scheduling.reminders.kind import SNOOZED, ReminderKind
from bellpull.scheduling.triggers.models import Trigger, TriggerState
from bellpull.scheduling.triggers.occurrences import awaits_verdict
from bellpull.scheduling.triggers.tables import TRIGGER_ROWS, triggers

_DONE = re.compile(r"(?:done|did it|finished|完成|好了|✅|✔️?)[.!。！]*", re.IGNORECASE)
_ASKING = re.compile(r"^(?:snooze|remind me(?: again)?|again)\s+", re.IGNORECASE)


def is_ring(post: Post) -> bool:
    return _number(post) is not None


def carries_rings(visit: BotRequest, post: Post) -> bool:
    with visit.database.read() as tx:
        first = ledger.get(tx, number_of(post.notices[0], "n") or 0) if post.notices else None
    return first is not None and first.shape is NoticeShape.RING


def answer_ring(visit: BotRequest, post: Post, words: str) -> None:
    """`words` are a button's action or what the owner typed: done, or when to ring again."""
    if _DONE.fullmatch(words):
        sentence = _finish(visit, post)
    else:
        visit.require_fresh()
        snoozed = visit.act("snooze_reminder", id=post.subject, when=_ASKING.sub("", words))
        sentence = snoozed["sentence"]
    visit.tell(sentence)
    # Only this ring is edited. An amendment is by subject, and would settle every later ring of a series.
    if post.part.buttons and visit.heard.about:
        visit.errands.append(Edit(visit.heard.about, post.part, sentence))


def _finish(visit: BotRequest, post: Post) -> str:
    story = visit.look("explain", id=post.subject)["story"]  # Refuses one that is no longer kept.
    with visit.database.read() as tx:
        trigger = Trigger._make(tx.execute(TRIGGER_ROWS.where(triggers.c.seq == _number(post))).one())
    if trigger.state is not TriggerState.ACTIVE:
        return "Done."
    if trigger.recurring:
        return "Done. The series goes on" + (", and its snooze will still ring." if trigger.extra_at else ".")
    if not (awaits_verdict(trigger) or story[-1]["sentence"].startswith(SNOOZED)):
        return "Done. It has been edited since this ring, and will ring as edited."
    visit.act("manage_trigger", id=post.subject, action="cancel", expected_version=trigger.version)
    return "Done. It will not ring again."


def _number(post: Post) -> int | None:
    return number_of(post.subject or "", ReminderKind.prefix)
