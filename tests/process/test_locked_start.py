"""A real server that starts while another process holds the database's write lock."""

import os
import signal
from contextlib import closing
from subprocess import TimeoutExpired

import pytest
from sqlalchemy import text

from bellpull.core.db import postgres
from bellpull.core.db.database import Database
from bellpull.core.errors import Unavailable
from tests.support.launcher import Forked
from tests.support.programs import free_port, listening, wait_for

WAITING = "Another process holds the database's write lock"


@pytest.fixture
def start(installation, sink):
    """Starts a server whose every try for the lock is short, and returns once it says that it waits."""

    def start(url, port=0, **constants):
        installation.configure({"type": "webhook", "url": sink.url}, database=str(url))
        constants = {f"bellpull.core.db.postgres:{name}": value for name, value in constants.items()}
        with installation.log.open("ab") as log, open(os.devnull, "rb") as nothing:  # noqa: PTH123
            tamper = {"constants": constants, "lock_seconds": 0.05}
            process = Forked(["serve", "--port", str(port)], installation.environ, (nothing, log, log), tamper)
        installation.process = process
        wait_for(lambda: process.poll() is not None or WAITING in installation.log.read_text(), what="its wait")
        assert process.poll() is None, installation.log.read_text()
        return process

    return start


def notify_once_up(installation):
    (installation.access,) = wait_for(installation.home.read_access, what="the server")
    return installation.call("notify_user", text="Up", priority="urgent")


def test_it_waits_says_so_once_and_then_serves(installation, start, database_url):
    port = free_port()
    with closing(Database(database_url)) as other, other.write():
        process = start(database_url, port)
        with pytest.raises(TimeoutExpired):
            process.wait(timeout=1)
        keeps_callers_waiting = listening(port)
    receipt = notify_once_up(installation)
    assert receipt["id"]
    assert not keeps_callers_waiting
    assert installation.log.read_text().count(WAITING) == 1


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_the_wait(installation, start, database_url, stop):
    with closing(Database(database_url)) as other, other.write():
        process = start(database_url)
        process.send_signal(stop)
        code = process.wait(timeout=30)
    assert code == 0
    assert "Traceback" not in installation.log.read_text()


def test_it_takes_over_from_a_migration_that_froze_in_the_middle_of_a_batch(
    installation, start, postgres_url, monkeypatch
):
    monkeypatch.setattr(postgres, "FROZEN_SECONDS", 0)  # PostgreSQL's own time-out is off.
    with closing(Database(postgres_url)) as frozen, pytest.raises(Unavailable), frozen.write() as tx:
        tx.execute(text("ALTER TABLE triggers ADD COLUMN half_done integer"))  # Which keeps readers out too.
        start(postgres_url, FROZEN_SECONDS=2)
        receipt = notify_once_up(installation)
    assert receipt["id"]
