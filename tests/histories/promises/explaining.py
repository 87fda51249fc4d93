"""Promises 5 and 6: what the gateway says about itself."""

from tests.histories.history import SLOWEST_RECOVERY
from tests.histories.model import HOUR, LENGTHS, MINUTE
from tests.histories.promises.base import Promise

# The checks that a crash, an outage or a rest gives no cause to fail.
_NEVER_FAILING = ("database", "loops", "monitors", "sessions", "failures")


class RestingOrBroken(Promise):
    """Resting and broken never look alike."""

    number = 5

    def __init__(self, history):
        super().__init__(history)
        # For each channel whose last attempt at a message found it down: when the first and the last such attempt was.
        self._down = {}
        self._has_failed = self._has_crashed = False
        # For each channel that has not shown since that it works: when it last failed, and whether it was gone.
        self._failures = {}
        # The channels that were down for minutes while another worked, and from when.
        self._long_outages = {}

    def attempted(self, service, part, mishap):
        now, name = self.history.now, service.name
        if mishap not in (None, "call meanwhile"):
            self._failures[name] = now, mishap == "gone" or self._failures.get(name, (now, False))[1]
            self._has_failed = True
        if not (part and part.message) and mishap != "rate limit":
            return
        if mishap in ("down", "gone") and self.history.loop.startswith("sender"):
            since, last = self._down.get(name, (now, now))
            self._down[name] = since if now - last <= MINUTE else now, now
        else:
            self._down.pop(name, None)

    def crashed(self):
        self._down.clear()
        self._has_crashed = True

    def received(self, received):
        now, name, order = self.history.now, received.service.name, list(self.history.services)
        if not received.confirmed or name == "terminal":
            return
        # A reply shows that the service works, though not that the chat of the notices still exists.
        failed_at, gone = self._failures.get(name, (now, False))
        if received.part.message or (not gone and now > failed_at + SLOWEST_RECOVERY):
            self._failures.pop(name, None)
            self._down.pop(name, None)
        for other in order[: order.index(name)] if received.part.message else ():
            since, last = self._down.get(other, (now, now))
            if last - since > 2 * MINUTE and self.history.services[other].outage_ends > now + 2 * MINUTE:
                self._long_outages.setdefault(other, since)

    def accepted(self, caller, operation, arguments, result):
        if operation == "self_vitals":
            self._check_vitals(result)
        elif operation == "test_channels" and result["ok"]:
            self._down.pop(arguments["name"], None)

    def _check_vitals(self, vitals):
        history, model, checks = self.history, self.model, vitals["checks"]
        down = [name for name, (_, last) in self._down.items() if history.now - last < MINUTE and name not in model.off]
        if down and history.is_at_rest:
            self.count("vitals while a channel is down")
            self.require(not vitals["ok"] and not checks["channels"]["ok"], f"all seems well while {down} is down")
        if not self._has_failed:
            resting = model.in_season or model.is_snoozed(model.now) or model.is_quiet
            self.count("vitals while resting" if resting else "vitals while well")
            self.require(checks["channels"]["ok"], f"no send has failed, yet: {checks['channels']['problems']}")
            held = checks["outbox"]["figures"]["cards_held"]
            stuck = len(checks["outbox"]["problems"]) > bool(held)
            self.require(not (stuck and history.is_at_rest), f"no send has failed, yet: {checks['outbox']['problems']}")
        for name in (*_NEVER_FAILING, *["reminders"] * history.is_at_rest, *["agent"] * (not history.agent.has_failed)):
            self.require(checks[name]["ok"], f"nothing is wrong with {name}, yet: {checks[name]['problems']}")

    def ended(self, notices, decisions):
        history = self.history
        alarms = [each for each in history.received if any(source == "bellpull" for _, _, source in each.part.notices)]
        rejected = any(each["status"] == "failed" for each in notices.values())
        vitals = history.look("self_vitals")
        self._check_vitals(vitals)
        unknown = [each for each, record in decisions.items() if record["state"] == "unknown"]
        self.require(vitals["checks"]["actions"]["ok"] == (not unknown), f"the vitals are wrong about {unknown}")
        for name in (each.name for each in history.chats):
            self.require(vitals["checks"][name]["ok"], f"all is well, yet: {vitals['checks'][name]['problems']}")
        for name, failing in vitals["checks"]["channels"]["figures"].items():
            may_be = name in self._failures or self._has_crashed
            self.require(may_be or not failing, f"{name} has worked since it last failed, and is said to be failing")
        if rejected:
            return
        for each in unknown:
            self.require(any(f"({each})" in alarm.text for alarm in alarms), f"no alarm says that {each} is in doubt")
        for name, since in self._long_outages.items():
            self.count("long outage beside a working channel")
            told = any(name in alarm.text and alarm.at >= since - HOUR for alarm in alarms)
            self.require(told, f"no alarm says that {name} was down")
        for monitor in self.model.monitors.values():
            due = monitor.at + LENGTHS[monitor.arguments["every"]]
            if due + 6 * HOUR + SLOWEST_RECOVERY < history.now:
                self.count("monitor lapsed")
                told = any(monitor.arguments["name"] in each.text and each.part.message for each in history.received)
                self.require(told, f"no alarm says that {monitor.id} missed its check-in")


