"""Lets async code await the client's blocking calls, and cancel them."""

from collections.abc import Callable, Coroutine, Mapping
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from bellpull.client.connection import ANSWER_SECONDS, Connection

P = ParamSpec("P")
T = TypeVar("T")


async def in_thread(work: Callable[[], T], stop: Callable[[], None]) -> T:
    """Run `work` in a thread. If the task is cancelled, call `stop`, and do not wait for the thread."""
    import anyio.to_thread  # Here, since a program without async code should not pay for it.

    try:
        # A limiter of its own, so that long waits never use up the threads that the program shares.
        return await anyio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(1))
    except anyio.get_cancelled_exc_class():
        stop()
        raise


class AsyncConnection:
    """Like `Connection`, under asyncio or Trio. Calls may overlap, and a cancelled one hangs up at once."""

    def __init__(self, url: str | None = None, token: str | None = None, *, timeout: float = ANSWER_SECONDS) -> None:
        self._connection = Connection(url, token, timeout=timeout)

    def another(self) -> Connection:
        """A blocking connection to the same server, as the same caller."""
        return self._connection.another()

    async def call(self, operation: str, arguments: Mapping[str, Any] | None = None) -> Any:
        """Call any operation by name."""
        connection = self.another()
        return await in_thread(lambda: connection.call(operation, arguments), connection.hang_up)


def awaitable(
    method: Callable[Concatenate[Any, P], T],
) -> Callable[Concatenate[AsyncConnection, P], Coroutine[Any, Any, T]]:
    """Make a method of `Client` into one of `AsyncClient`, with the same types and docstring."""

    @wraps(method)
    async def call(self: AsyncConnection, /, *args: P.args, **arguments: P.kwargs) -> T:
        connection = self.another()
        return await in_thread(lambda: method(connection, *args, **arguments), connection.hang_up)

    return call
