"""Generated from the operation catalogue by scripts/generate.py. Times are ISO 8601 text."""

from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict, Unpack, cast

from bellpull.client.connection import Connection
from bellpull.client.threads import AsyncConnection, awaitable

NoticeStatus = Literal["queued", "held", "sent", "suppressed", "withdrawn", "expired", "failed"]
Reason = Literal[
    "expired",
    "muted",
    "season",
    "snoozed",
    "at_desk",
    "quiet_hours",
    "digest_slot",
    "merge_window",
    "hourly_cap",
    "reminder_flood",
    "edit_limit",
    "daily_quota",
    "only_counted",
    "superseded",
    "resolved",
    "acknowledged",
    "channel_failing",
    "unconfirmed",
    "rejected",
    "set_aside",
]
DecisionState = Literal[
    "open",
    "approved",
    "edited",
    "executing",
    "executed",
    "failed",
    "unknown",
    "answered",
    "rejected",
    "lapsed",
    "expired",
]
Risk = Literal["low", "medium", "high"]
SessionState = Literal["blocked", "failed", "finished", "working", "lost", "ended"]
TriggerState = Literal["active", "paused", "off", "done", "cancelled"]
TriggerAction = Literal["pause", "resume", "cancel", "edit", "enable", "disable", "set_time", "set_active_hours"]
Attention = Literal["always", "digest", "muted"]
Role = Literal["sender", "member", "worker", "routine", "assistant", "owner"]
TurnState = Literal["queued", "running", "done", "failed", "cancelled"]


class File(TypedDict):
    name: str
    content: bytes | str


class NotifyArguments(TypedDict):
    key: NotRequired[str | None]
    attachments: NotRequired[list[File | Path] | None]
    text: str
    title: NotRequired[str | None]
    priority: NotRequired[Literal["low", "normal", "urgent"]]
    kind: NotRequired[str]
    session: NotRequired[str | None]
    task: NotRequired[str | None]
    topic: NotRequired[str | None]
    update: NotRequired[bool]
    expires_at: NotRequired[str | None]


class Receipt(TypedDict):
    id: str
    duplicate: bool
    status: NoticeStatus
    reason: Reason | None
    until: str | None
    sentence: str


class ReplyArguments(TypedDict):
    key: NotRequired[str | None]
    id: str
    text: str


class ReplyReceipt(TypedDict):
    id: str
    duplicate: bool
    sentence: str


class GetRepliesArguments(TypedDict):
    session: NotRequired[str | None]
    notice: NotRequired[str | None]
    after: NotRequired[str | None]
    wait_seconds: NotRequired[float]
    peek: NotRequired[bool]


class ReplyView(TypedDict):
    id: str
    notice: str
    session: str | None
    text: str
    at: str
    picked_up_at: str | None


class ReplyList(TypedDict):
    replies: list[ReplyView]


class NoticesArguments(TypedDict):
    kinds: NotRequired[list[str] | None]
    session: NotRequired[str | None]
    source: NotRequired[str | None]
    search: NotRequired[str | None]
    since: NotRequired[str | None]
    until: NotRequired[str | None]
    status: NotRequired[NoticeStatus | None]
    priority: NotRequired[Literal["low", "normal", "urgent", "alarm"] | None]
    unread: NotRequired[bool]
    before: NotRequired[str | None]
    limit: NotRequired[int]


class AttachmentView(TypedDict):
    id: str
    name: str
    media_type: str
    size: int


class NoticeView(TypedDict):
    id: str
    at: str
    source: str
    kind: str
    priority: str
    asked_priority: str
    unread: bool
    replies: list[ReplyView]
    title: str | None
    text: str
    session: str | None
    task: str | None
    subject: str | None
    references: list[str]
    attachments: list[AttachmentView]
    status: NoticeStatus
    reason: Reason | None
    until: str | None
    channel: str | None
    sent_at: str | None


class NoticePage(TypedDict):
    framing: str | None
    notices: list[NoticeView]
    more: bool
    cursor: str | None


class AcknowledgeArguments(TypedDict):
    id: NotRequired[str | None]
    ids: NotRequired[list[str] | None]
    source: NotRequired[str | None]
    all: NotRequired[bool]
    up_to: NotRequired[str | None]
    undo: NotRequired[str | None]


class Acknowledged(TypedDict):
    count: int
    undo: str | None
    sentence: str


class UndoneReminder(TypedDict):
    id: str
    text: str
    source: str
    rang_at: str
    again_at: str | None


class UndoneReminders(TypedDict):
    reminders: list[UndoneReminder]
    more: bool


class TimelineArguments(TypedDict):
    hours: NotRequired[int]


class HoldPeriod(TypedDict):
    kind: Literal["quiet_hours", "snooze", "season"]
    start: str
    end: str


class NoticeSpan(TypedDict):
    id: str
    source: str
    gist: str
    status: NoticeStatus
    came: str
    left: str | None


class Timeline(TypedDict):
    start: str
    end: str
    bands: list[HoldPeriod]
    notices: list[NoticeSpan]
    more: bool


class ListAttachmentsArguments(TypedDict):
    id: str


class AttachmentList(TypedDict):
    attachments: list[AttachmentView]


class AttachmentId(TypedDict):
    id: str


class AttachmentContent(TypedDict):
    name: str
    media_type: str
    content: str


class QuietHoursChange(TypedDict):
    start: NotRequired[str | None]
    end: NotRequired[str | None]


class SnoozeChange(TypedDict):
    minutes: NotRequired[int | None]
    until: NotRequired[str | None]


class DailyChange(TypedDict):
    enabled: NotRequired[bool | None]
    time: NotRequired[str | None]


class HeartbeatChange(TypedDict):
    enabled: NotRequired[bool | None]
    every_minutes: NotRequired[int | None]
    start: NotRequired[str | None]
    end: NotRequired[str | None]


class PacingChange(TypedDict):
    quiet_hours: NotRequired[QuietHoursChange | None]
    max_per_hour: NotRequired[int | None]
    max_urgent_per_hour: NotRequired[int | None]
    max_decisions_per_hour: NotRequired[int | None]
    merge_minutes: NotRequired[int]
    digest_slots: NotRequired[list[str]]


class SettingsChange(PacingChange):
    timezone: NotRequired[str]
    snooze: NotRequired[SnoozeChange | None]
    channels: NotRequired[dict[str, bool]]
    escalate_minutes: NotRequired[int | None]
    location: NotRequired[str | None]
    language: NotRequired[Literal["en", "zh", "de", "es", "fr"] | None]
    date_order: NotRequired[Literal["mdy", "dmy"] | None]
    keep_days: NotRequired[int | None]
    morning_brief: NotRequired[DailyChange]
    evening_brief: NotRequired[DailyChange]
    reflection_nudge: NotRequired[DailyChange]
    heartbeat: NotRequired[HeartbeatChange]
    max_turns_per_day: NotRequired[int]


