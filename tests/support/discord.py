"""A stand-in for Discord's HTTP API and gateway, written from its documentation.

Like Discord, it loses whatever happens while no session is open, and keeps messages in the chat's history.
"""

import json
import re
from base64 import b64encode
from datetime import UTC, datetime, timedelta

from aiohttp import web

from tests.support.socket_service import ShownMessage, SocketService

BOT, OWNER, STRANGER = "100000000000000001", "200000000000000002", "300000000000000003"
TOKEN = f"{b64encode(BOT.encode()).decode()}.made.up-for-tests"
_DIRECT_MESSAGES = 4096
# In the order in which Discord tries them. What a group matches is shown; the last has what it must not be sent.
_MARKUP = re.compile(
    r"\\(?P<escaped>[^0-9A-Za-z\s])|```[\w+#.-]*\n(?P<pre>.*?)\n```|`` (?P<ticks>.*?) ``|`(?P<code>[^`]+)`"
    r"|<(?P<address>https?://[^\s>]+)>|(?P<mark>\*\*|~~|\*)(?P<styled>(?:\\.|[^\\])+?)(?P=mark)|(?P<quote>^> )"
    r"|(?P<raw>[*_~`|\[<@\\]|^ *[-+#>]|^ *\d+\.|:(?!\d\d:)\w+:)",
    re.DOTALL | re.MULTILINE,
)


def read_markup(content):
    """What a person sees. Any markup besides bold, italic, struck text, code and quotations fails an assert."""

    def shown(found):
        assert found["raw"] is None, f"unescaped {found['raw']!r} in {content!r}"
        if found["styled"]:
            return read_markup(found["styled"])
        return "" if found["quote"] else found[found.lastgroup]

    return _MARKUP.sub(shown, content).replace("\u200b", "")


def _user(number):
    return {"id": number, "username": f"user{number[0]}", "discriminator": "0", "avatar": None, "bot": number == BOT}


def _json(body, status=200):
    """discord.py takes JSON only if no character set is named."""
    return web.Response(status=status, body=json.dumps(body).encode(), content_type="application/json")


