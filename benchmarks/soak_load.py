"""What agents, scripts and the owner do during `soak.py`, and the record of what was accepted and what arrived.

Each text holds a mark, such as `card17x`, by which it is recognised wherever it turns up.
"""

import random
import re
import time
from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count
from types import SimpleNamespace
from typing import Any

import httpx2
from rig import from_tests
from soak_services import Service, Shown

from bellpull.client import BellpullError, Client
from bellpull.core.home import LocalAccess
from bellpull.server.web.tabs import TABS

AGENTS, SCRIPTS = 4, 12
# How often each method of `Load` is called on a busy day.
BUSY_DAY = {
    "notice": 600,
    "inbound": 600,
    "attachment": 100,
    "progress": 200,
    "reminder": 50,
    "reminder_burst": 10,
    "card": 300,
    "notice_for_reply": 100,
    "chat": 100,
    "session_report": 1000,
    "abandoned_poll": 300,
    "mcp_session": 100,
    "page_view": 200,
    "check_in": 300,
}
TWO_WAY = ("ntfy", "matrix", "slack", "discord", "telegram")
# These lose a tap that finds no bot connected, and say so. The owner then taps again.
LOSE_TAPS = ("slack", "discord")
_MARK = re.compile(r"\b([a-z]+)\d+x\b")
_REPEATED = "calls repeated after `unavailable`"
_FILLER = "The build ran **214 tests** in `shop`, and wrote its report. "
_INBOUND: dict[str, Callable[[str], dict[str, Any]]] = {
    "/in/ntfy/disks": lambda text: {"content": text},
    "/in/gotify/message": lambda text: {"json": {"message": text}},
    "/in/slack/{token}": lambda text: {"json": {"text": text}},
    "/in/apprise": lambda text: {"json": {"message": text}},
    "/in/alertmanager": lambda text: {
        "json": {"status": "firing", "groupKey": text, "alerts": [{"annotations": {"summary": text}}]}
    },
}


class RetryingClient(Client):
    """On a machine that is short of processor time, a call may be refused for a locked database. It is made again."""

    def __init__(self, url: str, token: str, counts: Counter[str]) -> None:
        super().__init__(url, token)
        self._counts = counts

    def call(self, operation: str, arguments: Mapping[str, Any] | None = None) -> Any:
        while True:
            try:
                return super().call(operation, arguments)
            except BellpullError as error:
                if error.reason != "locked":
                    raise
                self._counts[_REPEATED] += 1


@dataclass(frozen=True)
class Sender:
    name: str
    token: str
    client: Client


def scripted_answer(request: Any) -> Any:
    """A model that calls one tool, and then repeats the marks of the owner's message."""
    if request["messages"][-1]["role"] != "tool":
        return from_tests("openai:uses")(("list_reminders", {}))
    asked = [each["content"] for each in request["messages"] if each["role"] == "user"][-1]
    return " ".join(["Nothing is planned.", *(f"answer{number}x" for number in re.findall(r"chat(\d+)x", asked))])


