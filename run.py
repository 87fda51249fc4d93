#!/usr/bin/env python3
"""Runs bellpull from a clone, with nothing installed but Python 3.11 or later.

python3 run.py serve    any bellpull command: serve, init, notify, ...
python3 run.py test     the tests; further arguments go to pytest
python3 run.py lint     formatting, lint, types, import rules, generated files and the manual's links

The first run makes .venv and installs into it.
"""

import compileall
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
LINTERS = [
    [PYTHON, "-m", "ruff", "format", "--check"],
    [PYTHON, "-m", "ruff", "check"],
    [PYTHON, "-m", "mypy"],
    [str(PROGRAMS / "lint-imports")],
    [PYTHON, "scripts/generate.py", "--check"],
    [PYTHON, "-m", "mkdocs", "build"],
]


def install(extra: str) -> None:
    """Install, unless these very requirements are installed already."""
    requirements = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    digest = hashlib.sha256(requirements + bytes(ROOT)).hexdigest()[:16]
    stamp = ENVIRONMENT / f"installed-{extra}"
    if stamp.exists() and stamp.read_text() == digest:
        return
    print("Installing into .venv, which takes about a minute the first time.", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-c", "constraints.txt"]
    if subprocess.call([*pip, "-e", f".[{extra}]"], cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit("The installation failed; pip's message is above.")
    compileall.compile_dir(ROOT / "src", quiet=1)  # pip does this for the libraries only.
    stamp.write_text(digest)


def become(command: list[str]) -> int:
    """Replace this process where the system can, so that signals reach the real one."""
    if os.name != "nt":
        os.execv(command[0], command)
    return subprocess.call(command)


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["lint"]:
        install("dev")
        return max(subprocess.call(linter, cwd=ROOT) for linter in LINTERS)
    if arguments[:1] == ["test"]:
        install("dev")
        os.chdir(ROOT)
        return become(
            [PYTHON, "-m", "pytest", "-n", "auto", "--maxprocesses", "4", "--dist", "worksteal", *arguments[1:]]
        )
    install("postgres")
    return become([PYTHON, "-m", "bellpull", *arguments])


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is what an older Python would be given
        sys.exit("bellpull needs Python 3.11 or later.")
    sys.exit(main(sys.argv[1:]))
