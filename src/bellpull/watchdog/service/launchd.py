"""Property lists for macOS's launchd."""

import os
import plistlib
import time
from pathlib import Path

from bellpull.watchdog.service.plan import VERBS, ServiceManager, ask, insist

STOP_SECONDS = 90
_HINT = "A launch agent needs you to be logged in at the screen. `--print --system` shows daemons, which do not."


class Launchd(ServiceManager):
    def path(self, verb: str) -> Path:
        folder = Path("/Library/LaunchDaemons") if self.plan.system else Path.home() / "Library" / "LaunchAgents"
        return folder / f"{self._label(verb)}.plist"

    def definition(self, verb: str) -> str:
        plan, log = self.plan, str(self.plan.home / f"{verb}.log")
        job = {
            "Label": self._label(verb),
            "ProgramArguments": [plan.python, *plan.arguments(verb)],
            "EnvironmentVariables": dict(plan.variables),
            "RunAtLoad": True,
            "KeepAlive": True,
            "ExitTimeOut": STOP_SECONDS,
            "StandardOutPath": log,
            "StandardErrorPath": log,
        }
        return plistlib.dumps(job | ({"UserName": plan.user} if plan.system else {})).decode()

    def start(self) -> list[str]:
        for verb in VERBS:
            self.stop(verb)
            insist("launchctl", "enable", self._target(verb), hint=_HINT)
            insist("launchctl", "bootstrap", f"gui/{os.getuid()}", str(self.path(verb)), hint=_HINT)
        return [
            "They start when you log in. To start them before that, install what `--print --system` shows instead.",
            f"Logs: serve.log and watchdog.log in {self.plan.home}",
        ]

    def stop(self, verb: str) -> None:
        ask("launchctl", "bootout", self._target(verb))
        # That may return before the job has gone, and until then it cannot be loaded again.
        for _ in range(STOP_SECONDS):
            if ask("launchctl", "print", self._target(verb)):
                return
            time.sleep(1)
        insist("launchctl", "bootout", self._target(verb), hint=_HINT)

    def _label(self, verb: str) -> str:
        return f"local.{self.plan.name(verb)}"

    def _target(self, verb: str) -> str:
        return f"gui/{os.getuid()}/{self._label(verb)}"
