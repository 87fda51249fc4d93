"""A real PostgreSQL cluster of the tests' own."""

import itertools
import os
import signal
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg

from tests.support.programs import free_port, require, running, wait_for


class Cluster:
    def __init__(self, port, run):
        self.port = port
        self._run = run
        self._running, self._process = ExitStack(), None
        self._numbers = itertools.count()

    def start(self):
        self._process = self._running.enter_context(self._run())
        wait_for(self.ready, what="PostgreSQL")

    def stop(self, how=signal.SIGINT):
        """SIGINT does not wait for open sessions. SIGQUIT is a crash, from which the next start recovers."""
        if self._process:
            self._process.send_signal(how)
            self._process.wait()
        self._running.close()

    def url(self, name):
        return f"postgresql://bellpull@127.0.0.1:{self.port}/{name}"

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def new_database(self, template="template1"):
        name = f"test_{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def ready(self):
        try:
            self.execute("SELECT 1")
        except psycopg.OperationalError:
            return False
        return True


@contextmanager
def postgres_cluster():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb, server = require("initdb", also=debian), require("postgres", also=debian)
    # PostgreSQL refuses to run as root.
    account = {"user": "nobody", "cwd": "/"} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        folder.chmod(0o777)
        data = ["-D", str(folder / "data")]
        options = ["--username=bellpull", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
        subprocess.run([initdb, *data, *options], check=True, capture_output=True, **account)
        command = [
            server,
            *data,
            "-h",
            "127.0.0.1",
            "-p",
            str(port),
            "-k",
            "",
            "-c",
            "fsync=off",
            "-c",
            "autovacuum=off",
        ]
        cluster = Cluster(port, lambda: running(command, port=port, log=folder / "log", **account))
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.stop()
