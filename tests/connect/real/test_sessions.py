"""One scripted session with each real runtime. They are slow to start, so each covers all that its runtime allows."""

import re
from pathlib import Path

from tests.connect.conftest import place
from tests.connect.real.terminals import ClaudeCodeTerminal, CodexTerminal, GeminiTerminal, OpenCodeTerminal
from tests.support.programs import wait_for
from tests.support.scripted_model import Call

OPTIONS = [{"label": "Redis", "description": "Needs a server"}, {"label": "Files", "description": "Slower"}]
QUESTION = {"question": "Which cache?", "header": "Cache", "options": OPTIONS}
# Runs until the test lets it end.
LONG_COMMAND = "touch begun; until test -e release; do sleep 0.2; done"


def approve(owner, shown, choice="approve"):
    message, card = owner.next_card()
    assert shown in message["text"]
    owner.decide(card, choice)


def answer_question(owner):
    message, card = owner.next_card()
    assert "Which cache?" in message["text"]
    assert "Redis: Needs a server" in message["text"]
    owner.decide(card, "Files")


def expect(owner, title, text):
    message = owner.next_message()
    assert message["title"] == title
    assert text in message["text"]


def finish_reply_and_fail(owner, model):
    """From the end of a turn: the owner's reply starts a turn that fails, and another reply one that finishes."""
    expect(owner, "shop: finished", "All done.")
    owner.reply("Now deploy")
    with model.refusing("No credit left") as prompt:
        expect(owner, "shop: failed", "No credit left")
    assert "Now deploy" in prompt
    owner.reply("Try again")
    prompt = model.answer("Deployed.")
    assert "Try again" in prompt
    expect(owner, "shop: finished", "Deployed.")


def run_scripts(terminal, owner, *arguments, cause="Key revoked"):
    """A script's run is reported however short it is, and is not kept waiting for a reply."""
    with terminal.run(*arguments) as script:
        terminal.model.answer("Quick.")
        script.wait(timeout=60)
    expect(owner, "shop: finished", "Quick.")
    with terminal.run(*arguments) as script, terminal.model.refusing("Key revoked"):
        script.wait(timeout=60)
    expect(owner, "shop: failed", cause)


def test_claude_code(connected):
    terminal, model, owner = connected(ClaudeCodeTerminal)
    terminal.start()
    terminal.wait_until_ready()
    terminal.type("Build it")

    model.answer(Call("Bash", {"command": "touch built", "description": "Build"}))
    approve(owner, "touch built", "allow_session")
    model.answer(Call("Bash", {"command": "touch built", "description": "Build again"}))
    model.answer(Call("Write", {"file_path": str(terminal.project / "cache.py"), "content": "SIZE = 1\n"}))
    assert (terminal.project / "built").exists()
    message, card = owner.next_card()
    assert "Change cache.py" in message["text"]
    assert "+SIZE = 1" in owner.attached(card)
    owner.decide(card, "reject", note="Use 2")
    result = model.answer(Call("AskUserQuestion", {"questions": [QUESTION | {"multiSelect": False}]}))
    assert "Use 2" in result
    answer_question(owner)
    result = model.answer(Call("mcp__bellpull__notify_user", {"title": "Progress", "text": "Half way"}))
    assert "Files" in result
    expect(owner, "Progress", "Half way")

    model.answer(terminal.shell(LONG_COMMAND))
    _, card = owner.next_card()
    terminal.press("Enter")
    assert "allowed at the terminal" in owner.ending_of(card)
    (terminal.project / "release").touch()
    model.answer(terminal.shell("touch misnamed"))
    _, card = owner.next_card()
    for key in ("Up", "Tab", "x", "Enter"):  # No, with a remark.
        terminal.press(key)
    assert "dealt with at the terminal" in owner.ending_of(card)
    model.answer(terminal.shell("touch unwanted"))
    _, card = owner.next_card()
    terminal.press("Escape")
    assert "refused at the terminal" in owner.ending_of(card)

    terminal.type("Plan it")
    model.answer(Call("EnterPlanMode", {}))
    instructions = model.answer(Call("Glob", {"pattern": "*"}))
    [plan_file] = set(re.findall(r"/[\w./-]+/plans/[\w-]+\.md", instructions))
    place(Path(plan_file), "Cache the prices")
    model.answer(Call("ExitPlanMode", {}))
    approve(owner, "Cache the prices")
    (terminal.project / "release").unlink()
    result = model.answer(Call("Bash", {"command": LONG_COMMAND, "run_in_background": True}))
    assert "approved" in result
    approve(owner, "touch begun")
    model.answer("It runs in the background.")
    wait_for(lambda: "In the background" in (owner.sessions()[0]["detail"] or ""))
    (terminal.project / "release").touch()
    model.answer("All done.")
    finish_reply_and_fail(owner, model)

    run_scripts(terminal, owner, "-p", "Say something")
    assert owner.unread() == []


