"""`decide`: the owner's answer."""

import json
from typing import Any

from sqlalchemy import select

from bellpull.base.errors import Conflict, Invalid, NotFound
from bellpull.base.masking import cut_safely
from bellpull.base.terminal import counted
from bellpull.core.callers import Role
from bellpull.core.fields import Arguments, Label, Result, Text
from bellpull.core.operations import Call, operation
from bellpull.decisions import store
from bellpull.decisions.expiry import is_overdue
from bellpull.decisions.following import DecisionId
from bellpull.decisions.kinds import ExecutedKind, Kinds
from bellpull.decisions.model import QUESTION, Decision, State
from bellpull.decisions.tables import decisions
from bellpull.decisions.views import DecisionView, own, view

APPROVE, REJECT, RETRY = "approve", "reject", "retry"


class DecideArguments(DecisionId):
    choice: Text
    """`approve` or `reject`. For a question: an option, your own words, or `reject` to dismiss it.
    For an action that failed or is unknown: `retry`, or `reject` to give up one that is unknown or kept waiting."""
    note: Text | None = None
    """Passed on to the agent."""
    payload: dict[str, Any] | None = None
    """With `approve`: do this instead of what was drafted. Fields that are left out stay as they are.
    A `confirm` that this changes ends as `edited`."""


class DismissArguments(Arguments):
    source: Label
    """Whose cards: a token's name, or any other `source`."""
    note: Text | None = None
    """Passed on to the agent with each."""


class Dismissed(Result):
    ids: list[str]
    sentence: str


class DecidingOperations:
    def __init__(self, kinds: Kinds) -> None:
        self._kinds = kinds

    @operation(Role.OWNER)
    def decide(self, call: Call, args: DecideArguments) -> DecisionView:
        """Answer a question, or approve or reject an action. One that is no longer open is a `conflict`."""
        decision, word = own(call, args.id), args.choice.strip().lower()
        if args.payload is not None and (word != APPROVE or decision.kind == QUESTION):
            raise Invalid("`payload` goes only with approving an action.", "Leave it out.")
        if word == RETRY and decision.may_be_retried:
            return view(call, self._approve(call, decision, args, "The owner asked for another try."))
        if word == REJECT and decision.may_be_given_up:
            result = decision.progress | {"reason": "the owner gave it up"}
            return view(
                call, store.move(call.tx, decision, State.FAILED, call.now, "Given up by the owner.", result=result)
            )
        _require_open(call, decision)
        answer = {"choice": word, "note": args.note, "decided_at": call.now}
        option = next((each for each in decision.options if each.casefold() == args.choice.strip().casefold()), None)
        if word == REJECT and option is None:
            decision = store.move(call.tx, decision, State.REJECTED, call.now, "Rejected by the owner.", **answer)
        elif decision.kind == QUESTION:
            answer["choice"] = choice = option or args.choice.strip()
            sentence = f"Answered: {cut_safely(' '.join(choice.split()), 200)}"
            decision = store.move(call.tx, decision, State.ANSWERED, call.now, sentence, **answer)
        elif word == APPROVE:
            decision = self._approve(call, decision, args, "Approved by the owner.")
        else:
            raise Invalid(
                f"{decision.id} is an action, so `choice` is `approve` or `reject`.", "Put other words in `note`."
            )
        return view(call, decision)

    @operation(Role.OWNER)
    def dismiss_decisions(self, call: Call, args: DismissArguments) -> Dismissed:
        """Reject every open question and request of one source."""
        known = call.tx.execute(select(decisions.c.source).distinct()).scalars()
        if not (names := [name for name in known if name.lower() == args.source.lower()]):
            raise NotFound(f"No card has come from {args.source!r}.", "`bellpull pending` shows each card's source.")
        cards = store.where(call.tx, decisions.c.source.in_(names), decisions.c.state == State.OPEN)
        answer = {"choice": REJECT, "note": args.note, "decided_at": call.now}
        for card in cards:
            store.move(call.tx, card, State.REJECTED, call.now, "Rejected by the owner.", **answer)
        sentence = f"Rejected {counted(len(cards), 'card')} from {names[0]}."
        return Dismissed(ids=[card.id for card in cards], sentence=sentence)

    def _approve(self, call: Call, decision: Decision, args: DecideArguments, sentence: str) -> Decision:
        kind = self._kinds.named(decision.kind)
        fields: dict[str, Any] = {"choice": APPROVE, "note": args.note or decision.note, "decided_at": call.now}
        payload = kind.read_payload(decision.payload | args.payload) if args.payload else decision.payload
        # Compared as JSON, since to Python 0 equals false.
        edited = json.dumps(payload, sort_keys=True) != json.dumps(decision.payload, sort_keys=True)
        if edited:
            fields |= {"payload": payload, "drafted": decision.payload}
        if isinstance(kind, ExecutedKind):
            sentence = "Edited and approved by the owner." if edited else sentence
            fields |= {"due_at": call.now, "failures": 0, "result": decision.progress or None}
        elif edited:
            sentence = "Edited and approved by the owner. Only their version may be done."
            return store.move(
                call.tx, decision, State.EDITED, call.now, sentence, result={"payload": payload}, **fields
            )
        else:
            fields["ended_at"] = call.now
        return store.move(call.tx, decision, State.APPROVED, call.now, sentence, **fields)


def _require_open(call: Call, decision: Decision) -> None:
    if decision.state is State.OPEN and is_overdue(call.tx, decision, call.now):
        raise Conflict(f"{decision.id} has expired.", "The agent can ask again.")
    if decision.state is not State.OPEN:
        hint = "There is nothing more to do."
        if decision.replaced_by:
            hint = f"Look at {decision.replaced_by} instead."
        elif decision.state in (State.UNKNOWN, State.FAILED):
            hint = f"To try again, choose `{RETRY}`."
        raise Conflict(f"{decision.id} is {decision.state}. {store.last_word(call.tx, decision)}", hint)
