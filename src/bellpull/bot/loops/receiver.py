"""The loop that reads one bot's updates, and gives way if another program wants them."""

import logging
import threading
from collections import deque
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import select

from bellpull.bot.bots import POLLING, Bot
from bellpull.bot.incoming import IncomingHandler, TooEarly
from bellpull.channels.telegram.updates import ALLOWED_UPDATES, Incoming, read_update
from bellpull.core import failures
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.leases import Leases
from bellpull.core.db.tables import leases
from bellpull.core.errors import Unavailable, own_fault
from bellpull.core.interfaces.bot_channel import TelegramResponse
from bellpull.core.interfaces.channel import ATTEMPT_SECONDS, SendResult, SendStatus
from bellpull.core.loops import Loop
from bellpull.core.operations.catalogue import Catalogue
from bellpull.core.retry import back_off
from bellpull.core.text.display import cut
from bellpull.core.text.masking import mask
from bellpull.notices import ledger
from bellpull.notices.active_channels import ChannelFailure, worsened

log = logging.getLogger(__name__)

BATCH = 20
TOAST_CHARACTERS = 200
# A server that answers at once instead of waiting is not asked more often than this.
SHORTEST_POLL = timedelta(seconds=1)
FIRST_RETREAT = timedelta(hours=1)
LONGEST_RETREAT = timedelta(days=1)
# Two pollers each win some polls, so one success does not show that the other has gone.
CALM = timedelta(minutes=10)
# How long an update waits for the sending of its message to be recorded, and how often it looks.
PATIENCE = timedelta(seconds=5)
GLANCE = timedelta(milliseconds=50)


class _Poll:
    def __init__(self, began: datetime) -> None:
        self.began = began
        self.response: TelegramResponse | None = None


