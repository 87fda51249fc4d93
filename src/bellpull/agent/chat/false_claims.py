"""Detects a reply that claims a reminder or a change which its turn did not make.

A correction states only what the records show, so it is true even when the detection was wrong.
"""

import re
from collections.abc import Sequence

from bellpull.agent.turns.models import RESCHEDULED, TurnEffect

_STORING = {"schedule_reminder", "snooze_reminder", "schedule_job", RESCHEDULED}
_WHEN = r"(?:at (?:\d|noon|midnight|half)|in \d|on \w+day|tomorrow|tonight|when|every|this (?:evening|afternoon))"

_I_WILL = r"\b(?:i|we)(?:'ll| will| shall|'m going to| am going to|'m gonna) (?:\w+ ){0,4}?"
_I_HAVE = r"(?:\b(?:i|we)(?:'ve| have)? |^\W*)(?:just |now |also |already |gone ahead and |successfully )*"
_THING = r"(?:reminders?|alarms?|alerts?|timers?)"
_MADE = r"(?:set|scheduled|created|added|saved|made|stored|booked|put|moved|rescheduled|snoozed|updated)"
_PROMISE = re.compile(
    "|".join(
        [
            rf"(?:{_I_WILL}|(?:^\W*|\band |\bbellpull |, )will )"
            r"(?:remind|ping|nudge|alert|wake|buzz|notify|check (?:in|back) with) you",
            rf"{_I_WILL}(?:send|give|set|schedule) (?:\w+ ){{0,3}}(?:{_THING}|nudge|ping|heads-up)",
            rf"{_I_WILL}(?:tell you|let you know|(?:message|text) you|send you an? \w+) {_WHEN}",
            rf"{_I_HAVE}(?:scheduled|set) (?:that|it|this|one)(?: up)? (?:for (?:\d|\w+day|to\w+|next|noon)|{_WHEN})",
            rf"^\W*(?:\w+, )?(?:i'm )?(?:setting|scheduling|adding|creating) (?:\S+ ){{1,3}}{_THING}(?! is| takes)",
            rf"(?:\bexpect|(?:'s|\bis|all) set:) (?:\w+ ){{1,2}}(?:{_THING}|nudge|ping|heads-up)",
            r"\b(?:make sure|see to it) (?:that )?you(?:'re| are| get) reminded",
            rf"{_I_HAVE}{_MADE} (?:\S+ ){{0,4}}{_THING}",
            rf"\b{_THING}\b.{{0,60}}?(?:\bis|\bare|'s|has been|have been|was) (?:now |all )?(?:{_MADE}|in place)\b",
            rf"^\W*(?:\w+ )?{_THING} {_MADE}\b",
            rf"\byou(?:'ll| will) (?:be reminded|(?:get|receive) (?:\w+ ){{0,2}}(?:{_THING}|nudge|ping))",
            r"\b(?:consider (?:yourself reminded|it scheduled)|reminding you (?:at|in|on|tomorrow|every))",
            r"(?:会|将|到时|届时|我(?:明|今晚|后天|下|每|周)).{0,20}?(?:提醒|叫|通知)[你您]",
            r"已.{0,6}?(?:设|创建|添加|安排|定).{0,20}?(?:提醒|闹钟)|(?:提醒|闹钟).{0,4}?(?:已.{0,2}(?:设|创建|添加)|[设定]置?好)",
            r"[设定]置?(?:好|了).{0,20}?(?:提醒|闹钟)",
        ]
    )
)
_CHANGED = (
    r"(?:(?:turned|switched) (?:\w+ ){0,4}o(?:n|ff)|disabled|enabled|muted|snoozed|paused|resumed|stopped|cancell?ed)"
)
_CLAIM = re.compile(
    rf"{_I_HAVE}{_CHANGED}\b|\b(?:is|are) now (?:off|on|{_CHANGED})|\b(?:has|have) been {_CHANGED}|^\W*done\W*$"
    r"|已.{0,6}?(?:关闭|关掉|开启|暂停|取消|停止|静音)"
)
# Marks a clause as a denial, an offer, or a mention of something earlier.
_NO_CLAIM = re.compile(
    r"\?|\b(?:no|not|never|cannot|unable|failed|earlier|yesterday|previously)\b(?! problem| worries| to | forget)"
    r"|n't\b(?! worry| forget)|\bif you(?:'d)? (?:like|want|tell|give|say)|\b(?:shall|should|can|could) i\b"
    r"|^\W*(?:just |please )?(?:tell|give) me\b|\b(?:once|after) you (?:tell|give)|\bremoved\b|\bdeleted\b"
    r"|\bi (?:can|could)\b|[？吗]|[没未]有?(?:能|设)|无法|不能|不会|如果[你您]"
)


def correction(reply: str, effects: Sequence[TurnEffect]) -> str | None:
    """The line to show beneath a reply that makes a false claim, or None."""
    plain = re.sub(r"[*_`]", "", reply.lower().replace("’", "'"))
    plain = re.sub(r'"[^"\n]*"|“[^”\n]*”', "it", plain)  # What is quoted is not the agent's own claim.
    clauses = re.split(r"(?<=[.!?;])\s+|(?<=[。！？；])|\n|\s[—–-]\s|—|,? but ", plain)
    claims = [clause for clause in clauses if not _NO_CLAIM.search(clause)]
    stored = any(each.applied and each.operation in _STORING for each in effects)
    if not stored and any(map(_PROMISE.search, claims)):
        return "No reminder was set by this reply. If you wanted a new one, ask again or use the remind command."
    if not effects and any(map(_CLAIM.search, claims)):
        return "Nothing was changed in bellpull by this reply."
    return None
