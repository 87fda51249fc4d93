"""`decide`: the owner's answer."""

import json
from typing import Any

from sqlalchemy import select

from bellpull.core.callers import Role
from bellpull.core.errors import Conflict, Invalid, NotFound
from bellpull.core.operations import Call, operation
from bellpull.core.text.display import counted
from bellpull.core.text.masking import MASK, excerpt_safely, mask
from bellpull.decisions import allowances, store, wording
from bellpull.decisions.allowances import ALLOW_SESSION
from bellpull.decisions.kinds import ActionKinds, ExecutedKind
from bellpull.decisions.loops.expiry import is_overdue
from bellpull.decisions.models import QUESTION, Decision, DecisionState, Risk, as_text
from bellpull.decisions.schemas import (
    DecideArguments,
    DecisionView,
    DismissArguments,
    Dismissed,
    latest_sentence,
    own,
    view,
)
from bellpull.decisions.tables import decisions
from bellpull.notices import unread

APPROVE, REJECT, RETRY = "approve", "reject", "retry"


class ConfirmationNeeded(Invalid):
    """A high-risk action was approved on the page or in a channel. Ask again, then pass `confirmed`."""


class DecidingOperations:
    def __init__(self, kinds: ActionKinds) -> None:
        self._kinds = kinds

    @operation(Role.OWNER)
    def decide(self, call: Call, args: DecideArguments) -> DecisionView:
        """Answer a question, or approve or reject an action. One that is no longer open is a `conflict`."""
        decision, word = own(call, args.id), args.choice.strip().lower()
        if args.payload is not None and (word != APPROVE or decision.kind == QUESTION):
            raise Invalid("An edit goes only with approving an action.", "Leave it out.")
        if word == RETRY and decision.may_be_retried:
            unread.mark_about(call.tx, decision.id, call.now)
            return view(call, self._approve(call, decision, args, wording.RETRIED))
        if word == REJECT and decision.may_be_given_up:
            unread.mark_about(call.tx, decision.id, call.now)
            if decision.state is DecisionState.FAILED:
                return view(call, store.change(call.tx, decision, failure_waits=False))
            result = decision.progress | {"reason": "the owner gave it up"}
            failed = store.move(call.tx, decision, DecisionState.FAILED, call.now, wording.GIVEN_UP, result=result)
            return view(call, failed)
        _require_open(call, decision)
        option = next((each for each in decision.options if each.casefold() == args.choice.strip().casefold()), None)
        if word == REJECT and option is None:
            decision = _reject(call, decision, args.note)
        elif decision.kind == QUESTION:
            choice = option or args.choice.strip()
            answer = {"choice": choice, "note": args.note, "decided_at": call.now}
            sentence = f"Answered: {excerpt_safely(choice, 200)}"
            decision = store.move(call.tx, decision, DecisionState.ANSWERED, call.now, sentence, **answer)
        elif word == APPROVE:
            decision = self._approve(call, decision, args, wording.APPROVED)
        elif word == ALLOW_SESSION:
            if not allowances.is_offered(decision):
                raise Invalid(f"{decision.id} cannot be allowed for a session.", "Approve it once, or reject it.")
            decision = self._approve(call, decision, args, wording.ALLOWED_FOR_SESSION)
            allowances.grant(call.tx, decision)
        else:
            raise Invalid(f"{decision.id} is an action, so approve or reject it.", "Put any other words in a note.")
        return view(call, decision)

    @operation(Role.OWNER)
    def dismiss_decisions(self, call: Call, args: DismissArguments) -> Dismissed:
        """Reject every open question and request of one source."""
        open_cards = store.where(call.tx, decisions.c.state == DecisionState.OPEN)
        cards = [card for card in open_cards if card.source.lower() == args.source.lower()]
        source = cards[0].source if cards else _earlier_source(call, args.source)
        for card in cards:
            _reject(call, card, args.note)
        sentence = f"Rejected {counted(len(cards), 'card')} from {source}."
        return Dismissed(ids=[card.id for card in cards], sentence=sentence)

    def _approve(
        self, call: Call, decision: Decision, args: DecideArguments, sentence: wording.HistoryLine
    ) -> Decision:
        # The sources of the page and of channels hold an @, which no token's name can. The command line asks for its
        # own yes, and a program that calls over HTTP has nobody to ask.
        if decision.risk is Risk.HIGH and call.caller.source.startswith("owner@") and not args.confirmed:
            raise ConfirmationNeeded("This is high risk.", "Nothing is done until you confirm it.")
        kind = self._kinds.named(decision.kind)
        fields: dict[str, Any] = {"choice": APPROVE, "note": args.note or decision.note, "decided_at": call.now}
        payload = kind.read_payload(decision.payload | args.payload) if args.payload else decision.payload
        # Compared as JSON, since to Python 0 equals false.
        edited = json.dumps(payload, sort_keys=True) != json.dumps(decision.payload, sort_keys=True)
        if edited and _copies_a_mask(as_text(decision.payload), as_text(payload)):
            hint = "Put the real value there, or approve it unchanged."
            raise Invalid(f"Your version holds {MASK}, which a card shows in place of a secret.", hint)
        if edited:
            fields |= {"payload": payload, "drafted": decision.payload}
        if isinstance(kind, ExecutedKind):
            sentence = wording.EDITED if edited else sentence
            fields |= {"due_at": call.now, "failures": 0, "failure_waits": False, "result": decision.progress or None}
        elif edited:
            fields["result"] = {"payload": payload}
            return store.move(call.tx, decision, DecisionState.EDITED, call.now, wording.REPLACED, **fields)
        else:
            fields["ended_at"] = call.now
        return store.move(call.tx, decision, DecisionState.APPROVED, call.now, sentence, **fields)


def _copies_a_mask(proposed: str, edited: str) -> bool:
    return edited.count(MASK) > proposed.count(MASK) and mask(proposed) != proposed


def _reject(call: Call, decision: Decision, note: str | None) -> Decision:
    answer = {"choice": REJECT, "note": note, "decided_at": call.now}
    return store.move(call.tx, decision, DecisionState.REJECTED, call.now, wording.REJECTED, **answer)


def _earlier_source(call: Call, typed: str) -> str:
    """The stored spelling of a source that has no open card. This reads the whole history."""
    for name in call.tx.execute(select(decisions.c.source).distinct()).scalars().all():
        if name.lower() == typed.lower():
            return str(name)
    raise NotFound(f"No card has come from {typed!r}.", "`bellpull pending` shows each card's source.")


def _require_open(call: Call, decision: Decision) -> None:
    if decision.state is DecisionState.OPEN and is_overdue(call.tx, decision, call.now):
        raise Conflict(f"{decision.id} has expired.", "The agent can ask again.")
    if decision.state is not DecisionState.OPEN:
        hint = "There is nothing more to do."
        if decision.replaced_by:
            hint = f"Look at {decision.replaced_by} instead."
        elif decision.state in (DecisionState.UNKNOWN, DecisionState.FAILED):
            hint = f"To try again, choose `{RETRY}`."
        raise Conflict(f"{decision.id} is {decision.state}. {latest_sentence(call, decision)}", hint)
