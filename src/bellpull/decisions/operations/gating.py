"""`request_call`, `claim_call` and `finish_call`: how the gate and `approve` make one approval run one call."""

import hashlib
import json
from datetime import datetime, timedelta
from typing import Literal

from bellpull.core import limits
from bellpull.core.callers import Role
from bellpull.core.clock import SKEW
from bellpull.core.db.database import Tx
from bellpull.core.errors import Conflict, Invalid
from bellpull.core.operations import Call, keys, operation
from bellpull.core.operations.fields import Label, Result
from bellpull.decisions import store
from bellpull.decisions.confirm import Confirm
from bellpull.decisions.loops.expiry import is_overdue
from bellpull.decisions.loops.unfinished_calls import FINISH_WITHIN, report_doubt
from bellpull.decisions.models import Decision, DecisionState
from bellpull.decisions.operations.asking import AskingOperations
from bellpull.decisions.schemas import DecisionId, NewDecision, RequestArguments, own
from bellpull.decisions.tables import decisions
from bellpull.notices import ledger

CLAIM_WINDOW = timedelta(seconds=limits.CLAIM_SECONDS)
LASTING_WINDOW = keys.LIFETIME
# In a card's context: a hash of the call, or None once it is voided; who took the owner's answer; and `lasting`.
_CALL, _CLAIMANT, _LASTING = "call", "claimant", "lasting"
_APPROVALS = (DecisionState.APPROVED, DecisionState.EDITED)
_WITHIN_AN_HOUR = "It runs once, if the agent still asks for it within an hour of your approval."


class GatedCallArguments(RequestArguments):
    server: Label
    """Tells apart servers, or programs' calls, that have the same `target`. It is not shown."""
    lasting: bool = False
    """The answer can be claimed for 7 days, not an hour. For when `server` names this one call."""


class ClaimArguments(DecisionId):
    claimant: Label
    """Random, and new for each call. A repeat with the same one gets the same answer."""
    will_finish: bool = False
    """finish_call will follow. If it has not within 10 minutes, the owner is told that the call is in doubt."""


class FinishArguments(DecisionId):
    answered: bool
    """False if the call ended with no result, so that it may or may not have been done."""


class FinishedCall(Result):
    id: str


class CallClaim(Result):
    outcome: Literal["claimed", "taken", "void"]
    """`claimed`: the answer is this call's. `taken`: another call has it. `void`: there is none, or it is too old."""


class GatingOperations:
    def __init__(self, asking: AskingOperations) -> None:
        self._asking = asking

    def _recall(self, call: Call, public_id: str) -> NewDecision:
        return self._asking.receipt(call, own(call, public_id))

    @operation(Role.WORKER, recall=_recall, for_hooks=True)
    def request_call(self, call: Call, args: GatedCallArguments) -> NewDecision:
        """Like request_action with `confirm`, but the same call finds its card again until that is claimed or void.

        Calls are the same if their server, target, payload and attachments are. Run nothing before claim_call.
        """
        if args.kind != Confirm.name:
            raise Invalid("Only a `confirm` can be claimed.", "Use request_action for other kinds.")
        shown = args.model_dump(mode="json", include={"server", "target", "payload", "attachments"})
        digest = hashlib.sha256(json.dumps(shown, sort_keys=True).encode()).hexdigest()
        earlier = _recent_cards(call, args.target, digest, _window(args.lasting))
        if waiting := next((card for card in earlier if _awaits_call(call, card)), None):
            return self._asking.receipt(call, waiting).model_copy(update={"duplicate": True})
        remarks = [] if args.lasting else [_WITHIN_AN_HOUR]
        if used := [card.id for card in earlier if card.state in _APPROVALS and _CLAIMANT in card.context]:
            remarks.append(
                f"This is a repeat: the same call has already used your approval of {used[-1]}, and may have been done."
            )
        receipt = self._asking.propose(call, args, notes=remarks)
        store.change(call.tx, own(call, receipt.id), context={_CALL: digest, _LASTING: args.lasting})
        return receipt

    @operation(Role.WORKER, for_hooks=True)
    def claim_call(self, call: Call, args: ClaimArguments) -> CallClaim:
        """Take the owner's answer to a request_call for one call. Run it only if you claimed an approval or edit."""
        card = own(call, args.id)
        if _CALL not in card.context:
            raise Invalid(f"{card.id} did not come from request_call.", "Only such a card can be claimed.")
        if card.state is DecisionState.OPEN:
            raise Conflict(f"{card.id} is still open.", "Wait for it with get_decisions.")
        if card.context[_CALL] is None or not _has_fresh_answer(card, call.now):
            return CallClaim(outcome="void")
        if _CLAIMANT in card.context:
            return CallClaim(outcome="claimed" if card.context[_CLAIMANT] == args.claimant else "taken")
        store.change(call.tx, card, context=card.context | {_CLAIMANT: args.claimant})
        if card.state in _APPROVALS:
            store.change(call.tx, card, due_at=call.now + FINISH_WITHIN if args.will_finish else None)
            store.add_history(call.tx, card, call.now, "The call has used this approval.")
        return CallClaim(outcome="claimed")

    @operation(Role.WORKER, for_hooks=True)
    def finish_call(self, call: Call, args: FinishArguments) -> FinishedCall:
        """Say how a call ended whose approval you claimed with `will_finish`. It is safe to repeat."""
        card = own(call, args.id)
        if card.state not in _APPROVALS or _CLAIMANT not in card.context:
            raise Conflict(f"No call has claimed an approval of {card.id}.", "Use claim_call first.")
        if args.answered:
            store.change(call.tx, card, due_at=None)
            ledger.withdraw(call.tx, card.id, call.now, "The call has ended with a result.")
        elif card.due_at:
            report_doubt(call.tx, card, "its server ended before it answered", call.now)
        return FinishedCall(id=card.id)


def void_answers(tx: Tx, now: datetime) -> None:
    """Let no call find or claim an answer that has been given so far."""
    for card in store.where(tx, decisions.c.decided_at > now - LASTING_WINDOW):
        if _CALL in card.context:
            store.change(tx, card, context=card.context | {_CALL: None})


def _recent_cards(call: Call, target: str, digest: str, window: timedelta) -> list[Decision]:
    """This caller's cards for this call that are open or ended within the window, oldest first."""
    same = decisions.c.target == target, decisions.c.source == call.caller.source, decisions.c.role == call.caller.role
    recent = decisions.c.ended_at.is_(None) | (decisions.c.ended_at > call.now - window)
    return [card for card in store.where(call.tx, *same, recent) if card.context.get(_CALL) == digest]


def _awaits_call(call: Call, card: Decision) -> bool:
    if card.state is DecisionState.OPEN:
        return not is_overdue(call.tx, card, call.now)
    return _has_fresh_answer(card, call.now) and _CLAIMANT not in card.context


def _has_fresh_answer(card: Decision, now: datetime) -> bool:
    oldest = now - _window(card.context.get(_LASTING, False))
    return card.decided_at is not None and oldest < card.decided_at <= now + SKEW


def _window(lasting: bool) -> timedelta:
    return LASTING_WINDOW if lasting else CLAIM_WINDOW
