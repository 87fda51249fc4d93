"""The arguments and results of the voice operations."""

from bellpull.core.operations.fields import Arguments, Creating, Label, Result, Text


class VoiceNoteArguments(Creating):
    text: Text
    """Written for the ear. Details: Markdown is spoken as prose."""
    title: Label | None = None
    """Spoken first. Details: one line of plain text."""


class ChooseVoiceArguments(Arguments):
    name: Label
    """An installed voice, such as `en_GB-cori-high`."""


class Voices(Result):
    installed: list[str]
    chosen: str
    """The owner's choice. Until there is one, the default or else the first that is installed."""
    obstacle: str | None
    """Why voice notes go as text at present, and what to do about it."""
