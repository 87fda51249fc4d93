"""Operations for chatting with the agent, and for reading its turns and the reports sent lately."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import TypeVar

from sqlalchemy import exists, select

from bellpull.agent.backends.interface import Agents
from bellpull.agent.chat import conversations
from bellpull.agent.chat.conversations import ChatFilter, chat_filter_of
from bellpull.agent.chat.history import exchanges
from bellpull.agent.chat.schemas import (
    ChatArguments,
    NewTurn,
    ProactiveMessage,
    RecentProactive,
    TurnArguments,
    TurnEffectView,
    TurnPage,
    TurnPageArguments,
    TurnRecord,
    TurnView,
)
from bellpull.agent.turns import budget, queue
from bellpull.agent.turns.models import TURNS, WITHHELD_REPLY, Turn, TurnState
from bellpull.agent.turns.tables import TURN_ROWS, turns
from bellpull.core.callers import Role
from bellpull.core.db.database import Tx
from bellpull.core.errors import Invalid, NotFound
from bellpull.core.ids import number_of
from bellpull.core.operations import Awaited, Call, operation
from bellpull.core.operations.explain import AGENT_CHARACTERS, Story, StoryEvent, framing
from bellpull.core.operations.fields import Arguments
from bellpull.core.text.display import cut
from bellpull.core.zone import owner_zone
from bellpull.notices import ledger
from bellpull.notices.models import notice_id
from bellpull.notices.tables import IS_REPORT, deliveries, notices

RECENT_WINDOW = timedelta(hours=12)
MOST_RECENT = 3
MOST_REFERENCES = 8

_View = TypeVar("_View", bound=TurnView)


class AgentOperations:
    def __init__(self, agents: Agents) -> None:
        self._configured = agents.owners is not None

    def _recall(self, call: Call, public_id: str) -> NewTurn:
        return NewTurn(**vars(_view(call, _find(call, public_id))))

    @operation(Role.OWNER, recall=_recall)
    def chat(self, call: Call, args: ChatArguments) -> Awaited[NewTurn]:
        """Say something to the agent. The message is stored at once, and is answered even after a restart."""
        if not self._configured:
            raise Invalid("No agent is configured.", "Add [agent] to config.toml, with a `model` or a `command`.")
        message = conversations.ChatMessage(conversations.PAGE, args.text)
        if args.reply_to:
            notice = ledger.get(call.tx, number_of(args.reply_to, "n") or 0)
            if notice is None:
                raise NotFound(f"There is no notice {args.reply_to!r}.", "`bellpull notices` lists the ids.")
            message = conversations.ChatMessage(conversations.PAGE, args.text, notice.text, (notice.id,))
        turn = conversations.queue_owner_message(call.tx, message, call.now)

        return _await_end(call, args.wait_seconds, lambda later: self._recall(later, turn.id))

    @operation(Role.OWNER, read_only=True)
    def get_turn(self, call: Call, args: TurnArguments) -> Awaited[TurnView]:
        """Read one turn, with its reply and real outcomes."""
        return _await_end(call, args.wait_seconds, lambda later: _view(later, _find(later, args.id)))

    @operation(Role.OWNER, read_only=True)
    def chat_history(self, call: Call, args: TurnPageArguments) -> TurnPage:
        """List the exchanges of the page's and the command line's conversation, newest first."""
        return self._page(call, exchanges(call.tx, conversations.PAGE, args.limit + 1, *args.older()), args)

    @operation(Role.OWNER, read_only=True)
    def list_turns(self, call: Call, args: TurnPageArguments) -> TurnRecord:
        """List the turns in which the agent was woken, or that wait or failed, newest first; and the budget."""
        notable = turns.c.asked_at.is_not(None) | (turns.c.state != TurnState.DONE)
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


def _await_end(call: Call, seconds: float, read: Callable[[Call], _View]) -> Awaited[_View]:
    return Awaited(read(call), seconds, TURNS, lambda later: (view := read(later), view.final))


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
        outcomes=[
            TurnEffectView(applied=each.applied, sentence=each.sentence) for each in queue.effects_of(call.tx, turn)
        ],
        **{name: getattr(turn, name) for name in ("purpose", "role", "source", "subject", "state", "text")},
        reply=turn.reply,
        account=turn.account,
    )


def turn_story(call: Call, public_id: str) -> Story | None:
    """Explain a turn, but only to the owner: it may hold a journal entry, or another conversation's words."""
    turn = queue.get(call.tx, number_of(public_id, "t") or 0) if call.caller.is_owner else None
    if turn is None:
        return None
    withheld = turn.details.get(WITHHELD_REPLY)
    lines = [
        (turn.created_at, TurnState.QUEUED, f"Queued as a {turn.purpose} turn, with the role {turn.role}."),
        (turn.asked_at, TurnState.RUNNING, "Given to the agent."),
        *((turn.asked_at, TurnState.RUNNING, effect.sentence) for effect in queue.effects_of(call.tx, turn)),
        (withheld and turn.ended_at, turn.state, f"This reply was withheld as untrue: {withheld}"),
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
            StoryEvent(at=at.astimezone(zone), status=state, reason=None, sentence=sentence)
            for at, state, sentence in lines
            if at
        ],
    )


def recent_reports(tx: Tx, now: datetime, chat: ChatFilter | None) -> list[ProactiveMessage]:
    """The last few reports that were sent, to one chat if a filter is given."""
    query = select(notices).where(IS_REPORT, notices.c.sent_at > now - RECENT_WINDOW)
    if chat:
        in_chat = deliveries.c.channel.in_(chat.channels), deliveries.c.receipt.startswith(chat.receipts_begin)
        query = query.where(exists().where(deliveries.c.message_id == notices.c.message_id, *in_chat))
    return [
        ProactiveMessage(
            id=notice_id(row.seq),
            sent_at=row.sent_at.astimezone(owner_zone(tx)),
            kind=row.kind,
            title=row.title,
            text=cut(row.text, AGENT_CHARACTERS),
            subject=row.subject,
            references=[": ".join(reference) for reference in (row.refs or [])[:MOST_REFERENCES]],
        )
        for row in tx.execute(query.order_by(notices.c.sent_at.desc(), notices.c.seq.desc()).limit(MOST_RECENT)).all()
    ]


class ProactiveOperations:
    @operation(Role.ASSISTANT, read_only=True)
    def recent_proactive(self, call: Call, args: Arguments) -> RecentProactive:
        """The last three briefs, job outputs and heartbeat messages that reached the owner within 12 hours."""
        turn = call.caller.grant and queue.get(call.tx, call.caller.grant.turn)
        found = recent_reports(call.tx, call.now, chat_filter_of(turn) if turn else None)
        return RecentProactive(framing=framing(call.caller), messages=found)
