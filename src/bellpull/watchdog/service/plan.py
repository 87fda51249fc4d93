"""What is to be started, and what every service manager has in common."""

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

VERBS = ("serve", "watchdog")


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

    def name(self, verb: str) -> str:
        """A home other than the usual one has names of its own, so that two installations leave each other be."""
        home = self.home.resolve()
        usual = home == user_data_path("bellpull", appauthor=False).resolve()
        mark = "" if usual else f"-{hashlib.sha256(os.fsencode(home)).hexdigest()[:8]}"
        return f"bellpull{mark}" if verb == "serve" else f"bellpull{mark}-{verb}"

    def arguments(self, verb: str) -> list[str]:
        # -P keeps the working folder from supplying modules.
        return ["-P", "-m", "bellpull", "service", "run", verb]

    def describe(self, verb: str) -> str:
        return "bellpull server" if verb == "serve" else "bellpull watchdog"


class ServiceManager(ABC):
    encoding = "utf-8"

    def __init__(self, plan: ServicePlan) -> None:
        self.plan = plan

    @abstractmethod
    def path(self, verb: str) -> Path:
        """Where the definition belongs."""

    @abstractmethod
    def definition(self, verb: str) -> str: ...

    @abstractmethod
    def start(self) -> list[str]:
        """Register both definitions and start or restart them. Returns what the user should know."""

    @abstractmethod
    def stop(self, verb: str) -> None:
        """Stop and unregister one. It need not be running."""

    def refresh(self) -> None:  # noqa: B027 - only systemd caches its definitions
        """Follow the removal of the definitions."""

    def install(self) -> list[str]:
        for verb in VERBS:
            path = self.path(verb)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(self.definition(verb), encoding=self.encoding)
            path.chmod(0o644)  # launchd refuses one that others can write.
        return self.start()

    def uninstall(self) -> list[Path]:
        """Returns what was removed. The watchdog goes first, so that it raises no alarm."""
        installed = [verb for verb in reversed(VERBS) if self.path(verb).exists()]
        for verb in installed:
            self.stop(verb)
            self.path(verb).unlink()
        if installed:
            self.refresh()
        return [self.path(verb) for verb in installed]


def ask(*words: str) -> str | None:
    """Run one of the manager's commands. Returns its complaint, or None if it succeeded."""
    try:
        done = subprocess.run(
            words, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=300
        )
    except OSError as error:
        return f"{words[0]} cannot be run ({error.strerror})"
    except subprocess.TimeoutExpired:
        return "it did not finish"
    complaint = printable(" ".join((done.stderr or done.stdout).split())) or f"it exited with {done.returncode}"
    return complaint.rstrip(".") if done.returncode else None


def insist(*words: str, hint: str) -> None:
    if complaint := ask(*words):
        raise Invalid(f"`{' '.join(words)}` failed: {complaint}.", hint)
