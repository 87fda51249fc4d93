"""A typical call of each operation, on an installation that history.py has built."""

import base64
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any

from bellpull.channels.recording import RecordingChannel
from bellpull.core.callers import Caller, Role
from bellpull.core.clock import VirtualClock
from bellpull.notices.active_channels import Channels
from bellpull.server.operations import OPERATIONS
from bellpull.server.simulation.gateway import SimulatedGateway

Arguments = dict[str, Any]
# These need a service, an agent or a voice.
OUTSIDE = {
    "voices",
    "calendar_week",
    "weather",
    "choose_voice",
    "chat",
    "rewrite_note",
    "pair_chat",
    "unpair_chat",
    "pair_telegram",
    "unpair_telegram",
}

_SESSION = {"session": "shop 1", "runtime": "Codex", "project": "shop", "state": "working"}


class Site:
    """A gateway on a virtual clock. A call includes whatever it gives the loops to do."""

    def __init__(self, stage: SimulatedGateway, phone: RecordingChannel) -> None:
        self.stage = stage
        self.phone = phone
        self._numbers = count()

    def call(self, operation: str, arguments: Arguments, role: Role = Role.OWNER) -> dict[str, Any]:
        result = self.stage.call(Caller(role, role.value, "benchmark"), operation, arguments)
        self.stage.rest()
        return result

    def fresh(self) -> str:
        return f"item{next(self._numbers)}"

    def make(self, operation: str) -> str:
        """Create something for another call to work on."""
        return str(self.call(operation, CASES[operation](self))["id"])

    def prepare(self, case: str) -> Callable[[], object]:
        """The call itself, with all that leads up to it done."""
        self.stage.advance(self.stage.clock.now() + timedelta(seconds=1))  # Within an agent's calls a minute.
        operation, arguments = case.split()[0], CASES.get(case, lambda site: {})(self)
        role = next(op.role for op in OPERATIONS if op.name == operation)
        return lambda: self.call(operation, arguments, role if role in (Role.WORKER, Role.ASSISTANT) else Role.OWNER)


@contextmanager
def site_at(path: Path, now: datetime) -> Iterator[Site]:
    phone = RecordingChannel("phone")
    stage = SimulatedGateway(f"sqlite:///{path}", VirtualClock(now), Channels([phone], RecordingChannel("local")))
    stage.start()
    try:
        site = Site(stage, phone)
        site.call("notification_settings", {"quiet_hours": None, "max_per_hour": 1000, "max_decisions_per_hour": 1000})
        yield site
    finally:
        stage.stop()


def _stored(site: Site) -> dict[str, str]:
    site.stage.call(Caller(Role.WORKER, "storer", "http"), "notify_user", {"text": "Stored"})
    return {"source": "storer"}


def _asker(site: Site) -> dict[str, str]:
    site.stage.call(Caller(Role.WORKER, "asker", "http"), "ask_user", {"question": site.fresh()})
    site.stage.rest()
    return {"source": "asker"}


def _permission(site: Site) -> Arguments:
    site.call("report_session", _SESSION)
    request = {"kind": "confirm", "target": "shop", "session": "shop 1", "summary": "Run it"}
    return request | {"payload": {"description": site.fresh()}}


def _allowed(site: Site) -> dict[str, str]:
    card = site.make("request_permission")
    site.call("decide", {"id": card, "choice": "allow_session"})
    return {"id": card}


def _settled(site: Site) -> dict[str, str]:
    card = site.call("request_permission", _permission(site), Role.WORKER)
    return {"id": card["id"], "outcome": "allowed"}


def _gated(site: Site) -> Arguments:
    return _permission(site) | {"server": "one"}


def _claimable(site: Site) -> dict[str, str]:
    card = site.call("request_call", _gated(site), Role.WORKER)["id"]
    site.call("decide", {"id": card, "choice": "approve"})
    return {"id": card, "claimant": "first"}


def _claimed(site: Site) -> dict[str, Any]:
    claim = _claimable(site)
    site.call("claim_call", claim | {"will_finish": True}, Role.WORKER)
    return {"id": claim["id"], "answered": True}


def _token(site: Site) -> str:
    site.call("create_token", {"name": (name := site.fresh())})
    return name


def _fixed(**arguments: Any) -> Callable[[Site], Arguments]:
    return lambda site: arguments


def _attached(site: Site) -> Arguments:
    log = {"name": "build.log", "content": base64.b64encode(b"ok\n" * 10_000).decode()}
    site.call("notify_user", {"text": site.fresh(), "attachments": [log]})
    return {"id": site.call("notices", {"limit": 1})["notices"][0]["attachments"][0]["id"]}


def _of(maker: str, **arguments: Any) -> Callable[[Site], Arguments]:
    return lambda site: {"id": site.make(maker), **arguments}


def _worded(field: str = "text", **arguments: Any) -> Callable[[Site], Arguments]:
    return lambda site: {field: site.fresh(), **arguments}


