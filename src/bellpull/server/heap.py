"""Keeps the server's resident memory near what it uses. Left alone, glibc keeps the most that was ever needed."""

import ctypes
import platform

# glibc's number for this option of `mallopt`.
_M_ARENA_MAX = -8
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """Call this before any thread starts. Python runs one thread at a time, and gains nothing by a heap for each."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def release_free_memory() -> None:
    """Give the heap's unused pages back to the system."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
