"""Tells an outside monitor that all is well, so that it notices when the whole machine dies."""

import logging

from bellpull.core import failures

log = logging.getLogger(__name__)

PING_SECONDS = 10


class Pinger:
    def __init__(self, url: str) -> None:
        self._url = url
        self.trouble: str | None = None

    def ping(self) -> None:
        cause = self._fetch()
        trouble = cause and f"`watchdog.ping_url` {cause}."
        if trouble:
            failures.note("watchdog")
            if trouble != self.trouble:
                log.warning("%s", trouble)
        self.trouble = trouble

    def _fetch(self) -> str | None:
        import httpx2

        try:
            with httpx2.stream("GET", self._url, timeout=PING_SECONDS, follow_redirects=True) as answer:
                return None if answer.is_success else f"answered with HTTP {answer.status_code}"
        except Exception as fault:  # noqa: BLE001 - its text may hold the address, which is a secret
            return f"could not be reached ({type(fault).__name__})"
