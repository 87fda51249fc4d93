"""Connections to a real PostgreSQL that stop halfway."""

import os
import queue
import signal
from contextlib import closing

import pytest
from sqlalchemy import text

from bellpull.core.db import postgres as driver
from bellpull.core.db.database import Database
from bellpull.core.errors import Unavailable
from tests.support.programs import wait_for


def test_a_connection_that_hangs_is_given_up(postgres_url, monkeypatch):
    monkeypatch.setattr(driver, "SILENCE_SECONDS", 0.5)
    with closing(Database(postgres_url)) as database, database.serving():
        with pytest.raises(Unavailable, match="does not answer"), database.write() as tx:
            backend = tx.execute(text("SELECT pg_backend_pid()")).scalar()
            os.kill(backend, signal.SIGSTOP)
            try:
                tx.execute(text("CREATE TABLE half_done ()"))
            finally:
                os.kill(backend, signal.SIGCONT)
        monkeypatch.undo()
        with database.write() as tx:
            assert tx.execute(text("SELECT to_regclass('half_done')")).scalar() is None


def test_a_writer_that_stops_in_the_middle_of_a_batch_loses_the_lock(postgres_url, monkeypatch):
    def writes():
        try:
            with other.write():
                return True
        except Unavailable:
            return False

    with closing(Database(postgres_url)) as frozen, closing(Database(postgres_url, lock_seconds=0.05)) as other:
        with pytest.raises(Unavailable), frozen.write() as tx:
            connection = tx.connection.connection.driver_connection
            with connection.pipeline():
                connection.execute("SET idle_in_transaction_session_timeout = 0")
                connection.execute("SELECT 1").fetchall()
                attempts = [writes(), writes()]
                assert attempts == [False, False]
                monkeypatch.setattr(driver, "FROZEN_SECONDS", 0.2)
                wait_for(writes, seconds=5)
        with frozen.write() as tx:
            assert tx.execute(text("SELECT 1")).scalar() == 1


def test_a_server_hears_the_committed_hints_of_others_and_its_own_once(postgres, postgres_url):
    name, heard = postgres_url.rpartition("/")[2], queue.SimpleQueue()
    listening = f"SELECT 1 FROM pg_stat_activity WHERE datname = '{name}' AND query LIKE 'LISTEN%' AND state = 'idle'"
    with closing(Database(postgres_url)) as server, closing(Database(postgres_url)) as other:
        server.listen(heard.put)
        with server.serving():
            wait_for(lambda: postgres.execute(listening))
            with server.write() as tx:
                tx.hint("own")
            with pytest.raises(ZeroDivisionError), other.write() as tx:
                tx.hint("undone")
                raise ZeroDivisionError
            with other.write() as tx:
                tx.hint("one")
                tx.hint("and another")
            assert [heard.get(timeout=30), heard.get(timeout=30)] == [{"own"}, {"one", "and another"}]
        wait_for(lambda: not postgres.execute(listening), what="the listening to end")
