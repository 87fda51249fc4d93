"""Serves a file that came with a notice or a card, in a way that cannot run as part of the page."""

from base64 import b64decode
from urllib.parse import quote

from starlette.responses import Response

from bellpull.core.interfaces.attachment import BINARY, Attachment
from bellpull.server.web.request import PageRequest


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
