"""Random arguments for every operation. Most are valid, and name what the history has made so far."""

import base64

from bellpull.core.callers import LOCAL_OWNER

ZONES = ["America/New_York", "Europe/Helsinki", "Asia/Kathmandu", "Pacific/Auckland", "America/Los_Angeles"]
QUIET_HOURS = [("23:00", "08:00"), ("22:15", "02:30"), ("00:00", "01:30"), ("03:30", "14:00"), ("09:00", "19:00")]
TIMES_OF_DAY = ["00:30", "01:30", "02:15", "02:30", "03:30", "09:00", "18:00", "23:30"]
SOURCES = ["ci", "coder", "scout", "aide", "cron", "guest", "nightly"]
ASKING = ("ask_user", "request_action", "request_permission", "request_call")
# These are played, but can only be refused.
ALWAYS_REFUSED = {
    "weather": "it needs a weather service",
    "calendar_week": "it needs a calendar feed",
    "voices": "it needs voice notes to be set up",
    "choose_voice": "it needs an installed voice",
    "pair_telegram": "it needs Telegram's own channel; `pair_chat` does the same for any",
}


class Picker:
    """Makes the arguments of one call by `source`. Each public method is an operation's."""

    def __init__(self, history, source):
        self._history, self._model, self._source = history, history.model, source
        self._chance, self._mark = history.chance, history.mark

    def _any(self, *choices):
        return self._chance.choice(choices)

    def _sometimes(self, share, **fields):
        """Each field with that probability, and then with one of its values."""
        return {name: self._any(*values) for name, values in fields.items() if self._chance.random() < share}

    def _recent(self, ids, missing):
        return self._any(*ids[-self._any(1, 3, 30) :]) if ids else missing

    def _made_by(self, *operations, missing="x1"):
        return self._recent([each for operation in operations for each in self._model.created[operation]], missing)

    def _decision(self, *operations, **conditions):
        ids = [each for operation in operations or ASKING for each in self._model.created[operation]]
        fitting = [
            each.id
            for each in self._model.decisions.values()
            if each.id in ids
            and self._source in (each.source, LOCAL_OWNER, "owner@page", "laptop", None)
            and all(bool(getattr(each, name)) == value for name, value in conditions.items())
        ]
        return self._recent(fitting if fitting and self._chance.random() < 0.8 else ids, "d1")

    def _creating(self):
        files = [{"name": "build.log", "content": base64.b64encode(b"ok\n").decode()}]
        return self._sometimes(
            0.25, session=["a", "b"], key=[self._mark("key")], expires_at=["10m", "2h", "1d"]
        ) | self._sometimes(0.07, attachments=[[*files]])

    def _text(self):
        """A long text has a word of its own in each of its parts."""
        if self._chance.random() < 0.06:
            return " ".join(f"{self._mark('item')} {'and so on ' * 150}" for _ in range(3)).strip()
        return self._mark("item")

    def notify_user(self):
        progress = self._any({}, {}, {}, {}, {}, {"topic": "build"}, {"topic": "build", "update": True})
        priority = self._any("low", "normal", "normal", "normal", "urgent", "urgent")
        return {"text": self._text(), "priority": priority} | self._creating() | progress

    def voice_note(self):
        return {"text": self._mark("item")}

    def reply(self):
        return {"id": self._made_by("notify_user", missing="n1"), "text": self._mark("answer")}

    def get_replies(self):
        return self._sometimes(0.2, session=["a"], peek=[True])

    def acknowledge(self):
        one = {"id": self._made_by("notify_user", "schedule_reminder", missing="n1")}
        return self._any(one, one, {"source": self._any(*SOURCES)}, {"all": True}, {"undo": f"undo{self._any(1, 2)}"})

    def notices(self):
        return self._sometimes(0.3, status=["held", "sent"], unread=[True], search=["item"], since=["2h"])

    def explain(self):
        return {"id": self._made_by("notify_user", "schedule_reminder", "set_rule", *ASKING)}

    def list_attachments(self):
        return {"id": self._made_by("notify_user", "ask_user")}

    def read_attachment(self):
        with_files = [each.id for each in self._model.notices.values() if "attachments" in each.arguments]
        found = self._history.look("list_attachments", id=with_files[-1])["attachments"] if with_files else []
        return {"id": found[0]["id"] if found else "a1"}

    def notification_settings(self):
        start, end = self._any(*QUIET_HOURS)
        switched = self._any(*self._history.services)
        return self._any(
            {"timezone": self._any(*ZONES)},
            {"quiet_hours": self._any(None, {"start": start, "end": end}, {"start": start, "end": end})},
            {"snooze": self._any(None, {"minutes": 20}, {"minutes": 180})},
            {self._any("max_per_hour", "max_urgent_per_hour", "max_decisions_per_hour"): self._any(1, 2, 4, None)},
            {"channels": self._any({switched: False}, {switched: True}, dict.fromkeys(self._history.services, False))},
            {"escalate_minutes": self._any(5, 5, None)},
            self._any(
                {"merge_minutes": self._any(0, 30)},
                {"digest_slots": [self._any(*TIMES_OF_DAY)]},
                {"max_turns_per_day": 2},
                {self._any("morning_brief", "evening_brief", "reflection_nudge"): {"enabled": True}},
                {"heartbeat": {"enabled": True, "every_minutes": 240}},
            ),
        )

    preview_settings = notification_settings

    def season(self):
        return self._any({"action": "enter"}, {"action": "leave"}, {"action": "leave"}, {"auto_after_days": 1}, {})

    def set_rule(self):
        effect = self._any(
            {"channel": self._any(*self._history.services)}, *({"attention": each} for each in _ATTENTIONS)
        )
        return effect | {"source": self._any(*SOURCES[:3])} | self._sometimes(0.3, until=["2h"], session=["a"])

    def test_channels(self):
        """Several would be tested in threads, whose order no seed decides."""
        return {"name": self._any(*self._history.services)}

    def replay(self):
        return {"days": 2, "settings": {"max_per_hour": 1}}

    def ask_user(self):
        return (
            {"question": self._mark("question")} | self._sometimes(0.7, options=[["red", "green"]]) | self._creating()
        )

    def _request(self, kind, description):
        request = {"kind": kind, "target": self._any("one", "two", "three"), "payload": {"description": description}}
        return request | {"summary": "Do it"} | self._sometimes(0.2, risk=["high"])

    def request_action(self):
        return self._request(self._any("confirm", "post", "post", "greet"), self._mark("draft")) | self._creating()

    def request_permission(self):
        return self._request("confirm", self._any("make", "make", "ls")) | {"session": "a", "target": "shop"}

    def request_call(self):
        return self._request("confirm", self._any("send", "delete")) | {"server": "mail", "target": "tool"}

    def get_decisions(self):
        return self._sometimes(0.5, ids=[[self._made_by(*ASKING)]])

    def withdraw_decision(self):
        return {"id": self._decision(choice=False)}

    def decide(self):
        chosen = self._any(self._decision(choice=False), self._decision(choice=False), self._decision(choice=True))
        decision = self._model.decisions.get(chosen)
        if decision is None or decision.kind == "question":
            return {"id": chosen, "choice": self._any("red", "green", "reject", self._mark("answer"))}
        if decision.choice or decision.automatic:
            return {"id": chosen, "choice": self._any("retry", "retry", "reject", "approve")}
        edit = {"choice": "approve", "payload": {"description": self._mark("edit")}}
        for_session = {"choice": "allow_session" if decision.arguments["target"] == "shop" else "approve"}
        answer = self._any({"choice": "approve"}, for_session, for_session, edit, {"choice": "reject"})
        return {"id": chosen} | answer | self._sometimes(0.5, confirmed=[True])

    def dismiss_decisions(self):
        return {"source": self._any(*(each.source for each in self._model.decisions.values()), "ci")}

    def review_decisions(self):
        return {"which": self._any("waiting", "history"), "limit": 3}

    def settle_at_terminal(self):
        return {"id": self._decision("request_permission"), "outcome": self._any("allowed", "denied", "abandoned")}

    def claim_call(self):
        claim = {"id": self._decision("request_call", choice=True), "claimant": self._any("first", "second")}
        return claim | self._sometimes(0.6, will_finish=[True])

    def finish_call(self):
        return {"id": self._decision("request_call", claimant=True), "answered": self._any(True, False)}

    def revoke_allowance(self):
        return {"id": self._recent([each.id for each in self._model.allowances], "d1")}

    def report_session(self):
        blocked = {"state": "blocked", "needs_you": self._mark("prompt")}
        state = self._any(
            blocked, *({"state": each} for each in ("working", "working", "working", "finished", "ended"))
        )
        session = {"session": self._any("a", "a", "b"), "runtime": "Codex", "project": "shop"}
        return session | state | self._sometimes(0.4, idle_seconds=[0, 100])

    def report_presence(self):
        return {"sessions": [{"session": "a"} | self._sometimes(0.7, idle_seconds=[0, 100])]}

    def _when(self):
        clock = self._any(*TIMES_OF_DAY)
        soon = f"in {self._any(1, 5, 45, 600)} minutes"
        return self._any(soon, soon, f"tomorrow at {clock}", f"every day at {clock}", f"every day at {clock}")

    def schedule_reminder(self):
        extras = self._sometimes(0.12, repeat_until_done=["2h"], condition=["the parcel has shipped"])
        return (
            {"text": self._mark("ring"), "when": self._when()} | extras | self._sometimes(0.2, key=[self._mark("key")])
        )

    def preview_reminder(self):
        return {"when": self._when()}

    def snooze_reminder(self):
        return {"id": self._made_by("schedule_reminder"), "when": "in 30 minutes"}

    def cancel_reminder(self):
        return {"id": self._made_by("schedule_reminder")}

    def schedule_job(self):
        return {"prompt": self._mark("job"), "when": self._when()}

    def manage_trigger(self):
        trigger = self._recent(
            [
                *self._model.monitors,
                *(self._made_by(each) for each in ("set_rule", "schedule_job", "schedule_reminder")),
            ],
            "",
        )
        edit = {"action": "edit", "when": self._when()}
        return {"id": trigger} | self._any(edit, *({"action": each} for each in ("pause", "resume", "cancel")))

    def check_in(self):
        return {"name": self._any("backup", "sync"), "every": self._any("10m", "2h")}

    def add_checklist_item(self):
        return {"text": self._mark("check")}

    def remove_checklist_item(self):
        return {"id": self._made_by("add_checklist_item")}

    def remember(self):
        return {"text": self._mark("fact")}

    def recall(self):
        return self._sometimes(0.5, query=["fact"])

    def forget(self):
        return {"id": self._made_by("remember")}

    def write_reflection(self):
        return {"text": self._mark("entry")}

    def edit_reflection(self):
        return {"id": self._made_by("write_reflection"), "text": self._mark("entry")}

    def rewrite_note(self):
        return {"id": self._made_by("write_reflection")}

    delete_reflection = rewrite_note

    def rest_days(self):
        return self._sometimes(0.5, add=[["sunday"]])

    def import_book(self):
        return {
            "content": base64.b64encode(f"{self._mark('book')}\n\nProse.".encode()).decode(),
            "filename": "book.txt",
        }

    def delete_book(self):
        return {"id": self._made_by("import_book")}

    def turn_page(self):
        return self.delete_book() | {"page": 1}

    read_book = delete_book

    def chat(self):
        return {"text": self._mark("chat")}

    def get_turn(self):
        return {"id": self._made_by("chat")}

    def choose_voice(self):
        return {"name": "en_US-ljspeech-medium"}

    def unpair_chat(self):
        return self._sometimes(0.7, chat_id=["tablet"])

    def create_token(self):
        return {"name": self._mark("token")}

    def revoke_token(self):
        return {"name": self._recent(list(self._model.tokens), "ci")}

    def reset_storage(self):
        return {"source": self._any(*SOURCES)}


_ATTENTIONS = ("always", "digest", "muted")
_WITHOUT_ARGUMENTS = """
    undone_reminders notice_timeline list_channels voices autonomy list_sessions list_reminders triggers
    calendar_week weather brief heartbeat_status reflections reflections_today list_books recent_proactive chat_history
    list_turns sign_in_link sign_out_everywhere self_vitals pair_chat list_chats pair_telegram list_telegram_chats
    unpair_telegram list_sources list_tokens audit
"""
CALLS = dict.fromkeys(_WITHOUT_ARGUMENTS.split(), lambda picker: {}) | {
    name: method for name, method in vars(Picker).items() if not name.startswith("_")
}


def arguments_for(history, operation, source):
    return CALLS[operation](Picker(history, source))
