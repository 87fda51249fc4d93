"""What the GitHub kinds of action share: reading the thread, signing, posting once, and finding the post again."""

from abc import abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from bellpull.core.config.github import GitHubConfig
from bellpull.core.db.database import Tx
from bellpull.core.errors import ChecksFailed, Conflict, Unavailable
from bellpull.core.operations import Call
from bellpull.core.text.masking import MASK, mask
from bellpull.decisions import store
from bellpull.decisions.kinds import (
    ActionDeferred,
    ActionDone,
    ActionInDoubt,
    ActionOutcome,
    ActionStopped,
    Assessment,
    ExecutedKind,
)
from bellpull.decisions.models import RESERVING, Decision, DecisionState, Json
from bellpull.decisions.tables import decisions
from bellpull.integrations.github.client import GitHubClient
from bellpull.integrations.github.drafts.checking import DraftResult, check_draft
from bellpull.integrations.github.drafts.labels import strip_label
from bellpull.integrations.github.drafts.secrets import redact
from bellpull.integrations.github.errors import GitHubOutcomeUnknown, GitHubRefused, GitHubUnavailable, TargetGone
from bellpull.integrations.github.models import Thread, ThreadComment
from bellpull.integrations.github.signing import hides_signature, marker_of, same_text, signed
from bellpull.integrations.github.targets import Target, read_target

T = TypeVar("T")


@dataclass(frozen=True)
class ThreadSnapshot:
    """A thread as it was just read, and the comments in it by our own account."""

    thread: Thread
    ours: tuple[ThreadComment, ...]

    @property
    def context(self) -> Json:
        newest = max((comment.id for comment in self.thread.comments), default=0)
        return {"title": self.thread.title, "url": self.thread.url, "open": self.thread.open, "newest_comment": newest}

    def post_of(self, decision: Decision) -> ThreadComment | None:
        """The comment with this decision's marker. Anyone can copy a marker, so only our own account's count."""
        return next((comment for comment in self.ours if marker_of(decision) in comment.body), None)

    def copy_of(self, body: str) -> ThreadComment | None:
        """Our account's comment with this text, whichever request or person posted it."""
        return next((comment for comment in self.ours if same_text(comment.body, body)), None)


def on_target(tx: Tx, target: str | None, *states: DecisionState) -> list[Decision]:
    github = decisions.c.kind.startswith("github.")
    return store.where(tx, decisions.c.target == target, decisions.c.state.in_(states), github)


def comments_on_record(tx: Tx, target: str | None) -> list[Decision]:
    """The decisions whose comment on this target has been posted, may have been, or is about to be."""
    found = on_target(tx, target, *RESERVING, DecisionState.FAILED)
    return [each for each in found if "body" in each.payload and (each.state in RESERVING or "url" in each.progress)]


def checks_failed(*faults: str, hint: str) -> ChecksFailed:
    listed = faults[0] if len(faults) == 1 else " ".join(f"({n}) {fault}" for n, fault in enumerate(faults, start=1))
    return ChecksFailed(listed, hint)


