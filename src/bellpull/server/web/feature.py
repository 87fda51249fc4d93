"""Builds signing in to the owner's page."""

from bellpull.core.config.sections import ServerConfig
from bellpull.core.feature import Feature
from bellpull.server.web.sessions import SessionOperations


def build(*, config: ServerConfig) -> Feature:
    return Feature(operations=[SessionOperations(str(config.public_url) if config.public_url else None)])
