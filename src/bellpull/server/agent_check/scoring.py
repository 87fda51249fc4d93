"""Compares what a turn stored and replied with what its request wanted."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from bellpull.core.text.display import excerpt
from bellpull.server.agent_check.records import StoredRecord
from bellpull.server.agent_check.samples import SampleRequest, WantedChange, like

Records = Mapping[str, StoredRecord]


class Shortfalls(NamedTuple):
    # What was wanted and is not there.
    missing: list[str]
    # What was stored and not wanted, which includes a wanted change made wrongly.
    unwanted: list[str]


def compare(request: SampleRequest, before: Records, after: Records, reply: str) -> Shortfalls:
    differing = [name for name in {**before, **after} if before.get(name) != after.get(name)]
    missing = []
    for wanted in request.changes:
        found = (name for name in differing if _is_wanted(wanted, name, before.get(name), after.get(name)))
        if name := next(found, None):
            differing.remove(name)
        else:
            missing.append(_describe_wanted(wanted))
    missing += [f"a reply with /{fact}/" for fact in request.facts if not like(fact).search(reply)]
    return Shortfalls(missing, [_describe_change(name, before.get(name), after.get(name)) for name in differing])


def _is_wanted(wanted: WantedChange, name: str, old: StoredRecord | None, new: StoredRecord | None) -> bool:
    if wanted.fields is None or new is None:
        return wanted.record == name and wanted.fields is None and new is None
    is_that_record = old is None and new.kind == wanted.record if wanted.new else name == wanted.record
    has_values = all(_fits(value, new.fields.get(key)) for key, value in wanted.fields.items())
    return is_that_record and has_values and _differences(old, new).keys() <= wanted.fields.keys()


def _fits(wanted: Any, stored: Any) -> bool:
    return bool(wanted.search(str(stored or "")) if isinstance(wanted, re.Pattern) else wanted == stored)


def _differences(old: StoredRecord | None, new: StoredRecord) -> dict[str, Any]:
    earlier = old.fields if old else {}
    return {key: new.fields.get(key) for key in {**earlier, **new.fields} if earlier.get(key) != new.fields.get(key)}


def _describe_wanted(wanted: WantedChange) -> str:
    if wanted.fields is None:
        return f"{wanted.record} removed"
    return f"{'a new ' * wanted.new}{wanted.record} with {_describe_fields(wanted.fields)}"


def _describe_change(name: str, old: StoredRecord | None, new: StoredRecord | None) -> str:
    if new is None:
        return f"{name} removed"
    return f"{name if old else f'a new {new.kind}'} with {_describe_fields(_differences(old, new))}"


def _describe_fields(fields: Mapping[str, Any]) -> str:
    def show(value: Any) -> str:
        return f"/{value.pattern}/" if isinstance(value, re.Pattern) else json.dumps(value, ensure_ascii=False)

    return ", ".join(f"{key} {excerpt(show(value), 80)}" for key, value in fields.items())
