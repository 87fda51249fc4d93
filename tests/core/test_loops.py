"""The threads that drive loops, and the leases that they hold."""

from contextlib import contextmanager
from datetime import timedelta

from bellpull.core import loops
from bellpull.core.db.leases import Leases
from bellpull.core.loops import Loop, LoopRunner
from tests.support.programs import wait_for


class Alarm(Loop):
    name, follows = "alarm", "bell"

    def __init__(self, due=None):
        self.due, self.steps, self.failing, self.finished = due, [], False, False

    def step(self, now):
        self.steps.append(now)
        if self.failing:
            raise ValueError("broken")
        return self.due if self.due and now < self.due else None

    def finish(self, now):
        self.finished = True


@contextmanager
def running(world, loop, monkeypatch):
    monkeypatch.setattr(loops, "POLL_SECONDS", 3600)  # So that polling cannot be what passes a test.
    runner = LoopRunner([loop], world.database, world.clock)
    runner.start()
    try:
        wait_for(lambda: loop.steps)
        yield runner
    finally:
        runner.stop()
    assert loop.finished


def test_due_work_is_seen_when_the_wall_clock_jumps(world, monkeypatch):
    loop = Alarm(world.now + timedelta(hours=8))
    with running(world, loop, monkeypatch):
        world.clock.set(loop.due)
        wait_for(lambda: loop.due in loop.steps)


def test_a_hint_wakes_a_sleeping_loop(world, monkeypatch):
    loop = Alarm()
    with running(world, loop, monkeypatch):
        with world.database.write() as tx:
            tx.hint("bell")
        wait_for(lambda: len(loop.steps) == 2)


def test_a_failing_loop_is_logged_once_tried_again_and_not_called_healthy(world, monkeypatch, caplog):
    monkeypatch.setattr(loops, "AFTER_FAILURE", timedelta(0))
    loop = Alarm()
    loop.failing = True
    with running(world, loop, monkeypatch) as runner:
        wait_for(lambda: len(loop.steps) > 3 and not runner.advancing(0.1))
        loop.failing = False
        wait_for(lambda: runner.advancing(0.1))
    assert caplog.text.count("The alarm loop cannot advance") == 1


def held_by_others(world, leases):
    with world.database.write() as tx:
        return set(leases.held_by_other_processes(tx, world.now))


def test_a_lease_lasts_15_seconds_unless_it_is_renewed(world):
    mine, theirs = Leases(world.database), Leases(world.database)
    with world.database.write() as tx:
        theirs.take(tx, "job", world.now)
    world.clock.set(world.now + timedelta(seconds=14))
    theirs.step(world.now)
    world.clock.set(world.now + timedelta(seconds=14))
    assert held_by_others(world, mine) == {"job"}
    world.clock.set(world.now + timedelta(seconds=1))
    assert held_by_others(world, mine) == set()


def test_a_restart_frees_the_leases_of_dead_processes_only(world, tmp_path):
    dead, living, starting = (Leases(world.database) for _ in range(3))
    with living.running_in(tmp_path):
        with dead.running_in(tmp_path), world.database.write() as tx:
            dead.take(tx, "orphaned", world.now)
            living.take(tx, "busy", world.now)
        with starting.running_in(tmp_path):
            assert held_by_others(world, starting) == {"busy"}