class QuietHoursView(TypedDict):
    start: str
    end: str


class SnoozeView(TypedDict):
    until: str


class DailyView(TypedDict):
    enabled: bool
    time: str


class HeartbeatView(TypedDict):
    enabled: bool
    every_minutes: int
    start: str
    end: str
    caveat: str | None


class Settings(TypedDict):
    timezone: str
    timezone_confirmed: bool
    quiet_hours: QuietHoursView | None
    snooze: SnoozeView | None
    max_per_hour: int | None
    max_urgent_per_hour: int | None
    max_decisions_per_hour: int | None
    merge_minutes: int
    digest_slots: list[str]
    channels: dict[str, bool]
    escalate_minutes: int | None
    location: str | None
    language: Literal["en", "zh", "de", "es", "fr"] | None
    date_order: Literal["mdy", "dmy"] | None
    keep_days: int | None
    morning_brief: DailyView
    evening_brief: DailyView
    reflection_nudge: DailyView
    heartbeat: HeartbeatView
    max_turns_per_day: int
    now: str


class SettingsPreview(TypedDict):
    effects: list[str]


class SeasonArguments(TypedDict):
    action: NotRequired[Literal["enter", "leave"] | None]
    meaning: NotRequired[str | None]
    entry_note: NotRequired[str | None]
    auto_after_days: NotRequired[int | None]
    keeper_days: NotRequired[int]


class SeasonView(TypedDict):
    active: bool
    since: str | None
    automatic: bool
    starts_at: str | None
    meaning: str | None
    entry_note: str | None
    auto_after_days: int | None
    keeper_days: int


class ChannelView(TypedDict):
    name: str
    on: bool
    failing_since: str | None
    problem: str | None


class ChannelList(TypedDict):
    channels: list[ChannelView]


class ChannelTestArguments(TypedDict):
    name: NotRequired[str | None]


class ChannelTest(TypedDict):
    name: str
    ok: bool
    problem: str | None
    reason: str | None
    two_way: bool


class ChannelTests(TypedDict):
    ok: bool
    channels: list[ChannelTest]


class ReplayArguments(TypedDict):
    days: NotRequired[int]
    settings: NotRequired[PacingChange]


class ReplayTotals(TypedDict):
    interruptions: int
    longest_wait_minutes: int
    waiting: int
    never_sent: int


class ReplayDay(TypedDict):
    day: str
    was: int
    as_set: int
    would_be: int


class Difference(TypedDict):
    id: str
    came: str
    was: NoticeStatus
    was_sent_at: str | None
    would_be: NoticeStatus
    would_be_sent_at: str | None


class Replay(TypedDict):
    sentence: str
    start: str
    notices: int
    was: ReplayTotals
    as_set: ReplayTotals
    would_be: ReplayTotals
    days: list[ReplayDay]
    differing: int
    differences: list[Difference]


class VoiceNoteArguments(TypedDict):
    key: NotRequired[str | None]
    text: str
    title: NotRequired[str | None]


class Voices(TypedDict):
    installed: list[str]
    chosen: str
    obstacle: str | None


class ChooseVoiceArguments(TypedDict):
    name: str


class AskArguments(TypedDict):
    key: NotRequired[str | None]
    attachments: NotRequired[list[File | Path] | None]
    session: NotRequired[str | None]
    expires_at: NotRequired[str | None]
    question: str
    options: NotRequired[list[str] | None]


class DecisionView(TypedDict):
    id: str
    kind: str
    state: DecisionState
    final: bool
    choice: str | None
    note: str | None
    result: dict[str, Any] | None
    sentence: str
    source: str
    session: str | None
    summary: str
    options: list[str]
    target: str | None
    payload: dict[str, Any]
    risk: Risk
    automatic: bool
    replaced_by: str | None
    expires_at: str


class NewDecision(DecisionView):
    duplicate: bool


class RequestArguments(TypedDict):
    key: NotRequired[str | None]
    attachments: NotRequired[list[File | Path] | None]
    session: NotRequired[str | None]
    expires_at: NotRequired[str | None]
    kind: str
    target: str
    payload: dict[str, Any]
    summary: str
    rationale: NotRequired[str | None]
    risk: NotRequired[Risk]


class GetDecisionsArguments(TypedDict):
    ids: NotRequired[list[str] | None]
    state: NotRequired[DecisionState | None]
    before: NotRequired[str | None]
    wait_seconds: NotRequired[float]


class DecisionList(TypedDict):
    decisions: list[DecisionView]


class DecisionId(TypedDict):
    id: str


class DecideArguments(DecisionId):
    choice: str
    note: NotRequired[str | None]
    payload: NotRequired[dict[str, Any] | None]
    confirmed: NotRequired[bool]


class DismissArguments(TypedDict):
    source: str
    note: NotRequired[str | None]


class Dismissed(TypedDict):
    ids: list[str]
    sentence: str


class ReviewArguments(TypedDict):
    which: NotRequired[Literal["waiting", "history", "named"]]
    ids: NotRequired[list[str] | None]
    before: NotRequired[str | None]
    limit: NotRequired[int]
    source: NotRequired[str | None]
    newest_first: NotRequired[bool]


class Passage(TypedDict):
    sentence: str
    exact: str | None


class PayloadField(TypedDict):
    name: str
    required: bool
    choices: list[str]
    is_object: bool


class EarlierDraft(TypedDict):
    id: str
    state: DecisionState
    note: str | None
    payload: dict[str, Any]


class Card(DecisionView):
    at: str
    prompted_by: str
    passages: list[Passage]
    attachments: list[AttachmentView]
    rationale: str | None
    remarks: list[str]
    would_pass: bool | None
    fields: list[PayloadField]
    drafted: dict[str, Any] | None
    previous: EarlierDraft | None
    choices: list[str]


class Cards(TypedDict):
    cards: list[Card]
    more: bool
    waiting: dict[str, int]


class AutonomyArguments(TypedDict):
    weeks: NotRequired[int]


class WeekOfCards(TypedDict):
    week: str
    kind: str
    source: str
    automatic: int
    approved: int
    edited: int
    rejected: int
    lapsed: int
    expired: int
    open: int
    checks_passed: int
    checks_stopped: int
    passed_but_unwanted: int


class Autonomy(TypedDict):
    weeks: list[WeekOfCards]


class ListSessionsArguments(TypedDict):
    ended: NotRequired[bool]


class AllowanceView(TypedDict):
    id: str
    description: str
    at: str


class SessionView(TypedDict):
    id: str
    source: str
    session: str
    runtime: str
    project: str
    state: SessionState
    since: str
    detail: str | None
    cards: list[str]
    at_desk: bool
    allowances: list[AllowanceView]


class SessionList(TypedDict):
    sessions: list[SessionView]


