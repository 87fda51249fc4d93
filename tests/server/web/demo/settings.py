import json

from bellpull.core.config.sections import VoiceConfig
from tests.support.world import DOWN

OPTIONS = {"voice": VoiceConfig()}


def install_voices(world, *names):
    """Files that are listed as voices, and cannot speak."""
    folder = world.stage.gateway.environment.folder / VoiceConfig().folder
    folder.mkdir(parents=True)
    for name in names:
        (folder / f"{name}.onnx").touch()
        described = {"language": {"family": name[:2]}, "audio": {"sample_rate": 22050}}
        (folder / f"{name}.onnx.json").write_text(json.dumps(described))


def fill(world):
    install_voices(world, "en_GB-cori-high", "en_US-ljspeech-medium")
    world.settings(timezone="Europe/Lisbon", location="Lisbon", morning_brief={"enabled": True, "time": "7:30"})
    world.phone.answer = DOWN
    world.notify("The build is green.", priority="urgent")
    world.wait(minutes=20)