class Discord(SocketService):
    owner, stranger = OWNER, STRANGER
    secrets = (TOKEN, "tap-token")

    def __init__(self):
        super().__init__()
        self.history, self.identified, self.resumed = [], 0, 0
        self.sessions_left, self.endpoint_url = 1000, None
        self._sequence, self._answers = 0, {}

    @property
    def entry(self):
        return {"type": "discord", "token": TOKEN, "api_url": f"http://{self.address}/api/v10"}

    def say(self, user, text, to=None, **fields):
        reply = {"type": 19, "referenced_message": self._stored(to.id)} if to else {}
        message = self._store(user, user, {"content": text} | reply | fields)
        self.push(self._dispatch("MESSAGE_CREATE", message))
        return message

    def tap(self, user, message, label):
        """Returns a function that gives what the tapper was told."""
        tap = self._new_id()
        interaction = {
            **{"id": tap, "type": 3, "token": f"tap-token-{tap}", "version": 1, "application_id": BOT},
            **{"user": _user(user), "message": self._stored(message.id), "attachment_size_limit": 10_485_760},
            "channel": {"id": f"9{message.user}", "type": 1, "recipients": [_user(message.user)]},
            "data": {"custom_id": message.buttons[label], "component_type": 2},
        }
        self._answers[tap] = None
        if not self.push(self._dispatch("INTERACTION_CREATE", interaction)):
            self._answers[tap] = "failed"
        return lambda: self._answers[tap]

    def _new_id(self):
        return str((self.tick() - datetime(2015, 1, 1, tzinfo=UTC)) // timedelta(milliseconds=1) << 22)

    def _stored(self, number):
        return next(each for each in self.history if each["id"] == number)

    def _store(self, chat, author, fields):
        message = {"id": self._new_id(), "channel_id": f"9{chat}", "author": _user(author), "type": 0}
        self.history.append(message | {"attachments": [], "embeds": [], "mentions": [], "mention_roles": []} | fields)
        return self.history[-1]

    def _dispatch(self, name, data):
        self._sequence += 1
        return {"op": 0, "t": name, "s": self._sequence, "d": data}

    async def on_open(self, socket, request):
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41_250}})

    async def on_frame(self, socket, frame):
        if frame["op"] == 1:
            await socket.send_json({"op": 11})
        elif frame["op"] == 6:
            self.resumed += 1
            await socket.send_json(self._dispatch("RESUMED", {}))
        else:
            assert frame["op"] == 2
            assert frame["d"]["token"] == TOKEN
            assert frame["d"]["intents"] == _DIRECT_MESSAGES
            self.identified, self.sessions_left = self.identified + 1, self.sessions_left - 1
            ready = {"session_id": "s", "resume_gateway_url": f"ws://{self.address}/socket", "guilds": []}
            await socket.send_json(self._dispatch("READY", ready | {"user": _user(BOT)}))

    async def answer(self, request):
        assert request.headers["User-Agent"].startswith("DiscordBot (")
        if request.headers["Authorization"] != f"Bot {TOKEN}":
            return _json({"code": 0, "message": "401: Unauthorized"}, 401)
        match request.method, request.path.removeprefix("/api/v10/").split("/"):
            case "GET", ["users", "@me"]:
                return _json(_user(BOT))
            case "GET", ["oauth2", "applications", "@me"]:
                fields = {"id": BOT, "name": "bellpull", "description": "", "icon": None, "verify_key": "0"}
                fields |= {"bot_public": False, "bot_require_code_grant": False, "owner": _user(OWNER)}
                return _json(fields | {"interactions_endpoint_url": self.endpoint_url})
            case "GET", ["gateway", "bot"]:
                limit = {"total": 1000, "remaining": self.sessions_left, "reset_after": 3_600_000}
                return _json({"url": f"ws://{self.address}/socket", "session_start_limit": limit})
            case "POST", ["users", "@me", "channels"]:
                return _json({"id": f"9{(await request.json())['recipient_id']}", "type": 1})
            case "GET", ["channels", chat, "messages"]:
                after, limit = int(request.query["after"]), int(request.query["limit"])
                assert limit <= 100
                later = [each for each in self.history if each["channel_id"] == chat and int(each["id"]) > after]
                return _json(later[:limit][::-1])
            case "POST", ["channels", chat, "messages"]:
                return _json(await self._post(chat[1:], request))
            case "PATCH", ["channels", chat, "messages", number]:
                for shown in self.shown:
                    if (shown.user, shown.id) == (chat[1:], number):
                        shown.sent = await request.json()
                        shown.text, shown.buttons = _read(shown.sent)
                        return _json(self._stored(number))
                return _json({"code": 10008, "message": "Unknown Message"}, 404)
            case "POST", ["interactions", tap, token, "callback"]:
                body = await request.json()
                assert token == f"tap-token-{tap}"
                assert self._answers[tap] is None
                assert body == {"type": 6} or (body["type"] == 4 and body["data"]["flags"] & 64)
                self._answers[tap] = _read(body["data"])[0] if "data" in body else ""
                return web.Response(status=204)
        raise LookupError(f"{request.method} {request.path}")

    async def _post(self, user, request):
        file = None
        if request.content_type == "multipart/form-data":
            form = await request.post()
            with form["files[0]"].file as content:
                body, file = json.loads(form["payload_json"]), (form["files[0]"].filename, content.read())
        else:
            body = await request.json()
        text, buttons = _read(body)
        message = self._store(user, BOT, {"content": body["content"]})
        self.shown.append(ShownMessage(message["id"], user, text, buttons, bool(body["flags"] & 4096), body, file))
        await self._push(self._dispatch("MESSAGE_CREATE", message))  # A bot gets its own messages too.
        return message


def _read(body):
    """The text and the buttons."""
    assert body["allowed_mentions"] == {"parse": []}
    assert body["content"].strip()
    assert len(body["content"].encode("utf-16-le")) <= 2 * 2000
    assert len(body["components"]) <= 5
    assert all(0 < len(row["components"]) <= 5 for row in body["components"])
    buttons = [button for row in body["components"] for button in row["components"]]
    assert len({button["custom_id"] for button in buttons}) == len(buttons)
    assert all(len(button["label"]) <= 80 and len(button["custom_id"]) <= 100 for button in buttons)
    return read_markup(body["content"]), {button["label"]: button["custom_id"] for button in buttons}
