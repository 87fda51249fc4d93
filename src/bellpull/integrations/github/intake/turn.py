"""The intake turn: what it may do, how often it may redraft, and when it is woken again."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel
from sqlalchemy import update

from bellpull.agent.turns import queue
from bellpull.agent.turns.kinds import Audience, TurnEnding, TurnKind, TurnPlan
from bellpull.agent.turns.models import Turn
from bellpull.core import failures
from bellpull.core.db.database import Tx
from bellpull.core.errors import BellpullError, ChecksFailed, Forbidden
from bellpull.core.retry import back_off
from bellpull.core.text.display import cut
from bellpull.decisions import store
from bellpull.decisions.models import DECISIONS, QUESTION, Decision, DecisionState
from bellpull.integrations.github.errors import GitHubError, GitHubUnavailable, TargetGone
from bellpull.integrations.github.intake.prompt import build_prompt, why_unneeded
from bellpull.integrations.github.intake.reporter import decisions_on
from bellpull.integrations.github.intake.store import INTAKE
from bellpull.integrations.github.intake.tables import arrivals
from bellpull.integrations.github.targets import Target

if TYPE_CHECKING:
    from bellpull.integrations.github.client import GitHubClient

REDRAFTS = 3
TRIES, RETRY = 3, timedelta(minutes=5)
# A thread that cannot be read is tried for about a day.
READS, FIRST_WAIT, LONGEST_WAIT = 30, timedelta(minutes=1), timedelta(hours=1)
FAULT_CHARACTERS = 4_000

_PROPOSE = "request_action"
# How often one turn may do each thing that reaches the owner.
_CALL_LIMITS = {_PROPOSE: 2, "ask_user": 1, "notify_user": 1}


class DraftAttempts(BaseModel):
    """Kept in a turn's details, and handed on when it is woken again. A follow-up starts afresh."""

    refused: int = 0
    # What was wrong with the latest draft, and the attempt that made it.
    faults: str | None = None
    faults_of: int = 0
    failed: int = 0
    unread: int = 0


