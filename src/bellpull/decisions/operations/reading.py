"""Reading decisions, waiting for them and withdrawing them."""

from sqlalchemy import select

from bellpull.core.callers import Role
from bellpull.core.db.database import Database
from bellpull.core.errors import Conflict, Invalid
from bellpull.core.operations import Awaited, Call, operation
from bellpull.core.operations.explain import Story, StoryEvent, framing, text_for
from bellpull.core.zone import owner_zone
from bellpull.decisions import follow_ups, store
from bellpull.decisions.models import DECISIONS, DecisionState, as_text
from bellpull.decisions.schemas import (
    PAGE,
    DecisionId,
    DecisionList,
    DecisionView,
    GetDecisionsArguments,
    bound_to,
    own,
    view,
)
from bellpull.decisions.tables import DECISION_ROWS, decisions, transitions
from bellpull.notices import attachments
from bellpull.notices.tables import notices


class DecisionReadingOperations:
    def __init__(self, database: Database) -> None:
        self._database = database

    @operation(Role.MEMBER, read_only=True)
    def get_decisions(self, call: Call, args: GetDecisionsArguments) -> Awaited[DecisionList]:
        """Read your own questions and proposals, with the owner's choice and the result."""
        if args.ids and (args.state or args.before):
            raise Invalid("`ids` cannot be combined with `state` or `before`.", "Give one or the other.")
        present = _views(call, args.ids or _latest(call, args))
        ids = [each.id for each in present.decisions]
        pending = [each.id for each in present.decisions if not each.final]
        if grant := call.caller.grant:
            follow_ups.drop_unneeded(call.tx, grant.turn, ids, call.now)

        def recheck(later: Call) -> tuple[DecisionList, bool]:
            found = _views(later, ids)
            ended = [each.id for each in found.decisions if each.final and each.id in pending]
            if grant and ended:
                # `later.tx` can only read.
                with self._database.write() as tx:
                    follow_ups.drop_unneeded(tx, grant.turn, ended, later.now)
            return found, bool(ended)

        return Awaited(present, args.wait_seconds if pending else 0, DECISIONS, recheck)

    @operation(Role.MEMBER)
    def withdraw_decision(self, call: Call, args: DecisionId) -> DecisionView:
        """Take back an open question or proposal of yours."""
        decision = own(call, args.id)
        if decision.state is DecisionState.OPEN:
            decision = store.lapse(call.tx, decision, call.now, f"{call.caller.source} withdrew it")
        elif decision.state is not DecisionState.LAPSED:
            raise Conflict(f"{decision.id} is {decision.state}, so it is too late.", view(call, decision).sentence)
        return view(call, decision)


def _views(call: Call, ids: list[str]) -> DecisionList:
    return DecisionList(decisions=[view(call, own(call, each)) for each in ids])


def _latest(call: Call, args: GetDecisionsArguments) -> list[str]:
    query = DECISION_ROWS.where(*store.older_than(args.before)).order_by(decisions.c.seq.desc()).limit(PAGE)
    if not call.caller.is_owner:
        query = query.where(
            decisions.c.source == call.caller.source,
            decisions.c.role.in_([role for role in Role if call.caller.role.covers(role)]),
        )
    if target := bound_to(call):
        query = query.where(decisions.c.target == target)
    if args.state:
        query = query.where(decisions.c.state == args.state)
    return [decision.id for decision in store.load(call.tx, query)]


def decision_story(call: Call, public_id: str) -> Story | None:
    decision = store.find(call.tx, public_id)
    if decision is None:
        return None
    zone = owner_zone(call.tx)
    rows = call.tx.execute(store.history(decision, for_owner=call.caller.is_owner).order_by(transitions.c.seq))
    story = [
        StoryEvent(at=row.at.astimezone(zone), status=row.state, reason=None, sentence=row.sentence) for row in rows
    ]
    cards = select(notices.c.text).where(notices.c.subject == decision.id, notices.c.kind == "decision")
    cards = cards.order_by(notices.c.seq).limit(1)
    target = [f"On: {decision.target}"] if decision.target else []
    whole = "\n\n".join([decision.summary, *map(as_text, decision.payload.values()), *target])
    # The owner gets the card, which has exactly what is to be done, unless there was none or it has been edited.
    card = call.tx.execute(cards).scalar() if call.caller.is_owner and decision.drafted is None else None
    text = "\n\n".join(filter(None, [card or whole, attachments.describe(call.tx, decision.id)]))
    return Story(
        framing=framing(call.caller),
        id=decision.id,
        title=None,
        text=text if call.caller.is_owner else text_for(call.caller, decision.summary),
        status=decision.state,
        reason=(decision.result or {}).get("reason"),
        until=decision.expires_at.astimezone(zone) if decision.state is DecisionState.OPEN else None,
        story=story,
    )
