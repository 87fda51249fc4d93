"""A stand-in for Slack's Web API and Socket Mode, written from its documentation.

It knows only what the channel's manifest allows. Like Slack, it repeats an event that was not acknowledged, here at
the next connection, and loses a tap for which no socket is open.
"""

import html
import json
import re
import secrets

from aiohttp import web

from bellpull.channels.slack.manifest import MANIFEST
from tests.support.socket_service import ShownMessage, SocketService

APP, BOT_USER, OWNER, STRANGER = "A0BELLPULL", "U0BOT", "U0OWNER", "U0STRANGER"
BOT_TOKEN, APP_TOKEN = "xoxb-1-2-madeUpForTests", f"xapp-1-{APP}-3-madeUpForTests"
_SCOPES = {
    "chat": "chat:write",
    "files": "files:write",
    "conversations.open": "im:write",
    "conversations": "im:history",
}
_PAGE = 15


def _read_blocks(blocks):
    """The text and the buttons."""
    assert len(json.dumps(blocks, separators=(",", ":"))) < 13_000
    text, *rest = blocks
    assert text["type"] == "rich_text"
    lines = []
    for section in text["elements"]:
        assert section["type"] in ("rich_text_section", "rich_text_preformatted", "rich_text_quote")
        pieces = [each[{"text": "text", "link": "url"}[each["type"]]] for each in section["elements"]]
        assert pieces
        assert all(pieces)
        assert all(each.keys() <= {"type", "style", "url" if "url" in each else "text"} for each in section["elements"])
        lines.append("".join(pieces))
    assert lines
    buttons = [button for block in rest for button in block["elements"]]
    assert all(block["type"] == "actions" and 0 < len(block["elements"]) <= 25 for block in rest)
    assert len({button["action_id"] for button in buttons}) == len(buttons)
    assert all(button["text"]["type"] == "plain_text" and len(button["text"]["text"]) <= 75 for button in buttons)
    return "\n".join(lines), {button["text"]["text"]: button["value"] for button in buttons}


