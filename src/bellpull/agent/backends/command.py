"""Runs the agent as a program: the prompt goes to its standard input, and the reply is its standard output."""

import errno
import os
import shutil
import sys
import sysconfig
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from bellpull.agent.backends.command_process import MOST_BYTES, ProcessResult, run_to_end
from bellpull.agent.backends.interface import AgentFailed, AgentRequest, Backend
from bellpull.agent.backends.transcript import as_one_text, without_reasoning
from bellpull.core.config.agent import BackendConfig
from bellpull.core.errors import Invalid
from bellpull.core.home import write_private
from bellpull.core.operations import Operation
from bellpull.core.operations.json_schema import tool_description, tool_schema
from bellpull.core.text.display import printable, without_colours
from bellpull.core.turn_tokens import NO_TOOLS

FAILURE_FILE = "agent-failure.txt"

_INHERITED_VARIABLES = frozenset(
    """
    PATH HOME USER LOGNAME SHELL TMPDIR TZ LANG LANGUAGE LC_ALL LC_CTYPE LC_MESSAGES
    XDG_CONFIG_HOME XDG_CACHE_HOME XDG_DATA_HOME XDG_STATE_HOME CLAUDE_CONFIG_DIR CODEX_HOME
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP USERNAME USERPROFILE HOMEDRIVE HOMEPATH APPDATA
    LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROCESSOR_ARCHITECTURE CLAUDE_CODE_GIT_BASH_PATH
    """.split()  # noqa: SIM905 - as a list it would take a line for each
)
_HOW_TO_CALL = (
    "To use one of bellpull's tools, run `bellpull call TOOL '{\"argument\": …}'`, or use the MCP server "
    "`bellpull mcp` if you have it. Both take this turn's credential from the environment. The tools:"
)


class CommandBackend(Backend):
    def __init__(self, config: BackendConfig, home: Path) -> None:
        self._home = home
        self._command = [os.path.expanduser(word) for word in config.command]  # noqa: PTH111 - not all are paths
        self._inherited = _INHERITED_VARIABLES | {name.upper() for name in config.env}
        self._folder = config.folder and home / config.folder.expanduser()

    def check(self) -> None:
        """Raise `Invalid` if the program or its folder is missing."""
        if self._program() is None:
            # The first word may be a whole command line, whose options may hold a secret.
            name, _, rest = self._command[0].partition(" -")
            hint = "Install it, or give its full path: a service has a shorter PATH than a terminal."
            raise Invalid(
                f"The agent's program `{name}` was not found, or may not be run.",
                'Give each word by itself, as in ["claude", "-p"].' if rest else hint,
            )
        if self._folder and not self._folder.is_dir():
            raise Invalid(f"The agent's folder {self._folder} does not exist.", "Create it, or correct `folder`.")

    def run(self, request: AgentRequest) -> str:
        program = self._program()
        if program is None:
            raise AgentFailed("the command's program was not found")
        input_text = as_one_text(request.prompt, _tool_instructions(request)) + "\n"
        try:
            temporary = (
                None if self._folder else TemporaryDirectory(prefix="bellpull-turn-", ignore_cleanup_errors=True)
            )
            with temporary or nullcontext(str(self._folder)) as folder:
                command = [program, *self._command[1:]]
                result = run_to_end(command, input_text, folder, self._environment(request), request.over)
        except OSError as error:
            # The program exists, so its #! line names a missing interpreter or ends in a carriage return.
            bad_script = error.filename == program and error.errno in (errno.ENOENT, errno.ENOEXEC)
            cause = "check the #! line of its script, and its line endings" if bad_script else error.strerror
            raise AgentFailed(f"the command could not be started ({cause})") from None
        if result.status == 0 and not result.flooded:
            return without_reasoning(without_colours(result.output).replace("\r\n", "\n"))
        # Its output may hold secrets, and the cause goes to chats and logs, so the output is only saved to a file.
        printed = f"Standard output:\n{result.output[-4000:]}\n\nStandard error:\n{result.errors}\n"
        write_private(self._home / FAILURE_FILE, printable(printed))
        raise AgentFailed(
            f"the command {_describe_failure(result)} (what it printed is in {FAILURE_FILE}, in bellpull's home)"
        )

    def _program(self) -> str | None:
        """A bare name is looked for on the PATH, and a relative path starts at the home."""
        name = self._command[0]
        found = shutil.which(name if Path(name).name == name else str(self._home / name), path=_path())
        return found and str(Path(found).absolute())

    def _environment(self, request: AgentRequest) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if name.upper() in self._inherited}
        own = {"PATH": _path(), "PYTHONUTF8": "1", "NO_COLOR": "1", "BELLPULL_TOKEN": request.token or NO_TOOLS}
        return inherited | own | ({"BELLPULL_URL": request.url} if request.url else {})


def _path() -> str:
    """The PATH, followed by the folders in which `bellpull` is installed."""
    folders = [os.environ.get("PATH", os.defpath), sysconfig.get_path("scripts")]
    if (started_as := Path(sys.argv[0])).stem == "bellpull":
        folders.append(str(started_as.absolute().parent))
    return os.pathsep.join(folders)


def _tool_instructions(request: AgentRequest) -> str:
    return "\n".join([_HOW_TO_CALL, *map(_describe_tool, request.tools)]) if request.token else ""


def _describe_tool(tool: Operation) -> str:
    schema = tool_schema(tool)
    names = [name if name in schema.get("required", ()) else f"{name}?" for name in schema["properties"]]
    return f"- {tool.name} {{{', '.join(names)}}}: {tool_description(tool)}"


def _describe_failure(result: ProcessResult) -> str:
    if result.flooded:
        return f"printed more than {MOST_BYTES:,} bytes"
    if result.status is None:
        return "was stopped"
    return f"was ended by signal {-result.status}" if result.status < 0 else f"exited with {result.status}"
