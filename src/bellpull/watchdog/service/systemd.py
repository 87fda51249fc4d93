"""Units for systemd."""

import re
from pathlib import Path

from platformdirs.unix import Unix

from bellpull.core.errors import Invalid
from bellpull.watchdog.service.plan import SERVICE_COMMANDS, ServiceManager, run_command, try_command

_NO_MANAGER = (
    "User units need systemd and a real login, not `su` or `sudo`. `bellpull service install --print --system` "
    "shows system units; with no systemd, have your supervisor run `bellpull serve` and `bellpull watchdog`."
)


class Systemd(ServiceManager):
    def path(self, command: str) -> Path:
        folder = Path("/etc/systemd/system") if self.plan.system else Unix().user_config_path / "systemd" / "user"
        return folder / f"{self.plan.name(command)}.service"

    def definition(self, command: str) -> str:
        plan = self.plan
        if re.search(r"""["'\\]""", plan.python):
            raise Invalid(
                f"systemd runs no program whose path has a quote or a backslash, as {plan.python} does.",
                "Install bellpull in another folder.",
            )
        # A leading colon keeps systemd from reading $ as a variable.
        program = _quoted(f":{plan.python}" if "$" in plan.python else plan.python)
        # Later than the watchdog's alert, which can then say what was wrong.
        supervised = ["Type=notify", f"WatchdogSec={max(round(3 * plan.stale_seconds), 60)}", "TimeoutStartSec=240"]
        lines = [
            "[Unit]",
            f"Description={plan.describe(command)}",
            *(["Wants=network-online.target", "After=network-online.target"] if plan.system else []),
            "StartLimitIntervalSec=0",
            "",
            "[Service]",
            *(supervised if command == "serve" else ["Type=exec"]),
            *([f"User={plan.user}"] if plan.system else []),
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in plan.variables.items()),
            f"ExecStart={program} {' '.join(plan.arguments(command))}",
            "KillMode=mixed",
            "Restart=always",
            "RestartSec=5",
            "",
            "[Install]",
            f"WantedBy={'multi-user' if plan.system else 'default'}.target",
        ]
        return "\n".join([*lines, ""])

    def install(self) -> list[str]:
        self.refresh()  # Where there is no manager, this fails before anything is written.
        return super().install()

    def start(self) -> list[str]:
        units = [self.path(command).name for command in SERVICE_COMMANDS]
        logs = f"journalctl --user -u {' -u '.join(units)}"
        self.refresh()
        run_command("systemctl", "--user", "enable", *units, hint=_NO_MANAGER)
        lingering = self._linger()
        hint = f"It is installed and keeps trying. Stop any `bellpull serve` that you started by hand, or see `{logs}`."
        run_command("systemctl", "--user", "restart", *units, hint=f"{hint} {lingering}")
        return [lingering, f"Logs: {logs}"]

    def stop(self, command: str) -> None:
        run_command("systemctl", "--user", "disable", "--now", self.path(command).name, hint=_NO_MANAGER)

    def refresh(self) -> None:
        run_command("systemctl", "--user", "daemon-reload", hint=_NO_MANAGER)

    def _linger(self) -> str:
        if message := try_command("loginctl", "--no-try_command-password", "enable-linger", self.plan.user):
            return (
                f"For now they run only while you are logged in, because lingering could not be enabled: {message}. "
                f"To start them at boot, run: sudo loginctl enable-linger {self.plan.user}"
            )
        return "Lingering is on for your account, so they start at boot and outlast a logout."


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'
