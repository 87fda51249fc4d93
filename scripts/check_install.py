"""Installs bellpull elsewhere, from a wheel and from a git URL, with no extras, and has each do the main job.

The git URL is this clone's, so it installs the last commit. Needs `git` and `ntfy` on PATH.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import tomllib
import venv
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

ROOT = Path(__file__).resolve().parent.parent
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
EXTRAS = {
    "agent": {"BELLPULL_AGENT__MODEL": "any", "BELLPULL_AGENT__BASE_URL": "http://127.0.0.1:9/v1"},
    "postgres": {"BELLPULL_SERVER__DATABASE": "postgresql://127.0.0.1:9/any"},
    "hindsight": {"BELLPULL_HINDSIGHT__URL": "http://127.0.0.1:9"},
}
browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))


def require(holds: object, what: str) -> None:
    if not holds:
        sys.exit(f"Not so: {what}")
    print(f"  {what}")


def fetch(request: str | Request) -> str:
    with browser.open(request, timeout=10) as response:
        return str(response.read().decode())


def soon(look: Callable[[], object]) -> bool:
    for _ in range(300):
        with suppress(OSError):
            if look():
                return True
        time.sleep(0.1)
    return False


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(command: list[str], folder: Path, environ: dict[str, str]) -> Iterator[None]:
    with subprocess.Popen(command, cwd=folder, env=environ, stdout=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


def check_files(environment: Path) -> None:
    """Templates, static files, migrations and generated modules are among them."""
    listing = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT / "src" / "bellpull", text=True)
    names = listing.split("\0")[:-1]
    (installed,) = environment.glob("lib/*/site-packages/bellpull")
    missing = [name for name in names if not (installed / name).is_file()]
    require(names and not missing, " ".join([f"all {len(names)} files of the package are installed", *missing]))


def main_job(program: str, folder: Path, topic: str) -> None:
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    environ = {"PATH": os.environ["PATH"], "HOME": str(folder), "BELLPULL_HOME": str(folder / "home")}
    environ |= {"BELLPULL_SERVER__PORT": str(port), "BELLPULL_CHANNELS": json.dumps([{"type": "ntfy", "url": topic}])}

    def run(*arguments: str, **more: str) -> str:
        done = subprocess.run(
            [program, *arguments], cwd=folder, env=environ | more, capture_output=True, text=True, timeout=60
        )
        return done.stdout + done.stderr

    require(run("--version").split()[-1] == VERSION, f"its version is {VERSION}")
    for extra, variables in EXTRAS.items():
        require(f'pip install ".[{extra}]"' in run("serve", **variables), f"the missing extra `{extra}` is named")
    with running([program, "serve"], folder, environ):
        require(soon(lambda: fetch(f"{url}/healthz")), "the server starts")
        run("notify", "--priority", "urgent", "Installed")
        require(soon(lambda: "Installed" in fetch(f"{topic}/json?poll=1")), "a notice reaches ntfy")
        require('pip install ".[voice]"' in run("voice", "sample"), "the missing extra `voice` is named")
        (note,) = (folder / "home" / "processes").glob("*.json")
        owner = {"Authorization": f"Bearer {json.loads(note.read_bytes())['owner_token']}"}
        code = json.loads(fetch(Request(f"{url}/v1/sign_in_link", b"{}", owner)))["path"].partition("=")[2]
        inbox = fetch(Request(f"{url}/sign-in", urlencode({"code": code}).encode(), {"Origin": url}))
        require("Installed" in inbox and fetch(f"{url}/static/vendor/htmx.min.js"), "the page shows it")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        venv.create(folder / "venv", symlinks=True)
        pip = [
            sys.executable,
            "-m",
            "pip",
            "--quiet",
            "--disable-pip-version-check",
            "--python",
            str(folder / "venv/bin/python"),
        ]
        environ = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", name], cwd=ROOT, check=True)
        sources = {"wheel": str(next(folder.glob("*.whl"))), "git": f"git+{ROOT.as_uri()}"}
        with running(
            ["ntfy", "serve", "--listen-http", f"127.0.0.1:{port}", "--log-file", os.devnull], folder, environ
        ):
            for label, source in sources.items():
                print(f"From the {label}:", flush=True)
                install = ["install", "--no-compile", "-c", str(ROOT / "constraints.txt"), source]
                subprocess.run([*pip, *install], cwd=folder, env=environ, check=True)
                check_files(folder / "venv")
                (folder / label).mkdir()
                main_job(str(folder / "venv/bin/bellpull"), folder / label, f"http://127.0.0.1:{port}/{label}")
                subprocess.run([*pip, "uninstall", "--yes", "bellpull"], cwd=folder, env=environ, check=True)


if __name__ == "__main__":
    main()
