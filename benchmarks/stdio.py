"""Measures what `bellpull mcp` costs to start, and what `bellpull gate` adds to an allowed call.

python benchmarks/stdio.py
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

import psutil
import rig

from bellpull.connect.links import Link, link_path
from bellpull.core.home import Home

STARTS, CALLS = 15, 2000
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
# Both the bare script and the server behind the gate: it answers each line at once.
BARE = [sys.executable, "-uc", "import asyncio, http.client, json, sys\nfor line in sys.stdin:\n"
        " print(json.dumps({'id': json.loads(line)['id'], 'result': {'content': []}}))"]  # fmt: skip


def start(command: list[str], environ: dict[str, str]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(command, env=environ, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def ask(process: subprocess.Popen[bytes], method: str, params: dict[str, Any]) -> float:
    """Seconds until the answer."""
    assert process.stdin and process.stdout
    began = time.perf_counter()
    process.stdin.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n")
    process.stdin.flush()
    line = process.stdout.readline()
    took = time.perf_counter() - began
    if json.loads(line)["result"].get("isError"):
        raise SystemExit(line.decode())
    return took


def cost(command: list[str], environ: dict[str, str]) -> tuple[float, float]:
    """Seconds from the start until tools are listed, and resident bytes after a call."""
    began = time.perf_counter()
    with start(command, environ) as process:
        ask(process, "initialize", HELLO)
        ask(process, "tools/list", {})
        took = time.perf_counter() - began
        ask(process, "tools/call", {"name": "get_decisions"})
        return took, psutil.Process(process.pid).memory_info().rss


def relay(server: rig.Server) -> list[bool]:
    link = link_path(Home(Path(server.environ["BELLPULL_HOME"])), "benchmark")
    token = server.owner.call("create_token", {"name": "benchmark"})["token"]
    Link("benchmark", "worker", token, "", None, {}).write(link)
    commands = {
        "bare": BARE,
        "bellpull mcp": [rig.COMMAND, "mcp"],
        "hook mcp": [sys.executable, "-P", "-m", "bellpull", "hook", "mcp", str(link)],
    }
    rounds = [{name: cost(command, server.environ) for name, command in commands.items()} for _ in range(STARTS)]
    seconds, memory = ({name: median(each[name][part] for each in rounds) for name in commands} for part in (0, 1))
    met = []
    for name in list(commands)[1:]:
        slower, larger = seconds[name] / seconds["bare"], memory[name] / memory["bare"]
        met.append(rig.report(f"{name}: time, to a bare script's", slower, "times", 3, f"{seconds[name]:.3f} s"))
        met.append(rig.report(f"{name}: memory", larger, "times", 2, f"{memory[name] / 1e6:.0f} MB"))
    return met


def gate(server: rig.Server) -> bool:
    call = {"name": "read", "arguments": {"text": "x" * 1000}}
    command = [rig.COMMAND, "gate", "--allow", "read", "--", *BARE]
    with start(BARE, server.environ) as direct, start(command, server.environ) as gated:
        pairs = [(ask(direct, "tools/call", call), ask(gated, "tools/call", call)) for _ in range(CALLS)]
    without, through = map(median, zip(*pairs, strict=True))
    return rig.report("The gate adds to an allowed call", (through - without) * 1000, "ms", 2)


if __name__ == "__main__":
    rig.describe_machine()
    with rig.webhook() as (url, _), rig.server(url) as running:
        sys.exit(not all([*relay(running), gate(running)]))
