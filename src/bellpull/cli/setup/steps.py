"""What `init` does for a type of channel. A type with steps of its own subclasses `ChannelSteps`."""

from pkgutil import resolve_name
from typing import Any

from bellpull.cli.access import given, invoke_at_home
from bellpull.cli.channels import describe_tests
from bellpull.cli.setup.prompts import prompt
from bellpull.core.interfaces.channel import Channel

START = "Start, or restart, `bellpull serve`."

_STEPS_BY_TYPE = {
    "telegram": "bellpull.cli.setup.telegram:TelegramSteps",
    "ntfy": "bellpull.cli.setup.ntfy:NtfySteps",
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


def steps_for(kind: str, url: str | None, *, guided: bool) -> ChannelSteps:
    steps: type[ChannelSteps] = resolve_name(_STEPS_BY_TYPE[kind]) if kind in _STEPS_BY_TYPE else ChannelSteps
    return steps(kind, url, guided=guided)
