"""Operations that list notices, and the history of one for `explain`."""

from collections.abc import Sequence
from datetime import datetime, tzinfo
from typing import Any

from sqlalchemy import ColumnElement, Row, and_, func, or_, select

from bellpull.core.callers import Role
from bellpull.core.db.database import Tx
from bellpull.core.errors import Invalid
from bellpull.core.ids import number_of
from bellpull.core.operations import Call, operation
from bellpull.core.operations.explain import Story, StoryEvent, framing, text_for
from bellpull.core.zone import owner_zone
from bellpull.notices import attachments, replies, unread
from bellpull.notices.models import NoticeClass, NoticeShape, NoticeStatus, Reason, notice_id
from bellpull.notices.moments import moment_argument
from bellpull.notices.operations.files import attachment_views
from bellpull.notices.schemas import NoticePage, NoticesArguments, NoticeView
from bellpull.notices.tables import events, notices
from bellpull.notices.wording import describe_status

# How many notices a filtered call scans: at first, and at most if those do not fill the page.
FIRST_SCAN, LONGEST_SCAN = 200, 10_000
# In finding the rarest filter, counting stops here.
MOST_MATCHES_COUNTED = 500
_TIME = "time"


class ReadingOperations:
    @operation(Role.ASSISTANT, read_only=True)
    def notices(self, call: Call, args: NoticesArguments) -> NoticePage:
        """List what agents have told the owner, sent or not, newest first."""
        zone = owner_zone(call.tx)
        filters = _filters(call, args)
        older = []
        if args.before:
            before = number_of(args.before, "n")
            if before is None:
                raise Invalid("`before` is not a notice's id.", "Pass the last id of the previous page, such as n42.")
            older.append(notices.c.seq < before)
        rows, edge = _find(call.tx, filters, older, (args.search or "").split(), args.limit + 1)
        views = [_view(call, row, zone) for row in rows[: args.limit]]
        answers = replies.to_notices(call.tx, [row.seq for row in rows] if call.caller.is_owner else [], zone)
        for row, each in zip(rows, views, strict=False):
            each.replies = answers[row.seq]
        cursor = views[-1].id if len(rows) > args.limit else edge and notice_id(edge + 1)
        return NoticePage(framing=framing(call.caller), notices=views, more=bool(cursor), cursor=cursor or None)


def _filters(call: Call, args: NoticesArguments) -> dict[str, ColumnElement[bool]]:
    """The conditions that have an index each."""
    times = []
    if args.since:
        times.append(notices.c.created_at >= moment_argument("since", args.since, call, past=True))
    if args.until:
        times.append(notices.c.created_at < moment_argument("until", args.until, call, past=True))
    filters = {_TIME: and_(*times)} if times else {}
    if args.kinds:
        filters["kind"] = notices.c.kind.in_(args.kinds)
    equal = {name: value for name in ("session", "source", "status") if (value := getattr(args, name))}
    filters |= {name: notices.c[name] == value for name, value in equal.items()}
    if args.priority:
        filters["priority"] = notices.c.asked_class == NoticeClass[args.priority.upper()]
    return filters | ({"unread": unread.IS_UNREAD} if args.unread else {})


def _find(
    tx: Tx, filters: dict[str, ColumnElement[bool]], older: list[ColumnElement[bool]], words: list[str], most: int
) -> tuple[Sequence[Row[Any]], int | None]:
    """The newest that match, and the number of the first notice that was not scanned.

    The rarest filter uses its index. The other filters and the words are tested on a limited number of its rows.
    """

    def matches(name: str) -> int:
        some = select(notices.c.seq).where(filters[name]).limit(MOST_MATCHES_COUNTED).subquery()
        return int(tx.execute(select(func.count()).select_from(some)).scalar_one())

    lead = min(filters, key=matches) if len(filters) > 1 else next(iter(filters), None)
    # The two orders agree; naming the time lets a search by time use its index.
    by_time = [notices.c.created_at.desc()] if lead == _TIME else []
    query = select(notices, unread.IS_UNREAD.label("unread")).order_by(*by_time, notices.c.seq.desc()).limit(most)
    leading = [filters[lead], *older] if lead else older
    # `IS true` keeps a planner off the filter's own index.
    others = [*(filters[name].is_(True) for name in filters if name != lead), *map(_contains, words)]
    for length in (FIRST_SCAN, LONGEST_SCAN):
        beyond = query.with_only_columns(*notices.c["seq", "created_at"]).where(*leading).offset(length).limit(1)
        edge = tx.execute(beyond).first() if others else None
        within = [notices.c.seq > edge.seq] if edge else []
        if edge and by_time:
            within.append(notices.c.created_at >= edge.created_at)
        rows = tx.execute(query.where(*within, *leading, *others)).all()
        if edge is None or len(rows) == most:
            break
    return rows, edge.seq if edge else None


