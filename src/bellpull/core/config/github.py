"""`[github]` and `[actions]`."""

import re
from pathlib import Path
from typing import Self

from pydantic import Field, HttpUrl, SecretStr, field_validator, model_validator

from bellpull.core.config.sections import ConfigSection


class GitHubConfig(ConfigSection):
    """Either `token`, or an App's `app_id` with its `private_key` or `private_key_file`."""

    repos: tuple[str, ...] = Field(min_length=1, description="The repositories that agents may act in, as owner/name.")
    token: SecretStr | None = Field(None, description="An access token.")
    app_id: int | str | None = Field(None, description="A GitHub App's id, in place of a token.")
    private_key: SecretStr | None = Field(None, description="The App's key, as PEM text.")
    private_key_file: Path | None = Field(None, description="The same in a file. A relative path starts at the home.")
    installation_id: int | None = Field(None, description="Looked up for each repository if it is left out.")
    api_url: HttpUrl = Field(HttpUrl("https://api.github.com"), description="For GitHub Enterprise, or Gitea.")
    allowed_hosts: tuple[str, ...] = Field((), description="Other hosts that an automatic reply may link to.")
    internal_terms: tuple[str, ...] = Field((), description="Further words that an automatic reply may not use.")
    intake: bool = Field(False, description="Wake the agent for each new issue and pull request by an outsider.")
    poll_seconds: int = Field(60, ge=1, le=3600, description="How often intake looks at each repository.")

    @field_validator("repos")
    @classmethod
    def _are_repositories(cls, repos: tuple[str, ...]) -> tuple[str, ...]:
        found = [re.fullmatch(r"(?:https?://[^/]+/)?([\w.-]+/[\w.-]+?)(?:\.git)?/?", each, re.ASCII) for each in repos]
        if not all(found):
            raise ValueError("write each as owner/name")
        return tuple(each[1].lower() for each in found if each)

    @model_validator(mode="after")
    def _has_one_credential(self) -> Self:
        keys = [key for key in (self.private_key, self.private_key_file) if key]
        if (bool(self.token), bool(self.app_id), len(keys)) not in ((True, False, 0), (False, True, 1)):
            raise ValueError("give either `token`, or `app_id` with one of `private_key` and `private_key_file`")
        return self


class ActionConfig(ConfigSection):
    auto: bool = Field(True, description="False makes every one a card.")
    daily_limit: int = Field(10, ge=0, description="How many may be automatic in any 24 hours.")
