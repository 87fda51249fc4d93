import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from bellpull.assistant.memory.tables import SEARCH_INDEX
from bellpull.core.db import migrations
from bellpull.core.db.database import Database
from bellpull.core.db.tables import metadata
from bellpull.core.errors import Invalid, Unavailable
from tests.support.programs import free_port
from tests.support.world import World


def test_migrations_yield_the_declared_schema(world):
    with world.database.read() as tx:
        options = {
            "version_table": migrations.VERSION_TABLE,
            "include_name": lambda name, *_: not (name or "").startswith(SEARCH_INDEX),
        }
        context = MigrationContext.configure(tx.connection, opts=options)
        assert compare_metadata(context, metadata) == []


def test_head_is_the_last_migration():
    assert ScriptDirectory(migrations.__path__[0]).get_current_head() == migrations.HEAD


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_processes_that_start_together_migrate_once(kind, request, tmp_path):
    on_disk = f"sqlite:///{tmp_path / 'new.db'}"
    database_url = on_disk if kind == "sqlite" else request.getfixturevalue("postgres").new_database()

    def start(_):
        with closing(Database(database_url, lock_seconds=30)) as database:
            migrations.migrate(database)
            with database.read() as tx:
                return tx.execute(text("SELECT version_num FROM bellpull_version")).scalars().all()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(start, range(4))) == [[migrations.HEAD]] * 4


def test_a_database_from_a_newer_release_is_refused(world):
    with world.database.write() as tx:
        tx.execute(text("UPDATE bellpull_version SET version_num = '9999'"))
    with pytest.raises(Invalid, match="newer bellpull"):
        migrations.migrate(world.database)


def test_a_locked_database_refuses_and_then_recovers(database_url):
    with closing(Database(database_url)) as other, closing(Database(database_url, lock_seconds=0.05)) as database:
        with other.write(), pytest.raises(Unavailable, match="lock"), database.write():
            pass
        with database.write() as tx:
            assert tx.execute(text("SELECT 1")).scalar() == 1


def test_hints_are_given_only_after_a_commit(database_url):
    with closing(Database(database_url)) as database:
        woken = []
        database.listen(woken.append)
        with pytest.raises(ZeroDivisionError), database.write() as tx:
            tx.hint("work")
            raise ZeroDivisionError
        with database.write() as tx:
            tx.hint("work")
            assert woken == []
        assert woken == [{"work"}]


def test_sqlite_syncs_each_commit(tmp_path):
    with closing(Database(f"sqlite:///{tmp_path / 'a.db'}")) as database, database.write() as tx:
        assert [tx.execute(text(f"PRAGMA {name}")).scalar() for name in ("journal_mode", "synchronous")] == ["wal", 2]


def test_a_full_database_refuses_the_call_and_keeps_what_it_accepted(tmp_path):
    world = World(f"sqlite:///{tmp_path / 'a.db'}")
    world.settings(snooze={"minutes": 60})
    first = world.notify("Fits")
    with world.database.write() as tx:
        tx.execute(text("PRAGMA max_page_count = 1"))  # SQLite rounds this up to the present size.
    error = world.refused("worker", "notify_user", text="x" * 16_000)
    assert error.code == "unavailable"
    assert "full" in error.message
    assert [notice["id"] for notice in world.call("owner", "notices")["notices"]] == [first["id"]]
    world.stage.stop()


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    path = tmp_path / "a.db"
    path.write_text("Shopping list. " * 100)
    with closing(Database(f"sqlite:///{path}")) as database, pytest.raises(Unavailable, match="not a database"):
        migrations.migrate(database)
    assert path.read_text() == "Shopping list. " * 100


def test_another_programs_database_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as other:
        other.execute("CREATE TABLE messages (body)")
    with (
        closing(Database(f"sqlite:///{tmp_path / 'a.db'}")) as database,
        pytest.raises(Invalid, match="another program"),
    ):
        migrations.migrate(database)


def test_an_unreachable_postgresql_is_named_without_its_password():
    url = f"postgresql://me:hunter2@127.0.0.1:{free_port()}/x"
    with closing(Database(url)) as database, pytest.raises(Unavailable, match="refused") as caught:
        migrations.migrate(database)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("url", ["hunter2", "mysql://me:hunter2@127.0.0.1/x", "sqlite://", "sqlite:///:memory:"])
def test_a_url_that_would_not_keep_the_data_is_refused(url):
    with pytest.raises(Invalid, match=r"server\.database") as caught:
        Database(url)
    assert "hunter2" not in str(caught.value)


def test_a_lost_postgresql_connection_is_replaced_without_refusing_a_call(postgres):
    url = postgres.new_database()
    world = World(url)
    name = url.rpartition("/")[2]
    postgres.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'")
    world.notify("Back")
    assert world.phone.texts == ["worker: Back"]
    world.stage.stop()