class GitHubAction(ExecutedKind):
    def __init__(self, client: GitHubClient, config: GitHubConfig, operations: Collection[str]) -> None:
        self.client = client
        self._config = config
        self._operations = operations

    def read_target(self, text: str) -> str:
        return str(read_target(text, self._config))

    @abstractmethod
    def why_stale(self, decision: Decision, snapshot: ThreadSnapshot) -> str | None:
        """What has changed in the thread to make the action pointless, or None. It may raise a `GitHubError`."""

    def stale(self, decision: Decision) -> str | None:
        found = self.inspect(decision)
        return found.cause if isinstance(found, ActionStopped) and found.stale else None

    def inspect(self, decision: Decision) -> ActionDone | ActionDeferred | ActionStopped | None:
        def check() -> ActionDone | ActionStopped | None:
            target = Target.parse(decision.target or "")
            if target.repo not in self._config.repos:
                return ActionStopped("its repository is no longer among the configured ones")
            snapshot = self._read(target)
            if found := self.already_done(decision, snapshot):
                return found
            why = self.why_stale(decision, snapshot)
            return ActionStopped(why, stale=True) if why else None

        found = _as_outcome(check)
        return ActionDeferred(found.cause) if isinstance(found, ActionInDoubt) else found

    def already_done(self, decision: Decision, snapshot: ThreadSnapshot) -> ActionDone | ActionStopped | None:
        """Check the thread itself for this post. The records are not enough, since a backup may have been restored."""
        body = decision.payload.get("body")
        if body is None or "url" in decision.progress:
            return self.find_effect(decision, snapshot)
        if post := snapshot.post_of(decision):
            if decision.verify_until is None and not same_text(post.body, body):
                return ActionStopped(f"it has already been posted in other words, at {post.url}", stale=True)
            return self.find_effect(decision, snapshot)
        copy = snapshot.copy_of(body)
        return ActionStopped(f"this very text has already been posted, at {copy.url}", stale=True) if copy else None

    def reserve(self, tx: Tx, decision: Decision, now: datetime) -> ActionDeferred | ActionStopped | None:
        for other in on_target(tx, decision.target, DecisionState.EXECUTING, DecisionState.UNKNOWN):
            if other.state is DecisionState.UNKNOWN:
                return ActionStopped(f"{other.id} may already have been done there, and must be settled first")
            return ActionDeferred(f"{other.id} is being done there")
        if "body" not in decision.payload or "url" in decision.progress:
            return None
        for other in comments_on_record(tx, decision.target):
            posted = other.seq != decision.seq and (
                other.state is not DecisionState.APPROVED or "url" in other.progress
            )
            if posted and same_text(other.payload["body"], decision.payload["body"]):
                return ActionStopped(f"{other.id} has already posted this very text", stale=True)
        return None

    def perform(self, decision: Decision) -> ActionOutcome:
        return _as_outcome(lambda: self.write(decision, Target.parse(decision.target or ""))) or ActionDone({})

    def write(self, decision: Decision, target: Target) -> ActionDone | ActionStopped:
        return ActionDone(self._post(decision, target))

    def _post(self, decision: Decision, target: Target) -> Json:
        return {"url": self.client.comment(target, signed(decision))}

    def verify(self, decision: Decision) -> ActionDone | None:
        found = _as_outcome(lambda: self.find_effect(decision, self._read(Target.parse(decision.target or ""))))
        return found if isinstance(found, ActionDone) else None

    def find_effect(self, decision: Decision, snapshot: ThreadSnapshot) -> ActionDone | None:
        """The effect of an earlier attempt, if the thread shows one."""
        post = snapshot.post_of(decision)
        return ActionDone({"url": post.url}) if post else None

    def _read(self, target: Target) -> ThreadSnapshot:
        thread, account = self.client.thread(target), self.client.account_id(target)
        return ThreadSnapshot(thread, tuple(comment for comment in thread.comments if comment.author_id == account))

    def _fetch_thread(self, call: Call, target: str) -> ThreadSnapshot | GitHubUnavailable | GitHubRefused:
        return self._fetch(call, target, lambda: self._read(Target.parse(target)))

    def _fetch_required(self, call: Call, target: str, read: Callable[[], T]) -> T:
        """Like `_fetch`, for a kind that can make no card without it."""
        found = self._fetch(call, target, read)
        if isinstance(found, GitHubUnavailable | GitHubRefused):
            raise Unavailable(f"{target} could not be read: {found.cause}.", "Nothing was proposed. Try again later.")
        return found

    def _fetch(self, call: Call, target: str, read: Callable[[], T]) -> T | GitHubUnavailable | GitHubRefused:
        """Read what a proposal needs, or return the error that prevented it. A missing target is refused."""

        def attempt() -> T | GitHubUnavailable | GitHubRefused:
            try:
                return read()
            except (GitHubUnavailable, GitHubRefused) as error:
                return error

        found = call.fetch(attempt)
        if isinstance(found, TargetGone):
            raise checks_failed(f"{target} cannot be acted on: {found.cause}.", hint="Check the number.")
        return found

    def _assess_for_card(self, call: Call, target: str, payload: Json) -> tuple[Assessment, ThreadSnapshot | None]:
        """Clean the payload, and refuse a text that is already posted. The thread is None if it could not be read."""
        payload = self._clean_payload(payload)
        found, remarks = self._fetch_thread(call, target), self._check_earlier_comments(call, target, payload)
        if not isinstance(found, ThreadSnapshot):
            return Assessment(payload, remarks=[*remarks, f"The thread could not be read: {found.cause}."]), None
        if "body" in payload and (copy := found.copy_of(payload["body"])):
            raise Conflict(f"This very text has already been posted, at {copy.url}.", "Do not propose that text again.")
        return Assessment(payload, found.context, remarks), found

    def _check_draft(self, body: str, author: str | None) -> DraftResult:
        return check_draft(body, author=author, config=self._config, operations=self._operations)

    def _clean_payload(self, payload: Json) -> Json:
        """Drop a signature that the agent added, and refuse a body that holds a secret or would hide ours."""
        if "body" not in payload:
            return payload
        if not (body := strip_label(payload["body"])):
            raise checks_failed("The body holds nothing but a label.", hint="Write the comment; bellpull signs it.")
        if hides_signature(body):
            raise checks_failed(
                "The body leaves a code fence, an HTML comment or an element open, which would hide the signature.",
                hint="Close it, and call again.",
            )
        # A channel shows the card masked, so the owner could not see what they were about to publish.
        if kinds := redact(body, self._config)[1]:
            raise checks_failed(f"The body holds {kinds[0]}.", hint="Remove it, even from code, or write <redacted>.")
        return payload | {"body": body}

    def _check_earlier_comments(self, call: Call, target: str, payload: Json) -> list[str]:
        """Refuse a duplicate of a recorded comment, and return a remark for the card if there is any other."""
        earlier = comments_on_record(call.tx, target) if "body" in payload else []
        for other in earlier:
            if same_text(other.payload["body"], payload["body"]):
                raise Conflict(
                    f"{other.id} has this very text, and is {other.state}.", "Do not propose that text again."
                )
            if other.source == call.caller.source and other.state in (DecisionState.APPROVED, DecisionState.EXECUTING):
                raise Conflict(
                    f"Your {other.id} there is approved and on its way, so it is too late to redraft.",
                    "Wait for it with get_decisions, and read the thread before you add to it.",
                )
        return [f"Note that {earlier[-1].id}, a comment there, is already {earlier[-1].state}."] if earlier else []

    def _card_footer(self, decision: Decision) -> list[tuple[str, str | None]]:
        """What a card says after the text that is to be posted."""
        body, title, url = decision.payload.get("body", ""), decision.context.get("title"), decision.context.get("url")
        masked = f"Part of this looks like a secret, which a channel shows as {MASK}. It will be posted unmasked."
        passages: list[tuple[str, str | None]] = [(masked, None)] if mask(body) != body else []
        return [*passages, (f"The thread, {url}, is titled:", title)] if title else passages


def _as_outcome(act: Callable[[], ActionOutcome | None]) -> ActionOutcome | None:
    """Run `act`, and turn a `GitHubError` into the matching outcome."""
    try:
        return act()
    except GitHubUnavailable as error:
        return ActionDeferred(error.cause, error.wait)
    except GitHubRefused as error:
        return ActionStopped(error.cause, stale=isinstance(error, TargetGone))
    except GitHubOutcomeUnknown as error:
        return ActionInDoubt(error.cause)
