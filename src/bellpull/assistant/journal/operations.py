"""Operations for writing and reading the journal, and for its rest days."""

import calendar
from collections.abc import Sequence
from datetime import date
from typing import Any, Literal

from sqlalchemy import ColumnElement, literal, select, tuple_

from bellpull.agent.turns import queue
from bellpull.agent.turns.tables import turns
from bellpull.assistant.books.store import being_read
from bellpull.assistant.journal import days, notes, store, tables
from bellpull.assistant.journal.nudge import NUDGE, RestDays
from bellpull.assistant.journal.schemas import (
    Deleted,
    EditReflectionArguments,
    EntryArguments,
    EntryReceipt,
    EntryView,
    JournalPage,
    ReflectionsArguments,
    RestDaysArguments,
    RestDaysView,
    Today,
    WriteReflectionArguments,
    Written,
)
from bellpull.assistant.journal.store import JournalEntry
from bellpull.core.callers import Role
from bellpull.core.errors import Conflict, Invalid, NotFound
from bellpull.core.ids import number_of
from bellpull.core.operations import Call, operation
from bellpull.core.operations.explain import framing
from bellpull.core.operations.fields import Arguments
from bellpull.core.zone import owner_zone
from bellpull.notices import ledger


class JournalOperations:
    def __init__(self, *, has_agent: bool) -> None:
        self._has_agent = has_agent

    def _written(self, call: Call, public_id: str) -> Written:
        entry = _find(call, public_id)
        receipt = _receipt(call, entry, f"Saved in the journal for {days.format_day(entry.day)}.")
        return Written(**dict(receipt))

    @operation(Role.OWNER, recall=_written)
    def write_reflection(self, call: Call, args: WriteReflectionArguments) -> Written:
        """Save a journal entry. If there is an agent, it then writes its own note beneath."""
        entry = store.add(call.tx, _day(call, args.date), str(args.text), args.reading, call.now)
        _withdraw_nudge(call, entry)
        if self._has_agent:
            notes.request(call.tx, entry, call.caller.conversation, call.now)
        return self._written(call, entry.id)

    @operation(Role.ROUTINE, read_only=True)
    def reflections(self, call: Call, args: ReflectionsArguments) -> JournalPage:
        """Read the owner's journal, latest day first, with the agent's notes."""
        conditions = [tables.entries.c.day == _day(call, args.date)] if args.date else []
        conditions += [tables.entries.c.seq == _find(call, args.id).seq] if args.id else []
        conditions += [_older_than(args.after)] if args.after else []
        found = store.newest(call.tx, *conditions, limit=args.limit + 1)
        page = found[: args.limit]
        cursor = f"{page[-1].day} {page[-1].id}" if len(found) > args.limit else None
        return JournalPage(**_common_fields(call, page), cursor=cursor)

    @operation(Role.ROUTINE, read_only=True)
    def reflections_today(self, call: Call, args: Arguments) -> Today:
        """Tell whether the owner has written in the journal today, and whether it is a rest day."""
        today = _day(call, None)
        found = store.newest(call.tx, tables.entries.c.day == today)
        resting = RestDays.load(call.tx).includes(today)
        return Today(**_common_fields(call, found), date=today, written=bool(found), rest_day=resting)

    @operation(Role.OWNER)
    def edit_reflection(self, call: Call, args: EditReflectionArguments) -> EntryReceipt:
        """Change an entry and its copy in memory. A note that is already written stays."""
        entry, changes = _find(call, args.id), dict[str, Any]()
        changes |= {"text": str(args.text)} if args.text else {}
        changes |= {"day": _day(call, args.date)} if args.date else {}
        changes |= {"reading": args.reading} if "reading" in args.given() else {}
        if not changes:
            raise Invalid("Nothing to change was given.", "Give a new text, date or reading.")
        if args.expected_version not in (None, entry.version):
            raise Conflict(f"{entry.id} has been changed since you saw it.", "Nothing was saved. Read it again.")
        entry = store.change(call.tx, entry, call.now, edited_at=call.now, **changes)
        _withdraw_nudge(call, entry)
        for turn in queue.unfinished(call.tx, entry.id):
            notes.request(call.tx, entry, turn.conversation, call.now)
        return _receipt(call, entry, f"Changed the entry for {days.format_day(entry.day)}.")

    @operation(Role.OWNER)
    def rewrite_note(self, call: Call, args: EntryArguments) -> EntryReceipt:
        """Have the agent write an entry's note now: one that never came, or a new one in place of the old."""
        entry = _find(call, args.id)
        if not self._has_agent:
            raise Conflict("No agent is configured to write a note.", "Add `[agent]` to the configuration.")
        notes.request(call.tx, entry, call.caller.conversation, call.now)
        entry = store.change(call.tx, entry, call.now, note_failure=None)
        return _receipt(call, entry, f"The agent is writing a note on {entry.id}.")

    @operation(Role.OWNER)
    def delete_reflection(self, call: Call, args: EntryArguments) -> Deleted:
        """Delete an entry for good, with its note and their copies in memory."""
        entry = _find(call, args.id)
        notes.erase(call.tx, entry, call.now)
        store.remove(call.tx, entry, call.now)
        return Deleted(sentence=f"Deleted the entry {entry.id} of {days.format_day(entry.day)}.")


