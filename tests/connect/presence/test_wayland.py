"""Against a stand-in for a compositor, written from the protocol's description."""

import os
import socket
import struct
import threading

import pytest

from bellpull.connect.presence import wayland
from bellpull.connect.presence.probes import idle_seconds
from tests.support.programs import wait_for


def event(sender, opcode, body=b""):
    return struct.pack("=II", sender, (8 + len(body)) << 16 | opcode) + body


def offer(name, interface, version):
    padded = interface + bytes(4 - len(interface) % 4)
    return event(2, 0, struct.pack("=II", name, len(interface) + 1) + padded + struct.pack("=I", version))


def request(stream):
    receiver, header = struct.unpack("=II", stream.read(8))
    return receiver, header & 0xFFFF, stream.read((header >> 16) - 8)


@pytest.mark.parametrize(("version", "opcode"), [(1, 1), (2, 2), (3, 2)])
def test_input_is_noted_when_the_compositor_reports_it(tmp_path_factory, version, opcode):
    folder = tmp_path_factory.mktemp("wl")
    surroundings = {"XDG_RUNTIME_DIR": str(folder), "WAYLAND_DISPLAY": "w"}
    listener = threading.Thread(target=wayland.listen, args=[surroundings], daemon=True)
    with socket.create_server(os.fspath(folder / "w"), family=socket.AF_UNIX) as server:
        listener.start()
        with server.accept()[0] as client, client.makefile("rb") as stream:
            client.sendall(offer(5, b"wl_seat", 8) + offer(9, b"ext_idle_notifier_v1", version) + event(3, 0, bytes(4)))
            *_, subscription = (request(stream) for _ in range(5))
            client.sendall(event(6, 0))
            while_idle = idle_seconds(surroundings)
            client.sendall(event(6, 1))
            wait_for(lambda: idle_seconds(surroundings) is not None, what="the input to be noted")
    listener.join(10)
    assert subscription == (5, opcode, struct.pack("=III", 6, wayland.IDLE_MILLISECONDS, 4))
    assert while_idle is None
    assert not listener.is_alive()
