"""An MCP host whose model calls a tool through `bellpull gate` until it has run or the owner has refused it."""

import json
import os
import random
import sys
import time
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

from rig import COMMAND

from killing.agents import Agents

TOOL_SERVER = Path(__file__).with_name("tool_server.py")


class GateHost:
    """`runs` is the file to which the tool adds a line for each run."""

    def __init__(self, agents: Agents, token: str, runs: Path, log: Path) -> None:
        self._agents, self._record, self._log = agents, agents.record, log
        self._environ = os.environ | {"BELLPULL_URL": agents.url, "BELLPULL_TOKEN": token}
        self._command = [COMMAND, "gate", "--name", "bank", "--", sys.executable, "-IS", str(TOOL_SERVER), str(runs)]
        self._start()

    def _start(self) -> None:
        with self._log.open("ab") as log:
            self._gate: Any = Popen(self._command, bufsize=0, env=self._environ, stdin=PIPE, stdout=PIPE, stderr=log)

    def kill(self) -> None:
        self._gate.kill()

    def close(self) -> None:
        self._gate.stdin.close()
        self._gate.wait()
        self._gate.stdout.close()

    def pay(self) -> None:
        label, began = self._agents.label("payment"), time.monotonic()
        arguments = self._record.gated[label] = {"payment": label, "euros": str(random.getrandbits(20))}
        self._record.begin("a gated call", label)
        while not self._is_settled(arguments) and self._record.has_patience(began):
            self._agents.wait_for_server()
        self._record.end(label)

    def _is_settled(self, arguments: dict[str, str]) -> bool:
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "pay", "arguments": arguments}}
        with suppress(BrokenPipeError):
            self._gate.stdin.write(json.dumps(request).encode() + b"\n")
        if not (line := self._gate.stdout.readline()).endswith(b"\n"):
            self._record.count("Gates that were killed during a call")
            self.close()
            self._start()
            return False
        result = json.loads(line)["result"]
        return not result.get("isError") or "The owner rejected it." in result["content"][0]["text"]
