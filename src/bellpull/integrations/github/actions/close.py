"""`github.close`: close an issue or pull request, after a parting comment if there is one."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from bellpull.core.db.database import Tx
from bellpull.core.operations import Call
from bellpull.core.operations.fields import Arguments, Text
from bellpull.decisions import store
from bellpull.decisions.kinds import ActionDone, ActionStopped, Assessment
from bellpull.decisions.models import Decision, DecisionState, Json, Risk
from bellpull.integrations.github.actions.base import GitHubAction, ThreadSnapshot, checks_failed, on_target
from bellpull.integrations.github.actions.first_response import SIGNING
from bellpull.integrations.github.targets import Target


class ClosePayload(Arguments):
    body: Text | None = None
    reason: Literal["completed", "not_planned", "duplicate"] | None = None


class CloseAction(GitHubAction):
    """The comment and the closing are two attempts, so that a crash between them neither repeats nor drops either."""

    name = "github.close"
    payload = ClosePayload
    risk_floor = Risk.MEDIUM
    redrafts = name

    def assess(self, call: Call, target: str, payload: Json) -> Assessment:
        assessment, snapshot = self._assess_for_card(call, target, payload)
        if snapshot and not snapshot.thread.open:
            raise checks_failed(f"{target} is already closed.", hint="There is nothing to do.")
        return assessment

    def describe(self, decision: Decision) -> Sequence[tuple[str, str | None]]:
        body, reason = decision.payload.get("body"), decision.payload.get("reason")
        opening = f"Close `{decision.target}`" + (f" as {reason.replace('_', ' ')}" if reason else "")
        opening += f", after posting this. {SIGNING}" if body else ", with no comment."
        return [(opening, body), *self._card_footer(decision)]

    def why_stale(self, decision: Decision, snapshot: ThreadSnapshot) -> str | None:
        return None if snapshot.thread.open else "the thread was already closed"

    def write(self, decision: Decision, target: Target) -> ActionDone:
        if _comment_is_next(decision):
            return ActionDone(self._post(decision, target), more=True)
        self.client.close_thread(target, decision.payload.get("reason"))
        return ActionDone({"closed": True})

    def find_effect(self, decision: Decision, snapshot: ThreadSnapshot) -> ActionDone | None:
        if _comment_is_next(decision):
            posted = super().find_effect(decision, snapshot)
            return posted and ActionDone(posted.result, more=True)
        # With no attempt of its own, a closed thread is somebody else's doing.
        tried = decision.attempted_at or "url" in decision.progress
        return ActionDone({"closed": True}) if tried and not snapshot.thread.open else None

    def already_done(self, decision: Decision, snapshot: ThreadSnapshot) -> ActionDone | ActionStopped | None:
        found = super().already_done(decision, snapshot)
        if isinstance(found, ActionDone) and snapshot.thread.open and not decision.attempted_at:
            return ActionStopped(
                "its comment is already there, so the thread may have been reopened; if not, close it yourself"
            )
        return found

    def after_executed(self, tx: Tx, decision: Decision, now: datetime) -> None:
        for card in on_target(tx, decision.target, DecisionState.OPEN):
            store.lapse(tx, card, now, f"{decision.id} closed the thread")


def _comment_is_next(decision: Decision) -> bool:
    return "body" in decision.payload and "url" not in decision.progress
