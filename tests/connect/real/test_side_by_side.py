"""Two real runtimes and a real ntfy, with the owner first at the desk and then away."""

from tests.connect.real.terminals import ClaudeCodeTerminal, CodexTerminal
from tests.support.ntfy import Phone, ntfy_server
from tests.support.programs import wait_for
from tests.support.scripted_model import Call


def test_the_phone_rings_only_when_the_owner_is_away_and_each_tap_takes_effect(connected, tmp_path):
    with ntfy_server(tmp_path) as ntfy:
        phone = Phone(ntfy)
        claude, _, owner = connected(ClaudeCodeTerminal, channel=phone.entry)
        codex, *_ = connected(CodexTerminal, owner=owner)
        claude.start()
        codex.start()

        def rung():
            sent = (each for each in ntfy.messages(phone.topic) if each["event"] == "message" and "title" in each)
            return [each["title"] for each in sent if each.get("priority", 3) >= 3]

        def shown(text):
            return wait_for(lambda: [each for each in phone.shown if text in each.message], seconds=60)[-1]

        def held():
            return len([each for each in owner.server.call("notices")["notices"] if each["reason"] == "at_desk"])

        claude.wait_until_ready()
        codex.wait_until_ready()
        with claude.owner_at_desk(), codex.owner_at_desk():
            for terminal, prompt in [(claude, "Do you want"), (codex, "Would you like")]:
                terminal.type("Build it")
                terminal.model.answer(terminal.shell("touch built"))
                terminal.wait_to_show(prompt)
                wait_for(lambda: held() == 1)
                terminal.press("Enter")
                wait_for(lambda: held() == 0)
            claude.model.answer(claude.shell("touch tested"))
            wait_for(lambda: held() == 1)
            assert rung() == []

        phone.tap(shown("touch tested"), "Approve")
        options = [{"label": "Redis", "description": "Fast"}, {"label": "Files", "description": "Simple"}]
        question = {"question": "Which cache?", "header": "Cache", "options": options, "multiSelect": False}
        claude.model.answer(Call("AskUserQuestion", {"questions": [question]}))
        assert (claude.project / "tested").exists()
        codex.model.answer(codex.shell("touch unwanted"))
        phone.tap(shown("touch unwanted"), "Reject")
        phone.tap(shown("Which cache?"), "Files")
        result = claude.model.answer("Cached.")
        assert "Files" in result
        shown("Cached.")
        result = codex.model.answer("Stopped short.")
        assert "rejected" in result
        phone.type(f"{shown('Stopped short.').code} Deploy instead")
        prompt = codex.model.answer("Deployed.")
        assert "Deploy instead" in prompt
        shown("Deployed.")
        assert len(rung()) == 6
        checked = owner.server.output("connect", "codex", "--check", HOME=str(codex.account))
        assert checked.endswith("A test message went to ntfy.\n")
