"""Chatting with the agent, and reading the record of its turns."""

from datetime import datetime
from typing import Annotated

from pydantic import Field
from sqlalchemy import ColumnElement

from bellpull.agent.history import exchanges
from bellpull.base import limits
from bellpull.base.errors import Invalid, NotFound
from bellpull.core.callers import Role
from bellpull.core.fields import WHOLE, Arguments, Created, Creating, Label, Result, Text
from bellpull.core.ids import number_of
from bellpull.core.operations import Awaited, Call, operation
from bellpull.core.stories import Happening, Story
from bellpull.core.zone import owner_zone
from bellpull.notices import ledger
from bellpull.turns import budget, conversations, queue
from bellpull.turns.backends import Agents
from bellpull.turns.model import TURNS, State, Turn
from bellpull.turns.tables import TURN_ROWS, turns

Seconds = Annotated[float, Field(ge=0, le=limits.WAIT_SECONDS), WHOLE]


class Outcome(Result):
    applied: bool
    sentence: str


class TurnView(Result):
    id: str
    purpose: str
    """Why the agent was woken, such as `chat`, `job` or `heartbeat`."""
    role: Role
    source: str
    subject: str | None
    state: State
    final: bool
    at: datetime
    """When it was due."""
    text: str
    reply: str | None
    outcomes: list[Outcome]
    """What it really changed or was refused, as code recorded it."""
    account: str | None
    """How it ended, where there is something to say."""


class NewTurn(TurnView, Created):
    pass


class ChatArguments(Creating):
    text: Text
    """What to say."""
    reply_to: Label | None = None
    """The id of a notice that this is about; the agent is given its text."""
    wait_seconds: Seconds = Field(0, exclude=True)
    """Wait up to this long for the reply."""


class TurnArguments(Arguments):
    id: Label
    """The turn's id, such as `t4`."""
    wait_seconds: Seconds = 0
    """Wait up to this long for it to end."""


class TurnPageArguments(Arguments):
    before: Label | None = None
    """Only those older than this turn; pass the last id of a page to get the next."""
    limit: Annotated[int, Field(ge=1, le=100), WHOLE] = 20
    """How many to return."""

    def older(self) -> list[ColumnElement[bool]]:
        seq = self.before and number_of(self.before, "t")
        if self.before and not seq:
            raise Invalid("`before` is not a turn's id.", "Pass the last id of the previous page, such as t4.")
        return [turns.c.seq < seq] if seq else []


class TurnPage(Result):
    configured: bool
    """Whether there is an agent."""
    turns: list[TurnView]
    more: bool


class TurnRecord(TurnPage):
    max_turns_per_day: int
    used: int
    """Unprompted turns in the last 24 hours."""
    used_by_strangers: int
    """Turns on issues and members' messages, which have a budget of the same size to themselves."""
    failing: str | None
    """Why the agent's latest turns failed, if they did."""


