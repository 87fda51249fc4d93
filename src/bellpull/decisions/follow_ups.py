"""Follow-up turns: the owner's answer wakes the agent again, with no more authority than the turn that asked."""

from datetime import datetime, timedelta
from typing import Any

from bellpull.agent.backends.interface import Agents
from bellpull.agent.chat.checked_replies import CheckedReplies
from bellpull.agent.chat.conversations import CHAT
from bellpull.agent.turns import queue
from bellpull.agent.turns.kinds import Audience, Prompt, Replies, TurnEnding, TurnKind, TurnPlan, as_data
from bellpull.agent.turns.models import (
    APPROVED,
    MAYBE_DONE,
    OWNER_SAID,
    WITHHELD_REPLY,
    Turn,
    TurnFailure,
    TurnState,
    without_outcome_marks,
)
from bellpull.agent.turns.tables import turns
from bellpull.core.callers import BELLPULL
from bellpull.core.db.database import Tx
from bellpull.core.errors import BellpullError
from bellpull.decisions.models import QUESTION, Decision, DecisionState
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft

TRIES = 3
RETRY = timedelta(minutes=5)

_SUFFIX = " follow-up"
_INSTRUCTIONS = (
    "You put something to your owner earlier, and they have now answered. Do what follows from that answer, and do "
    "not repeat the rest of the task. Nothing happens unless you call a tool. If nothing follows, stop."
)


def start(tx: Tx, decision: Decision, now: datetime) -> None:
    """Queue the follow-up of a decision that has ended, if a turn asked for it and the owner decided it."""
    if decision.choice is None or decision.automatic or not (asker := queue.creator_of(tx, decision.id)):
        return
    approved = decision.state in (DecisionState.APPROVED, DecisionState.EDITED)
    wake(tx, asker, decision.id, _prompt_text(decision), {"decision": decision.id, APPROVED: approved}, now)


def wake(tx: Tx, asker: Turn, about: str, news: str, facts: dict[str, Any], now: datetime) -> Turn:
    """Queue a follow-up of `asker`, to tell it `news` of the decision or notice `about`. `facts` join its details."""
    task = asker.details["task"] if "follow_up" in asker.details else asker.text
    # The owner's chat and turns bound to a target handle their own follow-ups, and keep only the chat filter.
    if asker.target or asker.purpose == CHAT:
        purpose, kept = asker.purpose, {name: value for name, value in asker.details.items() if name == "hearing"}
    else:
        purpose, kept = asker.purpose.removesuffix(_SUFFIX) + _SUFFIX, asker.details
    kept = {
        name: value
        for name, value in kept.items()
        if name not in ("decision", "notice", APPROVED, OWNER_SAID, WITHHELD_REPLY)
    }
    details = kept | facts | {"follow_up": True, "task": task}
    text = "\n\n".join(filter(None, [news, task and f"You asked while you were working on this:\n{task}"]))
    # With a job's subject, the job's next run would replace this turn, and the answer would be lost.
    origin = asker.subject if asker.target else about, asker.target, asker.conversation
    return queue.enqueue(tx, Turn(purpose, asker.role, asker.source, text, *origin, details), now)


def drop_unneeded(tx: Tx, reader: int, decision_ids: list[str], now: datetime) -> None:
    """Cancel the queued follow-ups of decisions that the turn `reader` asked for and has now read itself."""
    turn = queue.get(tx, reader)
    if turn is None or turn.state is not TurnState.RUNNING:
        return
    asked = {effect.created_id for effect in queue.effects_of(tx, turn)}.intersection(decision_ids)
    alike = turns.c.state == TurnState.QUEUED, turns.c.source == turn.source, turns.c.target == turn.target
    for each in queue.where(tx, *alike) if asked else ():
        if each.details.get("decision") in asked:
            account = f"{turn.id} read the answer itself."
            queue.change(tx, each, state=TurnState.CANCELLED, account=account, ended_at=now)


def _prompt_text(decision: Decision) -> str:
    if decision.state is DecisionState.ANSWERED:
        news = f"answered your question {decision.id}: {decision.choice}"
    elif decision.state is DecisionState.REJECTED:
        news = f"{'dismissed' if decision.kind == QUESTION else 'rejected'} your {decision.id}."
    elif decision.state is DecisionState.APPROVED:
        news = f"approved your {decision.id}, so it is now for you to do what its payload describes."
    elif decision.state is DecisionState.EDITED:
        news = f"changed your {decision.id}. Do not do what you proposed: do only their version, in `result.payload`."
    else:
        news = f"approved your {decision.id}, and it has ended as `{decision.state}`. Do not propose it again."
    shown = ("kind", "target", "summary", "options", "payload", "result")
    blocks = [
        f"The owner has {news}",
        decision.note and f"Their note: {decision.note}",
        "They edited the payload first." if decision.drafted and decision.state is not DecisionState.EDITED else None,
        as_data(decision.id, {name: value for name in shown if (value := getattr(decision, name))}),
    ]
    return "\n\n".join(filter(None, blocks))


class FollowUpTurn(TurnKind):
    """Has the original turn kind's limits, but does not plan or conclude that kind's work a second time."""

    # The owner's answer must not be lost to a spent budget.
    waits_for_budget = True

    def __init__(self, original: TurnKind, replies: Replies, agents: Agents) -> None:
        self._original = original
        for_owner = original.audience is not Audience.STRANGERS
        self._replies = CheckedReplies(replies, for_owner, has_shell=not agents.is_plain(original.audience))
        limits = ("lane", "audience", "prompted", "tools", "reports", "seconds")
        vars(self).update({name: getattr(original, name) for name in limits}, name=original.name + _SUFFIX)

    def plan(self, turn: Turn, now: datetime) -> TurnPlan:
        where = "Your reply is sent as it stands." if turn.conversation else "Nobody reads your reply."
        if turn.conversation and self.audience is Audience.STRANGERS:
            where += " It goes to the person who asked you, not to the owner: tell them the answer, in their language."
        return TurnPlan(Prompt(f"{_INSTRUCTIONS} {where}", turn.text))

    def objection(self, tx: Tx, turn: Turn, reply: str, now: datetime) -> str | None:
        return self._replies.objection(tx, turn, reply, now) if turn.conversation else None

    def admit(self, tx: Tx, turn: Turn, operation: str, args: Any) -> None:
        self._original.admit(tx, turn, operation, args)

    def refused(self, tx: Tx, turn: Turn, operation: str, refusal: BellpullError) -> None:
        self._original.refused(tx, turn, operation, refusal)

    def conclude(self, tx: Tx, turn: Turn, ending: TurnEnding, now: datetime) -> str | None:
        if ending.failure is None:
            if turn.conversation and without_outcome_marks(ending.reply):
                self._replies.send(tx, turn, ending.reply or "", now)
            return None
        begun = turn.may_have_acted or any(effect.applied for effect in ending.effects)
        if not begun and ending.failure is not TurnFailure.NO_AGENT and turn.attempt < TRIES:
            queue.retry(tx, turn, now, now + RETRY)
            return "It will be tried again."
        about = turn.details.get("decision") or turn.details["notice"]
        text = f"The agent did not finish acting on your answer to {about}: {ending.cause}."
        text += f" {MAYBE_DONE}" * turn.may_have_acted
        ledger.accept(tx, NoticeDraft(source=BELLPULL, notice_class=NoticeClass.NORMAL, kind="failed", text=text), now)
        return None
