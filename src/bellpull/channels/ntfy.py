"""Publishes messages to an ntfy topic. On an open server the topic's name is the only secret."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Self

import httpx2
from pydantic import Field, SecretStr, field_validator, model_validator

from bellpull.channels.endpoint import Endpoint, SecretUrl, encode_json, json_object, quoted_path, unconfirmed
from bellpull.channels.pages import PageLimits, TextPage
from bellpull.channels.settings import ChannelSettings
from bellpull.core.http import basic_authorization
from bellpull.core.interfaces.channel import SENT, Channel, Message, SendResult, SendStatus, attempt_deadline

_TOPIC = re.compile(r"[-_A-Za-z0-9]{1,64}")
_TOPIC_RULE = "1 to 64 letters, digits, `-` or `_`"
# ntfy's codes for a topic that it will never take.
_BAD_TOPIC = (40009, 40010)
_QUOTA_USED_UP = 42908
# The server's midnight may come later than ours, and a try just before it must not cost another day.
_RESET_MARGIN = timedelta(minutes=1)
_LATE_RESET = timedelta(minutes=15)
_SILENT, _NORMAL, _URGENT = 2, 3, 5


def _json_bytes(character: str) -> int:
    return len(encode_json({"": character})) - len('{"":""}')


# The Android app cuts a pushed message at about 1,650 bytes. The push is JSON, so escapes count.
_LIMITS = PageLimits(title_limit=1000, body_limit=1500, cost=_json_bytes)


class NtfySettings(ChannelSettings):
    url: SecretUrl = Field(description="The topic's full URL; or the server's, when `topic` is given.")
    topic: SecretStr | None = Field(default=None, description="The topic, when `url` is only the server.")
    token: SecretStr | None = Field(default=None, description="An access token, for a server that needs one.")
    user: SecretStr | None = Field(default=None, description="A user name, with `password`, in place of `token`.")
    password: SecretStr | None = Field(default=None, description="That user's password.")

    @field_validator("topic")
    @classmethod
    def _check_topic(cls, topic: SecretStr | None) -> SecretStr | None:
        if topic is not None and not _TOPIC.fullmatch(topic.get_secret_value()):
            raise ValueError(f"Input should be {_TOPIC_RULE}")
        return topic

    @field_validator("token")
    @classmethod
    def _check_token(cls, token: SecretStr | None) -> SecretStr | None:
        if token is not None and not re.fullmatch(r"[!-~]+", token.get_secret_value()):
            raise ValueError("Input should be an access token such as `tk_…`, with no spaces")
        return token

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if not _TOPIC.fullmatch(self.locate()[1]):
            raise ValueError(f"`url` should end in the topic ({_TOPIC_RULE}), unless `topic` is given")
        if (self.user is None) != (self.password is None):
            raise ValueError("`user` and `password` go together")
        if self.token is not None and self.user is not None:
            raise ValueError("Give `token`, or `user` and `password`, but not both")
        return self

    def locate(self) -> tuple[httpx2.URL, str]:
        """The server's root, which is where JSON is published, and the topic."""
        url = httpx2.URL(self.url.get_secret_value())
        path = quoted_path(url)
        root, _, topic = path.rpartition("/")
        if self.topic is not None and topic != self.topic.get_secret_value():
            root, topic = path, self.topic.get_secret_value()
        return url.copy_with(path=f"{root}/"), topic

    def auth_headers(self) -> dict[str, str]:
        if self.user is not None and self.password is not None:
            return {
                "Authorization": basic_authorization(self.user.get_secret_value(), self.password.get_secret_value())
            }
        return {"Authorization": f"Bearer {self.token.get_secret_value()}"} if self.token else {}

    def build(self, name: str) -> "NtfyChannel":
        return NtfyChannel(name, self)


class NtfyChannel(Channel[TextPage]):
    """Sends plain text. With ntfy's own Markdown turned on, its apps would fetch any image that an agent names."""

    def __init__(self, name: str, settings: NtfySettings) -> None:
        super().__init__(name)
        self._root, self._topic = settings.locate()
        self._headers = settings.auth_headers()
        self._endpoint = Endpoint(self._root)

    def split(self, message: Message) -> Sequence[TextPage]:
        return _LIMITS.paginate(message)

    def send(self, part: TextPage, *, repeat: bool, now: datetime) -> SendResult:
        publication = {
            "topic": self._topic,
            "title": part.title,
            "message": _LIMITS.body(part, repeat=repeat),
            "priority": _SILENT if part.silent else _URGENT if part.urgent else _NORMAL,
        }
        response = self._endpoint.post(
            self._root, encode_json(publication), deadline=attempt_deadline(), headers=self._headers
        )
        if isinstance(response, SendResult):
            return response
        reply = json_object(response)
        if response.succeeded and "id" in reply:
            return SENT
        if reply.get("code") in _BAD_TOPIC:
            return SendResult(SendStatus.GONE, "the server does not allow the topic's name")
        if reply.get("code") == _QUOTA_USED_UP:
            return SendResult(
                SendStatus.RATE_LIMITED, "the daily quota is used up until midnight UTC", _until_reset(now)
            )
        return unconfirmed(response, "ntfy", now)

    def close(self) -> None:
        self._endpoint.close()


def _until_reset(now: datetime) -> timedelta:
    midnight = now.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    if now < midnight + _LATE_RESET:
        return midnight + _LATE_RESET - now
    return midnight + timedelta(days=1) + _RESET_MARGIN - now