class Reasons(Promise):
    """Every outcome has a reason that the owner can read."""

    number = 6

    def refused(self, caller, operation, arguments, refusal):
        self.require(refusal.code != "internal", f"{operation} hit a fault: {refusal.__cause__!r}")
        self.require(refusal.message and refusal.hint, f"{operation} was refused with no reason or no next step")

    def accepted(self, caller, operation, arguments, result):
        if operation != "notify_user" or result["duplicate"]:
            return
        model, reason = self.model, result["reason"]
        self.require(result["status"] == "queued" or reason, f"{result['id']} is {result['status']} with no reason")
        self.count(f"receipt {result['status']}{f': {reason}' if reason else ''}")
        is_true = {
            "quiet_hours": model.is_quiet,
            "snoozed": model.is_snoozed(model.now),
            "season": model.in_season is not False,
            "at_desk": caller.source in model.at_desk,
            "muted": any(rule.get("attention") == "muted" and rule["source"] == caller.source for rule in model.rules),
            "merge_window": "session" in arguments,
            "hourly_cap": model.notices or self.history.received,
            "channel_failing": self.history.disturbed,
            "expired": False,
        }
        self.require(is_true.get(reason, True), f"{result['id']} is said to wait for {reason}, which is not so")

    def ended(self, notices, decisions):
        history = self.history
        unsent = [each for each in notices.values() if each["status"] != "sent"]
        for record in unsent:
            self.require(record["reason"], f"{record['id']} is {record['status']} with no reason")
        for record in decisions.values():
            decision, state = self.model.decisions[record["id"]], record["state"]
            self.require(record["sentence"], f"{record['id']} has no sentence")
            if state in ("lapsed", "failed", "unknown"):
                self.require((record["result"] or {}).get("reason"), f"{record['id']} is {state} with no reason")
            if state == "lapsed":
                stale = (
                    decision.arguments.get("target") in history.board.closed or decision.source in self.model.at_desk
                )
                self.require(decision.may_lapse or stale, f"{record['id']} has lapsed with no cause")
            if state == "expired":
                self.require(decision.deadline <= history.now, f"{record['id']} has expired early")
        for some in (unsent, list(notices.values()), list(decisions.values())):
            for record in history.chance.sample(some, min(len(some), 1)):
                self._check_story(record)

    def _check_story(self, record):
        explained = self.history.look("explain", id=record["id"])
        story, status = explained["story"], record.get("status") or record["state"]
        self.require(story and all(each["sentence"] for each in story), f"{record['id']} has no story")
        self.require(story and story[-1]["status"] == status, f"the story of {record['id']} does not end in {status}")
        if "channel" in record and status == "sent":
            channels = {each.service.name for each in self.history.carrying[record["id"]]}
            self.require(record["channel"] in channels, f"{record['id']} is said to have gone by {record['channel']}")
