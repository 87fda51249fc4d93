"""Authenticates to GitHub, with a user's token or as an App."""

import re
import threading
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from urllib.parse import quote

import jwt
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from pydantic import AwareDatetime, BaseModel, Field, SecretStr

from bellpull.core.clock import Clock
from bellpull.core.config.github import GitHubConfig
from bellpull.core.errors import Invalid
from bellpull.integrations.github.errors import GitHubRefused
from bellpull.integrations.github.responses import GitHubResponse
from bellpull.integrations.github.transport import GitHubTransport

# GitHub takes a JWT that ends at most ten minutes ahead. Both ends leave a minute for clocks that differ.
JWT_BEFORE = timedelta(minutes=1)
JWT_AFTER = timedelta(minutes=9)
RENEW_BEFORE = timedelta(minutes=5)

# What may stand in a header. An HTTP library would quote any other token in its error.
_TOKEN_PATTERN = r"^[!-~]+$"
_KEY_HINT = "Use the whole .pem file that the App's settings page generates."


class UserToken:
    """A user's token. `AppKey` has the same three methods."""

    def __init__(self, token: str) -> None:
        if not re.fullmatch(_TOKEN_PATTERN, token):
            raise Invalid("`github.token` is blank, or holds a character that no token has.", "Copy it again.")
        self._token = token

    def token(self, repo: str) -> str:
        """The bearer token for calls about `repo`."""
        return self._token

    def discard(self, token: str) -> bool:
        """Forget a token that GitHub rejected, and say whether another can be had."""
        return False

    def account_path(self) -> str:
        """Where the API describes the account that our comments appear under."""
        return "/user"


class _App(BaseModel):
    slug: str


class _Installation(BaseModel):
    id: int


class _InstallationToken(BaseModel):
    token: str = Field(pattern=_TOKEN_PATTERN, repr=False)
    expires_at: AwareDatetime


@dataclass(frozen=True)
class _Grant:
    token: str = field(repr=False)
    renew_at: datetime


class AppKey:
    def __init__(
        self, app_id: str, key: RSAPrivateKey, installation: int | None, transport: GitHubTransport, clock: Clock
    ) -> None:
        self._app_id = app_id
        self._key = key
        self._installation = installation
        self._transport = transport
        self._clock = clock
        # Never held across a request, so that a slow one delays nobody else. Threads that race get a token each.
        self._lock = threading.Lock()
        self._grants: dict[str, _Grant] = {}

    def token(self, repo: str) -> str:
        with self._lock:
            grant = self._grants.get(repo)
        if grant is None or self._clock.now() >= grant.renew_at:
            grant = self._obtain(repo)
            with self._lock:
                self._grants[repo] = grant
        return grant.token

    def discard(self, token: str) -> bool:
        with self._lock:
            self._grants = {repo: grant for repo, grant in self._grants.items() if grant.token != token}
        return True

    def account_path(self) -> str:
        app = self._as_app("GET", "/app", missing="GitHub knows no App by `github.app_id`").read(_App)
        return "/users/" + quote(f"{app.slug}[bot]", safe="")

    def _obtain(self, repo: str) -> _Grant:
        # Looked up for every token, since an App that is installed again gets a new number.
        installation = self._installation or self._find_installation(repo)
        path = f"/app/installations/{installation}/access_tokens"
        response = self._as_app("POST", path, missing=f"the App has no installation {installation}")
        granted = response.read(_InstallationToken)
        # The expiry is on GitHub's clock, so only the lifetime carries over to ours.
        return _Grant(granted.token, self._clock.now() + (granted.expires_at - response.sent_at) - RENEW_BEFORE)

    def _find_installation(self, repo: str) -> int:
        response = self._as_app("GET", f"/repos/{repo}/installation", missing=f"the App is not installed on {repo}")
        return response.read(_Installation).id

    def _as_app(self, method: str, path: str, *, missing: str) -> GitHubResponse:
        now = self._clock.now()
        claims = {"iss": self._app_id, "iat": now - JWT_BEFORE, "exp": now + JWT_AFTER}
        response = self._transport.send(method, self._transport.url(path), jwt.encode(claims, self._key, "RS256"))
        if response.status == 401:
            raise GitHubRefused("GitHub does not accept the App's id and key, or this machine's clock is wrong")
        if response.status == 404:
            raise GitHubRefused(missing)
        return response


def load_credentials(
    config: GitHubConfig, folder: Path, transport: GitHubTransport, clock: Clock
) -> UserToken | AppKey:
    if config.token:
        return UserToken(config.token.get_secret_value().strip())
    return AppKey(str(config.app_id), _load_key(config, folder), config.installation_id, transport, clock)


def with_key_read(config: GitHubConfig, folder: Path) -> GitHubConfig:
    """The settings with the text of `private_key_file` filled in, so that the checks can find it in a draft."""
    if config.private_key_file is None:
        return config
    return config.model_copy(update={"private_key": SecretStr(_read_key_file(folder, config.private_key_file))})


def _load_key(config: GitHubConfig, folder: Path) -> RSAPrivateKey:
    if config.private_key:
        # An environment variable often has its line breaks written out.
        name, text = "private_key", config.private_key.get_secret_value().replace("\\n", "\n")
    else:
        name, text = "private_key_file", _read_key_file(folder, config.private_key_file or Path())
    try:
        key = load_pem_private_key(text.encode(), password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise Invalid(f"`github.{name}` is not a PEM private key without a passphrase.", _KEY_HINT) from None
    if not isinstance(key, RSAPrivateKey) or key.key_size < 2048:
        raise Invalid(f"`github.{name}` is not an RSA key of 2,048 bits or more.", _KEY_HINT)
    return key


def _read_key_file(folder: Path, path: Path) -> str:
    try:
        return (folder / path.expanduser()).read_text(encoding="utf-8-sig", errors="replace")
    except (OSError, ValueError, RuntimeError) as error:
        # The path stays out of the message, as it may be the key itself, pasted under the wrong name.
        why = error.strerror if isinstance(error, OSError) else "it is not a usable path"
        raise Invalid(
            f"Cannot read `github.private_key_file`: {why}.", f"Check the path; a relative one starts at {folder}."
        ) from None
