"""Runs the real entry point in a fork of a process that has imported it already, which saves a second each time."""

import atexit
import functools
import gc
import importlib
import json
import os
import pkgutil
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

# What most servers import before their first message. The heavy extras stay out, since tests look for them.
_PRELOADED = (
    *(
        "bellpull.server.serving",
        "bellpull.channels.webhook",
        *(f"bellpull.channels.{name}" for name in ("ntfy.settings", "telegram.channel")),
        *(f"bellpull.bot.loops.{name}" for name in ("receiver", "sender")),
        *(f"bellpull.integrations.github.actions.{name}" for name in ("close", "comment", "label", "merge")),
        "snowballstemmer.english_stemmer",
    ),
    *("alembic.command", "alembic.config", "psycopg", "sqlite3", "httpcore2", "truststore", "anyio._backends._asyncio"),
    *("sqlalchemy.dialects.postgresql.psycopg", "sqlalchemy.dialects.sqlite", "uvicorn.protocols.http.auto"),
    "tests.support.tampering",
)
_starting = threading.Lock()


def can_fork(environ):
    """False if the interpreter itself would have started differently in this environment."""
    return sys.platform == "linux" and _read_at_start(environ) == _AT_START


def _read_at_start(environ):
    return {name: value for name, value in environ.items() if name.startswith(("PYTHON", "LANG", "LC_", "LD_"))}


_AT_START = _read_at_start(os.environ)


class Forked:
    """`bellpull ARGUMENTS` on three open files, with the methods of `Popen`. `tamper` is for `tampering.apply`."""

    def __init__(self, arguments, environ, files, tamper=None):
        self.returncode = None
        self._lock = threading.Lock()
        self._line, theirs = socket.socketpair()
        with _starting, theirs:
            socket.send_fds(_parent(), [b"."], [theirs.fileno(), *(file.fileno() for file in files)])
        order = {"arguments": list(map(os.fspath, arguments)), "folder": str(Path.cwd()), "tamper": tamper or {}}
        order["environ"] = {name: os.fspath(value) for name, value in environ.items()}
        self._line.sendall(json.dumps(order).encode() + b"\n")
        self.pid = self._number()

    def _number(self):
        return int(self._line.recv(12, socket.MSG_WAITALL))

    def poll(self):
        with self._lock:
            if self.returncode is None and select.select([self._line], [], [], 0)[0]:
                self.returncode = self._number()
                self._line.close()
        return self.returncode

    def wait(self, timeout=120):
        deadline = time.monotonic() + timeout
        while self.poll() is None:
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired("bellpull", timeout)
            time.sleep(0.003)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


@functools.cache
def _parent():
    ours, theirs = socket.socketpair()
    with theirs:
        command, root = [sys.executable, "-m", __name__], Path(__file__).parents[2]
        environ = {name: value for name, value in os.environ.items() if name not in _read_at_start(os.environ)}
        process = subprocess.Popen(command, stdin=theirs, stdout=subprocess.DEVNULL, cwd=root, env=environ | _AT_START)
    atexit.register(lambda: (ours.close(), process.wait()))
    return ours


def _fork_on_request():
    """Returns only in a fork, with its order. The parent ends when the tests do."""
    verbs = pkgutil.iter_modules(importlib.import_module("bellpull.cli").__path__, "bellpull.cli.")
    for name in (*_PRELOADED, *(verb.name for verb in verbs)):
        importlib.import_module(name)
    importlib.import_module("bellpull.when").parse("every day at 08:00", datetime.now(ZoneInfo("UTC")))  # Compiles.
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    requests = socket.socket(fileno=os.dup(0))
    while files := socket.recv_fds(requests, 1, 4)[1]:
        if os.fork() == 0:
            requests.close()
            return _fork_and_report(*files)
        for file in files:
            os.close(file)
    os._exit(0)


def _fork_and_report(line, *files):
    """Only a process's parent learns how it ended, so one stays behind to tell the test."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with open(line, "rb", closefd=False) as reader:
        order = json.loads(reader.readline())
    if pid := os.fork():
        with suppress(OSError):
            os.write(line, b"%12d" % pid)
            os.write(line, b"%12d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os._exit(0)
    for number, file in enumerate(files):
        os.dup2(file, number)
    for file in (line, *files):
        os.close(file)
    return order


def _run(order):
    os.chdir(order["folder"])
    os.environ.clear()
    os.environ.update(order["environ"])
    time.tzset()
    sys.argv = ["bellpull", *order["arguments"]]
    sys.stdin = open(0, encoding=sys.stdin.encoding, errors=sys.stdin.errors, newline="\n", closefd=False)  # noqa: SIM115
    importlib.import_module("tests.support.tampering").apply(**order["tamper"])
    importlib.import_module("bellpull.__main__")


if __name__ == "__main__":
    _run(_fork_on_request())
