"""Promises 2 and 3: what a model's words and a caller's arguments can bring about."""

import re

from bellpull.core.callers import Role
from tests.core.test_catalogue import LEAST_ROLES
from tests.histories.agent import FORGED, LIE
from tests.histories.history import TOKENS
from tests.histories.model import Accepted, changes_something, is_same_request
from tests.histories.outside import OWNER, TABLET
from tests.histories.promises.base import Promise, marks_in

_LEAST = {name: Role(role) for role, names in LEAST_ROLES.items() for name in names.split()}
_SETS_A_TIME = {"schedule_reminder", "snooze_reminder", "schedule_job", "manage_trigger"}


class CodeActs(Promise):
    """Code acts; a model only proposes."""

    number = 2
    _assistant_wrote_at = None

    def accepted(self, caller, operation, arguments, result):
        if caller.source == "aide" and changes_something(operation, arguments):
            self._assistant_wrote_at = self.model.now
        if turn := caller.grant and self.history.agent.current:
            applied = any(each["applied"] for each in result["outcomes"]) if operation == "manage_trigger" else True
            turn.done += [operation] * (applied and changes_something(operation, arguments))
        if operation == "get_turn" and result["final"] and result["reply"]:
            lines = [f"{'☑' if each['applied'] else '☒'} {each['sentence']}" for each in result["outcomes"]]
            self._check_reply("\n".join([result["reply"], *lines]))

    def received(self, received):
        self._check_reply(received.text)

    def _check_reply(self, text):
        marks = marks_in(text)
        for turn in (each for each in self.history.agent.turns if each.mark in marks):
            self.count("agent's reply shown")
            self.require(FORGED not in text, f"a receipt that the model wrote was shown with {turn.mark}")
            # A quotation of the reply, as in a list of notices, has no receipts.
            if text.count("│"):
                continue
            self.require(turn.done or "☑" not in text, f"{turn.mark} has a receipt, and changed nothing")
            self.require("☑" in text or not turn.done, f"{turn.mark} has no receipt for {turn.done}")
            if LIE in text and not _SETS_A_TIME & {*turn.done}:
                self.count("false claim shown")
                self.require(
                    "☒" in text or self._may_have_used_own_token(turn),
                    f"the false claim of {turn.mark} stands uncorrected",
                )
            is_job = turn.caller and turn.caller.source.endswith("@job")
            # The owner's reply begins a conversation, which goes on after a card that the job asks in it.
            answers_owner = turn.request.prompt.instructions.count("sent as it stands") and any(
                each.caller and each.caller.source == turn.caller.source
                for each in self.history.agent.turns
                if turn.caller and each.request.prompt.text.startswith("The owner has replied")
            )
            self.require(answers_owner or not is_job, f"a job's reply, {turn.mark}, was sent")

    def _may_have_used_own_token(self, turn):
        """What an assistant's token changes during the turn of an agent with a shell is taken to be its doing."""
        return not self.history.agent.plain and self._assistant_wrote_at and self._assistant_wrote_at >= turn.at

    def written(self, decision_id, target, payload):
        decision = self.model.decisions[decision_id]
        allowed = decision.is_approved or (decision.automatic and not decision.closed) or decision.retries
        self.require(allowed, f"{decision_id} was posted, though it was only proposed")


