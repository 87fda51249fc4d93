"""Checks that the watchdog is running."""

from pathlib import Path

from bellpull.core.checks import Check, CheckContext
from bellpull.core.status_files import read_watchdog
from bellpull.scheduling.triggers.scheduler import Scheduler

# As many as the watchdog makes in its own `stale_seconds`.
MISSED_LOOKS = 12


def check_watchdog(scheduler: Scheduler, home: Path | None, look: CheckContext) -> Check:
    stamp = read_watchdog(home) if home else None
    if stamp is None:
        return Check(summary="never started, so nothing would tell you if this server stopped")
    silent = look.now - stamp.looked_at
    problems = [f"The watchdog is in trouble{look.detail(stamp.trouble)}. Look at its log."] if stamp.trouble else []
    if min(silent, scheduler.awake_for(look.now)).total_seconds() > MISSED_LOOKS * stamp.every_seconds:
        problems = [
            f"The watchdog stopped {look.since(stamp.looked_at)} ago, so nothing would tell you if this server did. "
            "Start `bellpull watchdog` again, or run `bellpull service uninstall` to do without."
        ]
    return Check(
        summary=f"it last looked {look.since(stamp.looked_at)} ago",
        problems=problems,
        figures={"silent_seconds": max(int(silent.total_seconds()), 0)},
    )
