"""Promises 1 and 7: what reaches the owner, and how much of it."""

from collections import defaultdict

from tests.histories.history import WITHOUT_TOKEN
from tests.histories.model import DAY, HOUR, MINUTE
from tests.histories.promises.base import Promise, marks_in

URGENT_PASSES, CARD_PASSES, RINGS_IN_TEN_MINUTES = 5, 10, 10
# After these, what was about to leave may rightly wait.
_REPACING = {"notification_settings", "season", "set_rule", "manage_trigger", "revoke_token", "report_session"}


class NothingLost(Promise):
    """Nothing accepted is lost."""

    number = 1

    def __init__(self, history):
        super().__init__(history)
        self._rejected = set()
        # For each reminder's mark, the messages in which it came due anew.
        self._rings = defaultdict(list)

    def accepted(self, caller, operation, arguments, result):
        if operation in _REPACING and arguments.keys() - {"timezone"}:
            self.history.disturb()
        if operation == "notification_settings" and "timezone" in arguments and not self.history.is_at_rest:
            # What is overdue at that moment may count as rung, or as still to come in the new zone.
            for reminder in self.model.reminders.values():
                reminder.touched_at = reminder.touched_at or self.model.now
        if not result.get("duplicate"):
            return
        self.count("call answered as a duplicate")
        if original := self.model.notices.get(result["id"]):
            same = original.source == caller.source and original.arguments == arguments
            self.require(same, f"a new notice was taken for a repeat of {original.id}")

    def attempted(self, service, part, mishap):
        for notice_id, _, _ in part.notices if part and mishap == "rejection" else ():
            self._rejected.add(notice_id)
            if notice := self.model.notices.get(notice_id):
                notice.excuses.add("rejected")

    def received(self, received):
        part = received.part
        if received.is_edit or not part.message:
            return
        earlier = {each for notice_id in received.ids for each in self.history.carrying[notice_id] if not each.is_edit}
        # An escalation is meant to come a second time, and a message that another channel had only begun starts again.
        alike = part.number, received.is_escalation
        same_part = [each for each in earlier if (each.part.number, each.is_escalation) == alike]
        here = [each for each in same_part if each.service is received.service]
        elsewhere = [each for each in same_part if each.part.buttons and part.buttons]
        if here or elsewhere:
            self.require(received.repeat, f"{received.ids} came again without saying that it may be a repeat")
        if here:
            needless = all(each.confirmed and each.part.buttons for each in here)
            self.require(not (needless and part.buttons), f"{received.ids} came again although its arrival was known")
        if part.notices[0][1] == "reminder":
            for rings in (self._rings[mark] for mark in set(marks_in(received.text))):
                rings += [received] * any(all(each not in ring.ids for ring in rings) for each in received.ids)
            for reminder in self.model.reminders.values():
                if reminder.cancelled and not received.repeat:
                    self.require(reminder.arguments["text"] not in received.text, f"{reminder.id} rang once cancelled")

    def ended(self, notices, decisions):
        for notice in self.model.notices.values():
            self._check_notice(notice, notices.get(notice.id))
        for decision in self.model.decisions.values():
            self._check_card(decision, decisions.get(decision.id), notices)
        for reminder in self.model.reminders.values():
            if "condition" not in reminder.arguments:
                self._check_reminder(reminder)
        for record in notices.values():
            self.require(record["status"] != "queued", f"{record['id']} is still queued")
            if record["status"] == "sent":
                self.require(self.history.carrying[record["id"]], f"{record['id']} is recorded as sent, and never came")
        for source, reply in self.model.replies:
            if reply and source in self.model.tokens:
                read = self.history.call(source, "get_replies", notice=reply.arguments["id"], peek=True)
                texts = [each["text"] for each in read["replies"]] if read else [reply.arguments["text"]]
                self.require(reply.arguments["text"] in texts, f"{source} cannot read the reply {reply.id}")

    def _check_notice(self, notice, record):
        self.require(record, f"{notice.id} has no record")
        if not record:
            return
        carriers, reason = self.history.carrying[notice.id], record["reason"]
        self.count(f"notice {record['status']}{f': {reason}' if reason else ''}")
        if record["status"] != "sent":
            expired = "expires_at" in notice.arguments and reason == "expired"
            self.require(
                expired or reason in notice.excuses, f"{notice.id} is {record['status']} ({reason}) with no cause"
            )
            return
        text, marks = "\n".join(each.text for each in carriers), marks_in(notice.arguments["text"])
        if reason == "only_counted":
            self.require(" more. " in text, f"{notice.id} was neither shown nor counted")
        else:
            # A digest shows only the beginning.
            wanted = marks[:1] if any(len(each.ids) > 1 for each in carriers) else marks
            self.require(all(mark in text for mark in wanted), f"{notice.id} did not arrive whole")

    def _check_card(self, decision, record, notices):
        self.require(record, f"{decision.id} has no record")
        if not record or decision.automatic or record["state"] not in ("open", "expired"):
            return
        about = [each for each in notices.values() if each["subject"] == decision.id]
        arrived = any(self.history.carrying[each["id"]] for each in about)
        # The line that names an expired card is news, which a season suppresses and the owner may mark as read.
        excused = any(each["reason"] in ("season", "acknowledged") or each["id"] in self._rejected for each in about)
        self.require(arrived or excused, f"the owner was never told of {decision.id}")

    def _check_reminder(self, reminder):
        history, dues = self.history, self.model.occurrences(reminder)
        rings = self._rings[reminder.arguments["text"]]
        times = [each.at for each in rings]
        untouched_until = reminder.touched_at or history.now + DAY
        of_source = sum(each.source == reminder.source for each in self.model.reminders.values())
        may_flood = of_source > 5 and reminder.source not in WITHOUT_TOKEN
        for due in (each for each in dues if each + MINUTE < untouched_until):
            self.count("reminder due")
            if reminder.done_at and due <= reminder.done_at:
                continue
            if history.is_calm(due) and not self.model.is_snoozed(due) and not may_flood:
                self.require(any(due <= at <= due + MINUTE for at in times), f"{reminder.id} did not ring at {due}")
            elif not (reminder.touched_at or self._rejected or due > history.now - HOUR):
                self.require(any(due <= at for at in times), f"{reminder.id} never rang for {due}")
        if "repeat_until_done" not in reminder.arguments:
            # A message that may be a repeat can hold old rings beside new ones.
            new = [each.at for each in rings if each is rings[0] or not each.repeat]
            for number, at in enumerate(each for each in new if each < untouched_until):
                is_due = number < len(dues) and dues[number] <= at
                self.require(is_due, f"{reminder.id} rang at {at}, when it was not due")


