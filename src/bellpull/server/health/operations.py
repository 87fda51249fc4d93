"""`self_vitals`: runs every health check."""

import logging
import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from sqlalchemy import select, text

from bellpull.core import failures
from bellpull.core.callers import Caller, Role
from bellpull.core.checks import Check, CheckContext, CheckFunction, DatabaseCheckFunction
from bellpull.core.db.database import Database, DatabaseUnavailable, DiskFull
from bellpull.core.db.tables import documents
from bellpull.core.errors import Unavailable
from bellpull.core.loops import Loop
from bellpull.core.operations import AfterCommit, Call, operation
from bellpull.core.operations.fields import Arguments, Result
from bellpull.core.text.display import counted

log = logging.getLogger(__name__)

_UNUSABLE = "The database cannot be used"
# The cause and the advice, by the error's reason.
_DATABASE_PROBLEMS = {
    "locked": ("it is locked", "Close the program that holds a transaction open in it."),
    "full": ("its disk is full", "Free some space."),
    None: ("it is unreachable or damaged", "Start its server, or restore it from a backup."),
}
# With less free space than this, writes fail or are about to.
LEAST_FREE_BYTES = 1024 * 1024


class Vitals(Result):
    ok: bool
    """Whether nothing is wrong. A season, a snooze and quiet hours are not faults."""
    problems: list[str]
    """A sentence for each thing that is wrong, with what to do."""
    checks: dict[str, Check]
    """Each part by name. `loops` has the seconds since each loop's last step, and `failures` the counters."""

    @classmethod
    def of(cls, checks: dict[str, Check]) -> "Vitals":
        problems = [problem for check in checks.values() for problem in check.problems]
        return cls(ok=not problems, problems=problems, checks=checks)


def database_problem(error: Unavailable, for_owner: bool) -> Check:
    """The check of a database that raised `error`. Only the owner gets its message, which may hold an address."""
    cause, advice = _DATABASE_PROBLEMS.get(error.reason, _DATABASE_PROBLEMS[None])
    return Check(summary=cause, problems=[f"{error.message if for_owner else f'{_UNUSABLE}: {cause}.'} {advice}"])


class VitalsOperations:
    def __init__(
        self,
        database: Database,
        loops: Callable[[], Sequence[Loop]],
        stored: Mapping[str, DatabaseCheckFunction],
        others: Mapping[str, CheckFunction],
    ) -> None:
        self._database = database
        self._loops = loops
        self._stored = stored
        self._others = others
        with database.read() as tx:
            on_disk = tx.connection.dialect.name == "sqlite"
            self._file = Path(tx.execute(text("PRAGMA database_list")).all()[0].file) if on_disk else None
        self._inode = _inode(self._file)

    @operation(Role.WORKER, read_only=True, detached=True)
    def self_vitals(self, call: Call, args: Arguments) -> AfterCommit[Vitals]:
        """Learn whether bellpull itself is working, and if not, what to do.

        Details: it says what is wrong, and holds no titles or text. Held notices, a snooze and a season are not faults.
        """
        return AfterCommit(partial(self._run_checks, call.caller, CheckContext(call.now, call.caller.is_owner)))

    def _run_checks(self, caller: Caller, context: CheckContext) -> Vitals:
        readable, database = self._check_database(caller)
        probes: dict[str, CheckFunction] = {
            "loops": partial(self._check_loops, database.ok),
            **{name: partial(self._in_transaction, probe) for name, probe in self._stored.items() if readable},
            **self._others,
            "failures": _check_failures,
        }
        return Vitals.of(
            {"database": database} | {name: _guarded(name, each, context) for name, each in probes.items()}
        )

    def _check_database(self, caller: Caller) -> tuple[bool, Check]:
        """Whether the database can be read, and the result of its check."""
        # SQLite goes on writing to a file that has been deleted, until it is closed.
        if _inode(self._file) != self._inode:
            problem = (
                f"{_UNUSABLE}: its file has been deleted or replaced, so what is accepted now will be lost. "
                "Stop bellpull, put the file or a backup in place, and start it again."
            )
            return False, Check(summary="its file is gone", problems=[problem])
        readable = False
        try:
            with self._database.read() as tx:
                tx.execute(select(documents.c.name).limit(1)).all()
            readable = True
            # The page refreshes itself and must not wait for a lock, so it relies on the loops' errors.
            if caller.surface != "page":
                with self._database.write():
                    pass
        except Unavailable as refusal:
            return readable, database_problem(refusal, caller.is_owner)
        if self._file and shutil.disk_usage(self._file.parent).free < LEAST_FREE_BYTES:
            return True, database_problem(
                DiskFull(f"{_UNUSABLE}: its disk is full.", "", reason="full"), caller.is_owner
            )
        # On PostgreSQL only a real write shows a full disk.
        for loop in self._loops():
            if (progress := loop.progress()) and isinstance(progress.error, DatabaseUnavailable):
                return True, database_problem(progress.error, caller.is_owner)
        return True, Check(summary="it can be read and written")

    def _check_loops(self, database_ok: bool, context: CheckContext) -> Check:
        loops = self._loops()
        progresses = {loop.name: progress for loop in loops if (progress := loop.progress())}
        halted = {name: progress for name, progress in progresses.items() if not progress.advancing}
        problems = [
            f"The {name} loop has completed no step for {counted(int(progress.seconds), 'second')}"
            f"{context.detail(progress.problem)}. Look at the server's log, and restart it."
            for name, progress in halted.items()
            if database_ok or not isinstance(progress.error, DatabaseUnavailable)
        ]
        if len(problems) < len(halted):
            problems.append("Background work has halted for want of the database. It resumes by itself afterwards.")
        return Check(
            summary=f"{len(loops) - len(halted)} of {len(loops)} are advancing",
            problems=problems,
            figures={name: round(progress.seconds, 1) for name, progress in progresses.items()},
        )

    def _in_transaction(self, probe: DatabaseCheckFunction, context: CheckContext) -> Check:
        with self._database.read() as tx:
            return probe(tx, context)


def _inode(file: Path | None) -> int | None:
    return file.stat().st_ino if file and file.exists() else None


def _check_failures(context: CheckContext) -> Check:
    counts = failures.totals()
    listed = ", ".join(f"{part} {count:,}" for part, count in sorted(counts.items()))
    return Check(summary=f"since the start: {listed}" if counts else "none since the start", figures=dict(counts))


def _guarded(name: str, probe: CheckFunction, context: CheckContext) -> Check:
    """Run a check, and report its own failure as a problem."""
    try:
        return probe(context)
    except Exception:
        failures.record("vitals")
        log.exception("The %s check failed", name)
        return Check(summary="unknown", problems=[f"The {name} check itself failed. Look at the server's log."])
