"""Events and transcripts that are not as a runtime's documentation says."""

import difflib
import json
import os
import random

import pytest

from bellpull.connect.runtimes import diffs
from bellpull.connect.runtimes.registry import load_runtime
from bellpull.core.errors import Invalid
from tests.connect.runtimes.claude_code import given

DEEP = "[" * 300 + "]" * 300


def parse(runtime, name, **fields):
    return load_runtime(runtime).parse_hook(json.dumps(given(name, **fields)).encode())


@pytest.mark.parametrize(
    ("runtime", "name", "fields", "why"),
    [
        ("claude-code", "Stop", {"session_id": ""}, "`session_id` is missing or is not text"),
        ("codex", "PermissionRequest", {"tool_name": "Bash", "tool_input": [1]}, "`tool_input` .* not an object"),
        ("codex", "PermissionRequest", {"tool_name": "x", "tool_input": {"a": json.loads(DEEP)}}, "too deeply"),
        ("gemini", "BeforeTool", {"tool_name": "ask_user", "tool_input": {"questions": [{}]}}, "`question`"),
        ("opencode", "permission.asked", {"properties": {"permission": "edit", "metadata": {"diff": ""}}}, "patterns"),
        ("cursor", "stop", {"conversation_id": 5}, "`conversation_id`"),
    ],
)
def test_the_refusal_names_the_field(runtime, name, fields, why):
    with pytest.raises(Invalid, match=why):
        parse(runtime, name, **fields)


@pytest.mark.parametrize("runtime", ["claude-code", "codex"])
def test_a_turns_end_is_reported_although_its_details_have_other_types(runtime):
    event = parse(runtime, "Stop", last_assistant_message={"text": "Done"}, transcript_path=5, background_tasks=7)
    assert type(event).__name__ == "Stopped"


@pytest.mark.parametrize("line", ['{"type": "event_msg"}', '{"type": "event_msg", "payload": 1}', '{"a":' * 5000])
def test_a_damaged_record_hides_no_other(tmp_path, line):
    failed = {"type": "event_msg", "payload": {"type": "task_complete", "error": {"message": "No credit"}}}
    (tmp_path / "log").write_text(f"{json.dumps(failed)}\n{line}\n")
    event = parse("codex", "SessionEnd", transcript_path=str(tmp_path / "log"))
    assert event.failure.text == "No credit"


@pytest.mark.parametrize("name", ["pipe", "a\x00b", "\ud83d", "x" * 5000], ids=["pipe", "nul", "surrogate", "long"])
def test_a_transcript_that_cannot_be_read_costs_nothing(tmp_path, name):
    os.mkfifo(tmp_path / "pipe")
    event = parse("codex", "Stop", last_assistant_message="Done", transcript_path=f"{tmp_path}/{name}")
    assert event.text == "Done"


def test_a_diff_is_the_one_that_difflib_writes():
    chance = random.Random(3)
    for _ in range(300):
        old, new = (chance.choices("abcdefgh", k=chance.randrange(14)) for _ in range(2))
        expected = "".join(f"{line}\n" for line in difflib.unified_diff(old, new, "a", "b", lineterm=""))
        assert diffs.unified_diff("\n".join(old), "\n".join(new), "a", "b") == expected


def test_a_diff_that_takes_too_much_work_still_shows_every_change(monkeypatch):
    monkeypatch.setattr(diffs, "_MOST_STEPS", 5000)
    before = "".join(f"x = {number}\n# {number}\n" for number in range(200))
    lines = diffs.unified_diff(before, before.replace("x", "y"), "a", "b").splitlines()[3:]
    assert "-# 199" in lines
    assert [line[1:] for line in lines if line[0] != "-"] == before.replace("x", "y").splitlines()


def test_replacing_all_with_a_long_text_shows_one_replacement(tmp_path):
    (tmp_path / "a.py").write_text("x\n" * 2000)
    edit = {"file_path": str(tmp_path / "a.py"), "old_string": "x", "new_string": "y" * 2000, "replace_all": True}
    event = parse("claude-code", "PermissionRequest", tool_name="Edit", tool_input=edit)
    assert event.diff.text.count("y" * 2000) == 1
    assert event.use.input == {"replace_all": True}
