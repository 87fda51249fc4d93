"""`github.comment`: any comment, always by the owner's approval."""

from collections.abc import Sequence
from datetime import datetime

from bellpull.core.db.database import Tx
from bellpull.core.operations import Call
from bellpull.decisions.kinds import Assessment
from bellpull.decisions.models import Decision, Json
from bellpull.integrations.github.actions.base import GitHubAction, ThreadSnapshot
from bellpull.integrations.github.actions.first_response import (
    COMMENT,
    SIGNING,
    CommentPayload,
    lapse_welcomes,
    target_faults,
)


class CommentAction(GitHubAction):
    name = COMMENT
    payload = CommentPayload
    redrafts = COMMENT

    def assess(self, call: Call, target: str, payload: Json) -> Assessment:
        payload = self._own_words(payload)
        seen, remarks = self._look_for_copy(call, target, payload)
        if not isinstance(seen, ThreadSnapshot):
            return Assessment(payload, remarks=[*remarks, f"The thread could not be read: {seen.cause}."])
        remarks += ["The thread is closed."] * (not seen.thread.open) + ["The thread is locked."] * seen.thread.locked
        draft = self._judge(payload["body"], seen.thread.author)
        would_pass = not (draft.faults or draft.remarks or target_faults(call.tx, target, seen))
        return Assessment(payload, seen.context, remarks, would_pass)

    def describe(self, decision: Decision) -> Sequence[tuple[str, str | None]]:
        opening = f"Post this comment on `{decision.target}`. {SIGNING}"
        return [(opening, decision.payload["body"]), *self._below_body(decision)]

    def objection(self, decision: Decision, seen: ThreadSnapshot) -> str | None:
        return "the thread was closed" if decision.context.get("open", True) and not seen.thread.open else None

    def settled(self, tx: Tx, decision: Decision, now: datetime) -> None:
        lapse_welcomes(tx, decision, now)
