"""Health checks for github."""

from bellpull.core.checks import FAILED_POLLS, Check, CheckContext
from bellpull.core.db.database import Tx
from bellpull.integrations.github.intake.store import WatchedRepos


def check_intake(tx: Tx, look: CheckContext) -> Check:
    repos = WatchedRepos.load(tx).repos
    problems = [
        f"New issues have not been looked for in a repository for {look.since(watch.trouble.since)}"
        f"{look.detail(f'{repo}: {watch.trouble.cause}')}. Check `[github]`; they are found once it works."
        for repo, watch in repos.items()
        if watch.trouble and watch.trouble.failures >= FAILED_POLLS
    ]
    summary = f"{len(repos) - len(problems)} of {len(repos)} being read" if repos else "it is off"
    return Check(summary=summary, problems=problems)
