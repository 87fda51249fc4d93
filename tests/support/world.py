"""A whole gateway on a virtual clock, with channels whose answers a test decides."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from bellpull.agent.backends.interface import Agents
from bellpull.agent.turns import queue
from bellpull.agent.turns.tables import turns
from bellpull.core.callers import Caller, Role
from bellpull.core.clock import VirtualClock
from bellpull.core.config.loading import Config
from bellpull.core.errors import BellpullError
from bellpull.core.interfaces.channel import SENT, Channel, Message, SendResult, SendStatus
from bellpull.notices import ledger
from bellpull.notices.active_channels import Channels
from bellpull.notices.models import NoticeDraft
from bellpull.scheduling.triggers.builtin import SEQS
from bellpull.server.environment import Environment
from bellpull.server.simulation.gateway import SimulatedGateway
from tests.support.agent import spawn_and_wait

DOWN = SendResult(SendStatus.TEMPORARY, "it is down", unreached=True)
GONE = SendResult(SendStatus.GONE, "the bot was blocked")
REJECTED = SendResult(SendStatus.REJECTED, "it refused the message")
TIMED_OUT = SendResult(SendStatus.UNKNOWN, "it did not answer")


class Crash(BaseException):
    """Given as a channel's answer: the message arrives, and the process dies before recording that."""


@dataclass(frozen=True)
class Arrival:
    at: datetime
    message: Message
    text: str
    repeat: bool


class ScriptedChannel(Channel):
    """Answers with `script` one by one, then with `answer`: an outcome, or a function of the text."""

    for_programs = True

    def __init__(self, name="phone", *, part_size=None, local=False):
        super().__init__(name)
        self.local = local
        self.part_size = part_size
        self.script = []
        self.answer = SENT
        self.attempts = []
        self.arrivals = []

    @property
    def texts(self):
        return [arrival.text for arrival in self.arrivals]

    def split(self, message):
        size = self.part_size or len(message.text)
        return [(message, message.text[start : start + size]) for start in range(0, len(message.text), size)]

    def send(self, part, *, repeat, now):
        message, text = part
        answer = self.script.pop(0) if self.script else self.answer
        if callable(answer) and answer is not Crash:
            answer = answer(text)
        self.attempts.append(now)
        if answer in (SENT, TIMED_OUT, Crash):
            self.arrivals.append(Arrival(now, message, text, repeat))
        if answer is Crash:
            raise Crash
        return answer


class World:
    """Begins on Wednesday 2027-01-13 at 10:00 in New York unless told otherwise."""

    def __init__(
        self,
        url,
        *channels,
        zone="America/New_York",
        start="2027-01-13T10:00",
        actions=lambda clock: (),
        agent=None,
        strangers=None,
        folder=Path(),
        **tables,
    ):
        """`agent` and `strangers` are back ends. `tables` are those of the configuration, as models."""
        self.agent, self.strangers = agent, strangers
        self.zone = ZoneInfo(zone or "UTC")
        self.channels = channels or (ScriptedChannel(),)
        self.phone = self.channels[0]
        self.terminal = ScriptedChannel("local", local=True)
        self.clock = VirtualClock(datetime.fromisoformat(start).replace(tzinfo=self.zone))
        agents = Agents(agent, strangers)
        outside = Environment(Config.offline(**tables), folder, actions(self.clock), agents, spawn=spawn_and_wait)
        self.stage = SimulatedGateway(url, self.clock, Channels(self.channels, self.terminal), outside)
        self.stage.start()
        if zone:
            self.settings(timezone=zone)

    @property
    def now(self):
        return self.clock.now()

    @property
    def database(self):
        return self.stage.gateway.database

    def call(self, actor, operation, *, rest=True, **arguments):
        role, _, source = actor.partition(":")
        result = self.stage.call(Caller(Role(role), source or role, "test"), operation, arguments)
        if rest:
            self.stage.rest()
        return result

    def refused(self, actor, operation, **arguments):
        with pytest.raises(BellpullError) as caught:
            self.call(actor, operation, **arguments)
        return caught.value

    def notify(self, text, *, actor="worker", **arguments):
        return self.call(actor, "notify_user", text=text, **arguments)

    def remind(self, text, when, *, actor="owner:command line", **arguments):
        return self.call(actor, "schedule_reminder", text=text, when=when, **arguments)

    def manage(self, receipt, action, **change):
        return self.call("owner", "manage_trigger", id=receipt["id"], action=action, **change)["outcomes"][0]

    def decide(self, receipt, choice, **arguments):
        return self.call("owner", "decide", id=receipt["id"], choice=choice, **arguments)

    def decision(self, receipt, actor="owner"):
        return self.call(actor, "get_decisions", ids=[receipt["id"]])["decisions"][0]

    def accept(self, notice_class, text, **fields):
        """Add a notice of a class that `notify_user` cannot give."""
        with self.database.write() as tx:
            notice = ledger.accept(
                tx, NoticeDraft(source="bellpull", notice_class=notice_class, text=text, **fields), self.now
            )
        self.stage.rest()
        return {"id": notice.id}

    def triggers(self):
        """All but the built-in ones."""
        return [each for each in self.call("owner", "triggers")["triggers"] if each["id"] not in SEQS]

    def turns(self, purpose=None):
        with self.database.read() as tx:
            return queue.where(tx, *([turns.c.purpose == purpose] if purpose else []))

    def close(self):
        self.stage.stop()
        for agent in (self.agent, self.strangers):
            for request in getattr(agent, "requests", ()):
                request.over.set()
            for fault in getattr(agent, "faults", ()):
                raise fault

    def settings(self, **changes):
        return self.call("owner", "notification_settings", **changes)

    def explain(self, receipt):
        return self.call("owner", "explain", id=receipt["id"])

    def state(self, receipt):
        story = self.explain(receipt)
        return story["status"], story["reason"]

    def wait(self, **length):
        self.stage.advance(self.now + timedelta(**length))

    def go(self, when):
        """Advance to a full local time, or to the next time that the wall clock shows HH:MM."""
        local = self.now.astimezone(self.zone)
        moment = datetime.fromisoformat(when if "T" in when else f"{local.date()}T{when}")
        moment = moment if moment.tzinfo else moment.replace(tzinfo=self.zone)
        self.stage.advance(moment + timedelta(days=1) if "T" not in when and moment <= local else moment)

    def poll(self):
        """Step every loop unasked, as the server does every few seconds."""
        for loop in self.stage.gateway.loops:
            loop.step(self.now)
        self.stage.rest()

    def downtime(self, until):
        self.stage.stop()
        self.go(until)
        self.restart()

    def restart(self):
        self.stage.start()
        self.stage.rest()

    def times(self, channel=None, form="%H:%M"):
        return [arrival.at.astimezone(self.zone).strftime(form) for arrival in (channel or self.phone).arrivals]


def together(worlds, act):
    """Run `act(number, world)` on each at the same moment, in threads."""
    start = threading.Barrier(len(worlds))

    def run(numbered):
        start.wait()
        return act(*numbered)

    with ThreadPoolExecutor(len(worlds)) as pool:
        return list(pool.map(run, enumerate(worlds)))