class IntakeTurn(TurnKind):
    name = lane = INTAKE
    audience = Audience.STRANGERS
    waits_for_budget = True
    tools = frozenset({*_CALL_LIMITS, "get_decisions", "withdraw_decision"})

    def __init__(self, client: "GitHubClient | None" = None, repos: tuple[str, ...] = ()) -> None:
        """With intake off there is no client, and turns that were left waiting are only reported."""
        self._client = client
        self._repos = repos
        # The turn that last began a proposal. A proposal that fails because GitHub is down leaves no other trace.
        self._proposing = 0

    def plan(self, turn: Turn, now: datetime) -> TurnPlan:
        """The plan has a prompt, or else `found` says why no response is needed or holds the `GitHubError`."""
        target = Target.parse(turn.target or "")
        if not self._watches(turn) or self._client is None:
            return TurnPlan()
        try:
            thread = self._client.thread(target)
            unneeded = why_unneeded(self._client, target, thread, first="follow_up" not in turn.details)
        except TargetGone as gone:
            return TurnPlan(found=gone.cause)
        except GitHubError as error:
            failures.record("intake")
            return TurnPlan(found=error)
        if unneeded:
            return TurnPlan(found=unneeded)
        return TurnPlan(build_prompt(target, thread, turn.text, _attempts(turn).faults))

    def admit(self, tx: Tx, turn: Turn, operation: str, args: Any) -> None:
        if operation not in _CALL_LIMITS:
            return
        done = sum(each.applied and each.operation == operation for each in queue.effects_of(tx, turn))
        if done >= _CALL_LIMITS[operation]:
            raise Forbidden(f"This turn has used {operation} as often as it may.", "Stop.")
        if operation == "notify_user" and args.topic:
            raise Forbidden("This turn may not replace other notices.", "Leave out `topic`.")
        if operation != _PROPOSE:
            return
        if not args.kind.lower().startswith("github."):
            raise Forbidden("This turn may propose only GitHub actions.", "Use the kind `github.first_response`.")
        if _attempts(turn).refused > REDRAFTS:
            raise Forbidden(f"The draft and its {REDRAFTS} redrafts were all refused.", "Stop; the owner is told.")
        if (rejected := _rejected(tx, turn)) and not rejected.note:
            raise Forbidden(f"The owner rejected {rejected.id} and asked for no other.", "Stop.")
        self._proposing = turn.seq

    def refused(self, tx: Tx, turn: Turn, operation: str, refusal: BellpullError) -> None:
        if isinstance(refusal, ChecksFailed):
            faults = {"faults": cut(refusal.message, FAULT_CHARACTERS), "faults_of": turn.attempt}
            queue.change(tx, turn, details=turn.details | faults | {"refused": _attempts(turn).refused + 1})

    def conclude(self, tx: Tx, turn: Turn, ending: TurnEnding, now: datetime) -> str | None:
        attempts, lack, found = _attempts(turn), None, ending.found
        cause = ending.cause
        if self._proposing == turn.seq and not any(each.operation == _PROPOSE for each in ending.effects):
            cause = cause or "the draft could not be checked against GitHub"
        if isinstance(found, str) or _is_handled(tx, turn):
            pass
        elif not self._watches(turn):
            lack = "intake was switched off there before its turn came"
        elif isinstance(found, GitHubError):
            lack = f"it could not be read, since {found.cause}"
            if attempts.unread + 1 < READS:
                wait = back_off(FIRST_WAIT, attempts.unread, LONGEST_WAIT)
                wait = max(wait, found.wait) if isinstance(found, GitHubUnavailable) else wait
                return _wake_again(tx, turn, now, wait, f"The thread could not be read: {found.cause}.", "unread")
        elif attempts.refused > REDRAFTS:
            lack = f"all {attempts.refused} drafts failed their checks"
        elif cause:
            lack = f"the agent was tried {TRIES} times, and {cause}"
            if attempts.failed + 1 < TRIES:
                return _wake_again(tx, turn, now, RETRY * (attempts.failed + 1), "It will be tried again.", "failed")
        elif attempts.faults_of == turn.attempt:
            return _wake_again(tx, turn, now, timedelta(), "Its draft was refused, so it is woken to redraft.")
        elif attempts.refused:
            lack = "the agent gave up after a draft failed its checks"
        elif not _rejected(tx, turn):
            lack = "the agent proposed none"
        tx.execute(update(arrivals).where(arrivals.c.target == turn.target), {"lack": lack})
        tx.hint(DECISIONS)
        return f"No response is needed: {found}." if isinstance(found, str) else lack and f"No response: {lack}."

    def _watches(self, turn: Turn) -> bool:
        return Target.parse(turn.target or "").repo in self._repos


def _attempts(turn: Turn) -> DraftAttempts:
    return DraftAttempts.model_validate(turn.details)


def _wake_again(tx: Tx, turn: Turn, now: datetime, wait: timedelta, account: str, counting: str | None = None) -> str:
    counted = {counting: turn.details.get(counting, 0) + 1} if counting else {}
    queue.retry(tx, turn, now, now + wait, details=turn.details | counted)
    return account


def _rejected(tx: Tx, turn: Turn) -> Decision | None:
    """The proposal whose rejection this turn follows."""
    decision = store.find(tx, turn.details.get("decision", ""))
    return decision if decision and decision.state is DecisionState.REJECTED and decision.kind != QUESTION else None


def _is_handled(tx: Tx, turn: Turn) -> bool:
    """Whether a decision is open or was tried on the thread, or the owner rejected this turn's proposal."""
    made = {effect.created_id for effect in queue.effects_of(tx, turn)}
    tried = (*store.UNDER_WAY, DecisionState.EXECUTED, DecisionState.FAILED, DecisionState.UNKNOWN)
    return any(
        each.state in tried or (each.id in made and each.state is DecisionState.REJECTED)
        for each in decisions_on(tx, turn.target or "")
    )
