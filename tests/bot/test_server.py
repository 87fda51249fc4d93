"""The real command and server, with polls that stay open."""

import subprocess
import sys

import httpx2

from tests.support.programs import wait_for
from tests.support.telegram import CHAT_ID, TOKEN


def test_from_init_to_a_tap_across_a_kill_and_a_stop_during_a_poll(installation, telegram):
    init = "init", "--channel", "telegram", "--url", telegram.url
    done = installation.run(*init, TELEGRAM_BOT_TOKEN="1:wrong")
    assert "token was refused" in done.stderr
    assert not installation.home.config.exists()
    output = installation.output(*init, TELEGRAM_BOT_TOKEN=TOKEN)
    assert "Then run `bellpull telegram pair`" in output
    installation.start()
    done = installation.run("telegram", "pair")
    assert "needs a terminal" in done.stderr
    link = installation.call("pair_telegram")["url"]
    telegram.press_start(link)
    wait_for(lambda: telegram.find("Paired."))
    output = installation.output("telegram", "list")
    assert f"telegram: receiving\n  {CHAT_ID}  Ada" in output
    installation.call("ask_user", question="Which colour?", options=["Red", "Green"])
    wait_for(lambda: installation.call("explain", id="n1")["status"] == "sent")
    installation.kill()
    card = telegram.find("Which colour?")
    tap = telegram.tap(card, "Green")
    installation.start()
    wait_for(lambda: tap.answer and not card.buttons)
    assert installation.call("get_decisions")["decisions"][0]["choice"] == "Green"
    poll = wait_for(lambda: not telegram.updates and telegram.open_poll)
    installation.process.terminate()
    exit_code = installation.process.wait()
    assert exit_code == 0
    assert telegram.open_poll == poll
    assert not [secret for secret in (TOKEN, link, str(CHAT_ID), "Traceback") if secret in installation.log.read_text()]


def test_it_gives_way_to_another_poller_and_stays_healthy(installation, telegram):
    installation.configure(telegram.entry | {"receive": True})
    installation.start()
    wait_for(lambda: telegram.open_poll)
    telegram.rival_polls()
    wait_for(lambda: telegram.find("another program is polling"))
    output = installation.output("telegram", "list")
    assert "only sending (another program" in output
    response = httpx2.get(f"{installation.url}/healthz", verify=False)
    assert response.status_code == 200
    assert len(telegram.calls("getUpdates")) == 1


def test_the_wiring_alone_imports_nothing_that_talks_to_telegram():
    heavy = {"httpcore2", "bellpull.channels.telegram.channel", "bellpull.bot.loops.receiver"}
    script = f"import sys, bellpull.server.app; print(sorted({heavy} & sys.modules.keys()))"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "[]\n"
