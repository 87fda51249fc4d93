"""Plays many histories outside CI, or one again: `python -m tests.histories --help`."""

import argparse
import gc
import logging
import shutil
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from unittest.mock import patch

from sqlalchemy import create_engine

from tests.conftest import COMPILED, migrated
from tests.histories.calls import CALLS
from tests.histories.running import run_history
from tests.support.postgres import postgres_cluster

MEMORY = Path("/dev/shm")


@contextmanager
def sqlite_copies():
    """Yields a function that gives the address of a new, migrated database."""
    with tempfile.TemporaryDirectory(dir=MEMORY if MEMORY.is_dir() else None) as name:
        template, copy = Path(name, "template.db"), Path(name, "copy")
        migrated(f"sqlite:///{template}")

        def new():
            shutil.rmtree(copy, ignore_errors=True)
            copy.mkdir()
            return f"sqlite:///{shutil.copy(template, copy)}"

        yield new


@contextmanager
def postgres_copies():
    with postgres_cluster() as cluster:
        migrated(template := cluster.new_database())
        made = []

        def new():
            if made:
                cluster.execute(f"DROP DATABASE {made.pop().rpartition('/')[2]} WITH (FORCE)")
            made.append(cluster.new_database(template.rpartition("/")[2]))
            return made[0]

        yield new


def report(counts):
    succeeded = {name: counts.pop(f"succeeded {name}", 0) for name in sorted(CALLS)}
    refused = {name: counts.pop(f"refused {name}", 0) for name in succeeded}
    print(f"\n{'Operation':24}{'Succeeded':>10}{'Refused':>10}")
    for name, count in succeeded.items():
        print(f"{name:24}{count:10,}{refused[name]:10,}")
    print(f"\n{'Event':54}{'Times':>10}")
    for name, count in sorted(counts.items()):
        print(f"{name:54}{count:10,}")
    print(f"\n{sum(map(bool, succeeded.values()))} of {len(CALLS)} operations succeeded.", end=" ")
    print(f"{sum(succeeded.values()):,} calls succeeded, and {sum(refused.values()):,} were refused.")


def play(seeds, new_database, *, tour):
    """Returns how often each event occurred, and how many histories were played and failed. Ctrl-C ends it early."""
    counts, played, failed, began = Counter(), 0, 0, time.process_time()
    with suppress(KeyboardInterrupt):
        for seed in seeds:
            try:
                history = run_history(new_database(), seed, tour=tour)
            except Exception as fault:  # noqa: BLE001 - the other seeds are still played
                failed += 1
                print(f"Seed {seed}: {fault!r}" if len(seeds) > 1 else traceback.format_exc(), flush=True)
            else:
                counts += history.counts
                if len(seeds) == 1:
                    print(history.story())
            played += 1
            if played % 250 == 0:
                print(f"{played:,} played in {time.process_time() - began:.0f} CPU-seconds", flush=True)
    return counts, played, failed


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.histories", description="Plays random histories.")
    parser.add_argument("--count", type=int, default=10_000, help="how many to play (10,000)")
    parser.add_argument("--first", type=int, default=0, help="the first seed (0)")
    parser.add_argument("--seed", type=int, help="play only this one, and print all that happens in it")
    parser.add_argument("--tour", action="store_true", help="call every operation until it has succeeded")
    parser.add_argument("--postgresql", action="store_true", help="on a temporary PostgreSQL, in place of SQLite")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count) if options.seed is None else [options.seed]
    logging.getLogger("bellpull").setLevel(logging.ERROR)
    sharing = partial(create_engine, execution_options={"compiled_cache": COMPILED})
    with (
        patch("bellpull.core.db.database.create_engine", sharing),
        patch("bellpull.core.db.postgres.create_engine", sharing),
        (postgres_copies if options.postgresql else sqlite_copies)() as new_database,
    ):
        gc.freeze()
        counts, played, failed = play(seeds, new_database, tour=options.tour)
    if len(seeds) > 1:
        report(counts)
    print(f"{failed} of {played:,} histories failed, in {time.process_time():.0f} CPU-seconds.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
