"""Finds links that lead outside the configured repositories and the allowed hosts."""

import re
from urllib.parse import unquote

from bellpull.core.config.github import GitHubConfig
from bellpull.integrations.github.drafts.parsing import ParsedDraft

_PARTS = re.compile(r"(?:(?P<scheme>[a-z][a-z0-9+.-]*):)?(?:/{2,}(?P<host>[^/?#]*))?(?P<path>[^?#]*)")
_REFERENCE = re.compile(r"(?<![\w./-])([\w-]{1,39}/[\w.-]{1,100})(?:#\d+|@[0-9a-f]{7,40})\b", re.ASCII)


def outside(draft: ParsedDraft, config: GitHubConfig) -> tuple[str, ...]:
    """The host of each outside link; on the forge itself, its address as far as the repository."""
    found = [_destination(link, config) for link in draft.links]
    found += [each[0] for each in _REFERENCE.finditer(draft.prose) if each[1].lower() not in config.repos]
    return tuple(dict.fromkeys(_shown(place) for place in found if place))


def _destination(link: str, config: GitHubConfig) -> str | None:
    # Browsers drop tabs and line breaks from an address.
    link = re.sub(r"[\t\r\n]", "", link).strip().lower()
    parts = _PARTS.match(link)
    # A backslash is a slash to a browser and is escaped by a renderer, so nobody can say where it leads.
    if not parts or "\\" in link:
        return link
    scheme, host = parts["scheme"], parts["host"]
    segments = re.split(r"[/\\]", unquote(unquote(parts["path"])))
    climbs = ".." in segments
    if scheme == "mailto":
        return None
    if scheme not in (None, "http", "https") or (scheme and not host):
        return link
    if host is None:
        # A relative address starts at the thread's page, two levels below the repository's name.
        if not link.startswith("/"):
            return link if segments.count("..") > 1 else None
        host = "github.com"
    if "@" in host:
        return host.rpartition("@")[2] or link
    host = host.removesuffix(":80" if scheme == "http" else ":443")
    if any(_allows(allowed, host) for allowed in config.allowed_hosts):
        return None
    if host not in _forges(config):
        return host or link
    repo = "/".join(segments[1:3]).removesuffix(".git")
    if climbs:
        return host + parts["path"]
    return None if repo in config.repos else f"{host}/{repo}".rstrip("/")


def _forges(config: GitHubConfig) -> set[str]:
    api = config.api_url
    own = f"{api.host}" if api.port in (80, 443) else f"{api.host}:{api.port}"
    return {"github.com", "www.github.com", own}


def _allows(allowed: str, host: str) -> bool:
    allowed = allowed.lower().rpartition("://")[2].rstrip("/")
    return host.endswith(allowed[1:]) if allowed.startswith("*.") else host == allowed


def _shown(place: str) -> str:
    """Escape non-ASCII characters, to expose a host that only looks like a familiar one."""
    return place[:200].encode("ascii", "backslashreplace").decode()
