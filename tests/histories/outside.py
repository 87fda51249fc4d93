"""What lies outside the gateway in a history: the chat services, and the target of its actions.

They outlast every restart, fail when told to, and report to the history all that really reaches them.
"""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from bellpull.core.config.github import ActionConfig
from bellpull.core.interfaces.attachment import FileSupport
from bellpull.core.interfaces.channel import SENT, Channel, SendResult, SendStatus
from bellpull.core.interfaces.interactive_channel import ChatLink, Incoming, ReceiveFailed
from bellpull.core.operations.fields import Arguments, Text
from bellpull.decisions.kinds import ActionDeferred, ActionDone, ActionInDoubt, ActionStopped, ExecutedKind
from tests.bot.memory_channel import MemoryChannel, MemoryPart, MemoryService
from tests.support.world import DOWN, GONE, REJECTED, TIMED_OUT, Crash

OWNER, TABLET, MEMBER, STRANGER = "owner", "tablet", "member", "stranger"
# What can befall one attempt: whether the message arrives, and what the gateway learns.
MISHAPS = {
    "down": (False, DOWN),
    "gone": (False, GONE),
    "server error": (False, SendResult(SendStatus.TEMPORARY, "it answered 500")),
    "rate limit": (False, SendResult(SendStatus.RATE_LIMITED, "too many requests", timedelta(minutes=7))),
    "rejection": (False, REJECTED),
    "time-out before arriving": (False, TIMED_OUT),
    "time-out after arriving": (True, TIMED_OUT),
    "crash before arriving": (False, Crash),
    "crash after arriving": (True, Crash),
    "call meanwhile": (True, SENT),
}


@dataclass(frozen=True, kw_only=True)
class TracedPart(MemoryPart):
    """Has no `message` if it carries no notice, as with a reply of the bot's."""

    message: str = ""
    from_outbox: bool = False
    number: int = 0
    urgent: bool = False
    # Each an id, a kind and a source.
    notices: tuple[tuple[str, str, str], ...] = ()


def traced(message, parts):
    notices = tuple((each.id, each.kind, each.source) for each in message.notices)
    trace = {"message": message.id if notices else "", "urgent": message.urgent, "notices": notices}
    return [replace(part, number=number, **trace) for number, part in enumerate(parts)]


@dataclass(eq=False)
class Received:
    """One part that reached a service."""

    service: "Service"
    at: datetime
    part: TracedPart
    repeat: bool
    # Whether the gateway was told that it arrived, and lived to record that.
    confirmed: bool
    # It replaced the text of an earlier one.
    is_edit: bool
    is_escalation: bool
    # As the chat shows it now. None for an edit, and on a one-way channel.
    shown: object = None

    @property
    def text(self):
        return f"{self.part.heading}\n{self.part.text}"

    @property
    def ids(self):
        return [notice_id for notice_id, _, _ in self.part.notices]

    @property
    def subject(self):
        return self.part.buttons[0].subject if self.part.buttons else None


@dataclass(eq=False)
class Said:
    """A tap or a typed message, and what its sender meant by it."""

    service: "Service"
    event: Incoming
    to: Received | None
    # How many parts had been received before it.
    position: int
    # The `choice` that it gives to the card `to`, if it is an answer.
    choice: str | None = None
    effects: list = field(default_factory=list)
    is_read: bool = False
    handled: bool = False


class Service(MemoryService):
    def __init__(self, name, history):
        super().__init__()
        self.name, self.history = name, history
        self.mishaps, self.said = [], {}
        # It has refused a reply or an edit for good.
        self.has_refused = False
        self.outage, self.outage_ends = "down", history.now
        # The tap or message that the gateway took up last.
        self.current = None

    @property
    def is_down(self):
        return self.history.now < self.outage_ends

    def attempt(self, part, deliver, *, repeat=False, is_edit=False):
        """`part` is None where the attempt only settles a message."""
        history = self.history
        mishap = self.outage if self.is_down else self.mishaps.pop(0) if self.mishaps and history.loop else None
        arrives, answer = MISHAPS[mishap] if mishap else (True, SENT)
        result = deliver() if arrives else None
        if arrives and part:
            shown = self.shown[-1] if result.receipt else None
            manner = repeat, answer is SENT, is_edit, history.loop == "escalation"
            history.receive(Received(self, history.now, part, *manner, shown))
        history.attempted(self, None if is_edit else part, mishap)
        if answer is Crash:
            raise Crash
        return result if answer is SENT else answer


