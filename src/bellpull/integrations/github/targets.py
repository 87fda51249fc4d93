"""Reads an action's target. Every way of writing one issue or pull request gives the same `Target`."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from bellpull.core.config.github import GitHubConfig
from bellpull.core.errors import Invalid

_FORMS = "Write it as owner/repo#12, or give the URL of the issue or pull request."
_REPO = r"(?P<repo>[\w.-]{1,100}/[\w.-]{1,100})"
_NUMBER = r"0*(?P<number>[1-9]\d{0,9})"
_SHORT = re.compile(f"{_REPO}#{_NUMBER}", re.ASCII)
# Gitea's pages and both APIs say `pulls`. No part of the tail starts with a dot, since `..` would lead elsewhere.
_PATH = re.compile(rf"/{_REPO}/(?:issues|pulls?)/{_NUMBER}(?:/\w[\w.-]*)*/?", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class Target:
    repo: str
    number: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "repo", self.repo.lower())

    def __str__(self) -> str:
        return f"{self.repo}#{self.number}"

    @classmethod
    def parse(cls, canonical: str) -> Self:
        found = _SHORT.fullmatch(canonical)
        if found is None:
            raise Invalid("The target does not name a repository and a number in it.", _FORMS)
        return cls(found["repo"], int(found["number"]))


def read_target(text: str, config: GitHubConfig) -> Target:
    """The target that `text` names, which must lie in a configured repository."""
    text = text.strip()
    is_url = text.partition("#")[0].count("/") > 1
    target = _read_url(text, config) if is_url else Target.parse(text)
    if target.repo not in config.repos:
        raise Invalid(
            f"{target.repo} is not among the configured repositories.",
            f"Choose a target in {', '.join(config.repos)}, or ask the owner to add it to `github.repos`.",
        )
    return target


def _read_url(text: str, config: GitHubConfig) -> Target:
    try:
        url = urlsplit(text if re.match(r"\w+://", text) else f"https://{text}")
    except ValueError:
        url = None
    # A browser reads a backslash as a slash, and so may see another host than we do.
    if url is None or url.scheme not in ("http", "https") or re.search(r"[\s\\]", text):
        raise Invalid("The target is not a well-formed web address.", _FORMS)
    api = urlsplit(str(config.api_url))
    if url.hostname not in ("github.com", "www.github.com", api.hostname):
        raise Invalid("The target's URL is on neither github.com nor the host of `github.api_url`.", _FORMS)
    prefixes = [""]
    if url.hostname == api.hostname:
        # A Gitea may be served from a folder, with its API below that.
        root = api.path.rstrip("/")
        prefixes = [f"{root}/repos", re.sub(r"/api/v\d$", "", root), ""]
    for prefix in prefixes:
        if url.path.startswith(prefix) and (found := _PATH.fullmatch(url.path, len(prefix))):
            return Target(found["repo"], int(found["number"]))
    raise Invalid("The target's URL is not that of an issue or a pull request.", _FORMS)
