"""`review_decisions`: decisions with all that the owner needs in order to judge them."""

from typing import Any, Literal, get_args, get_origin

from sqlalchemy import ColumnElement

from bellpull.core.callers import Role
from bellpull.core.errors import Invalid
from bellpull.core.ids import number_of
from bellpull.core.operations import Call, operation
from bellpull.decisions import store
from bellpull.decisions.cards import PROMPTED, visible
from bellpull.decisions.kinds import ActionKind, ActionKinds
from bellpull.decisions.models import QUESTION, RESERVING, Decision, DecisionState
from bellpull.decisions.operations.deciding import APPROVE, REJECT, RETRY
from bellpull.decisions.schemas import Card, Cards, EarlierDraft, Passage, PayloadField, ReviewArguments, view
from bellpull.decisions.tables import DECISION_ROWS, decisions

_STUCK = (decisions.c.failures > 0) & decisions.c.verify_until.is_(None)
_WAITING = decisions.c.state.in_([DecisionState.OPEN, DecisionState.UNKNOWN, DecisionState.APPROVED]) & (
    (decisions.c.state != DecisionState.APPROVED) | _STUCK
)


class ReviewOperations:
    def __init__(self, kinds: ActionKinds) -> None:
        self._kinds = kinds

    @operation(Role.OWNER, read_only=True)
    def review_decisions(self, call: Call, args: ReviewArguments) -> Cards:
        """Read decisions as cards: the exact content, who prompted it, its checks, and the draft before it."""
        history = args.which == "history"
        query = DECISION_ROWS.where(~_WAITING if history else _WAITING, *_older(args.before)).limit(args.limit + 1)
        query = query.order_by(decisions.c.seq.desc() if history else decisions.c.seq)
        found = [] if args.which == "named" else store.load(call.tx, query)
        named = store.where(call.tx, decisions.c.seq.in_([number_of(each, "d") or 0 for each in args.ids or ()]))
        chosen = {each.seq: each for each in [*found[: args.limit], *named]}
        cards = [self._card(call, chosen[seq]) for seq in sorted(chosen, reverse=history)]
        return Cards(cards=cards, more=len(found) > args.limit)

    def _card(self, call: Call, decision: Decision) -> Card:
        # A kind may have left the configuration since.
        kind = self._kinds.by_name.get(decision.kind)
        told = (
            kind.describe(decision) if kind else [(f"Its {key}:", str(each)) for key, each in decision.payload.items()]
        )
        return Card(
            **vars(view(call, decision)),
            **{name: getattr(decision, name) for name in ("rationale", "remarks", "would_pass", "drafted")},
            at=decision.created_at.astimezone(call.zone),
            prompted_by=PROMPTED[decision.role],
            passages=[Passage(sentence=sentence, exact=exact and spelled_out(exact)) for sentence, exact in told],
            fields=_fields(kind) if kind else [],
            previous=self._previous(call, decision, kind) if kind and kind.redrafts else None,
            choices=_choices(decision),
        )

    def _previous(self, call: Call, decision: Decision, kind: ActionKind) -> EarlierDraft | None:
        family = self._kinds.family_of(kind)
        same = decisions.c.target == decision.target, decisions.c.source == decision.source
        query = DECISION_ROWS.where(*same, decisions.c.kind.in_(family), decisions.c.seq < decision.seq)
        last = next(iter(store.load(call.tx, query.order_by(decisions.c.seq.desc()).limit(1))), None)
        # What follows a comment that went out is a new comment.
        if last is None or last.state in RESERVING:
            return None
        return EarlierDraft(id=last.id, state=last.state, note=last.note, payload=last.payload)


def spelled_out(text: str) -> str:
    """The text as a card shows it."""
    return "\n".join(map(visible, text.strip("\r\n").splitlines()))


def _older(before: str | None) -> list[ColumnElement[bool]]:
    seq = before and number_of(before, "d")
    if before and not seq:
        raise Invalid("`before` is not a decision's id.", "Pass the last id of the previous page, such as d3.")
    return [decisions.c.seq < seq] if seq else []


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
        return [REJECT] if decision.kind == QUESTION else [APPROVE, REJECT]
    return [RETRY] * decision.may_be_retried + [REJECT] * decision.may_be_given_up
