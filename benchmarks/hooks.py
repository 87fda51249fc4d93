"""What a hook costs after a tool call that nothing waited for. Exits with 1 if the target is missed."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from rig import describe_machine, report

from bellpull.connect.hooks.shortcut import session_folder

ROUNDS = 101
EVENT = {
    "session_id": "6c62e956-8874-4405-9836-1b5de6f87aa7",
    "cwd": "/code/shop",
    "hook_event_name": "PostToolUse",
    "tool_name": "Read",
    "tool_input": {"file_path": "/code/shop/prices.py"},
    "tool_response": {"content": 'PRICE = "1"\n' * 2000},
}


def timed(*arguments: str) -> float:
    given, began = json.dumps(EVENT).encode(), time.perf_counter()
    subprocess.run([sys.executable, "-P", *arguments], input=given, check=True)
    return time.perf_counter() - began


def main() -> int:
    describe_machine()
    with tempfile.TemporaryDirectory() as folder:
        link = str(Path(folder, "claude-code.json"))
        Path(session_folder(link, str(EVENT["session_id"]).encode())).mkdir(parents=True)
        pairs = [(timed("-m", "bellpull", "hook", "claude-code", link), timed("-c", "")) for _ in range(ROUNDS)]
    hook, bare = map(median, zip(*pairs, strict=True))
    note = f"{hook * 1000:.1f} ms against {bare * 1000:.1f} ms"
    return 0 if report("A hook with nothing to do, to a bare interpreter", hook / bare, "times", 2, note) else 1


if __name__ == "__main__":
    sys.exit(main())
