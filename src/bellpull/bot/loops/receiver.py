"""The loop that receives one bot's events, and stops for a while if another program is reading them."""

import logging
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sqlalchemy import select

from bellpull.bot.bots import POLLING, Bot, OtherReader
from bellpull.bot.incoming import IncomingHandler, TooEarly
from bellpull.core import failures
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.leases import Leases
from bellpull.core.db.tables import leases
from bellpull.core.errors import Unavailable, own_fault
from bellpull.core.interfaces.channel import ATTEMPT_SECONDS, SendResult, SendStatus
from bellpull.core.interfaces.interactive_channel import Incoming, Received, ReceiveFailed
from bellpull.core.loops import Loop
from bellpull.core.operations.catalogue import Catalogue
from bellpull.core.text.masking import mask
from bellpull.notices import channel_failures, ledger
from bellpull.notices.active_channels import after_failed_send

log = logging.getLogger(__name__)

# A service that answers at once with nothing, instead of waiting, is not asked more often than this.
SHORTEST_POLL = timedelta(seconds=1)
# Two readers each win some polls, so the other counts as gone only after this long without a conflict.
UNCONTESTED = timedelta(minutes=10)
# The owner is told once a bot has been unreadable for this long.
ALARM_AFTER = timedelta(minutes=10)
# How long an event waits for the receipt of its message to be recorded, and how often that is checked.
RECEIPT_WAIT = timedelta(seconds=5)
RECEIPT_CHECK = timedelta(milliseconds=50)


@dataclass
class _Poll:
    began: datetime
    cursor: str | None
    result: Received | ReceiveFailed | None = None


