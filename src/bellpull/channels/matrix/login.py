"""Finds a homeserver's address and signs the bot in, for `bellpull init`."""

from contextlib import closing, suppress
from datetime import datetime

from pydantic import SecretStr, TypeAdapter, ValidationError

from bellpull.channels.chat.calls import CallFailed, ChatAttempt, JsonApi, text_at
from bellpull.channels.endpoint import BODY_BYTES, SecretUrl, json_object
from bellpull.channels.matrix.api import FORBIDDEN, path_of, read_error
from bellpull.core import http
from bellpull.core.errors import Invalid

DISCOVERY_SECONDS = 5


def find_homeserver(typed: str) -> str:
    """The client API's address. A server's name, as in a user id, may delegate that to another host."""
    url = (typed if "://" in typed else f"https://{typed}").rstrip("/")
    with suppress(http.HttpFailure, CallFailed):
        response = http.get(f"{url}/.well-known/matrix/client", seconds=DISCOVERY_SECONDS, max_bytes=BODY_BYTES)
        return text_at(json_object(response), "m.homeserver", "base_url").rstrip("/")
    return url


def log_in(homeserver: str, user: str, password: str, now: datetime) -> str:
    """A new access token, which no app shares and so none can cancel by signing out."""
    try:
        url: SecretStr = TypeAdapter(SecretUrl).validate_python(homeserver)
    except ValidationError:
        raise Invalid("That is not a homeserver's address.", "Write it as in https://matrix.org.") from None
    login = {
        "type": "m.login.password",
        "identifier": {"type": "m.id.user", "user": user},
        "password": password,
        "initial_device_display_name": "bellpull",
    }
    with closing(JsonApi("Matrix", url, {}, read_error)) as api:
        try:
            return text_at(api.call(ChatAttempt(now), "POST", path_of("login"), login), "access_token")
        except CallFailed as failure:
            cause = "the user name or the password is wrong" if failure.code == FORBIDDEN else failure.result.detail
            raise Invalid(f"The bot could not sign in: {cause}.", "No channel was added. Try again.") from None
