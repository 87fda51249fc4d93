"""`[agent]` and `[agent.strangers]`."""

import json
import os
import re
import shlex
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, HttpUrl, SecretStr, field_validator, model_validator
from pydantic_settings import NoDecode

from bellpull.core.config.sections import ConfigSection

# With these variables a command could bypass bellpull, or act as the owner.
_WITHHELD = re.compile(r"(BELLPULL|TELEGRAM|CALENDAR|HINDSIGHT)_.*|(GITHUB|GH)_.*(TOKEN|KEY|PAT)", re.IGNORECASE)
_SHELL_SYNTAX = re.compile(r"^\s*\w+=|[|&;<>`$]")
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.""")


class BackendConfig(ConfigSection):
    """How to run an agent: either a `model` or a `command`."""

    model: str | None = Field(None, min_length=1, description="provider:name, or with `base_url` the name alone.")
    base_url: HttpUrl | None = Field(None, repr=False, description="An OpenAI-compatible API.")
    api_key: SecretStr | None = Field(None, description="Otherwise the provider's usual variable.")
    plain: bool | None = Field(None, description="Whether the model has no shell or memory of its own.")
    max_output_tokens: int = Field(
        8192, ge=16, description="The most that a model may write at once, reasoning included."
    )
    command: Annotated[tuple[str, ...], NoDecode] = Field(
        (), repr=False, description="A program and its arguments, in place of a model."
    )
    env: Annotated[tuple[str, ...], NoDecode] = Field((), description="Further variables that the command may see.")
    folder: Path | None = Field(None, description="Where the command runs. Otherwise an empty one for each turn.")

    @field_validator("command", mode="before")
    @classmethod
    def _split(cls, command: object) -> object:
        if not isinstance(command, str):
            return command
        if command.lstrip().startswith("["):
            return json.loads(command)
        if _SHELL_SYNTAX.search(_QUOTED.sub("", command)):
            raise ValueError('no shell runs it, so for pipes or variables write ["sh", "-c", "…"]')
        try:
            # On Windows a backslash is part of a path.
            return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
        except ValueError:
            raise ValueError("a quotation mark is not closed") from None

    @field_validator("env", mode="before")
    @classmethod
    def _split_names(cls, names: object) -> object:
        return re.findall(r'[^\s,"\[\]]+', names) if isinstance(names, str) else names

    @field_validator("env")
    @classmethod
    def _check_env(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if not re.fullmatch(r"[\w()]+", name):
                raise ValueError("list only the names of variables; their values come from bellpull's environment")
            if _WITHHELD.fullmatch(name):
                raise ValueError(f"{name} is never given to a command, which could go around bellpull with it")
        return names

    @field_validator("api_key")
    @classmethod
    def _check_api_key(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("it holds characters that no key has; copy it again")
        return SecretStr(text) if text else None

    @model_validator(mode="after")
    def _check_model_or_command(self) -> Self:
        if (self.model and self.command) or not (self.model or self.command or self._may_be_empty()):
            raise ValueError("give exactly one of `model` and `command`")
        if "\0" in "".join(self.command):
            raise ValueError("`command` holds a NUL character")
        if self.command and self.plain:
            raise ValueError("a command is never `plain`; to give one strangers' text, put it under [agent.strangers]")
        for needed, keys in {"model": ("base_url", "api_key"), "command": ("env", "folder")}.items():
            if not getattr(self, needed) and (stray := [key for key in keys if getattr(self, key)]):
                raise ValueError(f"`{stray[0]}` goes only with `{needed}`")
        return self

    def _may_be_empty(self) -> bool:
        return False


class AgentConfig(BackendConfig):
    timeout_seconds: int = Field(300, ge=1, le=6 * 3600, description="A turn's time limit, for either agent.")
    strangers: BackendConfig | None = Field(None, description="The agent that is given strangers' text.")

    def _may_be_empty(self) -> bool:
        return self.strangers is not None
