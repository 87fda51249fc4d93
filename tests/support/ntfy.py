"""A real ntfy server on loopback."""

import json
import os
import subprocess
from contextlib import contextmanager

import httpx2

from tests.support.programs import free_port, require, running


class Ntfy:
    def __init__(self, url, config):
        self.url = url
        self._config = config

    def messages(self, topic, *, auth=None):
        """What a subscriber to `topic` would get, oldest first. `title` and `priority` are absent when unset."""
        answer = httpx2.get(f"{self.url}/{topic}/json?poll=1", auth=auth, trust_env=False, verify=False)
        return [json.loads(line) for line in answer.raise_for_status().content.splitlines()]

    def add_user(self, name, password):
        """Add a user who may use every topic, and return an access token of theirs. Needs `private=True`."""
        self._administer("user", "add", "--role=admin", name, password=password)
        return next(word for word in self._administer("token", "add", name).split() if word.startswith("tk_"))

    def _administer(self, subject, *arguments, password=""):
        command = [require("ntfy"), subject, "--config", self._config, *arguments]
        environment = {**os.environ, "NTFY_PASSWORD": password}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        return done.stdout + done.stderr


@contextmanager
def ntfy_server(tmp_path, *, private=False, burst=100_000, daily=0):
    """A `private` server refuses anyone without an account. `burst` is how many requests pass before a 429.

    `daily` is the daily quota of messages, if there is one.
    """
    program, port = require("ntfy"), free_port()
    settings = {"listen-http": f"127.0.0.1:{port}", "visitor-request-limit-burst": burst}
    if daily:
        settings |= {"visitor-message-daily-limit": daily}
    if private:
        settings |= {"auth-file": str(tmp_path / f"ntfy-{port}.db"), "auth-default-access": "deny-all"}
    config = tmp_path / f"ntfy-{port}.yml"
    config.write_text(json.dumps(settings))
    with running([program, "serve", "--config", config], port=port, log=tmp_path / "ntfy.log"):
        yield Ntfy(f"http://127.0.0.1:{port}", config)
