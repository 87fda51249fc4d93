"""The real command and the real server process, in a home of their own."""

import json
import os
import select
import subprocess
import sys
from contextlib import AbstractContextManager, suppress
from tempfile import TemporaryFile

import tomlkit

from bellpull.client import Client
from bellpull.core.home import Home
from tests.support.launcher import Forked, can_fork
from tests.support.programs import wait_for

COMMAND = [sys.executable, "-m", "bellpull"]


class Installation(AbstractContextManager):
    """Its processes are forks, unless `plain` is set. `tamper` holds a server's arguments for `tampering.apply`."""

    def __init__(self, folder):
        self.plain, self.tamper = False, {}
        self.home = Home(folder / "home")
        self.log = folder / "server.log"
        self.environ = {**os.environ, "BELLPULL_HOME": str(self.home.path)}
        self.process = self.access = None

    def __exit__(self, *_exception):
        if self.process:
            self.kill()

    def configure(self, *channels, github=None, tables=None, **server):
        self.home.path.mkdir(parents=True, exist_ok=True)
        tables = (tables or {}) | ({"github": github} if github else {})
        self.home.config.write_text(tomlkit.dumps({"server": server, "channels": list(channels)} | tables))

    def start(self):
        before = self.home.read_access()[:1]
        with self.log.open("ab") as log, open(os.devnull, "rb") as nothing:  # noqa: PTH123
            self.process = self._launch(["serve", "--port", "0"], self.environ, (nothing, log, log), self.tamper)

        def announced():
            return self.home.read_access()[:1] not in ([], before)

        wait_for(lambda: self.process.poll() is not None or announced(), what="the server")
        assert announced(), self.log.read_text()
        self.access = self.home.read_access()[0]

    def _launch(self, arguments, environ, files, tamper=None):
        if tamper or (can_fork(environ) and not self.plain):
            return Forked(arguments, environ, files, tamper)
        return subprocess.Popen([*COMMAND, *arguments], env=environ, stdin=files[0], stdout=files[1], stderr=files[2])

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def url(self):
        return self.access.url

    @property
    def owner(self):
        access = self.access
        return Client(access.url, access.owner_token)

    def call(self, operation, **arguments):
        return self.owner.call(operation, arguments)

    def token(self, name, role="worker"):
        return self.call("create_token", name=name, role=role)["token"]

    def run(self, *arguments, stdin=b"", **environ):
        """Run the command. Whatever happens, it must not show a traceback."""
        with TemporaryFile() as given, TemporaryFile() as out, TemporaryFile() as errors:
            given.write(stdin.encode() if isinstance(stdin, str) else stdin)
            given.seek(0)
            process = self._launch(arguments, self.environ | environ, (given, out, errors))
            try:
                code = process.wait(timeout=60)
            finally:
                process.kill()
            out.seek(0)
            errors.seek(0)
            done = subprocess.CompletedProcess(arguments, code, out.read().decode(), errors.read().decode())
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def in_terminal(self, *arguments, typed="y\n", **environ):
        """Run the command with a terminal for its input, at which `typed` has been typed."""
        keyboard, terminal = os.openpty()
        try:
            os.write(keyboard, typed.encode())
            options = {"env": self.environ | environ, "capture_output": True, "text": True, "timeout": 60}
            return subprocess.run([*COMMAND, *arguments], stdin=terminal, check=False, **options)
        finally:
            os.close(keyboard)
            os.close(terminal)

    def converse(self, arguments, answers):
        """Run the command in a terminal, typing each answer once its prompt has appeared. `stdout` is the screen."""
        keyboard, terminal = os.openpty()
        files = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        with subprocess.Popen([*COMMAND, *arguments], env=self.environ, start_new_session=True, **files) as process:
            os.close(terminal)
            shown, waiting = "", list(answers.items())
            # Linux reports the end of a terminal's output as an error.
            with suppress(OSError), open(keyboard, "r+b", buffering=0) as screen:  # noqa: PTH123
                while select.select([screen], [], [], 60)[0] and (more := screen.read(4096)):
                    shown += more.decode()
                    if waiting and waiting[0][0] in shown:
                        screen.write(f"{waiting.pop(0)[1]}\n".encode())
        return subprocess.CompletedProcess(arguments, process.returncode, shown)

    def output(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *arguments, **options):
        return json.loads(self.output(*arguments, "--json", **options))