def _book(site: Site) -> Arguments:
    text = f"{site.fresh()}\n\n" + "A line of prose.\n\n" * 20
    return {"content": base64.b64encode(text.encode()).decode(), "filename": "book.txt"}


# An operation's name, and after it what sets the case apart. One that is not here is called with no arguments.
CASES: dict[str, Callable[[Site], Arguments]] = {
    "notices": _fixed(),
    "notices deep": _fixed(before="n500"),
    "notices of kinds": _fixed(kinds=["done", "failed"]),
    "notices of a session": _fixed(session="run3"),
    "notices of a source": _fixed(source="agent3"),
    "notices of an unknown source": _fixed(source="nobody"),
    "notices of a status": _fixed(status="suppressed"),
    "notices of a session, kind and status": _fixed(session="run3", kinds=["done"], status="sent"),
    "notices of a kind, held": _fixed(kinds=["done"], status="held"),
    "notices of an unknown kind, sent": _fixed(kinds=["unknown"], status="sent"),
    "notices since": _fixed(since="12h"),
    "notices since, of a kind and status": _fixed(since="12h", kinds=["done"], status="sent"),
    "notices until, of a kind": _fixed(until="12h", kinds=["done"]),
    "notices found by search": _fixed(search="nightly"),
    "notices searched in vain": _fixed(search="zebra"),
    "notices filtered in vain": _fixed(kinds=["done"], status="suppressed"),
    "notices unread": _fixed(unread=True),
    "notices unread and urgent": _fixed(unread=True, priority="urgent"),
    "reply": _of("notify_user", text="Go on"),
    "acknowledge": _of("notify_user"),
    "acknowledge all": _fixed(all=True),
    "notice_timeline of a week": _fixed(hours=168),
    "audit of a source": _fixed(source="agent3"),
    "explain": _fixed(id="n500"),
    "explain a reminder": _fixed(id="r500"),
    "notify_user": lambda site: {"text": site.fresh(), "session": site.fresh(), "topic": "build", "key": site.fresh()},
    "notify_user urgent": _worded(priority="urgent"),
    "list_attachments": _of("notify_user"),
    "read_attachment": _attached,
    "replay": _fixed(days=1),
    "voice_note": _worded(),
    "check_in": _fixed(name="backup", every="1d"),
    "notification_settings changed": lambda site: {"quiet_hours": _night(site)},
    "ask_user": _worded("question"),
    "request_action": lambda site: {
        "kind": "confirm",
        "target": site.fresh(),
        "payload": {"description": "Restart the build"},
        "summary": "Restart it",
    },
    "withdraw_decision": _of("ask_user"),
    "decide": _of("ask_user", choice="yes"),
    "report_session": _fixed(**_SESSION),
    "report_presence": _fixed(sessions=[{"session": "shop 2", "idle_seconds": 3}]),
    "request_permission": _permission,
    "settle_at_terminal": _settled,
    "request_call": _gated,
    "claim_call": _claimable,
    "finish_call": _claimed,
    "revoke_allowance": _allowed,
    "autonomy": _fixed(weeks=1),
    "schedule_reminder": _worded(when="tomorrow at 5"),
    "snooze_reminder": _of("schedule_reminder", when="in 5 hours"),
    "cancel_reminder": _of("schedule_reminder"),
    "manage_trigger": _of("schedule_reminder", action="pause"),
    "schedule_job": _worded("prompt", when="in 3 days"),
    "set_rule": _worded("source", attention="muted"),
    "add_checklist_item": _worded(),
    "remove_checklist_item": _of("add_checklist_item"),
    "remember": _worded(),
    "recall": _fixed(query="item1"),
    "forget": _of("remember"),
    "write_reflection": _worded(),
    "edit_reflection": _of("write_reflection", text="Changed"),
    "delete_reflection": _of("write_reflection"),
    "import_book": _book,
    "read_book": _of("import_book"),
    "turn_page": _of("import_book", page=1),
    "delete_book": _of("import_book"),
    "get_turn": _fixed(id="t10"),
    "create_token": _worded("name"),
    "revoke_token": lambda site: {"name": _token(site)},
    "dismiss_decisions": _asker,
    "reset_storage": _stored,
}


def _night(site: Site) -> dict[str, str]:
    """Quiet hours that differ from the last, and are far from now."""
    start = site.stage.clock.now() + timedelta(hours=10)
    return {"start": f"{start:%H:%M}", "end": f"{start + timedelta(minutes=1 + int(site.fresh()[4:]) % 200):%H:%M}"}


def cases() -> list[str]:
    """At least one for each operation in the catalogue that needs nothing outside."""
    names = [op.name for op in OPERATIONS if op.name not in OUTSIDE]
    return [case for name in names for case in dict.fromkeys([name, *CASES]) if case.split()[0] == name]
