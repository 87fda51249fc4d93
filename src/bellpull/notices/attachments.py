"""Stores the files of notices, cards and voice notes, and works out which of them a message carries on a channel.

Files go before the text or inside its first part. So a file that fails never keeps the text from arriving, and the
text can say which files stay on the page.
"""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Row, bindparam, delete, insert, select

from bellpull.core.db.database import Tx
from bellpull.core.ids import number_of
from bellpull.core.interfaces.attachment import DIFF, Attachment, FileSupport, media_type_of
from bellpull.core.interfaces.channel import Message, SendResult, SendStatus
from bellpull.core.operations.attaching import File
from bellpull.core.text.display import counted, excerpt, file_size
from bellpull.core.text.masking import mask
from bellpull.core.text.visible import marked
from bellpull.notices.models import Notice, NoticeShape, notice_id
from bellpull.notices.tables import UploadState, attachments, uploads

# How many notices with files a digest names.
NAMED_IN_DIGEST = 10

_DETAILS = select(*attachments.c["id", "name", "media_type", "size", "digest"]).order_by(attachments.c.position)
_ONE = select(*attachments.c["name", "media_type", "content"]).where(attachments.c.id == bindparam("id"))
_OF_NOTICE = _DETAILS.where(attachments.c.notice_seq == bindparam("seq"))
_OF_DECISION = _DETAILS.where(attachments.c.decision_seq == bindparam("seq"))
_OF_RECORDING = _DETAILS.where(attachments.c.recording_seq == bindparam("seq"))
_LEFT_OUT = UploadState.GIVEN_UP, UploadState.REJECTED
_NOT_SENT = "Not sent here, but on bellpull's page"


def store(tx: Tx, record: str, files: Sequence[File]) -> None:
    """Keep the files for as long as the notice or decision with the id `record`."""
    for position, file in enumerate(files):
        data = file.content.data
        details = {"name": file.name, "media_type": media_type_of(file.name, data), "size": len(data)}
        row = details | {"id": secrets.token_hex(16), "position": position, "digest": file.content.digest}
        tx.execute(
            insert(attachments),
            row | {"notice_seq": number_of(record, "n"), "decision_seq": number_of(record, "d"), "content": data},
        )


def store_audio(tx: Tx, note: Notice, audio: bytes) -> None:
    """Keep it for as long as the note's recording."""
    details = {"name": "voice.ogg", "media_type": "audio/ogg", "size": len(audio), "position": 0, "digest": ""}
    tx.execute(
        insert(attachments), details | {"id": secrets.token_hex(16), "recording_seq": note.seq, "content": audio}
    )


def listed(tx: Tx, record: str) -> Sequence[Row[Any]]:
    """All but the content of a notice's or a decision's files."""
    decision_seq = number_of(record, "d")
    return tx.execute(
        _OF_DECISION if decision_seq else _OF_NOTICE, {"seq": decision_seq or number_of(record, "n")}
    ).all()


def are_stored(tx: Tx, record: str, files: Sequence[File]) -> bool:
    """Whether these are exactly its files."""
    stored = [(row.name, row.digest) for row in listed(tx, record)]
    return stored == [(file.name, file.content.digest) for file in files]


def describe(tx: Tx, record: str) -> str:
    """A sentence for the owner that names its files, if it has any."""
    files = [f"{file.name} ({file_size(file.size)})" for file in listed(tx, record)]
    return f"Attached: {', '.join(files)}. `bellpull files {record} NAME` prints one." if files else ""


def load(tx: Tx, attachment_id: str) -> Attachment | None:
    row = tx.execute(_ONE, {"id": attachment_id}).first()
    return Attachment(row.name, row.media_type, row.content) if row else None


def record_of(notice: Notice | Row[Any]) -> str:
    """The id under which its files are stored. A card's are its decision's."""
    return notice.subject if notice.subject and number_of(notice.subject, "d") else notice_id(notice.seq)


@dataclass(frozen=True)
class FilePlan:
    """What one channel has yet to do with a message's files."""

    # The ids of the files to send ahead of the text, and of those to send inside its first part.
    separate: Sequence[str] = ()
    embedded: Sequence[str] = ()
    # Markdown for the end of the text: short diffs, and which files stay on the page.
    postscript: str = ""
    # The next separate file was tried before, and may have arrived.
    is_retry: bool = False

    @property
    def next_files(self) -> Sequence[str]:
        return self.separate[:1] or self.embedded

    def added_to(self, message: Message) -> Message:
        return replace(message, text=f"{message.text}\n\n{self.postscript}") if self.postscript else message


