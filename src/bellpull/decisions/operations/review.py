"""`review_decisions`: decisions with everything that the owner needs to judge them."""

from collections import Counter
from typing import Any, Literal, get_args, get_origin

from sqlalchemy import select

from bellpull.core.callers import Role
from bellpull.core.ids import number_of
from bellpull.core.operations import Call, operation
from bellpull.decisions import allowances, store
from bellpull.decisions.cards import PROMPTED_BY, spelled_out
from bellpull.decisions.kinds import ActionKind, ActionKinds
from bellpull.decisions.models import QUESTION, RESERVING, Decision, DecisionState
from bellpull.decisions.operations.deciding import APPROVE, REJECT, RETRY
from bellpull.decisions.schemas import Card, Cards, EarlierDraft, Passage, PayloadField, ReviewArguments, view
from bellpull.decisions.tables import DECISION_ROWS, decisions
from bellpull.notices.operations.files import attachment_views

_STUCK = (decisions.c.state == DecisionState.APPROVED) & (decisions.c.failures > 0) & decisions.c.verify_until.is_(None)
_FAILED = (decisions.c.state == DecisionState.FAILED) & decisions.c.failure_waits & decisions.c.replaced_by.is_(None)
_WAITING = decisions.c.state.in_([DecisionState.OPEN, DecisionState.UNKNOWN]) | _STUCK | _FAILED


class ReviewOperations:
    def __init__(self, kinds: ActionKinds) -> None:
        self._kinds = kinds

    @operation(Role.OWNER, read_only=True)
    def review_decisions(self, call: Call, args: ReviewArguments) -> Cards:
        """Read decisions as cards: the exact content, who prompted it, its checks, and the draft before it."""
        history = args.which == "history"
        newest_first = history or args.newest_first
        # `IS true` keeps a planner on the index of states.
        of_source = [(decisions.c.source == args.source).is_(True)] if args.source else []
        query = DECISION_ROWS.where(~_WAITING if history else _WAITING, *of_source, *store.older_than(args.before))
        # For those that wait, `+ 0` stops a planner from walking the whole history in order.
        number = decisions.c.seq if history else decisions.c.seq + 0
        query = query.order_by(number.desc() if newest_first else number).limit(args.limit + 1)
        found = [] if args.which == "named" else store.load(call.tx, query)
        named = store.where(call.tx, decisions.c.seq.in_([number_of(each, "d") or 0 for each in args.ids or ()]))
        chosen = {each.seq: each for each in [*found[: args.limit], *named]}
        cards = [self._card(call, chosen[seq]) for seq in sorted(chosen, reverse=newest_first)]
        waiting = Counter(call.tx.execute(select(decisions.c.source).where(_WAITING)).scalars())
        return Cards(cards=cards, more=len(found) > args.limit, waiting=waiting)

    def _card(self, call: Call, decision: Decision) -> Card:
        # Its kind may have been removed from the configuration since.
        kind = self._kinds.by_name.get(decision.kind)
        raw = [(f"Its {key}:", str(each)) for key, each in decision.payload.items()]
        passages = kind.describe(decision) if kind else raw
        return Card(
            **vars(view(call, decision)),
            **{name: getattr(decision, name) for name in ("rationale", "remarks", "would_pass", "drafted")},
            at=decision.created_at.astimezone(call.zone),
            prompted_by=PROMPTED_BY[decision.role],
            passages=[Passage(sentence=sentence, exact=exact and spelled_out(exact)) for sentence, exact in passages],
            attachments=attachment_views(call, decision.id),
            fields=_fields(kind) if kind else [],
            previous=self._previous(call, decision, kind) if kind and kind.redrafts else None,
            choices=_choices(decision),
        )

    def _previous(self, call: Call, decision: Decision, kind: ActionKind) -> EarlierDraft | None:
        family = self._kinds.family_of(kind)
        same = decisions.c.target == decision.target, decisions.c.source == decision.source
        query = DECISION_ROWS.where(*same, decisions.c.kind.in_(family), decisions.c.seq < decision.seq)
        last = store.first(call.tx, query.order_by(decisions.c.seq.desc()).limit(1))
        # After a comment that was posted, the next one is a new comment and not a redraft.
        if last is None or last.state in RESERVING:
            return None
        return EarlierDraft(id=last.id, state=last.state, note=last.note, payload=last.payload)


def _fields(kind: ActionKind) -> list[PayloadField]:
    def choices(annotation: Any) -> list[str]:
        literals = (each for each in (annotation, *get_args(annotation)) if get_origin(each) is Literal)
        return list(get_args(next(literals, None)))

    return [
        PayloadField(
            name=name, required=field.is_required(), choices=choices(field.annotation), is_object=name in kind.objects
        )
        for name, field in kind.payload.model_fields.items()
    ]


def _choices(decision: Decision) -> list[str]:
    if decision.state is DecisionState.OPEN:
        for_session = [allowances.ALLOW_SESSION] * allowances.is_offered(decision)
        return [REJECT] if decision.kind == QUESTION else [APPROVE, *for_session, REJECT]
    return [RETRY] * decision.may_be_retried + [REJECT] * decision.may_be_given_up
