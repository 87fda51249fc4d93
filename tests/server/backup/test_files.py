import gzip
import os
import sqlite3
import stat
from contextlib import closing

import pytest
from sqlalchemy import make_url, text

from bellpull.core.db.database import Database
from bellpull.core.db.migrations import HEAD, format_of, migrate
from bellpull.core.db.tables import metadata
from bellpull.core.errors import Conflict, Invalid, Unavailable
from bellpull.server.backup import backup_file, rows
from tests.server.backup.conftest import RELEASES
from tests.support.world import World

sqlite_only = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def content(url):
    with closing(Database(url)) as database, database.read() as tx:
        return {name: sorted(map(repr, tx.execute(table.select()))) for name, table in metadata.tables.items()}


def notices(url):
    with closing(Database(url)) as database, database.read() as tx:
        return tx.execute(text("SELECT text FROM notices WHERE source = 'worker' ORDER BY seq")).scalars().all()


def test_a_backup_covers_every_declared_table():
    assert {table.name for table in rows.layouts(HEAD)} == set(metadata.tables)


def test_moving_to_postgresql_and_back_changes_nothing(keeper, sqlite_url, postgres_url, tmp_path):
    keeper.restore(sqlite_url, file=RELEASES[-1], moving=True)
    original, back = content(sqlite_url), f"sqlite:///{tmp_path / 'back.db'}"
    assert original["recordings"]
    assert original["attachments"]
    for number, (source, target) in enumerate([(sqlite_url, postgres_url), (postgres_url, back)]):
        keeper.save(source)
        report = keeper.restore(target, moving=True)
        assert report == ""
        assert content(target) == original
        with closing(World(target, zone=None)) as world:
            assert world.call("owner", "recall", query="oolong", rest=False)["memories"][0]["id"] == "m1"
            made = world.call("owner", "remember", text="Soon gone", rest=False)
            assert made["id"] == f"m{5 + number}"
            world.call("owner", "forget", id=made["id"], rest=False)
        original = content(target)
        original["leases"] = []


def test_a_backup_is_of_one_moment_and_holds_up_no_writer(world, database_url, keeper, monkeypatch):
    world.notify("Before")
    read = rows.read

    def read_amid_writes(tx, table):
        if table.name in ("notices", "events"):
            world.notify(f"While {table.name} are read")
        return read(tx, table)

    with monkeypatch.context() as patch:
        patch.setattr(rows, "read", read_amid_writes)
        keeper.save(database_url)
    assert len(notices(database_url)) == 3
    keeper.go_back(world, database_url)
    assert notices(database_url) == ["Before"]
    assert os.name != "posix" or stat.S_IMODE(keeper.file.stat().st_mode) == 0o600


def test_an_older_format_is_backed_up_as_it_is_and_migrated_on_restoring(keeper, sqlite_url, tmp_path):
    old = f"sqlite:///{tmp_path / 'old.db'}"
    with closing(Database(old)) as database:
        migrate(database, "0001")
        with database.write() as tx:
            tx.execute(text("INSERT INTO tokens (name, role, digest, created_at) VALUES ('ci', 'worker', 'x', 0)"))
        saved = keeper.save(old)
        assert saved == 1
        with database.read() as tx:
            assert format_of(tx) == "0001"
    keeper.restore(sqlite_url)
    with closing(World(sqlite_url)) as world:
        assert [token["name"] for token in world.call("owner", "list_tokens")["tokens"]] == ["ci"]


def repacked(change):
    return lambda packed: gzip.compress(change(gzip.decompress(packed)))


@sqlite_only
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda packed: packed[:-3], "cut short"),
        (lambda packed: packed[: len(packed) // 2], "cut short"),
        (lambda packed: packed[:-8] + bytes(8), "damaged"),
        (lambda packed: b"", "not a bellpull backup"),
        (lambda packed: b"SQLite format 3\0" + packed, "not a bellpull backup"),
        (repacked(lambda plain: b"other" * 10_000), "not a bellpull backup"),
        (repacked(lambda plain: plain[: plain.rindex(b'{"table"')]), "cut short"),
        (repacked(lambda plain: plain.replace(b'{"rows":1}', b'{"rows":2}')), "damaged"),
        (repacked(lambda plain: plain.replace(b'"Kept"', b"null")), "damaged"),
        (repacked(lambda plain: plain.replace(f'"{HEAD}"'.encode(), b'"9999"', 1)), "newer bellpull"),
    ],
)
def test_a_bad_file_is_refused_and_nothing_changes(world, database_url, keeper, spoil, cause):
    world.notify("Kept")
    keeper.save(database_url)
    keeper.file.write_bytes(spoil(keeper.file.read_bytes()))
    keeper.home.create()
    before, files = content(database_url), set(keeper.home.path.iterdir())
    with pytest.raises(Invalid, match=cause):
        keeper.restore(database_url, replace=True)
    assert content(database_url) == before
    assert set(keeper.home.path.iterdir()) == files


