"""The owner's time zone, language, date order and location."""

import warnings
from functools import cache
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from tzlocal import get_localzone_name

from bellpull.core.db.database import Tx
from bellpull.core.db.stored_state import StoredState

DateOrder = Literal["mdy", "dmy"]
LanguageCode = Literal["en", "zh", "de", "es", "fr"]


class ZoneChoice(StoredState):
    stored_as = "zone"

    # None until the owner confirms one.
    name: str | None = None
    date_order: DateOrder | None = None
    language: LanguageCode | None = None
    # A place's name, or `latitude, longitude`.
    location: str | None = None


@cache
def machine_zone() -> ZoneInfo:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ZoneInfo(get_localzone_name() or "UTC")
    except (ZoneInfoNotFoundError, ValueError):
        return ZoneInfo("UTC")


def owner_zone(tx: Tx) -> ZoneInfo:
    name = ZoneChoice.load(tx).name
    return ZoneInfo(name) if name else machine_zone()


def zone_caveat(tx: Tx, *, for_owner: bool = False) -> str:
    """A sentence for receipts, until the owner has confirmed a time zone."""
    if ZoneChoice.load(tx).name:
        return ""
    who = "you have" if for_owner else "the owner has"
    return f"Times are in this machine's zone, {machine_zone().key}, which {who} not confirmed."
