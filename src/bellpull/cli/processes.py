"""`bellpull serve` and `watchdog`, and the commands for programs: `call` and `simulate`."""

import json
import signal
import sys
import threading
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from click import IntRange, argument, command, option

from bellpull.cli.access import given, invoke, read_input
from bellpull.cli.options import attach_option, json_command, wants_json
from bellpull.cli.output import decode, quoted, remark, show
from bellpull.core.errors import Invalid
from bellpull.core.home import Home
from bellpull.core.json_input import read_object
from bellpull.core.logs import set_up_logging
from bellpull.core.text.display import printable


@command()
@option("--host", help="The address to listen on, in place of server.host.")
@option("--port", type=IntRange(0, 65535), help="The port, in place of server.port.")
def serve(host: str | None, port: int | None) -> None:
    """Run the server: HTTP API, MCP and sending."""
    from bellpull.core.config.loading import load_config

    home = Home.find()
    config = load_config(home)
    config.server = config.server.model_copy(update=given(host=host or None, port=port))

    from bellpull.server import serving  # Late, so that a wrong key is reported at once.

    serving.serve(home, config)


@json_command()
@argument("operation")
@argument("arguments", default="{}")
@attach_option
def call(operation: str, arguments: str, attachments: list[Path] | None) -> None:
    """Call any operation, and print its result as JSON.

    ARGUMENTS is a JSON object, or - for standard input. With --json it prints one line, and a refusal as JSON too.
    """
    read = read_object(read_input() if arguments == "-" else arguments, "The argument")
    result = invoke(operation, read | given(attachments=attachments))
    show(result, lambda _: [json.dumps(result, indent=2, ensure_ascii=False)])


@json_command()
@argument("file")
def simulate(file: str) -> None:
    """Play a timeline on a virtual clock.

    FILE holds steps as JSON Lines; - is standard input. The operations and loops are the real ones, but nothing is
    sent or kept.
    """
    from bellpull.server.simulation import run, script

    try:
        data = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    except OSError as error:
        raise Invalid(f"Cannot read {file}: {error.strerror}.", "Give a file, or - for standard input.") from None
    steps = script.read_script(decode(data, "The script"))
    for event in run.simulate(steps):
        print(json.dumps(event) if wants_json() else printable("\n".join(_timeline(event, steps))))


def _timeline(event: dict[str, Any], steps: dict[int, Any]) -> Iterator[str]:
    if message := event.get("message"):
        yield f"{datetime.fromisoformat(event['at']):%a %F %T %z}  => message" + " (silent)" * message["silent"]
        yield from quoted(message)
        return
    step, result = steps[event["line"]], event.get("result", {})
    if error := event.get("error"):
        outcome = f"refused ({error['code']}): {error['message']}"
    elif "sentence" in result:
        outcome = f"{result['id']}: {result['sentence']}"
    else:
        outcome = json.dumps(result, ensure_ascii=False)
    yield f"{step.at:%a %F %T %z}  {step.actor} {step.op}: {outcome}"


@command()
def watchdog() -> None:
    """Alert you when the server stops or freezes.

    Run it beside `serve`, in the same home. It needs neither the server nor the database.
    """
    from bellpull.core.config.loading import load_config
    from bellpull.watchdog.channels import ALL_LOCAL, ConfiguredChannels
    from bellpull.watchdog.loop import watch

    set_up_logging()
    stopped = threading.Event()
    for stop in (signal.SIGINT, signal.SIGTERM):
        # From a thread, because the handler may interrupt a wait that holds the event's own lock.
        signal.signal(stop, lambda *_: threading.Thread(target=stopped.set).start())
    home = Home.find()
    config = load_config(home)
    channels = ConfiguredChannels(home, config)
    if channels.all_local:
        remark(ALL_LOCAL)
    watch(home, config.watchdog, channels.open, stopped)