def test_data_is_replaced_only_when_asked_and_a_copy_is_kept(world, database_url, keeper):
    keeper.save(database_url)
    world.notify("Later")
    world.stage.stop()
    with pytest.raises(Conflict, match="--replace"):
        keeper.restore(database_url)
    assert notices(database_url) == ["Later"]
    said = keeper.restore(database_url, replace=True)
    (copy,) = keeper.home.path.glob("replaced-*")
    assert notices(database_url) == []
    assert str(copy) in said
    keeper.restore(database_url, file=copy, replace=True)
    assert notices(database_url) == ["Later"]


def test_a_restore_that_fails_half_way_changes_nothing(world, database_url, keeper, monkeypatch):
    def fail(*_):
        raise Unavailable("The disk is full.", "Make room.")

    keeper.save(database_url)
    world.notify("Later")
    world.stage.stop()
    before = content(database_url)
    monkeypatch.setattr("bellpull.server.backup.gap.make_safe", fail)
    with pytest.raises(Unavailable):
        keeper.restore(database_url, replace=True)
    assert content(database_url) == before


@sqlite_only
@pytest.mark.parametrize("start", [0, 40_000])
def test_a_damaged_database_is_set_aside(world, database_url, keeper, start):
    world.notify("Kept")
    keeper.save(database_url)
    world.stage.stop()
    with open(make_url(database_url).database, "r+b") as file:  # noqa: PTH123
        file.seek(start)
        file.write(b"\xff" * 20_000)
    with pytest.raises(Conflict, match="damaged"):
        keeper.restore(database_url)
    report = keeper.restore(database_url, replace=True)
    assert ".db." in report
    assert notices(database_url) == ["Kept"]


def test_restoring_is_refused_while_another_machine_uses_postgresql(postgres_url, keeper):
    with closing(World(postgres_url)), pytest.raises(Conflict, match="connected"):
        keeper.restore(postgres_url, file=RELEASES[-1], replace=True)


def test_a_backup_replaces_only_a_backup_and_only_once_it_is_whole(keeper, sqlite_url, monkeypatch):
    keeper.file.write_text("A thesis")
    with pytest.raises(Conflict, match="not a bellpull backup"):
        keeper.save(sqlite_url)
    keeper.file.unlink()
    keeper.save(sqlite_url)
    keeper.save(sqlite_url)
    good, whole = keeper.file.read_bytes(), backup_file.lines
    monkeypatch.setattr(backup_file, "lines", lambda tx, header: list(whole(tx, header))[:-1])
    with pytest.raises(Invalid, match="cut short"):
        keeper.save(sqlite_url)
    assert keeper.file.read_bytes() == good
    assert list(keeper.file.parent.glob(".*")) == []


def test_the_commands_with_a_running_server_and_with_a_newer_database(served, tmp_path):
    file = str(tmp_path / "saved")
    assert served.json("backup", file)["rows"] > 0
    done = served.run("restore", file, "--replace")
    assert "bellpull is running" in done.stderr
    served.kill()
    done = served.run("restore", file, "--replace", "--moving")
    assert "made while bellpull ran" in done.stderr
    said = served.output("restore", file, "--replace")
    assert "restored from a backup" in said
    assert "`bellpull token revoke NAME`" in said
    with closing(sqlite3.connect(served.home.database)) as connection, connection:
        connection.execute("UPDATE bellpull_version SET version_num = '9999'")
    for command in (["backup", file], ["restore", file, "--replace"], ["serve", "--port", "0"]):
        done = served.run(*command)
        assert done.returncode == 1
        assert "from a newer bellpull" in done.stderr