class Slack(SocketService):
    owner, stranger = OWNER, STRANGER
    secrets = (BOT_TOKEN, APP_TOKEN, "ticket")

    def __init__(self):
        super().__init__()
        self.history, self.unacknowledged, self.ephemeral = [], {}, []
        self._tickets, self._files, self._taps = set(), {}, {}

    @property
    def entry(self):
        return {
            "type": "slack",
            "bot_token": BOT_TOKEN,
            "app_token": APP_TOKEN,
            "api_url": f"http://{self.address}/api",
        }

    def say(self, user, text, to=None, raw=None, **fields):
        thread = {"thread_ts": to.id, "parent_user_id": BOT_USER} if to else {}
        message = self._store(user, {"user": user, "text": raw or html.escape(text, quote=False)} | thread | fields)
        self._send_event(message)
        return message

    def tap(self, user, message, label):
        """Returns a function that gives what the tapper was told."""
        action = {"type": "button", "value": message.buttons[label], "action_ts": self._timestamp()}
        container = {"type": "message", "channel_id": f"D{message.user}", "message_ts": message.id}
        payload = {"type": "block_actions", "user": {"id": user}, "container": container, "actions": [action]}
        envelope, answers = secrets.token_hex(8), []
        self._taps[envelope] = answers
        if not self.push({"type": "interactive", "envelope_id": envelope, "payload": payload}):
            return lambda: "failed"
        return lambda: None if envelope in self._taps else "".join(answers)

    def _timestamp(self):
        return f"{self.tick().timestamp():.6f}"

    def _store(self, user, fields):
        self.history.append({"type": "message", "channel": f"D{user}", "ts": self._timestamp()} | fields)
        return self.history[-1]

    def _envelope(self, message):
        payload = {"type": "event_callback", "event": message | {"channel_type": "im"}}
        return {"type": "events_api", "envelope_id": secrets.token_hex(8), "payload": payload}

    def _send_event(self, message):
        envelope = self._envelope(message)
        self.unacknowledged[envelope["envelope_id"]] = envelope
        self.push(envelope)

    async def on_open(self, socket, request):
        self._tickets.remove(request.query["ticket"])
        for envelope in list(self.unacknowledged.values()):
            await socket.send_json(envelope | {"retry_attempt": 1})
        await socket.send_json({"type": "hello", "num_connections": len(self.sockets)})

    async def on_frame(self, socket, frame):
        self.unacknowledged.pop(frame["envelope_id"], None)
        if frame["envelope_id"] in self._taps:
            self._answers = self._taps.pop(frame["envelope_id"])

    async def answer(self, request):
        method = request.path.rpartition("/")[2]
        if request.path.startswith("/upload/"):
            assert "Authorization" not in request.headers
            self._files[method]["content"] = await request.content.read()
            return web.Response(text="OK")
        if request.headers["Authorization"] != f"Bearer {APP_TOKEN if method.startswith('apps.') else BOT_TOKEN}":
            return web.json_response({"ok": False, "error": "invalid_auth"})
        scope = _SCOPES.get(method) or _SCOPES.get(method.partition(".")[0])
        assert scope in (None, *MANIFEST["oauth_config"]["scopes"]["bot"])
        # These take no JSON body.
        in_query = method in ("conversations.history", "conversations.replies", "files.getUploadURLExternal")
        arguments = dict(request.query) if in_query else await request.json()
        answer = await getattr(self, f"_{method.replace('.', '_').lower()}")(arguments)
        return web.json_response({"ok": True} | (answer or {}))

    async def _auth_test(self, _arguments):
        return {"user_id": BOT_USER}

    async def _apps_connections_open(self, _arguments):
        self._tickets.add(ticket := secrets.token_hex(8))
        return {"url": f"ws://{self.address}/socket?ticket={ticket}"}

    async def _conversations_open(self, arguments):
        return {"channel": {"id": f"D{arguments['users']}"}}

    def _read(self, arguments):
        assert arguments["channel"].startswith("D")
        assert arguments["parse"] == "none"
        assert 0 < len(arguments["text"]) <= 4000
        assert not re.search("[<>]|&(?!amp;|lt;|gt;)", arguments["text"])
        return _read_blocks(arguments["blocks"])

    async def _chat_postmessage(self, arguments):
        text, buttons = self._read(arguments)
        assert not (arguments["unfurl_links"] or arguments["unfurl_media"] or arguments["mrkdwn"])
        user = arguments["channel"][1:]
        message = self._store(user, {"user": BOT_USER, "bot_id": "B0", "app_id": APP, "text": arguments["text"]})
        self.shown.append(ShownMessage(message["ts"], user, text, buttons, sent=arguments))
        await self._push(self._envelope(message))  # A bot gets its own messages too.
        return {"channel": arguments["channel"], "ts": message["ts"]}

    async def _chat_update(self, arguments):
        for shown in self.shown:
            if (f"D{shown.user}", shown.id) == (arguments["channel"], arguments["ts"]):
                (shown.text, shown.buttons), shown.sent = self._read(arguments), arguments
                return None
        return {"ok": False, "error": "message_not_found"}

    async def _chat_postephemeral(self, arguments):
        self.ephemeral.append(self._read(arguments)[0])
        self._answers.append(self.ephemeral[-1])

    async def _conversations_history(self, arguments):
        def with_replies(message):
            replies = [each["ts"] for each in self.history if each.get("thread_ts") == message["ts"]]
            return message | ({"latest_reply": replies[-1]} if replies else {})

        return self._page([with_replies(each) for each in self.history[::-1] if "thread_ts" not in each], arguments)

    async def _conversations_replies(self, arguments):
        thread = [each for each in self.history if arguments["ts"] in (each["ts"], each.get("thread_ts"))]
        return self._page(thread, arguments)

    def _page(self, messages, arguments):
        found = [each for each in messages if each["channel"] == arguments["channel"]]
        found = [each for each in found if float(each["ts"]) > float(arguments.get("oldest", 0))]
        end = int(arguments.get("cursor", 0)) + _PAGE
        more = {"has_more": end < len(found), "response_metadata": {"next_cursor": str(end)}}
        return {"messages": found[end - _PAGE : end]} | more

    async def _files_getuploadurlexternal(self, arguments):
        self._files[file := f"F{len(self._files)}"] = arguments
        return {"file_id": file, "upload_url": f"http://{self.address}/upload/{file}"}

    async def _files_completeuploadexternal(self, arguments):
        (named,) = arguments["files"]
        file = self._files[named["id"]]
        assert len(file["content"]) == int(file["length"])
        user, stored = arguments["channel_id"][1:], (file["filename"], file["content"])
        self.shown.append(ShownMessage(self._timestamp(), user, named["title"], file=stored))
