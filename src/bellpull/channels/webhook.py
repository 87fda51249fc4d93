"""Posts messages as JSON to a URL, following the Standard Webhooks specification."""

import re
from collections.abc import Sequence
from datetime import datetime

import httpx2
from pydantic import Field, SecretStr, field_validator
from standardwebhooks.webhooks import Webhook

from bellpull.channels.endpoint import Endpoint, SecretUrl, encode_json, unconfirmed
from bellpull.channels.settings import ChannelSettings
from bellpull.core import limits
from bellpull.core.interfaces.attachment import FileSupport
from bellpull.core.interfaces.channel import SENT, Channel, Message, SendResult, attempt_deadline

# Base64 of 24 bytes or more. The library would skip stray characters, and so sign with a key that nobody meant.
_SECRET = re.compile(r"(whsec_)?([A-Za-z0-9+/]{4}){8,}([A-Za-z0-9+/]{2}(==)?|[A-Za-z0-9+/]{3}=?)?")


class WebhookSettings(ChannelSettings):
    url: SecretUrl = Field(description="Where each message is posted. It may hold a user and password.")
    secret: SecretStr | None = Field(default=None, description="Signs each request: `whsec_` and a base64 key.")

    @field_validator("secret")
    @classmethod
    def _check_secret(cls, secret: SecretStr | None) -> SecretStr | None:
        if secret is not None and not _SECRET.fullmatch(secret.get_secret_value()):
            raise ValueError("it must be `whsec_` and 24 bytes or more in base64 (`openssl rand -base64 32`)")
        return secret

    def build(self, name: str) -> "WebhookChannel":
        return WebhookChannel(name, self)


class WebhookChannel(Channel[Message]):
    for_programs = True
    files = FileSupport(limits.ATTACHMENT_BYTES, embedded=limits.ATTACHMENTS)

    def __init__(self, name: str, settings: WebhookSettings) -> None:
        super().__init__(name)
        self._url = httpx2.URL(settings.url.get_secret_value())
        self._endpoint = Endpoint(self._url)
        self._signer = Webhook(settings.secret.get_secret_value()) if settings.secret else None

    def split(self, message: Message) -> Sequence[Message]:
        return (message,)

    def send(self, part: Message, *, repeat: bool, now: datetime) -> SendResult:
        body = encode_json(part.to_json(repeat=repeat))
        headers = {"webhook-id": part.id, "webhook-timestamp": str(int(now.timestamp()))}
        if self._signer:
            headers["webhook-signature"] = self._signer.sign(part.id, now, body)
        response = self._endpoint.post(self._url, body, headers=headers, deadline=attempt_deadline())
        if isinstance(response, SendResult):
            return response
        return SENT if response.succeeded else unconfirmed(response, "the webhook", now)

    def close(self) -> None:
        self._endpoint.close()
