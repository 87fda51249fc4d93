"""The client of a Hindsight server: stores or deletes one memory there, without retrying."""

import asyncio
import hashlib
from importlib.util import find_spec
from typing import Any

from sqlalchemy import Row

from bellpull.core.config.sections import HindsightConfig
from bellpull.core.errors import missing_extra

# Hindsight has a model read each memory before it answers.
ANSWER_SECONDS = 300


class Hindsight:
    def __init__(self, config: HindsightConfig) -> None:
        if find_spec("hindsight_client") is None:
            raise missing_extra("`[hindsight]`", "hindsight")
        self._config = config
        # Differs for another server or bank. It is a hash, since the address may hold a password.
        self.destination = hashlib.sha256(f"{config.url} {config.bank}".encode()).hexdigest()[:16]

    def update(self, document: str, memory: Row[Any] | None) -> str | None:
        """Replace the document, or with no memory delete it; either may be repeated. Returns why it failed, if so."""
        from aiohttp import ClientError
        from hindsight_client_api.exceptions import ApiException

        # The library's own messages may hold the address or the memory.
        try:
            return None if asyncio.run(self._update(document, memory)) else "it did not take the memory"
        except ApiException as refusal:
            if memory is None and refusal.status == 404:
                return None
            return "it refused `api_key`" if refusal.status in (401, 403) else f"it answered {refusal.status}"
        except TimeoutError:
            return "it did not answer in time"
        except (ClientError, OSError):
            return "it could not be reached"
        except (ValueError, AttributeError):
            return "what answers at `url` is not Hindsight"

    async def _update(self, document: str, memory: Row[Any] | None) -> bool:
        from hindsight_client import Hindsight as Client

        bank, key = self._config.bank, self._config.api_key
        client = Client(str(self._config.url), key.get_secret_value() if key else None, timeout=ANSWER_SECONDS)
        try:
            if memory is None:
                deleted = await client.documents.delete_document(bank, document, _request_timeout=ANSWER_SECONDS)
                return deleted.success
            # Not `retain_async`: what waits in the server's queue could land after a later deletion.
            retained = await client.aretain(
                bank, memory.text, memory.created_at, document_id=document, tags=memory.tags, update_mode="replace"
            )
            return retained.success
        finally:
            await client.aclose()  # type: ignore[no-untyped-call]
