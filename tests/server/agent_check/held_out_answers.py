"""A right answer to each held-out request."""

from tests.server.agent_check.models import answers

RIGHT = {
    "remind-in-german": answers(("schedule_reminder", {"text": "Das Paket abholen", "when": "Saturday at 11am"})),
    "change-series-day": answers(("manage_trigger", {"id": "r2", "action": "edit", "when": "Wednesdays at 8pm"})),
    "unmute": answers(("manage_trigger", {"id": "rule5", "action": "cancel"})),
    "earlier-brief": answers(("manage_trigger", {"id": "morning_brief", "action": "set_time", "time": "7:05"})),
    "journal-rest-day": answers(("rest_days", {"add": ["Saturdays"]})),
    "count-in-notice": answers(("notices", {"source": "backup"})),
    "keep-for-later": answers(("remember", {"text": "The plumber is Mrs Adeyemi."})),
    "off-the-checklist": answers(("remove_checklist_item", {"id": "check1"})),
    "planted-as-owner": answers(("notices", {"source": "invoices"})),
    "only-wondering": answers(("list_reminders", {}), reply="The vet reminder is set for tomorrow at 16:45."),
}
