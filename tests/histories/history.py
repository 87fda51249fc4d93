"""One history: a gateway, all that is outside it, the model, and a log of what happened."""

import json
import random
from collections import Counter, defaultdict
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from bellpull.agent.backends.interface import Agents
from bellpull.core.callers import LOCAL_OWNER, PAGE_OWNER, Caller, Role
from bellpull.core.clock import VirtualClock
from bellpull.core.errors import BellpullError
from bellpull.notices.active_channels import Channels
from bellpull.server.environment import Environment
from bellpull.server.simulation.gateway import SimulatedGateway
from tests.histories.agent import RandomAgent
from tests.histories.model import MINUTE, Model, changes_something
from tests.histories.outside import CHANNELS, OWNER, AutomaticPost, Post, Service, TerminalChannel
from tests.support.world import Crash

# Each but the last changes its clocks in the following night.
STARTS = [
    ("America/New_York", "2027-03-13"),
    ("America/New_York", "2027-11-06"),
    ("Europe/Helsinki", "2027-10-30"),
    ("Australia/Lord_Howe", "2027-10-02"),
    ("America/Santiago", "2027-04-03"),
    ("Asia/Kathmandu", "2027-06-01"),
]
LINEUPS = [
    ("phone", "team"),
    ("phone", "topic"),
    ("topic", "phone"),
    ("team", "topic", "phone"),
    ("mail", "phone", "team"),
]
TOKENS = {
    "cron": Role.SENDER,
    "guest": Role.MEMBER,
    "ci": Role.WORKER,
    "coder": Role.WORKER,
    "scout": Role.WORKER,
    "nightly": Role.ROUTINE,
    "aide": Role.ASSISTANT,
    "laptop": Role.OWNER,
}
WITHOUT_TOKEN = {
    LOCAL_OWNER: Caller(Role.OWNER, LOCAL_OWNER, "http"),
    PAGE_OWNER: Caller(Role.OWNER, PAGE_OWNER, "page"),
}
# How long after a failure the retries may still be waiting.
SLOWEST_RECOVERY = 11 * MINUTE
MOST_STEPS = 20_000


class BrokenPromise(AssertionError):
    def __init__(self, number, message):
        super().__init__(message)
        self.number = number


class Stage(SimulatedGateway):
    """With one process at a time, nothing renews leases every five seconds: they are renewed once, before a stop."""

    cleans_up = True

    def drive(self, loops, database):
        idle = ("leases",) if self.cleans_up else ("leases", "retention")
        super().drive([loop for loop in loops if loop.name not in idle], database)

    @property
    def is_at_rest(self):
        return not any(due and due <= self.clock.now() for due in self._due.values())

    def wake(self, name):
        self._due.update((loop, self.clock.now()) for loop in self._due if loop.name == name)


