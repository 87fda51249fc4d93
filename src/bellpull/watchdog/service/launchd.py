"""Property lists for macOS's launchd."""

import os
import plistlib
import time
from pathlib import Path

from bellpull.watchdog.service.plan import SERVICE_COMMANDS, ServiceManager, run_command, try_command

STOP_SECONDS = 90
_HINT = "A launch agent needs you to be logged in at the screen. `--print --system` shows daemons, which do not."


class Launchd(ServiceManager):
    def path(self, command: str) -> Path:
        folder = Path("/Library/LaunchDaemons") if self.plan.system else Path.home() / "Library" / "LaunchAgents"
        return folder / f"{self._label(command)}.plist"

    def definition(self, command: str) -> str:
        plan, log = self.plan, str(self.plan.home / f"{command}.log")
        job = {
            "Label": self._label(command),
            "ProgramArguments": [plan.python, *plan.arguments(command)],
            "EnvironmentVariables": dict(plan.variables),
            "RunAtLoad": True,
            "KeepAlive": True,
            "ExitTimeOut": STOP_SECONDS,
            "StandardOutPath": log,
            "StandardErrorPath": log,
        }
        return plistlib.dumps(job | ({"UserName": plan.user} if plan.system else {})).decode()

    def start(self) -> list[str]:
        for command in SERVICE_COMMANDS:
            self.stop(command)
            run_command("launchctl", "enable", self._target(command), hint=_HINT)
            run_command("launchctl", "bootstrap", f"gui/{os.getuid()}", str(self.path(command)), hint=_HINT)
        return [
            "They start when you log in. To start them before that, install what `--print --system` shows instead.",
            f"Logs: serve.log and watchdog.log in {self.plan.home}",
        ]

    def stop(self, command: str) -> None:
        try_command("launchctl", "bootout", self._target(command))
        # That may return before the job has gone, and until then it cannot be loaded again.
        for _ in range(STOP_SECONDS):
            if try_command("launchctl", "print", self._target(command)):
                return
            time.sleep(1)
        run_command("launchctl", "bootout", self._target(command), hint=_HINT)

    def _label(self, command: str) -> str:
        return f"local.{self.plan.name(command)}"

    def _target(self, command: str) -> str:
        return f"gui/{os.getuid()}/{self._label(command)}"
