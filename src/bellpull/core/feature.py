"""What a feature contributes to the server."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from bellpull.core.checks import CheckFunction, DatabaseCheckFunction
from bellpull.core.db.retention import Cleanup
from bellpull.core.loops import Loop
from bellpull.core.operations import Call
from bellpull.core.operations.explain import Story


@dataclass(frozen=True)
class Feature:
    # Objects with `@operation` methods.
    operations: Sequence[object] = ()
    loops: Sequence[Loop] = ()
    # Each deletes some of the feature's finished records.
    cleanups: Sequence[Cleanup] = ()
    # Each deletes what interrupted work has left, whatever `keep_days` says. It is given the present time.
    sweeps: Sequence[Cleanup] = ()
    # Each answers `explain` for the ids that belong to the feature, and returns None for others.
    explainers: Sequence[Callable[[Call, str], Story | None]] = ()
    # Health checks by name: those that read the database, and those that still run when it is down.
    checks: Mapping[str, DatabaseCheckFunction] = field(default_factory=dict)
    checks_without_database: Mapping[str, CheckFunction] = field(default_factory=dict)
