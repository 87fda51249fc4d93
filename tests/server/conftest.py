import pytest

from tests.support.installation import Installation


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One real server for a whole file of tests that do not disturb each other."""
    with Installation(tmp_path_factory.mktemp("server")) as installation:
        installation.configure({"type": "terminal"}, public_url="https://bell.example.org")
        installation.start()
        installation.call("notification_settings", timezone="UTC", quiet_hours=None, max_per_hour=None)
        yield installation
        assert "Traceback" not in installation.log.read_text()
