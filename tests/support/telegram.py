"""A strict stand-in for the Telegram Bot API, written from its documentation. Telegram has no local server.

Where Telegram would repair or ignore something, this refuses it, so that a test sees the mistake.
"""

import email.policy
import json
import re
from collections import defaultdict, deque
from contextlib import contextmanager
from itertools import combinations

from tests.support.telegram_users import BOT, CHAT_ID, Post, Users
from tests.support.webhook import Reply, webhook_sink

TOKEN = f"{BOT['id']}:AAstand-in_TOKEN-xyzzy"

CONTENT = {"chat_id", "text", "entities", "link_preview_options", "reply_markup"}
VOICE = {"chat_id", "voice", "duration", "caption", "caption_entities", "disable_notification"}
FILE = {"chat_id", "caption", "caption_entities", "disable_notification"}
EMPHASES = {"bold", "italic", "underline", "strikethrough", "spoiler"}
CONFLICT = "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running"
CODES = {"code", "pre"}
ENTITY_FIELDS = {"pre": {"language"}, "text_link": {"url"}, "code": set(), "blockquote": set()}


def refusal(code, description, **parameters):
    """An error as Telegram words it."""
    body = {"ok": False, "error_code": code, "description": description}
    return Reply(code, {**body, "parameters": parameters} if parameters else body)


class BadRequest(Exception):
    pass


def _ok(result):
    return Reply(200, {"ok": True, "result": result})


