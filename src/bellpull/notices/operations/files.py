"""`read_attachment`, and how a notice or card lists its files."""

from bellpull.core.callers import Role
from bellpull.core.errors import NotFound
from bellpull.core.operations import Call, operation
from bellpull.notices import attachments
from bellpull.notices.schemas import AttachmentContent, AttachmentId, AttachmentView


def attachment_views(call: Call, record: str) -> list[AttachmentView]:
    """The files of the notice or decision with this id. They may hold strangers' words, so only the owner sees any."""
    rows = attachments.listed(call.tx, record) if call.caller.is_owner else ()
    return [AttachmentView(**row._asdict()) for row in rows]


class FileOperations:
    @operation(Role.OWNER, read_only=True)
    def read_attachment(self, call: Call, args: AttachmentId) -> AttachmentContent:
        """Read a file that came with a notice or a card."""
        if (file := attachments.load(call.tx, args.id)) is None:
            raise NotFound("There is no such file, or it is no longer kept.", "`notices` lists each notice's files.")
        return AttachmentContent(**file.to_json())
