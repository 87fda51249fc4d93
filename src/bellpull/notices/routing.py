"""Decides whether a notice may be sent now, and if not, why and until when. It uses neither database nor clock."""

import heapq
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo
from enum import Enum, auto
from typing import NamedTuple

from bellpull.core.clock import SKEW
from bellpull.core.clock_jumps import Jump, has_passed
from bellpull.notices.card_cap import CAP_WINDOW, CARD_PASSES, CardPlaces, CountedCard
from bellpull.notices.channel_order import ChannelOrder
from bellpull.notices.daily_quota import NEWS_SHARE, DailyQuotas
from bellpull.notices.edit_limits import RecentEdits
from bellpull.notices.models import Attention, Notice, NoticeClass, NoticeShape, NoticeStatus, Reason
from bellpull.notices.pacing import Pacing, ReminderFloods
from bellpull.notices.rules import OwnerRule, attention_for, channel_for

# How many urgent messages may pass a full cap in an hour.
URGENT_PASSES = 5
# How long a notice may wait for an owner who is at the desk.
UNATTENDED = timedelta(minutes=10)


@dataclass(frozen=True)
class RoutingFacts:
    now: datetime
    zone: tzinfo
    pacing: Pacing
    in_season: bool = False
    rules: Sequence[OwnerRule] = ()
    # When each message that counts toward a class's cap was sent, newest first.
    counted: Mapping[NoticeClass, Sequence[datetime]] = field(default_factory=dict)
    # When a message last carried a normal notice of each source and session.
    carried: Mapping[tuple[str, str], datetime] = field(default_factory=dict)
    # The sources and sessions to which the owner has replied since then. Their next message is not paced.
    awaited: Collection[tuple[str, str]] = ()
    # The number of each source's first urgent notice of the last hour, and how many messages have passed that cap.
    first_urgent: Mapping[str, int] = field(default_factory=dict)
    urgent_passes: int = 0
    cards: CardPlaces = field(default_factory=CardPlaces)
    floods: ReminderFloods = field(default_factory=ReminderFloods)
    edits: RecentEdits = field(default_factory=RecentEdits)
    quotas: DailyQuotas = field(default_factory=DailyQuotas)
    channels: ChannelOrder = field(default_factory=ChannelOrder)
    # Each notice's number with a channel that skips it, as after rejecting it. Read only if a channel always rings.
    skips: Collection[tuple[int, str]] = ()
    # A digest is about to leave, which low notices may join ahead of their slot.
    digest_leaving: bool = False
    jump: Jump | None = None
    # Until when the owner counts as present, by the source and session for which that was reported.
    at_desk: Mapping[tuple[str, str | None], datetime] = field(default_factory=dict)

    @property
    def quiet(self) -> bool:
        return self.pacing.quiet_at(self.now, self.zone)


class Hold(NamedTuple):
    status: NoticeStatus
    reason: Reason
    until: datetime | None = None


class Route(NamedTuple):
    status: NoticeStatus
    reason: Reason | None
    until: datetime | None
    notice_class: NoticeClass
    silent: bool = False
    # It was urgent, but the urgent cap was full, so it is normal from now on.
    demoted: bool = False
    passed_cap: bool = False
    # It was waiting when a rule muted it, and is left for the next digest.
    deferred: bool = False
    channel: str | None = None


class Gate(Enum):
    """What a season, a snooze or quiet hours do to a class of notices."""

    PASSES = auto()
    SILENT = auto()
    HELD = auto()
    SUPPRESSED = auto()


class Gates(NamedTuple):
    season: Gate
    snooze: Gate
    quiet_hours: Gate