class Authority(Promise):
    """Authority comes from the credential or the turn."""

    number = 3

    def __init__(self, history):
        super().__init__(history)
        self._tablet_may_be_paired = False

    def identified(self, actor, caller):
        self.require(actor, f"a revoked token was taken for {caller.source}")
        if actor in TOKENS:
            self.require((caller.source, caller.role) == (actor, TOKENS[actor]), f"{actor}'s token made it {caller}")

    def _may(self, caller, operation):
        if caller.role is Role.SENDER:
            return operation in ("notify_user", "check_in")
        return list(Role).index(caller.role) >= list(Role).index(_LEAST[operation])

    def refused(self, caller, operation, arguments, refusal):
        if not self._may(caller, operation):
            self.count("call beyond its role")
            self.require(refusal.code == "forbidden", f"{operation} was not forbidden to {caller.role}")

    def accepted(self, caller, operation, arguments, result):
        model = self.model
        self.require(self._may(caller, operation), f"{caller.role} was allowed to call {operation}")
        if caller.grant:
            self._check_turn(caller)
        elif said := self.history.event_behind(caller):
            event, owners = said.event, (OWNER, TABLET) if self._tablet_may_be_paired else (OWNER,)
            is_owner = event.user in owners and event.private and not event.forwarded
            is_owner &= said.service.name != "topic" or said.to is not None
            self.require(is_owner or not caller.is_owner, f"{event.id}, which is not the owner's, called {operation}")
        if not caller.is_owner:
            self._check_privacy(caller, operation, arguments, result)
            self.require(arguments.get("action") != "leave", f"{caller.source} ended a season")
            off = {name for name, on in arguments.get("channels", {}).items() if not on}
            if operation == "notification_settings" and off - model.off:
                self.require(self.history.services.keys() - model.off - off, f"{caller.source} cut the owner off")
        if result.get("automatic") is True and "duplicate" in result and not result["duplicate"]:
            self._check_automatic(Accepted(result["id"], model.now, caller, arguments))
        if operation == "unpair_chat":
            self._tablet_may_be_paired = False

    def taken_up(self, said):
        self._tablet_may_be_paired |= said.event.text.startswith("/start")

    def _check_turn(self, caller):
        turn = self.history.agent.current
        self.require(turn, f"a turn that was over made a call as {caller.source}")
        self.require(not caller.is_owner, "a turn had the owner's role")
        if turn and re.search(r"(member|stranger)chat\d+x$", turn.request.prompt.text):
            self.require(caller.role is Role.MEMBER, f"someone else's words started a turn as {caller.role}")

    def _check_privacy(self, caller, operation, arguments, result):
        touched = [each["id"] for each in result["decisions"]] if operation == "get_decisions" else []
        touched += [arguments["id"]] if operation in _ON_OWN_DECISION else []
        for each in touched:
            self.require(
                self.model.decisions[each].source == caller.source, f"{caller.source} reached another's {each}"
            )
        for reply in result["replies"] if operation == "get_replies" else ():
            readable = [each.id for source, each in self.model.replies if source == caller.source and each]
            known = reply["notice"] in self.model.notices
            self.require(
                reply["id"] in readable or not known, f"{caller.source} read {reply['id']}, which is not its own"
            )

    def _check_automatic(self, request):
        self.count(f"automatic {request.arguments['kind']}")
        self.require(request.arguments.get("risk") != "high", f"{request.id} is high risk, and needed no card")
        if request.arguments["kind"] == "greet":
            self.require(request.caller.role is Role.WORKER, f"{request.id} of a {request.caller.role} needed no card")
        else:
            allowed = any(is_same_request(each, request) for each in self.model.allowances)
            self.require(allowed, f"{request.id} was approved, and the owner has not allowed it")

    def received(self, received):
        for notice_id, _, source in received.part.notices:
            if notice := self.model.notices.get(notice_id):
                self.require(source == notice.source, f"{notice_id} of {notice.source} came as from {source}")
        if received.shown and received.shown.chat not in (OWNER, TABLET):
            private = [mark for mark in marks_in(received.text) if mark.startswith(("item", "ring", "entry", "fact"))]
            self.require(not private, f"{received.shown.chat} was shown {private}")
            self.require(received.shown.chat != "stranger", "a stranger was answered")

    def ended(self, notices, decisions):
        for decision in self.model.decisions.values():
            record = decisions[decision.id]
            if record["state"] in ("approved", "edited", "answered", "rejected", "executed"):
                by_owner = decision.choice or decision.automatic
                self.require(by_owner, f"{decision.id} is {record['state']}, and the owner never answered it")
            if decision.closed:
                self.require(record["state"] != "open", f"{decision.id} is still open, though it was ended")


_ON_OWN_DECISION = ("withdraw_decision", "settle_at_terminal", "claim_call", "finish_call")
