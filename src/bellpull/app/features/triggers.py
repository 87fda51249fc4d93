"""The list of triggers, and the owner's rules."""

from functools import partial

from bellpull.app.parts import Parts
from bellpull.core.jumps import ClockWatch
from bellpull.triggers import rewinding, store
from bellpull.triggers.operations import TriggerOperations
from bellpull.triggers.rules import RuleKind, RuleOperations
from bellpull.triggers.story import trigger_story

FEATURES = (TriggerOperations, RuleOperations)


def wire(parts: Parts) -> None:
    parts.scheduler.register(RuleKind())
    parts.features += [TriggerOperations(parts.scheduler), RuleOperations(parts.scheduler)]
    parts.loops.insert(0, ClockWatch(parts.database, parts.correctors))
    parts.correctors.append(partial(rewinding.move_back, parts.scheduler.id_of))
    parts.sweeps.append(store.sweep)
    parts.tellers.append(partial(trigger_story, parts.scheduler))
