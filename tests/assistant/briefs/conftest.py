import pytest

from tests.assistant.briefs.days import CalendarFile
from tests.support.open_meteo import open_meteo


@pytest.fixture
def calendar_file(tmp_path):
    return CalendarFile(tmp_path / "diary.ics")


@pytest.fixture
def meteo():
    with open_meteo() as meteo:
        yield meteo
