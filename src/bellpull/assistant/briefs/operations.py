"""Operations for reading today's brief, and for the heartbeat's status and checklist."""

from dataclasses import replace

from bellpull.agent.turns import second_hand
from bellpull.assistant.briefs import beats, checklist, heartbeat
from bellpull.assistant.briefs.daily import BriefPeriod
from bellpull.assistant.briefs.heartbeat import HeartbeatKind
from bellpull.assistant.briefs.provenance import from_strangers, placeholder_for
from bellpull.assistant.briefs.report_items import ReportItem
from bellpull.assistant.briefs.schemas import (
    AddArguments,
    BriefArguments,
    BriefView,
    HeartbeatStatus,
    ItemId,
    ItemView,
    NewItem,
    RemovedItem,
)
from bellpull.assistant.briefs.wording import Brief
from bellpull.core.callers import Role
from bellpull.core.errors import NotFound, RateLimited, TooLarge
from bellpull.core.interfaces.calendar_and_weather import Sources
from bellpull.core.operations import Call, operation
from bellpull.core.operations.explain import framing
from bellpull.core.operations.fields import Arguments
from bellpull.core.text.times import spell_moment
from bellpull.core.zone import owner_zone, zone_caveat
from bellpull.scheduling.triggers.editing import read_phrase
from bellpull.scheduling.triggers.models import TriggerState


class BriefOperations:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    @operation(Role.ASSISTANT, read_only=True)
    def brief(self, call: Call, args: BriefArguments) -> BriefView:
        """Get today's brief as of now: weather, calendar, reminders, open decisions and results. Nothing is sent."""
        asked = BriefPeriod.of(call.tx, f"{args.which}_brief", call.now)
        period, fetched = call.fetch(lambda: (asked, asked.fetch_sections(self._sources, call.now)))
        brief = _without_strangers(call, period.compose(call.tx, fetched, call.now))
        text = brief.text() or "Nothing to say."
        return BriefView(framing=framing(call.caller), title=brief.title, text=text, would_send=brief.worth_sending)


def _without_strangers(call: Call, brief: Brief) -> Brief:
    """The brief without strangers' words, for a caller that may have a shell."""
    grant = call.caller.grant
    # A token that may call this may also read the calendar.
    ids = [item.id for item in brief.items if grant or not item.id.startswith("event")]
    found = {} if call.caller.is_owner else from_strangers(call.tx, ids)
    if found and grant and grant.plain:
        second_hand.expose_running(call.tx, grant.turn)
        return brief

    def shown(item: ReportItem) -> ReportItem:
        return replace(item, words=placeholder_for(item.id, found[item.id])) if item.id in found else item

    return replace(brief, sections=[replace(each, items=[*map(shown, each.items)]) for each in brief.sections])


class HeartbeatOperations:
    def __init__(self, kind: HeartbeatKind) -> None:
        self._kind = kind

    @operation(Role.ASSISTANT, read_only=True)
    def heartbeat_status(self, call: Call, args: Arguments) -> HeartbeatStatus:
        """Show the heartbeat: whether it is on, today's use, and the owner's checklist."""
        trigger, usage = heartbeat.load_trigger(call.tx), heartbeat.used_today(call.tx, call.now)
        on, description = trigger.state is TriggerState.ACTIVE, self._kind.phrase(trigger.details or {})
        skipped = heartbeat.skip_reason(call.tx, trigger, call.now) if on else None
        words = [
            f"The heartbeat is on, {description}." if on else "The heartbeat is off.",
            self._kind.caveat or (f"Just now, {skipped.note}." if skipped else ""),
        ]
        return HeartbeatStatus(
            enabled=on,
            description=description,
            next=trigger.due_at and trigger.due_at.astimezone(owner_zone(call.tx)),
            agent_configured=self._kind.has_agent,
            judgements_today=usage.judgements,
            max_judgements=heartbeat.MOST_JUDGEMENTS,
            messages_today=usage.messages,
            max_messages=heartbeat.MOST_MESSAGES,
            checklist=[_view(call, item) for item in checklist.items(call.tx)],
            recent=beats.recent_runs(call.tx, trigger),
            sentence=" ".join(filter(None, words)),
        )

    def _recall(self, call: Call, public_id: str) -> NewItem:
        item = _find(call, public_id)
        return NewItem(**vars(_view(call, item)), assumed=[], sentence=f"{item.id} is on the checklist already.")

    @operation(Role.ASSISTANT, recall=_recall)
    def add_checklist_item(self, call: Call, args: AddArguments) -> NewItem:
        """Add something for the heartbeat to look into on a schedule. The owner hears only when it is worth saying.

        For words that must arrive at a time, use schedule_reminder.
        """
        trigger, existing = heartbeat.load_trigger(call.tx), checklist.items(call.tx)
        schedule = read_phrase(call, args.when or f"every day at {(trigger.details or {})['start']}")
        text = args.text.strip()
        if len(text) > checklist.ITEM_CHARACTERS:
            limit = f"The item has {len(text):,} characters; the limit is {checklist.ITEM_CHARACTERS}."
            raise TooLarge(limit, "Shorten it, or schedule it as a job.")
        if same := next((item for item in existing if (item.text, item.schedule) == (text, schedule)), None):
            return self._recall(call, same.id).model_copy(update={"duplicate": True})
        if len(existing) >= checklist.MOST_ITEMS:
            raise RateLimited(f"The checklist has {checklist.MOST_ITEMS} items, which is the limit.", "Remove one.")
        item = checklist.add(call.tx, text, schedule, call.now)
        words = [
            f"Added {item.id} to the checklist, due {schedule.description}.",
            *schedule.assumed,
            _delay(call, item),
            "" if trigger.state is TriggerState.ACTIVE else "The heartbeat is off, so it waits until that is enabled.",
            self._kind.caveat,
            zone_caveat(call.tx, for_owner=call.caller.is_owner),
        ]
        sentence = " ".join(filter(None, words))
        return NewItem(**vars(_view(call, item)), assumed=list(schedule.assumed), sentence=sentence)

    @operation(Role.ASSISTANT)
    def remove_checklist_item(self, call: Call, args: ItemId) -> RemovedItem:
        """Take an item off the heartbeat's checklist."""
        item = _find(call, args.id)
        checklist.remove(call.tx, item)
        return RemovedItem(id=item.id, sentence=f"Removed {item.id} from the checklist.")


def _find(call: Call, public_id: str) -> checklist.ChecklistItem:
    for item in checklist.items(call.tx):
        if public_id.lower() in (item.id, str(item.seq)):
            return item
    listing = "bellpull heartbeat" if call.caller.is_owner else "heartbeat_status"
    raise NotFound(f"The checklist has no item {public_id!r}.", f"`{listing}` lists the ids.")


def _delay(call: Call, item: checklist.ChecklistItem) -> str:
    """A sentence if the heartbeat rests when the item is first due."""
    due = _view(call, item).due
    if due == item.due_at(call.zone):
        return ""
    later = f"it is first looked into at {spell_moment(due, call.zone)}" if due else "it is never looked into"
    return f"The heartbeat rests at that time, so {later}."


def _view(call: Call, item: checklist.ChecklistItem) -> ItemView:
    due = item.due_at(owner_zone(call.tx))
    due = due and beats.first_chance(call.tx, heartbeat.load_trigger(call.tx), due)
    return ItemView(id=item.id, text=item.text, description=item.schedule.description, due=due)
