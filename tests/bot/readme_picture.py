"""Draws the README's picture from one run: Claude Code asks, a real ntfy carries the card and the tap, and it goes on.

    python -m tests.bot.readme_picture

The model is scripted, and the frames are drawn. It needs what the tests in tests/connect/real need.
"""

import re
import shutil
import subprocess
import tempfile
from copy import copy
from html import escape
from pathlib import Path

from tests.bot.ntfy_pictures import article, draw
from tests.connect.real.terminals import ClaudeCodeTerminal
from tests.support.installation import Installation
from tests.support.ntfy import Phone, ntfy_server
from tests.support.programs import wait_for
from tests.support.scripted_model import Call, scripted_model
from tests.support.sealed import sealed

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "approval.png"
# The card shows the project's folder, so its name is not a random one.
FOLDER = Path(tempfile.gettempdir()) / "demo"
COLUMNS = 38
PROMPT, TAPPED, LAST_WORDS = "Ship the fix", "Approve", "The fix is pushed."
REPOSITORY = """
git init -q -b main && git init -q --bare ../shop.git && git remote add origin ../shop.git
git -c user.name=shop -c user.email=shop@example.com commit -q --allow-empty -m 'Fix the checkout'
"""
STYLE = f"""
main {{ flex-wrap: nowrap; align-items: stretch; padding: 16px; border-radius: 16px }}
section {{ display: flex; flex-direction: column }}
h2 {{ margin: 0 0 10px 4px; font-size: 18px; color: white }}
pre {{ flex: 1; width: {COLUMNS}ch; margin: 0; padding: 14px; font: 13px/1.4 monospace; color: #e8e8e8;
       background: #16181d; border-radius: 10px }}
article {{ flex: 1; width: 300px; padding: 12px 14px; border: 7px solid black;
           border-top-width: 18px; border-radius: 26px }}
b {{ margin: 10px 0 0; padding: 5px 7px; font-size: 12px; border-radius: 14px }}
b:first-of-type {{ margin-right: 4px; color: white; background: #24705f; box-shadow: 0 0 0 5px #24705f44 }}
"""


def play(folder):
    """Returns the terminal's screen before the tap, the card, and the screen afterwards."""
    with sealed(), ntfy_server(folder) as ntfy, scripted_model() as model, Installation(folder) as server:
        phone, claude = Phone(ntfy), ClaudeCodeTerminal(folder, model)
        subprocess.run(["sh", "-ec", REPOSITORY], cwd=claude.project, env=claude.environ, check=True)
        server.plain = True
        server.configure(phone.entry)
        server.start()
        server.output("connect", claude.name, HOME=str(claude.account))
        claude.start()
        claude.tmux("resize-window", "-x", str(COLUMNS))
        claude.wait_until_ready()
        claude.type(PROMPT)
        model.answer(Call("Bash", {"command": "git push origin main", "description": "Push the fix"}))
        claude.wait_to_show("Do you want to proceed?")
        card = copy(wait_for(lambda: phone.shown, seconds=60)[0])
        asking = claude.screen()
        assert card.labels[0] == TAPPED  # The one that is drawn as pressed.
        phone.tap(card, TAPPED)
        result = model.answer(LAST_WORDS)
        assert "main -> main" in result
        claude.wait_to_show(LAST_WORDS)
        return asking, card, claude.screen()


def terminal(screen, last):
    """The screen from the prompt to the line that holds `last`, without its runs of empty lines."""
    shown = re.search(rf"^.*{re.escape(PROMPT)}(?s:.*?){re.escape(last)}.*", screen, re.MULTILINE)[0]
    shown = shown.replace("⎿", "└")  # Few fonts have it.
    return "<pre>" + escape(re.sub(r"\n{3,}", "\n\n", shown)) + "</pre>"


def main():
    FOLDER.mkdir()
    try:
        asking, card, going_on = play(FOLDER)
    finally:
        shutil.rmtree(FOLDER)
    steps = {
        "1. Your agent asks": terminal(asking, ". No"),
        "2. You tap, on your phone": article(card),
        "3. It goes on": terminal(going_on, LAST_WORDS),
    }
    draw("".join(f"<section><h2>{title}</h2>{html}</section>" for title, html in steps.items()), PICTURE, STYLE)


if __name__ == "__main__":
    main()
