"""Builds the backends that the `[agent]` table configures."""

from pathlib import Path

from bellpull.agent.backends.command import CommandBackend
from bellpull.agent.backends.interface import Agents
from bellpull.agent.backends.model import ModelBackend
from bellpull.core.config.agent import AgentConfig, BackendConfig


def configured_agents(config: AgentConfig | None, folder: Path) -> Agents:
    """Build the backends without starting, contacting or checking them. `folder` is bellpull's home."""
    if config is None:
        return Agents()
    return Agents(_backend(config, folder), _backend(config.strangers, folder), config.timeout_seconds)


def check_agents(config: AgentConfig | None, folder: Path) -> None:
    """Raise `Invalid` if a configured agent could not be run.

    Only the server calls this: a short command runs no agent, and may have a different PATH.
    """
    for section in (config, config and config.strangers):
        if backend := _backend(section, folder):
            backend.check()


def _backend(config: BackendConfig | None, folder: Path) -> CommandBackend | ModelBackend | None:
    if config and config.command:
        return CommandBackend(config, folder)
    return ModelBackend(config) if config and config.model else None
