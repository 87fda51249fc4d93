"""The loop that finds new threads. Each step reads one page, and commits what it finds with its position."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from sqlalchemy import insert, select

from bellpull.agent.turns import queue
from bellpull.agent.turns.models import Turn
from bellpull.core import failures, limits
from bellpull.core.callers import Role
from bellpull.core.clock import SKEW, Clock
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.leases import Leases
from bellpull.core.loops import Loop
from bellpull.core.retry import back_off
from bellpull.core.text.display import cut
from bellpull.core.text.markdown import one_line
from bellpull.integrations.github.errors import GitHubError, GitHubUnavailable, TargetGone
from bellpull.integrations.github.intake.store import (
    INTAKE,
    SOURCE,
    IntakeFailure,
    ListingCursor,
    WatchedRepo,
    WatchedRepos,
)
from bellpull.integrations.github.intake.tables import arrivals
from bellpull.integrations.github.models import ListedThread, ThreadListing
from bellpull.integrations.github.targets import Target
from bellpull.notices import ledger

if TYPE_CHECKING:
    from bellpull.integrations.github.client import GitHubClient

# A thread can appear in the list later than it was opened, so each poll reads this far back again.
OVERLAP = timedelta(hours=1)
SLOWEST = timedelta(minutes=15)
TELL_AFTER, TELL_AFTER_FAILURES = timedelta(minutes=30), 3

_GONE = "the repository was renamed or deleted, has issues turned off, or cannot be seen with these credentials"


class IntakePoller(Loop):
    """With intake off it has no client and no repositories, and only forgets those that were watched before."""

    name = INTAKE
    step_seconds = 45.0

    def __init__(
        self,
        database: Database,
        clock: Clock,
        leases: Leases,
        client: "GitHubClient | None" = None,
        repos: Sequence[str] = (),
        every: timedelta = SLOWEST,
    ) -> None:
        self._database = database
        self._clock = clock
        self._leases = leases
        self._client = client
        self._repos = repos
        self._every = every
        self._started = False

    def step(self, now: datetime) -> datetime | None:
        if self._started and self._client is None:
            return None
        with self._database.read() as tx:
            watched = WatchedRepos.load(tx).repos.keys()
            out_of_date = set(self._repos) - watched if self._started else watched ^ set(self._repos)
            due = None if out_of_date or not self._repos else self._next(tx, now)[0]
        if out_of_date:
            self._update_repos(now)
        self._started = True
        if self._client is None or (due and due > now):
            return due
        with self._database.write() as tx:
            due, repo, watch = self._next(tx, now)
            if (until := self._leases.held_by_other_processes(tx, now).get(INTAKE, due)) > now:
                return until
            self._leases.take(tx, INTAKE, now)
        found: ThreadListing | GitHubError | None = None
        try:
            found = self._client.newest(repo, watch.walk.next_page if watch.walk else None)
        except GitHubError as error:
            failures.record("intake")
            found = error
        finally:
            self._record(repo, watch, found)
        return now

    def _update_repos(self, now: datetime) -> None:
        with self._database.write() as tx:
            watches, fresh = WatchedRepos.load(tx), WatchedRepo(enabled_at=now, tried_at=now, due_at=now)
            # Repositories are dropped only at start, so that servers with different lists do not keep undoing it.
            dropped = set() if self._started else watches.repos.keys() - set(self._repos)
            for repo in dropped:
                ledger.withdraw(tx, _subject(repo), now)
            kept = {repo: watch for repo, watch in watches.repos.items() if repo not in dropped}
            watches.change(tx, repos=dict.fromkeys(self._repos, fresh) | kept)

    def _next(self, tx: Tx, now: datetime) -> tuple[datetime, str, WatchedRepo]:
        """The repository that is due first, and when."""
        ours = {repo: watch for repo, watch in WatchedRepos.load(tx).repos.items() if repo in self._repos}
        # One that was last tried in the future is due, since the clock has been set back.
        return min((now if each.tried_at > now + SKEW else each.due_at, repo, each) for repo, each in ours.items())

    def _record(self, repo: str, watch: WatchedRepo, found: ThreadListing | GitHubError | None) -> None:
        with self._database.write() as tx:
            now, watches = self._clock.now(), WatchedRepos.load(tx)
            self._leases.release(tx, INTAKE)
            # Another server has moved on while this one was frozen.
            if found is None or watches.repos.get(repo) != watch:
                return
            if isinstance(found, ThreadListing):
                changes = self._read(tx, repo, watch, found, now)
            else:
                changes = self._failed(tx, repo, watch, found, now)
            after = watch.model_copy(update=changes | {"tried_at": now})
            watches.change(tx, repos=watches.repos | {repo: after})

    def _read(self, tx: Tx, repo: str, watch: WatchedRepo, page: ThreadListing, now: datetime) -> dict[str, object]:
        # The clocks may differ, so only the time since it was enabled carries over. GitHub counts whole seconds.
        floor = watch.floor or page.read_at - max(now - watch.enabled_at, timedelta())
        floor = floor.replace(microsecond=0)
        recent = [each for each in page.threads if each.created_at >= floor]
        walk = watch.walk or ListingCursor(began_at=page.read_at)
        found = walk.found + _queue_turns(tx, repo, recent, now)
        if watch.trouble:
            ledger.withdraw(tx, _subject(repo), now)
        changes: dict[str, object] = {"floor": floor, "trouble": None, "walk": None, "due_at": now}
        if page.next_page and len(recent) == len(page.threads):
            return changes | {"walk": ListingCursor(began_at=walk.began_at, next_page=page.next_page, found=found)}
        # A deletion between two pages hides a thread, so a long pass counts only once it has found nothing new.
        if not (watch.walk and found):
            changes["floor"] = max(floor, walk.began_at - OVERLAP)
        return changes | {"polled_at": now, "due_at": now + self._every}

    def _failed(self, tx: Tx, repo: str, watch: WatchedRepo, error: GitHubError, now: datetime) -> dict[str, object]:
        gone, before = isinstance(error, TargetGone), watch.trouble
        cause = _GONE if gone else error.cause
        wait = max(self._every, back_off(self._every, before.failures if before else 0, SLOWEST))
        wait = max(wait, error.wait) if isinstance(error, GitHubUnavailable) else wait
        failure = IntakeFailure.after_failure(before, cause, now, at_least=wait)
        if not failure.told and failure.failures >= TELL_AFTER_FAILURES and now - failure.since >= TELL_AFTER:
            failure = failure.model_copy(update={"told": True})
            # One alarm covers every repository that fails for the same cause.
            others = [each.trouble for each in WatchedRepos.load(tx).repos.values()]
            if gone or not any(each and each.told and each.cause == cause for each in others):
                _raise_alarm(tx, repo, cause, now)
        walk = watch.walk if isinstance(error, GitHubUnavailable) else None
        return {"trouble": failure, "due_at": failure.retry_at, "walk": walk}


def _queue_turns(tx: Tx, repo: str, listed: Sequence[ListedThread], now: datetime) -> int:
    """Queue a turn for each new thread by an outsider, oldest first. Returns how many there were."""
    wanted = {str(Target(repo, each.number)): each for each in reversed(listed) if each.open and each.by_outsider}
    known = set(tx.execute(select(arrivals.c.target).where(arrivals.c.target.in_(wanted))).scalars())
    for target, each in wanted.items():
        if target not in known:
            shown = {"title": cut(one_line(each.title), limits.LABEL_CHARACTERS), "url": one_line(each.url)}
            tx.execute(insert(arrivals), shown | {"target": target, "lack": "its turn was stopped", "found_at": now})
            task = f"Write the first response to {target}."
            queue.enqueue(tx, Turn(INTAKE, Role.WORKER, SOURCE, task, subject=target, target=target), now)
    return len(wanted) - len(known)


def _subject(repo: str) -> str:
    return f"intake {repo}"


def _raise_alarm(tx: Tx, repo: str, cause: str, now: datetime) -> None:
    text = (
        f"New issues in `{repo}` cannot be looked for: {cause}. It is still tried, and what is opened meanwhile "
        "will be found once it works."
    )
    ledger.raise_alarm(tx, text, now, _subject(repo))
