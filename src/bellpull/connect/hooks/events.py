"""The hook events and replies that every runtime translates to and from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

# How long a hook waits for the owner.
WAIT_SECONDS = 86_400
# How a request ended at the terminal. `abandoned` means that the hook stopped waiting, and the prompt still stands.
TerminalOutcome = Literal["allowed", "denied", "answered", "unknown", "abandoned"]


class AgentSession(NamedTuple):
    """The session in which an event happened."""

    # The runtime's name as the owner knows it, such as "Claude Code".
    runtime: str
    id: str
    # The project's folder, or empty if the runtime does not say.
    folder: str
    # False when a script runs it, as with `claude -p`.
    interactive: bool = True
    # For a runtime that fires no hook when the owner cancels a prompt: its transcript, and the text that it adds there.
    cancel_mark: tuple[str, str] | None = None


class ToolUse(NamedTuple):
    tool: str
    input: dict[str, Any]


class FileDiff(NamedTuple):
    paths: Sequence[str]
    text: str


class AgentQuestion(NamedTuple):
    text: str
    # Each option's label and description.
    options: Sequence[tuple[str, str]] = ()
    allows_several: bool = False


@dataclass(frozen=True)
class HookEvent:
    session: AgentSession


@dataclass(frozen=True)
class TurnEnded(HookEvent):
    # The agent's last message, or the cause of a failure.
    text: str = ""
    # Whether the runtime takes a next prompt only from this hook, and keeps the terminal busy until it returns.
    holds_terminal: bool = field(default=False, kw_only=True)


@dataclass(frozen=True)
class Stopped(TurnEnded):
    """The agent has ended its turn."""

    # A line for each piece of work that goes on in the background.
    background: Sequence[str] = ()


class TurnFailed(TurnEnded):
    """An error has ended the turn."""


class Interrupted(TurnEnded):
    """The owner has ended the turn at the terminal."""


@dataclass(frozen=True)
class PromptSubmitted(HookEvent):
    """The agent was given its next prompt."""

    # For a runtime that fires no hook when a turn fails: reads how this turn ended, or None while it runs.
    read_end: Callable[[], TurnEnded | None] | None = field(default=None, compare=False)
    # The runtime gave itself this prompt, as when background work ends.
    is_automatic: bool = False


@dataclass(frozen=True)
class OwnerRequest(HookEvent):
    """The agent waits for something that the owner can give on a card."""

    # The same for the request and for its `RequestSettled`.
    call: str
    # The terminal shows its own prompt only once the hook has returned.
    hides_prompt: bool = field(default=False, kw_only=True)
    # A subagent may go on waiting after the main turn has ended.
    by_subagent: bool = field(default=False, kw_only=True)
    # Reads whether the terminal's prompt shows now, or None if that cannot be told.
    is_prompt_open: Callable[[], bool | None] = field(default=lambda: None, kw_only=True, compare=False)


@dataclass(frozen=True)
class PermissionRequested(OwnerRequest):
    """`use` has all of the tool's input that `diff` and `reason` do not show."""

    use: ToolUse
    # Where the tool would run, which may be outside the project.
    folder: str
    # The model's own words about it, which have no effect on what runs.
    reason: str = ""
    diff: FileDiff | None = None
    # False if the tool may have options that `use` lacks. The request can then be allowed only once.
    is_whole: bool = True


@dataclass(frozen=True)
class PlanProposed(OwnerRequest):
    plan: str
    # The tool's input, for a runtime that wants it repeated in the reply.
    input: dict[str, Any]


@dataclass(frozen=True)
class QuestionsAsked(OwnerRequest):
    questions: Sequence[AgentQuestion]
    input: dict[str, Any]


@dataclass(frozen=True)
class RequestSettled(HookEvent):
    """A tool has run, or the runtime says how its request was answered."""

    call: str
    outcome: TerminalOutcome = "allowed"


@dataclass(frozen=True)
class NeedsOwner(HookEvent):
    """The runtime waits at the terminal, where a hook cannot answer: for permission, a new prompt, or other input."""

    waits_for: Literal["permission", "prompt", "input"]
    message: str
    # The shell command that waits for permission.
    command: str | None = None


@dataclass(frozen=True)
class MessageWritten(HookEvent):
    """The agent has written a message, for a runtime whose `Stopped` has no text."""

    text: str


@dataclass(frozen=True)
class ReplyUndelivered(HookEvent):
    """The runtime did not take the owner's reply as its next prompt."""


@dataclass(frozen=True)
class SessionEnded(HookEvent):
    """The runtime has closed the session."""

    # Reported if no hook told of the last turn's end.
    failure: TurnFailed | None = None


@dataclass(frozen=True)
class Allow:
    """Answers `PermissionRequested` or `PlanProposed`."""


@dataclass(frozen=True)
class Deny:
    """Answers any `OwnerRequest`, with a message for the model."""

    message: str


@dataclass(frozen=True)
class GiveAnswers:
    """Answers `QuestionsAsked`: for each question, the chosen labels or the owner's own words."""

    answers: Sequence[Sequence[str]]


@dataclass(frozen=True)
class AddContext:
    """Answers `PromptSubmitted` with text for the model to read beside the prompt."""

    text: str


@dataclass(frozen=True)
class NextPrompt:
    """The owner's reply to the notice about a turn's end."""

    text: str


HookReply = Allow | Deny | GiveAnswers | AddContext | NextPrompt


class HookOutput(NamedTuple):
    """What the hook's process does last. The default leaves the runtime to act as if it had no hook."""

    stdout: str = ""
    exit_code: int = 0
    stderr: str = ""
    # A program to run, for a runtime that takes a reply that way.
    command: Sequence[str] = ()
