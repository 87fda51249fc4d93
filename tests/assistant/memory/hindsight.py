"""A stand-in for Hindsight on loopback. It takes only the two requests that bellpull makes, exactly."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from hindsight_client_api.models import RetainRequest

KEY = "hs-secret"
BANK = "/v1/default/banks/home"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._answer(lambda: self._retain(body), body)

    def do_DELETE(self):
        self._answer(self._delete, None)

    def _retain(self, body):
        (item,) = RetainRequest.from_dict(body).to_dict()["items"]
        if self.path != f"{BANK}/memories" or body["async"] or item["update_mode"] != "replace":
            return 422, {"detail": "not expected"}
        self.server.documents[item["document_id"]] = item
        return 200, {"success": True, "bank_id": "home", "items_count": 1, "async": False}

    def _delete(self):
        name = self.path.removeprefix(f"{BANK}/documents/")
        if self.server.documents.pop(name, None) is None:
            return 404, {"detail": "Document not found"}
        return 200, {"success": True, "message": "Deleted", "document_id": name, "memory_units_deleted": 1}

    def _answer(self, act, body):
        self.server.requests.append(self.command)
        allowed = self.headers["Authorization"] == f"Bearer {KEY}"
        status, reply = self.server.hook(act, body) if allowed else (401, {"detail": "Invalid API key"})
        if status is None:
            return
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if isinstance(reply, bytes) else "application/json")
        self.send_header("Content-Length", len(data))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class StandIn(HTTPServer):
    """`hook(act, body)` gives the status and reply, or a status of None to hang up. `act()` does what was asked."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.documents, self.requests = {}, []
        self.recover()

    def recover(self):
        self.hook = lambda act, body: act()

    @property
    def texts(self):
        return sorted(item["content"] for item in self.documents.values())


@contextmanager
def hindsight_server():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
