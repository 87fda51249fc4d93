"""The server's threads share one heap, whose free pages go back to the system."""

import platform
import subprocess
import sys

import pytest

SCRIPT = """
import ctypes, threading
from bellpull.server.heap import share_one_heap

share_one_heap()
thread = threading.Thread(target=bytearray, args=[50_000])
thread.start()
thread.join()
ctypes.CDLL(None).malloc_stats()
"""
GAPS = """
import psutil
from bellpull.server.heap import release_free_memory

blocks = [b"x" * (50_000 + number) for number in range(1000)][::50]
before = psutil.Process().memory_info().rss
release_free_memory()
print(before - psutil.Process().memory_info().rss)
"""

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")


def test_a_thread_gets_no_heap_of_its_own():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    assert done.stderr.count("Arena ") == 1


def test_gaps_between_blocks_in_use_are_released():
    done = subprocess.run([sys.executable, "-c", GAPS], capture_output=True, text=True, check=True)
    assert int(done.stdout) > 30_000_000