class AgentOperations:
    def __init__(self, agents: Agents) -> None:
        self._configured = agents.owners is not None

    def _recall(self, call: Call, public_id: str) -> NewTurn:
        return NewTurn(**vars(_view(call, _find(call, public_id))))

    @operation(Role.OWNER, recall=_recall)
    def chat(self, call: Call, args: ChatArguments) -> Awaited[NewTurn]:
        """Say something to the agent. The message is stored at once, and is answered even after a restart."""
        if not self._configured:
            raise Invalid(
                "No agent is configured.", "Add an [agent] table to config.toml, with a `model` or `command`."
            )
        said = conversations.Said(conversations.PAGE, args.text)
        if args.reply_to:
            notice = ledger.get(call.tx, number_of(args.reply_to, "n") or 0)
            if notice is None:
                raise NotFound(f"There is no notice {args.reply_to!r}.", "`notices` lists the ids.")
            said = conversations.Said(conversations.PAGE, args.text, notice.text, (notice.id,))
        turn = conversations.by_owner(call.tx, said, call.now)

        def look(later: Call) -> tuple[NewTurn, bool]:
            shown = self._recall(later, turn.id)
            return shown, shown.final

        return Awaited(look(call)[0], args.wait_seconds, TURNS, look)

    @operation(Role.OWNER, read_only=True)
    def get_turn(self, call: Call, args: TurnArguments) -> Awaited[TurnView]:
        """Read one turn, with its reply and real outcomes."""

        def look(later: Call) -> tuple[TurnView, bool]:
            shown = _view(later, _find(later, args.id))
            return shown, shown.final

        return Awaited(look(call)[0], args.wait_seconds, TURNS, look)

    @operation(Role.OWNER, read_only=True)
    def chat_history(self, call: Call, args: TurnPageArguments) -> TurnPage:
        """List the exchanges of the page's and the command line's conversation, newest first."""
        return self._page(call, exchanges(call.tx, conversations.PAGE, args.limit + 1, *args.older()), args)

    @operation(Role.OWNER, read_only=True)
    def list_turns(self, call: Call, args: TurnPageArguments) -> TurnRecord:
        """List the turns in which the agent was woken, or that wait or failed, newest first; and the budget."""
        notable = turns.c.asked_at.is_not(None) | (turns.c.state != State.DONE)
        query = TURN_ROWS.where(notable, *args.older()).order_by(turns.c.seq.desc()).limit(args.limit + 1)
        state = budget.Budget.load(call.tx)
        return TurnRecord(
            **vars(self._page(call, queue.load(call.tx, query), args)),
            max_turns_per_day=state.max_turns_per_day,
            used=len(budget.spent(call.tx, budget.OWN, call.now)),
            used_by_strangers=len(budget.spent(call.tx, budget.STRANGERS, call.now)),
            failing=next((outage.cause for outage in state.outages.values()), None),
        )

    def _page(self, call: Call, found: list[Turn], args: TurnPageArguments) -> TurnPage:
        views = [_view(call, turn) for turn in found[: args.limit]]
        return TurnPage(configured=self._configured, turns=views, more=len(found) > args.limit)


def _find(call: Call, public_id: str) -> Turn:
    turn = queue.get(call.tx, number_of(public_id, "t") or 0)
    if turn is None:
        raise NotFound(f"There is no turn {public_id!r}.", "`bellpull turns` lists the ids.")
    return turn


def _view(call: Call, turn: Turn) -> TurnView:
    return TurnView(
        id=turn.id,
        final=turn.ended_at is not None,
        at=(turn.due_at or call.now).astimezone(owner_zone(call.tx)),
        outcomes=[Outcome(applied=each.applied, sentence=each.sentence) for each in queue.effects_of(call.tx, turn)],
        **{name: getattr(turn, name) for name in ("purpose", "role", "source", "subject", "state", "text")},
        reply=turn.reply,
        account=turn.account,
    )


def turn_story(call: Call, public_id: str) -> Story | None:
    """Only for the owner: a turn may hold a journal entry, or another conversation's words."""
    turn = queue.get(call.tx, number_of(public_id, "t") or 0) if call.caller.is_owner else None
    if turn is None:
        return None
    lines = [
        (turn.created_at, State.QUEUED, f"Queued as a {turn.purpose} turn, with the role {turn.role}."),
        (turn.asked_at, State.RUNNING, "Given to the agent."),
        *((turn.asked_at, State.RUNNING, effect.sentence) for effect in queue.effects_of(call.tx, turn)),
        (turn.ended_at, turn.state, turn.account or "Ended."),
    ]
    zone = owner_zone(call.tx)
    return Story(
        framing=None,
        id=turn.id,
        title=None,
        text=turn.text,
        status=turn.state,
        reason=turn.failure,
        until=None,
        story=[
            Happening(at=at.astimezone(zone), status=state, reason=None, sentence=said)
            for at, state, said in lines
            if at
        ],
    )
