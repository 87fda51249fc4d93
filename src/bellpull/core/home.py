"""The folder that holds one installation, and the files in it that tell local clients where the server is."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from platformdirs import user_data_path

from bellpull.core.atomic_write import atomic_write
from bellpull.core.errors import Invalid

DEFAULT_PORT = 8742


@dataclass(frozen=True)
class LocalAccess:
    """A server's address, and two credentials that end with its process."""

    url: str
    owner_token: str = field(repr=False)
    worker_token: str = field(repr=False)


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def find(cls) -> "Home":
        chosen = os.environ.get("BELLPULL_HOME")
        return cls(Path(chosen).expanduser().absolute() if chosen else user_data_path("bellpull", appauthor=False))

    @property
    def config(self) -> Path:
        return self.path / "config.toml"

    @property
    def database(self) -> Path:
        return self.path / "bellpull.db"

    @property
    def processes(self) -> Path:
        return self.path / "processes"

    @property
    def connections(self) -> Path:
        return self.path / "connections"

    def create(self) -> None:
        """Make the folder, or close an existing one to other accounts."""
        try:
            self.processes.mkdir(parents=True, exist_ok=True)
            self.path.chmod(0o700)
        except OSError as error:
            raise Invalid(
                f"Cannot use {self.path} as bellpull's home: {error.strerror}.",
                "Set BELLPULL_HOME to a folder that this account owns.",
            ) from None

    def read_access(self) -> list[LocalAccess]:
        """The servers that were started here, newest first. Some may have stopped; another account sees none."""
        for _ in range(2):  # A new server may remove a file that has just been listed.
            with suppress(OSError, ValueError):
                files = sorted(self.processes.glob("*.json"), key=lambda path: path.stat().st_mtime_ns, reverse=True)
                return [LocalAccess(**json.loads(path.read_bytes())) for path in files]
        return []

    def write_access(self, process: str, access: LocalAccess) -> None:
        """Then remove those of dead servers. With no address here, a client would take its server for a remote one."""
        write_private(self.processes / f"{process}.json", json.dumps(asdict(access)))
        for path in self.processes.glob("*.json"):
            if path.stem != process and not path.with_suffix(".lock").exists():
                path.unlink(missing_ok=True)


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step, readable by this account alone."""
    with atomic_write(path) as file:
        file.write(text.replace("\n", os.linesep).encode())


def local_url(host: str, port: int) -> str:
    """The address at which this machine reaches a server that listens on `host`."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
