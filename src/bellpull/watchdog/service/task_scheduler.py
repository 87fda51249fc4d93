"""Tasks for Windows's Task Scheduler."""

import os
import re
import subprocess
from pathlib import Path
from xml.sax.saxutils import escape

from bellpull.core.errors import Invalid
from bellpull.watchdog.service.plan import SERVICE_COMMANDS, ServiceManager, run_command, try_command

_HINT = "A task that starts at boot needs a terminal that was opened with Run as administrator."

# The scheduler restarts nothing that exits. So a second trigger fires each minute, and is ignored while it runs.
_TASK = """\
<?xml version="1.0"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>{description}</Description></RegistrationInfo>
  <Triggers>
    <BootTrigger><Enabled>true</Enabled></BootTrigger>
    <TimeTrigger>
      <Repetition><Interval>PT1M</Interval></Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="Owner">
      <UserId>{user}</UserId>
      <LogonType>S4U</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions Context="Owner">
    <Exec>
      <Command>"{python}"</Command>
      <Arguments>{arguments}</Arguments>
    </Exec>
  </Actions>
</Task>
"""


class TaskScheduler(ServiceManager):
    encoding = "utf-16"

    def path(self, command: str) -> Path:
        return self.plan.home / f"{self.plan.name(command)}.xml"

    def definition(self, command: str) -> str:
        plan = self.plan
        for path in (plan.python, str(plan.home)):
            if any(name in os.environ for name in re.findall(r"%([^%]+)(?=%)", path)):
                raise Invalid(f"Task Scheduler would read part of {path} as a variable.", "Rename that folder.")
        # A task can set no variables, and keeps no output.
        arguments = [*plan.arguments(command), "--home", str(plan.home), "--log"]
        return _TASK.format(
            description=plan.describe(command),
            user=escape(plan.user),
            python=escape(plan.python),
            arguments=escape(subprocess.list2cmdline(arguments)),
        )

    def start(self) -> list[str]:
        for command in SERVICE_COMMANDS:
            name = self.plan.name(command)
            run_command("schtasks", "/Create", "/TN", name, "/XML", str(self.path(command)), "/F", hint=_HINT)
            try_command("schtasks", "/End", "/TN", name)
            run_command("schtasks", "/Run", "/TN", name, hint=_HINT)
        return ["They start at boot.", f"Logs: serve.log and watchdog.log in {self.plan.home}"]

    def stop(self, command: str) -> None:
        name = self.plan.name(command)
        if try_command("schtasks", "/Query", "/TN", name) is None:
            try_command("schtasks", "/End", "/TN", name)
            run_command("schtasks", "/Delete", "/TN", name, "/F", hint=_HINT)
