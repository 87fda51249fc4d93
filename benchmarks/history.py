"""An SQLite installation with a long past, written by bulk SQL.

Whatever the size, the newest 1,000 notices, which are unread, and the 1,000 soonest triggers are the same. So two
sizes differ in their history, and not in the work at hand.
"""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bellpull.core.db.database import Database
from bellpull.core.db.migrations import migrate
from bellpull.core.zone import ZoneChoice
from bellpull.notices.models import NoticeClass
from bellpull.scheduling.triggers.builtin import SEQS
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.when import parse

RECENT = 1_000
FIRST_TRIGGER = max(0, *SEQS.values()) + 1
_DAY = 86_400_000_000
# Numbers 1 to :count, each with its distance `back` from the newest, and a time: the recent ones fill eight days,
# and the others the rest of the year for which records are kept.
_ROWS = f"""WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < :count),
rows AS (SELECT n, :count - n AS back, :now - {_DAY // 12} - min(:count - n, :recent) * (8 * {_DAY} / :recent)
    - max(0, :count - n - :recent) * (340 * {_DAY} / :count) AS at FROM numbers)"""

# Each with the number of notices for which there is one such row.
_PAST = [
    (
        1,
        """INSERT INTO notices (seq, created_at, source, asked_class, notice_class, kind, text, fingerprint, session,
            shape, passes_season, gathered, status, reason, message_id, channel, sent_at, acknowledged_by)
        SELECT n, at, 'agent' || (back % 7), :normal, :normal,
            CASE WHEN back % 20 = 3 THEN 'failed' WHEN back % 2 THEN 'done' ELSE 'info' END,
            'The nightly build number ' || back || ' has finished, and its report is ready to be read.',
            lower(hex(randomblob(16))), 'run' || (back / 40), 'line', 0, 0,
            iif(back % 10, 'sent', 'suppressed'), iif(back % 10, NULL, 'muted'),
            iif(back % 10, printf('msg_%08x', n), NULL), iif(back % 10, 'webhook', NULL), iif(back % 10, at, NULL),
            iif(back < :recent, NULL, 0)
        FROM rows""",
    ),
    (1, "INSERT INTO events (notice_seq, at, status) SELECT n, at, iif(back % 10, 'queued', 'suppressed') FROM rows"),
    (
        1,
        """INSERT INTO messages (id, notice_class, text, channel, parts_sent, uncertain, preview, tried_at, closed_at)
        SELECT printf('msg_%08x', n), :normal, 'The nightly build has finished.', 'webhook', 1, 0, 0, at, at
        FROM rows WHERE back % 10""",
    ),
    (
        1,
        """INSERT INTO audit (at, source, role, surface, operation, outcome, created_id)
        SELECT at, 'agent' || (back % 7), 'worker', 'http', 'notify_user', 'ok', 'n' || n FROM rows""",
    ),
    # Checks that code settled without the agent.
    (
        10,
        """INSERT INTO turns (state, role, purpose, source, text, details, passes_quiet, attempt, starts, created_at,
            due_at, ended_at)
        SELECT 'done', 'routine', 'heartbeat', 'heartbeat', '', '{}', 0, 1, 1, at, at, at FROM rows""",
    ),
    (
        10,
        """INSERT INTO decisions (state, role, risk, kind, source, summary, marker, choice, options, payload, context,
            remarks, ages, automatic, carded, failures, created_at, expires_at, decided_at, ended_at)
        SELECT 'answered', 'worker', 'low', 'question', 'agent' || (back % 7), 'Deploy?', n, 'yes', '[]', '{}', '{}',
            '[]', 1, 0, 1, 0, at, at + 1, at, at FROM rows""",
    ),
]
# One in four has rung, and one in ten is a series.
_TRIGGERS = f"""INSERT INTO triggers (seq, kind, version, state, source, by_agent, created_at, text, schedule,
        recurring, next_at, due_at, last_due, ended_at)
    SELECT n + {FIRST_TRIGGER - 1}, 'reminder', 1, iif(rung, 'done', 'active'), 'owner', 0, at, 'Item ' || n, schedule,
        recurring, iif(rung, NULL, next), iif(rung, NULL, next), iif(rung, at, NULL), iif(rung, at, NULL)
    FROM (SELECT *, n % 4 = 0 AS rung FROM rows) CROSS JOIN ahead
    ON day = iif(n <= :recent, 1 + n % 9, 10 + n % 339) AND recurring = (n % 10 = 1)"""
_STORIES = [
    """INSERT INTO transitions (decision_seq, at, state, sentence)
    SELECT seq, ended_at, state, 'Answered by owner.' FROM decisions""",
    """INSERT INTO revisions (trigger_seq, version, at, state, sentence)
    SELECT seq, 1, created_at, 'active', 'Set by owner.' FROM triggers""",
    """INSERT INTO occurrences (trigger_seq, due_at, version, recorded_at)
    SELECT seq, last_due, 1, last_due FROM triggers WHERE last_due""",
]


def build(path: Path, now: datetime, notices: int, triggers: int) -> None:
    with closing(Database(f"sqlite:///{path}", durable=False)) as database:
        migrate(database)
        with database.write() as tx:
            ZoneChoice.load(tx).change(tx, name="UTC")
            Scheduler(database).follow_zone(tx, now)
    given = {"now": _instant(now), "normal": NoticeClass.NORMAL.value}
    with closing(sqlite3.connect(path)) as raw, raw:
        raw.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-200000")
        # An index is far quicker made afterwards.
        indexes = raw.execute("SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql NOT NULL").fetchall()
        for name, _ in indexes:
            raw.execute(f"DROP INDEX {name}")
        for share, statement in _PAST:
            raw.execute(f"{_ROWS} {statement}", given | {"count": notices // share, "recent": RECENT // share})
        raw.execute("CREATE TEMP TABLE ahead (day, recurring, schedule, next, PRIMARY KEY (day, recurring))")
        raw.executemany("INSERT INTO ahead VALUES (?, ?, ?, ?)", _schedules(now.astimezone(UTC)))
        raw.execute(f"{_ROWS} {_TRIGGERS}", given | {"count": triggers, "recent": RECENT})
        for statement in [*_STORIES, *(sql for _, sql in indexes)]:
            raw.execute(statement)
    with closing(sqlite3.connect(path)) as raw:
        raw.execute("PRAGMA journal_mode=WAL")


def _schedules(now: datetime) -> list[tuple[int, bool, str, int]]:
    rows = []
    for days in range(1, 350):
        day = (now + timedelta(days=days)).date()
        for schedule in (parse(f"{day}T23:30", now), parse(f"every day at 23:30 starting {day}", now)):
            rows.append((days, schedule.recurring, schedule.dumps(), _instant(schedule.upcoming(now, 1)[0])))
    return rows


def _instant(moment: datetime) -> int:
    return int(moment.timestamp()) * 1_000_000
