"""Builds a chat turn's history and quoted message, without strangers' words if the agent has a shell."""

import re
from typing import NamedTuple

from sqlalchemy import ColumnElement, select

from bellpull.agent.chat.conversations import CHAT, MEMBER_CHAT, MOST_QUOTED_NOTICES
from bellpull.agent.turns import queue
from bellpull.agent.turns.kinds import as_data
from bellpull.agent.turns.models import Turn
from bellpull.agent.turns.second_hand import EXPOSURE, Exposure, StrangerRecords, Withholding, exposure_of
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
    # The last exchange's outcomes. They are kept out of the agent's own replies, so that it does not imitate them.
    outcomes: str
    exposure: Exposure


def exchanges(tx: Tx, conversation: str, limit: int, *conditions: ColumnElement[bool]) -> list[Turn]:
    """A conversation's chat turns, newest first. Other turns that reply there, such as journal notes, are left out."""
    is_chat = turns.c.purpose.startswith(CHAT) | turns.c.purpose.startswith(MEMBER_CHAT)
    query = TURN_ROWS.where(turns.c.conversation == conversation, is_chat, *conditions)
    return queue.load(tx, query.order_by(turns.c.seq.desc()).limit(limit))


def history_of(tx: Tx, turn: Turn, withholding: Withholding, *, withhold: bool) -> ChatHistory:
    """With `withhold`, strangers' words are left out, and so are the replies that were made of them."""
    ended = turns.c.ended_at.is_not(None), turns.c.role == turn.role
    history, outcomes, exposure = [], "", Exposure.NONE
    for each in reversed(exchanges(tx, turn.conversation or "", HISTORY_TURNS, *ended)):
        text, reply = cut(each.text, HISTORY_CHARACTERS), cut(each.reply or "(no reply)", HISTORY_CHARACTERS)
        lines = [effect.sentence for effect in queue.effects_of(tx, each)[-10:]]
        earlier = _exposure(tx, each, withholding)
        if earlier and withhold:
            reply, lines = withholding.placeholder(each.id, None), []
            text = reply if "follow_up" in each.details else text
        elif earlier is Exposure.READ or (not withhold and quoted_strangers(tx, each, withholding)):
            exposure = Exposure.INHERITED
        quote = quote_of(tx, each, withholding, HISTORY_CHARACTERS, withhold=withhold)
        history.append(("\n\n".join(filter(None, [outcomes, quote, text])), reply))
        outcomes = as_data("real outcomes of your last reply", lines) if lines else ""
    return ChatHistory(history, outcomes, exposure)


def quote_of(tx: Tx, turn: Turn, withholding: Withholding, most: int = 10_000, *, withhold: bool) -> str:
    quote = turn.details.get("quote")
    if not quote:
        return ""
    if withhold and (found := quoted_strangers(tx, turn, withholding)):
        quote = "\n".join(withholding.placeholder(name, target) for name, target in found.items())
    ids = {"notices": turn.details["notices"]} if "notices" in turn.details else {}
    return as_data("the message that this replies to", {"text": cut(quote, most), **ids})


def quoted_strangers(tx: Tx, turn: Turn, withholding: Withholding) -> StrangerRecords:
    """The records in the quoted message that hold strangers' words."""
    quote, ids = turn.details.get("quote"), turn.details.get("notices", ())
    whole: StrangerRecords = {"The message": None}
    if not quote:
        return {}
    if ids:
        return withholding.find(tx, ids) or (whole if len(ids) >= MOST_QUOTED_NOTICES else {})
    return whole if _QUOTE_MARK in quote or _may_quote_strangers(tx, turn, quote) else {}


def _may_quote_strangers(tx: Tx, turn: Turn, quote: str) -> bool:
    """Whether a quoted chat reply may hold strangers' words.

    A reply has no id to look up. So once a chat has held such words, the quote is trusted only if all of its words come
    from one exchange that had none.
    """
    conversation, before = turn.conversation or "", turns.c.seq < turn.seq
    earlier = exchanges(tx, conversation, _SEARCHED_TURNS, before)
    clean = [each for each in earlier if not exposure_of(each)]
    # Forwards are answered in the same chat, under a longer name.
    forwards = select(turns.c.seq).where(turns.c.conversation.startswith(f"{conversation} "), before).limit(1)
    if len(clean) == len(earlier) and tx.execute(forwards).first() is None:
        return False
    words = set(_WORDS.findall(quote))
    return not any(words <= set(_WORDS.findall(_all_text_of(tx, each))) for each in clean)


def _all_text_of(tx: Tx, turn: Turn) -> str:
    return " ".join([turn.text, turn.reply or "", *(effect.sentence for effect in queue.effects_of(tx, turn))])


def _exposure(tx: Tx, turn: Turn, withholding: Withholding) -> Exposure:
    if EXPOSURE in turn.details or turn.asked_at is None:
        return exposure_of(turn)
    # 0.1.0 kept no record of what a turn read, so it may have read whatever strangers had written by then.
    for_strangers = (turns.c.purpose == MEMBER_CHAT) | turns.c.target.is_not(None)
    possible = tx.execute(select(turns.c.seq).where(for_strangers, turns.c.seq < turn.seq).limit(1)).first()
    return Exposure.READ if possible or quoted_strangers(tx, turn, withholding) else Exposure.NONE
