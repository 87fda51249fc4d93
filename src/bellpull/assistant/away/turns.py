"""The agent's turns during a season, in which it only takes notes, and the welcome message made from them."""

import re
from datetime import datetime, timedelta
from typing import Annotated

from pydantic import BaseModel, Field

from bellpull.agent.chat.false_claims import without_claims
from bellpull.agent.turns import queue
from bellpull.agent.turns.kinds import Prompt, TurnEnding, TurnKind, TurnPlan, as_data
from bellpull.agent.turns.models import Turn, TurnState
from bellpull.core.callers import BELLPULL, Role
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.core.text.display import cut
from bellpull.core.text.quoting import as_text
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft, NoticeShape
from bellpull.notices.pacing import Season
from bellpull.notices.seasons import SeasonFollower

AWAY_TURN, RETURN_TURN = "keeper", "return"  # The stored names of the two kinds of turn.
SOURCE = "keeper@season"
MOST_NOTES = 12
NOTE_CHARACTERS = 400
MESSAGE_CHARACTERS = 2000

_AWAY_INSTRUCTIONS = """\
Your owner is in a season: a long, chosen rest. You are its keeper, woken now and then to tend things quietly. \
Look over what your tools show, and remember what should be kept. Send nothing, and contact nobody.
Your whole reply must be one JSON object and nothing else: {"notes": ["..."]}. A note is one or two sentences that \
the owner would be glad to read on their return. Leave out what is noted already. Never count the days of their \
absence or what they have missed. Most turns have nothing worth sharing: then reply {"notes": []}."""
_RETURN_INSTRUCTIONS = """\
Your owner has just come back from a season, a long and chosen rest. Write one short, warm message that welcomes \
them and shares what is in your notes, and nothing else. Do not say or hint how long they were away, count nothing \
that they missed, and ask nothing of them. Your reply is sent as it is."""

_COUNT = (
    r"(?:\d[\d,.]*\+?|an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six"
    r"|seven|eigh|nine)ty(?:[- ]\w+)?|several|many|few|couple(?: of)?|(?:dozen|hundred|thousand)s?(?: of)?)"
)
_COUNT_ZH = r"[\d一二两三四五六七八九十百千几半多]+"
# Lengths of time that look ahead, as in "in 3 weeks". Any other length is assumed to be that of the absence.
_AHEAD = re.compile(
    rf"\b(?:(?<!time )in|within|next|every) (?:about |a )?{_COUNT} (?:day|week|month|year)s?\b"
    rf"|\b{_COUNT} (?:day|week|month|year)s? (?:from now|left)|{_COUNT_ZH}个?(?:天|周|星期|月|年)[以之]?[后内]"
    r"|\d+年\d+月|\d+月\d+[日号]|\d{4}年",
    re.IGNORECASE,
)
_COUNTS_ABSENCE = re.compile(
    rf"\b{_COUNT}[- ](?:(?:long|quiet|whole|full|silent|good) )?(?:day|night|week|fortnight|month|year)s?\b"
    r"|\b(?:for|been|after) (?:days|weeks|months|years|ages)\b"
    rf"|\b(?!an?\b){_COUNT} (?:\w+ ){{0,2}}(?:notice|notification|message|alert|update|brief|reminder|ping|nudge)s?\b"
    rf"|\byou(?:'ve|’ve| have)? missed\b|\b{_COUNT} (?:\w+ )?(?:missed|unread|suppressed)\b"
    rf"|{_COUNT_ZH}(?:个多?)?(?:天|周|星期|年)|{_COUNT_ZH}个多?月|{_COUNT_ZH}[条个则]\w{{0,3}}(?:通知|消息|提醒)|错过了",
    re.IGNORECASE,
)
_SENTENCES = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")


class AwayNotes(BaseModel):
    notes: Annotated[list[str], Field(max_length=100)]


class AwayState(StoredState):
    """The notes that the agent has taken for the owner's return."""

    stored_as = "keeper"

    notes: tuple[str, ...] = ()


def counts_absence(text: str) -> bool:
    """Whether the text seems to say how long the owner was away or how much they missed. It errs toward yes."""
    return bool(_COUNTS_ABSENCE.search(_AHEAD.sub("", re.sub(r"[*_`]", "", text))))


def _clean_note(note: str) -> str:
    """A note on one line, without the sentences that count the absence."""
    line = "".join(each for each in " ".join(note.split()) if each.isprintable())
    return cut(" ".join(each for each in _SENTENCES.split(line) if not counts_absence(each)).strip(), NOTE_CHARACTERS)


