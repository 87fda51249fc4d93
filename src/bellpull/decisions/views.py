"""A decision as callers see it."""

from datetime import datetime
from typing import Any

from bellpull.base.errors import NotFound
from bellpull.core.fields import Result
from bellpull.core.operations import Call
from bellpull.decisions import store
from bellpull.decisions.model import Decision, Risk, State


class DecisionView(Result):
    id: str
    kind: str
    """`question`, or the kind of action."""
    state: State
    final: bool
    """Whether there is nothing more to wait for."""
    choice: str | None
    """`approve`, `reject`, an option, or the owner's own words. Whether an action may go ahead is told by `state`."""
    note: str | None
    result: dict[str, Any] | None
    """`url` for what was posted; `payload` for the owner's version if it is `edited`; `reason` for why it
    lapsed, failed or is unknown."""
    sentence: str
    """The latest thing that happened to it."""
    source: str
    session: str | None
    summary: str
    """The question, or the action's summary."""
    options: list[str]
    target: str | None
    payload: dict[str, Any]
    """What is or was to be done, as the owner edited it if they did."""
    risk: Risk
    automatic: bool
    replaced_by: str | None
    expires_at: datetime


def view(call: Call, decision: Decision) -> DecisionView:
    shared = {name: value for name, value in decision._asdict().items() if name in DecisionView.model_fields}
    shared["expires_at"] = decision.expires_at.astimezone(call.zone)
    sentence = store.last_word(call.tx, decision)
    return DecisionView(id=decision.id, final=decision.ended_at is not None, sentence=sentence, **shared)


def bound_to(call: Call) -> str | None:
    """The one target of a turn that is bound. Such turns share a source, and see nothing of each other."""
    return call.caller.grant.target if call.caller.grant else None


def own(call: Call, public_id: str) -> Decision:
    """A decision that this caller may see: any for the owner, and otherwise only its own."""
    decision = store.find(call.tx, public_id)
    caller = call.caller
    # A name that is given to a new token with a lower role does not bring the old one's answers along.
    mine = decision and decision.source == caller.source and caller.role.covers(decision.role)
    if decision is None or not (caller.is_owner or (mine and bound_to(call) in (None, decision.target))):
        raise NotFound(f"You have no decision with the id {public_id!r}.", "`get_decisions` lists yours.")
    return decision
