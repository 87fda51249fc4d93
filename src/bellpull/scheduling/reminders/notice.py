"""The notice by which a reminder rings."""

from datetime import datetime

from bellpull.notices.models import NoticeClass, NoticeDraft, NoticeShape
from bellpull.scheduling.triggers.models import Trigger

KIND, PREFIX = "reminder", "r"
# Except for `done`, each action is a `when` for snooze_reminder.
BUTTONS = (("Done", "done"), ("10 min", "10m"), ("1 hour", "1h"), ("Tomorrow", "tomorrow"))


def reminder_id(trigger: Trigger) -> str:
    return f"{PREFIX}{trigger.seq}"


def ring(trigger: Trigger, at: datetime, remark: str | None = None) -> NoticeDraft:
    return NoticeDraft(
        source=trigger.source,
        notice_class=NoticeClass.REMINDER,
        kind=KIND,
        shape=NoticeShape.RING,
        text=f"{trigger.text}\n\n{remark}" if remark else trigger.text,
        subject=reminder_id(trigger),
        meant_for=at,
        buttons=BUTTONS,
        by_agent=trigger.by_agent,
        passes_snooze=trigger.extra_passes_snooze if at == trigger.extra_at else trigger.passes_snooze,
    )
