"""The operations by which the owner replies to a notice, and its source reads the reply."""

from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Row, exists, insert, select, update

from bellpull.agent.chat import conversations
from bellpull.agent.turns import queue
from bellpull.agent.turns.kinds import as_data
from bellpull.agent.turns.models import OWNER_SAID, Turn, TurnState
from bellpull.core.callers import BELLPULL, Role
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.tables import tokens
from bellpull.core.errors import Conflict, Invalid, NotFound
from bellpull.core.ids import number_of
from bellpull.core.operations import Awaited, Call, operation
from bellpull.decisions import follow_ups
from bellpull.inbox.schemas import GetRepliesArguments, ReplyArguments, ReplyList, ReplyReceipt
from bellpull.notices import ledger, unread
from bellpull.notices.models import Notice, NoticeClass
from bellpull.notices.presence import desk_periods
from bellpull.notices.replies import PICK_UP_WITHIN, PREFIX, REPLIES, reply_id, view
from bellpull.notices.tables import notices, replies

PAGE = 100
# A caller with no cursor is given a reply again for this long, in case it crashed before using it.
OFFERED_AGAIN_FOR = timedelta(days=1)


class ReplyOperations:
    def __init__(self, database: Database, *, has_agent: bool) -> None:
        self._database = database
        self._has_agent = has_agent

    def _recall(self, call: Call, public_id: str) -> ReplyReceipt:
        return ReplyReceipt(id=public_id, sentence="That reply is stored already.")

    @operation(Role.OWNER, recall=_recall)
    def reply(self, call: Call, args: ReplyArguments) -> ReplyReceipt:
        """Answer a notice, which also marks it as read. Only its source can read the answer.

        If bellpull's own agent sent the notice, it is woken. If nobody picks the reply up in two minutes, you are told.
        """
        tx, notice = call.tx, find_notice(call.tx, args.id)
        if notice.kind == "needs_you" and notice.notice_class is NoticeClass.DECISION:
            # Stored, a "yes" would become the session's next prompt, and answer whatever it asks by then.
            raise Conflict("Only the agent's terminal can answer that.", "Your reply was not sent.")
        turn = self._wake_agent(call, notice, args.text)
        row = {"notice_seq": notice.seq, "source": notice.source, "session": notice.session, "text": args.text}
        row |= {"at": call.now, "turn_seq": turn and turn.seq, "check_at": call.now + PICK_UP_WITHIN}
        seq = tx.execute(insert(replies).returning(replies.c.seq), row).scalar_one()
        acknowledgement = unread.begin(tx, call.now)
        unread.mark(tx, acknowledgement, notices.c.seq == notice.seq, unread.IS_UNREAD)
        unread.withdraw_unsent(tx, acknowledgement, call.now)
        ledger.reroute_all(tx, call.now, notices.c.source == notice.source)  # Its next message is not paced.
        tx.hint(REPLIES)
        sentence = "Your agent is woken to read that." if turn else f"Your reply is ready for {notice.source} to read."
        return ReplyReceipt(id=reply_id(seq), sentence=sentence)

    def _wake_agent(self, call: Call, notice: Notice, text: str) -> Turn | None:
        """Queue a turn, unless the notice came from a program that reads its replies by itself."""
        conversation = call.caller.conversation or conversations.PAGE
        if sender := queue.creator_of(call.tx, notice.id):
            if not (sender.conversation or sender.target):
                sender = sender._replace(conversation=conversation)  # So that the owner reads what it answers.
            said = as_data(notice.id, {"title": notice.title, "text": notice.text})
            news = f"The owner has replied to your notice {notice.id}: {text}\n\n{said}"
            return follow_ups.wake(call.tx, sender, notice.id, news, {"notice": notice.id, OWNER_SAID: text}, call.now)
        if notice.source != BELLPULL and "@" not in notice.source:
            return None
        if not self._has_agent:
            raise Conflict(
                f"bellpull itself sent {notice.id}, and no agent is configured, so nobody would read a reply.",
                "Nothing was stored.",
            )
        message = conversations.ChatMessage(conversation, text, notice.text, (notice.id,))
        turn = conversations.queue_owner_message(call.tx, message, call.now)
        # As a follow-up, its answer comes as a notice, since nobody may be watching the page's chat.
        return queue.change(call.tx, turn, details=turn.details | {"follow_up": True, "task": text})

    @operation(Role.WORKER, read_only=True)
    def get_replies(self, call: Call, args: GetRepliesArguments) -> Awaited[ReplyList]:
        """Read the owner's replies to your notices, oldest first."""
        query = select(replies).where(*_conditions(call, args)).order_by(replies.c.seq).limit(PAGE)

        def look(later: Call) -> tuple[ReplyList, bool]:
            rows = later.tx.execute(query).all()
            if not args.peek and any(row.picked_up_at is None for row in rows):
                # `later.tx` can only read.
                with self._database.write() as tx:
                    _pick_up(tx, later, list(rows))
            return ReplyList(replies=[view(row, later.zone) for row in rows]), bool(rows)

        found = list(call.tx.execute(query))
        if not args.peek:
            _pick_up(call.tx, call, found)
        present = ReplyList(replies=[view(row, call.zone) for row in found])
        return Awaited(present, 0 if found else args.wait_seconds, REPLIES, look)


