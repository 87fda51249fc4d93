"""A loopback HTTP server that answers each GET or HEAD as the test says."""

import threading
from contextlib import contextmanager, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.webhook import Reply, Request


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        answer = self.server.answer(Request(self.path, self.headers, b"", self.client_address[1]))
        if isinstance(answer, Reply):  # Or a client might try to use the connection again.
            answer = replace(answer, headers=answer.headers | {"Connection": "close"})
        with suppress(OSError):  # Clients give up.
            for chunk in answer.chunks():
                self.wfile.write(chunk)

    do_HEAD = do_GET

    def log_message(self, *_arguments):
        """Keep the test's output clean."""


@contextmanager
def serving(answer):
    """Yields the origin. `answer(request)` returns a `Reply` or a `Raw`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer = answer
        thread = threading.Thread(target=server.serve_forever, args=[0.01], daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
            thread.join()
