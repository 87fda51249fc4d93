"""A runtime's permission prompts: asking the owner, and recording that the terminal answered first."""

import hashlib
import json

from bellpull.core.callers import BELLPULL, Role
from bellpull.core.operations import Call, operation
from bellpull.decisions import store as decision_store
from bellpull.decisions.models import Decision, DecisionState, Risk
from bellpull.decisions.operations.asking import AskingOperations
from bellpull.decisions.schemas import DecisionView, NewDecision, RequestArguments, own, view
from bellpull.integrations.sessions import store
from bellpull.integrations.sessions.models import SessionState
from bellpull.integrations.sessions.schemas import SettleArguments
from bellpull.notices import deliveries, ledger
from bellpull.notices.models import NoticeClass, NoticeDraft

# These may differ between two requests for the same thing.
_INCIDENTAL = {"summary", "rationale", "key", "expires_at"}
_OUTCOMES = {
    "allowed": "it was allowed at the terminal",
    "denied": "it was refused at the terminal",
    "answered": "it was answered at the terminal",
    "unknown": "it was dealt with at the terminal",
    "abandoned": "the agent no longer waits for this card, so only its terminal can answer",
}
_TOO_LATE = "It had already been allowed at the terminal, so it went ahead as the agent proposed."


class PermissionOperations:
    def __init__(self, asking: AskingOperations) -> None:
        self._asking = asking

    def _recall(self, call: Call, public_id: str) -> NewDecision:
        return self._asking.receipt(call, own(call, public_id))

    @operation(Role.WORKER, recall=_recall, for_hooks=True)
    def request_permission(self, call: Call, args: RequestArguments) -> NewDecision:
        """Like request_action with `confirm`, but the owner may also allow it for the rest of the session.

        The same request is then `approved` at once. Only its summary, rationale, key and expiry may differ. That choice
        is offered while report_session says that the session runs, and never for high risk.
        """
        session = store.find(call.tx, call.caller.source, args.session)
        if session is None or session.lost or session.state is SessionState.ENDED or args.risk is Risk.HIGH:
            return self._asking.propose(call, args)
        request = json.dumps(args.model_dump(mode="json", exclude=_INCIDENTAL), sort_keys=True)
        return self._asking.propose(call, args, hashlib.sha256(request.encode()).hexdigest())

    @operation(Role.WORKER, for_hooks=True)
    def settle_at_terminal(self, call: Call, args: SettleArguments) -> DecisionView:
        """Close a card of yours with what happened at the terminal, which a late answer to it is then told.

        If the owner refused or edited it while it was already `allowed` there, they are told that it went ahead.
        """
        card = own(call, args.id)
        if card.state is DecisionState.OPEN:
            card = decision_store.lapse(call.tx, card, call.now, _OUTCOMES[args.outcome])
        elif args.outcome == "allowed" and card.state in (DecisionState.REJECTED, DecisionState.EDITED):
            _correct(call, card)
        return view(call, card)


def _correct(call: Call, card: Decision) -> None:
    tx, now = call.tx, call.now
    if decision_store.latest_sentence(tx, card) == _TOO_LATE:
        return
    decision_store.add_history(tx, card, now, _TOO_LATE)
    deliveries.amend(tx, card.id, _TOO_LATE, now)
    text = f"Your answer to {card.id} came too late. {_TOO_LATE}"
    ledger.accept(tx, NoticeDraft(source=BELLPULL, notice_class=NoticeClass.ANSWER, kind="answer", text=text), now)