class RevokedAllowance(TypedDict):
    sentence: str


class PresenceReport(TypedDict):
    session: str
    idle_seconds: NotRequired[float | None]


class SessionReport(PresenceReport):
    runtime: str
    project: str
    process: NotRequired[str | None]
    state: NotRequired[Literal["working", "blocked", "finished", "failed", "ended"] | None]
    detail: NotRequired[str | None]
    needs_you: NotRequired[str | None]
    by_owner: NotRequired[bool]


class ReportedSession(TypedDict):
    id: str
    state: SessionState


class PresenceArguments(TypedDict):
    sessions: list[PresenceReport]
    after: NotRequired[str | None]
    wait_seconds: NotRequired[float]


class HeldNotice(TypedDict):
    id: str
    session: str | None


class NoticePreview(TypedDict):
    title: str
    text: str


class HeldAtDesk(TypedDict):
    held: list[HeldNotice]
    newest: NoticePreview | None


class SettleArguments(DecisionId):
    outcome: Literal["allowed", "denied", "answered", "unknown", "abandoned"]


class GatedCallArguments(RequestArguments):
    server: str
    lasting: NotRequired[bool]


class ClaimArguments(DecisionId):
    claimant: str
    will_finish: NotRequired[bool]


class CallClaim(TypedDict):
    outcome: Literal["claimed", "taken", "void"]


class FinishArguments(DecisionId):
    answered: bool


class FinishedCall(TypedDict):
    id: str


class ScheduleArguments(TypedDict):
    key: NotRequired[str | None]
    text: str
    when: NotRequired[str | None]
    condition: NotRequired[str | None]
    wait: NotRequired[bool]
    repeat_until_done: NotRequired[str | None]


class TriggerView(TypedDict):
    id: str
    kind: str
    version: int
    state: TriggerState
    text: str
    description: str | None
    timezone: str
    next: list[str]
    details: dict[str, Any]
    caveat: str | None
    source: str
    actions: list[TriggerAction]


class Reminder(TriggerView):
    assumed: list[str]
    sentence: str


class NewReminder(Reminder):
    duplicate: bool


class ReminderId(TypedDict):
    id: str


class SnoozeArguments(ReminderId):
    when: str


class PageArguments(TypedDict):
    after: NotRequired[str | None]
    limit: NotRequired[int]


class ReminderPage(TypedDict):
    cursor: str | None
    reminders: list[TriggerView]


class PreviewArguments(TypedDict):
    when: NotRequired[str | None]
    condition: NotRequired[str | None]
    id: NotRequired[str | None]


class ReminderPreview(TypedDict):
    description: str | None
    timezone: str
    next: list[str]
    assumed: list[str]
    by_weather: bool


class JobArguments(TypedDict):
    key: NotRequired[str | None]
    prompt: str
    when: str


class NewJob(TriggerView):
    duplicate: bool
    assumed: list[str]
    sentence: str


class TriggersArguments(PageArguments):
    without_pending: NotRequired[bool]


class TriggerPage(TypedDict):
    cursor: str | None
    triggers: list[TriggerView]


class Change(TypedDict):
    expected_version: NotRequired[int | None]
    text: NotRequired[str | None]
    when: NotRequired[str | None]
    condition: NotRequired[str | None]
    wait: NotRequired[bool | None]
    time: NotRequired[str | None]
    start: NotRequired[str | None]
    end: NotRequired[str | None]
    id: str
    action: TriggerAction


class ManageArguments(TypedDict):
    expected_version: NotRequired[int | None]
    text: NotRequired[str | None]
    when: NotRequired[str | None]
    condition: NotRequired[str | None]
    wait: NotRequired[bool | None]
    time: NotRequired[str | None]
    start: NotRequired[str | None]
    end: NotRequired[str | None]
    changes: NotRequired[list[Change] | None]
    id: NotRequired[str | None]
    action: NotRequired[TriggerAction | None]


class ChangeOutcome(TypedDict):
    id: str
    applied: bool
    error: str | None
    sentence: str
    trigger: TriggerView | None


class ChangeOutcomes(TypedDict):
    outcomes: list[ChangeOutcome]


class RuleArguments(TypedDict):
    key: NotRequired[str | None]
    attention: NotRequired[Attention | None]
    source: NotRequired[str | None]
    session: NotRequired[str | None]
    kind: NotRequired[str | None]
    channel: NotRequired[str | None]
    until: NotRequired[str | None]


class RuleReceipt(TypedDict):
    id: str
    duplicate: bool
    version: int
    sentence: str


class WeekArguments(TypedDict):
    start: NotRequired[str | None]
    days: NotRequired[int]


class EventView(TypedDict):
    start: str
    end: str
    summary: str
    location: str | None
    all_day: bool


class Week(TypedDict):
    framing: str | None
    events: list[EventView]
    unreadable: int
    stale_since: str | None
    problems: list[str]


class ConditionsView(TypedDict):
    at: str
    code: int | None
    words: str | None
    temperature: float | None
    precipitation: float | None
    wind: float | None


class DayView(TypedDict):
    day: str
    code: int | None
    words: str | None
    low: float | None
    high: float | None
    precipitation: float | None
    precipitation_chance: int | None


class WeatherReport(TypedDict):
    place: str
    fahrenheit: bool
    current: ConditionsView
    days: list[DayView]
    credit: str


class BriefArguments(TypedDict):
    which: NotRequired[Literal["morning", "evening"]]


class BriefView(TypedDict):
    framing: str | None
    title: str
    text: str
    would_send: bool


class ItemView(TypedDict):
    id: str
    text: str
    description: str
    due: str | None


class BeatRun(TypedDict):
    first: str
    last: str
    beats: int
    sentence: str


class HeartbeatStatus(TypedDict):
    enabled: bool
    description: str
    next: str | None
    agent_configured: bool
    judgements_today: int
    max_judgements: int
    messages_today: int
    max_messages: int
    checklist: list[ItemView]
    recent: list[BeatRun]
    sentence: str


class AddArguments(TypedDict):
    key: NotRequired[str | None]
    text: str
    when: NotRequired[str | None]


class NewItem(ItemView):
    duplicate: bool
    assumed: list[str]
    sentence: str


class ItemId(TypedDict):
    id: str


class RemovedItem(TypedDict):
    id: str
    sentence: str


class RememberArguments(TypedDict):
    key: NotRequired[str | None]
    text: str
    tags: NotRequired[list[str] | None]


class Remembered(TypedDict):
    id: str
    duplicate: bool
    sentence: str


class RecallArguments(TypedDict):
    query: NotRequired[str | None]
    tags: NotRequired[list[str] | None]
    before: NotRequired[str | None]
    limit: NotRequired[int]


class MemoryView(TypedDict):
    id: str
    at: str
    source: str
    text: str
    tags: list[str]