GATES = {
    NoticeClass.ALARM: Gates(Gate.PASSES, Gate.PASSES, Gate.SILENT),
    NoticeClass.ANSWER: Gates(Gate.PASSES, Gate.PASSES, Gate.PASSES),
    NoticeClass.DECISION: Gates(Gate.HELD, Gate.PASSES, Gate.SILENT),
    NoticeClass.REMINDER: Gates(Gate.PASSES, Gate.HELD, Gate.PASSES),
    NoticeClass.URGENT: Gates(Gate.SUPPRESSED, Gate.HELD, Gate.PASSES),
    NoticeClass.NORMAL: Gates(Gate.SUPPRESSED, Gate.HELD, Gate.HELD),
    NoticeClass.LOW: Gates(Gate.SUPPRESSED, Gate.HELD, Gate.HELD),
}


def expiry(notice: Notice, facts: RoutingFacts) -> Hold | None:
    if notice.expires_at is not None and has_passed(notice.expires_at, facts.now, facts.jump):
        return Hold(NoticeStatus.EXPIRED, Reason.EXPIRED)
    return None


def muted(notice: Notice, facts: RoutingFacts) -> Hold | None:
    arriving_muted = not notice.seq and attention_for(notice, facts.rules) is Attention.MUTED
    return Hold(NoticeStatus.SUPPRESSED, Reason.MUTED) if arriving_muted else None


def season(notice: Notice, facts: RoutingFacts) -> Hold | None:
    gate = GATES[notice.notice_class].season
    if not facts.in_season or notice.passes_season or gate is Gate.PASSES:
        return None
    return Hold(NoticeStatus.HELD if gate is Gate.HELD else NoticeStatus.SUPPRESSED, Reason.SEASON)


def snooze(notice: Notice, facts: RoutingFacts) -> Hold | None:
    current = facts.pacing.snooze_at(facts.now)
    if current is None or GATES[notice.notice_class].snooze is Gate.PASSES or notice.passes_snooze == current.began:
        return None
    return Hold(NoticeStatus.HELD, Reason.SNOOZED, current.until)


def at_desk(notice: Notice, facts: RoutingFacts) -> Hold | None:
    present_until = facts.at_desk.get((notice.source, notice.session))
    waits = notice.notice_class in (NoticeClass.DECISION, NoticeClass.NORMAL) and not notice.message_id
    if present_until is None or not waits or notice.created_at > facts.now + SKEW:
        return None
    return _held_until(min(present_until, notice.created_at + UNATTENDED), Reason.AT_DESK, facts)


def _quiet_gate(notice: Notice) -> Gate:
    gate = GATES[notice.notice_class].quiet_hours
    silenced = gate is Gate.HELD or notice.notice_class is NoticeClass.ANSWER
    return Gate.SILENT if silenced and notice.passes_quiet else gate


def _is_silent(notice: Notice, facts: RoutingFacts) -> bool:
    in_flood = facts.floods.covering(notice, facts.now) is not None
    return in_flood or (_quiet_gate(notice) is Gate.SILENT and facts.quiet)


def quiet_hours(notice: Notice, facts: RoutingFacts) -> Hold | None:
    hours = facts.pacing.quiet_hours
    if hours is None or _quiet_gate(notice) is not Gate.HELD or not facts.quiet:
        return None
    return Hold(NoticeStatus.HELD, Reason.QUIET_HOURS, hours.end_after(facts.now, facts.zone))


def no_channel(notice: Notice, facts: RoutingFacts) -> Hold | None:
    """Holds a notice that some channel must not take now, unless another that works may."""
    if not facts.channels.delivering:
        return None
    wanted = channel_for(notice, facts.rules)
    holds = _holds(notice, facts, wanted)
    if facts.channels.first_that(lambda name: name in holds and not holds[name], wanted):
        return None
    return min(filter(None, holds.values()), key=lambda hold: hold.until or facts.now, default=None)


def _holds(notice: Notice, facts: RoutingFacts, wanted: str | None) -> dict[str, Hold | None]:
    """The channels that do not skip this notice, each with its hold, if it has one."""
    left = (name for name in facts.channels.in_turn(wanted) if (notice.seq, name) not in facts.skips)
    return {name: _hold_on(name, notice, facts) for name in left}


