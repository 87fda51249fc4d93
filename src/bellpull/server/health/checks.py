"""The health check that the watchdog is running."""

from pathlib import Path

from bellpull.core.checks import Check, CheckContext
from bellpull.core.status_files import read_watchdog
from bellpull.scheduling.triggers.scheduler import Scheduler

# The watchdog counts as stopped after missing this many checks, which is as many as it makes in `stale_seconds`.
MISSED_CHECKS = 12


def check_watchdog(scheduler: Scheduler, home: Path | None, context: CheckContext) -> Check:
    status = read_watchdog(home) if home else None
    if status is None:
        return Check(summary="never started, so nothing would tell you if this server stopped")
    silent = context.now - status.looked_at
    problems = (
        [f"The watchdog is in trouble{context.detail(status.trouble)}. Look at its log."] if status.trouble else []
    )
    if min(silent, scheduler.awake_for(context.now)).total_seconds() > MISSED_CHECKS * status.every_seconds:
        problems = [
            f"The watchdog stopped {context.since(status.looked_at)} ago, so nothing would tell you if this server "
            "did. Start `bellpull watchdog` again, or run `bellpull service uninstall` to do without."
        ]
    return Check(
        summary=f"it last looked {context.since(status.looked_at)} ago",
        problems=problems,
        figures={"silent_seconds": max(int(silent.total_seconds()), 0)},
    )
