"""A short run of the fuzzer, with no caps. `python -m benchmarks.fuzz` is the long one."""

from contextlib import closing
from functools import partial

import pytest

from bellpull.when import Schedule
from benchmarks.fuzz import masking, times
from benchmarks.fuzz.target import BrokenRule, Place
from benchmarks.fuzz.targets import PLANS


def accepted(name, folder, url="", inputs=100):
    plan = PLANS[name]
    with closing(plan.kind(name, Place(folder, url))) as target:
        return [target.check(target.input(1, number, min(plan.longest, 300))) for number in range(inputs)]


@pytest.mark.parametrize("name", [name for name, plan in PLANS.items() if not plan.stores])
def test_a_parser_gives_a_result_or_a_refusal(name, tmp_path):
    assert set(accepted(name, tmp_path)) == {True, False}


@pytest.mark.parametrize("name", [name for name, plan in PLANS.items() if plan.stores])
def test_what_a_parser_accepts_is_stored_and_sent(name, tmp_path, sqlite_url):
    assert set(accepted(name, tmp_path, sqlite_url, 40)) == {True, False}


@pytest.mark.parametrize("name", ["inbound-ntfy", "inbound-alertmanager", "hooks-claude-code"])
def test_postgresql_stores_it_too(name, tmp_path, postgres_url):
    assert set(accepted(name, tmp_path, postgres_url, 25)) == {True, False}


def test_it_notices_a_secret_that_is_left(tmp_path, monkeypatch):
    monkeypatch.setattr(masking, "mask", str)
    with pytest.raises(BrokenRule, match="planted secret"):
        accepted("masking", tmp_path)


def test_it_notices_times_out_of_order(tmp_path, monkeypatch):
    every_day = partial(times.parse, "every day")

    class Reversed(Schedule):
        def upcoming(self, now, n):
            return Schedule.upcoming(self, now, n)[::-1]

    monkeypatch.setattr(times, "parse", lambda _, now, **__: Reversed(every_day(now).rule, "UTC"))
    with pytest.raises(BrokenRule, match="ascend"):
        accepted("phrases-en", tmp_path)
