"""What `init` does for a type of channel. A type with steps of its own subclasses `ChannelSteps`."""

from pkgutil import resolve_name
from typing import Any

from bellpull.cli.access import given, invoke_at_home
from bellpull.cli.channels import describe_tests
from bellpull.cli.setup.prompts import prompt
from bellpull.core.clock import SystemClock
from bellpull.core.errors import Invalid
from bellpull.core.interfaces.channel import NOT_PAIRED, Channel
from bellpull.core.interfaces.interactive_channel import InteractiveChannel

START = "Start, or restart, `bellpull serve`."

_STEPS_BY_TYPE = {
    "telegram": "bellpull.cli.setup.telegram:TelegramSteps",
    "ntfy": "bellpull.cli.setup.ntfy:NtfySteps",
    "matrix": "bellpull.cli.setup.chats:MatrixSteps",
    "slack": "bellpull.cli.setup.chats:SlackSteps",
    "discord": "bellpull.cli.setup.chats:DiscordSteps",
}
_URL_QUESTIONS = {"webhook": "Webhook URL", "apprise": "Apprise URL"}


class ChannelSteps:
    def __init__(self, kind: str, url: str | None, *, guided: bool) -> None:
        """`url` is the option --url. Without `guided`, nothing optional is asked."""
        self.kind, self.url, self.guided = kind, url, guided

    def ask(self) -> dict[str, Any]:
        """The keys of the channel's table, besides `type`."""
        question = _URL_QUESTIONS.get(self.kind)
        return given(url=self.url or (question and prompt(question)))

    def test(self, channel: Channel[Any]) -> Any:
        """A result like that of `test_channels`. The channel is in the file by now, and stays there only if `ok`."""
        return invoke_at_home("test_channels", {"name": channel.name})

    def closing_lines(self, result: Any) -> list[str]:
        """How a successful test went, and what to do next."""
        return [*describe_tests(result), START]


class PairedSteps(ChannelSteps):
    """For a channel that may have no chat until the owner pairs one, or accepts an invitation."""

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
        return self.pairing_lines(name) if (name := result.get("unpaired")) else super().closing_lines(result)

    def pairing_lines(self, name: str) -> list[str]:
        return [f"{name}: the token works, and no chat is paired yet", f"{START} Then run `bellpull {self.kind} pair`."]


def steps_for(kind: str, url: str | None, *, guided: bool) -> ChannelSteps:
    steps: type[ChannelSteps] = resolve_name(_STEPS_BY_TYPE[kind]) if kind in _STEPS_BY_TYPE else ChannelSteps
    return steps(kind, url, guided=guided)
