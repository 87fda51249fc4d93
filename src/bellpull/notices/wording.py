"""Describes a notice's status and reason in a sentence."""

from datetime import datetime, tzinfo

from bellpull.core.text.times import show_moment, spell_moment
from bellpull.notices.models import NoticeStatus, Reason

_BECAUSE = {
    Reason.EXPIRED: "its time ran out while it was waiting",
    Reason.MUTED: "a rule of the owner's mutes it",
    Reason.SEASON: "the owner is resting for a season",
    Reason.SNOOZED: "the owner has snoozed notices",
    Reason.AT_DESK: "the owner is at the desk, and it goes out once they leave or after ten minutes",
    Reason.QUIET_HOURS: "it is the owner's quiet hours",
    Reason.DIGEST_SLOT: "low notices wait for a digest",
    Reason.MERGE_WINDOW: "this session has just sent a message",
    Reason.HOURLY_CAP: "the hour's messages are used up",
    Reason.REMINDER_FLOOD: "its source's reminders come so fast that they leave together",
    Reason.EDIT_LIMIT: "messages are edited at most twice a minute and 20 times an hour",
    Reason.DAILY_QUOTA: "the rest of the channel's daily quota is kept for cards, reminders and urgent notices",
    Reason.ONLY_COUNTED: "its digest had no room for it, so it was only counted and its text was not shown",
    Reason.SUPERSEDED: "a newer notice on its topic replaced it",
    Reason.RESOLVED: "what it told of no longer holds",
    Reason.ACKNOWLEDGED: "the owner dealt with it before it left",
    Reason.CHANNEL_FAILING: "the channel is failing, and bellpull keeps trying",
    Reason.UNCONFIRMED: "it may have arrived, and will be sent again marked as a possible repeat",
    Reason.REJECTED: "a channel rejected the message",
    Reason.SET_ASIDE: "it is set aside, since a channel fails on it while taking others, and bellpull keeps trying it",
}
_BECAUSE_FOR_OWNER = _BECAUSE | {
    Reason.ACKNOWLEDGED: "you dealt with it before it left",
    Reason.MUTED: "one of your rules mutes it",
    Reason.SEASON: "you are resting for a season",
    Reason.SNOOZED: "you have snoozed notices",
    Reason.AT_DESK: "you are at the desk, and it goes out once you leave or after ten minutes",
    Reason.QUIET_HOURS: "it is your quiet hours",
}


def describe_status(
    status: NoticeStatus,
    reason: Reason | None,
    until: datetime | None,
    now: datetime | None,
    zone: tzinfo,
    *,
    for_owner: bool = False,
) -> str:
    """Without `now`, as in a story that is read later, a time has its day and zone."""
    if status is NoticeStatus.FAILED:
        return "Failed: every channel rejected the message."
    opening = status.capitalize()
    if until:
        opening += f" until {show_moment(until, now, zone) if now else spell_moment(until, zone)}"
    if reason is None:
        return "Queued to be sent at once." if status is NoticeStatus.QUEUED else f"{opening}."
    return f"{opening}: {(_BECAUSE_FOR_OWNER if for_owner else _BECAUSE)[reason]}."
