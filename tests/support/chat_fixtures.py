"""Fixtures for Matrix, Slack and Discord. Tests in every folder share one Synapse."""

import pytest


@pytest.fixture(scope="session")
def synapse(tmp_path_factory):
    from tests.support.synapse import synapse_server

    with synapse_server(tmp_path_factory.mktemp("synapse")) as server:
        yield server


@pytest.fixture
def matrix(synapse):
    """A new bot and a new owner, who has accepted its invitation."""
    from tests.support.matrix import MatrixChat

    return MatrixChat(synapse)


@pytest.fixture
def slack():
    from tests.support.slack import Slack

    with Slack().serving() as service:
        yield service


@pytest.fixture
def discord():
    from tests.support.discord import Discord

    with Discord().serving() as service:
        yield service
