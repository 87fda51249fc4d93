"""Serves a file that came with a notice or a card, in a way that cannot run as part of the page."""

import hmac
import secrets
from base64 import b64decode
from urllib.parse import quote

from starlette.responses import Response

from bellpull.core.errors import NotFound
from bellpull.core.interfaces.attachment import BINARY, Attachment
from bellpull.server.web.request import PageRequest


class FileAddresses:
    """Signs files' addresses. An image cannot send the browser's key, and an agent may know a file's id.

    A restart changes every address, and an open page gets the new ones as it refreshes.
    """

    def __init__(self) -> None:
        self._secret = secrets.token_bytes(32)

    def address(self, file_id: str) -> str:
        return f"/files/{file_id}?proof={self._proof(file_id)}"

    def check(self, file_id: str, proof: str) -> None:
        if not hmac.compare_digest(proof.encode(), self._proof(file_id).encode()):
            raise NotFound("There is no file at this address.", "Open it again from its notice or card.")

    def _proof(self, file_id: str) -> str:
        return hmac.digest(self._secret, file_id.encode(), "sha256").hex()


def read_file(request: PageRequest, file_id: str) -> Attachment:
    found = request.read("read_attachment", id=file_id)
    return Attachment(found["name"], found["media_type"], b64decode(found["content"]))


def file_response(file: Attachment) -> Response:
    """An image is shown. Anything else is only downloaded."""
    disposition = "inline" if file.is_image else "attachment"
    headers = {
        "Content-Disposition": f"{disposition}; filename*=UTF-8''{quote(file.name, '')}",
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "Cross-Origin-Resource-Policy": "same-origin",
    }
    return Response(file.content, headers=headers, media_type=file.media_type if file.is_image else BINARY)
