"""Operations that list and read the files of notices and cards."""

from bellpull.core.callers import Role
from bellpull.core.errors import NotFound
from bellpull.core.ids import number_of
from bellpull.core.operations import Call, operation
from bellpull.notices import attachments, ledger
from bellpull.notices.schemas import (
    AttachmentContent,
    AttachmentId,
    AttachmentList,
    AttachmentView,
    ListAttachmentsArguments,
)


def attachment_views(call: Call, record: str) -> list[AttachmentView]:
    """The files of the notice or decision with this id. They may hold strangers' words, so only the owner sees any."""
    rows = attachments.listed(call.tx, record) if call.caller.is_owner else ()
    return [AttachmentView(**row._asdict()) for row in rows]


class FileOperations:
    @operation(Role.OWNER, read_only=True)
    def list_attachments(self, call: Call, args: ListAttachmentsArguments) -> AttachmentList:
        """List the files that came with a notice or a card."""
        notice = ledger.get(call.tx, number_of(args.id, "n") or 0)
        if notice is None and not number_of(args.id, "d"):
            raise NotFound(f"No notice or card has the id {args.id!r}.", "Ids look like n42 or d3.")
        return AttachmentList(attachments=attachment_views(call, attachments.record_of(notice) if notice else args.id))

    @operation(Role.OWNER, read_only=True)
    def read_attachment(self, call: Call, args: AttachmentId) -> AttachmentContent:
        """Read a file that came with a notice or a card."""
        if (file := attachments.load(call.tx, args.id)) is None:
            raise NotFound("There is no such file, or it is no longer kept.", "`notices` lists each notice's files.")
        return AttachmentContent(**file.to_json())