class Recalled(TypedDict):
    framing: str | None
    memories: list[MemoryView]
    more: bool


class ForgetArguments(TypedDict):
    id: str


class Forgotten(TypedDict):
    sentence: str


class WriteReflectionArguments(TypedDict):
    key: NotRequired[str | None]
    text: str
    date: NotRequired[str | None]
    reading: NotRequired[str | None]


class EntryView(TypedDict):
    id: str
    version: str
    date: str
    text: str
    reading: str | None
    written_at: str
    edited_at: str | None
    note: str | None
    note_state: Literal["none", "pending", "written", "failed"]
    note_failure: str | None


class EntryReceipt(EntryView):
    sentence: str


class Written(EntryReceipt):
    duplicate: bool


class ReflectionsArguments(TypedDict):
    id: NotRequired[str | None]
    date: NotRequired[str | None]
    after: NotRequired[str | None]
    limit: NotRequired[int]


class BookView(TypedDict):
    id: str
    title: str
    author: str | None
    page: int
    pages: int
    chapter: str | None


class JournalPage(TypedDict):
    framing: str | None
    book: BookView | None
    entries: list[EntryView]
    cursor: str | None


class Today(TypedDict):
    framing: str | None
    book: BookView | None
    entries: list[EntryView]
    date: str
    written: bool
    rest_day: bool


class EntryArguments(TypedDict):
    id: str


class EditReflectionArguments(EntryArguments):
    text: NotRequired[str | None]
    date: NotRequired[str | None]
    reading: NotRequired[str | None]
    expected_version: NotRequired[str | None]


class Deleted(TypedDict):
    sentence: str


class RestDaysArguments(TypedDict):
    add: NotRequired[list[str] | None]
    remove: NotRequired[list[str] | None]


class RestDaysView(TypedDict):
    weekly: list[str]
    dates: list[str]
    sentence: str


class ImportBookArguments(TypedDict):
    key: NotRequired[str | None]
    content: str
    title: NotRequired[str | None]
    filename: NotRequired[str | None]


class BookReceipt(BookView):
    sentence: str


class ImportedBook(BookReceipt):
    duplicate: bool


class BookList(TypedDict):
    books: list[BookView]


class ReadBookArguments(TypedDict):
    id: NotRequired[str | None]
    page: NotRequired[int | None]


class ChapterView(TypedDict):
    title: str
    page: int


class BookPage(TypedDict):
    book: BookView
    page: int
    chapter: str | None
    text: str
    contents: list[ChapterView]


class BookArguments(TypedDict):
    id: str


class ProactiveMessage(TypedDict):
    id: str
    sent_at: str
    kind: str
    title: str | None
    text: str
    subject: str | None
    references: list[str]


class RecentProactive(TypedDict):
    framing: str | None
    messages: list[ProactiveMessage]


class ChatArguments(TypedDict):
    key: NotRequired[str | None]
    text: str
    reply_to: NotRequired[str | None]
    wait_seconds: NotRequired[float]


class TurnEffectView(TypedDict):
    applied: bool
    sentence: str


class TurnView(TypedDict):
    id: str
    purpose: str
    role: Role
    source: str
    subject: str | None
    state: TurnState
    final: bool
    at: str
    text: str
    reply: str | None
    outcomes: list[TurnEffectView]
    account: str | None


class NewTurn(TurnView):
    duplicate: bool


class TurnArguments(TypedDict):
    id: str
    wait_seconds: NotRequired[float]


class TurnPageArguments(TypedDict):
    before: NotRequired[str | None]
    limit: NotRequired[int]


class TurnPage(TypedDict):
    configured: bool
    turns: list[TurnView]
    more: bool


class TurnRecord(TurnPage):
    max_turns_per_day: int
    used: int
    used_by_strangers: int
    failing: str | None


class SignInLink(TypedDict):
    path: str
    url: str | None
    expires_at: str


class SignedOut(TypedDict):
    sentence: str


class Check(TypedDict):
    summary: str
    problems: list[str]
    figures: dict[str, int | float]
    ok: bool


class Vitals(TypedDict):
    ok: bool
    problems: list[str]
    checks: dict[str, Check]


class CheckInArguments(TypedDict):
    name: str
    every: str


class CheckedIn(TypedDict):
    id: str
    name: str
    every: str
    state: TriggerState
    alarm_at: str | None
    sentence: str


class ExplainArguments(TypedDict):
    id: str


class StoryEvent(TypedDict):
    at: str
    status: str
    reason: str | None
    sentence: str


class Story(TypedDict):
    framing: str | None
    id: str
    title: str | None
    text: str
    status: str
    reason: str | None
    until: str | None
    story: list[StoryEvent]


class ServiceArguments(TypedDict):
    type: NotRequired[str | None]


class PairChatArguments(ServiceArguments):
    channel: NotRequired[str | None]
    take_waiting: NotRequired[bool]


class PairingOffer(TypedDict):
    channel: str
    type: str
    url: str
    message: str | None
    expires_at: str


class PairedChat(TypedDict):
    chat_id: str
    name: str | None
    paired_at: str | None


class PairableBot(TypedDict):
    channel: str
    type: str
    receiving: bool
    problem: str | None
    link_expires_at: str | None
    chats: list[PairedChat]


class PairableBots(TypedDict):
    bots: list[PairableBot]


class UnpairChatArguments(ServiceArguments):
    chat_id: NotRequired[str | None]


class PairArguments(TypedDict):
    channel: NotRequired[str | None]
    take_waiting: NotRequired[bool]


class PairingLink(TypedDict):
    channel: str
    url: str
    expires_at: str
    privacy_mode: bool
    group_advice: str


class OwnerChat(TypedDict):
    chat_id: int
    name: str | None
    paired_at: str | None


class BotView(TypedDict):
    channel: str
    receiving: bool
    problem: str | None
    link_expires_at: str | None
    chats: list[OwnerChat]


class BotList(TypedDict):
    bots: list[BotView]


class UnpairArguments(TypedDict):
    chat_id: NotRequired[int | None]


class SourceView(TypedDict):
    name: str
    role: Role | None
    last_at: str | None
    rules: list[TriggerView]


class SourceList(TypedDict):
    sources: list[SourceView]


class CreateTokenArguments(TypedDict):
    key: NotRequired[str | None]
    name: str
    role: NotRequired[Role]


class NewToken(TypedDict):
    id: str
    duplicate: bool
    role: Role
    token: str | None


class TokenView(TypedDict):
    name: str
    role: Role
    created_at: str


class TokenList(TypedDict):
    tokens: list[TokenView]


class TokenName(TypedDict):
    name: str


class SourceName(TypedDict):
    source: str


class StorageReset(TypedDict):
    sentence: str


class AuditArguments(TypedDict):
    source: NotRequired[str | None]
    before: NotRequired[int | None]
    limit: NotRequired[int]


