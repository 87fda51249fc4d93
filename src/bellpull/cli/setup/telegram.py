"""The steps of `init` for Telegram."""

import os
from typing import Any

from bellpull.channels.registry import TELEGRAM_VARIABLES
from bellpull.cli.access import given
from bellpull.cli.setup.prompts import prompt
from bellpull.cli.setup.steps import PairedSteps


class TelegramSteps(PairedSteps):
    def ask(self) -> dict[str, Any]:
        token = os.environ.get(TELEGRAM_VARIABLES["token"]) or prompt("Bot token, from @BotFather", secret=True)
        chat = os.environ.get(TELEGRAM_VARIABLES["chat_id"])
        if not chat and self.guided:
            chat = prompt("Your chat id (leave it empty to pair by link)", "")
        return given(api_url=self.url, token=token, chat_id=chat or None)
