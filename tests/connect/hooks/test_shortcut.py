import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from bellpull.connect.hooks.shortcut import has_nothing_to_do, session_folder
from tests.connect.conftest import place

AFTER_TOOL = {"session_id": "s1", "hook_event_name": "PostToolUse", "tool_input": {"command": '"session_id": "s2"'}}


@pytest.mark.parametrize(
    ("event", "note", "expected"),
    [
        (AFTER_TOOL, ("s1", "prompted"), True),
        (AFTER_TOOL, ("s2", "open-blocked"), True),
        (AFTER_TOOL, ("s1", "open-blocked"), False),
        (AFTER_TOOL | {"hook_event_name": "Stop"}, ("s1", "prompted"), False),
        ({"tool_input": AFTER_TOOL, "hook_event_name": "PermissionRequest"}, ("s1", "prompted"), False),
        (AFTER_TOOL | {"session_id": "é"}, ("é", "open-blocked"), False),
    ],
)
def test_only_a_finished_tool_that_nothing_waits_for_is_skipped(tmp_path, monkeypatch, event, note, expected):
    link, raw = str(tmp_path / "link.json"), json.dumps(event).encode()
    place(Path(session_folder(link, note[0].encode()), note[1]), "")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw)))
    skipped = has_nothing_to_do(["hook", "claude-code", link])
    assert skipped is expected
    assert sys.stdin.buffer.read() == raw


def test_it_imports_next_to_nothing(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "bellpull", "hook", "codex", str(tmp_path / "link.json")]
    done = subprocess.run(command, input=json.dumps(AFTER_TOOL), capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "bellpull.connect.hooks.shortcut" in imported
    assert not {"json", "click", "bellpull.core"} & imported