class BotReceiver(Loop):
    """Handles one event a step, and stores the cursor after the last of a batch. Only the lease's holder receives."""

    follows = POLLING
    step_seconds = 3 * ATTEMPT_SECONDS

    def __init__(self, bot: Bot, catalogue: Catalogue, database: Database, held: Leases, seconds: int) -> None:
        """A poll waits `seconds` for an event, in a thread of its own. With 0 it is made within the step."""
        self.name = f"receiver {bot.name}"
        self._bot = bot
        self._database = database
        self._leases = held
        self._lease = f"{bot.kind} {bot.id} updates"
        self._seconds = seconds
        self._handler = IncomingHandler(bot, catalogue, database, self._require_lease)
        self._holding = False
        # Whether another of our own processes has held the lease since the last conflict.
        self._took_over = False
        self._poll: _Poll | None = None
        # The latest batch, and those of its events that are still to be handled.
        self._batch: Received | None = None
        self._waiting: deque[Incoming] = deque()
        # Since when the first of them has waited, and for the receipts of which messages.
        self._early: tuple[datetime, set[str]] | None = None

    def step(self, now: datetime) -> datetime | None:
        bot, poll = self._bot, self._poll
        if poll and poll.result is None:
            return None
        if not self._holding:
            with self._database.read() as tx:
                if not bot.should_receive(bot.state(tx), now):
                    return None
        with self._database.write() as tx:
            taken_until = self._leases.held_by_other_processes(tx, now).get(self._lease)
            self._took_over |= taken_until is not None
            wanted = taken_until is None and bot.should_receive(bot.state(tx), now)
            if not (wanted and self._holds(tx)):
                # Whoever has had the lease meanwhile gets the same events, and may itself have caused a conflict.
                poll = self._batch = None
                self._waiting.clear()
                self._early = None
            if wanted:
                self._leases.take(tx, self._lease, now)
            else:
                self._leases.release(tx, self._lease)
            fresh = self._record(tx, poll.result, poll.began, now) if poll and poll.result else None
            batch, unhandled = (fresh, fresh.events) if fresh else (self._batch, self._waiting)
            if batch and not unhandled and batch.cursor != bot.state(tx).cursor:
                bot.change(tx, cursor=batch.cursor)
            state = bot.state(tx)
        if self._holding and not wanted:
            bot.channel.stop_receiving()
        self._holding, self._poll, self._batch = wanted, None, batch
        if not wanted:
            return taken_until
        self._waiting.extend(fresh.events if fresh else ())
        if self._waiting:
            return self._handle_next(now)
        if pauses := [each.retry_at for each in (state.rivalry, state.trouble) if each and each.waiting(now)]:
            return max(pauses)
        if poll and state.cursor in (None, poll.cursor):  # It brought nothing.
            if not self._seconds:
                return None
            if poll.began <= now < poll.began + SHORTEST_POLL:
                return poll.began + SHORTEST_POLL
        self._poll = poll = _Poll(now, state.cursor)
        if self._seconds:
            threading.Thread(target=self._receive, args=[poll], name=self.name, daemon=True).start()
        else:
            self._receive(poll)
        return None

    def finish(self, now: datetime) -> None:
        """An open poll is abandoned. The cursor has not moved, so its events come again."""
        self._poll = None
        if self._holding:
            self._bot.channel.stop_receiving()
            with self._database.write() as tx:
                self._leases.release(tx, self._lease)

    def _holds(self, tx: Tx) -> bool:
        return tx.execute(select(leases.c.holder).where(leases.c.name == self._lease)).scalar() == self._leases.holder

    def _require_lease(self, tx: Tx) -> None:
        if not self._holds(tx):
            raise Unavailable("Another process has taken over the bot's updates.", "It deals with this one.")

    def _receive(self, poll: _Poll) -> None:
        try:
            poll.result = self._bot.channel.receive(poll.cursor, self._seconds, poll.began)
        except Exception as fault:  # noqa: BLE001 - only its type is reported, since its text may hold the token
            poll.result = ReceiveFailed(SendResult(SendStatus.TEMPORARY, own_fault(fault)))
        if self._poll is poll:
            self._database.announce({POLLING})

    def _handle_next(self, now: datetime) -> datetime:
        event, (since, awaited) = self._waiting[0], self._early or (now, None)
        try:
            toast = self._handler.handle(event, now, awaited=awaited if abs(now - since) < RECEIPT_WAIT else set())
        except TooEarly as early:
            self._early = since, early.awaited
            return now + RECEIPT_CHECK
        self._waiting.popleft()
        self._early = None
        # A late acknowledgement is worthless, so it is tried once. An exception's text may hold the token.
        with suppress(Exception):
            self._bot.channel.acknowledge(event, mask(toast), now)
        return now

    def _record(self, tx: Tx, polled: Received | ReceiveFailed, began: datetime, now: datetime) -> Received | None:
        """Store how a poll went, and return what is new in it if it succeeded."""
        bot, state = self._bot, self._bot.state(tx)
        if isinstance(polled, Received):
            if state.trouble:
                bot.change(tx, trouble=None)
                channel_failures.note_readable(tx, bot.name, now)
            if state.rivalry and now >= state.rivalry.retry_at + UNCONTESTED:
                bot.change(tx, rivalry=None)
                ledger.withdraw(tx, f"updates {bot.name}", now)
            # After a crash a batch comes again. Each event takes a commit, so new ones must not wait behind the old.
            return replace(polled, events=[event for event in polled.events if event.id not in state.handled])
        failures.record(f"{bot.kind} poll")
        if not polled.contested:
            if state.trouble is None or state.trouble.cause != polled.result.detail:
                log.warning("%s could not read its updates: %s", bot.name, polled.result.detail)
            # A failure from before a laptop's sleep, or a restart, says nothing about the time since.
            before = None if state.trouble and state.trouble.is_stale(now) else state.trouble
            trouble = after_failed_send(before, polled.result, began if before else now, now)
            bot.change(tx, trouble=trouble)
            if trouble.gone or now - trouble.since >= ALARM_AFTER:
                channel_failures.note_unreadable(tx, bot.name, trouble.cause, now)
        elif self._took_over:
            # The former holder may have woken and polled once more. Another program will do it again.
            self._took_over = False
        else:
            self._give_way(tx, polled.result.detail, now)
        return None

    def _give_way(self, tx: Tx, cause: str, now: datetime) -> None:
        bot, before = self._bot, self._bot.state(tx).rivalry
        # The pairing code is cancelled, since it would now go to the other program.
        bot.change(tx, rivalry=OtherReader.after_failure(before, cause, now), trouble=None, code=None)
        log.warning("%s has stopped reading its updates: %s", bot.name, cause)
        if before is None:
            text = (
                f"bellpull has stopped reading `{bot.name}`, because {cause}. Messages still arrive, but buttons, "
                "replies and pairing links do not work. Give bellpull a bot of its own, or stop the other program "
                f"and run `bellpull {bot.kind} pair`. To only send, set `receive = false`."
            )
            ledger.raise_alarm(tx, text, now, f"updates {bot.name}")
