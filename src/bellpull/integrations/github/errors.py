"""The ways in which a call to GitHub fails, by whether it had an effect and whether to try again."""

from datetime import timedelta


class GitHubError(Exception):
    """`cause` is a phrase for a person. It never quotes the server, so it holds no secret and no stranger's text."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause


class GitHubUnavailable(GitHubError):
    """It certainly had no effect, and may work later. `wait` is zero unless a time is known."""

    def __init__(self, cause: str, wait: timedelta = timedelta()) -> None:
        super().__init__(cause)
        self.wait = wait


class GitHubRefused(GitHubError):
    """It certainly had no effect, and will not work until a person acts."""


class TargetGone(GitHubRefused):
    """The thread was moved or deleted, or cannot be seen with our credentials."""


class GitHubOutcomeUnknown(GitHubError):
    """A write that may have landed. Only reading the thread can tell."""
