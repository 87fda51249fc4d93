"""The tools that a model is shown at the start of a chat with the owner, each with the arguments that it usually takes.

An argument with a `?` is optional. It gets the rest through `more_tools`.
Every word here is paid for in every request of every chat turn.
"""

USUAL_TOOLS = {
    "schedule_reminder": ("text", "when"),
    "list_reminders": (),
    "cancel_reminder": ("id",),
    "snooze_reminder": ("id", "when"),
    "schedule_job": ("prompt", "when"),
    "triggers": (),
    "manage_trigger": ("id", "action", "when?", "text?", "time?"),
    "notification_settings": ("snooze?", "quiet_hours?", "morning_brief?", "evening_brief?"),
    "set_rule": ("source", "attention", "until?"),
    "notices": ("source?", "search?", "since?"),
    "explain": ("id",),
    "remember": ("text",),
    "recall": ("query?",),
    "forget": ("id",),
    "calendar_week": ("start?",),
    "weather": (),
}