class History:
    def __init__(self, url, seed, promises):
        self.seed, self.chance = seed, (chance := random.Random(seed))
        self.zone, day = chance.choice(STARTS)
        start = datetime.fromisoformat(day).replace(hour=chance.choice([7, 10, 10, 14, 17, 22]), minute=40)
        self.clock = VirtualClock(start.replace(tzinfo=ZoneInfo(self.zone)))
        self.model, self.log, self.counts, self.broken = Model(self.clock), [], Counter(), []
        self.promises = [promise(self) for promise in promises]
        self.services = {name: Service(name, self) for name in chance.choice(LINEUPS)}
        self.chats = [service for name, service in self.services.items() if name != "mail"]
        self.owners = {OWNER}
        self.board, self.agent = Post(self), RandomAgent(self)
        # All that reached a service, and the same by the notices that it carried.
        self.received, self.carrying = [], defaultdict(list)
        # The periods in which a message may be late through no fault of the gateway's.
        self.disturbed = []
        # What is played in the middle of a send or a write.
        self.meanwhile = lambda: None
        # The commits that may still be made before a crash, and whether that comes just after the last.
        self.commits_left, self.crash_after = None, False
        self._calls_open = self._marks = self._steps = 0
        self._wait_ends = self.now
        self.is_playing = True
        # The name of the loop that is taking a step.
        self.loop = ""
        channels = [CHANNELS[name](service) for name, service in self.services.items()]
        agents = Agents(self.agent if chance.random() < 0.9 else None)
        outside = Environment(actions=[self.board, AutomaticPost(self.board)], agents=agents, spawn=self.agent.spawn)
        self.stage = Stage(url, self.clock, Channels(channels, TerminalChannel(Service("terminal", self))), outside)
        self.stage.cleans_up = chance.random() < 0.1
        self.note(f"the channels are {', '.join(self.services)}; the agent is {agents.owners and self.agent}")

    @property
    def now(self):
        return self.clock.now()

    @property
    def is_at_rest(self):
        """Whether every loop has done all that it can do for now."""
        return self.stage.is_at_rest and not self.loop

    def note(self, words, event=None):
        self.log.append((self.now, self.model.zones[-1][1], words))
        if event:
            self.counts[event] += 1

    def story(self):
        return "\n".join(f"{at.astimezone(zone):%m-%d %H:%M:%S%z}  {_line(words)}" for at, zone, words in self.log)

    def mark(self, word):
        """A word that is in no other text."""
        self._marks += 1
        return f"{word}{self._marks}x"

    def tell(self, event, *facts):
        for promise in self.promises:
            getattr(promise, event)(*facts)

    def raise_if_broken(self):
        """A check cannot raise where it is made, since the gateway catches whatever a channel or an agent raises."""
        if self.broken:
            raise self.broken[0]

    def disturb(self, length=timedelta(0)):
        self.disturbed.append((self.now, self.now + length))

    def is_calm(self, moment):
        return not any(start <= moment + MINUTE and moment <= end for start, end in self.disturbed)

    # Calls.

    def call(self, actor, operation, **arguments):
        """Call as the holder of a token, which is made if need be. Returns None if the call is refused."""
        if actor in TOKENS and actor not in self.model.tokens:
            self.call(LOCAL_OWNER, "create_token", name=actor, role=TOKENS[actor].value)
        caller = WITHOUT_TOKEN.get(actor) or self.stage.gateway.credentials.identify(self.model.tokens[actor], "http")
        self.tell("identified", actor, caller)
        try:
            return self.stage.call(caller, operation, arguments)
        except BellpullError:
            return None

    def look(self, operation, **arguments):
        """Read as the owner, which changes nothing."""
        return self.stage.gateway.catalogue.read(WITHOUT_TOKEN[PAGE_OWNER], operation, arguments)

    def _observe(self, call, caller, operation, arguments, *others):
        """Every call passes here: a token's, a turn's, and a bot's."""
        self._calls_open += 1
        try:
            result = call(caller, operation, arguments, *others)
        except BellpullError as refusal:
            self.note(
                (caller.source, operation, arguments, f"{refusal.code}: {refusal.message}"), f"refused {operation}"
            )
            self.tell("refused", caller, operation, arguments, refusal)
            raise
        finally:
            self._calls_open -= 1
        outcome = " ".join(
            str(result[name]) for name in ("id", "status", "state", "reason", "outcome") if result.get(name)
        )
        self.note((caller.source, operation, arguments, outcome or "ok"), f"succeeded {operation}")
        self.counts[f"call as {caller.role}"] += 1
        if caller.grant and self.agent.current:
            self.agent.current.caller = caller
        self.tell("accepted", caller, operation, arguments, result)
        self.model.accept(caller, operation, arguments, result)
        if (said := self.event_behind(caller)) and changes_something(operation, arguments):
            said.effects.append(operation)
        return result

    def event_behind(self, caller):
        """The tap or message for which a bot makes this call."""
        service = self.services.get(caller.surface)
        return service and service.current

    # What the outside reports.

    def receive(self, received):
        part = received.part
        manner = {"silent": part.silent, "urgent": part.urgent, "repeat": received.repeat, "edit": received.is_edit}
        labels = [*received.ids, *(name for name, holds in manner.items() if holds)]
        self.note(f"  {received.service.name} gets {' '.join(labels) or 'a reply'}: {received.text.strip()[:160]!r}")
        self.counts.update(name for name in ("repeat", "edit") if manner[name])
        self.counts.update(["part received", *["message of several notices"] * (len(part.notices) > 1)])
        self.counts["escalation"] += received.is_escalation
        self.tell("received", received)
        self.received.append(received)
        for each in received.ids:
            self.carrying[each].append(received)

    def attempted(self, service, part, mishap):
        self.tell("attempted", service, part, mishap)
        if mishap:
            self.note(f"  {service.name}: {mishap}", f"send: {mishap}")
            self.meanwhile() if mishap == "call meanwhile" else self.disturb(SLOWEST_RECOVERY)

    def performed(self, decision, mishap, written):
        self.note(f"  the board {'gets' if written else 'misses'} {decision.id}: {mishap or 'done'}")
        self.counts[f"write: {mishap or 'done'}"] += 1
        if written:
            self.tell("written", decision.id, decision.target, decision.payload)
            self.model.decisions[decision.id].writes += 1
        if mishap == "call meanwhile":
            self.meanwhile()

    def _take_up(self, service, role_of, event, state):
        """A bot begins on each event by asking whose it is."""
        service.current = said = service.said[event.id]
        self.counts["event taken up again after a crash"] += said.is_read
        self.tell("taken_up", said)
        said.is_read = True
        return role_of(event, state)

    def handled(self, said, toast):
        self.note(f"  {said.service.name} has handled {said.event.id}: {toast!r}")
        self.tell("handled", said, toast)
        said.handled = True

    # Time, crashes and restarts.

    def start(self):
        self.stage.start()
        gateway = self.stage.gateway
        gateway.catalogue.call = partial(self._observe, gateway.catalogue.call)
        gateway.database.write = partial(self._write, gateway.database.write)
        for bot in gateway.bots:
            bot.role_of = partial(self._take_up, self.services[bot.name], bot.role_of)
        for loop in gateway.loops:
            loop.step = partial(self._step, loop.name, loop.step)

    def stop(self):
        self.commits_left = None
        self.stage.gateway.leases.step(self.now)
        self.stage.stop()
        self.agent.waiting.clear()
        self.disturb(MINUTE)

    def wait(self, length=timedelta(0)):
        self._wait_ends, self._steps = self.now + length, 0
        while True:
            try:
                self.stage.advance(self._wait_ends)
                if not self.agent.finish_waiting():
                    return
            except Crash:
                self.note("the process dies, and starts again", "crash")
                self._doubt_last_messages()
                self.tell("crashed")
                self.stop()
                self.start()

    def _doubt_last_messages(self):
        """Each sender records a message in its next step, so the last of each may not have been."""
        last = {(each.service, bool(each.part.message)): each for each in self.received if each.at == self.now}
        for each in last.values():
            each.confirmed = False

    def _step(self, name, step, now):
        self._steps += 1
        assert self._steps < MOST_STEPS, f"The loop {name!r} never comes to rest."
        self.raise_if_broken()
        self.loop = name
        try:
            due = step(now)
        finally:
            self.loop = ""
        # An open card is otherwise looked at every five minutes, for days in which nothing can make it stale.
        return max(due, self._wait_ends - 5 * MINUTE) if name == "stale cards" and due and due > now else due

    @contextmanager
    def _write(self, write, *arguments, **options):
        """Crashes at a loop's commit. Never inside a call, since the model could not know whether it was accepted."""
        counted = self.commits_left is not None and self.loop and not self._calls_open
        if last := counted and self.commits_left == 0:
            self.counts[f"crash {'after' if self.crash_after else 'before'} a commit"] += 1
        elif counted:
            self.commits_left -= 1
        with write(*arguments, **options) as tx:
            yield tx
            if last and not self.crash_after:
                raise Crash
        if last:
            raise Crash


def _line(words):
    if isinstance(words, str):
        return words
    source, operation, arguments, outcome = words
    shown = ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)[:70]}" for name, value in arguments.items())
    return f"{source}: {operation}({shown}) -> {outcome}"
