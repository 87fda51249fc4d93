"""A conversation's earlier exchanges and the message that is replied to, as one agent may read them."""

import re
from typing import NamedTuple

from sqlalchemy import ColumnElement, select

from bellpull.agent.chat.conversations import CHAT, MEMBER_CHAT, MOST_QUOTED_NOTICES
from bellpull.agent.turns import queue
from bellpull.agent.turns.kinds import as_data
from bellpull.agent.turns.models import Turn
from bellpull.agent.turns.second_hand import EXPOSURE, Exposure, Found, Withholding, exposure_of
from bellpull.agent.turns.tables import TURN_ROWS, turns
from bellpull.core.db.database import Tx
from bellpull.core.text.display import cut

HISTORY_TURNS = 12
HISTORY_CHARACTERS = 2_000
# How far back a quoted message is looked for.
_SEARCHED_TURNS = 100
# Begins each line in which bellpull quotes someone.
_QUOTE_MARK = "│ "
_WORDS = re.compile(r"[^\W_]+")


class ChatHistory(NamedTuple):
    exchanges: list[tuple[str, str]]
    # Of the last exchange. Outcomes stay out of the agent's own lines, lest it copy them.
    outcomes: str
    exposure: Exposure


def exchanges(tx: Tx, conversation: str, limit: int, *conditions: ColumnElement[bool]) -> list[Turn]:
    """Newest first. Other turns, such as a journal entry's note, may reply in a conversation but are no part of it."""
    spoken = turns.c.purpose.startswith(CHAT) | turns.c.purpose.startswith(MEMBER_CHAT)
    query = TURN_ROWS.where(turns.c.conversation == conversation, spoken, *conditions)
    return queue.load(tx, query.order_by(turns.c.seq.desc()).limit(limit))


def history_of(tx: Tx, turn: Turn, strangers: Withholding, *, withhold: bool) -> ChatHistory:
    """With `withhold`, strangers' words are left out, and so are the replies that were made of them."""
    ended = turns.c.ended_at.is_not(None), turns.c.role == turn.role
    history, outcomes, exposure = [], "", Exposure.NONE
    for each in reversed(exchanges(tx, turn.conversation or "", HISTORY_TURNS, *ended)):
        text, reply = cut(each.text, HISTORY_CHARACTERS), cut(each.reply or "(no reply)", HISTORY_CHARACTERS)
        lines = [effect.sentence for effect in queue.effects_of(tx, each)[-10:]]
        earlier = _exposure(tx, each, strangers)
        if earlier and withhold:
            reply, lines = strangers.placeholder(each.id, None), []
            text = reply if "follow_up" in each.details else text
        elif earlier is Exposure.READ or (not withhold and quoted_strangers(tx, each, strangers)):
            exposure = Exposure.INHERITED
        quote = quote_of(tx, each, strangers, HISTORY_CHARACTERS, withhold=withhold)
        history.append(("\n\n".join(filter(None, [outcomes, quote, text])), reply))
        outcomes = as_data("real outcomes of your last reply", lines) if lines else ""
    return ChatHistory(history, outcomes, exposure)


def quote_of(tx: Tx, turn: Turn, strangers: Withholding, most: int = 10_000, *, withhold: bool) -> str:
    quote = turn.details.get("quote")
    if not quote:
        return ""
    if withhold and (found := quoted_strangers(tx, turn, strangers)):
        quote = "\n".join(strangers.placeholder(name, target) for name, target in found.items())
    carried = {"notices": turn.details["notices"]} if "notices" in turn.details else {}
    return as_data("the message that this replies to", {"text": cut(quote, most), **carried})


def quoted_strangers(tx: Tx, turn: Turn, strangers: Withholding) -> Found:
    """What in the message that a turn replies to is strangers'."""
    quote, ids = turn.details.get("quote"), turn.details.get("notices", ())
    whole: Found = {"The message": None}
    if not quote:
        return {}
    if ids:
        return strangers.find(tx, ids) or (whole if len(ids) >= MOST_QUOTED_NOTICES else {})
    return whole if _QUOTE_MARK in quote or _may_be_second_hand(tx, turn, quote) else {}


def _may_be_second_hand(tx: Tx, turn: Turn, quote: str) -> bool:
    """A chat reply has no id. In a chat that has held strangers' words, it must match an exchange that has not."""
    conversation, before = turn.conversation or "", turns.c.seq < turn.seq
    earlier = exchanges(tx, conversation, _SEARCHED_TURNS, before)
    clean = [each for each in earlier if not exposure_of(each)]
    # Forwards are answered in the same chat, under a longer name.
    shared = select(turns.c.seq).where(turns.c.conversation.startswith(f"{conversation} "), before).limit(1)
    if len(clean) == len(earlier) and tx.execute(shared).first() is None:
        return False
    words = set(_WORDS.findall(quote))
    return not any(words <= set(_WORDS.findall(_said_in(tx, each))) for each in clean)


def _said_in(tx: Tx, turn: Turn) -> str:
    return " ".join([turn.text, turn.reply or "", *(effect.sentence for effect in queue.effects_of(tx, turn))])


def _exposure(tx: Tx, turn: Turn, strangers: Withholding) -> Exposure:
    if EXPOSURE in turn.details or turn.asked_at is None:
        return exposure_of(turn)
    # 0.1.0 kept no record of what a turn read, so it may have read whatever strangers had written by then.
    for_strangers = (turns.c.purpose == MEMBER_CHAT) | turns.c.target.is_not(None)
    possible = tx.execute(select(turns.c.seq).where(for_strangers, turns.c.seq < turn.seq).limit(1)).first()
    return Exposure.READ if possible or quoted_strangers(tx, turn, strangers) else Exposure.NONE
