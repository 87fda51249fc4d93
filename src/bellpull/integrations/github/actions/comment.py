"""`github.comment`: any comment, always by the owner's approval."""

from collections.abc import Sequence
from dataclasses import replace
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
    lapse_first_responses,
    target_faults,
)


class CommentAction(GitHubAction):
    name = COMMENT
    payload = CommentPayload
    redrafts = COMMENT

    def assess(self, call: Call, target: str, payload: Json) -> Assessment:
        assessment, snapshot = self._assess_for_card(call, target, payload)
        if snapshot is None:
            return assessment
        thread = snapshot.thread
        remarks = ["The thread is closed."] * (not thread.open) + ["The thread is locked."] * thread.locked
        draft = self._check_draft(assessment.payload["body"], thread.author)
        would_pass = not (draft.faults or draft.remarks or target_faults(call.tx, target, snapshot))
        return replace(assessment, remarks=[*assessment.remarks, *remarks], would_pass=would_pass)

    def describe(self, decision: Decision) -> Sequence[tuple[str, str | None]]:
        opening = f"Post this comment on `{decision.target}`. {SIGNING}"
        return [(opening, decision.payload["body"]), *self._card_footer(decision)]

    def why_stale(self, decision: Decision, snapshot: ThreadSnapshot) -> str | None:
        return "the thread was closed" if decision.context.get("open", True) and not snapshot.thread.open else None

    def after_executed(self, tx: Tx, decision: Decision, now: datetime) -> None:
        lapse_first_responses(tx, decision, now)
