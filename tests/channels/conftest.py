import logging
import os
from contextlib import ExitStack

import pytest

from bellpull.channels.registry import build_channels
from bellpull.core.interfaces import channel as contract
from tests.support.desktop import desktop_session
from tests.support.mailpit import mailpit_server
from tests.support.telegram import telegram_stand_in
from tests.support.webhook import webhook_sink


@pytest.fixture(autouse=True)
def away_from_the_real_desktop_and_proxy(monkeypatch):
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=/nonexistent/bus")
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def build():
    """Make a channel from the keys of its table, and close it afterwards."""
    with ExitStack() as stack:

        def build(**entry):
            (channel,) = build_channels([entry], {})
            stack.callback(channel.close)
            return channel

        yield build


@pytest.fixture
def impatient(monkeypatch):
    """Short attempts, for servers that never finish answering."""
    monkeypatch.setattr(contract, "ATTEMPT_SECONDS", 0.5)


@pytest.fixture
def log(caplog):
    """The lines that a server would log at DEBUG. `caplog` also hears loggers that are cut off from the root."""
    caplog.set_level(logging.DEBUG)
    lines = []
    listener = logging.Handler()
    listener.emit = lambda record: lines.append(listener.format(record))
    logging.root.addHandler(listener)
    yield lines
    logging.root.removeHandler(listener)


@pytest.fixture
def sink():
    with webhook_sink() as sink:
        yield sink


@pytest.fixture
def telegram():
    with telegram_stand_in() as telegram:
        yield telegram


@pytest.fixture(scope="session")
def mailpit(tmp_path_factory):
    with mailpit_server(tmp_path_factory.mktemp("mailpit")) as server:
        yield server


@pytest.fixture(scope="session")
def shared_desktop(tmp_path_factory):
    with desktop_session(tmp_path_factory.mktemp("desktop")) as session:
        yield session


@pytest.fixture
def toasts(shared_desktop, monkeypatch):
    """Put the test on a desktop. Calling this lists the toasts that the test has shown."""
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", shared_desktop.address)
    earlier = len(shared_desktop.toasts())
    return lambda: shared_desktop.toasts()[earlier:]
