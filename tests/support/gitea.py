"""A real Gitea on loopback, with one repository that our account owns."""

import base64
import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx2

from tests.support.programs import free_port, require, running

REPO = "acme/widgets"

_SETTINGS = """
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = MEMORY
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
"""


class Gitea:
    def __init__(self, api_url, ours, theirs):
        self.config = {"repos": [REPO], "api_url": api_url, "token": ours}
        self._theirs = theirs
        self._call("POST", "/user/repos", ours, {"name": REPO.partition("/")[2], "auto_init": True})

    def add_issue(self, title):
        """Open an issue as `newcomer`, and return its number."""
        return self._call("POST", f"/repos/{REPO}/issues", self._theirs, {"title": title})["number"]

    def add_comment(self, number, body):
        self._call("POST", f"/repos/{REPO}/issues/{number}/comments", self._theirs, {"body": body})

    def comments(self, number):
        """The body of every comment, whoever wrote it."""
        return [each["body"] for each in self._call("GET", f"/repos/{REPO}/issues/{number}/comments", self._theirs)]

    def add_label(self, name):
        return self._call("POST", f"/repos/{REPO}/labels", self.config["token"], {"name": name, "color": "#ededed"})[
            "id"
        ]

    def set_labels(self, number, names):
        self._call("PUT", f"/repos/{REPO}/issues/{number}/labels", self.config["token"], {"labels": names})

    def labels(self, number):
        return sorted(each["name"] for each in self._call("GET", f"/repos/{REPO}/issues/{number}/labels", self._theirs))

    def commit(self, branch, *, new=False):
        """Add a file on a branch, and return the commit's hash."""
        change = {"new_branch" if new else "branch": branch, "content": base64.b64encode(b"text").decode()}
        path = f"/repos/{REPO}/contents/{secrets.token_hex(4)}"
        return self._call("POST", path, self.config["token"], change)["commit"]["sha"]

    def add_pull_request(self, branch):
        pull = {"title": branch, "head": branch, "base": "main"}
        return self._call("POST", f"/repos/{REPO}/pulls", self.config["token"], pull)["number"]

    def pull_request(self, number):
        return self._call("GET", f"/repos/{REPO}/pulls/{number}", self._theirs)

    def lock(self, number):
        self._call("PUT", f"/repos/{REPO}/issues/{number}/lock", self.config["token"], {})

    def archive(self):
        self._call("PATCH", f"/repos/{REPO}", self.config["token"], {"archived": True})

    def _call(self, method, path, token, document=None):
        headers = {"Authorization": f"Bearer {token}"}
        response = httpx2.request(method, self.config["api_url"] + path, headers=headers, json=document, timeout=30)
        assert response.is_success, response.text
        return response.json() if response.content else None


@contextmanager
def gitea_server():
    program = Path(require("gitea"))
    require("git")
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        settings = folder / "app.ini"
        settings.write_text(_SETTINGS.format(port=port))
        options = {"cwd": folder, "env": {"PATH": os.environ["PATH"], "HOME": name, "GITEA_WORK_DIR": name}}
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            # Gitea refuses to run as root, and may be installed where only root can read it.
            program = Path(shutil.copy(program, folder))
            for path in (folder, settings, program):
                shutil.chown(path, "nobody")
            options["user"] = "nobody"
        gitea = [str(program), "--config", str(settings)]

        def add_user(login):
            person = ["--username", login, "--email", f"{login}@example.com", "--random-password"]
            command = [*gitea, "admin", "user", "create", *person, "--must-change-password=false", "--access-token"]
            done = subprocess.run(command, capture_output=True, text=True, **options)
            assert done.returncode == 0, done.stdout + done.stderr
            return next(line.split()[-1] for line in done.stdout.splitlines() if line.startswith("Access token"))

        with running([*gitea, "web"], port=port, log=folder / "server.log", **options) as process:
            yield Gitea(f"http://127.0.0.1:{port}/api/v1", add_user(REPO.partition("/")[0]), add_user("newcomer"))
            process.kill()  # Its orderly stop takes seconds, and nothing here is kept.
