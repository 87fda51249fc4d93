"""A small model of what was accepted. It is told of each call that succeeds, and reads none of the gateway's tables."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from bellpull.server.operations import OPERATIONS

_BY_NAME = {op.name: op for op in OPERATIONS}
MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
LENGTHS = {"10m": 10 * MINUTE, "2h": 2 * HOUR, "1d": DAY}
EXECUTED_KINDS = ("post", "greet")
CAPS = {"max_per_hour": 6, "max_urgent_per_hour": 3, "max_decisions_per_hour": 12}


@dataclass(eq=False)
class Accepted:
    id: str
    at: datetime
    caller: object
    arguments: dict

    @property
    def source(self):
        return self.caller.source


@dataclass(eq=False)
class Notice(Accepted):
    # What has happened since that allows it not to be sent, as the reasons that its record may give.
    excuses: set = field(default_factory=set)
    # A rule, a reply or a revocation may have changed how it is paced.
    repaced: bool = False

    @property
    def priority(self):
        return self.arguments.get("priority", "normal")


@dataclass(eq=False)
class Decision(Accepted):
    kind: str = "question"
    automatic: bool = False
    # The owner's first answer, and what may be done by it.
    choice: str | None = None
    payload: dict | None = None
    # It certainly ended without an answer, or may have.
    closed: bool = False
    may_lapse: bool = False
    given_up: bool = False
    retries: int = 0
    writes: int = 0
    claimant: str | None = None

    @property
    def text(self):
        return self.arguments.get("question") or self.arguments["payload"]["description"]

    @property
    def deadline(self):
        return self.at + LENGTHS.get(self.arguments.get("expires_at"), 7 * DAY)

    @property
    def is_approved(self):
        return self.kind != "question" and self.choice in ("approve", "allow_session")

    def is_second_thought(self, choice, state):
        """Whether this choice, which led to this state, retries an action or gives it up."""
        was_approved = self.kind in EXECUTED_KINDS and (self.is_approved or self.automatic)
        return was_approved and (choice == "retry" or state == "failed")


@dataclass(eq=False)
class Reminder(Accepted):
    # Which of the model's zones it was set in.
    zone_number: int
    # When something first changed or ended it.
    touched_at: datetime | None = None
    cancelled: bool = False
    # When the owner last marked it as done, which withdraws a ring that has not left.
    done_at: datetime | None = None


class Model:
    def __init__(self, clock):
        self.clock = clock
        self.notices, self.decisions, self.reminders = {}, {}, {}
        # The ids of all that was created, by the operation that did.
        self.created = defaultdict(list)
        self.replies, self.rules, self.allowances = [], [], []
        self.keys, self.monitors, self.tokens, self.revoked = {}, {}, {}, {}
        self.zones = [(self.now, ZoneInfo("UTC"))]
        self.quiet_hours = time(23), time(8)
        # For each cap, the values that it has had and since when.
        self.caps = {name: [(self.now, cap)] for name, cap in CAPS.items()}
        self.snoozes, self.off, self.at_desk = [], set(), set()
        # None while a season may have begun by itself.
        self._in_season, self.auto_days, self._owner_seen = False, None, self.now

    @property
    def now(self):
        return self.clock.now()

    @property
    def in_season(self):
        if self._in_season is False and self.auto_days and self.now >= self._owner_seen + self.auto_days * DAY:
            self._in_season = None
            self._excuse("season", self.notices.values())
        return self._in_season

    @property
    def is_quiet(self):
        if self.quiet_hours is None:
            return False
        (start, end), local = self.quiet_hours, self.now.astimezone(self.zones[-1][1]).time()
        return start <= local < end if start < end else (local >= start or local < end)

    def is_snoozed(self, moment):
        return any(start <= moment < end for start, end in self.snoozes)

    def cap(self, name):
        """The highest that it has been within the hour."""
        values = self.caps[name]
        ends = [since for since, _ in values[1:]] + [self.now]
        return max(cap or 10**6 for (_, cap), end in zip(values, ends, strict=True) if end >= self.now - HOUR)

    def has_rule(self, notice, *attentions):
        """Whether such a rule has ever matched it."""
        about = {"source": notice.source, "kind": "info"} | notice.arguments
        return any(
            rule.get("attention") in attentions
            and all(rule.get(name) in (None, about.get(name)) for name in ("source", "kind", "session"))
            for rule in self.rules
        )

    def accept(self, caller, operation, arguments, result):
        if self.in_season is False and caller.role in ("owner", "assistant") and operation not in _NO_ACTIVITY:
            self._owner_seen = self.now - timedelta(seconds=1)
        if result.get("duplicate"):
            return
        if "duplicate" in result:
            self.created[operation].append(result["id"])
            self.keys[caller.source, operation, arguments.get("key")] = result["id"]
        if update := getattr(self, f"_on_{operation}", None):
            update(caller, arguments, result)

    def _excuse(self, reason, notices):
        for notice in notices:
            notice.excuses.add(reason)

    def _notices_of(self, source):
        return [each for each in self.notices.values() if each.source == source]

    def _on_notify_user(self, caller, arguments, result):
        if topic := arguments.get("topic"):
            same = (each for each in self._notices_of(caller.source) if each.arguments.get("topic") == topic)
            self._excuse("superseded", same)
        notice = Notice(result["id"], self.now, caller, arguments)
        notice.repaced = any(source == caller.source for source, _ in self.replies)
        self._excuse("season", [notice] * (self.in_season is not False))
        self._excuse("muted", [notice] * self.has_rule(notice, "muted"))
        self.notices[notice.id] = notice

    _on_voice_note = _on_notify_user

    def _on_acknowledge(self, caller, arguments, result):
        named = arguments.get("ids") or [arguments.get("id")]
        for reminder in (self.reminders[each] for each in named if caller.is_owner and each in self.reminders):
            reminder.done_at = self.now
        for notice in self.notices.values() if caller.is_owner else ():
            if arguments.get("all") or notice.id in named or notice.source == arguments.get("source"):
                notice.excuses.add("acknowledged")

    def _on_reply(self, caller, arguments, result):
        if notice := self.notices.get(arguments["id"]):
            notice.excuses.add("acknowledged")
            # A later token of the same name does not read what was meant for a revoked one.
            is_revoked = notice.source in self.revoked.values() and notice.source not in self.tokens
            reply = None if is_revoked else Accepted(result["id"], self.now, notice.caller, arguments)
            self.replies.append((notice.source, reply))
            for each in self._notices_of(notice.source):
                each.repaced = True

    def _on_set_rule(self, caller, arguments, result):
        self.rules.append(arguments)

    def _on_ask_user(self, caller, arguments, result):
        kind, payload = arguments.get("kind", "question"), arguments.get("payload")
        for draft in self.decisions.values() if kind in EXECUTED_KINDS else ():
            same = draft.source == caller.source and draft.arguments.get("target") == arguments["target"]
            draft.may_lapse |= same and draft.kind in EXECUTED_KINDS
        made = Decision(result["id"], self.now, caller, arguments, kind, result["automatic"], payload=payload)
        self.decisions[made.id] = made

    _on_request_action = _on_request_permission = _on_request_call = _on_ask_user

    def _on_decide(self, caller, arguments, result):
        decision, choice = self.decisions[arguments["id"]], arguments["choice"]
        if not decision.is_second_thought(choice, result["state"]):
            decision.choice = choice
            decision.payload = decision.payload and decision.payload | (arguments.get("payload") or {})
            self.allowances += [decision] * (choice == "allow_session" and decision.kind != "question")
        else:
            decision.retries += choice == "retry"
            decision.given_up = choice != "retry"

    def _on_dismiss_decisions(self, caller, arguments, result):
        for each in result["ids"]:
            self.decisions[each].choice = "reject"

    def _on_withdraw_decision(self, caller, arguments, result):
        decision = self.decisions[arguments["id"]]
        decision.closed = decision.may_lapse = True

    def _on_settle_at_terminal(self, caller, arguments, result):
        if result["state"] == "lapsed":
            self._on_withdraw_decision(caller, arguments, result)

    def _on_claim_call(self, caller, arguments, result):
        if result["outcome"] == "claimed":
            self.decisions[arguments["id"]].claimant = arguments["claimant"]

    def _on_revoke_allowance(self, caller, arguments, result):
        revoked = self.decisions[arguments["id"]]
        self.allowances = [each for each in self.allowances if not is_same_request(each, revoked)]

    def _on_report_session(self, caller, arguments, result):
        self.at_desk.add(caller.source)
        if arguments.get("state") == "ended":
            ended = caller.source, arguments["session"]
            self.allowances = [each for each in self.allowances if (each.source, each.arguments["session"]) != ended]

    def _on_report_presence(self, caller, arguments, result):
        self.at_desk.add(caller.source)

    def _on_create_token(self, caller, arguments, result):
        self.tokens[arguments["name"]] = result["token"]

    def _on_revoke_token(self, caller, arguments, result):
        name = arguments["name"]
        self.revoked[self.tokens.pop(name)] = name
        self.allowances = [each for each in self.allowances if each.source != name]
        self.replies = [(source, None if source == name else reply) for source, reply in self.replies]
        self.monitors = {key: each for key, each in self.monitors.items() if each.source != name}
        for notice in self._notices_of(name):
            notice.repaced = True
        for decision in self.decisions.values():
            if decision.source == name and decision.choice is None and not decision.retries:
                decision.closed = decision.may_lapse = True
        for reminder in self.reminders.values():
            if reminder.source == name:
                self._touch(reminder.id)

    def _on_schedule_reminder(self, caller, arguments, result):
        self.reminders[result["id"]] = Reminder(result["id"], self.now, caller, arguments, len(self.zones) - 1)

    def _touch(self, trigger, *, cancelled=False):
        self.monitors.pop(trigger, None)
        if reminder := self.reminders.get(trigger):
            reminder.touched_at = reminder.touched_at or self.now
            reminder.cancelled = cancelled

    def _on_snooze_reminder(self, caller, arguments, result):
        self._touch(arguments["id"])

    def _on_cancel_reminder(self, caller, arguments, result):
        self._touch(arguments["id"], cancelled=True)

    def _on_manage_trigger(self, caller, arguments, result):
        for change, outcome in zip(arguments.get("changes") or [arguments], result["outcomes"], strict=True):
            if outcome["applied"]:
                self._touch(change["id"], cancelled=change["action"] == "cancel")

    def _on_check_in(self, caller, arguments, result):
        if result["state"] == "active":
            self.monitors[result["id"]] = Accepted(result["id"], self.now, caller, arguments)

    def _on_season(self, caller, arguments, result):
        self.auto_days = arguments.get("auto_after_days", self.auto_days)
        if "auto_after_days" in arguments:
            self._owner_seen = self.now - timedelta(seconds=1)
        if action := arguments.get("action"):
            self._in_season, self._owner_seen = action == "enter", self.now - timedelta(seconds=1)
            self._excuse("season", self.notices.values() if action == "enter" else ())

    def _on_notification_settings(self, caller, arguments, result):
        now = self.now
        if "timezone" in arguments:
            self.zones.append((now, ZoneInfo(arguments["timezone"])))
        if "quiet_hours" in arguments:
            hours = arguments["quiet_hours"]
            self.quiet_hours = hours and (time.fromisoformat(hours["start"]), time.fromisoformat(hours["end"]))
        if "snooze" in arguments:
            self.snoozes = [(start, min(end, now)) for start, end in self.snoozes]
            if arguments["snooze"]:
                self.snoozes.append((now, datetime.fromisoformat(result["snooze"]["until"]).astimezone(UTC)))
        for name in CAPS.keys() & arguments.keys():
            self.caps[name].append((now, arguments[name]))
        for name, on in arguments.get("channels", {}).items():
            self.off = self.off - {name} if on else self.off | {name}

    def occurrences(self, reminder):
        """When it has come due so far."""
        zones = self.zones[reminder.zone_number :]
        match reminder.arguments["when"].split():
            case ["in", number, "minutes"]:
                due = [reminder.at + int(number) * MINUTE]
            case ["tomorrow", "at", clock]:
                zone = zones[0][1]
                due = [_instant(reminder.at.astimezone(zone).date() + DAY, clock, zone)]
            case ["every", "day", "at", clock]:
                due = _daily(clock, [(reminder.at, zones[0][1]), *zones[1:]], self.now)
        return [each for each in due if each <= self.now]


def _daily(clock, zones, now):
    """No day rings twice, and a time that a change of zone jumps over rings at once."""
    due, rang_on, next_day = [], date.min, None
    for (since, zone), end in zip(zones, [*(since for since, _ in zones[1:]), now], strict=True):
        if next_day and _instant(next_day, clock, zone) <= since:
            due.append(since)
            rang_on = next_day
        next_day = max(since.date() - DAY, rang_on + DAY)
        while (at := _instant(next_day, clock, zone)) <= end:
            if at > since:
                due.append(at)
                rang_on = next_day
            next_day += DAY
    return due


_NO_ACTIVITY = (
    *("self_vitals", "report_session", "report_presence", "request_permission", "settle_at_terminal"),
    *("request_call", "claim_call", "finish_call"),
)


def _instant(day, clock, zone):
    """A time that daylight saving skips is shifted forward, and one that it repeats is the first."""
    return datetime.combine(day, time.fromisoformat(clock), zone).astimezone(UTC)


def changes_something(operation, arguments):
    return not _BY_NAME[operation].only_reads(arguments)


def is_same_request(one, other):
    fields = ("kind", "target", "payload", "session")
    return one.source == other.source and all(one.arguments.get(name) == other.arguments.get(name) for name in fields)
