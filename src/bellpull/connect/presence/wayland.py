"""Follows input on KDE, Sway and other compositors that have the `ext-idle-notify-v1` protocol.

They cannot be asked for the idle time: they only send events. So the watcher listens, and keeps the time of the last
input as a file's modification time, which hooks can read too.
"""

import socket
import struct
from collections.abc import Iterator
from pathlib import Path

from bellpull.connect.presence.commands import Surroundings
from bellpull.core.clock import SystemClock

# The compositor reports `idled` after this long without input, and `resumed` at the next.
IDLE_MILLISECONDS = 1000
_NOTIFIER_NAME, _SEAT_NAME = b"ext_idle_notifier_v1\0", b"wl_seat\0"
# The ids of our objects, which the protocol wants in the order of their creation.
_DISPLAY, _REGISTRY, _CALLBACK, _SEAT, _NOTIFIER, _NOTIFICATION = range(1, 7)
_SYNC, _GET_REGISTRY = 0, 1
_BIND = _GLOBAL = _IDLED = 0


def idle_seconds(surroundings: Surroundings) -> float:
    return abs(SystemClock().now().timestamp() - _last_input_file(surroundings).stat().st_mtime)


def listen(surroundings: Surroundings) -> None:
    """Keep the file up to date until the compositor goes away. It returns at once if that lacks the protocol."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(_socket_path(surroundings)))
        connection.settimeout(2 * IDLE_MILLISECONDS / 1000)
        events = _events(connection)
        if not _subscribe(connection, events):
            return
        idle = False
        for event in events:
            if event is None and not idle:
                _send(connection, _DISPLAY, _SYNC, _CALLBACK)  # A frozen compositor is silent too.
            elif event and event[0] in (_NOTIFICATION, _CALLBACK):
                idle = event[1] == _IDLED if event[0] == _NOTIFICATION else idle
                if not idle:
                    _last_input_file(surroundings).touch()


def _subscribe(connection: socket.socket, events: Iterator[tuple[int, int, bytes] | None]) -> bool:
    _send(connection, _DISPLAY, _GET_REGISTRY, _REGISTRY)
    _send(connection, _DISPLAY, _SYNC, _CALLBACK)
    offered: dict[bytes, tuple[int, int]] = {}
    for sender, opcode, body in filter(None, events):
        if sender == _CALLBACK:
            break
        if (sender, opcode) == (_REGISTRY, _GLOBAL):
            name, length = struct.unpack_from("=II", body)
            offered.setdefault(body[8 : 8 + length], (name, *struct.unpack("=I", body[-4:])))
    if not {_SEAT_NAME, _NOTIFIER_NAME} <= offered.keys():
        return False
    version = min(offered[_NOTIFIER_NAME][1], 2)
    _send(connection, _REGISTRY, _BIND, offered[_SEAT_NAME][0], _SEAT_NAME, 1, _SEAT)
    _send(connection, _REGISTRY, _BIND, offered[_NOTIFIER_NAME][0], _NOTIFIER_NAME, version, _NOTIFIER)
    # Request 2, which version 2 added, counts input alone. Request 1 also counts a playing video as activity.
    _send(connection, _NOTIFIER, version, _NOTIFICATION, IDLE_MILLISECONDS, _SEAT)
    return True


def _send(connection: socket.socket, receiver: int, opcode: int, *arguments: int | bytes) -> None:
    body = b"".join(
        struct.pack("=I", each)
        if isinstance(each, int)
        else struct.pack(f"=I{len(each)}s{-len(each) % 4}x", len(each), each)
        for each in arguments
    )
    connection.sendall(struct.pack("=II", receiver, (8 + len(body)) << 16 | opcode) + body)


def _events(connection: socket.socket) -> Iterator[tuple[int, int, bytes] | None]:
    """Each event's sender, opcode and arguments; or None when the socket's time-out passes without one."""
    unread = b""
    while True:
        sender, header = struct.unpack_from("=II", unread) if len(unread) >= 8 else (0, 0)
        if 8 <= (size := header >> 16) <= len(unread):
            yield sender, header & 0xFFFF, unread[8:size]
            unread = unread[size:]
            continue
        try:
            if not (received := connection.recv(4096)):
                return
            unread += received
        except TimeoutError:
            yield None


def _socket_path(surroundings: Surroundings) -> Path:
    return Path(surroundings.get("XDG_RUNTIME_DIR", "/"), surroundings["WAYLAND_DISPLAY"])


def _last_input_file(surroundings: Surroundings) -> Path:
    path = _socket_path(surroundings)
    return path.with_name(f"bellpull-input-{path.name}")
