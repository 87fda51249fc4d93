"""`bellpull files`."""

import sys
from base64 import b64decode

from click import argument

from bellpull.cli.access import invoke
from bellpull.cli.options import id_argument, json_command, wants_json
from bellpull.cli.output import show, table
from bellpull.core.errors import Invalid, NotFound
from bellpull.core.interfaces.attachment import Attachment
from bellpull.core.text.display import file_size
from bellpull.core.text.visible import marked


@json_command()
@id_argument
@argument("name", required=False)
def files(identifier: str, name: str | None) -> None:
    """List the files of a notice or card, or print one.

    NAME is a file's name, or its number in the list. To save one: bellpull files n3 shot.png > shot.png
    """
    listing = invoke("list_attachments", {"id": identifier})
    numbered = [(str(number), file) for number, file in enumerate(listing["attachments"], start=1)]
    if name is None:
        rows = [(number, file_size(file["size"]), file["name"]) for number, file in numbered]
        show(listing, lambda _: table(rows) if rows else [f"{identifier} has no files."])
        return
    chosen = [file for _, file in numbered if file["name"] == name] or [file for n, file in numbered if n == name]
    if not chosen:
        raise NotFound(f"{identifier} has no file {name!r}.", f"`bellpull files {identifier}` lists them.")
    read = invoke("read_attachment", {"id": chosen[0]["id"]})
    file = Attachment(read["name"], read["media_type"], b64decode(read["content"]))
    if not (wants_json() or sys.stdout.isatty()):
        sys.stdout.buffer.write(file.content)
    elif wants_json() or file.is_text:
        show(read, lambda _: [marked(file.text, "")])
    else:
        raise Invalid("That file is not text.", "Save it by adding `> FILE` to the command.")
