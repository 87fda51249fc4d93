"""Keeps strangers' text out of the results that an agent with a shell reads, against prompt injection.

A token's holder may have a shell, so only the owner and a plain model's turn are given such text. That turn then counts
as exposed, and whatever it writes is withheld in the same way.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any, TypeVar

from sqlalchemy import func, select

from bellpull.agent.chat.conversations import CHAT
from bellpull.agent.turns import queue, second_hand
from bellpull.agent.turns.models import Turn
from bellpull.agent.turns.second_hand import StrangerRecords, Withholding
from bellpull.agent.turns.tables import turns
from bellpull.assistant.away.turns import AWAY_TURN, RETURN_TURN
from bellpull.assistant.briefs.provenance import from_strangers, placeholder_for
from bellpull.assistant.memory.schemas import ForgetArguments, Forgotten
from bellpull.assistant.memory.tables import memories
from bellpull.core.callers import Role
from bellpull.core.db.database import Tx
from bellpull.core.errors import Invalid
from bellpull.core.ids import number_of
from bellpull.core.operations import AfterCommit, Awaited, Call
from bellpull.core.operations.explain import AGENT_CHARACTERS, Story
from bellpull.core.operations.fields import Arguments, Created, Result
from bellpull.core.text.display import cut
from bellpull.decisions.tables import decisions
from bellpull.integrations.calendar.schemas import Week, WeekArguments
from bellpull.notices.models import notice_id
from bellpull.notices.schemas import SeasonArguments
from bellpull.notices.tables import notices
from bellpull.scheduling.triggers.occurrences import CONDITION
from bellpull.scheduling.triggers.schemas import Change, ManageArguments
from bellpull.scheduling.triggers.tables import triggers

R = TypeVar("R", bound=Result)

# Marks the story of a reminder whose condition an exposed turn judged, since the story quotes its reasons.
STORY_OF = "story of {}"
_EVENT_TITLE = "(An event. Anyone can send an invitation, so only the owner can read its title.)"
_FIXED_KINDS = re.compile(
    r"info|done|failed|needs_you|decision|unanswered|answer|alarm|voice|brief|heartbeat|return|question|confirm"
    r"|reminder|job|rule|github\.\w+"
)


def screen(call: Call, args: Arguments, result: Any) -> Any:
    """Remove from an operation's result whatever this caller may not read, and record what a turn was exposed to."""
    # The lower roles can read only what they wrote themselves.
    if call.caller.is_owner or not call.caller.role.covers(Role.ROUTINE):
        return result
    if isinstance(result, AfterCommit):
        return _screen_calendar(call, args, result)
    if isinstance(result, Awaited):

        def look(later: Call) -> tuple[Result, bool]:
            shown, final = result.look(later)
            return shown if later.caller.may_read_strangers else without_strangers(later.tx, shown), final

        return replace(result, present=screen(call, args, result.present), look=look)
    if isinstance(args, ForgetArguments) and second_hand.marked(call.tx, [name := f"m{number_of(args.id, 'm')}"]):
        return Forgotten(sentence=f"Forgot {name}.")
    grant = call.caller.grant
    if not (grant and grant.plain):
        return without_strangers(call.tx, result)
    if (turn := queue.get(call.tx, grant.turn)) and second_hand.exposure_of(turn):
        # A season's texts have no id to be withheld by, and every later turn is given its meaning.
        texts = (args.meaning, args.entry_note) if isinstance(args, SeasonArguments) else ()
        if not all(_is_owners_wording(turn, text) for text in texts if text):
            raise Invalid("`meaning` and `entry_note` take only the owner's own words.", "Copy them as written.")
        second_hand.mark(call.tx, _written_ids(turn, args, result))
    if not isinstance(result, Created) and from_strangers(call.tx, set(_ids_in(result))):
        second_hand.expose_running(call.tx, grant.turn)
    return result


@contextmanager
def marking_notices(tx: Tx, turn: Turn) -> Iterator[None]:
    """Mark for withholding the notices that are made from an exposed turn's reply while the block runs."""
    # During a season, each turn's notes pass to the next one, and into the greeting at its end.
    earlier_turns = queue.where(tx, turns.c.subject == AWAY_TURN) if turn.subject == RETURN_TURN else []
    if turn.reply is None or not any(map(second_hand.exposure_of, [turn, *earlier_turns])):
        yield
        return
    last = tx.execute(select(func.max(notices.c.seq))).scalar() or 0
    yield
    made = tx.execute(select(notices.c.seq).where(notices.c.seq > last)).scalars()
    judged = [STORY_OF.format(turn.subject)] if "reminder" in turn.details else []
    second_hand.mark(tx, [*map(notice_id, made), *judged])


def delete_unneeded_marks(tx: Tx, _before: datetime, batch: int) -> int:
    """Delete the marks of deleted records, where that changes nothing about what is withheld.

    A deleted notice or decision is withheld anyway, and nothing else quotes a memory or a story. The marks of triggers
    and checklist items stay, since the notices that quote those can outlive them.
    """
    marked = {"n": notices, "d": decisions, "m": memories, STORY_OF.format("r"): triggers}
    deleted = 0
    for prefix, table in marked.items():
        deleted += second_hand.delete_without_row(tx, prefix, table.c.seq, batch - deleted)
    return deleted


