"""Plays one seed from start to end."""

import logging
from contextlib import contextmanager

from tests.histories import moves
from tests.histories.history import History
from tests.histories.promises import PROMISES


class _Faults(logging.Handler):
    def __init__(self):
        super().__init__(logging.ERROR)
        self.records = []

    def emit(self, record):
        self.records.append(self.format(record))


@contextmanager
def _logged_faults():
    """The gateway logs a fault of its own and goes on."""
    logger, faults = logging.getLogger("bellpull"), _Faults()
    logger.addHandler(faults)
    try:
        yield faults.records
    finally:
        logger.removeHandler(faults)


def run_history(url, seed, *, tour=False):
    """Returns the history. Whatever it raises has the seed and the log in a note."""
    history = History(url, seed, PROMISES)
    try:
        with _logged_faults() as faults:
            history.start()
            (moves.tour if tour else moves.play)(history)
            moves.settle(history)
            history.raise_if_broken()
            history.tell("ended", _records(history, "notices", limit=30), _records(history, "get_decisions"))
        history.raise_if_broken()
        assert not faults, faults[0]
    except Exception as fault:
        again = f"python -m tests.histories --seed {seed}" + " --tour" * tour
        fault.add_note(f"{history.story()}\n\nPlay it again with: {again}")
        raise
    finally:
        history.stage.stop()
    return history


def _records(history, operation, **arguments):
    found, name = {}, operation.removeprefix("get_")
    while True:
        page = history.look(operation, **arguments)
        found |= {each["id"]: each for each in page[name]}
        if not page.get("more", len(page[name]) == 100):
            return found
        arguments["before"] = page[name][-1]["id"]
