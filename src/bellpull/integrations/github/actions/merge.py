"""`github.merge`: merge a pull request at exactly the commit that the owner approved."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator

from bellpull.core.errors import Forbidden
from bellpull.core.operations import Call
from bellpull.core.operations.fields import Arguments, Label
from bellpull.decisions.kinds import ActionDone, ActionStopped, Assessment
from bellpull.decisions.models import Decision, DecisionState, Json, Risk
from bellpull.decisions.schemas import bound_to
from bellpull.integrations.github.actions.base import GitHubAction, ThreadSnapshot, checks_failed
from bellpull.integrations.github.errors import GitHubRefused
from bellpull.integrations.github.models import PullRequest
from bellpull.integrations.github.targets import Target

_HOW = {"merge": "with a merge commit", "squash": "as one squashed commit", "rebase": "by rebasing"}


def _whole_sha(sha: str) -> str:
    """A pull request's author could make another commit that begins alike."""
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", sha.lower()):
        raise ValueError("it must be the head commit's whole hash, as `git rev-parse` prints it")
    return sha.lower()


class MergePayload(Arguments):
    sha: Annotated[Label, AfterValidator(_whole_sha)]
    method: Literal["merge", "squash", "rebase"] = "merge"


class MergeAction(GitHubAction):
    name = "github.merge"
    payload = MergePayload
    risk_floor = Risk.HIGH
    redrafts = name

    def assess(self, call: Call, target: str, payload: Json) -> Assessment:
        if bound_to(call):
            raise Forbidden("A turn that reads strangers' text may not propose a merge.", "Leave that to the owner.")

        def read() -> tuple[ThreadSnapshot, PullRequest | None]:
            snapshot = self._read(where := Target.parse(target))
            return snapshot, self.client.pull_request(where) if snapshot.thread.pull_request else None

        snapshot, pull = self._fetch_required(call, target, read)
        if pull is None:
            raise checks_failed(f"{target} is an issue, not a pull request.", hint="Check the number.")
        if why := _obstacle(pull, payload["sha"], pull.base.ref):
            raise checks_failed(f"{target} cannot be merged: {why}.", hint="Look at it again.")
        remarks = ["It is said not to be mergeable at present."] * (pull.mergeable is False)
        return Assessment(payload, snapshot.context | {"base": pull.base.ref}, remarks)

    def describe(self, decision: Decision) -> Sequence[tuple[str, str | None]]:
        payload = decision.payload
        return [
            (f"Merge `{decision.target}` {_HOW[payload['method']]}, if its head is still:", payload["sha"]),
            ("Into the branch:", decision.context["base"]),
            *self._card_footer(decision),
        ]

    def already_done(self, decision: Decision, snapshot: ThreadSnapshot) -> ActionDone | ActionStopped | None:
        target = Target.parse(decision.target or "")
        pull = self.client.pull_request(target)
        ours = pull.merged_by is not None and pull.merged_by.id == self.client.account_id(target)
        if ours and decision.state is not DecisionState.OPEN and (done := _merged(decision, pull)):
            return done
        return _lapse(decision, pull)

    def why_stale(self, decision: Decision, snapshot: ThreadSnapshot) -> str | None:
        return None  # `already_done` has looked at the pull request.

    def write(self, decision: Decision, target: Target) -> ActionDone | ActionStopped:
        try:
            self.client.merge(target, decision.payload["sha"], decision.payload["method"])
        except GitHubRefused:
            # The head may have moved since it was read a moment ago.
            if lapse := _lapse(decision, self.client.pull_request(target)):
                return lapse
            raise
        return _done(decision)

    def find_effect(self, decision: Decision, snapshot: ThreadSnapshot) -> ActionDone | None:
        return _merged(decision, self.client.pull_request(Target.parse(decision.target or "")))


def _obstacle(pull: PullRequest, sha: str, base: str) -> str | None:
    obstacles = {
        "it has already been merged": pull.merged,
        "it is closed": pull.state != "open",
        f"its head has moved, and is now {pull.head.sha[:12]}": pull.head.sha != sha,
        "it now leads into another branch": pull.base.ref != base,
        "it is a draft": pull.draft,
    }
    return next((why for why, holds in obstacles.items() if holds), None)


def _lapse(decision: Decision, pull: PullRequest) -> ActionStopped | None:
    why = _obstacle(pull, decision.payload["sha"], decision.context["base"])
    return ActionStopped(why, stale=True, lapses=True) if why else None


def _merged(decision: Decision, pull: PullRequest) -> ActionDone | None:
    return _done(decision) if pull.merged and pull.head.sha == decision.payload["sha"] else None


def _done(decision: Decision) -> ActionDone:
    return ActionDone({"merged": True, "url": decision.context["url"]})
