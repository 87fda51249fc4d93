"""Random histories keep the eight promises. `python -m tests.histories` plays many more."""

import shutil
from collections import Counter

import pytest

from bellpull.server.operations import OPERATIONS
from tests.histories.calls import ALWAYS_REFUSED, CALLS
from tests.histories.running import run_history


@pytest.mark.parametrize(
    ("database_url", "seed"),
    [*(("sqlite", seed) for seed in range(24)), *(("postgresql", seed) for seed in range(24, 30))],
    indirect=["database_url"],
)
def test_a_random_history_keeps_every_promise(database_url, seed):
    run_history(database_url, seed)


def test_every_operation_is_played():
    assert set(CALLS) == {op.name for op in OPERATIONS}


def test_every_operation_can_succeed_in_a_history_unless_a_reason_is_given(sqlite_url):
    history = run_history(sqlite_url, 0, tour=True)
    never = {name for name in CALLS if not history.counts[f"succeeded {name}"]}
    assert never == set(ALWAYS_REFUSED)


def test_a_seed_always_gives_the_same_history(sqlite_template, tmp_path):
    copies = [shutil.copy(sqlite_template, tmp_path / name) for name in ("first.db", "second.db")]
    first, second = (run_history(f"sqlite:///{copy}", 7).counts for copy in copies)
    assert first == second
    assert first != Counter()