class ChatChannel(MemoryChannel):
    """Like Telegram: it can be paired, has members, and edits progress."""

    kind = "phone"
    part_type = TracedPart
    pairs = can_update = True
    files = FileSupport()

    def __init__(self, service):
        super().__init__(service, chat=OWNER, receive=True, owner=OWNER, members=frozenset({MEMBER}))
        self.name = self.bot_id = service.name

    def split(self, message):
        return traced(message, super().split(message))

    def split_text(self, body, buttons=()):
        return [TracedPart(**vars(part)) for part in super().split_text(body, buttons)]

    def send(self, part, *, repeat, now):
        return super().send(replace(part, from_outbox=True), repeat=repeat, now=now)

    def reply(self, chat, part, *, repeat, now, **others):
        # The bot shows a card again when asked to, which is no message of the outbox's.
        send, part = super().reply, part if part.from_outbox else replace(part, message="", number=0, notices=())
        return self.service.attempt(part, lambda: send(chat, part, repeat=repeat, now=now, **others), repeat=repeat)

    def edit(self, receipt, part, status, now):
        settle = super().edit
        return self.service.attempt(None, lambda: settle(receipt, part, status, now))

    def rewrite(self, receipt, part, now):
        # An edit keeps the id of the message that it replaces, so its own notice is known by its words.
        edits = [each for each in self.service.history.model.notices.values() if each.arguments["text"] in part.text]
        part = replace(part, notices=tuple((each.id, "info", each.source) for each in edits))
        return self.service.attempt(part, lambda: SENT, is_edit=True)

    def receive(self, cursor, wait, now):
        if self.service.is_down:
            return ReceiveFailed(MISHAPS[self.service.outage][1])
        return super().receive(cursor, wait, now)

    def acknowledge(self, event, text, now):
        self.service.history.handled(self.service.said[event.id], text)

    def probe(self, now):
        return DOWN if self.service.is_down else SENT

    def pairing_link(self, now, is_ours):
        return ChatLink("memory:")


class TeamChannel(ChatChannel):
    """Like Matrix: it answers a tap with a message, and its owner is configured."""

    kind = "team"
    pairs = shows_toasts = False


class TopicChannel(ChatChannel):
    """Like ntfy: it cannot tell who wrote, so only a message's receipt proves anything. It cannot edit progress."""

    kind = "topic"
    pairs = shows_toasts = identifies_users = can_update = False


class MailChannel(Channel):
    """It only sends."""

    def __init__(self, service):
        super().__init__(service.name)
        self.service = service

    def split(self, message):
        return traced(message, [TracedPart(text=message.text, heading=message.title or "", silent=message.silent)])

    def send(self, part, *, repeat, now):
        return self.service.attempt(part, lambda: SENT, repeat=repeat)


class TerminalChannel(MailChannel):
    local = True


CHANNELS = {"phone": ChatChannel, "team": TeamChannel, "topic": TopicChannel, "mail": MailChannel}

# What can befall one write: whether it happens, and what the gateway learns.
WRITE_MISHAPS = {
    "no connection": (False, ActionDeferred("there was no connection")),
    "refusal": (False, ActionStopped("the board refused it")),
    "time-out before writing": (False, ActionInDoubt("no reply came")),
    "time-out after writing": (True, ActionInDoubt("no reply came")),
    "crash before writing": (False, Crash),
    "crash after writing": (True, Crash),
    "call meanwhile": (True, None),
}


class PostPayload(Arguments):
    description: Text


class Post(ExecutedKind):
    """Posts on a board. It never looks for an earlier post before it writes, so only the gateway prevents a second."""

    name = "post"
    payload = PostPayload
    redrafts = "post"

    def __init__(self, history):
        self.history = history
        self.mishaps, self.markers, self.closed = [], set(), set()
        # While it is set, a post cannot be found again.
        self.hides_posts = False

    def describe(self, decision):
        return [("bellpull will post this:", decision.payload["description"])]

    def stale(self, decision):
        return "its thread was closed" if decision.target in self.closed else None

    def inspect(self, decision):
        return ActionStopped("its thread was closed", stale=True) if decision.target in self.closed else None

    def reserve(self, tx, decision, now):
        return None

    def perform(self, decision):
        mishap = self.mishaps.pop(0) if self.mishaps else None
        writes, answer = WRITE_MISHAPS[mishap] if mishap else (True, None)
        if writes:
            self.markers.add(decision.marker)
        self.history.performed(decision, mishap, writes)
        if answer is Crash:
            raise Crash
        return answer or ActionDone({})

    def verify(self, decision):
        return ActionDone({}) if decision.marker in self.markers and not self.hides_posts else None


class AutomaticPost(Post):
    """The same board, for a post that may go without a card."""

    name = "greet"
    autonomy = ActionConfig(daily_limit=2)

    def __init__(self, board):
        self.board = board
        self.stale, self.inspect, self.perform, self.verify = board.stale, board.inspect, board.perform, board.verify
