"""Plays a script on a throwaway database, and yields what happened in order."""

import tempfile
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import URL

from bellpull.channels.recording import RecordingChannel
from bellpull.core.clock import VirtualClock
from bellpull.core.errors import BellpullError
from bellpull.core.zone import owner_zone
from bellpull.notices.active_channels import Channels
from bellpull.server.simulation.gateway import SimulatedGateway
from bellpull.server.simulation.script import CONTROLS, Step

Event = dict[str, Any]


def simulate(steps: Mapping[int, Step]) -> Iterator[Event]:
    channel = RecordingChannel("simulated")
    # With its only channel switched off, a real gateway would fall back to the terminal.
    terminal = RecordingChannel("local")
    terminal.deliveries = channel.deliveries
    saved: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder:
        url = URL.create("sqlite", database=str(Path(folder) / "simulation.db"))
        simulation = SimulatedGateway(url, VirtualClock(next(iter(steps.values())).at), Channels([channel], terminal))
        try:
            simulation.start()
            for line, step in steps.items():
                simulation.advance(step.at)
                yield from _deliveries(simulation, channel.deliveries)
                if step.op in CONTROLS:
                    _control(step.op, simulation, channel)
                else:
                    yield {"line": line} | _operate(step, simulation, saved)
                simulation.rest()
                yield from _deliveries(simulation, channel.deliveries)
        finally:
            simulation.stop()


def _control(name: str, simulation: SimulatedGateway, channel: RecordingChannel) -> None:
    if name == "stop":
        simulation.stop()
    elif name == "start":
        simulation.start()
    elif name != "end":
        channel.up = name == "channel_up"


def _operate(step: Step, simulation: SimulatedGateway, saved: dict[str, Any]) -> Event:
    try:
        result = simulation.call(step.caller, step.op, _with_ids(step.args, saved))
    except BellpullError as error:
        return error.to_json()
    if step.save and "id" in result:
        saved[f"${step.save}"] = result["id"]
    return {"result": result}


def _with_ids(value: Any, saved: Mapping[str, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _with_ids(item, saved) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_ids(item, saved) for item in value]
    return saved.get(value, value) if isinstance(value, str) else value


def _deliveries(simulation: SimulatedGateway, deliveries: list[tuple[datetime, dict[str, Any]]]) -> list[Event]:
    if not deliveries:
        return []
    with simulation.gateway.database.read() as tx:
        zone = owner_zone(tx)
    events = [{"at": at.astimezone(zone).isoformat(), "message": message} for at, message in deliveries]
    deliveries.clear()
    return events
