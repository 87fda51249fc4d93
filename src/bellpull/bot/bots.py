"""The configured bots, and what is stored about each: its owners, its pairing code and how polling fares."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from pydantic import BaseModel, ConfigDict

from bellpull.agent.backends.interface import Agents
from bellpull.core.clock import SKEW
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.core.interfaces.bot_channel import BotChannel, TelegramPairing
from bellpull.core.interfaces.channel import Channel
from bellpull.notices.active_channels import ChannelFailure

# The hint that a poller has something to do.
POLLING = "telegram"
CODE_LIFETIME = timedelta(minutes=10)


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Pairing(_Frozen):
    chat: int
    name: str
    at: datetime


class PairingCode(_Frozen):
    digest: str
    until: datetime

    def live(self, now: datetime) -> bool:
        return now < self.until <= now + CODE_LIFETIME + SKEW


class RefusalCount(_Frozen):
    since: datetime
    count: int


class BotState(_Frozen):
    # Earliest first.
    pairings: tuple[Pairing, ...] = ()
    code: PairingCode | None = None
    # The marks of the latest updates that were dealt with, and of the last one whose effect committed.
    handled: tuple[str, ...] = ()
    acted: str | None = None
    # Polls are failing.
    trouble: ChannelFailure | None = None
    # Another program wants the bot's updates.
    rivalry: ChannelFailure | None = None
    # How many refusals of each source the audit trail has taken lately.
    refusals: dict[str, RefusalCount] = {}


class BotStates(StoredState):
    stored_as = "telegram"

    bots: dict[str, BotState] = {}  # noqa: RUF012 - pydantic copies it


@dataclass(frozen=True)
class Profile:
    """What Telegram's `getMe` says of a bot."""

    username: str
    # In groups it is given only commands and replies to its own messages, and no mentions. That is Telegram's default.
    privacy_mode: bool

    @classmethod
    def of(cls, me: dict[str, Any]) -> "Profile":
        return cls(str(me.get("username")), not me.get("can_read_all_group_messages"))

    @property
    def group_advice(self) -> str:
        ways = f"In a group, write /ask@{self.username} and a question, or reply to one of the bot's messages."
        if self.privacy_mode:
            return f"{ways} Privacy mode is on, so a mention reaches the bot only where it is an administrator."
        return f"{ways} A mention works too, if the bot was added after its privacy mode was switched off."


class Bot:
    """One bot, with every channel that sends through it. It has a single queue of updates however many those are."""

    def __init__(self, channels: Sequence[BotChannel[Any]], database: Database, agents: Agents) -> None:
        self.agents = agents
        self._username: str | None = None
        self.channels = tuple(channels)
        self.api = channels[0]
        self.id, self.name = self.api.bot, self.api.name
        self.names = [channel.name for channel in channels]
        self.members = frozenset[int]().union(*(channel.members for channel in channels))
        self.send_only = any(channel.receive is False for channel in channels)
        self._insisting = [channel for channel in channels if channel.receive and not self.send_only]
        # A private chat has its user's id, and only those ids are positive.
        chats = (channel.chat_id for channel in self._insisting)
        self.configured_owners = list(dict.fromkeys(chat for chat in chats if isinstance(chat, int) and chat > 0))
        self._database = database
        for channel in channels:
            channel.reach = self._reach

    def state(self, tx: Tx) -> BotState:
        return BotStates.load(tx).bots.get(self.id) or BotState()

    def change(self, tx: Tx, **fields: object) -> None:
        states = BotStates.load(tx)
        states.change(tx, bots=states.bots | {self.id: self.state(tx).model_copy(update=fields)})

    def owners(self, state: BotState) -> set[int]:
        return {*self.configured_owners, *(pairing.chat for pairing in state.pairings)}

    def listens(self, state: BotState, now: datetime) -> bool:
        """Whether the owner wants its updates to be read."""
        return not self.send_only and bool(self._insisting or state.pairings or (state.code and state.code.live(now)))

    def receiving(self, state: BotState, now: datetime) -> bool:
        return self.listens(state, now) and not (state.rivalry and state.rivalry.waiting(now))

    def profile(self, now: datetime) -> Profile | None:
        """None if Telegram does not answer. This and the next two ask it, so call them outside any transaction."""
        found = self.api.ask("getMe", {}, now).result
        return Profile.of(found) if isinstance(found, dict) else None

    def may_be_named(self, username: str, now: datetime) -> bool:
        """True too if its name cannot be learned, so that no message to it is dropped."""
        if self._username is None and (profile := self.profile(now)):
            self._username = profile.username.lower()
        return self._username in (None, username)

    def is_mentioned(self, text: str, now: datetime) -> bool:
        named = re.findall(r"(?<!\w)@(\w+bot)\b", text.lower())
        return any(self.may_be_named(name, now) for name in named)

    def _reach(self, now: datetime) -> TelegramPairing:
        with self._database.read() as tx:
            state = self.state(tx)
        return TelegramPairing(state.pairings[0].chat if state.pairings else None, self.receiving(state, now))


def bots_of(channels: Iterable[Channel[Any]], database: Database, agents: Agents) -> list[Bot]:
    grouped: dict[str, list[BotChannel[Any]]] = {}
    for channel in channels:
        if isinstance(channel, BotChannel):
            grouped.setdefault(channel.bot, []).append(channel)
    return [Bot(group, database, agents) for group in grouped.values()]
