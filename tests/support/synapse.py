"""A real Synapse homeserver on loopback, and people who use it as a Matrix app would."""

import hashlib
import hmac
import json
import secrets
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import httpx2

from tests.support.programs import free_port, require, running

# Where `.ci/run` installs it.
_INSTALLED = Path(__file__).parents[2] / ".tools" / "synapse" / "bin"
_SECRET = "shared-secret"
_UNLIMITED = {"per_second": 10_000, "burst_count": 10_000}
PASSWORD = "correct horse"


class MatrixUser:
    def __init__(self, http, user, token):
        self._http, self.id, self.token = http, user, token

    def request(self, method, *path, body=None, version="v3", **query):
        address = f"/_matrix/client/{version}/" + "/".join(quote(each, safe="") for each in path)
        headers = {"Authorization": f"Bearer {self.token}"}
        return self._http.request(method, address, json=body, params=query, headers=headers)

    def call(self, *arguments, **options):
        response = self.request(*arguments, **options)
        assert response.status_code == 200, response.text
        return response.json()

    def rooms(self):
        """Those that it has joined, and those to which it is invited. Another filter avoids Synapse's cache."""
        fresh = json.dumps({"presence": {"types": [secrets.token_hex(4)]}})
        return {"join": {}, "invite": {}} | self.call("GET", "sync", filter=fresh).get("rooms", {})

    def accept_invitation(self):
        (room,) = self.rooms()["invite"]
        return self.call("POST", "join", room, body={})["room_id"]

    def send(self, room, content, kind="m.room.message"):
        return self.call("PUT", "rooms", room, "send", kind, secrets.token_hex(8), body=content)["event_id"]

    def say(self, room, text, to=None):
        relation = {"m.relates_to": {"m.in_reply_to": {"event_id": to}}} if to else {}
        return self.send(room, {"msgtype": "m.text", "body": text} | relation)

    def react(self, room, event, key):
        relation = {"rel_type": "m.annotation", "event_id": event, "key": key}
        return self.send(room, {"m.relates_to": relation}, "m.reaction")

    def events(self, room):
        return self.call("GET", "rooms", room, "messages", dir="f", limit=1000)["chunk"]

    def rung_by(self):
        """The ids of the events for which the homeserver would notify a phone."""
        return {each["event"]["event_id"] for each in self.call("GET", "notifications", limit=500)["notifications"]}


class Synapse:
    def __init__(self, url, http):
        self.url, self._http = url, http

    def limit_rate(self, user, per_second, burst):
        admin = self.new_user("admin", admin=True)
        address = f"/_synapse/admin/v1/users/{quote(user.id)}/override_ratelimit"
        limits = {"messages_per_second": per_second, "burst_count": burst}
        self._http.post(address, json=limits, headers={"Authorization": f"Bearer {admin.token}"}).raise_for_status()

    def new_user(self, name, *, admin=False):
        name, nonce = f"{name}-{secrets.token_hex(4)}", self._http.get("/_synapse/admin/v1/register").json()["nonce"]
        role = "admin" if admin else "notadmin"
        mac = hmac.new(_SECRET.encode(), f"{nonce}\0{name}\0{PASSWORD}\0{role}".encode(), hashlib.sha1)
        fields = {"nonce": nonce, "username": name, "password": PASSWORD, "admin": admin, "mac": mac.hexdigest()}
        made = self._http.post("/_synapse/admin/v1/register", json=fields).raise_for_status().json()
        return MatrixUser(self._http, made["user_id"], made["access_token"])


@contextmanager
def synapse_server(folder, **settings):
    program, port = require("synapse_homeserver", also=[_INSTALLED]), free_port()
    (folder / "signing.key").write_text(f"ed25519 a_test {'A' * 43}\n")
    listener = {"port": port, "bind_addresses": ["127.0.0.1"], "type": "http", "resources": [{"names": ["client"]}]}
    defaults = {
        "server_name": "home.test",
        "public_baseurl": f"http://127.0.0.1:{port}",
        "report_stats": False,
        "signing_key_path": "signing.key",
        "media_store_path": "media",
        "database": {"name": "sqlite3", "args": {"database": ":memory:"}},
        "listeners": [listener],
        "trusted_key_servers": [],
        "federation_domain_whitelist": [],
        "registration_shared_secret": _SECRET,
        "bcrypt_rounds": 4,
        "rc_message": _UNLIMITED,
        "rc_room_creation": _UNLIMITED,
        "rc_joins": {"local": _UNLIMITED},
        "rc_login": {"address": _UNLIMITED},
    }
    (folder / "homeserver.yaml").write_text(json.dumps(defaults | settings))
    url = f"http://127.0.0.1:{port}"
    with (
        running([program, "-c", "homeserver.yaml"], port=port, log=folder / "synapse.log", cwd=folder),
        httpx2.Client(base_url=url, trust_env=False, verify=False, timeout=60) as http,
    ):
        yield Synapse(url, http)
