"""`bellpull service`."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from click import argument, group, option

from bellpull.cli.output import remark
from bellpull.cli.processes import serve, watchdog
from bellpull.core.config.loading import load_config
from bellpull.core.config.sections import WatchdogConfig
from bellpull.core.errors import Invalid
from bellpull.core.home import Home, write_private
from bellpull.watchdog.channels import ALL_LOCAL, ConfiguredChannels
from bellpull.watchdog.service.environment import read_saved, relied_on, saved_path
from bellpull.watchdog.service.launchd import Launchd
from bellpull.watchdog.service.plan import SERVICE_COMMANDS, ServiceManager, ServicePlan
from bellpull.watchdog.service.systemd import Systemd
from bellpull.watchdog.service.task_scheduler import TaskScheduler
from bellpull.watchdog.state_files import StateFiles

_MANAGERS: dict[str, type[ServiceManager]] = {"systemd": Systemd, "launchd": Launchd, "windows": TaskScheduler}
_NATIVE = {"darwin": "launchd", "win32": "windows"}.get(sys.platform, "systemd")


@group()
def service() -> None:
    """Start the server and the watchdog at boot."""


@service.command()
@option("--print", "only_print", is_flag=True, help="Show the definitions, and change nothing.")
@option("--platform", type=click.Choice(list(_MANAGERS)), help="With --print: whose to show.")
@option("--system", is_flag=True, help="With --print: system units or daemons, for an administrator to install.")
def install(only_print: bool, platform: str | None, system: bool) -> None:
    """Install and start both, with this Python and this home.

    Run it again after changing the configuration or upgrading: it restarts them.
    """
    platform = platform or _NATIVE
    if not only_print and (system or platform != _NATIVE):
        raise click.UsageError("--system, and another platform than this machine's, go only with --print.")
    with _file_errors():
        home = Home.find()
        saved = read_saved(home)
        # Fill in what this shell lacks, so that installing again from another one loses nothing.
        os.environ.update({name: value for name, value in saved.items() if not os.environ.get(name)})
        config = load_config(home)
        if ConfiguredChannels(home, config).all_local:
            remark(ALL_LOCAL)
        manager = _MANAGERS[platform](ServicePlan.here(home, config.watchdog.stale_seconds, system=system))
        definitions = {manager.path(program): manager.definition(program) for program in SERVICE_COMMANDS}
        kept = saved | relied_on(config, os.environ)
        names = ", ".join(sorted(kept))
        if only_print:
            for path, definition in definitions.items():
                remark(f"# {path}")
                print(definition, flush=True)
            if kept:
                remark(
                    f"bellpull relies on {names} from the environment, which these definitions leave out. Installing "
                    f"keeps them in {saved_path(home)}; by hand, write them there as a JSON object."
                )
            return
        home.create()
        if kept:
            write_private(saved_path(home), json.dumps(kept, indent=2))
            print(f"A service has no shell, so {names} went into {saved_path(home)}, which only you can read.")
        notes = manager.install()
        print("Installed and started:", *(f"  {path}" for path in definitions), *notes, sep="\n")


@service.command()
def uninstall() -> None:
    """Stop both and remove them. The configuration and the data stay."""
    with _file_errors():
        home = Home.find()
        removed = _MANAGERS[_NATIVE](ServicePlan.here(home, WatchdogConfig().stale_seconds)).uninstall()
        StateFiles(home).forget()
        if saved_path(home).exists():
            saved_path(home).unlink()
            removed.append(saved_path(home))
        print("\n  ".join(["Removed:", *map(str, removed)]) if removed else f"No service is installed for {home.path}.")


@service.command(hidden=True)
@argument("program", type=click.Choice(SERVICE_COMMANDS))
@option("--home", "folder", type=Path, help="In place of BELLPULL_HOME.")
@option("--log", is_flag=True, help="Append the output to PROGRAM.log in the home.")
@click.pass_context
def run(context: click.Context, program: str, folder: Path | None, log: bool) -> None:
    """What a service runs: the server or the watchdog, with the variables that were saved for it."""
    if folder:
        os.environ["BELLPULL_HOME"] = str(folder)
    with _file_errors():
        home = Home.find()
        if log:
            sys.stdout = sys.stderr = (home.path / f"{program}.log").open("a", buffering=1, encoding="utf-8")
        os.environ.update(read_saved(home))
    context.invoke(serve if program == "serve" else watchdog)


@contextmanager
def _file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Invalid(f"Cannot use {error.filename or 'a file'}: {error.strerror}.", "Check its folder.") from None
