"""The steps of `init` for Matrix, Slack and Discord."""

from typing import Any, cast

from bellpull.channels.chat.socket_channel import require_libraries
from bellpull.channels.discord.channel import DiscordChannel
from bellpull.channels.matrix.login import find_homeserver, log_in
from bellpull.channels.slack.channel import SlackChannel
from bellpull.channels.slack.manifest import NEW_APP_LINK
from bellpull.cli.access import given
from bellpull.cli.output import remark
from bellpull.cli.setup.prompts import prompt
from bellpull.cli.setup.steps import START, PairedSteps
from bellpull.core.clock import SystemClock
from bellpull.core.interfaces.channel import Channel


class MatrixSteps(PairedSteps):
    def ask(self) -> dict[str, Any]:
        remark("The bot needs a Matrix account of its own. Register one, on your homeserver or any other.")
        homeserver = find_homeserver(self.url or prompt("The bot's homeserver, such as matrix.org"))
        owner = prompt("Your own user id, such as @ada:matrix.org")
        if user := prompt("The bot's user name (leave it empty to paste an access token)", ""):
            password = prompt("The bot's password, which is not stored", secret=True)
            token = log_in(homeserver, user, password, SystemClock().now())
        else:
            token = prompt("The bot's access token", secret=True)
        return {"homeserver": homeserver, "token": token, "owner": owner}

    def pairing_lines(self, name: str) -> list[str]:
        return [
            f"{name}: the token works, and the bot has invited you to a room. Accept that in your Matrix app.",
            "The room is not end-to-end encrypted, so its homeservers can read it.",
            START,
        ]


class SlackSteps(PairedSteps):
    def ask(self) -> dict[str, Any]:
        require_libraries(SlackChannel)
        remark("1. Open this link, which holds the app's manifest. Choose your workspace, then Create.")
        remark(f"\n{NEW_APP_LINK}\n")
        remark("2. Under Install App, install it to the workspace.")
        bot_token = prompt("Bot User OAuth Token (xoxb-…)", secret=True)
        remark("3. Under Basic Information, App-Level Tokens, generate one with the scope connections:write.")
        return given(api_url=self.url, bot_token=bot_token, app_token=prompt("App-level token (xapp-…)", secret=True))


class DiscordSteps(PairedSteps):
    def ask(self) -> dict[str, Any]:
        require_libraries(DiscordChannel)
        remark("Make a New Application at https://discord.com/developers/applications. Under Bot, press Reset Token.")
        return given(api_url=self.url, token=prompt("Bot token", secret=True))

    def test(self, channel: Channel[Any]) -> Any:
        return super().test(channel) | {"install_url": cast(DiscordChannel, channel).install_link()}

    def closing_lines(self, result: Any) -> list[str]:
        *first, last = super().closing_lines(result)
        install = f"Add the bot to a server of yours, or you cannot write to it: {result['install_url']}"
        return [*first, *([install] if result.get("unpaired") else []), last]
