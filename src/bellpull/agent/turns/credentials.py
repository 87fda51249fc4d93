"""Identifies the caller behind a turn's token, refuses it once the turn is over, and records what it changes."""

from collections.abc import Mapping

from bellpull.agent.backends.interface import Agents
from bellpull.agent.turns import queue
from bellpull.agent.turns.kinds import TurnKind
from bellpull.agent.turns.models import NOT_DONE, BatchResult, Turn, TurnEffect, TurnState
from bellpull.agent.turns.tables import turns
from bellpull.core.callers import Caller, Grant
from bellpull.core.db.database import Tx
from bellpull.core.errors import BellpullError, Unauthorized
from bellpull.core.operations import Call, Operation
from bellpull.core.operations.fields import Arguments, Created, Result


class TurnCredentials:
    def __init__(self, kinds: Mapping[str, TurnKind], agents: Agents) -> None:
        self._agents = agents
        self._kinds = kinds

    def caller_of(self, turn: Turn, surface: str) -> Caller:
        kind = self._kinds[turn.purpose]
        plain = self._agents.is_plain(kind.audience)
        grant = Grant(turn.seq, turn.target, kind.tools, kind.reports, turn.passes_quiet, plain)
        return Caller(turn.role, turn.source, surface, grant)

    def identify(self, tx: Tx, digest: str, surface: str) -> Caller | None:
        found = queue.where(tx, turns.c.digest == digest)
        return self.caller_of(found[0], surface) if found and found[0].purpose in self._kinds else None

    def admit(self, call: Call, op: Operation, args: Arguments) -> None:
        turn = _running_turn(call)
        if turn is None:
            raise Unauthorized("This turn is over, and its credential with it.", "Stop.")
        self._kinds[turn.purpose].admit(call.tx, turn, op.name, args)

    def done(self, call: Call, op: Operation, args: Arguments, result: Result) -> None:
        if op.read_only:
            return
        if isinstance(result, BatchResult):
            effects = result.turn_effects(op.name)
        else:
            lines = result.outcome_lines(args)
            lines = [f"Done: {op.name.replace('_', ' ')}."] if lines is None else lines
            created = result.id if isinstance(result, Created) else None
            effects = [TurnEffect(op.name, True, line, created) for line in lines]
        assert call.caller.grant is not None
        for effect in effects:
            queue.add_effect(call.tx, call.caller.grant.turn, effect)

    def refused(self, call: Call, op: Operation, refusal: BellpullError) -> None:
        if not op.read_only and (turn := _running_turn(call)):
            self._kinds[turn.purpose].refused(call.tx, turn, op.name, refusal)
            line = f"{NOT_DONE} ({op.name.replace('_', ' ')}): {refusal.message}"
            queue.add_effect(call.tx, turn.seq, TurnEffect(op.name, False, line))


def _running_turn(call: Call) -> Turn | None:
    turn = call.caller.grant and queue.get(call.tx, call.caller.grant.turn)
    return turn if turn and turn.state is TurnState.RUNNING and turn.deadline and call.now < turn.deadline else None
