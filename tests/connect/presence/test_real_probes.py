"""A real X server, a real tmux and real terminals."""

import os
import pty
import select
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from bellpull.connect.presence import toasts
from bellpull.connect.presence.probes import idle_seconds, tmux_clients
from tests.support.desktop import desktop_session
from tests.support.programs import require, wait_for


@contextmanager
def terminal():
    """Yields the keyboard and screen's end, and the program's end."""
    ends = pty.openpty()
    try:
        yield ends
    finally:
        for end in ends:
            os.close(end)


def read_until(screen, expected):
    shown = b""
    while expected not in shown and select.select([screen], [], [], 10)[0]:
        shown += os.read(screen, 4096)
    return shown


def test_x11_follows_the_keyboard_and_a_display_that_has_gone_means_away(tmp_path):
    with desktop_session(tmp_path) as desktop:
        x11 = {"DISPLAY": desktop.display}
        before = wait_for(lambda: (idle := idle_seconds(x11) or 0) > 1.5 and idle, what="the display to be idle")
        subprocess.run([require("xdotool"), "key", "a"], env=x11, check=True)
        after = idle_seconds(x11)
    assert after < before
    assert idle_seconds(x11) is None


def test_over_ssh_input_counts_and_output_does_not():
    with terminal() as (keyboard, program):
        ssh = {"SSH_TTY": os.ttyname(program)}
        os.utime(program, (time.time() - 600,) * 2)
        toasts.show(ssh, "shop", "Needs\nyou\x1b[2J\x07")
        shown, after_output = read_until(keyboard, b"\x07\x07"), idle_seconds(ssh)
        os.write(keyboard, b"y\n")
        os.read(program, 10)
        after_input = idle_seconds(ssh)
    assert shown == b"\x1b]9;bellpull: shop: Needs you\\x1b[2J\\x07\x07\x07"
    assert after_output > 590
    assert after_input < 60


@pytest.mark.parametrize(("last_input", "present"), [(-30, False), (30, True)])
def test_the_runtimes_own_terminal_counts_once_it_was_typed_at(last_input, present):
    hook = "from bellpull.connect.presence.probes import at_desk; print(at_desk())"
    runtime = f"import os, subprocess, sys; os.open(os.ttyname(0), 0); subprocess.run([sys.executable, '-c', {hook!r}])"
    with terminal() as (_, program):
        os.utime(program, (time.time() + last_input,) * 2)
        options = {"env": os.environ | {"BELLPULL_PRESENCE": ""}, "start_new_session": True, "text": True}
        answer = subprocess.check_output([sys.executable, "-c", runtime], stdin=program, **options)
    assert answer == f"{present}\n"


def test_tmux_follows_its_attached_clients_and_shows_text_as_text(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tmux")  # A socket's path must be short.
    tmux = [require("tmux"), "-S", str(folder / "s"), "-f", os.devnull]
    inside = {"TMUX": f"{folder / 's'},0,0", "PATH": os.environ["PATH"]}
    subprocess.run([*tmux, "new-session", "-d", "cat"], check=True)
    try:
        detached = idle_seconds(inside)
        with terminal() as (keyboard, client):
            files = dict.fromkeys(("stdin", "stdout", "stderr"), client)
            with subprocess.Popen([*tmux, "attach"], env={"TERM": "xterm", "LANG": "C.UTF-8"}, **files) as attached:
                try:
                    ((attached_at, _),) = wait_for(lambda: tmux_clients(inside), what="the client")
                    wait_for(lambda: (idle_seconds(inside) or 0) > 1.2, what="the client to be idle")
                    subprocess.run([*tmux, "send-keys", "a"], check=True)
                    ((after_send_keys, _),) = tmux_clients(inside)
                    os.write(keyboard, b"typed")
                    read_until(keyboard, b"typed")
                    ((after_typing, _),) = tmux_clients(inside)
                    toasts.show(inside, "shop", "#(echo no) #{pid} 5%d;")
                    shown = read_until(keyboard, b"%d;")
                finally:
                    attached.kill()
    finally:
        subprocess.run([*tmux, "kill-server"], check=True)
    assert detached is None
    assert after_send_keys == attached_at
    assert after_typing > attached_at
    assert b"bellpull: shop: #(echo no) #{pid} 5%d;" in shown
