"""A network namespace with only loopback, so that a real agent runtime can reach nothing but the test's servers."""

import ctypes
import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tests.support.programs import require

_CLONE_NEWNET = 0x40000000


@contextmanager
def sealed():
    """Move this thread into a new namespace. The threads and processes that it starts there end with the block."""
    if sys.platform != "linux":
        pytest.skip("needs Linux's network namespaces")
    ip, libc, own = require("ip", also=["/usr/sbin"]), ctypes.CDLL(None), Path("/proc/thread-self/ns/net")
    with own.open() as outside:
        if libc.unshare(_CLONE_NEWNET):
            pytest.skip("needs root, to make a network namespace")
        inside = own.readlink()
        try:
            subprocess.run([ip, "link", "set", "lo", "up"], check=True)
            yield
        finally:
            _end_processes(inside)
            if libc.setns(outside.fileno(), _CLONE_NEWNET):
                pytest.exit("Cannot leave the network namespace.")


def _end_processes(namespace):
    """Only the block can have put a process in its namespace. This finds those that detached themselves too."""
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            if process.pid != os.getpid() and Path(f"/proc/{process.pid}/ns/net").readlink() == namespace:
                process.kill()