def test_codex(connected):
    terminal, model, owner = connected(CodexTerminal)
    terminal.start()
    terminal.wait_to_show("Hooks need review")
    assert "trust them" in owner.check(terminal).stdout
    terminal.wait_until_ready()
    terminal.type("Build it")

    model.answer(terminal.shell("touch built"))
    approve(owner, "touch built", "allow_session")
    model.answer(terminal.shell("touch built"))
    (terminal.project / "lib").mkdir()
    model.answer(Call("exec_command", terminal.shell("touch built").input | {"workdir": "lib"}))
    approve(owner, f"folder: {terminal.project / 'lib'}\n")
    assert len(owner.sessions()) == 1
    patch = "*** Begin Patch\n*** Add File: cache.py\n+SIZE = 1\n*** End Patch"
    model.answer(Call("exec_command", {"cmd": f"apply_patch <<'END'\n{patch}\nEND"}))
    assert (terminal.project / "built").exists()
    message, card = owner.next_card()
    assert "Change cache.py" in message["text"]
    assert "+SIZE = 1" in owner.attached(card)
    owner.decide(card, "reject", note="Use 2")
    result = model.answer("All done.")
    assert "Use 2" in result
    finish_reply_and_fail(owner, model)

    terminal.type("Report")
    model.answer(Call("notify_user", {"title": "Progress", "text": "Half way"}, "mcp__bellpull"))
    expect(owner, "Progress", "Half way")
    model.answer(terminal.shell("touch later"))
    _, card = owner.next_card()
    with terminal.owner_at_desk():
        terminal.wait_to_show("Would you like to run")
        assert "terminal" in owner.ending_of(card)
        owner.wait_for_state("blocked")
        terminal.press("Escape")
        owner.wait_for_state("finished")

    terminal.type("/plan")
    terminal.type("Plan it")
    model.answer(Call("request_user_input", {"questions": [QUESTION | {"id": "cache"}]}))
    answer_question(owner)
    result = model.answer("<proposed_plan>\nCache the prices\n</proposed_plan>")
    assert "Answer: Files" in result
    expect(owner, "shop: needs you", "Cache the prices")

    run_scripts(terminal, owner, "exec", "--skip-git-repo-check", "Say something")
    assert owner.unread() == []
    checked = owner.check(terminal)
    assert checked.returncode == 0, checked.stdout


def test_gemini(connected):
    terminal, model, owner = connected(GeminiTerminal)
    terminal.start()
    terminal.wait_until_ready()
    terminal.type("Try it")

    model.answer(Call("run_shell_command", {"command": "touch unwanted"}))
    expect(owner, "shop: needs you", "touch unwanted")
    terminal.wait_to_show("Allow once")
    terminal.press("Escape")
    owner.wait_for_state("finished")

    terminal.type("Build it")
    model.answer(Call("run_shell_command", {"command": LONG_COMMAND}))
    expect(owner, "shop: needs you", "touch begun")
    terminal.wait_to_show("Allow once")
    terminal.press("Enter")
    owner.wait_for_state("working")
    (terminal.project / "release").touch()
    model.answer(Call("ask_user", {"questions": [QUESTION | {"type": "choice"}]}))
    answer_question(owner)
    result = model.answer(Call("mcp_bellpull_notify_user", {"title": "Progress", "text": "Half way"}))
    assert "Answer: Files" in result
    expect(owner, "Progress", "Half way")
    model.answer("All done.")
    finish_reply_and_fail(owner, model)

    terminal.wait_to_show("Executing Hook")
    with terminal.owner_at_desk():
        wait_for(lambda: "Executing Hook" not in terminal.screen())

    run_scripts(terminal, owner, *terminal.arguments, "-p", "Say something", cause="did not say which")
    assert owner.unread() == []


def test_opencode(connected):
    terminal, model, owner = connected(OpenCodeTerminal)
    terminal.start()
    terminal.wait_until_ready()
    terminal.type("Build it")

    model.answer(Call("bash", {"command": "touch built", "description": "Build"}))
    approve(owner, "touch built")
    model.answer(Call("write", {"filePath": str(terminal.project / "cache.py"), "content": "SIZE = 1\n"}))
    assert (terminal.project / "built").exists()
    message, card = owner.next_card()
    assert "Change cache.py" in message["text"]
    assert "+SIZE = 1" in owner.attached(card)
    owner.decide(card, "reject", note="Use 2")
    result = model.answer(Call("question", {"questions": [QUESTION]}))
    assert "Use 2" in result
    answer_question(owner)
    result = model.answer(Call("bellpull_notify_user", {"title": "Progress", "text": "Half way"}))
    assert "Files" in result
    expect(owner, "Progress", "Half way")

    model.answer(Call("bash", {"command": LONG_COMMAND, "description": "Wait"}))
    _, card = owner.next_card()
    terminal.press("Enter")
    assert "allowed at the terminal" in owner.ending_of(card)
    (terminal.project / "release").touch()
    model.answer("All done.")
    finish_reply_and_fail(owner, model)

    run_scripts(terminal, owner, "run", "Say something")
    assert owner.unread() == []