def _hold_on(channel: str, notice: Notice, facts: RoutingFacts) -> Hold | None:
    """Why this channel must not take it now: it would ring in quiet hours, or the rest of its quota is kept."""
    hours = facts.pacing.quiet_hours
    if channel in facts.channels.always_ringing and hours and facts.quiet and _is_silent(notice, facts):
        end = hours.end_after(facts.now, facts.zone)
        # The owner chose its time, and it would otherwise never come.
        if not (notice.passes_quiet and notice.expires_at and notice.expires_at <= end):
            return Hold(NoticeStatus.HELD, Reason.QUIET_HOURS, end)
    is_news = notice.notice_class in (NoticeClass.NORMAL, NoticeClass.LOW) and not notice.message_id
    until = facts.quotas.stopped_until(channel, NEWS_SHARE, facts.now) if is_news else None
    return Hold(NoticeStatus.HELD, Reason.DAILY_QUOTA, until) if until else None


def _channel(notice: Notice, facts: RoutingFacts) -> str | None:
    """The channel that a rule names, if any, unless that or the usual one must be passed over."""
    wanted = channel_for(notice, facts.rules)
    if not facts.channels.delivering:
        return wanted
    turns, holds = facts.channels.in_turn(wanted), _holds(notice, facts, wanted)
    chosen = facts.channels.first_that(lambda name: name in holds and not holds[name], wanted)
    return chosen if any(holds.values()) and chosen and chosen != turns[0] else wanted


def edit_limit(notice: Notice, facts: RoutingFacts) -> Hold | None:
    return _held_until(facts.edits.next_allowed(facts.now), Reason.EDIT_LIMIT, facts)


def digest_slot(notice: Notice, facts: RoutingFacts) -> Hold | None:
    since = notice.deferred_at or notice.created_at
    if notice.notice_class is not NoticeClass.LOW or facts.digest_leaving or since > facts.now + SKEW:
        return None
    return _held_until(facts.pacing.slot_after(since, facts.zone), Reason.DIGEST_SLOT, facts)


def merge_window(notice: Notice, facts: RoutingFacts) -> Hold | None:
    if notice.notice_class is not NoticeClass.NORMAL or notice.session is None:
        return None
    last = facts.carried.get((notice.source, notice.session))
    if last is None:
        return None
    return _held_until(last + timedelta(minutes=facts.pacing.merge_minutes), Reason.MERGE_WINDOW, facts)


def reminder_flood(notice: Notice, facts: RoutingFacts) -> Hold | None:
    flood = facts.floods.covering(notice, facts.now)
    if flood is None or (notice.seq and notice.seq <= flood.released):
        return None
    return _held_until(flood.next_at, Reason.REMINDER_FLOOD, facts)


def hourly_cap(notice: Notice, facts: RoutingFacts) -> Hold | None:
    full_until = _cap_full_until(notice, facts)
    if full_until is None:
        return None
    return _held_until(min(full_until, _next_pass(notice, facts) or full_until), Reason.HOURLY_CAP, facts)


def _cap_full_until(notice: Notice, facts: RoutingFacts) -> datetime | None:
    """None if the cap of its class has room for it."""
    cap, counted = facts.pacing.cap(notice.notice_class), facts.counted.get(notice.notice_class, ())
    if cap is None or (notice.notice_class is NoticeClass.LOW and not notice.shape.capped_when_low):
        return None
    if notice.notice_class is NoticeClass.DECISION:
        if notice.seq not in facts.cards:
            return end if (end := facts.cards.next_place(cap)) > facts.now else None
        cap += CARD_PASSES  # It has its place, so only previews are counted against it.
    return end if len(counted) >= cap and (end := counted[cap - 1] + CAP_WINDOW) > facts.now else None