class AuditEntry(TypedDict):
    seq: int
    at: str
    source: str
    role: Role
    surface: str
    operation: str
    arguments: str | None
    outcome: str
    created_id: str | None


class AuditPage(TypedDict):
    entries: list[AuditEntry]
    more: bool


class Client(Connection):
    """One typed method for each operation."""

    def notify_user(self, **arguments: Unpack[NotifyArguments]) -> Receipt:
        """Tell the owner something. bellpull decides when to send it. Never resend one that is `queued` or `held`.

        Details: it answers at once with what it decided. Such a notice is stored, and is delivered unless it expires.
        """
        return cast(Receipt, self.call("notify_user", arguments))

    def reply(self, **arguments: Unpack[ReplyArguments]) -> ReplyReceipt:
        """Answer a notice, which also marks it as read. Only its source can read the answer.

        If bellpull's own agent sent the notice, it is woken. If nobody picks the reply up in two minutes, you are told.
        """
        return cast(ReplyReceipt, self.call("reply", arguments))

    def get_replies(self, **arguments: Unpack[GetRepliesArguments]) -> ReplyList:
        """Read the owner's replies to your notices, oldest first."""
        return cast(ReplyList, self.call("get_replies", arguments))

    def notices(self, **arguments: Unpack[NoticesArguments]) -> NoticePage:
        """List what agents have told the owner, sent or not, newest first."""
        return cast(NoticePage, self.call("notices", arguments))

    def acknowledge(self, **arguments: Unpack[AcknowledgeArguments]) -> Acknowledged:
        """Mark a notice as dealt with, or a reminder's present occurrence as done, so that it rings no more.

        A series goes on. `source` and `all` leave reminders and cards as they are.
        """
        return cast(Acknowledged, self.call("acknowledge", arguments))

    def undone_reminders(self) -> UndoneReminders:
        """List the reminders that have rung and are not done, newest first.

        One that does not repeat until it is done is listed for a week.
        """
        return cast(UndoneReminders, self.call("undone_reminders"))

    def notice_timeline(self, **arguments: Unpack[TimelineArguments]) -> Timeline:
        """Show when each recent notice came and left, with the quiet hours, snoozes and seasons of that time."""
        return cast(Timeline, self.call("notice_timeline", arguments))

    def list_attachments(self, **arguments: Unpack[ListAttachmentsArguments]) -> AttachmentList:
        """List the files that came with a notice or a card."""
        return cast(AttachmentList, self.call("list_attachments", arguments))

    def read_attachment(self, **arguments: Unpack[AttachmentId]) -> AttachmentContent:
        """Read a file that came with a notice or a card."""
        return cast(AttachmentContent, self.call("read_attachment", arguments))

    def notification_settings(self, **arguments: Unpack[SettingsChange]) -> Settings:
        """Show the owner's settings, or change them. Only the fields that you give are changed.

        To mute everything for a while, give `snooze`. Details: a change applies at once to what is being held.
        """
        return cast(Settings, self.call("notification_settings", arguments))

    def preview_settings(self, **arguments: Unpack[SettingsChange]) -> SettingsPreview:
        """Show what a new `timezone`, a `snooze` or fewer `keep_days` would move, hold or delete. It stores nothing."""
        return cast(SettingsPreview, self.call("preview_settings", arguments))

    def season(self, **arguments: Unpack[SeasonArguments]) -> SeasonView:
        """Show, enter or leave a season: a long rest in which agents' notices are recorded but never sent.

        Reminders and alarms still arrive. Only the fields that you give are changed. For a break of up to a day,
        use the snooze in notification_settings instead.
        """
        return cast(SeasonView, self.call("season", arguments))

    def list_channels(self) -> ChannelList:
        """List the channels in order of preference, each with its present problem, if any."""
        return cast(ChannelList, self.call("list_channels"))

    def test_channels(self, **arguments: Unpack[ChannelTestArguments]) -> ChannelTests:
        """Send a test message through each channel now, past every hold, and report how each attempt went."""
        return cast(ChannelTests, self.call("test_channels", arguments))

    def replay(self, **arguments: Unpack[ReplayArguments]) -> Replay:
        """Run the recent notices again under other settings, and compare with what happened. It changes nothing."""
        return cast(Replay, self.call("replay", arguments))

    def voice_note(self, **arguments: Unpack[VoiceNoteArguments]) -> Receipt:
        """Like notify_user, but spoken as a Telegram voice message where possible.

        Details: elsewhere it goes as text. It is paced like a normal notice, and this answers at once. One that is
        `queued` or `held` is stored and will be delivered, so do not send it again.
        """
        return cast(Receipt, self.call("voice_note", arguments))

    def voices(self) -> Voices:
        """List the installed voices, and say which one speaks voice notes."""
        return cast(Voices, self.call("voices"))

    def choose_voice(self, **arguments: Unpack[ChooseVoiceArguments]) -> Voices:
        """Choose the voice of every note that has not been spoken yet. `bellpull voice download` installs one."""
        return cast(Voices, self.call("choose_voice", arguments))

    def ask_user(self, **arguments: Unpack[AskArguments]) -> NewDecision:
        """Ask the owner a question, then wait for the answer with get_decisions. Details: it returns at once."""
        return cast(NewDecision, self.call("ask_user", arguments))

    def request_action(self, **arguments: Unpack[RequestArguments]) -> NewDecision:
        """Propose an action in the owner's name, then follow it with get_decisions.

        bellpull does and signs the GitHub kinds itself. `confirm` asks leave to act yourself: go ahead only once it is
        `approved`. If it is `edited`, do only the owner's version, in `result.payload`.

        Details: it returns at once. A GitHub action is done at most once, and needs no signature of yours. A first
        response that passes its checks may be posted without asking; `checks_failed` lists every fault, so redraft and
        call again. A new draft replaces your open one on the same target.
        """
        return cast(NewDecision, self.call("request_action", arguments))

    def get_decisions(self, **arguments: Unpack[GetDecisionsArguments]) -> DecisionList:
        """Read your own questions and proposals, with the owner's choice and the result."""
        return cast(DecisionList, self.call("get_decisions", arguments))

    def withdraw_decision(self, **arguments: Unpack[DecisionId]) -> DecisionView:
        """Take back an open question or proposal of yours."""
        return cast(DecisionView, self.call("withdraw_decision", arguments))

    def decide(self, **arguments: Unpack[DecideArguments]) -> DecisionView:
        """Answer a question, or approve or reject an action. One that is no longer open is a `conflict`."""
        return cast(DecisionView, self.call("decide", arguments))

    def dismiss_decisions(self, **arguments: Unpack[DismissArguments]) -> Dismissed:
        """Reject every open question and request of one source."""
        return cast(Dismissed, self.call("dismiss_decisions", arguments))

    def review_decisions(self, **arguments: Unpack[ReviewArguments]) -> Cards:
        """Read decisions as cards: the exact content, who prompted it, its checks, and the draft before it."""
        return cast(Cards, self.call("review_decisions", arguments))

    def autonomy(self, **arguments: Unpack[AutonomyArguments]) -> Autonomy:
        """Count how proposed actions fared, by week, kind and source. It changes nothing."""
        return cast(Autonomy, self.call("autonomy", arguments))

    def list_sessions(self, **arguments: Unpack[ListSessionsArguments]) -> SessionList:
        """List what each coding agent's session is doing, and what you have allowed for the rest of it."""
        return cast(SessionList, self.call("list_sessions", arguments))

    def revoke_allowance(self, **arguments: Unpack[DecisionId]) -> RevokedAllowance:
        """Take back what you allowed for a session on this card, so that the agent has to ask again."""
        return cast(RevokedAllowance, self.call("revoke_allowance", arguments))

    def report_session(self, **arguments: Unpack[SessionReport]) -> ReportedSession:
        """Say what a coding agent's session is doing, and whether the owner is at it.

        `working` withdraws the unsent notice whose topic is the session. `ended` ends its cards and allowances.
        """
        return cast(ReportedSession, self.call("report_session", arguments))

    def report_presence(self, **arguments: Unpack[PresenceArguments]) -> HeldAtDesk:
        """Say that sessions still run and whether the owner is at them, and read what is held so as to show it there.

        It affects only your own cards and notices. Two minutes after the last input reported, the owner is away.
        """
        return cast(HeldAtDesk, self.call("report_presence", arguments))

    def request_permission(self, **arguments: Unpack[RequestArguments]) -> NewDecision:
        """Like request_action with `confirm`, but the owner may also allow it for the rest of the session.

        The same request is then `approved` at once. Only its summary, rationale, key and expiry may differ. That choice
        is offered while report_session says that the session runs, and never for high risk.
        """
        return cast(NewDecision, self.call("request_permission", arguments))

    def settle_at_terminal(self, **arguments: Unpack[SettleArguments]) -> DecisionView:
        """Close a card of yours with what happened at the terminal, which a late answer to it is then told.

        If the owner refused or edited it while it was already `allowed` there, they are told that it went ahead.
        """
        return cast(DecisionView, self.call("settle_at_terminal", arguments))

    def request_call(self, **arguments: Unpack[GatedCallArguments]) -> NewDecision:
        """Like request_action with `confirm`, but the same call finds its card again until that is claimed or void.

        Calls are the same if their server, target, payload and attachments are. Run nothing before claim_call.
        """
        return cast(NewDecision, self.call("request_call", arguments))

    def claim_call(self, **arguments: Unpack[ClaimArguments]) -> CallClaim:
        """Take the owner's answer to a request_call for one call. Run it only if you claimed an approval or edit."""
        return cast(CallClaim, self.call("claim_call", arguments))

    def finish_call(self, **arguments: Unpack[FinishArguments]) -> FinishedCall:
        """Say how a call ended whose approval you claimed with `will_finish`. It is safe to repeat."""
        return cast(FinishedCall, self.call("finish_call", arguments))

    def schedule_reminder(self, **arguments: Unpack[ScheduleArguments]) -> NewReminder:
        """Remind the owner of something at a time, once or repeatedly. Confirm the times that the result gives.

        Details: it rings in quiet hours and seasons too, and late rather than never.
        """
        return cast(NewReminder, self.call("schedule_reminder", arguments))

    def snooze_reminder(self, **arguments: Unpack[SnoozeArguments]) -> Reminder:
        """Ring a reminder once more, whether or not it has rung. A pending one-off moves; a series never shifts."""
        return cast(Reminder, self.call("snooze_reminder", arguments))

    def cancel_reminder(self, **arguments: Unpack[ReminderId]) -> Reminder:
        """Cancel a reminder or a whole series. Details: any ring of it that is still held is withdrawn."""
        return cast(Reminder, self.call("cancel_reminder", arguments))

    def list_reminders(self, **arguments: Unpack[PageArguments]) -> ReminderPage:
        """List the pending reminders, soonest first. Paused ones are in `triggers`."""
        return cast(ReminderPage, self.call("list_reminders", arguments))

    def preview_reminder(self, **arguments: Unpack[PreviewArguments]) -> ReminderPreview:
        """Show how a time phrase and a condition would be read. It stores nothing."""
        return cast(ReminderPreview, self.call("preview_reminder", arguments))

    def schedule_job(self, **arguments: Unpack[JobArguments]) -> NewJob:
        """Have the agent woken with a prompt, once or repeatedly. For fixed words, use schedule_reminder.

        Details: only what it sends by notify_user reaches the owner. Change or cancel a job with manage_trigger.
        """
        return cast(NewJob, self.call("schedule_job", arguments))

    def triggers(self, **arguments: Unpack[TriggersArguments]) -> TriggerPage:
        """List the reminders, jobs, rules, briefs and other triggers, with their ids and allowed actions.

        Details: first come the built-in briefs, heartbeat and nudge; then the others, oldest first.
        """
        return cast(TriggerPage, self.call("triggers", arguments))

    def manage_trigger(self, **arguments: Unpack[ManageArguments]) -> ChangeOutcomes:
        """Pause, resume, edit or cancel reminders, jobs and rules.

        The ids `morning_brief`, `evening_brief`, `reflection_nudge` and `heartbeat` take `enable` and `disable`;
        the first three `set_time`, and the last `set_active_hours`. Details: a series skips what falls in a pause. A
        one-off whose time passed meanwhile is due as soon as it is resumed. The call fails only if none was applied.
        """
        return cast(ChangeOutcomes, self.call("manage_trigger", arguments))

    def set_rule(self, **arguments: Unpack[RuleArguments]) -> RuleReceipt:
        """Mute one source's notices, or change how soon or where they arrive. Remove a rule with manage_trigger.

        With no `source`, `session` or `kind` it matches every notice. Details: it applies to `notify_user` notices,
        those now held included. A rule with `until` wins over any without, which return afterwards. Then the rule with
        most fields wins; ties go to `session`, then `kind`. It replaces a rule with the same fields, if both have an
        end or neither has.
        """
        return cast(RuleReceipt, self.call("set_rule", arguments))

    def calendar_week(self, **arguments: Unpack[WeekArguments]) -> Week:
        """List the owner's calendar events for a week, or for up to 31 days, in the owner's time zone."""
        return cast(Week, self.call("calendar_week", arguments))

    def weather(self) -> WeatherReport:
        """Give the weather now and for a week at the owner's location, in °C, millimetres and km/h."""
        return cast(WeatherReport, self.call("weather"))

    def brief(self, **arguments: Unpack[BriefArguments]) -> BriefView:
        """Get today's brief as of now: weather, calendar, reminders, open decisions and results. Nothing is sent."""
        return cast(BriefView, self.call("brief", arguments))

    def heartbeat_status(self) -> HeartbeatStatus:
        """Show the heartbeat: whether it is on, today's use, and the owner's checklist."""
        return cast(HeartbeatStatus, self.call("heartbeat_status"))

    def add_checklist_item(self, **arguments: Unpack[AddArguments]) -> NewItem:
        """Add something for the heartbeat to look into on a schedule. The owner hears only when it is worth saying.

        For words that must arrive at a time, use schedule_reminder.
        """
        return cast(NewItem, self.call("add_checklist_item", arguments))

    def remove_checklist_item(self, **arguments: Unpack[ItemId]) -> RemovedItem:
        """Take an item off the heartbeat's checklist."""
        return cast(RemovedItem, self.call("remove_checklist_item", arguments))

    def remember(self, **arguments: Unpack[RememberArguments]) -> Remembered:
        """Store a lasting fact, so that recall finds it later. Details: this sets no reminder."""
        return cast(Remembered, self.call("remember", arguments))

    def recall(self, **arguments: Unpack[RecallArguments]) -> Recalled:
        """Look up facts that the owner has told you, best match first.

        It goes by words, so try others if nothing is found.
        """
        return cast(Recalled, self.call("recall", arguments))

    def forget(self, **arguments: Unpack[ForgetArguments]) -> Forgotten:
        """Delete a memory for good."""
        return cast(Forgotten, self.call("forget", arguments))

    def write_reflection(self, **arguments: Unpack[WriteReflectionArguments]) -> Written:
        """Save a journal entry. If there is an agent, it then writes its own note beneath."""
        return cast(Written, self.call("write_reflection", arguments))

    def reflections(self, **arguments: Unpack[ReflectionsArguments]) -> JournalPage:
        """Read the owner's journal, latest day first, with the agent's notes."""
        return cast(JournalPage, self.call("reflections", arguments))

    def reflections_today(self) -> Today:
        """Tell whether the owner has written in the journal today, and whether it is a rest day."""
        return cast(Today, self.call("reflections_today"))

    def edit_reflection(self, **arguments: Unpack[EditReflectionArguments]) -> EntryReceipt:
        """Change an entry and its copy in memory. A note that is already written stays."""
        return cast(EntryReceipt, self.call("edit_reflection", arguments))

    def rewrite_note(self, **arguments: Unpack[EntryArguments]) -> EntryReceipt:
        """Have the agent write an entry's note now: one that never came, or a new one in place of the old."""
        return cast(EntryReceipt, self.call("rewrite_note", arguments))

    def delete_reflection(self, **arguments: Unpack[EntryArguments]) -> Deleted:
        """Delete an entry for good, with its note and their copies in memory."""
        return cast(Deleted, self.call("delete_reflection", arguments))

    def rest_days(self, **arguments: Unpack[RestDaysArguments]) -> RestDaysView:
        """Show or change the journal's rest days, on which there is no nudge."""
        return cast(RestDaysView, self.call("rest_days", arguments))

    def import_book(self, **arguments: Unpack[ImportBookArguments]) -> ImportedBook:
        """Store a text or EPUB book in pages. It becomes the one being read. The same text again is kept once."""
        return cast(ImportedBook, self.call("import_book", arguments))

    def list_books(self) -> BookList:
        """List the books, each with its reading position."""
        return cast(BookList, self.call("list_books"))

    def read_book(self, **arguments: Unpack[ReadBookArguments]) -> BookPage:
        """Get one page. The reading position stays where it is."""
        return cast(BookPage, self.call("read_book", arguments))

    def turn_page(self, **arguments: Unpack[ReadBookArguments]) -> BookPage:
        """Move the reading position to a page, and get that page. The book becomes the one being read."""
        return cast(BookPage, self.call("turn_page", arguments))

    def delete_book(self, **arguments: Unpack[BookArguments]) -> BookReceipt:
        """Delete a book. Journal entries that name it stay."""
        return cast(BookReceipt, self.call("delete_book", arguments))

    def recent_proactive(self) -> RecentProactive:
        """The last three briefs, job outputs and heartbeat messages that reached the owner within 12 hours."""
        return cast(RecentProactive, self.call("recent_proactive"))

    def chat(self, **arguments: Unpack[ChatArguments]) -> NewTurn:
        """Say something to the agent. The message is stored at once, and is answered even after a restart."""
        return cast(NewTurn, self.call("chat", arguments))

    def get_turn(self, **arguments: Unpack[TurnArguments]) -> TurnView:
        """Read one turn, with its reply and real outcomes."""
        return cast(TurnView, self.call("get_turn", arguments))

    def chat_history(self, **arguments: Unpack[TurnPageArguments]) -> TurnPage:
        """List the exchanges of the page's and the command line's conversation, newest first."""
        return cast(TurnPage, self.call("chat_history", arguments))

    def list_turns(self, **arguments: Unpack[TurnPageArguments]) -> TurnRecord:
        """List the turns in which the agent was woken, or that wait or failed, newest first; and the budget."""
        return cast(TurnRecord, self.call("list_turns", arguments))

    def sign_in_link(self) -> SignInLink:
        """Make a single-use link that signs a browser in to the owner's page."""
        return cast(SignInLink, self.call("sign_in_link"))

    def sign_out_everywhere(self) -> SignedOut:
        """End every browser's session, and cancel every unused sign-in link."""
        return cast(SignedOut, self.call("sign_out_everywhere"))

    def self_vitals(self) -> Vitals:
        """Learn whether bellpull itself is working, and if not, what to do.

        Details: it says what is wrong, and holds no titles or text. Held notices, a snooze and a season are not faults.
        """
        return cast(Vitals, self.call("self_vitals"))

    def check_in(self, **arguments: Unpack[CheckInArguments]) -> CheckedIn:
        """For recurring work only: say that you are alive. Call again within `every`, or the owner gets an alarm.

        Details: there is one alarm. The first call starts a monitor, which stands until the owner cancels it.
        """
        return cast(CheckedIn, self.call("check_in", arguments))

    def explain(self, **arguments: Unpack[ExplainArguments]) -> Story:
        """Tell what happened to a notice, reminder, rule or decision, and why."""
        return cast(Story, self.call("explain", arguments))

    def pair_chat(self, **arguments: Unpack[PairChatArguments]) -> PairingOffer:
        """Make a single-use code that pairs a private chat as the owner's. From now on the bot's messages are read."""
        return cast(PairingOffer, self.call("pair_chat", arguments))

    def list_chats(self, **arguments: Unpack[ServiceArguments]) -> PairableBots:
        """List the bots that can be paired, each with the chats that are the owner's and whether it is receiving."""
        return cast(PairableBots, self.call("list_chats", arguments))

    def unpair_chat(self, **arguments: Unpack[UnpairChatArguments]) -> PairableBots:
        """Unpair one chat or all, and list what remains. With none left, the bot's messages are no longer read."""
        return cast(PairableBots, self.call("unpair_chat", arguments))

    def pair_telegram(self, **arguments: Unpack[PairArguments]) -> PairingLink:
        """Make a link that pairs a private Telegram chat as the owner's. From now on the bot's messages are read."""
        return cast(PairingLink, self.call("pair_telegram", arguments))

    def list_telegram_chats(self) -> BotList:
        """List the Telegram bots, each with the chats that are the owner's and whether it is receiving."""
        return cast(BotList, self.call("list_telegram_chats"))

    def unpair_telegram(self, **arguments: Unpack[UnpairArguments]) -> BotList:
        """Unpair one chat or all, and list what remains. With none left, the bot only sends again."""
        return cast(BotList, self.call("unpair_telegram", arguments))

    def list_sources(self) -> SourceList:
        """List by name every source that has a token or has sent something."""
        return cast(SourceList, self.call("list_sources"))

    def create_token(self, **arguments: Unpack[CreateTokenArguments]) -> NewToken:
        """Make a token for an agent."""
        return cast(NewToken, self.call("create_token", arguments))

    def list_tokens(self) -> TokenList:
        """List the tokens by name. The tokens themselves cannot be shown again."""
        return cast(TokenList, self.call("list_tokens"))

    def revoke_token(self, **arguments: Unpack[TokenName]) -> TokenList:
        """End a token at once, and list those that remain.

        Its open decisions lapse, and its unsent notices wait for the next digest. Its reminders, jobs and rules are
        paused, and a notice says which.
        """
        return cast(TokenList, self.call("revoke_token", arguments))

    def reset_storage(self, **arguments: Unpack[SourceName]) -> StorageReset:
        """Give a source its whole storage allowance again. Nothing is deleted."""
        return cast(StorageReset, self.call("reset_storage", arguments))

    def audit(self, **arguments: Unpack[AuditArguments]) -> AuditPage:
        """List the calls that were made, refused ones included, newest first."""
        return cast(AuditPage, self.call("audit", arguments))


