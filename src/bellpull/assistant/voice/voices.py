"""Piper's voices, as files in a folder: `NAME.onnx` beside `NAME.onnx.json`."""

import json
import unicodedata
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from bellpull.core.errors import Invalid, NotFound

# Trained from scratch on public-domain recordings, so nothing restricts what it says.
DEFAULT_VOICE = "en_US-ljspeech-medium"
# The other ways to find phonemes need further packages, and one fetches a model while it speaks.
_SELF_CONTAINED = ("espeak", "text", "hebrew")
# The languages that are written in each script, which is named by the first word of its letters' Unicode names.
# Every voice makes something of Latin letters.
_SCRIPTS = {
    "ARABIC": "ar fa ku ps ur",
    "ARMENIAN": "hy",
    "BENGALI": "bn",
    "CJK": "zh",
    "CYRILLIC": "be bg kk ky mk ru sr uk uz",
    "DEVANAGARI": "hi mr ne",
    "GEORGIAN": "ka",
    "GREEK": "el",
    "GUJARATI": "gu",
    "HANGUL": "ko",
    "HEBREW": "he",
    "KANNADA": "kn",
    "MALAYALAM": "ml",
    "SINHALA": "si",
    "TAMIL": "ta",
    "TELUGU": "te",
    "THAI": "th",
}


@dataclass(frozen=True)
class Voice:
    model: Path
    # Such as `en`.
    language: str
    sample_rate: int

    @property
    def name(self) -> str:
        return self.model.stem

    @classmethod
    def from_description(cls, model: Path, description: bytes) -> "Voice":
        """Parse `description`, the content of the model's `.onnx.json` file."""
        try:
            keys = json.loads(description.decode())
            language = keys.get("language", {}).get("family") or keys["espeak"]["voice"].partition("-")[0]
            voice = cls(model, str(language), int(keys["audio"]["sample_rate"]))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise Invalid(
                f"{description_of(model).name} does not describe a Piper voice.", "Use the file as it was published."
            ) from None
        if keys.get("phoneme_type", "espeak") not in _SELF_CONTAINED:
            raise Invalid(f"{voice.name} needs packages and models beyond Piper's own.", "Choose another voice.")
        return voice

    def foreign_script(self, text: str) -> str | None:
        """The first script in the text that this voice would skip, or spell out as "Chinese letter"."""
        for script, letters in groupby(text, _script_of):
            if script in (None, "LATIN", "MODIFIER") or self.language in _SCRIPTS.get(script or "", "").split():
                continue
            # A Greek letter on its own is a symbol, and is read by its name.
            if script != "GREEK" or len(list(letters)) > 1:
                return "Chinese" if script == "CJK" else str(script).title()
        return None


def _script_of(character: str) -> str | None:
    if not character.isalpha():
        return None
    return unicodedata.name(unicodedata.normalize("NFKC", character)[0], "unknown").split()[0]


def description_of(model: Path) -> Path:
    return model.with_name(f"{model.name}.json")


def models_in(folder: Path) -> list[Path]:
    return sorted(model for model in folder.glob("*.onnx") if description_of(model).is_file())


class VoiceFolder:
    """The installed voices. It keeps nothing in memory, so a download takes effect at once."""

    def __init__(self, home: Path, folder: Path) -> None:
        self.folder = (home / folder.expanduser()).absolute()

    def names(self) -> list[str]:
        return [model.stem for model in models_in(self.folder)]

    def default_name(self) -> str:
        """The voice that speaks until the owner chooses one."""
        names = self.names()
        return names[0] if names and DEFAULT_VOICE not in names else DEFAULT_VOICE

    def get(self, name: str) -> Voice:
        """Find a voice by its name, in any letter case. Errors name no path."""
        model = next((each for each in models_in(self.folder) if normal_name(each.stem) == normal_name(name)), None)
        if model is None:
            raise NotFound(f"The voice {name} is not installed.", f"`bellpull voice download {name}` fetches it.")
        try:
            return Voice.from_description(model, description_of(model).read_bytes())
        except OSError as error:
            raise Invalid(f"The voice {name} cannot be read: {error.strerror}.", "Check its permissions.") from None


def normal_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold().replace("_", "-")
