"""The far side of every channel type for `soak.py`, each behind a relay that can drop connections or refuse them."""

import json
import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx2
from rig import from_tests


class Relay:
    """Passes TCP connections on to the port of a service's URL."""

    def __init__(self, url: str) -> None:
        self._target = ("127.0.0.1", urlsplit(url).port)
        self._open: set[socket.socket] = set()
        self.port = 0
        self._listen()
        self.url = f"http://127.0.0.1:{self.port}"

    def drop(self) -> None:
        for each in list(self._open):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def outage(self, seconds: float) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.drop()
        time.sleep(seconds)
        self._listen()

    def _listen(self) -> None:
        self._listener = socket.create_server(("127.0.0.1", self.port))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, args=[self._listener], daemon=True).start()

    def _accept(self, listener: socket.socket) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[listener.accept()[0]], daemon=True).start()

    def _serve(self, near: socket.socket) -> None:
        with near, socket.create_connection(self._target) as far:
            self._open.add(near)
            back = threading.Thread(target=_copy, args=[far, near], daemon=True)
            back.start()
            _copy(near, far)
            back.join()
            self._open.discard(near)


def _copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(2**16):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


@dataclass(frozen=True)
class Shown:
    """A message that has arrived. On a two-way channel, `tap` takes a label and `reply` a text."""

    text: str
    tap: Callable[[str], object] | None = None
    reply: Callable[[str], object] | None = None


@dataclass(frozen=True)
class Service:
    """`entry` is the channel's table. `read` returns what is new, and `say` writes to the bot as the owner."""

    entry: dict[str, Any]
    read: Callable[[], Sequence[Shown]]
    relay: Relay | None = None
    say: Callable[[str], object] | None = None
    read_every: float = 0.5


def _news(items: list[Any], show: Callable[[Any], Shown]) -> Callable[[], list[Shown]]:
    """A reader of what is appended to a stand-in's list, and of progress messages that have been edited since."""
    taken, progress = 0, dict[int, str]()

    def read() -> list[Shown]:
        nonlocal taken
        numbers, taken, news = [*progress, *range(taken, end := len(items))], end, []
        for number in numbers:
            if (shown := show(items[number])).text != progress.get(number):
                news.append(shown)
            if "progress" in shown.text:
                progress[number] = shown.text
        return news

    return read


def _ntfy(stack: ExitStack, folder: Path) -> Service:
    server = stack.enter_context(from_tests("ntfy:ntfy_server")(folder, cache=folder / "ntfy.db", files=True))
    relay, since = Relay(server.url), "all"
    phone = stack.enter_context(httpx2.Client(base_url=server.url, trust_env=False, timeout=60))

    def show(event: Any) -> Shown:
        buttons = {each["label"]: each for each in event.get("actions", ())}
        code = event["message"].rpartition("To reply, start with ")[2]
        return Shown(
            event["message"],
            lambda label: phone.post(buttons[label]["url"], content=buttons[label]["body"]).raise_for_status(),
            lambda text: phone.post("/soak", content=f"{code} {text}").raise_for_status(),
        )

    def read() -> list[Shown]:
        nonlocal since
        lines = phone.get("/soak/json", params={"poll": 1, "since": since}).raise_for_status().text.splitlines()
        events = [json.loads(line) for line in lines]
        since = events[-1]["id"] if events else since
        return [show(each) for each in events if each["event"] == "message" and "sequence_id" in each]

    return Service({"url": f"{relay.url}/soak", "public_url": server.url, "receive": True}, read, relay)


def _matrix(stack: ExitStack, folder: Path) -> Service:
    synapse = stack.enter_context(from_tests("synapse:synapse_server")(folder))
    chat, message_of = from_tests("matrix:MatrixChat")(synapse), from_tests("matrix:MatrixMessage")
    relay, since = Relay(synapse.url), dict[str, str]()

    def show(event: Any) -> Shown:
        message = message_of(chat, event)
        return Shown(
            event["content"]["body"], partial(chat.tap, chat.owner, message), partial(chat.say, chat.owner, to=message)
        )

    def read() -> list[Shown]:
        page = chat.person.call("GET", "rooms", chat.room, "messages", dir="f", limit=1000, **since)
        since.update({"from": page["end"]} if "end" in page else {})
        posted = (each for each in page["chunk"] if each["type"] == "m.room.message" and each["sender"] == chat.bot.id)
        return [show(each) for each in posted]

    return Service(chat.entry | {"homeserver": relay.url}, read, relay, partial(chat.say, chat.owner), read_every=1)


