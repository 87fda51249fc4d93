"""Seasons: long, chosen rests, begun by hand or after a silence."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated, Literal

from pydantic import Field

from bellpull.base.errors import Forbidden
from bellpull.core.callers import BELLPULL, Role
from bellpull.core.database import Database, Tx
from bellpull.core.fields import DAYS, Changes, Result, Text
from bellpull.core.jumps import RECHECK, has_passed, note_time, recent_jump
from bellpull.core.loops import Loop
from bellpull.core.operations import Call, operation
from bellpull.core.zone import owner_zone
from bellpull.notices import ledger, rests
from bellpull.notices.model import Draft, NoticeClass
from bellpull.notices.pacing import Season

SEASON = "season"
Days = Annotated[int, Field(ge=1, le=365), DAYS]
_UNCHOSEN = (
    "A season had begun by itself, though you never asked for that. It is over, so your agents' notices reach you "
    "again. `bellpull notices --status suppressed` lists what it kept from you."
)


def note_presence(call: Call) -> None:
    """Any call by the owner, or by the agent in the owner's turn, shows that the owner is about."""
    note_time(call.tx, call.now)  # With no server running, calls are all that follows the clock.
    if call.caller.role.covers(Role.ASSISTANT):
        season = Season.load(call.tx)
        # A burst of calls is noted once, which saves a write in each.
        if season.owner_seen_at is None or abs(call.now - season.owner_seen_at) >= timedelta(seconds=1):
            season.change(call.tx, owner_seen_at=call.now)


class SeasonFollower:
    """Hears of each turn of the season, in its transaction, once the `Season` has changed."""

    def began(self, tx: Tx, now: datetime) -> None: ...

    def changed(self, tx: Tx, now: datetime) -> None:
        """Its settings were changed while it lasts."""

    def ended(self, tx: Tx, since: datetime, now: datetime) -> None: ...


def _enter(tx: Tx, now: datetime, followers: Sequence[SeasonFollower], *, automatic: bool) -> None:
    Season.load(tx).change(tx, since=now, automatic=automatic)
    rests.begin(tx, "season", now)
    ledger.reroute_all(tx, now)
    for follower in followers:
        follower.began(tx, now)


def _leave(tx: Tx, since: datetime, now: datetime, followers: Sequence[SeasonFollower]) -> None:
    Season.load(tx).change(tx, since=None, automatic=False)
    rests.end(tx, "season", now)
    for follower in followers:
        follower.ended(tx, since, now)
    ledger.withdraw(tx, SEASON, now)
    ledger.reroute_all(tx, now)


class SeasonWatch(Loop):
    """Begins a season when the owner has been silent for long enough."""

    name = "season"
    follows = SEASON

    def __init__(self, database: Database, followers: Sequence[SeasonFollower]) -> None:
        self._followers = followers
        self._database = database

    def step(self, now: datetime) -> datetime | None:
        with self._database.read() as tx:
            season, jump = Season.load(tx), recent_jump(tx, now)
        if _is_unchosen(season):
            self._end_unchosen(now)
            return now
        due = season.starts_at
        if due is None or due > now:
            return due
        if not has_passed(due, now, jump):
            return now + RECHECK
        with self._database.write() as tx:
            season = Season.load(tx)
            if season.starts_at != due:
                return season.starts_at
            _enter(tx, now, self._followers, automatic=True)
            if season.entry_note:
                note = Draft(
                    source=BELLPULL,
                    notice_class=NoticeClass.NORMAL,
                    kind=SEASON,
                    subject=SEASON,
                    text=season.entry_note,
                    passes_season=True,
                )
                ledger.accept(tx, note, now)
        return None

    def _end_unchosen(self, now: datetime) -> None:
        with self._database.write() as tx:
            season = Season.load(tx)
            if season.since and _is_unchosen(season):
                _leave(tx, season.since, now, self._followers)
                ledger.accept(tx, Draft(source=BELLPULL, notice_class=NoticeClass.NORMAL, text=_UNCHOSEN), now)


def _is_unchosen(season: Season) -> bool:
    """Release 0.1.0 began seasons after a default silence. It stored `auto_after_days` only if that was given."""
    return season.since is not None and season.automatic and "auto_after_days" not in season.model_fields_set


class SeasonArguments(Changes):
    action: Literal["enter", "leave"] | None = None
    """Only the owner may leave."""
    meaning: Text | None = None
    """What the rest is for, in the owner's words; `null` clears it."""
    entry_note: Text | None = None
    """The one message sent when a season begins by itself; `null` sends none."""
    auto_after_days: Days | None = None
    """Begin by itself after this many days without a call from the owner or an assistant; at first `null`: never."""
    keeper_days: Days = 7
    """The days between an agent's keeper turns during a season."""


class SeasonView(Result):
    active: bool
    since: datetime | None
    automatic: bool
    """Whether it began by itself."""
    starts_at: datetime | None
    """When one will begin unless the owner is heard from. `null` until `auto_after_days` has been set."""
    meaning: str | None
    entry_note: str | None
    auto_after_days: int | None
    keeper_days: int

    def outcome_lines(self, args: SeasonArguments) -> list[str]:
        named = ", ".join(sorted(args.model_fields_set - {"action"}))
        state = "In a season: agents' notices are recorded but not sent." if self.active else "Not in a season."
        return [*([state] if args.action else []), *([f"Season settings changed: {named}."] if named else [])]


class SeasonOperations:
    def __init__(self, followers: Sequence[SeasonFollower]) -> None:
        self._followers = followers

    @operation(Role.ASSISTANT)
    def season(self, call: Call, args: SeasonArguments) -> SeasonView:
        """Show, enter or leave a season: a long rest in which agents' notices are recorded but never sent.

        Reminders and alarms still arrive. Only the fields that you give are changed. For a break of up to a day,
        use the snooze in notification_settings instead.
        """
        tx, now, changes = call.tx, call.now, args.given()
        action = changes.pop("action", None)
        if action == "leave" and not call.caller.is_owner:
            raise Forbidden("Only the owner can end a season.", "The owner runs `bellpull season leave`.")
        resting = (Season.load(tx).change(tx, **changes) if changes else Season.load(tx)).since
        if action == "enter" and not resting:
            _enter(tx, now, self._followers, automatic=False)
        elif action == "leave" and resting:
            _leave(tx, resting, now, self._followers)
        elif resting and changes:
            for follower in self._followers:
                follower.changed(tx, now)
        tx.hint(SEASON)
        season, zone = Season.load(tx), owner_zone(tx)
        return SeasonView(
            active=season.since is not None,
            since=season.since and season.since.astimezone(zone),
            starts_at=season.starts_at and season.starts_at.astimezone(zone),
            **season.model_dump(include={"automatic", "meaning", "entry_note", "auto_after_days", "keeper_days"}),
        )
