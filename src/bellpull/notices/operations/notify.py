"""`notify_user`: how an agent tells the owner something."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, tzinfo

from sqlalchemy import select

from bellpull.core import limits
from bellpull.core.callers import Role
from bellpull.core.errors import Forbidden, Invalid, NotFound, RateLimited
from bellpull.core.ids import number_of
from bellpull.core.json_input import MADE_UP_KEY
from bellpull.core.operations import Call, operation
from bellpull.core.operations.attaching import File
from bellpull.core.text.times import show_moment
from bellpull.core.zone import zone_caveat
from bellpull.notices import attachments, ledger, progress, repeats
from bellpull.notices.active_channels import Channels
from bellpull.notices.models import UNSENT, Notice, NoticeClass, NoticeDraft, NoticeShape, NoticeStatus, Reason
from bellpull.notices.moments import moment_argument
from bellpull.notices.schemas import NotifyArguments, Receipt
from bellpull.notices.tables import notices
from bellpull.notices.wording import describe_status


class NotifyOperations:
    def __init__(self, channels: Channels) -> None:
        self._channels = channels

    def _recall(self, call: Call, public_id: str) -> Receipt:
        return receipt_for(call, self._channels, notice_for_key(call, public_id), duplicate=True)

    @operation(Role.WORKER, recall=_recall)
    def notify_user(self, call: Call, args: NotifyArguments) -> Receipt:
        """Tell the owner something. bellpull decides when to send it. Never resend one that is `queued` or `held`.

        Details: it answers at once with what it decided. Such a notice is stored, and is delivered unless it expires.
        """
        now, source, grant = call.now, call.caller.source, call.caller.grant
        if grant and grant.target and args.priority == "urgent":
            raise Forbidden("A turn that reads strangers' text may not send urgent notices.", "Send it as normal.")
        if args.update and not args.topic:
            raise Invalid("`update` needs a `topic`.", "Give every notice about one job the same topic.")
        if args.key and args.key.startswith(MADE_UP_KEY):
            args = args.model_copy(update={"key": None})
        expiry = args.expires_at and moment_argument("expires_at", args.expires_at, call, now=call.written_at)
        draft = NoticeDraft(
            source=source,
            meant_for=call.written_at,
            notice_class=NoticeClass[args.priority.upper()],
            expires_at=expiry or None,
            shape=NoticeShape.OUTPUT if grant and grant.reports else NoticeShape.LINE,
            passes_quiet=bool(grant and grant.passes_quiet),
            # Turns on different targets share a source.
            session=grant.target if grant and grant.target else args.session,
            **args.model_dump(include={"text", "title", "kind", "task", "topic", "key"}),
        )
        remark = ""
        if args.update and not repeats.find_original(call.tx, draft, args.files, now):
            draft, remark = progress.as_update(call.tx, self._channels.active(call.tx, now), draft)
        notice, duplicate = (_admit_late if call.written_at else accept_from_caller)(
            call, self._channels, draft, files=args.files
        )
        demoted = not duplicate and notice.notice_class is not draft.notice_class
        return receipt_for(call, self._channels, notice, duplicate=duplicate, demoted=demoted, remark=remark)


def _admit_late(call: Call, channels: Channels, draft: NoticeDraft, *, files: Sequence[File]) -> tuple[Notice, bool]:
    """A notice from the spool says so in its history, and never replaces one that was written after it."""
    written = draft.meant_for or call.now
    remark = f"It is late: it was written at {show_moment(written, call.now, call.zone)}, when bellpull did not answer."
    newer = select(notices.c.seq).where(
        notices.c.source == draft.source,
        notices.c.topic == draft.topic,
        notices.c.created_at > written,
        notices.c.meant_for.is_(None),  # The spool hands its own over in order.
    )
    if not draft.topic or (seq := call.tx.execute(newer.limit(1)).scalar()) is None:
        return accept_from_caller(call, channels, draft, remark, files=files)
    notice, duplicate = accept_from_caller(call, channels, replace(draft, topic=None), remark, files=files)
    if not duplicate and notice.status in UNSENT:
        ledger.mark(call.tx, [notice], call.now, NoticeStatus.WITHDRAWN, Reason.SUPERSEDED, f"The newer one is n{seq}.")
    return notice_for_key(call, notice.id), duplicate


def notice_for_key(call: Call, public_id: str) -> Notice:
    """The notice that a key created."""
    notice = ledger.get(call.tx, number_of(public_id, "n") or 0)
    if notice is None:
        raise NotFound(f"This key created {public_id}, which is no longer kept.", "Use a new key.")
    return notice


def accept_from_caller(
    call: Call, channels: Channels, draft: NoticeDraft, remark: str | None = None, *, files: Sequence[File] = ()
) -> tuple[Notice, bool]:
    """Store a caller's notice, within its limit. Returns it, or the one that it repeats, and whether it repeats one."""
    tx, now = call.tx, call.now
    seq = repeats.find_original(tx, draft, files, now)
    original = ledger.get(tx, seq) if seq else None
    # Notices from the spool arrive together, however far apart they were written.
    if original and abs((draft.meant_for or now) - (original.meant_for or original.created_at)) < repeats.RETRY_WINDOW:
        return original, True
    notice = ledger.accept(tx, draft, now, outage=channels.active(tx, now).outage, remark=remark)
    attachments.store(tx, notice.id, files)
    # Counted afterwards, so that a notice which replaces another is never refused. Refusing rolls it back.
    if not call.caller.is_owner and ledger.count_unsent(tx, draft.source) > limits.UNSENT_NOTICES:
        raise RateLimited(
            f"This token has {limits.UNSENT_NOTICES:,} unsent notices, which is the limit.",
            "Wait until they have left, or give notices a `topic` so that newer ones replace older.",
        )
    return notice, False


def receipt_for(
    call: Call, channels: Channels, notice: Notice, *, duplicate: bool, demoted: bool = False, remark: str = ""
) -> Receipt:
    zone, for_owner = call.zone, call.caller.is_owner
    words = [
        f"This repeats {notice.id}, so nothing new was stored." if duplicate else "",
        "Urgent was used too often, so it counts as normal." if demoted else "",
        describe_status(notice.status, notice.reason, notice.until, call.now, zone, for_owner=for_owner),
        _what_follows(notice, call.now, zone),
        remark,
        channels.caveat(call.tx) if notice.status in UNSENT else "",
        zone_caveat(call.tx, for_owner=for_owner),
    ]
    return Receipt(
        id=notice.id,
        duplicate=duplicate,
        status=notice.status,
        reason=notice.reason,
        until=notice.until and notice.until.astimezone(zone),
        sentence=" ".join(filter(None, words)),
    )


def _what_follows(notice: Notice, now: datetime, zone: tzinfo) -> str:
    if notice.status in (NoticeStatus.SUPPRESSED, NoticeStatus.EXPIRED):
        return "It stays readable but will not be sent."
    if notice.until and notice.expires_at and notice.expires_at <= notice.until:
        return (
            f"It expires before that, at {show_moment(notice.expires_at, now, zone)}, so it will probably not be sent."
        )
    return "It is stored; do not send it again." if notice.status in UNSENT and notice.reason else ""
