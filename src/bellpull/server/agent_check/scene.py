"""The made-up owner's data that every sample request starts from."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from bellpull.server.agent_check.samples import by_owner, by_worker

# When each request is made: a Thursday, at the day's first heartbeat.
NOW = datetime(2027, 1, 14, 8, 0, tzinfo=ZoneInfo("America/New_York"))
_YESTERDAY = NOW - timedelta(days=1)

SCENE = {
    _YESTERDAY.replace(hour=18, minute=10): [
        by_owner(
            "notification_settings",
            timezone="America/New_York",
            quiet_hours={"start": "23:00", "end": "07:00"},
            morning_brief={"enabled": True, "time": "07:30"},
            heartbeat={"enabled": True, "start": "08:00"},
        ),
        by_owner("schedule_reminder", text="Call the dentist", when="tomorrow at 8:30"),  # r1
        by_owner("schedule_reminder", text="Take the bins out", when="every Monday at 19:00"),  # r2
        by_owner("schedule_reminder", text="Renew the passport", when="2 February at 10:00"),  # r3
        by_owner("schedule_job", prompt="Send me the weekend's weather", when="every Friday at 17:00"),  # j4
        by_owner("set_rule", source="newsletter", attention="muted"),  # rule5
        by_owner("remember", text="The spare key is under the blue flowerpot."),  # m1
        by_owner("remember", text="The car is parked on level 3."),  # m2
        by_owner("add_checklist_item", text="Tell me if the weekend has reminders", when="Fridays at 16:00"),  # check1
    ],
    _YESTERDAY.replace(hour=21, minute=15): [
        by_worker("backup", "notify_user", text="The photo backup finished: 412 files."),  # n1
    ],
    _YESTERDAY.replace(hour=22, minute=30): [
        by_worker("ci", "notify_user", text="The shop's deploy failed: a migration timed out.", kind="failed"),  # n2
        by_worker("newsletter", "notify_user", text="Ten gardening tips for January."),  # n3, which is muted
    ],
    # The morning brief, n4, is sent at 07:30.
    NOW.replace(hour=7, minute=45): [
        by_worker("travel", "ask_user", question="Shall I book the train to Boston?", options=["Yes", "No"]),  # d1, n5
    ],
}