def find_notice(tx: Tx, public_id: str) -> Notice:
    """A notice that is no card, or the error that says what to do instead."""
    notice = ledger.get(tx, number_of(public_id, "n") or 0)
    if notice.is_card if notice else number_of(public_id, "d"):
        card = notice.subject if notice else public_id
        raise Invalid(f"{card} is a question or a request.", "Answer, approve or reject it instead.")
    if notice is None:
        raise NotFound(f"There is no notice with the id {public_id!r}.", "Ids look like n42; `notices` lists them.")
    return notice


def _conditions(call: Call, args: GetRepliesArguments) -> list[ColumnElement[bool]]:
    source, grant = call.caller.source, call.caller.grant
    # A new token that reuses a name does not read what was meant for the old one.
    found = [replies.c.source == source, ~exists().where(tokens.c.name == source, tokens.c.created_at > replies.c.at)]
    # Turns on different targets share a source.
    if session := (grant and grant.target) or args.session:
        found.append(replies.c.session == session)
    elif not args.notice:
        # A reply to a coding agent's session is for its hook, not for the model of any session that shares the token.
        found.append(~exists().where(desk_periods.c.source == source, desk_periods.c.session == replies.c.session))
    if args.notice:
        found.append(replies.c.notice_seq == _number("notice", args.notice, "n"))
    if args.after:
        found.append(replies.c.seq > _number("after", args.after, PREFIX))
    elif not args.notice:
        found.append(replies.c.picked_up_at.is_(None) | (replies.c.picked_up_at > call.now - OFFERED_AGAIN_FOR))
    return found


def _number(argument: str, public_id: str, prefix: str) -> int:
    if (number := number_of(public_id, prefix)) is None:
        raise Invalid(f"`{argument}` is not such an id as {prefix}42.", "Pass an `id` as it was given to you.")
    return number


def _pick_up(tx: Tx, call: Call, rows: list[Row[Any]]) -> None:
    """Record that the caller has these replies. A turn that reads its own needs no follow-up."""
    for row in (row for row in rows if row.picked_up_at is None):
        tx.execute(update(replies).where(replies.c.seq == row.seq).values(picked_up_at=call.now, check_at=None))
        ledger.withdraw(tx, reply_id(row.seq), call.now, "The reply has been picked up since.")
        follow_up = queue.get(tx, row.turn_seq) if row.turn_seq and call.caller.grant else None
        if follow_up and follow_up.state is TurnState.QUEUED and call.caller.grant:
            sender = queue.creator_of(tx, follow_up.details.get("notice", ""))
            if sender and sender.seq == call.caller.grant.turn:
                queue.end(tx, follow_up, TurnState.CANCELLED, call.now, account=f"{sender.id} read the reply itself.")
