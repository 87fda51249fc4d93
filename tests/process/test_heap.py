"""The server's threads share one heap."""

import platform
import subprocess
import sys

import pytest

SCRIPT = """
import ctypes, threading
from bellpull.server.serving import share_one_heap

share_one_heap()
thread = threading.Thread(target=bytearray, args=[50_000])
thread.start()
thread.join()
ctypes.CDLL(None).malloc_stats()
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
def test_a_thread_gets_no_heap_of_its_own():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    assert done.stderr.count("Arena ") == 1
