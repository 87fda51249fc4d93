"""Declares operations. HTTP, MCP, the command line and the client all derive theirs from these declarations."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar, cast, get_args, get_origin, get_type_hints
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from bellpull.core.callers import Caller, Role
from bellpull.core.db.database import Tx
from bellpull.core.errors import Invalid, TooLarge
from bellpull.core.json_input import require_storable
from bellpull.core.operations.fields import Arguments, Changes, Result
from bellpull.core.validation import describe, names_beside
from bellpull.core.zone import owner_zone

R = TypeVar("R", bound=Result)
T = TypeVar("T")
Method = TypeVar("Method", bound=Callable[..., Any])
# These only remove something, so a source whose storage is full may still call them.
_REMOVING = frozenset({"withdraw_decision", "settle_at_terminal", "cancel_reminder", "forget", "remove_checklist_item"})


@dataclass(frozen=True)
class Call:
    """The context of one call. Its effects commit together with its key and its audit row."""

    tx: Tx
    now: datetime
    caller: Caller
    fetched: tuple[Any, ...] = ()
    # Set for a notice that waited in a spool: when its sender first tried.
    written_at: datetime | None = None

    @property
    def zone(self) -> ZoneInfo:
        """For times in results. A turn that strangers can read is not told where the owner is."""
        grant = self.caller.grant
        public = grant is not None and (grant.target is not None or self.caller.role is Role.MEMBER)
        return ZoneInfo("UTC") if public else owner_zone(self.tx)

    def fetch(self, read: Callable[[], T]) -> T:
        """Get something from the network, which must not happen inside a transaction.

        The operation is rolled back, `read` runs, and the operation starts again, when this returns the answer. So
        an operation may fetch only once, and must reach this call the same way both times.
        """
        if not self.fetched:
            raise Fetch(read)
        return cast(T, self.fetched[0])


class Fetch(Exception):
    """Raised by `Call.fetch` to leave the transaction."""

    def __init__(self, read: Callable[[], Any]) -> None:
        self.read = read


@dataclass(frozen=True)
class Awaited(Generic[R]):
    """Returned by an operation whose caller will wait up to `seconds` for a final result. `present` is the latest."""

    present: R
    seconds: float
    # The hint that means that the result may have changed.
    topic: str
    # Reads the result again, and says whether it is final. It must not write.
    look: Callable[[Call], tuple[R, bool]]


@dataclass(frozen=True)
class AfterCommit(Generic[R]):
    """Returned by an operation that needs the network. `finish` runs after the commit and gives the result."""

    finish: Callable[[], R]


@dataclass(frozen=True)
class Operation:
    name: str
    description: str
    role: Role
    arguments: type[Arguments]
    result: type[Result]
    read_only: bool
    run: Callable[[Any, Call, Any], Any]
    recall: Callable[[Any, Call, str], Any] | None
    detached: bool = False
    for_hooks: bool = False

    def is_offered_to(self, caller: Caller) -> bool:
        is_model = caller.grant is not None or caller.surface == "mcp"
        return caller.may(self.name, self.role) and not (self.for_hooks and is_model)

    def only_reads(self, raw: Any) -> bool:
        return self.read_only or (issubclass(self.arguments, Changes) and not raw)

    def stores(self, raw: Any) -> bool:
        """Whether a call with these arguments may add to what is stored."""
        return not (self.only_reads(raw) or self.name in _REMOVING)

    def parse(self, raw: Any) -> Arguments:
        require_storable(raw)
        try:
            return self.arguments.model_validate(raw)
        except ValidationError as error:
            raise invalid_arguments(error, self.arguments) from None


def invalid_arguments(error: ValidationError, model: type[Arguments], *, prefix: str = "") -> TooLarge | Invalid:
    """The error for arguments that failed validation."""
    for fault in error.errors():
        if fault["type"] == "string_too_long":
            size, most = len(fault["input"]), fault["ctx"]["max_length"]
            field = prefix + ".".join(map(str, fault["loc"]))
            return TooLarge(f"`{field}` has {size:,} characters; the limit is {most:,}.", "Shorten it.")
    hint = "Correct it and try again."
    if misnamed := [fault for fault in error.errors() if fault["type"] in ("extra_forbidden", "missing")]:
        names = ", ".join(f"`{prefix}{name}`" for name in names_beside(misnamed[0], model))
        hint = f"The names are: {names}." if names else "Give no arguments."
    return Invalid(describe(error, model, noun="argument", prefix=prefix), hint, reason="arguments")


def operation(
    role: Role,
    *,
    read_only: bool = False,
    detached: bool = False,
    for_hooks: bool = False,
    recall: Callable[[Any, Call, str], Any] | None = None,
) -> Callable[[Method], Method]:
    """Declare a method `(self, call, args)` as an operation for `role` and the roles above it.

    Its name, docstring and annotations become the public name, help and schemas. One that creates something
    takes `Creating`, returns `Created`, and names in `recall` the method that finds its result again by id.
    A `detached` one must answer without the database: it has no `call.tx`, and only a turn's call is audited.
    One that is `for_hooks` is never offered to a model, and calling it is no sign that the owner is active.
    """

    def declare(method: Method) -> Method:
        hints = get_type_hints(method)
        result = hints["return"]
        method.__dict__["operation"] = Operation(
            name=method.__name__,
            description=inspect.cleandoc(method.__doc__ or ""),
            role=role,
            arguments=hints["args"],
            result=get_args(result)[0] if get_origin(result) in (AfterCommit, Awaited) else result,
            read_only=read_only,
            run=method,
            recall=recall,
            detached=detached,
            for_hooks=for_hooks,
        )
        return method

    return declare


def operations_of(feature: type) -> list[Operation]:
    """The operations of a class, in the order in which they are written."""
    return [member.operation for member in vars(feature).values() if hasattr(member, "operation")]
