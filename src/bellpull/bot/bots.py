"""The configured bots, and what is stored about each: its paired chats, its cursor and its failures."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict

from bellpull.agent.backends.interface import Agents
from bellpull.bot.guessing import WrongCodes
from bellpull.core.callers import Caller, Role
from bellpull.core.clock import SKEW
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.core.interfaces.channel import Channel
from bellpull.core.interfaces.interactive_channel import ChatPart, Incoming, InteractiveChannel, PairingStatus
from bellpull.core.retry import Backoff
from bellpull.notices.active_channels import ChannelFailure

# The hint that a bot's receiver has something to do.
POLLING = "bots"
CODE_LIFETIME = timedelta(minutes=10)

# The id of a chat or a topic. Version 0.1.0 stored numbers.
ChatId = Annotated[str, BeforeValidator(str)]


class SenderRole(StrEnum):
    OWNER = "owner"
    # Someone known who decides nothing: a configured member, or the owner in a group or through a forwarded message.
    MEMBER = "member"
    STRANGER = "stranger"


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Pairing(_Frozen):
    chat: ChatId
    name: str
    at: datetime


class PairingCode(_Frozen):
    digest: str
    until: datetime


class RefusalCount(_Frozen):
    since: datetime
    count: int


class OtherReader(Backoff):
    """Another program is reading the bot's messages, so bellpull leaves them alone for a long while."""

    first_wait = timedelta(hours=1)
    longest_wait = timedelta(days=1)


class BotState(_Frozen):
    # Earliest first.
    pairings: tuple[Pairing, ...] = ()
    code: PairingCode | None = None
    cursor: str | None = None
    # The ids of the latest events that were handled, and of the last one whose effect committed.
    handled: tuple[str, ...] = ()
    acted: str | None = None
    # Set while receiving fails.
    trouble: ChannelFailure | None = None
    rivalry: OtherReader | None = None
    # How many refusals of each source were recorded in the audit trail within the last day.
    refusals: dict[str, RefusalCount] = {}
    wrong_codes: WrongCodes | None = None

    def live_code(self, now: datetime) -> PairingCode | None:
        return self.code if self.code and now < self.code.until <= now + CODE_LIFETIME + SKEW else None

    def other_reader(self, now: datetime) -> OtherReader | None:
        return self.rivalry if self.rivalry and self.rivalry.waiting(now) else None


class BotStates(StoredState):
    stored_as = "telegram"  # It holds the bots of every service. The name is that of the first.

    bots: dict[str, BotState] = {}  # noqa: RUF012 - pydantic copies it


class Bot:
    """One account on a service, with every channel that sends through it. They share one stream of events."""

    def __init__(self, channels: Sequence[InteractiveChannel[ChatPart]], database: Database, agents: Agents) -> None:
        self.agents = agents
        self.channels = tuple(channels)
        self.channel = channels[0]
        self.id, self.name, self.kind = self.channel.bot_id, self.channel.name, self.channel.kind
        self.names = [channel.name for channel in channels]
        self.send_only = any(channel.send_only for channel in channels)
        owners = () if self.send_only else (channel.owner for channel in channels)
        self.configured_owners = list(dict.fromkeys(filter(None, owners)))
        self._database = database
        for channel in channels:
            channel.pairing_status = self._pairing_status

    def state(self, tx: Tx) -> BotState:
        return BotStates.load(tx).bots.get(self.id) or BotState()

    def change(self, tx: Tx, **fields: object) -> None:
        states = BotStates.load(tx)
        states.change(tx, bots=states.bots | {self.id: self.state(tx).model_copy(update=fields)})

    def owners(self, state: BotState) -> set[str]:
        """The owner's user ids, which are also the ids of their private chats."""
        return {*self.configured_owners, *(pairing.chat for pairing in state.pairings)}

    def role_of(self, event: Incoming, state: BotState) -> SenderRole:
        if event.user in self.owners(state):
            return SenderRole.OWNER if event.private and not event.forwarded else SenderRole.MEMBER
        known = any(event.user in channel.members for channel in self.channels)
        return SenderRole.MEMBER if known else SenderRole.STRANGER

    def caller(self, role: SenderRole) -> Caller:
        """Its source holds an @, which no token's name can."""
        return Caller(Role.OWNER if role is SenderRole.OWNER else Role.MEMBER, f"{role}@{self.kind}", self.kind)

    def should_receive(self, state: BotState, now: datetime) -> bool:
        """Whether the owner wants its messages to be read."""
        always = any(channel.always_receives for channel in self.channels)
        return not self.send_only and bool(always or state.pairings or state.live_code(now))

    def is_receiving(self, state: BotState, now: datetime) -> bool:
        return self.should_receive(state, now) and not state.other_reader(now)

    def _pairing_status(self, now: datetime) -> PairingStatus:
        with self._database.read() as tx:
            state = self.state(tx)
        chat = state.pairings[0].chat if state.pairings else None
        return PairingStatus(chat, self.is_receiving(state, now), tuple(sorted(self.owners(state))))


def bots_of(channels: Iterable[Channel[Any]], database: Database, agents: Agents) -> list[Bot]:
    grouped: dict[str, list[InteractiveChannel[ChatPart]]] = {}
    for channel in channels:
        if isinstance(channel, InteractiveChannel):
            grouped.setdefault(channel.bot_id, []).append(channel)
    return [Bot(group, database, agents) for group in grouped.values()]
