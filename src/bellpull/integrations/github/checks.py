"""The health check of intake."""

from bellpull.core.checks import FAILED_POLLS, Check, CheckContext
from bellpull.core.db.database import Tx
from bellpull.integrations.github.intake import store


def check_intake(tx: Tx, context: CheckContext) -> Check:
    repos = store.WatchedRepos.load(tx).repos
    problems = [
        f"New issues have not been looked for in a repository for {context.since(watch.trouble.since)}"
        f"{context.detail(f'{repo}: {watch.trouble.cause}')}. Check `[github]`; they are found once it works."
        for repo, watch in repos.items()
        if watch.trouble and watch.trouble.failures >= FAILED_POLLS
    ]
    summary = f"{len(repos) - len(problems)} of {len(repos)} being read" if repos else "it is off"
    return Check(summary=summary, problems=problems)
