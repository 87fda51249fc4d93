"""Lists the inbound formats."""

from bellpull.integrations.webhooks.alertmanager import AlertmanagerFormat
from bellpull.integrations.webhooks.apprise import AppriseFormat
from bellpull.integrations.webhooks.format import InboundFormat
from bellpull.integrations.webhooks.gotify import GotifyFormat
from bellpull.integrations.webhooks.ntfy import NtfyAtRoot, NtfyFormat
from bellpull.integrations.webhooks.ping import PingFormat
from bellpull.integrations.webhooks.slack import SlackFormat

FORMATS: tuple[InboundFormat, ...] = (
    NtfyFormat(),
    NtfyAtRoot(),
    GotifyFormat(),
    SlackFormat(),
    AlertmanagerFormat(),
    AppriseFormat(),
    PingFormat(),
)