class Telegram(Users):
    """The bot's side of the API; `Users` has the people's. `entry` is a channel's table for this bot.

    `messages` holds the arguments of each accepted `sendMessage`, and `calls(method)` those of any method's requests.
    `voices` holds those of each accepted `sendVoice`, and `files` those of each `sendPhoto` and `sendDocument`.
    """

    def __init__(self, sink):
        super().__init__()
        self.sink = sink
        self.url = sink.origin
        self.token = TOKEN
        self.chat_id = CHAT_ID
        self.entry = {"type": "telegram", "token": TOKEN, "chat_id": CHAT_ID, "api_url": self.url}
        self.blocked = set()
        self.migrated = {}
        self.messages = []
        self.voices = []
        self.files = []
        self.webhook = ""
        # The long poll that is waiting for an update, if any.
        self.open_poll = None
        self._scripts = defaultdict(deque)
        self._methods = {
            "sendmessage": (self._send_message, CONTENT | {"disable_notification", "message_thread_id"}),
            "sendvoice": (self._send_voice, VOICE),
            "sendphoto": (self._send_file, FILE | {"photo"}),
            "senddocument": (self._send_file, FILE | {"document"}),
            "editmessagetext": (self._edit_message, CONTENT | {"message_id"}),
            "answercallbackquery": (self._answer_tap, {"callback_query_id", "text", "show_alert"}),
            "getupdates": (self._get_updates, {"offset", "limit", "timeout", "allowed_updates"}),
            "getwebhookinfo": (self._get_webhook_info, set()),
            "getme": (lambda _: _ok(BOT | {"can_read_all_group_messages": not self.privacy_mode}), set()),
        }
        sink.hook = self._answer

    def fail_next(self, *answers, method=""):
        """Give these answers, one a request, without accepting anything. See `refusal` and `Sink.hook`."""
        self._scripts[method.lower()].extend(answers)

    def calls(self, method):
        return [_arguments(request) for request in list(self.sink.requests) if request.path.endswith(f"/{method}")]

    def rival_polls(self):
        """Another program begins a poll, which ends the one that is open with a 409."""
        with self.changed:
            self.open_poll = None
            self.changed.notify_all()

    def _answer(self, request):
        method = request.path.rpartition("/")[2].lower()
        if script := self._scripts[""] or self._scripts[method]:
            return script.popleft()
        route = re.fullmatch(r"/bot(\d+:[\w-]+)/(\w+)", request.path)
        if route and route[1] != self.token:
            return refusal(401, "Unauthorized")
        if not route or method not in self._methods:
            return refusal(404, "Not Found")
        run, known = self._methods[method]
        try:
            arguments = _arguments(request)
            if unknown := arguments.keys() - known:
                raise BadRequest(f"the stand-in does not know {sorted(unknown)}")
            with self.changed:
                return run(arguments)
        except BadRequest as fault:
            return refusal(400, f"Bad Request: {fault}")

    def _send_message(self, arguments):
        return self._post(arguments, _content, self.messages)

    def _send_voice(self, arguments):
        return self._post(arguments, _voice_content, self.voices)

    def _send_file(self, arguments):
        return self._post(arguments, _file_content, self.files)

    def _post(self, arguments, content, accepted):
        chat = str(arguments.get("chat_id", ""))
        if chat in self.migrated:
            description = "Bad Request: group chat was upgraded to a supergroup chat"
            return refusal(400, description, migrate_to_chat_id=self.migrated[chat])
        if chat in self.blocked:
            return refusal(403, "Forbidden: bot was blocked by the user")
        if chat not in self.chats:
            raise BadRequest("chat not found" if chat else "chat_id is empty")
        topic = arguments.get("message_thread_id")
        if topic is not None and (chat, topic) not in self.topics:
            raise BadRequest("message thread not found")
        if (chat, topic) in self.closed_topics:
            raise BadRequest("TOPIC_CLOSED")
        post = Post(-1009 if chat.startswith("@") else int(chat), next(self.numbers), *content(arguments), topic)
        accepted.append(arguments)
        self.posts.append(post)
        return _ok(post.to_json())

    def _edit_message(self, arguments):
        address = arguments.get("chat_id"), arguments.get("message_id")
        post = next((each for each in self.posts if (each.chat, each.id) == address), None)
        if post is None:
            raise BadRequest("message to edit not found")
        # Whether leaving the buttons out removes them is not documented, so here it keeps them.
        content = _content(arguments, post.buttons)
        if content == (post.text, post.entities, post.buttons):
            raise BadRequest("message is not modified: specified new message content and reply markup are the same")
        post.text, post.entities, post.buttons = content
        return _ok(post.to_json())

    def _answer_tap(self, arguments):
        tap = self.taps.get(arguments.get("callback_query_id"))
        if tap is None or tap.answer is not None:
            raise BadRequest("query is too old and response timeout expired or query ID is invalid")
        if len(arguments.get("text", "")) > 200:
            raise BadRequest("MESSAGE_TOO_LONG")
        tap.answer = arguments.get("text", "")
        return _ok(True)

    def _get_webhook_info(self, _arguments):
        return _ok({"url": self.webhook, "has_custom_certificate": False, "pending_update_count": len(self.updates)})

    def _get_updates(self, arguments):
        if self.webhook:
            return refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        offset, limit = arguments.get("offset", 0), arguments.get("limit", 100)
        if offset < 0 or not 1 <= limit <= 100:
            raise BadRequest("the stand-in takes no negative offset, and a limit from 1 to 100")
        self.allowed_updates = arguments.get("allowed_updates", self.allowed_updates)
        self.updates[:] = [update for update in self.updates if update["update_id"] >= offset]
        if not self.updates and (seconds := min(arguments.get("timeout", 0), 50)):
            self.open_poll = this = object()
            self.changed.notify_all()
            self.changed.wait_for(lambda: self.updates or self.open_poll is not this, seconds)
            if self.open_poll is not this:
                return refusal(409, CONFLICT)
            self.open_poll = None
        return _ok(self.updates[:limit])


def _arguments(request):
    kinds = request.headers.get_all("Content-Type")
    if kinds == ["application/json"]:
        return request.json
    if len(kinds) > 1 or not kinds[0].startswith("multipart/form-data;"):
        raise BadRequest("the stand-in reads only JSON and multipart forms")
    form = email.message_from_bytes(
        f"Content-Type: {kinds[0]}\r\n\r\n".encode() + request.body, policy=email.policy.HTTP
    )
    arguments = {}
    for part in form.iter_parts():
        name, value = part.get_param("name", header="Content-Disposition"), part.get_payload(decode=True)
        if not part.get_filename():
            value = value.decode() if name in ("caption", "chat_id") else json.loads(value)
        arguments[name] = value
    return arguments


