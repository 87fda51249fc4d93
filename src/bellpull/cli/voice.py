"""`bellpull voice`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import argument, option

from bellpull.assistant.voice import speech
from bellpull.assistant.voice.voices import DEFAULT_VOICE, VoiceFolder
from bellpull.cli.access import invoke_either
from bellpull.cli.options import group_with_default
from bellpull.cli.output import remark, show
from bellpull.core.errors import Invalid
from bellpull.core.home import Home

if TYPE_CHECKING:
    from bellpull.core.config.sections import VoiceConfig

SAMPLE = "Hello. This is how your voice notes will sound."


@group_with_default
def voice() -> None:
    """Show, download and choose the voice of voice notes."""
    show(invoke_either("voices", {}), _listing)


@voice.command(cls=click.Command)
@argument("name", default=DEFAULT_VOICE)
def download(name: str) -> None:
    """Install a voice on this machine.

    NAME is one of rhasspy/piper-voices on Hugging Face, or an .onnx file or a folder of your own.
    """
    from bellpull.assistant.voice.download import from_files, from_hub, install, is_installed

    folder, _ = _settings()
    Home.find().create()
    path = Path(name).expanduser()
    is_path = path.name != name or path.suffix in (".onnx", ".json") or path.is_dir()
    for offered in from_files(path) if is_path else [from_hub(name)]:
        if is_installed(offered, folder):
            print(f"{offered.name} is installed already.")
            continue
        remark(f"{offered.name}, {offered.size / 1e6:,.0f} MB")
        install(offered, folder)
        choose_it = f" `bellpull voice choose {offered.name}` makes it speak." if len(folder.names()) > 1 else ""
        print(f"Installed {offered.name}.{choose_it}")
    try:
        speech.require_extra()
    except Invalid as missing:
        remark(str(missing))


@voice.command()
@argument("name")
def choose(name: str) -> None:
    """Choose one of the installed voices."""
    show(invoke_either("choose_voice", {"name": name}), _listing)


@voice.command(cls=click.Command)
@argument("text", default=SAMPLE)
@option("--voice", "name", help="An installed voice. Default: the chosen one.")
@option("-o", "--output", type=click.Path(path_type=Path), help="Where to save it. Default: NAME.ogg.")
@option("--play", is_flag=True, help="Also open it in the desktop's player.")
def sample(text: str, name: str | None, output: Path | None, play: bool) -> None:
    """Speak TEXT into an OGG file, as a voice note would be. Nothing is sent."""
    from bellpull.assistant.voice.engine import lines_for

    speech.require_extra()
    folder, config = _settings()
    chosen = folder.get(name or invoke_either("voices", {})["chosen"])
    try:
        spoken = speech.speak(lines_for(chosen, None, text), chosen, config.timeout_seconds)
    except speech.SpeechFailed as failure:
        if not failure.printed:
            raise
        raise Invalid(failure.message, f"It said: {failure.printed.splitlines()[-1]}") from None
    output = output or Path(f"{chosen.name}.ogg")
    try:
        output.write_bytes(spoken.audio)
    except OSError as error:
        raise Invalid(f"Cannot write {output}: {error.strerror}.", "Name another file with --output.") from None
    print(f"Saved {spoken.seconds} seconds of {chosen.name} as {output}.")
    if play:
        click.launch(str(output.absolute()))


def _settings() -> tuple[VoiceFolder, "VoiceConfig"]:
    from bellpull.core.config.loading import load_config
    from bellpull.core.config.sections import VoiceConfig

    home = Home.find()
    config = load_config(home).voice or VoiceConfig()
    return VoiceFolder(home.path, config.folder), config


def _listing(result: Any) -> Iterator[str]:
    for name in result["installed"]:
        yield f"* {name} (chosen)" if name == result["chosen"] else f"  {name}"
    if not result["installed"]:
        yield "No voice is installed. `bellpull voice download` fetches one."
    if result["obstacle"]:
        yield f"Voice notes go as text. {result['obstacle']}"
