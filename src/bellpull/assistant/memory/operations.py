"""Operations for remembering, recalling and forgetting."""

from typing import Any

from sqlalchemy import Row

from bellpull.assistant.memory import search, store
from bellpull.assistant.memory.schemas import (
    ForgetArguments,
    Forgotten,
    MemoryView,
    RecallArguments,
    Recalled,
    RememberArguments,
    Remembered,
)
from bellpull.assistant.memory.tables import memories
from bellpull.core.callers import Role
from bellpull.core.errors import Conflict, Invalid, NotFound
from bellpull.core.ids import number_of
from bellpull.core.operations import Call, operation
from bellpull.core.operations.explain import framing
from bellpull.core.text.masking import excerpt_safely
from bellpull.core.zone import owner_zone

RECEIPT_CHARACTERS = 80


class MemoryOperations:
    def _receipt(self, call: Call, public_id: str) -> Remembered:
        memory = _find(call, public_id)
        sentence = (
            f"Remembered as {public_id}: {excerpt_safely(memory.text, RECEIPT_CHARACTERS)}"
            if memory
            else f"{public_id} has been forgotten."
        )
        return Remembered(id=public_id, sentence=sentence)

    @operation(Role.ROUTINE, recall=_receipt)
    def remember(self, call: Call, args: RememberArguments) -> Remembered:
        """Store a lasting fact, so that recall finds it later. Details: this sets no reminder."""
        seq = store.add(call.tx, str(args.text), args.tags or (), call.caller.source, call.now)
        return self._receipt(call, f"m{seq}")

    @operation(Role.ROUTINE, read_only=True)
    def recall(self, call: Call, args: RecallArguments) -> Recalled:
        """Look up facts that the owner has told you, best match first.

        It goes by words, so try others if nothing is found.
        """
        before = number_of(args.before or "", "m")
        if args.before and (args.query or before is None):
            raise Invalid(
                "`before` takes a memory's id, and does not go with `query`.",
                "Pass the last id of the previous page, such as m42. For more of a search, raise `limit`.",
            )
        if args.query:
            rows = search.best(call.tx, args.query, args.tags or (), args.limit + 1)
        else:
            rows = search.newest(call.tx, args.tags or (), before, args.limit + 1)
        zone = owner_zone(call.tx)
        views = [
            MemoryView(
                id=f"m{row.seq}", at=row.created_at.astimezone(zone), source=row.source, text=row.text, tags=row.tags
            )
            for row in rows[: args.limit]
        ]
        return Recalled(framing=framing(call.caller), memories=views, more=len(rows) > args.limit)

    @operation(Role.ASSISTANT)
    def forget(self, call: Call, args: ForgetArguments) -> Forgotten:
        """Delete a memory for good."""
        memory = _find(call, args.id)
        if memory is None:
            listing = "bellpull memory" if call.caller.is_owner else "recall"
            raise NotFound(f"There is no memory {args.id!r}.", f"`{listing}` lists them, with ids such as m4.")
        if memory.origin:
            raise Conflict(f"m{memory.seq} is a copy of {memory.origin}.", "It is deleted along with the original.")
        store.remove(call.tx, memory)
        return Forgotten(sentence=f"Forgot m{memory.seq}: {excerpt_safely(memory.text, RECEIPT_CHARACTERS)}")


def _find(call: Call, public_id: str) -> Row[Any] | None:
    return store.find(call.tx, memories.c.seq == (number_of(public_id, "m") or 0))
