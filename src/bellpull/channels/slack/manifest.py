"""The manifest from which Slack makes an app with the permissions that the channel needs."""

import json
from urllib.parse import urlencode

MANIFEST = {
    "display_information": {"name": "bellpull"},
    "features": {
        "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": False},
        "bot_user": {"display_name": "bellpull"},
    },
    "oauth_config": {"scopes": {"bot": ["chat:write", "files:write", "im:history", "im:write"]}},
    "settings": {
        "event_subscriptions": {"bot_events": ["message.im"]},
        "interactivity": {"is_enabled": True},
        "socket_mode_enabled": True,
    },
}
# Opens Slack's form for a new app, with the manifest filled in.
NEW_APP_LINK = "https://api.slack.com/apps?" + urlencode(
    {"new_app": 1, "manifest_json": json.dumps(MANIFEST, separators=(",", ":"))}
)