class AsyncClient(AsyncConnection):
    """The methods of `Client`, to be awaited."""

    notify_user = awaitable(Client.notify_user)
    reply = awaitable(Client.reply)
    get_replies = awaitable(Client.get_replies)
    notices = awaitable(Client.notices)
    acknowledge = awaitable(Client.acknowledge)
    undone_reminders = awaitable(Client.undone_reminders)
    notice_timeline = awaitable(Client.notice_timeline)
    list_attachments = awaitable(Client.list_attachments)
    read_attachment = awaitable(Client.read_attachment)
    notification_settings = awaitable(Client.notification_settings)
    preview_settings = awaitable(Client.preview_settings)
    season = awaitable(Client.season)
    list_channels = awaitable(Client.list_channels)
    test_channels = awaitable(Client.test_channels)
    replay = awaitable(Client.replay)
    voice_note = awaitable(Client.voice_note)
    voices = awaitable(Client.voices)
    choose_voice = awaitable(Client.choose_voice)
    ask_user = awaitable(Client.ask_user)
    request_action = awaitable(Client.request_action)
    get_decisions = awaitable(Client.get_decisions)
    withdraw_decision = awaitable(Client.withdraw_decision)
    decide = awaitable(Client.decide)
    dismiss_decisions = awaitable(Client.dismiss_decisions)
    review_decisions = awaitable(Client.review_decisions)
    autonomy = awaitable(Client.autonomy)
    list_sessions = awaitable(Client.list_sessions)
    revoke_allowance = awaitable(Client.revoke_allowance)
    report_session = awaitable(Client.report_session)
    report_presence = awaitable(Client.report_presence)
    request_permission = awaitable(Client.request_permission)
    settle_at_terminal = awaitable(Client.settle_at_terminal)
    request_call = awaitable(Client.request_call)
    claim_call = awaitable(Client.claim_call)
    finish_call = awaitable(Client.finish_call)
    schedule_reminder = awaitable(Client.schedule_reminder)
    snooze_reminder = awaitable(Client.snooze_reminder)
    cancel_reminder = awaitable(Client.cancel_reminder)
    list_reminders = awaitable(Client.list_reminders)
    preview_reminder = awaitable(Client.preview_reminder)
    schedule_job = awaitable(Client.schedule_job)
    triggers = awaitable(Client.triggers)
    manage_trigger = awaitable(Client.manage_trigger)
    set_rule = awaitable(Client.set_rule)
    calendar_week = awaitable(Client.calendar_week)
    weather = awaitable(Client.weather)
    brief = awaitable(Client.brief)
    heartbeat_status = awaitable(Client.heartbeat_status)
    add_checklist_item = awaitable(Client.add_checklist_item)
    remove_checklist_item = awaitable(Client.remove_checklist_item)
    remember = awaitable(Client.remember)
    recall = awaitable(Client.recall)
    forget = awaitable(Client.forget)
    write_reflection = awaitable(Client.write_reflection)
    reflections = awaitable(Client.reflections)
    reflections_today = awaitable(Client.reflections_today)
    edit_reflection = awaitable(Client.edit_reflection)
    rewrite_note = awaitable(Client.rewrite_note)
    delete_reflection = awaitable(Client.delete_reflection)
    rest_days = awaitable(Client.rest_days)
    import_book = awaitable(Client.import_book)
    list_books = awaitable(Client.list_books)
    read_book = awaitable(Client.read_book)
    turn_page = awaitable(Client.turn_page)
    delete_book = awaitable(Client.delete_book)
    recent_proactive = awaitable(Client.recent_proactive)
    chat = awaitable(Client.chat)
    get_turn = awaitable(Client.get_turn)
    chat_history = awaitable(Client.chat_history)
    list_turns = awaitable(Client.list_turns)
    sign_in_link = awaitable(Client.sign_in_link)
    sign_out_everywhere = awaitable(Client.sign_out_everywhere)
    self_vitals = awaitable(Client.self_vitals)
    check_in = awaitable(Client.check_in)
    explain = awaitable(Client.explain)
    pair_chat = awaitable(Client.pair_chat)
    list_chats = awaitable(Client.list_chats)
    unpair_chat = awaitable(Client.unpair_chat)
    pair_telegram = awaitable(Client.pair_telegram)
    list_telegram_chats = awaitable(Client.list_telegram_chats)
    unpair_telegram = awaitable(Client.unpair_telegram)
    list_sources = awaitable(Client.list_sources)
    create_token = awaitable(Client.create_token)
    list_tokens = awaitable(Client.list_tokens)
    revoke_token = awaitable(Client.revoke_token)
    reset_storage = awaitable(Client.reset_storage)
    audit = awaitable(Client.audit)
