"""`github.first_response`: the first reply to a newcomer, which can be posted without asking if its checks pass."""

from collections.abc import Collection, Sequence
from datetime import datetime

from bellpull.core.config.github import ActionConfig, GitHubConfig
from bellpull.core.db.database import Tx
from bellpull.core.errors import Unavailable
from bellpull.core.operations import Call
from bellpull.core.operations.fields import Arguments, Text
from bellpull.decisions import store
from bellpull.decisions.kinds import ActionDeferred, ActionStopped, Assessment
from bellpull.decisions.models import Decision, DecisionState, Json
from bellpull.integrations.github.actions.base import (
    GitHubAction,
    ThreadSnapshot,
    checks_failed,
    comments_on_record,
    on_target,
)
from bellpull.integrations.github.client import GitHubClient
from bellpull.integrations.github.errors import GitHubRefused
from bellpull.integrations.github.models import ThreadComment
from bellpull.integrations.github.targets import Target

FIRST_RESPONSE, COMMENT = "github.first_response", "github.comment"
SIGNING = "bellpull adds a line saying that an agent drafted it and a maintainer approved it."


class CommentPayload(Arguments):
    body: Text


def target_faults(tx: Tx, target: str, snapshot: ThreadSnapshot) -> list[str]:
    """Why this thread is not waiting for a first response."""
    answered = snapshot.ours or comments_on_record(tx, target)
    faults = [
        None if snapshot.thread.open else f"{target} is closed.",
        f"{target} is locked." if snapshot.thread.locked else None,
        f"{target} already has a comment from this installation, or one is on its way." if answered else None,
    ]
    return [error for error in faults if error]


def lapse_first_responses(tx: Tx, posted: Decision, now: datetime) -> None:
    """After a post, lapse open first responses on its thread. If it was automatic, lapse open comments too."""
    kinds = (FIRST_RESPONSE, COMMENT) if posted.automatic else (FIRST_RESPONSE,)
    for card in on_target(tx, posted.target, DecisionState.OPEN):
        if card.kind in kinds:
            store.lapse(tx, card, now, f"{posted.id} was posted there first")


class FirstResponseAction(GitHubAction):
    name = FIRST_RESPONSE
    payload = CommentPayload
    redrafts = COMMENT

    def __init__(
        self, client: GitHubClient, config: GitHubConfig, operations: Collection[str], autonomy: ActionConfig
    ) -> None:
        super().__init__(client, config, operations)
        self.autonomy = autonomy

    def assess(self, call: Call, target: str, payload: Json) -> Assessment:
        snapshot = self._fetch_thread(call, target)
        if not isinstance(snapshot, ThreadSnapshot):
            raise Unavailable(
                f"{target} cannot be checked: {snapshot.cause}.", "Nothing was accepted. Try again later."
            )
        draft = self._check_draft(payload["body"], snapshot.thread.author)
        final = target_faults(call.tx, target, snapshot)
        if final or draft.faults:
            hint = "No redraft can pass, so leave this one." if final else "Mend every fault, and call again."
            raise checks_failed(*final, *draft.faults, hint=hint)
        return Assessment({"body": draft.body}, snapshot.context, draft.remarks, would_pass=not draft.remarks)

    def describe(self, decision: Decision) -> Sequence[tuple[str, str | None]]:
        opening = f"Post this first response on `{decision.target}`. {SIGNING}"
        return [(opening, decision.payload["body"]), *self._card_footer(decision)]

    def why_stale(self, decision: Decision, snapshot: ThreadSnapshot) -> str | None:
        thread, target = snapshot.thread, Target.parse(decision.target or "")
        if not thread.open or thread.locked:
            return "the thread was locked" if thread.open else "the thread was closed"
        if snapshot.ours:
            return "the thread already has a comment from this installation"
        newer = (each for each in thread.comments if each.id > decision.context["newest_comment"])
        if any(self._by_maintainer(target, comment) for comment in newer):
            return "a maintainer has replied"
        # What the owner wrote is the owner's to judge. What the agent wrote must still pass.
        if decision.drafted is None and self._check_draft(decision.payload["body"], thread.author).faults:
            return "the draft no longer passes its checks"
        return None

    def _by_maintainer(self, target: Target, comment: ThreadComment) -> bool:
        try:
            return self.client.is_maintainer(target, comment)
        except GitHubRefused:  # The credentials may not look up permissions, so go by what GitHub calls the author.
            return comment.by_insider

    def reserve(self, tx: Tx, decision: Decision, now: datetime) -> ActionDeferred | ActionStopped | None:
        if objection := super().reserve(tx, decision, now):
            return objection
        earlier = [each for each in comments_on_record(tx, decision.target) if each.state is not DecisionState.APPROVED]
        if earlier:
            return ActionStopped(f"{earlier[0].id} was posted there first", stale=True)
        if decision.automatic and (draft := self._check_draft(decision.payload["body"], None)).remarks:
            why = "one of its links is no longer allowed" if draft.outside_links else "it now needs your approval"
            return ActionStopped(why, stale=True)
        return None

    def after_executed(self, tx: Tx, decision: Decision, now: datetime) -> None:
        lapse_first_responses(tx, decision, now)
