import pytest

from tests.assistant.briefs.days import Diary
from tests.support.open_meteo import open_meteo


@pytest.fixture
def diary(tmp_path):
    return Diary(tmp_path / "diary.ics")


@pytest.fixture
def meteo():
    with open_meteo() as meteo:
        yield meteo
