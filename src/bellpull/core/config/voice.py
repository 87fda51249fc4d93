"""`[voice]`."""

from pathlib import Path

from pydantic import Field

from bellpull.core.config.sections import ConfigSection


class VoiceConfig(ConfigSection):
    folder: Path = Field(Path("voices"), description="Where the voices are kept. A relative path starts at the home.")
    timeout_seconds: float = Field(
        60, gt=0, le=3600, description="How long speaking may take, for each 1,000 characters."
    )
