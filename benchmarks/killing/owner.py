"""The owner, who taps every card and answers every notice that asks for it, on ntfy and on Telegram."""

import base64
import hashlib
import json
import random
import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import httpx2

from killing.record import LABEL, NTFY, TELEGRAM, WEBHOOK, Arrival, Record, Tap, Typed

USED_BEFORE = "This is a repeat: the same call"
_CARD = re.compile(r"\b(d\d+):")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Owner:
    def __init__(self, record: Record) -> None:
        self._record = record

    def hear_webhook(self, request: Any) -> None:
        body = request.json
        files = {
            LABEL.findall(each["name"])[0]: digest(base64.b64decode(each["content"]))
            for each in body.get("attachments", ())
        }
        self._record.arrive(Arrival(WEBHOOK, body["text"], body["id"], files=files))

    def watch_ntfy(self, client: httpx2.Client, topic: str, stream: httpx2.Response) -> None:
        """Read the topic until the server ends. A repeat replaces its first copy there, so it is not answered again."""
        answered = set()
        for event in map(json.loads, stream.iter_lines()):
            title, text, message = event.get("title", ""), event.get("message", ""), event.get("sequence_id")
            if event["event"] != "message" or not title or title.startswith("Closed: "):
                continue
            if file := event.get("attachment"):
                content = _download(client, file["url"])
                self._record.arrive(Arrival(NTFY, title, files={LABEL.findall(file["name"])[0]: digest(content)}))
                continue
            actions = event.get("actions", [])
            arrival = Arrival(NTFY, text, message, _card_of(each["body"] for each in actions))
            self._record.arrive(arrival)
            if message not in answered:
                answered.add(message)
                buttons = {each["label"]: partial(client.post, each["url"], content=each["body"]) for each in actions}
                code = text.rpartition(" ")[2]
                self._answer(arrival, buttons, partial(_type_on_ntfy, client, topic, code))

    def hear_telegram(self, telegram: Any, serve: Callable[[Any], Any], request: Any) -> Any:
        """Wraps the stand-in's `serve`. Every copy is a message of its own there, and each is answered."""
        response, method = serve(request), request.path.rpartition("/")[2]
        if method.startswith("send") and response.status == 200:
            post = next(each for each in reversed(telegram.posts) if each.id == response.body["result"]["message_id"])
            if method == "sendDocument":
                file = next(each for each in reversed(telegram.files) if each["caption"] == post.text)
                files = {LABEL.findall(post.text)[0]: digest(file["document"])}
                self._record.arrive(Arrival(TELEGRAM, post.text, files=files))
            else:
                self._record.arrive(arrival := Arrival(TELEGRAM, post.text, card=_card_of(dict(post.buttons).values())))
                buttons = {label: partial(telegram.tap, post, label) for label in post.labels}
                self._answer(arrival, buttons, partial(telegram.reply, post))
        return response

    def _answer(self, arrival: Arrival, buttons: Any, reply: Callable[[str], object]) -> None:
        record = self._record
        if card := arrival.card:
            if card not in record.taps:
                record.taps[card] = Tap(arrival.text, _choose(arrival.text, list(buttons)))
                if "payment-" not in arrival.text:  # A gate does not say when it has seen the tap.
                    record.begin(f"a tap on {arrival.channel}", card)
            buttons[record.taps[card].label]()
        for topic in (name for name in arrival.names if name.startswith("topic")):
            typed = Typed(arrival.channel, topic, f"Go on with {random.getrandbits(40)}")
            record.typed.append(typed)
            record.begin(f"a reply on {arrival.channel}", f"reply to {topic}")
            reply(typed.text)


def _card_of(button_data: Any) -> str | None:
    return next((found[1] for data in button_data if (found := _CARD.search(data))), None)


def _choose(text: str, labels: list[str]) -> str:
    """A call that may have run already is refused, so that any second run is one too many."""
    if "Approve" in labels:
        return "Reject" if USED_BEFORE in text or random.random() < 0.15 else "Approve"
    return random.choice([label for label in labels if label.startswith("Plan")])


def _download(client: httpx2.Client, url: str) -> bytes:
    """ntfy announces a file a moment before it serves it."""
    for _ in range(500):
        with suppress(httpx2.HTTPError):
            return client.get(url).raise_for_status().content
        time.sleep(0.02)
    raise SystemExit(f"ntfy does not serve {url}.")


def _type_on_ntfy(client: httpx2.Client, topic: str, code: str, text: str) -> None:
    client.post(f"/{topic}", content=f"{code} {text}").raise_for_status()
