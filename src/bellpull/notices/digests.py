"""Composes the message for one notice, a digest of many, or a group of reminders."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta, tzinfo
from typing import Any, NamedTuple

from sqlalchemy import Row

from bellpull.core.callers import is_owners_source
from bellpull.core.interfaces.channel import Message, NoticeRef, answer_hint
from bellpull.core.text.display import cut
from bellpull.core.text.masking import mask
from bellpull.core.text.origins import escape_origin, with_origin
from bellpull.core.text.times import show_moment
from bellpull.notices.buttons import buttons_for
from bellpull.notices.headlines import headline
from bellpull.notices.models import Notice, NoticeClass, NoticeShape
from bellpull.notices.routing import Route

LINES = 10
LINE_CHARACTERS = 120
DUE_TIMES = 3
NAMED_CARDS = 500
LATE = timedelta(minutes=1)


class NoticeBatch(NamedTuple):
    """Notices that are ready to be sent in one message, each with its route."""

    routed: Sequence[tuple[Notice, Route]]

    @property
    def members(self) -> list[Notice]:
        return sorted(notice for notice, _ in self.routed)

    @property
    def notice_class(self) -> NoticeClass:
        return min(chosen.notice_class for _, chosen in self.routed)

    @property
    def silent(self) -> bool:
        return all(chosen.silent for _, chosen in self.routed)

    @property
    def only_counted(self) -> set[int]:
        """The numbers of the members that the message does not show."""
        is_digest = len(self.routed) > LINES and self.routed[0][0].shape is not NoticeShape.RING
        return _without_line(self.routed, _lines(self.routed))[1] if is_digest else set()

    def compose(self, now: datetime, zone: tzinfo, salt: str = "") -> Message:
        """The id depends only on the members and `salt`, so a receiver can recognise a second try."""
        members = self.members
        identity = " ".join(f"{notice.seq} {notice.created_at.isoformat()}" for notice in members)
        # Rising ids keep the indexes' writes in one place.
        message_id = f"msg_{members[0].seq:08x}{hashlib.sha256(f'{salt} {identity}'.encode()).hexdigest()[:16]}"
        first = members[0]
        if first.shape is NoticeShape.RING:
            blocks = _reminders(members, now, zone)
            together = None, "\n\n".join(with_origin(*block) for block in blocks)
            title, (origin, text) = None, blocks[0] if len(blocks) == 1 else together
        elif len(members) == 1:
            # A card itself says that it is from the owner.
            origin = None if first.is_card and is_owners_source(first.source) else _dated_origin(first, now, zone)
            # Cards of 0.1.0 were stored with the hint, which is now added where it is needed.
            title, text = first.title, first.text.removesuffix(answer_hint(buttons_for(members)))
        else:
            origin, title, text = None, f"{len(members):,} notices", _digest(self.routed, now, zone)
        return _message(message_id, origin, title, text, members, self.notice_class, silent=self.silent)


def stored_message(row: Row[Any], members: Sequence[Notice], *, silent: bool) -> Message:
    """The message that a row of `messages` holds."""
    return _message(row.id, row.origin, row.title, row.text, members, row.notice_class, silent=silent)


def _message(
    message_id: str,
    origin: str | None,
    title: str | None,
    text: str,
    members: Sequence[Notice],
    notice_class: NoticeClass,
    *,
    silent: bool,
) -> Message:
    urgent = notice_class in (NoticeClass.ALARM, NoticeClass.URGENT)
    carried = tuple(NoticeRef(notice.id, notice.kind, notice.source) for notice in sorted(members))
    heading = headline(origin, title, members)
    return Message(
        message_id, title, text, silent, urgent, carried, buttons_for(members), origin=origin, headline=heading
    )


def _dated_origin(notice: Notice, now: datetime, zone: tzinfo) -> str:
    """The source, and when the notice was written if it waited in the spool."""
    if notice.shape is NoticeShape.LINE and notice.meant_for and notice.created_at - notice.meant_for >= LATE:
        return f"{notice.source} (late, from {show_moment(notice.meant_for, now, zone)})"
    return notice.source


def _reminders(members: Sequence[Notice], now: datetime, zone: tzinfo) -> list[tuple[str, str]]:
    """The origin and text of each reminder, once however often it came due, with its due times if it is late."""
    by_reminder: defaultdict[tuple[str | None, str], list[Notice]] = defaultdict(list)
    for notice in sorted(members, key=lambda notice: notice.meant_for or notice.created_at):
        by_reminder[notice.subject, notice.text].append(notice)
    blocks = []
    for rings in by_reminder.values():
        first = rings[0]
        notes = [] if is_owners_source(first.source) else [f"via {first.source}"]
        if len(rings) > 1 or first.overdue(now):
            times = [show_moment(ring.meant_for or ring.created_at, now, zone) for ring in rings[-DUE_TIMES:]]
            earlier = f" and {len(rings) - DUE_TIMES:,} earlier" if len(rings) > DUE_TIMES else ""
            notes.append(f"due {', '.join(times)}{earlier}")
        blocks.append((f"Reminder ({'; '.join(notes)})" if notes else "Reminder", first.text))
    return blocks


class _Line(NamedTuple):
    """A line of a digest. Lines sort in the order in which they are shown."""

    notice_class: NoticeClass
    seqs: list[int]
    origin: str
    notice: Notice


def _lines(routed: Sequence[tuple[Notice, Route]]) -> list[_Line]:
    """One line for each source. Remaining lines go by class, and within a class to the sources in turn."""
    merged: dict[tuple[str, str], _Line] = {}
    for notice, chosen in sorted(routed, key=lambda pair: (pair[1].notice_class, pair[0].seq)):
        # The whole text is compared, so that notices which differ only after the cut stay apart.
        origin = notice.source
        same = origin, _flat(_whole(notice))
        merged.setdefault(same, _Line(chosen.notice_class, [], origin, notice)).seqs.append(notice.seq)
    lines_of: Counter[str] = Counter()
    ranked = []
    for line in merged.values():
        ranked.append((lines_of[line.origin] > 0, line.notice_class, lines_of[line.origin], line))
        lines_of[line.origin] += 1
    return sorted(line for *_, line in sorted(ranked)[: max(LINES, len(lines_of))])


def _without_line(routed: Sequence[tuple[Notice, Route]], lines: Sequence[_Line]) -> tuple[list[Notice], set[int]]:
    """The expired cards that are named by their id alone, and the numbers of the notices that are only counted."""
    shown = {seq for line in lines for seq in line.seqs}
    rest = sorted(notice for notice, _ in routed if notice.seq not in shown)
    named = [notice for notice in rest if notice.is_missed_card][:NAMED_CARDS]
    return named, {notice.seq for notice in rest} - {notice.seq for notice in named}


def _digest(routed: Sequence[tuple[Notice, Route]], now: datetime, zone: tzinfo) -> str:
    lines = _lines(routed)
    named, counted = _without_line(routed, lines)
    # Masked first, since a secret that is cut or flattened is not recognised.
    texts = [_flat(mask(_whole(line.notice))) for line in lines]
    rows = [
        f"- {'❗ ' if line.notice_class is NoticeClass.URGENT else ''}"
        + f"{escape_origin(_dated_origin(line.notice, now, zone))}: {cut(text, LINE_CHARACTERS)}"
        + (f" (×{len(line.seqs)})" if len(line.seqs) > 1 else "")
        for line, text in zip(lines, texts, strict=True)
    ]
    if named:
        rows.append(f"\nAlso expired before they reached you: {', '.join(str(card.subject) for card in named)}.")
    if counted:
        rows.append(
            f"\nAnd {len(counted):,} more. Read them all with `bellpull notices --full`, or ask your assistant."
        )
    elif named or any(len(text) > LINE_CHARACTERS for text in texts):
        rows.append("\nRead them in full with `bellpull notices --full`, or ask your assistant.")
    return "\n".join(rows)


def _whole(notice: Notice) -> str:
    return f"{notice.title} — {notice.text}" if notice.title else notice.text


def _flat(text: str) -> str:
    return " ".join(text.split())