def _file_content(arguments):
    content, caption = arguments.get("photo") or arguments.get("document"), arguments.get("caption", "")
    if not isinstance(content, bytes) or not content:
        raise BadRequest("file must be non-empty")
    if "photo" in arguments and not content.startswith((b"\x89PNG", b"\xff\xd8")):
        raise BadRequest("IMAGE_PROCESS_FAILED")
    if len(caption.encode("utf-16-le")) > 2 * 1024:
        raise BadRequest("message caption is too long")
    _check_entities(caption, arguments.get("caption_entities", []))
    return caption, arguments.get("caption_entities", []), ()


def _voice_content(arguments):
    audio, caption, entities = (
        arguments.get("voice"),
        arguments.get("caption", ""),
        arguments.get("caption_entities", []),
    )
    if not isinstance(audio, bytes) or not audio.startswith(b"OggS") or audio[28:36] != b"OpusHead":
        raise BadRequest("the stand-in takes only an upload of OGG with Opus")
    if not isinstance(arguments.get("duration", 0), int):
        raise BadRequest("the duration is a whole number of seconds")
    if len(caption.encode("utf-16-le")) > 2 * 1024:
        raise BadRequest("message caption is too long")
    _check_entities(caption, entities)
    return caption, entities, ()


def _content(arguments, buttons=()):
    text, entities = arguments.get("text", ""), arguments.get("entities", [])
    _check_text(text)
    _check_entities(text, entities)
    if "reply_markup" in arguments:
        keys = [key for row in arguments["reply_markup"]["inline_keyboard"] for key in row]
        buttons = tuple((key["text"], key["callback_data"]) for key in keys)
    if not all(label.strip() and 1 <= len(data.encode()) <= 64 for label, data in buttons):
        raise BadRequest("BUTTON_DATA_INVALID")
    return text, entities, buttons


def covered(text, entity):
    """The text under an entity. Raises if the entity starts or ends inside a character."""
    start = 2 * entity["offset"]
    return text.encode("utf-16-le")[start : start + 2 * entity["length"]].decode("utf-16-le")


def _check_text(text):
    if re.search("[\ud800-\udfff]", text):
        raise BadRequest("strings must be encoded in UTF-8")
    if not text.strip():
        raise BadRequest("message text is empty")
    if len(text.encode()) > 32_768:
        raise BadRequest("text is too long")
    if len(text.encode("utf-16-le")) > 2 * 4096:
        raise BadRequest("message is too long")


def _check_entities(text, entities):
    units = len(text.encode("utf-16-le")) // 2
    if len(entities) > 100:
        raise BadRequest("the stand-in takes at most 100 styles, since Telegram drops the rest unasked")
    for entity in entities:
        kind = entity["type"]
        if kind not in EMPHASES | ENTITY_FIELDS.keys():
            raise BadRequest("can't parse MessageEntity: Unsupported type specified")
        if entity.keys() - {"type", "offset", "length"} - ENTITY_FIELDS.get(kind, set()):
            raise BadRequest("can't parse MessageEntity: unexpected field")
        if entity["offset"] < 0 or entity["length"] <= 0 or entity["offset"] + entity["length"] > units:
            raise BadRequest("can't parse entities: entity lies outside the text")
        try:
            covered(text, entity)
        except UnicodeDecodeError:
            raise BadRequest("can't parse entities: entity ends in a middle of a UTF-16 symbol") from None
    for first, second in combinations(sorted(entities, key=lambda each: (each["offset"], -each["length"])), 2):
        end = first["offset"] + first["length"]
        if second["offset"] >= end:
            continue
        kinds = {first["type"], second["type"]}
        if second["offset"] + second["length"] > end:
            raise BadRequest("can't parse entities: entities overlap, and neither contains the other")
        if len(kinds) == 1 or (kinds & CODES and "blockquote" not in kinds):
            raise BadRequest("can't parse entities: these entities cannot be nested")


@contextmanager
def telegram_stand_in():
    with webhook_sink() as sink:
        telegram = Telegram(sink)
        try:
            yield telegram
        finally:
            telegram.rival_polls()  # Lets go of the thread that holds an open poll.