def _contains(word: str) -> ColumnElement[bool]:
    # SQLite folds the case of ASCII letters only.
    forms = [word] if word.isascii() else sorted({word, word.lower(), word.capitalize(), word.upper()})
    columns = notices.c["text", "title", "source", "session", "task"]
    return or_(*(column.icontains(form, autoescape=True) for column in columns for form in forms))


def _view(call: Call, row: Row[Any], zone: tzinfo) -> NoticeView:
    return NoticeView(
        id=notice_id(row.seq),
        at=row.created_at.astimezone(zone),
        priority=row.notice_class.word,
        asked_priority=row.asked_class.word,
        unread=row.unread,
        references=[": ".join(reference) for reference in row.refs or ()],
        text=text_for(call.caller, row.text),
        attachments=attachment_views(call, attachments.record_of(row)),
        until=row.until and row.until.astimezone(zone),
        sent_at=row.sent_at and row.sent_at.astimezone(zone),
        reason=_reason(row),
        **{
            name: getattr(row, name)
            for name in ("source", "kind", "title", "session", "task", "subject", "status", "channel")
        },
    )


def _reason(row: Row[Any]) -> Reason | None:
    return Reason.ONLY_COUNTED if row.status is NoticeStatus.SENT and row.only_counted else row.reason


def _owners_acts(call: Call, row: Row[Any]) -> list[tuple[datetime, str]]:
    """When the owner dealt with a notice, and their replies, whose words only they and the source may read."""
    acts = []
    for reply in replies.to_notices(call.tx, [row.seq], call.zone)[row.seq]:
        acts.append((reply.at, f"You replied: {reply.text}" if call.caller.is_owner else "The owner replied."))
        if reply.picked_up_at:
            acts.append((reply.picked_up_at, f"{row.source} picked the reply up."))
    if at := unread.read_at(call.tx, row.seq):
        acts.append((at, "Marked as done." if row.shape is NoticeShape.RING else "Marked as read."))
    return acts


def notice_story(call: Call, public_id: str) -> Story | None:
    row = call.tx.execute(select(notices).where(notices.c.seq == (number_of(public_id, "n") or 0))).first()
    if row is None:
        return None
    zone = owner_zone(call.tx)

    def story_event(at: datetime, words: str, status: NoticeStatus, reason: Reason | None = None) -> StoryEvent:
        return StoryEvent(at=at.astimezone(zone), status=status, reason=reason, sentence=words)

    story: list[StoryEvent] = []
    history = call.tx.execute(select(events).where(events.c.notice_seq == row.seq).order_by(events.c.seq)).all()
    # Its being sent has no event, so these tell of what came after that.
    later = [(event.at, event.detail) for event in history if event.status is NoticeStatus.SENT]
    for event in (event for event in history if event.status is not NoticeStatus.SENT):
        state = describe_status(event.status, event.reason, event.until, None, zone, for_owner=call.caller.is_owner)
        words = [state, event.detail]
        if not story:
            words.insert(0, f"Accepted from {row.source} as {row.asked_class.word}.")
            words.append(attachments.describe(call.tx, attachments.record_of(row)) if call.caller.is_owner else None)
        story.append(story_event(event.at, " ".join(filter(None, words)), event.status, event.reason))
    if row.status is NoticeStatus.SENT:
        members = select(func.count()).where(notices.c.message_id == (row.message_id or ""))
        size = call.tx.execute(members).scalar_one()
        together = f", in one message of {size:,} notices" if size > 1 else ""
        unseen = " It was only counted there: the digest had no line for it." if row.only_counted else ""
        story.append(
            story_event(row.sent_at, f"Sent through {row.channel}{together}.{unseen}", NoticeStatus.SENT, _reason(row))
        )
    story += [
        story_event(at, words, row.status)
        for at, words in sorted(later + _owners_acts(call, row), key=lambda act: act[0])
    ]
    return Story(
        framing=framing(call.caller),
        id=notice_id(row.seq),
        title=row.title,
        text=text_for(call.caller, row.text),
        status=row.status,
        reason=_reason(row),
        until=row.until and row.until.astimezone(zone),
        story=story,
    )
