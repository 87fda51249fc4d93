"""Describes the two services to install, and the base class of the service managers."""

import getpass
import hashlib
import os
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from bellpull.core.errors import Invalid
from bellpull.core.home import Home
from bellpull.core.text.display import printable

SERVICE_COMMANDS = ("serve", "watchdog")


@dataclass(frozen=True)
class ServicePlan:
    home: Path
    python: str
    user: str
    # Written into the definitions, which others may read. So never a secret.
    variables: Mapping[str, str]
    stale_seconds: float
    # For the whole machine's manager, not the account's own.
    system: bool = False

    @classmethod
    def here(cls, home: Home, stale_seconds: float, *, system: bool = False) -> "ServicePlan":
        variables = {"BELLPULL_HOME": str(home.path)}
        if folders := os.environ.get("PYTHONPATH"):
            variables["PYTHONPATH"] = os.pathsep.join(str(Path(each).absolute()) for each in folders.split(os.pathsep))
        for path in (sys.executable, *variables.values()):
            if any(letter < " " or "\ud800" <= letter <= "\udfff" for letter in path):
                raise Invalid(
                    f"A service cannot use {path!a}, which has a control character or is not UTF-8.", "Rename it."
                )
        # The interpreter's link is not followed, since that would leave its virtual environment.
        return cls(home.path, sys.executable, getpass.getuser(), variables, stale_seconds, system)

    def name(self, command: str) -> str:
        """A home other than the usual one has names of its own, so that two installations do not clash."""
        home = self.home.resolve()
        usual = home == user_data_path("bellpull", appauthor=False).resolve()
        mark = "" if usual else f"-{hashlib.sha256(os.fsencode(home)).hexdigest()[:8]}"
        return f"bellpull{mark}" if command == "serve" else f"bellpull{mark}-{command}"

    def arguments(self, command: str) -> list[str]:
        # -P keeps the working folder from supplying modules.
        return ["-P", "-m", "bellpull", "service", "run", command]

    def describe(self, command: str) -> str:
        return "bellpull server" if command == "serve" else "bellpull watchdog"


class ServiceManager(ABC):
    encoding = "utf-8"

    def __init__(self, plan: ServicePlan) -> None:
        self.plan = plan

    @abstractmethod
    def path(self, command: str) -> Path:
        """Where the definition belongs."""

    @abstractmethod
    def definition(self, command: str) -> str: ...

    @abstractmethod
    def start(self) -> list[str]:
        """Register both definitions and start or restart them. Returns what the user should know."""

    @abstractmethod
    def stop(self, command: str) -> None:
        """Stop and unregister one. It need not be running."""

    def refresh(self) -> None:  # noqa: B027 - only systemd caches its definitions
        """Make the manager read the definitions again."""

    def install(self) -> list[str]:
        for command in SERVICE_COMMANDS:
            path = self.path(command)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(self.definition(command), encoding=self.encoding)
            path.chmod(0o644)  # launchd refuses one that others can write.
        return self.start()

    def uninstall(self) -> list[Path]:
        """Returns what was removed. The watchdog goes first, so that it raises no alarm."""
        installed = [command for command in reversed(SERVICE_COMMANDS) if self.path(command).exists()]
        for command in installed:
            self.stop(command)
            self.path(command).unlink()
        if installed:
            self.refresh()
        return [self.path(command) for command in installed]


def try_command(*words: str) -> str | None:
    """Run one of the manager's commands. Returns its error message, or None if it succeeded."""
    try:
        done = subprocess.run(
            words, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=300
        )
    except OSError as error:
        return f"{words[0]} cannot be run ({error.strerror})"
    except subprocess.TimeoutExpired:
        return "it did not finish"
    message = printable(" ".join((done.stderr or done.stdout).split())) or f"it exited with {done.returncode}"
    return message.rstrip(".") if done.returncode else None


def run_command(*words: str, hint: str) -> None:
    """Like `try_command`, but raises `Invalid` if it fails."""
    if message := try_command(*words):
        raise Invalid(f"`{' '.join(words)}` failed: {message}.", hint)