def _socket_service(name: str, stack: ExitStack, _folder: Path) -> Service:
    service = stack.enter_context(from_tests(name)().serving())
    relay, latest, lock = Relay(f"http://{service.address}"), datetime.now(UTC), threading.Lock()

    def tick() -> datetime:
        nonlocal latest
        with lock:
            latest = max(datetime.now(UTC), latest + timedelta(milliseconds=1))
            return latest

    def say(text: str, to: Any = None) -> None:
        with suppress(ConnectionError):  # The socket is closing, and the message is in the chat's history.
            service.say(service.owner, text, to)

    def tap(message: Any, label: str) -> None:
        with suppress(ConnectionError, KeyError):  # The socket is closing, or the card has been settled.
            service.tap(service.owner, message, label)

    service.address, service.tick = f"127.0.0.1:{relay.port}", tick
    read = _news(service.shown, lambda each: Shown(each.text, partial(tap, each), partial(say, to=each)))
    return Service(service.entry, read, relay, say)


def _telegram(stack: ExitStack, _folder: Path) -> Service:
    telegram = stack.enter_context(from_tests("telegram:telegram_stand_in")())
    relay = Relay(telegram.url)
    read = _news(
        telegram.posts, lambda each: Shown(each.text, partial(telegram.tap, each), partial(telegram.reply, each))
    )
    return Service(telegram.entry | {"api_url": relay.url, "receive": True}, read, relay, telegram.say)


def _webhook(stack: ExitStack, _folder: Path) -> Service:
    sink = stack.enter_context(from_tests("webhook:webhook_sink")())
    relay = Relay(sink.url)
    return Service({"url": relay.url}, _news(sink.received, lambda body: Shown(body["text"])), relay)


def _apprise(stack: ExitStack, folder: Path) -> Service:
    mailpit = stack.enter_context(from_tests("mailpit:mailpit_server")(folder))
    relay = Relay(f"smtp://127.0.0.1:{mailpit.smtp_port}")
    mailpit.smtp_port = relay.port
    api = mailpit._api

    def read() -> list[Shown]:
        # Fetching a mail marks it as read.
        unread = api.get("/search", params={"query": "is:unread", "limit": 1000}).json()["messages"]
        return [Shown(api.get(f"/message/{mail['ID']}").json()["Text"]) for mail in unread]

    return Service({"url": mailpit.apprise_url()}, read, relay, read_every=5)


def _desktop(desktop: Any, _stack: ExitStack, _folder: Path) -> Service:
    seen: set[int] = set()

    def read() -> list[Shown]:
        new = [toast for toast in desktop.toasts() if toast["id"] not in seen]
        seen.update(toast["id"] for toast in new)
        return [Shown(toast["body"]) for toast in new]

    return Service({}, read, read_every=10)


def _terminal(log: Path, stack: ExitStack, _folder: Path) -> Service:
    output = stack.enter_context(log.open(encoding="utf-8"))
    return Service({}, lambda: [Shown(line) for line in output.readlines() if line.startswith("  ")], read_every=5)


@contextmanager
def services(folder: Path, log: Path) -> Iterator[tuple[dict[str, Service], dict[str, str]]]:
    """Yields the services by channel type, and the variables that the server needs. It must print to `log`."""
    with ExitStack() as stack:
        desktop = stack.enter_context(from_tests("desktop:desktop_session")(folder))
        starters: dict[str, Callable[[ExitStack, Path], Service]] = {
            "ntfy": _ntfy,
            "matrix": _matrix,
            "slack": partial(_socket_service, "slack:Slack"),
            "discord": partial(_socket_service, "discord:Discord"),
            "telegram": _telegram,
            "webhook": _webhook,
            "apprise": _apprise,
            "desktop": partial(_desktop, desktop),
            "terminal": partial(_terminal, log),
        }
        started = {kind: start(stack, folder) for kind, start in starters.items()}
        yield started, {"DBUS_SESSION_BUS_ADDRESS": desktop.address}
