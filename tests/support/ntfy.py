"""A real ntfy server on loopback."""

import json
import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass, field
from uuid import uuid4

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

    def publish(self, topic, text, *, auth=None):
        """As someone typing in the app."""
        httpx2.post(f"{self.url}/{topic}", content=text, auth=auth, trust_env=False, verify=False).raise_for_status()

    def allow(self, user, topic, access):
        self._administer("access", user, topic, access)

    def add_user(self, name, password, role="admin"):
        """Add a user and return an access token of theirs. An admin may use every topic. Needs `private=True`."""
        self._administer("user", "add", f"--role={role}", name, password=password)
        return next(word for word in self._administer("token", "add", name).split() if word.startswith("tk_"))

    def _administer(self, subject, *arguments, password=""):
        command = [require("ntfy"), subject, "--config", self._config, *arguments]
        environment = {**os.environ, "NTFY_PASSWORD": password}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        return done.stdout + done.stderr


@dataclass
class Notification:
    title: str = ""
    message: str = ""
    priority: int = 3
    actions: list = field(default_factory=list)
    cleared: bool = False

    @property
    def labels(self):
        return [action["label"] for action in self.actions]

    @property
    def code(self):
        return self.message.rpartition("To reply, start with ")[2]


class Phone:
    """Plays the ntfy app: a message replaces the one with its sequence id, and a tap carries no login."""

    def __init__(self, server, topic=None, *, auth=None):
        self.server, self.topic, self.auth = server, topic or uuid4().hex, auth
        self.entry = {"type": "ntfy", "url": f"{server.url}/{self.topic}", "receive": True}
        self._shown = {}

    @property
    def shown(self):
        """bellpull's messages. Looking brings the ones that were returned before up to date too."""
        for event in self.server.messages(self.topic, auth=self.auth):
            if "sequence_id" in event:
                shown = self._shown.setdefault(event["sequence_id"], Notification())
                if event["event"] == "message":
                    vars(shown).update(vars(Notification(**{key: event[key] for key in vars(shown).keys() & event})))
                shown.cleared = event["event"] == "message_clear"
        return list(self._shown.values())

    @property
    def last(self):
        return self.shown[-1]

    def tap(self, notification, label):
        """Returns the button, which `press` can send again."""
        (action,) = (each for each in notification.actions if each["label"] == label)
        self.press(action)
        return action

    def press(self, action):
        httpx2.post(action["url"], content=action["body"], trust_env=False, verify=False).raise_for_status()

    def type(self, text):
        self.server.publish(self.topic, text, auth=self.auth)


@contextmanager
def ntfy_server(tmp_path, *, private=False, burst=100_000, daily=0, port=None, cache=None, files=False):
    """A `private` server refuses anyone without an account. `burst` is how many requests pass before a 429.

    `daily` is the daily quota of messages, if there is one. With a `cache` file, messages outlast the server.
    """
    program, port = require("ntfy"), port or free_port()
    settings = {"listen-http": f"127.0.0.1:{port}", "visitor-request-limit-burst": burst}
    if cache:
        settings |= {"cache-file": str(cache)}
    if files:
        settings |= {"base-url": f"http://127.0.0.1:{port}", "attachment-cache-dir": str(tmp_path / "files")}
    if daily:
        settings |= {"visitor-message-daily-limit": daily}
    if private:
        settings |= {"auth-file": str(tmp_path / f"ntfy-{port}.db"), "auth-default-access": "deny-all"}
    config = tmp_path / f"ntfy-{port}.yml"
    config.write_text(json.dumps(settings))
    with running([program, "serve", "--config", config], port=port, log=tmp_path / "ntfy.log"):
        yield Ntfy(f"http://127.0.0.1:{port}", config)
