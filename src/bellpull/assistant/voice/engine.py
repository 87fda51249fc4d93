"""Decides whether a voice note can be spoken, with which voice, and as which lines."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from bellpull.assistant.voice.speech import require_extra
from bellpull.assistant.voice.spoken_text import spoken_lines
from bellpull.assistant.voice.voices import Voice, VoiceFolder
from bellpull.core.config.sections import VoiceConfig
from bellpull.core.db.database import Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.core.errors import BellpullError, Invalid
from bellpull.core.text.masking import MASK, mask
from bellpull.notices.active_channels import Channels
from bellpull.notices.models import Notice, NoticeDraft


class VoiceChoice(StoredState):
    stored_as = "voice"

    name: str | None = None


class VoiceScript(NamedTuple):
    """All that it takes to speak a note."""

    lines: list[str]
    voice: Voice
    timeout_seconds: float


class SpeechEngine:
    """Without `config`, as in a simulation, no note can be spoken."""

    def __init__(self, config: VoiceConfig | None, home: Path, channels: Channels) -> None:
        self._config = config
        self._home = home
        self._channels = channels

    @property
    def config(self) -> VoiceConfig:
        if self._config is None:
            raise Invalid("No speech is made here.", "A real server can make it.")
        return self._config

    @property
    def voices(self) -> VoiceFolder:
        return VoiceFolder(self._home, self.config.folder)

    def chosen(self, tx: Tx) -> str:
        return VoiceChoice.load(tx).name or self.voices.default_name()

    def voice(self, tx: Tx, now: datetime) -> Voice:
        """The voice for the next note. Raises the reason if no note can be spoken at all."""
        name, active = self.chosen(tx), self._channels.active(tx, now)
        if active.names[0] not in active.playing:
            raise Invalid(f"The channel `{active.names[0]}` takes no voice messages.", "Only Telegram does.")
        require_extra()
        return self.voices.get(name)

    def script(self, tx: Tx, note: NoticeDraft | Notice, now: datetime) -> VoiceScript | str:
        """How to speak a note, or why it cannot be, in words that an agent may read."""
        try:
            voice = self.voice(tx, now)
            return VoiceScript(lines_for(voice, note.title, note.text), voice, self.config.timeout_seconds)
        except BellpullError as obstacle:
            return obstacle.message


def lines_for(voice: Voice, title: str | None, text: str) -> list[str]:
    """The lines to speak, without secrets. Raises `Invalid` if this voice cannot speak them."""
    lines = spoken_lines(title and _without_secrets(title), _without_secrets(text))
    if not any(map(str.isalnum, "".join(lines))):
        raise Invalid("It has no words to speak.", "Give it some.")
    if script := voice.foreign_script("\n".join(lines)):
        raise Invalid(f"The voice {voice.name} cannot speak {script} script.", "Choose a voice for that language.")
    return lines


def _without_secrets(text: str) -> str:
    return mask(text).replace(MASK, " secret ")
