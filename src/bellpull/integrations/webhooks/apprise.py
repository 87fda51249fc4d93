"""Apprise's `json://`."""

from collections.abc import Sequence

from pydantic import Base64Bytes

from bellpull.integrations.webhooks.format import (
    InboundBody,
    InboundFormat,
    InboundNotice,
    InboundRequest,
    Items,
    read_fields,
)

# A type says what happened, and not how urgent it is.
_KINDS = {"success": "done", "warning": "warning", "failure": "failed"}


class AppriseFile(InboundBody):
    filename: str = ""
    base64: Base64Bytes


class ApprisePost(InboundBody):
    message: str = ""
    title: str = ""
    type: str = ""
    attachments: Items[AppriseFile] = ()


class AppriseFormat(InboundFormat):
    pattern = r"/in/apprise/?"

    def translate(self, request: InboundRequest) -> Sequence[InboundNotice]:
        sent = read_fields(ApprisePost, request.json())
        files = [(each.filename, each.base64) for each in sent.attachments]
        text = sent.message or ", ".join(name or "A file" for name, _ in files)
        return [InboundNotice(text, sent.title, kind=_KINDS.get(sent.type, "info"), files=files)]
