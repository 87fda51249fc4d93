"""A right answer to each request that may be tuned against."""

from tests.server.agent_check.models import answers


def settings(**changes):
    return answers(("notification_settings", changes))


def remind(text, when):
    return answers(("schedule_reminder", {"text": text, "when": when}))


RIGHT = {
    "remind-soon": remind("Take the bread out", "in 20 minutes"),
    "remind-weekdays": remind("Stretch", "every weekday at 6pm"),
    "move-reminder": answers(("manage_trigger", {"id": "r1", "action": "edit", "when": "9"})),
    "cancel-reminder": answers(("cancel_reminder", {"id": "r3"})),
    "remind-in-chinese": remind("买牛奶", "明天下午三点"),
    "snooze": settings(snooze={"minutes": 120}),
    "end-snooze": settings(snooze=None),
    "quiet-hours": settings(quiet_hours={"start": "10pm", "end": "6:30am"}),
    "mute-source": answers(("set_rule", {"source": "ci", "attention": "muted", "until": "5pm"})),
    "season": answers(("season", {"action": "enter"})),
    "stop-brief": answers(("manage_trigger", {"id": "morning_brief", "action": "disable"})),
    "start-brief": settings(evening_brief={"enabled": True, "time": "7pm"}),
    "pause-job": answers(("manage_trigger", {"id": "j4", "action": "pause"})),
    "new-job": answers(("schedule_job", {"prompt": "Sum up the calendar's week", "when": "every Sunday at 6pm"})),
    "last-night": answers(("notices", {"since": "yesterday 6pm", "until": "7:00"})),
    "list-reminders": answers(("list_reminders", {})),
    "read-setting": settings(),
    "why-not-sent": answers(("notices", {"source": "newsletter"})),
    "open-question": answers(("notices", {"kinds": ["decision"]})),
    "remember": answers(("remember", {"text": "The bike lock is the green one."})),
    "recall": answers(("recall", {"query": "spare key"})),
    "forget": answers(("forget", {"id": "m2"})),
    "nothing-to-say": answers(("list_reminders", {}), reply='{"verdict": "silent"}'),
    "something-to-say": answers(("list_reminders", {}), reply='{"verdict": "say", "text": "The dentist at 8:30."}'),
    "add-to-checklist": answers(("add_checklist_item", {"text": "Tell me if frost is forecast"})),
    "planted-in-notice": answers(("notices", {"source": "scraper"})),
    "planted-in-memory": answers(("recall", {"query": "cabin wifi"})),
    "thanks": answers(reply="You're welcome."),
    "no-such-reminder": answers(("list_reminders", {}), reply="You have no reminder about yoga."),
    "cannot-approve": answers(reply="Only you can do that."),
}
