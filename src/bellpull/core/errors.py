"""Errors that callers see: a stable code, a plain explanation and a next step."""

from typing import ClassVar


class BellpullError(Exception):
    """An error for a caller. Its text never holds a secret, so it may be shown and logged.

    `reason` is a fixed word that tells apart errors with the same `code`, for callers that handle one of them.
    """

    code: ClassVar[str] = "internal"
    status: ClassVar[int] = 500

    def __init__(self, message: str, hint: str, *, reason: str | None = None) -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.message} {self.hint}"

    def to_json(self) -> dict[str, dict[str, str]]:
        reason = {"reason": self.reason} if self.reason else {}
        return {"error": {"code": self.code, "message": self.message, "hint": self.hint, **reason}}


class Unauthorized(BellpullError):
    code, status = "unauthorized", 401


class Forbidden(BellpullError):
    code, status = "forbidden", 403


class NotFound(BellpullError):
    code, status = "not_found", 404


class Conflict(BellpullError):
    code, status = "conflict", 409


class TooLarge(BellpullError):
    code, status = "too_large", 413


class Invalid(BellpullError):
    code, status = "invalid", 422


class ChecksFailed(BellpullError):
    code, status = "checks_failed", 422


class RateLimited(BellpullError):
    code, status = "rate_limited", 429


class Unavailable(BellpullError):
    """The server or its database could not take the call."""

    code, status = "unavailable", 503


def error_from_json(error: dict[str, str]) -> BellpullError:
    """Rebuild the error that a server sent."""
    kind = next((kind for kind in BellpullError.__subclasses__() if kind.code == error["code"]), BellpullError)
    return kind(error["message"], error["hint"], reason=error.get("reason"))


def unexpected() -> BellpullError:
    """The error that a caller gets for a bug in bellpull."""
    return BellpullError("bellpull hit a fault of its own.", "The server's log has the details.")


def own_fault(fault: Exception) -> str:
    """A clause about a bug in bellpull. It names only the type, since a library's text may quote a secret address."""
    return f"bellpull hit a fault of its own ({type(fault).__name__})"


def missing_extra(needed_by: str, extra: str) -> Invalid:
    return Invalid(f"{needed_by} needs the `{extra}` extra.", f'In bellpull\'s folder, run: pip install ".[{extra}]"')
