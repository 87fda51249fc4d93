"""The hook events and replies that every runtime translates to and from."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple


class AgentSession(NamedTuple):
    """The session in which an event happened."""

    # The runtime's name as the owner knows it, such as "Claude Code".
    runtime: str
    id: str
    # The project's folder, or empty if the runtime does not say.
    folder: str


class ToolUse(NamedTuple):
    tool: str
    input: dict[str, Any]


@dataclass(frozen=True)
class HookEvent:
    session: AgentSession


class PromptSubmitted(HookEvent):
    """The agent was given its next prompt."""


@dataclass(frozen=True)
class PermissionRequested(HookEvent):
    """The agent waits for permission to use a tool."""

    use: ToolUse
    # Where the tool would run, which may be a subfolder of the project.
    folder: str
    # A subagent may go on waiting after the main turn has ended.
    by_subagent: bool = False
    # The prompt collects an answer or a choice, which a yes cannot give.
    needs_answer: bool = False


@dataclass(frozen=True)
class ToolFinished(HookEvent):
    """A tool has run, whether or not it succeeded."""

    use: ToolUse


@dataclass(frozen=True)
class NeedsOwner(HookEvent):
    """The runtime reports that it waits at the terminal: for permission, for a new prompt, or for other input."""

    waits_for: Literal["permission", "prompt", "input"]
    message: str


@dataclass(frozen=True)
class Stopped(HookEvent):
    """The agent's turn has ended."""

    last_message: str


class SessionEnded(HookEvent):
    """The runtime has closed the session."""


@dataclass(frozen=True)
class Allow:
    """Answers `PermissionRequested`: the tool may run."""


@dataclass(frozen=True)
class Deny:
    """Answers `PermissionRequested`, with a message for the model."""

    message: str


@dataclass(frozen=True)
class AddContext:
    """Answers `PromptSubmitted` with text for the model to read beside the prompt."""

    text: str


HookReply = Allow | Deny | AddContext


class HookOutput(NamedTuple):
    """What the hook's process prints and exits with. The default leaves the runtime to act as if it had no hook."""

    stdout: str = ""
    exit_code: int = 0
