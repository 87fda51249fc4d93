"""Draws every kind of message as a real ntfy server got it from bellpull. Only the frame around them is made here.

python -m tests.bot.ntfy_pictures FILE
"""

import sys
import tempfile
from contextlib import closing
from copy import copy
from html import escape
from pathlib import Path

from bellpull.channels.registry import build_channels
from bellpull.notices import ledger
from tests.support.ntfy import Phone, ntfy_server
from tests.support.site import chromium
from tests.support.world import World

STYLE = """
body { margin: 0; font: 14px/1.35 system-ui, sans-serif; color: #1c1b1f }
main { display: inline-flex; flex-wrap: wrap; align-items: start; gap: 14px; padding: 14px; background: #33475b;
       border-radius: 26px }
article { width: 400px; padding: 14px 18px; background: #f6f4f9; border-radius: 18px }
small { color: #5f5d66 }
h1 { margin: 4px 0; font-size: 15px }
p { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere }
b { display: inline-block; margin: 12px 28px 0 0; color: #24705f }
"""


def approval(world, **arguments):
    payload = {"description": "git push --force-with-lease origin main"}
    proposal = {"kind": "confirm", "target": "shop", "payload": payload, "summary": "Publish the rebased branch."}
    world.call("worker:release-agent", "request_action", **proposal | {"risk": "medium"} | arguments)


def every_kind(world, phone):
    """Yields the messages as they looked before a tap changed them."""
    world.settings(max_per_hour=None, max_decisions_per_hour=None)
    approval(world, risk="high")
    world.call("worker:deploy", "ask_user", question="Which region?", options=["Dublin", "Oregon", "Tokyo", "Sydney"])
    world.call("owner:command line", "ask_user", question="What shall the release be called?")
    world.notify("Tests are **green**:\n```\n412 passed\n```", actor="worker:ci", kind="done")
    world.notify("The disk is 97% full.", actor="worker:nas", title="Low on space", priority="urgent")
    world.remind("Take the tablets", "in 1 minute")
    world.wait(minutes=1)
    with world.database.write() as tx:
        ledger.raise_alarm(tx, "`nightly backup` has not checked in for 26 hours.", world.now)
    world.settings(snooze={"minutes": 5})
    for source in ("ci", "nas", "ci"):
        world.notify(f"Step {len(source)} of {source} finished", actor=f"worker:{source}", key=str(world.now) + source)
    world.wait(minutes=5)
    card, question, *_ = before = phone.shown
    yield from map(copy, before)
    for shown, label in ((card, "Approve"), (question, "More…"), (question, "Dublin"), (question, "Oregon")):
        phone.tap(shown, label)
    world.poll()
    yield from (*phone.shown[len(before) :], question)


def article(notification):
    buttons = "".join(f"<b>{escape(label)}</b>" for label in notification.labels)
    text = f"<h1>{escape(notification.title)}</h1><p>{escape(notification.message)}</p>"
    return f"<article><small>ntfy</small>{text}{buttons}</article>"


def draw(html, path, more_style=""):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1820, "height": 400}, device_scale_factor=2)
        page.set_content(f"<style>{STYLE}{more_style}</style><main>{html}</main>")
        page.locator("main").screenshot(path=path, omit_background=True)


def main(path):
    with tempfile.TemporaryDirectory() as folder, ntfy_server(Path(folder)) as server:
        phone = Phone(server)
        (channel,) = build_channels([phone.entry], {})
        with closing(channel), closing(World(f"sqlite:///{folder}/demo.db", channel)) as world:
            html = "".join(map(article, every_kind(world, phone)))
    draw(html, path)


if __name__ == "__main__":
    main(*sys.argv[1:])
