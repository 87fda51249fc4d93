"""`kill -9`, again and again, while notices are being accepted and delivered."""

import random
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from bellpull.core.errors import Unauthorized, Unavailable
from bellpull.core.interfaces.channel import REPEAT_NOTE
from tests.support.programs import wait_for

NOTICES, KILLS = 1000, 10


def test_kills_during_a_thousand_deliveries_lose_none_and_repeat_at_most_one_each(installation, sink, database_url):
    installation.configure({"type": "webhook", "url": sink.url}, database=database_url)
    installation.start()
    installation.call("notification_settings", quiet_hours=None, max_per_hour=None)
    marks = sorted(random.Random(2).sample(range(10, NOTICES - 10), KILLS))
    ended = threading.Event()

    def notify(number):
        def attempt():
            try:
                return installation.call("notify_user", text=f"Item {number}.", key=str(number))
            except (Unavailable, Unauthorized):
                return ended.is_set()

        return wait_for(attempt, seconds=120)

    def hook(_request):
        # Every other kill lands at the worst moment: the message has arrived and is not yet answered.
        if len(sink.received) in marks[::2]:
            installation.process.kill()

    sink.hook = hook
    with ThreadPoolExecutor(2) as pool:
        receipts = pool.map(notify, range(NOTICES))
        try:
            for mark in marks:
                wait_for(lambda mark=mark: len(sink.received) >= mark or installation.process.poll(), seconds=120)
                installation.kill()
                installation.start()
            accepted = {receipt["id"] for receipt in receipts}
        finally:
            ended.set()
    wait_for(lambda: not installation.call("notices", status="queued")["notices"], seconds=120)

    carriers = defaultdict(list)
    for body in sink.received:
        for notice in body["notices"]:
            carriers[notice["id"]].append(body)
    assert len(accepted) == NOTICES
    assert set(carriers) == accepted
    assert 1 <= len(sink.received) - len({body["id"] for body in sink.received}) <= KILLS
    for first, *repeats in carriers.values():
        assert all(body["id"] == first["id"] and body["text"].startswith(REPEAT_NOTE) for body in repeats)
