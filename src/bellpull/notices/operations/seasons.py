"""The operation that shows, starts and ends a season."""

from collections.abc import Sequence

from bellpull.core.callers import Role
from bellpull.core.errors import Forbidden
from bellpull.core.operations import Call, operation
from bellpull.core.zone import owner_zone
from bellpull.notices.pacing import Season
from bellpull.notices.schemas import SeasonArguments, SeasonView
from bellpull.notices.seasons import SEASON, SeasonFollower, enter_season, leave_season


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
        since_before = (Season.load(tx).change(tx, **changes) if changes else Season.load(tx)).since
        if action == "enter" and not since_before:
            enter_season(tx, now, self._followers, automatic=False)
        elif action == "leave" and since_before:
            leave_season(tx, since_before, now, self._followers)
        elif since_before and changes:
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
