"""Where an ntfy channel's two topics are. On an open server the topic's name is the only secret."""

import hashlib
from dataclasses import dataclass

import httpx2

from bellpull.channels.endpoint import quoted_path

PUBLIC_HOST = "ntfy.sh"
_ANSWERS = "-answers"
_TOPIC_CHARACTERS = 64


@dataclass(frozen=True, repr=False)
class NtfyAddress:
    # The server's root, which is where JSON is published. It may hold credentials.
    root: httpx2.URL
    # The root as the owner's phone reaches it.
    public_root: httpx2.URL
    topic: str
    headers: dict[str, str]

    @property
    def answers(self) -> str:
        """The topic that buttons publish to."""
        return self.topic[: _TOPIC_CHARACTERS - len(_ANSWERS)] + _ANSWERS

    @property
    def has_login(self) -> bool:
        return bool(self.headers or self.root.userinfo or self.root.query)

    @property
    def fingerprint(self) -> str:
        """Tells this topic from others without revealing it. A new login does not change it."""
        return hashlib.sha256(str(without_login(self.root, self.topic)).encode()).hexdigest()[:16]

    @property
    def key(self) -> bytes:
        """All that it takes to read the topic. So the key is as hard to guess as the messages are to read."""
        return f"{self.root} {self.topic} {self.headers.get('Authorization', '')}".encode()

    def url(self, path: str, **query: str | int) -> httpx2.URL:
        url = self.root.copy_with(path=f"{quoted_path(self.root)}/{path}")
        return url.copy_merge_params(query) if query else url

    def public_url(self, topic: str) -> str:
        return str(without_login(self.public_root, topic))


def without_login(root: httpx2.URL, topic: str) -> httpx2.URL:
    return root.copy_with(userinfo=b"", path=f"{quoted_path(root)}/{topic}", query=None, fragment=None)