def _files_of(tx: Tx, notice: Notice) -> Sequence[Row[Any]]:
    if notice.shape is NoticeShape.VOICE:
        return tx.execute(_OF_RECORDING, {"seq": notice.seq}).all()
    return listed(tx, record_of(notice))


def plan_audio(tx: Tx, note: Notice, channel: str) -> FilePlan:
    """For a channel that sends voice messages."""
    files = _files_of(tx, note)
    states = _states(tx, files, channel)
    return FilePlan(embedded=[file.id for file in files if states.get(file.id) not in _LEFT_OUT])


def plan(tx: Tx, members: Sequence[Notice], channel: str, support: FileSupport) -> FilePlan:
    if len(members) > 1:
        return FilePlan(postscript=_digest_postscript(tx, members))
    room, blocks, carried, left = support.diff_characters, [], [], []
    files = listed(tx, record_of(members[0]))
    states = _states(tx, files, channel)
    for file in files:
        state = states.get(file.id)
        if file.media_type == DIFF and 0 < file.size <= room and (diff := load(tx, file.id)):
            room -= file.size
            # Masked here, since a private key is found by whole lines.
            blocks.append(f"{_code(file.name)}:\n\n```diff\n{marked(mask(diff.text), '│ ')}\n```")
        elif not 0 < file.size <= support.most_bytes or state in _LEFT_OUT:
            left.append(f"{_code(file.name)} ({file_size(file.size)})")
        elif state is not UploadState.SENT:
            carried.append(file.id)
    if left:
        blocks.append(f"{_NOT_SENT}: {', '.join(left)}.")
    split = max(len(carried) - support.embedded, 0)
    is_retry = split > 0 and states.get(carried[0]) is UploadState.FAILED_ONCE
    return FilePlan(carried[:split], carried[split:], "\n\n".join(blocks), is_retry)


def _digest_postscript(tx: Tx, members: Sequence[Notice]) -> str:
    """A digest carries no files."""
    seqs = {notice.seq for notice in members}
    within = attachments.c.notice_seq.between(min(seqs), max(seqs))
    found = [seq for seq in tx.execute(select(attachments.c.notice_seq).where(within)).scalars() if seq in seqs]
    if not found:
        return ""
    ids = [notice_id(seq) for seq in sorted(set(found))]
    more = " and others" * (len(ids) > NAMED_IN_DIGEST)
    files = counted(len(found), "file")
    return f"{_NOT_SENT}: {files}, with {', '.join(ids[:NAMED_IN_DIGEST])}{more}."


def _code(name: str) -> str:
    return "`" + excerpt(mask(name), 60).replace("`", "'") + "`"


def may_be_to_blame(result: SendResult) -> bool:
    """Whether an attempt that carried files may have failed because of them."""
    return result.status is SendStatus.REJECTED or result.may_be_message_fault


def note_upload(tx: Tx, notice: Notice, file_ids: Sequence[str], channel: str, result: SendResult) -> bool:
    """Record an upload that succeeded, or that the files may have made fail. Returns whether they are left out.

    The text waits behind them, so a second failure gives up all of the notice's files that have yet to go.
    """
    files = _files_of(tx, notice)
    states = _states(tx, files, channel)
    if result.ok or result.status is SendStatus.REJECTED:
        state = UploadState.SENT if result.ok else UploadState.REJECTED
    elif UploadState.FAILED_ONCE in states.values():
        state = UploadState.GIVEN_UP
        file_ids = [file.id for file in files if states.get(file.id) in (None, UploadState.FAILED_ONCE)]
    else:
        state = UploadState.FAILED_ONCE
    tx.execute(delete(uploads).where(uploads.c.attachment_id.in_(file_ids), uploads.c.channel == channel))
    tx.execute_each(insert(uploads), [{"attachment_id": each, "channel": channel, "state": state} for each in file_ids])
    return state in _LEFT_OUT


def try_again(tx: Tx, notice: Notice, channel: str) -> None:
    """The text has failed by itself, so files that were given up were not to blame."""
    file_ids = [file.id for file in _files_of(tx, notice)]
    given_up = uploads.c.channel == channel, uploads.c.state == UploadState.GIVEN_UP
    if file_ids:
        tx.execute(delete(uploads).where(uploads.c.attachment_id.in_(file_ids), *given_up))


def _states(tx: Tx, files: Sequence[Row[Any]], channel: str) -> dict[str, UploadState]:
    if not files:
        return {}
    these = uploads.c.attachment_id.in_([file.id for file in files]), uploads.c.channel == channel
    return {row.attachment_id: row.state for row in tx.execute(select(uploads).where(*these))}
