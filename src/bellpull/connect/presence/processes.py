"""Finds a hook's runtime, and names processes so that a later one with the same number is not taken for them."""

import re
from contextlib import suppress
from pathlib import Path

import psutil

# What may stand between a runtime and its hook.
_WRAPPERS = {"sh", "bash", "dash", "zsh", "fish", "ksh", "env", "timeout", "cmd", "powershell", "pwsh"}
# A hook whose runtime has exited is adopted by one of these.
_ADOPTERS = {"init", "systemd", "launchd"}


def own_process() -> str:
    return _name(psutil.Process())


def runtime_process(link_file: Path) -> str | None:
    """The runtime that started this hook, or None if it has exited."""
    with suppress(psutil.Error):
        if runtime := _runtime(str(link_file)):
            return _name(runtime)
    return None


def runtime_terminal() -> str | None:
    """The terminal of the runtime that started this hook, if anything was typed there since the runtime began."""
    with suppress(psutil.Error, OSError):
        if psutil.POSIX and (runtime := _runtime(None)) and (terminal := runtime.terminal()):
            # The start time is known only to the second.
            return str(terminal) if Path(terminal).stat().st_atime > runtime.create_time() + 1 else None
    return None


def is_running(name: str | None) -> bool:
    with suppress(psutil.Error):
        return _find(name).status() != psutil.STATUS_ZOMBIE
    return False


def children_running(name: str | None, command: str) -> list[str]:
    """That process's children which run a shell command: a shell that was given it, or what that shell became."""
    found = []
    with suppress(psutil.Error):
        for child in _find(name).children():
            with suppress(psutil.Error):
                line = " ".join(child.cmdline())
                if line and (_has_words(line, command) or _has_words(command, line)):
                    found.append(_name(child))
    return found


def _has_words(text: str, words: str) -> bool:
    words = words.strip()  # A long command is slow to compile, and mostly is not there at all.
    return words in text and re.search(rf"(?<![\w./-]){re.escape(words)}(?![\w./-])", text) is not None


def _runtime(link_file: str | None) -> psutil.Process | None:
    for parent in psutil.Process().parents():
        program = parent.name().lower().removesuffix(".exe")
        if program in _ADOPTERS:
            return None
        # On Windows a virtual environment's Python starts the real one, with the same arguments.
        if program not in _WRAPPERS and link_file not in parent.cmdline():
            return parent
    return None


def _find(name: str | None) -> psutil.Process:
    number = int(name.partition(" ")[0]) if name else 0
    if name is None or _name(process := psutil.Process(number)) != name:
        raise psutil.NoSuchProcess(number)
    return process


def _name(process: psutil.Process) -> str:
    # Linux counts start times from its boot time, which moves whenever the clock is set.
    started = process.create_time() - (psutil.boot_time() if psutil.LINUX else 0)
    return f"{process.pid} {started:.2f}"
