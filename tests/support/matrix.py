"""A bot's account on the real Synapse, and what its owner sees and does in their room."""

import re
from contextlib import closing, contextmanager
from functools import cached_property
from html.parser import HTMLParser
from unittest.mock import patch

from bellpull.channels.endpoint import Endpoint
from bellpull.channels.registry import build_channels
from bellpull.core.interfaces.channel import NOT_PAIRED
from tests.channels.sending import attempt
from tests.support.programs import free_port

_LEGEND = re.compile(r"(?:\n\n(?=[✅❌🔕]|1\ufe0f\u20e3)([^\n]+))\Z")


class _Reader(HTMLParser):
    """Collects the text of formatted bodies. A tag that is no style of bellpull's fails an assert."""

    text = ""

    def handle_starttag(self, tag, attrs):
        assert tag in ("p", "br", "pre", "code", "blockquote", "strong", "em", "del")

    def handle_data(self, data):
        self.text += data


class MatrixMessage:
    """A message of the bot's, as it stands whenever it is looked at."""

    def __init__(self, chat, event):
        self._chat, self.id = chat, event["event_id"]
        self.keys = self._read(event["content"])[1]

    @property
    def content(self):
        event = self._chat.person.call("GET", "rooms", self._chat.room, "event", self.id)
        edit = event["unsigned"].get("m.relations", {}).get("m.replace")
        return edit["content"]["m.new_content"] if edit else event["content"]

    @property
    def text(self):
        return self._read(self.content)[0]

    @property
    def labels(self):
        """Those that it names. The bot must have reacted with each."""
        keys = self._read(self.content)[1]
        assert self.offered >= set(keys.values())
        return list(keys)

    @property
    def offered(self):
        path = ("rooms", self._chat.room, "relations", self.id, "m.annotation")
        reactions = self._chat.person.call("GET", *path, version="v1", limit=50)["chunk"]
        return {each["content"]["m.relates_to"]["key"] for each in reactions if each["sender"] == self._chat.bot.id}

    @property
    def file(self):
        content = self.content
        server, media = content["url"].removeprefix("mxc://").split("/")
        download = self._chat.person.request("GET", "media", "download", server, media, version="v1")
        return content["filename"], download.content

    @property
    def silent(self):
        rung = self._chat.person.rung_by()
        related = (each for each in self._chat.person.events(self._chat.room) if self.id in str(each))
        return not any(each["event_id"] in rung for each in related)

    def _read(self, content):
        assert content["m.mentions"] == {}
        if "formatted_body" in content:
            reader = _Reader()
            reader.feed(content["formatted_body"])
            reader.close()
            assert "".join(reader.text.split()) == "".join(content["body"].split())
        if not (legend := _LEGEND.search(content["body"])):
            return content["body"], {}
        pairs = (each.split(" ", 1) for each in legend[1].split("  ·  "))
        return content["body"][: legend.start()], {label: key for key, label in pairs}


class MatrixChat:
    def __init__(self, synapse, *, joined=True):
        self._synapse, self._known = synapse, {}
        self.bot, self.person = synapse.new_user("bot"), synapse.new_user("owner")
        self.owner, self.secrets = self.person.id, (self.bot.token,)
        self.entry = {"type": "matrix", "homeserver": synapse.url, "token": self.bot.token, "owner": self.owner}
        if joined:
            with closing(build_channels([self.entry], {})[0]) as channel:
                invited = attempt(channel)
            assert invited.reason == NOT_PAIRED, invited
            self.room = self.person.accept_invitation()

    @cached_property
    def _other(self):
        """Someone whom the homeserver's administrator could have put into the room."""
        other = self._synapse.new_user("eve")
        self.bot.call("POST", "rooms", self.room, "invite", body={"user_id": other.id})
        other.accept_invitation()
        return other

    @property
    def stranger(self):
        return self._other.id

    @property
    def shown(self):
        events = [each for each in self.person.events(self.room) if each["sender"] == self.bot.id]
        posted = [
            each for each in events if each["type"] == "m.room.message" and "m.new_content" not in each["content"]
        ]
        return [self._known.setdefault(each["event_id"], MatrixMessage(self, each)) for each in posted]

    def say(self, user, text, to=None):
        return self._user(user).say(self.room, text, to and to.id)

    def tap(self, user, message, label):
        self._user(user).react(self.room, message.id, message.keys[label])

    @contextmanager
    def outage(self):
        """Other tests share the server, so calls go to a port on which nothing listens."""
        post, port = Endpoint.post, free_port()
        with patch.object(Endpoint, "post", lambda own, url, *a, **k: post(own, url.copy_with(port=port), *a, **k)):
            yield

    def _user(self, user):
        return self.person if user == self.owner else self._other