def _find(call: Call, public_id: str) -> JournalEntry:
    if entry := store.get(call.tx, public_id):
        return entry
    raise NotFound(f"There is no journal entry {public_id!r}.", "It may have been deleted. Ids look like e4.")


def _day(call: Call, phrase: str | None) -> date:
    today = days.today_of(call.tx, call.now)
    return days.past_day(call.tx, phrase, today) if phrase else today


def _withdraw_nudge(call: Call, entry: JournalEntry) -> None:
    if entry.day == _day(call, None):
        ledger.withdraw(call.tx, NUDGE, call.now, "The day has an entry now.")


def _older_than(cursor: str) -> ColumnElement[bool]:
    """Entries after a cursor. It holds the day and the id, so it still works once that entry is deleted or moved."""
    day, _, public_id = cursor.partition(" ")
    try:
        place = literal(date.fromisoformat(day)), literal(int(number_of(public_id, "e") or ""))
    except ValueError:
        raise Invalid("`after` is not a cursor of the journal.", "Copy the one that the previous page gave.") from None
    return tuple_(tables.entries.c.day, tables.entries.c.seq) < tuple_(*place)


def _common_fields(call: Call, found: Sequence[JournalEntry]) -> dict[str, Any]:
    return {"framing": framing(call.caller), "book": being_read(call.tx), "entries": _views(call, found)}


def _receipt(call: Call, entry: JournalEntry, sentence: str) -> EntryReceipt:
    return EntryReceipt(**dict(_views(call, [entry])[0]), sentence=sentence)


def _views(call: Call, found: Sequence[JournalEntry]) -> list[EntryView]:
    zone = owner_zone(call.tx)
    writing = select(turns.c.subject).where(turns.c.subject.in_([entry.id for entry in found]), queue.IS_UNFINISHED)
    pending = set(call.tx.execute(writing).scalars())
    return [
        EntryView(
            id=entry.id,
            version=entry.version,
            date=entry.day,
            text=entry.text,
            reading=entry.reading,
            written_at=entry.created_at.astimezone(zone),
            edited_at=entry.edited_at and entry.edited_at.astimezone(zone),
            note=entry.note,
            note_state="pending" if entry.id in pending else _note_state(entry),
            note_failure=entry.note_failure,
        )
        for entry in found
    ]


def _note_state(entry: JournalEntry) -> Literal["none", "written", "failed"]:
    return "failed" if entry.note_failure else "written" if entry.note else "none"


class RestOperations:
    @operation(Role.ASSISTANT)
    def rest_days(self, call: Call, args: RestDaysArguments) -> RestDaysView:
        """Show or change the journal's rest days, on which there is no nudge."""
        today, rest = days.today_of(call.tx, call.now), RestDays.load(call.tx)
        chosen: set[date | int] = {*rest.weekdays, *(day for day in rest.dates if day >= today)}
        for phrase in args.remove or ():
            if chosen.isdisjoint(named := _parse_rest_days(call, phrase)):
                raise Invalid(f"{phrase!r} is not among the rest days.", _rest_days_view(rest, today).sentence)
            chosen -= named
        chosen = chosen.union(*(_parse_rest_days(call, phrase) for phrase in args.add or ()))
        if args.add or args.remove:
            weekdays = tuple(sorted(each for each in chosen if isinstance(each, int)))
            dates = tuple(sorted(each for each in chosen if isinstance(each, date)))
            rest = rest.change(call.tx, weekdays=weekdays, dates=dates)
            if rest.includes(today):
                ledger.withdraw(call.tx, NUDGE, call.now, "Today became a rest day.")
        return _rest_days_view(rest, today)


def _parse_rest_days(call: Call, phrase: str) -> set[date | int]:
    found = days.rest_day(call.tx, phrase, call.now)
    return {found} if isinstance(found, date) else set(found)


def _rest_days_view(rest: RestDays, today: date) -> RestDaysView:
    weekly = [calendar.day_name[weekday] for weekday in rest.weekdays]
    dates = [day for day in rest.dates if day >= today]
    named = ", ".join([*(f"every {name}" for name in weekly), *map(days.format_day, dates)])
    return RestDaysView(weekly=weekly, dates=dates, sentence=f"Rest days: {named or 'none'}.")
