"""`ask_user` and `request_action`: an agent asks the owner a question, or proposes an action."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from sqlalchemy import func, select

from bellpull.core import limits
from bellpull.core.callers import Role
from bellpull.core.errors import Forbidden, Invalid, RateLimited
from bellpull.core.operations import Call, operation
from bellpull.decisions import allowances, cards, store, wording
from bellpull.decisions.kinds import ActionKind, ActionKinds, ExecutedKind
from bellpull.decisions.loops.executor import STALE_CHECK_EVERY
from bellpull.decisions.models import QUESTION, Decision, DecisionState, Risk
from bellpull.decisions.schemas import AskArguments, CardArguments, NewDecision, RequestArguments, bound_to, own, view
from bellpull.decisions.tables import decisions
from bellpull.notices import attachments, ledger
from bellpull.notices.active_channels import Channels
from bellpull.notices.moments import moment_argument
from bellpull.notices.wording import describe_status

LIFETIME = timedelta(days=7)


class AskingOperations:
    def __init__(self, kinds: ActionKinds, channels: Channels) -> None:
        self._kinds = kinds
        self._channels = channels

    def _recall(self, call: Call, public_id: str) -> NewDecision:
        return self.receipt(call, own(call, public_id))

    @operation(Role.MEMBER, recall=_recall)
    def ask_user(self, call: Call, args: AskArguments) -> NewDecision:
        """Ask the owner a question, then wait for the answer with get_decisions. Details: it returns at once."""
        asked = _new_decision(call, QUESTION, args.question, args)._replace(options=args.options or [], carded=True)
        _require_under_limit(call)
        decision = store.create(call.tx, asked, wording.QUESTION_WAITING)
        attachments.store(call.tx, decision.id, args.files)
        cards.send_card(call.tx, decision, None, call.now)
        return self.receipt(call, decision)

    @operation(Role.MEMBER, recall=_recall)
    def request_action(self, call: Call, args: RequestArguments) -> NewDecision:
        """Propose an action in the owner's name, then follow it with get_decisions.

        bellpull does and signs the GitHub kinds itself. `confirm` asks leave to act yourself: go ahead only once it is
        `approved`. If it is `edited`, do only the owner's version, in `result.payload`.

        Details: it returns at once. A GitHub action is done at most once, and needs no signature of yours. A first
        response that passes its checks may be posted without asking; `checks_failed` lists every fault, so redraft and
        call again. A new draft replaces your open one on the same target.
        """
        return self.propose(call, args)

    def propose(
        self, call: Call, args: RequestArguments, fingerprint: str | None = None, notes: Sequence[str] = ()
    ) -> NewDecision:
        """With a `fingerprint` the owner may allow the request for its whole session, or already has.

        `notes` are added to the remarks on its card.
        """
        tx, now, kind = call.tx, call.now, self._kinds.named(args.kind)
        proposed = _new_decision(call, kind.name, args.summary, args)
        target = _read_target(call, kind, args.target)
        found = kind.assess(call, target, kind.read_payload(args.payload))
        risk = args.risk.at_least(kind.risk_floor)
        remarks = [*found.remarks, *notes, *_reasons_to_ask(call, kind, risk)]
        automatic = kind.autonomy is not None and not remarks
        proposed = proposed._replace(
            target=target,
            payload=found.payload,
            context=found.context | ({allowances.FINGERPRINT: fingerprint} if fingerprint else {}),
            would_pass=found.would_pass,
            rationale=args.rationale,
            risk=risk,
            remarks=remarks,
            automatic=automatic,
            carded=not automatic,
            state=DecisionState.APPROVED if automatic else DecisionState.OPEN,
            decided_at=now if automatic else None,
            due_at=now if automatic else now + STALE_CHECK_EVERY if isinstance(kind, ExecutedKind) else None,
        )
        if fingerprint and (card := allowances.find(tx, proposed.source, proposed.session, fingerprint)):
            done = proposed._replace(
                state=DecisionState.APPROVED, automatic=True, carded=False, decided_at=now, ended_at=now
            )
            return self.receipt(call, store.create(tx, done, f"Approved, since d{card} allows it for this session."))
        earlier = self._drafts(call, kind, target, DecisionState.OPEN)
        if not (automatic or earlier):
            _require_under_limit(call)
        opening = wording.AUTOMATIC if automatic else wording.ACTION_WAITING
        decision = store.create(tx, proposed, opening.followed_by(*remarks))
        attachments.store(tx, decision.id, args.files)
        for draft in earlier:
            store.lapse(tx, draft, now, f"{decision.id} replaced it", replaced_by=decision.id)
        for draft in self._drafts(call, kind, target, DecisionState.FAILED):
            store.change(tx, draft, replaced_by=decision.id)  # So that it cannot be tried again beside its redraft.
        if not automatic:
            cards.send_card(tx, decision, kind, now)
        return self.receipt(call, decision)

    def _drafts(self, call: Call, kind: ActionKind, target: str, state: DecisionState) -> list[Decision]:
        family = self._kinds.family_of(kind)
        same = decisions.c.target == target, decisions.c.source == call.caller.source, decisions.c.kind.in_(family)
        return store.where(call.tx, *same, decisions.c.state == state)

    def receipt(self, call: Call, decision: Decision) -> NewDecision:
        shown, zone = view(call, decision), call.zone
        words = [shown.sentence]
        # A member's receipt is shown in their chat, and when the owner sleeps or rests is none of their business.
        for card in ledger.unsent_about(call.tx, decision.id) if call.caller.role is not Role.MEMBER else ():
            if card.reason:
                words.append(f"Its card: {describe_status(card.status, card.reason, card.until, call.now, zone)}")
            words.append(self._channels.caveat(call.tx))
        return NewDecision(**vars(shown) | {"sentence": " ".join(filter(None, words))})


def _new_decision(call: Call, kind: str, summary: str, args: CardArguments) -> Decision:
    now, expires_at = call.now, args.expires_at
    expiry = moment_argument("expires_at", expires_at, call) if expires_at else now + LIFETIME
    if expiry <= now:
        raise Invalid(
            "The time at which it expires is in the past.", f"It is now {now.astimezone(call.zone):%Y-%m-%d %H:%M}."
        )
    return Decision(
        seq=0,
        kind=kind,
        state=DecisionState.OPEN,
        source=call.caller.source,
        role=call.caller.role,
        created_at=now,
        expires_at=expiry,
        ages=expires_at is None,
        summary=summary,
        target=bound_to(call),
        # Turns on different targets share a source.
        session=bound_to(call) or args.session,
        marker=secrets.token_hex(12),
        options=[],
        payload={},
        context={},
        remarks=[],
    )


def _read_target(call: Call, kind: ActionKind, text: str) -> str:
    if (bound := bound_to(call)) is None:
        return kind.read_target(text)
    # The kind's own error would reveal the other repositories to an agent that strangers can prompt.
    with suppress(Invalid):
        if kind.read_target(text) == bound:
            return bound
    raise Forbidden(f"This turn may act only on {bound}.", f"Give {bound} as the target.")


def _reasons_to_ask(call: Call, kind: ActionKind, risk: Risk) -> list[str]:
    """Why this proposal needs a card although its kind can be automatic."""
    if kind.autonomy is None:
        return []
    bound = bound_to(call)
    decided = bound and store.where(call.tx, decisions.c.target == bound, decisions.c.choice.is_not(None))
    reasons = [
        # A member may ask but not instruct, and the higher roles can read private data.
        None if call.caller.role is Role.WORKER else "Only a worker's request can be automatic.",
        "High risk is never automatic." if risk is Risk.HIGH else None,
        # It may draw on the owner's private words, or go against a rejection.
        f"It follows your answer to {decided[-1].id}, so it is not automatic." if decided else None,
        kind.over_allowance(call.tx, call.now),
    ]
    return [reason for reason in reasons if reason]


def _require_under_limit(call: Call) -> None:
    count = select(func.count()).where(
        decisions.c.state == DecisionState.OPEN, decisions.c.source == call.caller.source
    )
    if not call.caller.is_owner and call.tx.execute(count).scalar_one() >= limits.OPEN_DECISIONS:
        raise RateLimited(
            f"This token has {limits.OPEN_DECISIONS} open decisions, which is the limit.",
            "Wait for the owner, or withdraw some with withdraw_decision.",
        )
