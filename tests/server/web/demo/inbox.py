import struct
import zlib
from base64 import b64encode

from tests.integrations.sessions.conftest import Session

DIFF = """\
--- a/cart/total.py
+++ b/cart/total.py
@@ -12,3 +12,3 @@ def total(items):
     net = sum(item.price * item.count for item in items)
-    return net * 1.19
+    return round(net * (1 + tax_rate(items)), 2)
"""
TABLE = """\
| Suite | Passed | Failed | Time |
|---|---|---|---|
| unit | 1,204 | 0 | 41 s |
| browser | 86 | **2** | 6 min |
"""


def attached(name, content):
    return {"name": name, "content": b64encode(content).decode()}


def bar_chart(heights=(30, 44, 41, 62, 58, 80, 92)):
    """A PNG."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    def pixel(x, y):
        return b"\x2f\x8f\x7f" if 5 < x % 40 < 35 and 100 - y < heights[x // 40] else b"\xff\xff\xff"

    width = 40 * len(heights)
    rows = b"".join(b"\0" + b"".join(pixel(x, y) for x in range(width)) for y in range(100))
    parts = (
        (b"IHDR", struct.pack(">IIBBBBB", width, 100, 8, 2, 0, 0, 0)),
        (b"IDAT", zlib.compress(rows)),
        (b"IEND", b""),
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*part) for part in parts)


def fill(world):
    def tell(at, source, text, **arguments):
        world.go(at)
        return world.notify(text, actor=f"worker:{source}", **arguments)

    for name, role in (("builder", "worker"), ("codex", "worker"), ("research", "routine"), ("backups", "worker")):
        world.call("owner", "create_token", name=name, role=role)
    world.remind("Call the dentist", "tomorrow at 9:30am")
    tell("11:20", "builder", "Release 2.4 is built and signed.", kind="done")
    tell("13:05", "research", "Found three papers on the caching question; notes are in `reading/`.")
    tell("13:40", "backups", "Weekly check of the archive passed.", priority="low")
    world.decide(world.call("worker:builder", "ask_user", question="Tag it as stable?", options=["Yes", "No"]), "Yes")
    world.go("15:00")
    world.settings(snooze={"minutes": 90})
    tell("15:10", "builder", "Tests are red on `main`.", topic="main", kind="failed")
    tell("15:45", "builder", "Tests are green again on `main`.", topic="main", kind="done")
    tell("20:30", "research", "The summary is ready to read.", priority="low")
    world.call("owner", "reply", id=tell("21:10", "builder", "The docs site is rebuilt.")["id"], text="Publish it too")
    world.call("worker:builder", "get_replies")
    tell("23:40", "builder", "Nightly build finished in 14 minutes.", kind="done")
    tell("01:15", "backups", "412 GB copied, no errors.", title="Nightly backup")
    world.go("08:10")
    world.call("owner", "acknowledge", all=True)
    tell("08:40", "builder", f"The nightly tests are in: https://ci.example.org/runs/812\n\n{TABLE}", session="nightly")
    chart = attached("disk.png", bar_chart())
    tell("08:50", "monitor", "The build machine's disk is **96% full**.", priority="urgent", attachments=[chart])
    tell("09:20", "backups", "Old snapshots were pruned.", priority="low")
    world.call("owner", "set_rule", source="builder", kind="progress", attention="digest")
    world.go("09:41")
    world.call("worker:builder", "ask_user", question="Ship 2.4 today?", options=["Yes", "Wait for the docs"])
    world.go("09:56")
    shop = Session(world)
    shop.report("working")
    world.decide(shop.ask("npm test"), "allow_session")
    shop.ask("git push origin main", summary="The tests pass, so the fix can go out.")
    world.go("09:58")
