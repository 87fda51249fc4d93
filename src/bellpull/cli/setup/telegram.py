"""The steps of `init` for Telegram."""

import os
from typing import Any

from bellpull.channels.registry import TELEGRAM_VARIABLES
from bellpull.cli.access import given
from bellpull.cli.setup.prompts import prompt
from bellpull.cli.setup.steps import START, ChannelSteps
from bellpull.core.clock import SystemClock
from bellpull.core.errors import Invalid
from bellpull.core.interfaces.channel import NOT_PAIRED, Channel
from bellpull.core.interfaces.interactive_channel import InteractiveChannel


class TelegramSteps(ChannelSteps):
    def ask(self) -> dict[str, Any]:
        token = os.environ.get(TELEGRAM_VARIABLES["token"]) or prompt("Bot token, from @BotFather", secret=True)
        chat = os.environ.get(TELEGRAM_VARIABLES["chat_id"])
        if not chat and self.guided:
            chat = prompt("Your chat id (leave it empty to pair by link)", "")
        return given(api_url=self.url, token=token, chat_id=chat or None)

    def test(self, channel: Channel[Any]) -> Any:
        """With no chat to send a test to, ask the service who the bot is. That reads none of its messages."""
        result, name = super().test(channel), channel.name
        if result["channels"][0]["reason"] != NOT_PAIRED or not isinstance(channel, InteractiveChannel):
            return result
        if channel.send_only:
            raise Invalid(f"`{name}` has no `chat_id`, and `receive = false` rules out pairing.", "Change one of them.")
        response = channel.probe(SystemClock().now())
        probe = {"name": name, "ok": response.ok, "problem": response.detail or None}
        return {"ok": response.ok, "channels": [probe], "unpaired": name}

    def closing_lines(self, result: Any) -> list[str]:
        if name := result.get("unpaired"):
            return [
                f"{name}: the token works, and no chat is paired yet",
                f"{START} Then run `bellpull {self.kind} pair`.",
            ]
        return super().closing_lines(result)
