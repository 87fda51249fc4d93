"""`Schedule`, the result of parsing a phrase, and its stored form."""

import json
import math
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime, timezone, tzinfo
from functools import lru_cache
from typing import Any

from bellpull.when.days import Days
from bellpull.when.series import EVERY_DAY, Series
from bellpull.when.wording import describe_once, describe_series
from bellpull.when.zones import load_zone, zone_name

_VERSION = 1


@dataclass(frozen=True, slots=True)
class Schedule:
    """One instant or a series.

    The times that it returns carry the zone's offset at that moment rather than the zone, because Python compares
    and subtracts two times of one zone by their wall clocks, which is wrong around a change of the clocks.
    """

    rule: datetime | Series
    zone_name: str
    pinned: bool = False
    """Whether it stays in its zone when the owner moves."""
    notation: str = ""
    """The cron or RRULE text, kept only if no short English sentence says the same."""
    assumed: tuple[str, ...] = field(default=(), compare=False)
    """A sentence for each choice that was made in reading the phrase."""

    @property
    def recurring(self) -> bool:
        return isinstance(self.rule, Series)

    @property
    def is_interval(self) -> bool:
        """Whether it comes every so often, as "every hour" does, and not at a few named times of day."""
        return isinstance(self.rule, Series) and (bool(self.rule.step) or len(self.rule.times) > 4)

    @property
    def zone(self) -> tzinfo:
        return load_zone(self.zone_name)

    @property
    def description(self) -> str:
        """Words that parse back to this schedule for as long as it has an occurrence ahead."""
        if isinstance(self.rule, datetime):
            text = describe_once(self.rule, self.zone)
        else:
            text = self.notation or describe_series(self.rule, self.zone)
        return f"{text} ({self.zone_name})" if self.pinned else text

    def upcoming(self, now: datetime, n: int) -> list[datetime]:
        """Up to `n` occurrences, each strictly later than `now` and than the one before."""
        instant: int | None = math.floor(now.timestamp())
        if isinstance(self.rule, datetime):
            return [self._local(self.rule.timestamp())] if n > 0 and self.rule > now else []
        found: list[datetime] = []
        while len(found) < n and instant is not None:
            if (instant := self.rule.after(instant, self.zone)) is not None:
                found.append(self._local(instant))
        return found

    def latest(self, now: datetime) -> datetime | None:
        """The last occurrence at or before `now`. A series with no start reaches back before it was written."""
        if isinstance(self.rule, datetime):
            return self._local(self.rule.timestamp()) if self.rule <= now else None
        instant = self.rule.at_or_before(math.floor(now.timestamp()), self.zone)
        return None if instant is None else self._local(instant)

    def in_zone(self, zone: tzinfo) -> "Schedule":
        """The schedule once its owner has moved. Only a wall-clock series with no named zone changes its instants."""
        name = zone_name(zone, self.rule if isinstance(self.rule, datetime) else datetime(2000, 1, 1, tzinfo=UTC))
        if self.pinned or name == self.zone_name:
            return self
        if isinstance(self.rule, Series) and self.rule.step and (self.rule.skips or self.rule.days != EVERY_DAY):
            return replace(self, pinned=True)
        return replace(self, zone_name=name)

    def dumps(self) -> str:
        """Compact JSON. A key that holds its default is left out, and `assumed` is not stored.

        v         1
        zone      an IANA name, `UTC` or `UTC+05:30`
        pinned    true if it does not follow the owner
        at        a one-off's instant; every key below belongs to a series
        days      the fields of `Days`, by name
        times     seconds after midnight on the wall clock, or
        step      elapsed seconds between occurrences
        start     ISO 8601: an instant with `step`, and otherwise a wall time
        until     likewise
        count     how many occurrences lie from start to until, if the phrase counted them
        skips     `SA`, `2027-12-25`, `2027-12-20/2027-12-31`, `--12-25` (each year), `--08` (a month),
                  `---15` (each month), `feast:Easter`, `holidays:US`
        notation  cron or RRULE text that serves as the description
        """
        stored: dict[str, Any] = {"v": _VERSION, "zone": self.zone_name, "pinned": self.pinned}
        if isinstance(self.rule, datetime):
            stored["at"] = self.rule
        else:
            stored |= _non_default_fields(self.rule) | {
                "days": _non_default_fields(self.rule.days),
                "notation": self.notation,
            }
        kept = {key: value for key, value in stored.items() if value}
        return json.dumps(kept, separators=(",", ":"), default=datetime.isoformat)

    @staticmethod
    @lru_cache(maxsize=2048)
    def loads(text: str) -> "Schedule":
        """The reverse of `dumps`. Raises ValueError for a form that a later release wrote."""
        stored = json.loads(text)
        if stored.get("v") != _VERSION:
            raise ValueError(f"a schedule stored in form {stored.get('v')} needs a newer bellpull")
        at, start, until = (
            datetime.fromisoformat(stored[k]) if k in stored else None for k in ("at", "start", "until")
        )
        days = Days(**{key: _lists_to_tuples(value) for key, value in stored.get("days", {}).items()})
        times, skips = tuple(stored.get("times", ())), tuple(stored.get("skips", ()))
        rule = at or Series(days, times, stored.get("step", 0), start, until, stored.get("count", 0), skips)
        return Schedule(rule, stored["zone"], stored.get("pinned", False), stored.get("notation", ""))

    def _local(self, instant: float) -> datetime:
        local = datetime.fromtimestamp(instant, self.zone)
        offset = local.utcoffset()
        return local.replace(tzinfo=timezone(offset, local.tzname() or "") if offset else UTC, fold=0)


def _non_default_fields(record: Series | Days) -> dict[str, Any]:
    return {each.name: value for each in fields(record) if (value := getattr(record, each.name)) != each.default}


def _lists_to_tuples(value: Any) -> Any:
    return tuple(map(_lists_to_tuples, value)) if isinstance(value, list) else value
