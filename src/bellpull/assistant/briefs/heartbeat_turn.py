"""The heartbeat's turn: the agent judges what code found, and code decides whether anything is sent."""

from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import BaseModel
from sqlalchemy import delete

from bellpull.agent.chat.false_claims import without_claims
from bellpull.agent.turns import queue
from bellpull.agent.turns.kinds import Audience, Prompt, TurnEnding, TurnKind, TurnPlan, as_data
from bellpull.agent.turns.models import Turn, TurnFailure
from bellpull.agent.turns.tables import turns
from bellpull.assistant.briefs import heartbeat, heartbeat_facts
from bellpull.assistant.briefs.all_clear import is_all_clear, words_of
from bellpull.assistant.briefs.heartbeat_facts import HeartbeatFindings
from bellpull.assistant.briefs.provenance import from_strangers, placeholder_for
from bellpull.assistant.briefs.report_items import ReportItem, clean_excerpt, gist, without_other_links
from bellpull.assistant.briefs.runs import record_result, report_draft
from bellpull.core.db.database import Database, Tx
from bellpull.core.interfaces.calendar_and_weather import WEATHER_CREDIT, Calendar
from bellpull.core.text.quoting import as_text
from bellpull.core.zone import owner_zone
from bellpull.notices import ledger
from bellpull.scheduling.triggers.models import OccurrenceResult, SkipReason

MESSAGE_CHARACTERS = 1000
# A little under a day, so that a daily item may say the same each morning.
REPEAT_WINDOW = timedelta(hours=20)
STALE_AFTER = timedelta(hours=2)

_INSTRUCTIONS = """\
This is a heartbeat: nobody has written to you. Below are new facts, and the items of the owner's checklist that are \
due. Look into the items, then judge whether anything is worth interrupting the owner for. Usually it is not. You \
cannot send or change anything; if you have something to say, bellpull sends it. Reply with one of these JSON objects \
alone:
{"verdict": "silent"}
{"verdict": "say", "text": "one to three plain sentences"}"""
_UNTITLED = "The facts come without their titles, which bellpull adds beneath your words."


class HeartbeatReply(BaseModel):
    verdict: Literal["say", "silent"]
    text: str | None = None


class HeartbeatTurn(TurnKind):
    """Only a plain model is shown others' words, and it may pass on no link that it was not given.

    Any other agent may have a shell or a memory of its own, so it gets the facts without their titles.
    """

    name = lane = heartbeat.HEARTBEAT

    def __init__(self, database: Database, calendar: Calendar | None, *, plain: bool) -> None:
        self._database = database
        self._calendar = calendar
        self._plain = plain
        self.audience = Audience.PLAIN if plain else Audience.OWNERS
        self.tools = frozenset({"list_reminders", "weather", *(("calendar_week", "recall") if plain else ())})

    def plan(self, turn: Turn, now: datetime) -> TurnPlan:
        with self._database.read() as tx:
            trigger, zone = heartbeat.load_trigger(tx), owner_zone(tx)
        today = now.astimezone(zone).date()
        agenda = self._calendar.agenda(today, heartbeat_facts.DAYS_WATCHED, zone, now) if self._calendar else None
        with self._database.read() as tx:
            # The turn may have waited, or a snooze begun while the calendar was read.
            if skip := heartbeat.skip_reason(tx, trigger, now):
                return TurnPlan(found=skip)
            found = heartbeat_facts.find(tx, agenda, heartbeat.interval_of(trigger), now)
            if skip := heartbeat.skip_repeats(tx, found):
                return TurnPlan(found=skip)
            hidden = () if self._plain else from_strangers(tx, [item.id for item in found.items])
        if found.empty:
            return TurnPlan(found=found)
        texts = [placeholder_for(item.id, None) if item.id in hidden else item.text for item in found.items]
        listed = [f"The owner's checklist item: {text}" for text in texts]
        prompt = "\n\n".join([*listed, *([self._facts_for_prompt(found)] if found.facts else [])])
        return TurnPlan(Prompt(_INSTRUCTIONS, prompt, verdict=HeartbeatReply), found)

    def admit(self, tx: Tx, turn: Turn, operation: str, args: Any) -> None:
        """Record a use of the weather, whose source must then be credited in the message."""
        if operation == "weather":
            queue.change(tx, turn, details=turn.details | {"weather": True})

    def conclude(self, tx: Tx, turn: Turn, ending: TurnEnding, now: datetime) -> str:
        found = ending.found
        if isinstance(found, OccurrenceResult):
            return record_result(tx, turn, found)
        if found:
            found.save_seen(tx, now)
        if found and found.empty:
            if turn.asked_at is None:  # An idle beat is recorded only as the trigger's occurrence.
                tx.execute(delete(turns).where(turns.c.seq == turn.seq))
            return record_result(tx, turn, heartbeat.NOTHING_NEW)
        # A reply of any kind is a judgement. Without one, what was found waits for the next beat.
        if ending.reply is not None:
            found.save_judged(tx, now, understood=not ending.failure)
        if ending.failure:
            skipped = SkipReason.LATE if ending.failure is TurnFailure.EXPIRED else SkipReason.FAILED
            return record_result(tx, turn, OccurrenceResult(skipped=skipped, note=ending.cause))
        return record_result(tx, turn, self._send_if_worthwhile(tx, turn, found, ending.verdict, now))

    def _send_if_worthwhile(
        self, tx: Tx, turn: Turn, found: HeartbeatFindings, reply: HeartbeatReply, now: datetime
    ) -> OccurrenceResult:
        if reply.verdict == "silent":
            return OccurrenceResult(note="the agent chose to stay silent")
        if is_all_clear(reply.text or ""):
            return OccurrenceResult(note="the agent gave only an all-clear, which is not sent")
        if not (said := without_claims(reply.text or "")):
            return OccurrenceResult(note="the agent only claimed a change that it cannot make, which is not sent")
        text = self._message(gist(said, MESSAGE_CHARACTERS), found)
        if turn.details.get("weather") and WEATHER_CREDIT not in text:
            text += f"\n\n{WEATHER_CREDIT}"
        if words_of(text) in map(words_of, heartbeat.messages_between(tx, now - REPEAT_WINDOW, now)):
            return OccurrenceResult(note="the agent repeated an earlier message, which is not sent again")
        items = [*found.facts, *(ReportItem(item.id, "Checklist", clean_excerpt(item.text)) for item in found.items)]
        draft = report_draft(turn, "Heartbeat", text, items, found.at + STALE_AFTER)
        return OccurrenceResult(ledger.accept(tx, draft, now).seq, note="the agent had something to say")

    def _facts_for_prompt(self, found: HeartbeatFindings) -> str:
        facts = [{"id": fact.id, "fact": fact.plain if self._plain else fact.lead} for fact in found.facts]
        return ("" if self._plain else f"{_UNTITLED}\n") + as_data("facts", facts)

    def _message(self, text: str, found: HeartbeatFindings) -> str:
        if not self._plain:
            return "\n\n".join(filter(None, [as_text(text), "\n".join(fact.line for fact in found.facts)]))
        supplied = [WEATHER_CREDIT, *(fact.words for fact in found.facts), *(item.text for item in found.items)]
        return as_text(without_other_links(text, "\n".join(supplied)))
