import gc
import logging
import os
import shutil
from contextlib import closing
from functools import partial

import pytest
from sqlalchemy import create_engine

from bellpull.core.db.database import Database
from bellpull.core.db.migrations import migrate
from tests.support.discord import Discord
from tests.support.installation import Installation
from tests.support.matrix import MatrixChat
from tests.support.ntfy import ntfy_server
from tests.support.postgres import postgres_cluster
from tests.support.slack import Slack
from tests.support.synapse import synapse_server
from tests.support.webhook import webhook_sink
from tests.support.world import World


class CompiledStatements(dict):
    """Shared by every test's engine, each of which would otherwise compile the same statements again."""

    def get(self, key, default=None):
        return super().get((key[0].name, *key[1:]), default)

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


COMPILED = CompiledStatements()


def pytest_collection_finish():
    gc.freeze()  # What has been imported need not be scanned again during each test.


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Skips are forbidden. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """No test may find the developer's own installation, bot, proxy or desktop."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(
                ("BELLPULL_", "TELEGRAM_", "CALENDAR_", "DBUS_", "NOTIFY_SOCKET", "WATCHDOG_", "TMUX", "SSH_")
            ) or name.endswith(("DISPLAY", "XDG_RUNTIME_DIR", "XDG_SESSION_ID", "XDG_CURRENT_DESKTOP")):
                patch.delenv(name)
        patch.setenv("BELLPULL_HOME", str(tmp_path_factory.mktemp("unused-home")))
        patch.setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=/nonexistent/bus")
        for name in ("BELLPULL_WEATHER__API_URL", "BELLPULL_WEATHER__GEOCODING_URL", "HF_ENDPOINT"):
            patch.setenv(name, "http://127.0.0.1:9")
        sharing = partial(create_engine, execution_options={"compiled_cache": COMPILED})
        for module in ("database", "postgres"):
            patch.setattr(f"bellpull.core.db.{module}.create_engine", sharing)
        patch.setenv("BELLPULL_PRESENCE", "away")
        patch.setenv("NO_PROXY", "127.0.0.1,localhost")
        yield


@pytest.fixture(scope="session")
def postgres():
    with postgres_cluster() as cluster:
        yield cluster


def migrated(url):
    with closing(Database(url)) as opened:
        migrate(opened)


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "template.db"
    migrated(f"sqlite:///{path}")
    return path


@pytest.fixture(scope="session")
def postgres_template(postgres):
    url = postgres.new_database()
    migrated(url)
    return url.rpartition("/")[2]


@pytest.fixture
def sqlite_url(sqlite_template, tmp_path):
    return f"sqlite:///{shutil.copy(sqlite_template, tmp_path / 'test.db')}"


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """A copy of a freshly migrated database, which is quicker than migrating again."""
    if request.param == "sqlite":
        return request.getfixturevalue("sqlite_url")
    return request.getfixturevalue("postgres_url")


@pytest.fixture(params=["sqlite", "postgresql"])
def blank_url(request, tmp_path):
    """A database with no tables."""
    sqlite = request.param == "sqlite"
    return f"sqlite:///{tmp_path / 'blank.db'}" if sqlite else request.getfixturevalue("postgres").new_database()


@pytest.fixture
def postgres_url(postgres, postgres_template):
    url = postgres.new_database(postgres_template)
    yield url
    postgres.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")


@pytest.fixture
def make_world(database_url, tmp_path):
    """Builds a gateway on a virtual clock, once on each database."""
    made = []

    def make(*channels, **options):
        made.append(World(database_url, *channels, **{"folder": tmp_path} | options))
        return made[-1]

    yield make
    for world in made:
        world.close()


@pytest.fixture
def world(make_world):
    return make_world()


@pytest.fixture(scope="session")
def ntfy(tmp_path_factory):
    with ntfy_server(tmp_path_factory.mktemp("ntfy")) as server:
        yield server


@pytest.fixture
def sink():
    with webhook_sink() as sink:
        yield sink


@pytest.fixture
def installation(tmp_path):
    """An empty home, in which the real command can be run."""
    with Installation(tmp_path) as installation:
        yield installation


@pytest.fixture
def served(installation, sink):
    """The real server, sending to `sink`, at whatever time of day the tests run."""
    installation.configure({"type": "webhook", "url": sink.url})
    installation.start()
    installation.call("notification_settings", timezone="UTC", quiet_hours=None)
    return installation


@pytest.fixture(scope="session")
def synapse(tmp_path_factory):
    with synapse_server(tmp_path_factory.mktemp("synapse")) as server:
        yield server


@pytest.fixture
def matrix(synapse, caplog):
    """A new bot and a new owner, who has accepted its invitation."""

    with caplog.at_level(logging.WARNING):  # What the owner's client logs is not bellpull's.
        return MatrixChat(synapse)


@pytest.fixture
def slack():
    with Slack().serving() as service:
        yield service


@pytest.fixture
def discord():
    with Discord().serving() as service:
        yield service