class Load:
    def __init__(self, server: LocalAccess, services: dict[str, Service]) -> None:
        self.counts: Counter[str] = Counter()
        self._owner = owner = RetryingClient(server.url, server.owner_token, self.counts)
        self._services = services
        self._random, self._numbers = random.Random(1), count()
        self._agents = [self._sender(f"agent{number}", "worker") for number in range(AGENTS)]
        self._scripts = [self._sender(f"script{number}", "sender") for number in range(SCRIPTS)]
        # A new connection for each request, as scripts make.
        single = httpx2.Limits(max_keepalive_connections=0)
        self._http = httpx2.Client(base_url=owner.url, trust_env=False, timeout=60, limits=single)
        self._browser = httpx2.Client(base_url=owner.url, trust_env=False, timeout=60, headers={"Origin": owner.url})
        self._browser.post("/sign-in", data={"code": owner.sign_in_link()["path"].partition("=")[2]})
        # The marks that must arrive, and those that have, at the owner or at an agent.
        self.expected: set[str] = set()
        self.arrived: set[str] = set()
        # For each channel, when messages arrived there, and when answers from there reached an agent.
        self.received: dict[str, list[float]] = {name: [] for name in services}
        self.answered: dict[str, list[float]] = {name: [] for name in TWO_WAY}
        self._answered_on: dict[str, str] = {}
        self._taps: dict[str, Callable[[], object]] = {}
        self._set_up_channels()

    def _sender(self, name: str, role: str) -> Sender:
        token = self._owner.call("create_token", {"name": name, "role": role})["token"]
        return Sender(name, token, RetryingClient(self._owner.url, token, self.counts))

    def _set_up_channels(self) -> None:
        """Turn pacing off, so that each notice is a message, and give each channel its share of them."""
        self._owner.notification_settings(max_urgent_per_hour=None, max_decisions_per_hour=None, merge_minutes=0)
        names = list(self._services)
        for name in names:
            self._owner.set_rule(kind=name, channel=name)
        for number, script in enumerate(self._scripts):
            self._owner.set_rule(source=script.name, channel=names[number % len(names)])
        for name in ("slack", "discord"):
            code, say = self._owner.pair_chat(channel=name)["message"], self._services[name].say
            assert code and say
            while not self._owner.list_chats(type=name)["bots"][0]["chats"]:
                say(code)
                time.sleep(1)

    def lead_with(self, name: str) -> None:
        """Cards and reminders take the first channel that is on, so the owner switches off those before this one."""
        switches = {each: number >= TWO_WAY.index(name) for number, each in enumerate(TWO_WAY)}
        self._owner.notification_settings(channels=switches)

    def _request(self, method: str, path: str, token: str, **options: Any) -> httpx2.Response:
        headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
        while (answer := self._http.request(method, path, headers=headers, **options)).status_code == 503:
            self.counts[_REPEATED] += 1
        return answer.raise_for_status()

    def _text(self, what: str) -> tuple[str, str]:
        mark = f"{what}{next(self._numbers)}x"
        return mark, f"{mark} {_FILLER * self._random.randint(1, 10)}"

    def _notify(self, what: str, **more: Any) -> tuple[str, Client, str]:
        (mark, text), agent = self._text(what), self._random.choice(self._agents).client
        kind = self._random.choice(list(self._services))
        made = agent.call("notify_user", {"text": text, "kind": kind, "key": mark, "session": mark} | more)
        self.expected.add(mark)
        return mark, agent, made["id"]

    def notice(self) -> None:
        self._notify("notice", priority=self._random.choice(["normal"] * 9 + ["urgent"]))

    def attachment(self) -> None:
        log = b64encode(self._random.randbytes(20_000).hex("\n", 32).encode()).decode()
        self._notify("file", attachments=[{"name": "build.log", "content": log}])

    def progress(self) -> None:
        kind = self._random.choice(TWO_WAY)
        self._notify("progress", kind=kind, topic=kind, session=None, update=True)

    def inbound(self) -> None:
        (mark, text), script = self._text("inbound"), self._random.choice(self._scripts)
        path, carrying = self._random.choice(list(_INBOUND.items()))
        self._request("POST", path.format(token=script.token), script.token, **carrying(text))
        self.expected.add(mark)

    def check_in(self) -> None:
        token = self._random.choice(self._scripts).token
        self._request("GET", f"/in/ping/{token}/backup", token)

    def reminder(self) -> None:
        mark, text = self._text("reminder")
        self._owner.schedule_reminder(text=text, when="in 5 seconds")
        self.expected.add(mark)

    def reminder_burst(self) -> None:
        """Many for the same second, of which one is cancelled and one put off."""
        due = (datetime.now(UTC) + timedelta(seconds=60)).replace(microsecond=0)
        texts = [self._text("reminder") for _ in range(self._random.randint(5, 40))]
        made = [self._owner.schedule_reminder(text=text, when=due.isoformat())["id"] for _, text in texts]
        self._owner.cancel_reminder(id=made[0])
        self._owner.snooze_reminder(id=made[1], when=(due + timedelta(seconds=5)).isoformat())
        self.expected.update(mark for mark, _ in texts[1:])

    def card(self) -> None:
        (mark, text), agent = self._text("card"), self._random.choice(self._agents).client
        made = agent.ask_user(question=text, options=["Yes", "No"], session=mark)
        self.expected |= {mark, f"tap {mark}"}
        while not (decision := agent.get_decisions(ids=[made["id"]], wait_seconds=20)["decisions"][0])["final"]:
            if self._answered_on.get(mark) in LOSE_TAPS:
                self.counts["taps repeated on Slack and Discord"] += 1
                self._taps[mark]()
        if decision["choice"] == "Yes":
            self._note_answer(f"tap {mark}", self._answered_on[mark])

    def notice_for_reply(self) -> None:
        mark, agent, notice = self._notify("tell", kind=self._random.choice(TWO_WAY))
        while not (replies := agent.get_replies(notice=notice, wait_seconds=20)["replies"]):
            if self._answered_on.get(mark) == "":
                return
        if replies[0]["text"] == "Go on":
            self._note_answer(f"reply {mark}", self._answered_on[mark])

    def _note_answer(self, mark: str, channel: str) -> None:
        self.arrived.add(mark)
        self.answered[channel].append(time.monotonic())

    def chat(self) -> None:
        number, say = (
            next(self._numbers),
            self._random.choice([each.say for each in self._services.values() if each.say]),
        )
        say(f"What is planned? chat{number}x")
        self.expected.add(f"answer{number}x")

    def session_report(self) -> None:
        """Each coding session ends after about 25 reports."""
        session = next(self._numbers) // 80
        state = self._random.choice(["working"] * 24 + ["ended"])
        arguments = {"session": f"shop {session}", "runtime": "Codex", "project": "shop", "state": state}
        self._agents[session % AGENTS].client.call("report_session", arguments | {"by_owner": True})

    def abandoned_poll(self) -> None:
        agent, wait = self._random.choice(self._agents), {"session": "nothing", "wait_seconds": 300}
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_replies", "arguments": wait}}
        path, body = self._random.choice([("/v1/get_replies", wait), ("/mcp", call)])
        with suppress(httpx2.ReadTimeout):
            answer = self._request("POST", path, agent.token, json=body, timeout=httpx2.Timeout(60, read=1))
            raise RuntimeError(f"The poll did not wait: {answer.text}")

    def mcp_session(self) -> None:
        (mark, text), agent = self._text("mcp"), self._random.choice(self._agents)
        connection = from_tests("mcp:over_http")(SimpleNamespace(url=self._owner.url), agent.token)
        arguments = {"text": text, "kind": self._random.choice(list(self._services))}
        _, made = from_tests("mcp:converse")(connection, ("notify_user", arguments))
        if "error" not in made:
            self.expected.add(mark)
        elif made["error"].get("reason") == "locked":
            self.counts[_REPEATED] += 1
            self.mcp_session()
        else:
            raise RuntimeError(made["error"])

    def page_view(self) -> None:
        self._browser.get(f"/{self._random.choice(TABS).name}").raise_for_status()
        self._request("GET", "/metrics", self._agents[0].token)

    def read(self, channel: str) -> None:
        """The owner reads a channel, taps each new card there, and replies to each notice that wants it."""
        for shown in self._services[channel].read():
            marks = {found[0]: found[1] for found in _MARK.finditer(shown.text)}
            self.received[channel] += [time.monotonic()] * bool(marks)
            for mark, what in marks.items():
                if mark not in self.arrived:
                    self._answer(channel, shown, mark, what, alone=len(marks) == 1)
                elif what == "card" and shown.tap and f"tap {mark}" not in self.arrived:
                    # A send that was cut off is repeated, and only the later copy's buttons work.
                    with suppress(KeyError):  # This copy says that it has been settled.
                        shown.tap("Yes")
                self.arrived.add(mark)

    def _answer(self, channel: str, shown: Shown, mark: str, what: str, *, alone: bool) -> None:
        if what == "card" and shown.tap:
            self._taps[mark] = partial(shown.tap, "Yes")
            self._answered_on[mark] = channel
            shown.tap("Yes")
        elif what == "tell" and shown.reply and alone:
            self._answered_on[mark] = channel
            self.expected.add(f"reply {mark}")
            shown.reply("Go on")
        elif what == "tell":
            self._answered_on[mark] = ""  # It is one line of a digest.
