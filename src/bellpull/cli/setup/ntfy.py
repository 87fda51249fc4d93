"""The steps of `init` for ntfy."""

import secrets
from typing import Any

from bellpull.cli.setup.prompts import prompt
from bellpull.cli.setup.steps import ChannelSteps


class NtfySteps(ChannelSteps):
    def ask(self) -> dict[str, Any]:
        suggestion = f"https://ntfy.sh/bellpull-{secrets.token_hex(12)}"
        return {"url": self.url or prompt("Topic URL (whoever knows it can read along)", suggestion)}
