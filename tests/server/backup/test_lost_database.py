"""A home knows that it had data, and a backup knows which database it is of."""

import gzip
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import make_url, text

from bellpull.core import status_files
from bellpull.core.callers import Caller, Role
from bellpull.core.config.loading import Config
from bellpull.core.db.database import Database
from bellpull.core.db.migrations import VERSION_TABLE
from bellpull.core.db.tables import metadata
from bellpull.core.errors import Conflict, Unavailable
from bellpull.core.home import Home
from bellpull.server import storage
from bellpull.server.app import open_gateway
from bellpull.server.backup import backup_file, backups
from bellpull.server.backup.revoked_list import RevokedList
from tests.bot.conftest import chat, make_chat, telegram  # noqa: F401
from tests.server.backup.conftest import NOON, RELEASES, load_release


def call(home, url, operation, **arguments):
    with open_gateway(home, Config(server={"database": url})) as gateway:
        return gateway.catalogue.call(Caller(Role.OWNER, "owner", "test"), operation, arguments)


def tokens(home, url):
    return [token["name"] for token in call(home, url, "list_tokens")["tokens"]]


def lose(url, how):
    if how == "deleted" and url.startswith("sqlite"):
        Path(make_url(url).database).unlink()
        return
    with closing(Database(url)) as database, database.write() as tx:
        if how == "deleted":
            tx.execute(text("DROP SCHEMA public CASCADE"))
            tx.execute(text("CREATE SCHEMA public"))
            return
        for table in reversed(metadata.sorted_tables):
            tx.execute(table.delete())
        if how == "emptied with its format":
            tx.execute(text(f"DELETE FROM {VERSION_TABLE}"))


LOSSES = pytest.mark.parametrize("how", ["deleted", "emptied", "emptied with its format"])


@LOSSES
def test_a_lost_database_is_refused_until_it_is_restored(keeper, database_url, how):
    call(keeper.home, database_url, "create_token", name="ci")
    keeper.save(database_url)
    good = keeper.file.read_bytes()
    lose(database_url, how)
    for _ in range(2):
        with pytest.raises(Conflict, match=r"had data.*bellpull restore FILE.*init --accept-database"):
            tokens(keeper.home, database_url)
    with pytest.raises(Conflict, match="had data"):
        keeper.save(database_url)
    assert keeper.file.read_bytes() == good
    keeper.restore(database_url)
    assert tokens(keeper.home, database_url) == ["ci"]
    keeper.save(database_url)


@LOSSES
def test_a_fresh_start_does_not_replace_the_old_backup(keeper, database_url, how):
    call(keeper.home, database_url, "create_token", name="ci")
    keeper.save(database_url)
    good = keeper.file.read_bytes()
    lose(database_url, how)
    storage.accept_database(keeper.home, database_url)
    assert tokens(keeper.home, database_url) == []
    with pytest.raises(Conflict, match="backup of another database"):
        keeper.save(database_url)
    assert keeper.file.read_bytes() == good


def test_a_database_that_another_home_filled_again_is_refused(keeper, database_url, tmp_path):
    tokens(keeper.home, database_url)
    lose(database_url, "emptied")
    call(Home(tmp_path / "other"), database_url, "create_token", name="theirs")
    with pytest.raises(Conflict, match="holds other data"):
        tokens(keeper.home, database_url)
    storage.accept_database(keeper.home, database_url)
    assert tokens(keeper.home, database_url) == ["theirs"]


def test_moving_to_postgresql_is_explained_and_works(keeper, postgres_url):
    call(keeper.home, None, "create_token", name="ci")
    with pytest.raises(Conflict, match=r"data is in bellpull\.db.*--moving"):
        tokens(keeper.home, postgres_url)
    keeper.save(f"sqlite:///{keeper.home.database}")
    keeper.restore(postgres_url, moving=True)
    assert tokens(keeper.home, postgres_url) == ["ci"]
    keeper.save(postgres_url)


def test_a_home_may_be_pointed_at_another_database_that_holds_data(keeper, sqlite_url, tmp_path, caplog):
    tokens(keeper.home, None)
    call(Home(tmp_path / "other"), sqlite_url, "create_token", name="theirs")
    assert tokens(keeper.home, sqlite_url) == ["theirs"]
    assert "used the database bellpull.db" in caplog.text


