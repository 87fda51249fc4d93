"""The agents that `[agent]` names."""

from pathlib import Path

from bellpull.agent.backends.command import CommandBackend
from bellpull.agent.backends.interface import Agents
from bellpull.agent.backends.model import ModelBackend
from bellpull.core.config.agent import AgentConfig, BackendConfig


def configured_agents(config: AgentConfig | None, folder: Path) -> Agents:
    """Nothing is started, contacted or looked for. `folder` is the home."""
    if config is None:
        return Agents()
    return Agents(_backend(config, folder), _backend(config.strangers, folder), config.timeout_seconds)


def check_agents(config: AgentConfig | None, folder: Path) -> None:
    """Raises `Invalid` for an agent that could not be woken.

    This is for the server alone: a short command wakes no agent, and may run with another PATH.
    """
    for section in (config, config and config.strangers):
        if backend := _backend(section, folder):
            backend.check()


def _backend(config: BackendConfig | None, folder: Path) -> CommandBackend | ModelBackend | None:
    if config and config.command:
        return CommandBackend(config, folder)
    return ModelBackend(config) if config and config.model else None