def _queue_away_turn(tx: Tx, since: datetime, now: datetime) -> None:
    """Queue the next away turn, the configured number of days after `since`: the season's start, or the last one."""
    due = max(now, min(since, now) + timedelta(days=Season.load(tx).keeper_days))
    details = {"since": since.isoformat()}
    queue.enqueue(
        tx, Turn(AWAY_TURN, Role.ROUTINE, SOURCE, "Tend things.", AWAY_TURN, details=details, due_at=due), now
    )


class AwayFollower(SeasonFollower):
    """Keeps exactly one away turn queued or running during a season, and queues the welcome when it ends."""

    def began(self, tx: Tx, now: datetime) -> None:
        queue.cancel(tx, RETURN_TURN, now, "A new season began, so the notes are kept for the next return.")
        _queue_away_turn(tx, now, now)

    def changed(self, tx: Tx, now: datetime) -> None:
        for turn in queue.unfinished(tx, AWAY_TURN):
            if turn.state is TurnState.QUEUED:
                queue.cancel(tx, AWAY_TURN, now, "The season's settings changed.")
                _queue_away_turn(tx, datetime.fromisoformat(turn.details["since"]), now)

    def ended(self, tx: Tx, since: datetime, now: datetime) -> None:
        queue.cancel(tx, AWAY_TURN, now, "The season ended.")
        if AwayState.load(tx).notes:
            queue.enqueue(tx, Turn(RETURN_TURN, Role.ROUTINE, SOURCE, "Welcome the owner back.", RETURN_TURN), now)


class AwayTurn(TurnKind):
    """Lets the agent look around and take notes. Each one queues the next as it ends."""

    name = lane = AWAY_TURN
    waits_for_budget = True
    # None of these reaches the owner.
    tools = frozenset(
        {"list_reminders", "calendar_week", "weather", "remember", "recall", "reflections", "self_vitals"}
    )

    def __init__(self, database: Database, has_agent: bool) -> None:
        self._database = database
        self._has_agent = has_agent

    def plan(self, turn: Turn, now: datetime) -> TurnPlan:
        # Without an agent the turns are still queued, so that one which is configured later gets them.
        if not self._has_agent:
            return TurnPlan()
        with self._database.read() as tx:
            meaning, notes = Season.load(tx).meaning, AwayState.load(tx).notes
        about_season = f"\nWhat this season is for, in the owner's words: {meaning}" if meaning else ""
        return TurnPlan(
            Prompt(
                _AWAY_INSTRUCTIONS + about_season,
                f"{turn.text}\n\n{as_data('noted already', notes)}",
                verdict=AwayNotes,
            )
        )

    def conclude(self, tx: Tx, turn: Turn, ending: TurnEnding, now: datetime) -> str | None:
        _queue_away_turn(tx, now, now)
        if ending.verdict is None:
            return None if self._has_agent else "No agent is configured."
        state = AwayState.load(tx)
        new = [note for note in map(_clean_note, ending.verdict.notes) if note and note not in state.notes]
        state.change(tx, notes=tuple(dict.fromkeys([*state.notes, *new]))[-MOST_NOTES:])
        return "It left notes for the return." if new else "It had nothing to note."


class ReturnTurn(TurnKind):
    """Has the agent word the notes as a welcome. If its text is unusable, the notes are sent as a list."""

    name, lane = RETURN_TURN, AWAY_TURN
    prompted = True
    tools = frozenset()
    seconds = 90

    def __init__(self, database: Database) -> None:
        self._database = database

    def plan(self, turn: Turn, now: datetime) -> TurnPlan:
        with self._database.read() as tx:
            return TurnPlan(
                Prompt(_RETURN_INSTRUCTIONS, f"{turn.text}\n\n{as_data('your notes', AwayState.load(tx).notes)}")
            )

    def conclude(self, tx: Tx, turn: Turn, ending: TurnEnding, now: datetime) -> str | None:
        state, text = AwayState.load(tx), without_claims(ending.reply or "")
        usable = 0 < len(text) <= MESSAGE_CHARACTERS and not text.startswith(("{", "```")) and not counts_absence(text)
        if not usable:
            text = "Welcome back. I kept this for you:\n\n" + "\n".join(f"- {as_text(note)}" for note in state.notes)
        state.change(tx, notes=())
        welcome = NoticeDraft(
            source=BELLPULL, notice_class=NoticeClass.NORMAL, kind=RETURN_TURN, shape=NoticeShape.REPORT, text=text
        )
        return f"{'Its words' if usable else 'The plain notes'} went out as {ledger.accept(tx, welcome, now).id}."