class BotPoller(Loop):
    """The offset lives only in memory, and is sent once, to confirm a batch that has been dealt with.

    After a quiet week Telegram numbers updates from anywhere, and an old offset could then discard new ones. What
    comes again after a crash is recognised by its stored mark.
    """

    follows = POLLING
    step_seconds = 3 * ATTEMPT_SECONDS

    def __init__(self, bot: Bot, catalogue: Catalogue, database: Database, held: Leases, seconds: int) -> None:
        """A poll waits `seconds` for an update, in a thread of its own. With 0 it is made within the step."""
        self.name = f"poller {bot.name}"
        self._bot = bot
        self._database = database
        self._leases = held
        self._lease = f"telegram {bot.id} updates"
        self._seconds = seconds
        self._reception = IncomingHandler(bot, catalogue, database, self._fence)
        self._holding = False
        # Whether another of our own processes has been the poller since the last 409.
        self._succeeding = False
        self._poll: _Poll | None = None
        self._waiting: deque[Incoming] = deque()
        self._early_since: datetime | None = None
        self._offset: int | None = None

    def step(self, now: datetime) -> datetime | None:
        poll = self._poll
        if poll and poll.response is None:
            return None
        if not self._holding:
            with self._database.read() as tx:
                if not self._bot.listens(self._bot.state(tx), now):
                    return None
        with self._database.write() as tx:
            taken = self._leases.of_others(tx, now).get(self._lease)
            self._succeeding |= taken is not None
            wanted = taken is None and self._bot.listens(self._bot.state(tx), now)
            if not (wanted and self._holds(tx)):
                # Whoever has had the lease meanwhile gets the same updates, and may itself have caused a 409.
                poll, self._offset = None, None
                self._waiting.clear()
            if wanted:
                self._leases.take(tx, self._lease, now)
            else:
                self._leases.release(tx, self._lease)
            batch = self._judge(tx, poll.response, poll.began, now) if poll and poll.response else []
            state = self._bot.state(tx)
        self._holding, self._poll = wanted, None
        if not wanted:
            return taken
        if batch:
            self._waiting.extend(filter(None, (read_update(raw, self._bot.id) for raw in batch)))
            self._offset = batch[-1]["update_id"] + 1
        if self._waiting:
            return self._deal_with_next(now)
        if pauses := [each.retry_at for each in (state.rivalry, state.trouble) if each and each.waiting(now)]:
            return max(pauses)
        if poll and not batch and not self._seconds:
            return None
        if poll and not batch and poll.began <= now < poll.began + SHORTEST_POLL:
            return poll.began + SHORTEST_POLL
        # After a failure one update is asked for, in case the batch was too much for the connection.
        self._start(now, 1 if state.trouble else BATCH)
        return None

    def finish(self, now: datetime) -> None:
        """An open poll is left behind. It confirms nothing that has not been dealt with."""
        self._poll = None
        if self._holding:
            with self._database.write() as tx:
                self._leases.release(tx, self._lease)

    def _holds(self, tx: Tx) -> bool:
        return tx.execute(select(leases.c.holder).where(leases.c.name == self._lease)).scalar() == self._leases.holder

    def _fence(self, tx: Tx) -> None:
        if not self._holds(tx):
            raise Unavailable("Another process has taken over the bot's updates.", "It deals with this one.")

    def _start(self, now: datetime, limit: int) -> None:
        arguments: dict[str, Any] = {"timeout": self._seconds, "limit": limit, "allowed_updates": ALLOWED_UPDATES}
        if self._offset is not None:
            arguments["offset"], self._offset = self._offset, None
        self._poll = poll = _Poll(now)
        if self._seconds:
            threading.Thread(target=self._run, args=(poll, arguments), name=self.name, daemon=True).start()
        else:
            self._run(poll, arguments)

    def _run(self, poll: _Poll, arguments: dict[str, Any]) -> None:
        poll.response = self._ask("getUpdates", arguments, poll.began)
        if self._poll is poll:
            self._database.announce({POLLING})

    def _ask(self, method: str, arguments: dict[str, Any], now: datetime) -> TelegramResponse:
        try:
            return self._bot.api.ask(method, arguments, now)
        except Exception as fault:  # noqa: BLE001 - a library's own words may quote the token
            return TelegramResponse(SendResult(SendStatus.TEMPORARY, own_fault(fault)))

    def _deal_with_next(self, now: datetime) -> datetime:
        heard, since = self._waiting[0], self._early_since or now
        try:
            toast = self._reception.receive(heard, now, patient=abs(now - since) < PATIENCE)
        except TooEarly:
            self._early_since = since
            return now + GLANCE
        self._waiting.popleft()
        self._early_since = None
        if heard.tap:
            # This only stops the button's spinner, and is worthless later, so it is tried once.
            text = {"text": cut(mask(toast), TOAST_CHARACTERS)} if toast else {}
            self._ask("answerCallbackQuery", {"callback_query_id": heard.tap, **text}, now)
        return now

    def _judge(self, tx: Tx, response: TelegramResponse, began: datetime, now: datetime) -> list[dict[str, Any]]:
        """Record how a poll went, and return its updates."""
        bot, state, updates = self._bot, self._bot.state(tx), response.result
        if not (response.ok and _are_updates(updates)):
            failures.note("telegram poll")
        if response.rival and self._succeeding:
            # The former poller may have thawed and polled once more. A true rival will do it again.
            self._succeeding = False
            return []
        if response.rival:
            self._retreat(tx, response.rival, now)
            return []
        if not (response.ok and _are_updates(updates)):
            outcome = (
                SendResult(SendStatus.TEMPORARY, "the answer was not recognised") if response.ok else response.outcome
            )
            if state.trouble is None or state.trouble.detail != outcome.detail:
                log.warning("%s could not read its updates: %s", bot.name, outcome.detail)
            bot.change(tx, trouble=worsened(state.trouble, outcome, began, now))
            return []
        if state.trouble:
            bot.change(tx, trouble=None)
        if state.rivalry and now >= state.rivalry.retry_at + CALM:
            bot.change(tx, rivalry=None)
            ledger.withdraw(tx, f"updates {bot.name}", now)
        return list(updates)

    def _retreat(self, tx: Tx, rival: str, now: datetime) -> None:
        bot, before = self._bot, self._bot.state(tx).rivalry
        failures = before.failures if before else 0
        until = now + back_off(FIRST_RETREAT, failures, LONGEST_RETREAT)
        since = before.since if before else now
        rivalry = ChannelFailure(since=since, failed_at=now, retry_at=until, detail=rival, failures=failures + 1)
        # The link is cancelled, since its code would now go to the other program.
        bot.change(tx, rivalry=rivalry, trouble=None, code=None)
        log.warning("%s has stopped reading its updates: %s", bot.name, rival)
        if before is None:
            text = (
                f"bellpull has stopped reading `{bot.name}`, because {rival}. Messages still arrive, but buttons, "
                "replies and pairing links do not work. Give bellpull a bot of its own, or stop the other program "
                "and run `bellpull telegram pair`. To only send, set `receive = false`."
            )
            ledger.raise_alarm(tx, text, now, f"updates {bot.name}")


def _are_updates(result: object) -> bool:
    return isinstance(result, list) and all(
        isinstance(each, dict) and type(each.get("update_id")) is int for each in result
    )
