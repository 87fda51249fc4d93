"""The text of the watchdog's alerts."""

import secrets
import socket
from datetime import datetime, tzinfo

from bellpull.core.status_files import StatusFile
from bellpull.watchdog.outages import ServerChange, ServerCondition, ServerObservation, ServerOutage

_LOG = "Its log may say why; restarting it loses nothing."
_CONDITIONS = {
    ServerCondition.STALLED: ("is running, but its loops are not advancing", _LOG),
    ServerCondition.FROZEN: ("is frozen: its process exists, but shows no sign of life", _LOG),
    ServerCondition.KILLED: ("has stopped without shutting down: it crashed, was killed or lost power", _LOG),
    ServerCondition.STOPPED: (
        "was stopped, and has not been started again",
        "If that is meant to last, stop the watchdog too.",
    ),
    ServerCondition.ABSENT: ("is not running", "`bellpull serve` starts it, or says why it cannot."),
}


class Alert(StatusFile):
    id: str
    news: ServerChange
    title: str
    text: str


def write_alert(
    news: ServerChange, outage: ServerOutage, observed: ServerObservation | None, now: datetime, zone: tzinfo
) -> Alert:
    server, since = f"The server on {_code(socket.gethostname())}", _moment(outage.since, zone)
    if news is ServerChange.RECOVERED:
        # It names the outage, because the alert may never have got through.
        title = "bellpull has recovered"
        text = f"{server} is working again, as of {_moment(now, zone)}. It had been out since {since}."
    else:
        condition, advice = _CONDITIONS[observed.condition if observed else ServerCondition.ABSENT]
        cause = f" ({_code(observed.status.cause)})" if observed and observed.alive and observed.status.cause else ""
        title = "bellpull is still down" if news is ServerChange.STILL_BROKEN else "bellpull is down"
        text = f"{server} {condition}{cause}. Since {since}, reminders and notices may not be reaching you. {advice}"
    return Alert(id=f"w{secrets.token_hex(8)}", news=news, title=title, text=text)


def _moment(moment: datetime, zone: tzinfo) -> str:
    return f"{moment.astimezone(zone):%a %d %b %H:%M %Z}"


def _code(text: str) -> str:
    return "`" + " ".join(text.replace("`", "'").split()) + "`"