class FairShares(Promise):
    """No agent can crowd out another, and together they cannot flood the owner."""

    number = 7

    def __init__(self, history):
        super().__init__(history)
        self._messages = defaultdict(list)
        # What had to leave at once, whatever the other sources had sent.
        self._entitled = []

    def _within(self, kind, length):
        return [each for each in self._messages[kind] if each.at > self.history.now - length]

    def accepted(self, caller, operation, arguments, result):
        model = self.model
        if result.get("duplicate") or model.in_season is not False or caller.source in model.at_desk:
            return
        if operation == "notify_user" and arguments.get("priority") == "urgent" and not caller.grant:
            recent = [
                each for each in model.notices.values() if each.priority == "urgent" and each.at > model.now - DAY
            ]
            sources = {each.source for each in recent}
            if caller.source not in sources and len(sources) < URGENT_PASSES and not model.is_snoozed(model.now):
                self._entitled.append(result["id"])
        elif operation in ("ask_user", "request_action") and not result["automatic"]:
            sessions = {(each.source, each.arguments.get("session")) for each in model.decisions.values()}
            if len(sessions) < CARD_PASSES - 2 and not any(source == caller.source for source, _ in sessions):
                self._entitled.append(result["id"])

    def received(self, received):
        part, model = received.part, self.model
        if part.number:
            self.require(part.silent, f"a later part of {received.ids} rang")
        if not part.message or part.number or received.is_edit:
            return
        notices, kinds = self.notices_in(received), {kind for _, kind, _ in part.notices}
        if notices:
            self.require(not model.is_snoozed(model.now), f"{received.ids} came during a snooze")
            self.require(model.in_season is not True, f"{received.ids} came during a season")
        if kinds == {"reminder"} and model.is_snoozed(model.now):
            rung = [each for each in model.reminders.values() if each.arguments["text"] in marks_in(received.text)]
            for reminder in (each for each in rung if not each.touched_at):
                self.require(reminder.at >= model.snoozes[-1][0], f"{reminder.id} rang during a later snooze")
        if model.is_quiet and not part.silent and (notices or kinds & {"decision", "alarm"}):
            is_urgent = any(each.priority == "urgent" for each in notices)
            self.require(is_urgent, f"{received.ids} rang in quiet hours")
        if len(received.ids) > 1 and notices and part.buttons:
            for source in {each.source for each in notices}:
                self.require(f"{source}:" in received.text, f"the digest has no line for {source}")
        if self.is_first_arrival(received):
            self._count_toward_caps(received, notices, kinds)

    def _count_toward_caps(self, received, notices, kinds):
        model = self.model
        if received.subject in model.decisions and kinds == {"decision"}:
            self._messages["card"].append(received)
            unanswered = [each for each in self._within("card", HOUR) if not model.decisions[each.subject].choice]
            most = model.cap("max_decisions_per_hour") + CARD_PASSES
            self.require(len(unanswered) <= most, f"{len(unanswered)} unanswered cards came within an hour")
        elif kinds == {"reminder"} and {source for _, _, source in received.part.notices} == {"aide"}:
            self._messages["ring"] += [received] * (not received.part.silent)
            rings = len(self._within("ring", 10 * MINUTE))
            self.require(rings <= RINGS_IN_TEN_MINUTES, f"an agent's reminders rang {rings} times in ten minutes")
        elif not any(each.repaced or model.has_rule(each, "always", "digest", "muted") for each in notices):
            if not any(each.priority != "low" and not each.arguments.get("update") for each in notices):
                return
            name, passes = ("max_urgent_per_hour", URGENT_PASSES) if received.part.urgent else ("max_per_hour", 0)
            self._messages[name].append(received)
            count = len(self._within(name, HOUR))
            self.require(count <= model.cap(name) + passes, f"{count} messages came within an hour, over {name}")

    def ended(self, notices, decisions):
        for entitled in self._entitled:
            if notice := self.model.notices.get(entitled):
                excused = notice.excuses or self.model.has_rule(notice, "muted", "digest")
                made, arrivals = notice, [each for each in self.history.carrying[entitled] if each.part.urgent]
            else:
                made = self.model.decisions[entitled]
                excused = decisions[entitled]["state"] not in ("open", "expired")
                arrivals = [each for each in self.history.received if made.text in each.text]
            if self.history.is_calm(made.at) and not excused:
                self.count("first of its source")
                self.require(any(each.at <= made.at + MINUTE for each in arrivals), f"{entitled} was crowded out")