def _next_pass(notice: Notice, facts: RoutingFacts) -> datetime | None:
    """From when it may pass a full cap, if ever."""
    if notice.notice_class is NoticeClass.DECISION and notice.seq not in facts.cards:
        return facts.cards.next_pass(notice.source, notice.session)
    if notice.notice_class is NoticeClass.URGENT and facts.urgent_passes < URGENT_PASSES:
        first = facts.first_urgent.get(notice.source)
        return facts.now if first is None or 0 < notice.seq <= first else None
    return None


def _held_until(end: datetime, reason: Reason, facts: RoutingFacts) -> Hold | None:
    return Hold(NoticeStatus.HELD, reason, end) if end > facts.now else None


Rule = Callable[[Notice, RoutingFacts], Hold | None]

# The first rule that stops a notice decides. A duplicate never gets this far: the ledger answers with the original.
WHETHER: tuple[Rule, ...] = (expiry, muted, season, snooze, at_desk, quiet_hours, no_channel)
HOW_OFTEN: tuple[Rule, ...] = (digest_slot, merge_window, reminder_flood, hourly_cap)
# An edit makes no sound.
FOR_EDITS: tuple[Rule, ...] = (expiry, muted, season, edit_limit)


def route(notice: Notice, facts: RoutingFacts) -> Route:
    attention = None if notice.deferred_at else attention_for(notice, facts.rules)
    if attention is Attention.MUTED and notice.seq and not notice.message_id:
        return route(notice.deferred(facts.now), facts)._replace(deferred=True)
    if attention is Attention.DIGEST:
        notice = notice._replace(notice_class=NoticeClass.LOW)
    # A notice in a frozen message has already passed the caps, and that message still counts toward them.
    awaited = notice.notice_class is NoticeClass.NORMAL and (notice.source, notice.session) in facts.awaited
    paced = not notice.message_id and attention is not Attention.ALWAYS and not awaited
    channel = _channel(notice, facts)
    rules = WHETHER + HOW_OFTEN if paced else WHETHER
    for rule in FOR_EDITS if notice.shape is NoticeShape.UPDATE else rules:
        if stop := rule(notice, facts):
            if stop.reason is Reason.HOURLY_CAP and notice.notice_class is NoticeClass.URGENT:
                return route(notice._replace(notice_class=NoticeClass.NORMAL), facts)._replace(demoted=True)
            return Route(*stop, notice.notice_class, channel=channel)
    silent = _is_silent(notice, facts)
    if notice.message_id or notice.seq in facts.cards:
        passed_cap = notice.passed_cap
    else:
        passed_cap = paced and _cap_full_until(notice, facts) is not None
    return Route(NoticeStatus.QUEUED, None, None, notice.notice_class, silent, passed_cap=passed_cap, channel=channel)


def route_in_turn(subjects: Sequence[Notice], facts: RoutingFacts, cards_had: Mapping[str, int]) -> list[Route]:
    """Route notices, giving each free place in the card cap to the source that has had the fewest cards.

    `cards_had` is each source's count for the last hour. The places that are given are added to `facts.cards`.
    """
    routes: dict[int, Route] = {}
    waiting: defaultdict[str, deque[Notice]] = defaultdict(deque)
    for notice in sorted(subjects, key=lambda notice: notice.seq):
        if notice.notice_class is NoticeClass.DECISION and notice.seq not in facts.cards:
            waiting[notice.source].append(notice)
        else:
            routes[notice.seq] = route(notice, facts)
    turns = sorted((cards_had.get(source, 0), cards[0].seq, source) for source, cards in waiting.items())
    while turns:
        count, _, source = heapq.heappop(turns)
        card = waiting[source].popleft()
        routes[card.seq] = chosen = route(card, facts)
        if chosen.status is NoticeStatus.QUEUED:
            facts.cards.add(CountedCard(card.seq, source, card.session, facts.now, chosen.passed_cap, card.is_card))
            count += 1
        if waiting[source]:
            heapq.heappush(turns, (count, waiting[source][0].seq, source))
    return [routes[notice.seq] for notice in subjects]
