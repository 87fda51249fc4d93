"""A turn's credential: who it stands for, that it ends with the turn, and the record of what it changed."""

from collections.abc import Mapping

from bellpull.agent.backends.interface import Agents
from bellpull.agent.turns import queue
from bellpull.agent.turns.kinds import TurnKind
from bellpull.agent.turns.models import NOT_DONE, Turn, TurnEffect, TurnState
from bellpull.agent.turns.tables import turns
from bellpull.core.callers import Caller, Grant
from bellpull.core.db.database import Tx
from bellpull.core.errors import BellpullError, Unauthorized
from bellpull.core.operations import Call, Operation
from bellpull.core.operations.fields import Arguments, Created, Result


class TurnCredentials:
    def __init__(self, purposes: Mapping[str, TurnKind], agents: Agents) -> None:
        self._agents = agents
        self._purposes = purposes

    def caller_of(self, turn: Turn, surface: str) -> Caller:
        purpose = self._purposes[turn.purpose]
        plain = self._agents.is_plain(purpose.audience)
        grant = Grant(turn.seq, turn.target, purpose.tools, purpose.reports, turn.passes_quiet, plain)
        return Caller(turn.role, turn.source, surface, grant)

    def identify(self, tx: Tx, digest: str, surface: str) -> Caller | None:
        found = queue.where(tx, turns.c.digest == digest)
        return self.caller_of(found[0], surface) if found and found[0].purpose in self._purposes else None

    def admit(self, call: Call, op: Operation, args: Arguments) -> None:
        turn = _running(call)
        if turn is None:
            raise Unauthorized("This turn is over, and its credential with it.", "Stop.")
        self._purposes[turn.purpose].admit(call.tx, turn, op.name, args)

    def done(self, call: Call, op: Operation, args: Arguments, result: Result) -> None:
        lines = [] if op.read_only else result.outcome_lines(args)
        created = result.id if isinstance(result, Created) else None
        for line in [f"Done: {op.name.replace('_', ' ')}."] if lines is None else lines:
            _record(call, TurnEffect(op.name, not line.startswith(NOT_DONE), line, created))

    def refused(self, call: Call, op: Operation, refusal: BellpullError) -> None:
        if not op.read_only and (turn := _running(call)):
            self._purposes[turn.purpose].refused(call.tx, turn, op.name, refusal)
            _record(
                call, TurnEffect(op.name, False, f"{NOT_DONE} ({op.name.replace('_', ' ')}): {refusal.message}", None)
            )


def _running(call: Call) -> Turn | None:
    turn = call.caller.grant and queue.get(call.tx, call.caller.grant.turn)
    return turn if turn and turn.state is TurnState.RUNNING and turn.deadline and call.now < turn.deadline else None


def _record(call: Call, effect: TurnEffect) -> None:
    assert call.caller.grant is not None
    queue.add_effect(call.tx, call.caller.grant.turn, effect)
