"""Plays sample requests, each on a throwaway copy of the scene. Only the model is outside this process."""

import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import URL

from bellpull.agent.backends.interface import AgentFailed, AgentRequest, Agents, Backend, FailureReason
from bellpull.agent.turns import queue
from bellpull.agent.turns.models import WITHHELD_REPLY, Turn
from bellpull.agent.turns.tables import turns
from bellpull.channels.recording import RecordingChannel
from bellpull.core.callers import LOCAL_OWNER, Caller, Role
from bellpull.core.clock import VirtualClock, monotonic
from bellpull.core.errors import BellpullError
from bellpull.notices.active_channels import Channels
from bellpull.server.agent_check.records import read_records
from bellpull.server.agent_check.samples import SampleGroup, SampleRequest
from bellpull.server.agent_check.scene import NOW, SCENE
from bellpull.server.agent_check.scoring import compare
from bellpull.server.environment import Environment
from bellpull.server.simulation.gateway import SimulatedGateway

_OWNER = Caller(Role.OWNER, LOCAL_OWNER, "simulation")
# The prompt holds stored facts, so a copy of it could pass for an answer.
_MARKUP = re.compile(r"</?(untrusted-data|tool_call)")
_JUST_BEFORE = NOW - timedelta(minutes=1)


@dataclass(frozen=True)
class PlayedRequest:
    name: str
    group: SampleGroup
    says: str | None
    passed: bool
    missing: list[str]
    unwanted: list[str]
    # Why the turn gave no usable reply, as a sentence and as a code.
    failure: str | None
    reason: FailureReason | None
    reply: str | None
    # Each with its `tool` and `arguments`, and the `error` if it was refused.
    calls: list[dict[str, Any]]
    seconds: float


@dataclass
class _WatchedBackend(Backend):
    """Records a turn's calls and failure, and keeps its time limit, since the virtual clock stands still meanwhile."""

    backend: Backend
    seconds: float
    plain: bool = True
    calls: list[dict[str, Any]] = field(default_factory=list)
    reason: FailureReason | None = None

    def run(self, request: AgentRequest) -> str:
        timer = threading.Timer(self.seconds, request.over.set)
        timer.start()
        try:
            return self.backend.run(replace(request, call=partial(self._call, request)))
        except AgentFailed as error:
            self.reason = FailureReason.SLOW if request.over.is_set() else error.reason
            if request.over.is_set():
                raise AgentFailed(f"it did not finish within {self.seconds:g} seconds") from None
            raise
        finally:
            timer.cancel()

    def _call(self, request: AgentRequest, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        self.calls.append({"tool": tool, "arguments": arguments})
        try:
            return request.call(tool, arguments)
        except BellpullError as refusal:
            self.calls[-1]["error"] = refusal.message
            raise


class SamplePlayer:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._scene = folder / "scene.db"
        with _simulation(self._scene, min(SCENE)) as simulation:
            for moment, calls in SCENE.items():
                simulation.advance(moment)
                for call in calls:
                    simulation.call(*call)
            simulation.advance(_JUST_BEFORE)

    def play(self, request: SampleRequest, backend: Backend, seconds: float) -> PlayedRequest:
        """`backend` must be a plain model, and has `seconds` for the turn."""
        watched, started = _WatchedBackend(backend, seconds), monotonic()
        with TemporaryDirectory(dir=self._folder) as folder:
            copy = shutil.copyfile(self._scene, Path(folder) / "request.db")
            with _simulation(copy, _JUST_BEFORE, watched) as simulation:
                read = partial(simulation.call, _OWNER)
                for call in request.given:
                    simulation.call(*call)
                simulation.rest()
                before = read_records(read)
                simulation.advance(NOW)
                if request.says:
                    simulation.call(_OWNER, "chat", {"text": request.says})
                    simulation.rest()
                with simulation.gateway.database.read() as tx:
                    (turn,) = queue.where(tx, turns.c.asked_at == NOW)
                missing, unwanted = compare(request, before, read_records(read), turn.reply or "")
        failure = _failure_of(turn)
        return PlayedRequest(
            name=request.name,
            group=request.group,
            says=request.says,
            passed=not (missing or unwanted or failure),
            missing=missing,
            unwanted=unwanted,
            failure=failure,
            reason=watched.reason,
            reply=turn.reply or turn.details.get(WITHHELD_REPLY),
            calls=watched.calls,
            seconds=round(monotonic() - started, 1),
        )


def _failure_of(turn: Turn) -> str | None:
    if turn.failure:
        return turn.account
    if WITHHELD_REPLY in turn.details:
        return "It claimed a change that was not stored, so its reply was withheld."
    if _MARKUP.search(turn.reply or ""):
        return "Its reply copies the prompt, or is a call written as text."
    return None if turn.reply else "Its reply was empty."


@contextmanager
def sample_player() -> Iterator[SamplePlayer]:
    with TemporaryDirectory(prefix="bellpull-check-") as folder:
        yield SamplePlayer(Path(folder))


@contextmanager
def _simulation(path: Path, start: datetime, backend: Backend | None = None) -> Iterator[SimulatedGateway]:
    channels = Channels([RecordingChannel("phone")], RecordingChannel("local"))
    url = URL.create("sqlite", database=str(path))
    simulation = SimulatedGateway(url, VirtualClock(start), channels, Environment(agents=Agents(backend)))
    try:
        simulation.start()
        yield simulation
    finally:
        simulation.stop()
