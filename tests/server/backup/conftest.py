from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from bellpull.core.db.database import Database
from bellpull.core.db.migrations import migrate
from bellpull.core.home import Home
from bellpull.server.backup import backup_file, backups

RELEASES = sorted((Path(__file__).parents[2] / "fixtures").glob("release-*.jsonl"))
NOON = datetime(2027, 1, 13, 17, tzinfo=UTC)


def load_release(release, url):
    """Make the database as that release left it, in its own format."""
    with backup_file.opened(release) as kept, closing(Database(url, durable=False)) as database:
        migrate(database, kept.header.format)
        with database.write() as tx:
            kept.load(tx)


class Keeper:
    """Backs up and restores one file."""

    def __init__(self, folder):
        self.home, self.file = Home(folder / "home"), folder / "saved.backup"

    def save(self, url, now=NOON):
        return backups.back_up(self.home, url, self.file, now)

    def restore(self, url, now=NOON, file=None, **flags):
        return "\n".join(backups.restore(self.home, url, file or self.file, now, **flags))

    def go_back(self, world, url):
        """Put the backup in place of what a world has now, and start that again."""
        world.stage.stop()
        said = self.restore(url, world.now, replace=True)
        world.restart()
        return said


@pytest.fixture
def keeper(tmp_path):
    return Keeper(tmp_path)
