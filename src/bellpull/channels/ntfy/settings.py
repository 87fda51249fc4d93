"""The keys of an ntfy channel's table."""

import re
from typing import Self

import httpx2
from pydantic import Field, SecretStr, field_validator, model_validator

from bellpull.channels.endpoint import SecretUrl, quoted_path
from bellpull.channels.ntfy.address import NtfyAddress
from bellpull.channels.ntfy.channel import NtfyChannel
from bellpull.channels.settings import ChannelSettings
from bellpull.core.http import basic_authorization

_TOPIC = re.compile(r"[-_A-Za-z0-9]{1,64}")
_TOPIC_RULE = "1 to 64 letters, digits, `-` or `_`"


class NtfySettings(ChannelSettings):
    url: SecretUrl = Field(description="The topic's full URL; or the server's, when `topic` is given.")
    topic: SecretStr | None = Field(default=None, description="The topic, when `url` is only the server.")
    token: SecretStr | None = Field(default=None, description="An access token, for a server that needs one.")
    user: SecretStr | None = Field(default=None, description="A user name, with `password`, in place of `token`.")
    password: SecretStr | None = Field(default=None, description="That user's password.")
    receive: bool = Field(default=False, description="Show buttons and take answers, from whoever can read the topic.")
    public_url: SecretUrl | None = Field(
        default=None, description="The server as your phone reaches it, if not as in `url`. Buttons post to it."
    )

    @field_validator("topic")
    @classmethod
    def _check_topic(cls, topic: SecretStr | None) -> SecretStr | None:
        if topic is not None and not _TOPIC.fullmatch(topic.get_secret_value()):
            raise ValueError(f"it must be {_TOPIC_RULE}")
        return topic

    @field_validator("token")
    @classmethod
    def _check_token(cls, token: SecretStr | None) -> SecretStr | None:
        if token is not None and not re.fullmatch(r"[!-~]+", token.get_secret_value()):
            raise ValueError("it must be an access token such as `tk_…`, with no spaces")
        return token

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if not _TOPIC.fullmatch(self.address().topic):
            raise ValueError(f"`url` should end in the topic ({_TOPIC_RULE}), unless `topic` is given")
        if (self.user is None) != (self.password is None):
            raise ValueError("`user` and `password` go together")
        if self.token is not None and self.user is not None:
            raise ValueError("Give `token`, or `user` and `password`, but not both")
        return self

    def address(self) -> NtfyAddress:
        url = httpx2.URL(self.url.get_secret_value())
        path = quoted_path(url)
        root, _, topic = path.rpartition("/")
        if self.topic is not None and topic != self.topic.get_secret_value():
            root, topic = path, self.topic.get_secret_value()
        server = url.copy_with(path=f"{root}/")
        public = httpx2.URL(self.public_url.get_secret_value()) if self.public_url else server
        return NtfyAddress(server, public, topic, self._auth_headers())

    def build(self, name: str) -> NtfyChannel:
        return NtfyChannel(name, self.address(), receive=self.receive)

    def _auth_headers(self) -> dict[str, str]:
        if self.user is not None and self.password is not None:
            return {
                "Authorization": basic_authorization(self.user.get_secret_value(), self.password.get_secret_value())
            }
        return {"Authorization": f"Bearer {self.token.get_secret_value()}"} if self.token else {}