def without_strangers(tx: Tx, result: R) -> R:
    found = from_strangers(tx, set(_ids_in(result)))
    return _withheld_from(result, found) if found else result


WITHHOLDING = Withholding(from_strangers, placeholder_for, without_strangers)


def _screen_calendar(call: Call, args: Arguments, result: AfterCommit[Any]) -> AfterCommit[Any]:
    """Only turns are screened. The owner gave a token the calendar on purpose, and it has to ask for it."""
    grant = call.caller.grant
    if not (grant and isinstance(args, WeekArguments)):
        return result
    if grant.plain:
        second_hand.expose_running(call.tx, grant.turn)
        return result

    def finish() -> Week:
        week: Week = result.finish()
        events = [each.model_copy(update={"summary": _EVENT_TITLE, "location": None}) for each in week.events]
        # A problem may name the event that could not be read.
        problems = ["Part of the calendar could not be read."] * bool(week.problems)
        return week.model_copy(update={"events": events, "problems": problems})

    return AfterCommit(finish)


def _written_ids(turn: Turn, args: Arguments, result: Result) -> list[str]:
    """The ids of the records into which this call wrote the turn's own text."""
    if isinstance(args, ManageArguments):
        applied = {each.id.lower() for each in getattr(result, "outcomes", ()) if each.applied}
        changes: Sequence[Change | ManageArguments] = args.changes or [args]
        edits = [each for each in changes if each.text and not _is_owners_wording(turn, each.text)]
        return [name for each in edits if (name := (each.id or "").lower()) in applied]
    if not isinstance(result, Created) or result.duplicate:
        return []
    given = args.model_dump(exclude={"key", "when"}, exclude_defaults=True).values()
    return [] if _is_owners_wording(turn, " ".join(map(str, given))) else [result.id]


def _is_owners_wording(turn: Turn, text: str) -> bool:
    """Whether every word is in the message that the owner has just written."""
    said = turn.text.casefold() if turn.purpose == CHAT and "follow_up" not in turn.details else ""
    return all(word.strip(".,!?:;'\"[]") in said for word in text.casefold().split())


def _has_text(value: Result) -> bool:
    fields = type(value).model_fields
    return "id" in fields and ("text" in fields or "summary" in fields)


def _ids_in(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            yield from _ids_in(each)
    elif isinstance(value, Result) and _has_text(value):
        fields = vars(value)
        yield fields["id"]
        yield from (reference.partition(": ")[0] for reference in fields.get("references", ()))
        yield from [STORY_OF.format(value.id)] if isinstance(value, Story) else []
    elif isinstance(value, Result):
        yield from _ids_in(list(vars(value).values()))


def _withheld_from(value: Any, found: StrangerRecords) -> Any:
    if isinstance(value, list):
        return [_withheld_from(each, found) for each in value]
    if not isinstance(value, Result):
        return value
    fields = vars(value)
    if not _has_text(value):
        return value.model_copy(update={name: _withheld_from(each, found) for name, each in fields.items()})
    changes = _withheld_fields(fields, found) if fields["id"] in found else {}
    if isinstance(value, Story) and (changes or STORY_OF.format(value.id) in found):
        story = [each.model_copy(update={"sentence": f"{each.status.capitalize()}."}) for each in value.story]
        # A notice's reason is a code; a decision's is a sentence.
        changes |= {"story": story, "reason": value.reason if value.id.startswith("n") else None}
    return value.model_copy(update={name: each for name, each in changes.items() if name in fields})


def _withheld_fields(fields: dict[str, Any], found: StrangerRecords) -> dict[str, Any]:
    """A placeholder for every field that a turn can write text into."""
    target = found[fields["id"]]
    words = placeholder_for(fields["id"], target)
    references = [_reference(each, found) for each in fields.get("references", ())]
    details = fields.get("details", {})
    blanks: dict[str, Any] = dict.fromkeys(("title", "task", "choice", "result"))
    return blanks | {
        # A brief's references replace its text, so that those which are not strangers' can still be read.
        "text": cut("\n".join([words, *references]), AGENT_CHARACTERS),
        "summary": words,
        "references": references,
        "session": target,
        "target": target,
        "kind": fields.get("kind") if _FIXED_KINDS.fullmatch(fields.get("kind", "")) else "info",
        "options": [],
        "tags": [],
        "payload": {},
        "details": {CONDITION: words} if CONDITION in details else {},
        **({"sentence": words} if "summary" in fields else {}),
    }


def _reference(reference: str, found: StrangerRecords) -> str:
    """Withhold the last part of a reference, which has the form `ID: bellpull's words · others' words`."""
    name = reference.partition(": ")[0]
    if name not in found:
        return reference
    return " · ".join(filter(None, [reference.partition(" · ")[0], found[name], "withheld"]))