def test_a_home_that_was_moved_opens_and_is_still_guarded(keeper, tmp_path):
    call(keeper.home, None, "create_token", name="ci")
    moved = Home(keeper.home.path.rename(tmp_path / "moved"))
    assert tokens(moved, None) == ["ci"]
    moved.database.write_bytes(b"")
    with pytest.raises(Conflict, match="missing or empty"):
        tokens(moved, None)
    moved.database.write_bytes(bytes(8192))
    with pytest.raises(Unavailable, match="bellpull restore"):
        tokens(moved, None)


def test_a_home_of_the_first_release_is_guarded_by_what_its_server_left(keeper):
    status_files.destinations_path(keeper.home.path).parent.mkdir(parents=True)
    status_files.destinations_path(keeper.home.path).write_text("{}")
    with pytest.raises(Conflict, match="had data"):
        tokens(keeper.home, None)
    load_release(RELEASES[0], f"sqlite:///{keeper.home.database}")
    assert tokens(keeper.home, None) == ["ci"]


def test_a_backup_of_the_first_release_is_replaced_only_by_its_own_database(keeper, sqlite_url, tmp_path):
    keeper.file.write_bytes(gzip.compress(RELEASES[0].read_bytes()))
    other = Home(tmp_path / "other")
    tokens(other, sqlite_url)
    with pytest.raises(Conflict, match="backup of another database"):
        backups.back_up(other, sqlite_url, keeper.file, NOON)
    load_release(RELEASES[0], own := f"sqlite:///{tmp_path / 'own.db'}")
    tokens(keeper.home, own)
    keeper.save(own)
    with backup_file.opened(keeper.file) as saved:
        assert saved.header.made_at == NOON


def test_a_revoked_token_stays_revoked_however_the_database_comes_back(keeper, tmp_path):
    home, url = keeper.home, f"sqlite:///{keeper.home.database}"
    for name in ("kept", "revoked"):
        call(home, url, "create_token", name=name)
    keeper.save(url)
    shutil.copy(home.database, tmp_path / "copy.db")
    call(home, url, "revoke_token", name="revoked")
    shutil.copy(tmp_path / "copy.db", home.database)
    assert tokens(home, url) == ["kept"]
    home.database.unlink()
    report = keeper.restore(url)
    assert "stay away: revoked." in report
    call(home, url, "create_token", name="revoked")
    assert tokens(home, url) == ["kept", "revoked"]


def test_an_unpaired_chat_stays_unpaired_and_can_be_paired_anew(keeper, database_url, chat):  # noqa: F811
    world = chat.world
    keeper.home.create()
    keeper.save(database_url, world.now)
    revoked_list = RevokedList(keeper.home, world.database)
    world.call("owner", "unpair_telegram", chat_id=chat.telegram.chat_id)
    revoked_list.step(world.now)
    world.stage.stop()
    keeper.restore(database_url, world.now, replace=True, moving=True)
    world.restart()
    assert chat.bot()["chats"] == []
    world.wait(minutes=1)
    chat.pair()
    RevokedList(keeper.home, world.database)
    assert len(chat.bot()["chats"]) == 1


def test_the_server_and_the_commands_refuse_and_name_the_way_out(served, tmp_path):
    file = str(tmp_path / "saved")
    served.output("backup", file)
    served.kill()
    served.home.database.unlink()
    for command in (["serve", "--port", "0"], ["backup", file], ["token", "list"], ["init", "--channel", "none"]):
        done = served.run(*command)
        assert done.returncode == 1
        assert "`bellpull init --accept-database`" in done.stderr
    assert not served.home.database.exists()
    assert "starts afresh" in served.output("init", "--accept-database")
    served.start()
    done = served.run("backup", file)
    assert "another database" in done.stderr


def ask(home, url):
    return call(home, url, "ask_user", question="Deploy?")["id"]


def test_a_database_that_went_back_gives_no_decision_a_used_id(keeper, database_url):
    before = [ask(keeper.home, database_url)]
    keeper.save(database_url)
    before.append(ask(keeper.home, database_url))
    lose(database_url, "deleted")
    keeper.restore(database_url, moving=True)
    after = ask(keeper.home, database_url)
    assert before == ["d1", "d2"]
    assert after == "d1003"


def test_ids_carry_on_after_a_true_move(keeper, database_url):
    ask(keeper.home, database_url)
    keeper.save(database_url)
    keeper.restore(database_url, replace=True, moving=True)
    after = ask(keeper.home, database_url)
    assert after == "d2"
