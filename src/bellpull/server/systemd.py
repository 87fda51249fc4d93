"""What the server tells systemd, if systemd started it."""

import os
import socket

from bellpull.core import failures


def tell_systemd(state: str) -> None:
    address = os.environ.get("NOTIFY_SOCKET")
    if not address:
        return
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
            line.settimeout(1)
            line.sendto(state.encode(), f"\0{address[1:]}" if address.startswith("@") else address)
    except OSError:
        failures.note("systemd")


def systemd_patience() -> float | None:
    """The seconds after which systemd restarts a server that it has not heard from."""
    microseconds = os.environ.get("WATCHDOG_USEC", "")
    return int(microseconds) / 1e6 if microseconds.isdecimal() else None
