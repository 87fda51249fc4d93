"""The loop that starts a season when the owner has been inactive for `auto_after_days`."""

from collections.abc import Sequence
from datetime import datetime

from bellpull.core.callers import BELLPULL
from bellpull.core.clock_jumps import RECHECK, has_passed, recent_jump
from bellpull.core.db.database import Database
from bellpull.core.loops import Loop
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft
from bellpull.notices.pacing import Season
from bellpull.notices.seasons import SEASON, SeasonFollower, enter_season, leave_season

_UNCHOSEN = (
    "A season had begun by itself, though you never asked for that. It is over, so your agents' notices reach you "
    "again. `bellpull notices --status suppressed` lists what it kept from you."
)


class SeasonWatch(Loop):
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
            enter_season(tx, now, self._followers, automatic=True)
            if season.entry_note:
                note = NoticeDraft(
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
                leave_season(tx, season.since, now, self._followers)
                ledger.accept(tx, NoticeDraft(source=BELLPULL, notice_class=NoticeClass.NORMAL, text=_UNCHOSEN), now)


def _is_unchosen(season: Season) -> bool:
    """Release 0.1.0 began seasons after a default silence. It stored `auto_after_days` only if that was given."""
    return season.since is not None and season.automatic and "auto_after_days" not in season.model_fields_set
