"""A gateway and the stand-in together: each act of a user's is followed by all that the gateway does about it."""

import json

MEMBER, STRANGER, GROUP = 5_550_001, 6_660_001, -100_777


class Chat:
    def __init__(self, world, telegram):
        self.world = world
        self.telegram = telegram

    def link(self, **arguments):
        return self.world.call("owner", "pair_telegram", **arguments)["url"]

    def pair(self, **who):
        self.telegram.press_start(self.link(), **who)
        self.world.poll()

    def say(self, text, *, to=None, **fields):
        """Returns the text of whatever new messages that brought."""
        before = len(self.telegram.posts)
        self.telegram.reply(to, text, **fields) if to else self.telegram.say(text, **fields)
        self.world.poll()
        return "\n".join(post.text for post in self.telegram.posts[before:])

    def tap(self, post, label=None, **fields):
        """Returns the toast. Every tap must be answered."""
        tap = self.telegram.tap(post, label, **fields)
        self.world.poll()
        assert tap.answer is not None
        return tap.answer

    @property
    def last(self):
        return self.telegram.posts[-1]

    def request(self, description="Delete the old backups", **arguments):
        payload = {"description": description}
        self.world.call(
            "worker", "request_action", kind="confirm", target="disk", payload=payload, summary="Tidy", **arguments
        )
        return self.last

    def ask(self, *options):
        self.world.call("worker", "ask_user", question="Which colour?", options=list(options))
        return self.last

    def decision(self, identifier="d1"):
        found = self.world.decision({"id": identifier})
        return found["state"], found["choice"], found["note"]

    def is_open(self, identifier="d1"):
        return self.decision(identifier)[0] == "open"

    def refusals(self):
        """Each one's source and reason, oldest first."""
        entries = self.world.call("owner", "audit", limit=200)["entries"]
        return [
            (entry["source"], json.loads(entry["arguments"])["reason"])
            for entry in reversed(entries)
            if entry["operation"].startswith("telegram_") and entry["outcome"] == "forbidden"
        ]

    def bot(self):
        return self.world.call("owner", "list_telegram_chats")["bots"][0]

    def reminders(self):
        found = self.world.call("owner", "list_reminders")["reminders"]
        return [(each["text"], each["next"][0][5:16]) for each in found]
