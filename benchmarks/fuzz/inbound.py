"""The inbound formats, through the real routes."""

import re
from base64 import b64encode
from importlib import import_module
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from .gateway import FuzzedGateway
from .mutations import Mutator
from .target import Place, Target, require

_LINK = "https://example.com/a?b=1"
_TEXTS = [
    "Disk **sda** is 91% full: `df -h`, see [the graph](https://example.com/g) <https://example.com|here> <!here>",
    "# Backup failed\n- rsync: _error_ 23\n> password=hunter2\n```diff\n-a\n+b\n```\n| a | b |\n|---|---|\n| 1 | 2 |",
    "Türe offen 🚪 磁盘已满",
    "every 2 hours",
]
_TEXT = {"type": "mrkdwn", "text": _TEXTS[0]}
_BLOCKS = [
    {"type": "header", "text": {"type": "plain_text", "text": "Deploy"}},
    {"type": "section", "text": _TEXT, "fields": [_TEXT], "accessory": {"type": "button", "text": _TEXT, "url": _LINK}},
    {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [{"type": "link", "url": _LINK}]}]},
    {"type": "table", "rows": [[_TEXT, None]]},
]
_SLACK_FILE = {"title": "Build", "title_link": _LINK, "text": _TEXTS[1], "fields": [{"title": "A", "value": True}]}
_ALERT = {
    "status": "firing",
    "labels": {"alertname": "DiskFull", "severity": "critical"},
    "annotations": {"summary": _TEXTS[0], "description": _TEXTS[1], "runbook": _LINK},
    "startsAt": "2027-01-13T10:00:00Z",
    "generatorURL": _LINK,
}
_GROUP = {"status": "firing", "groupKey": '{}:{a="b"}', "truncatedAlerts": 2, "alerts": [_ALERT]}
_NTFY = {"topic": "disks", "message": _TEXTS[0], "title": "NAS", "priority": 4, "tags": ["warning"], "click": _LINK}
_NTFY_HEADERS = {"Title": "=?UTF-8?B?VMO8cg==?=", "Priority": "5", "X-Tags": "a,b", "Message": "A\\nB", "Sid": "7"}
_GOTIFY = {"message": _TEXTS[1], "title": "NAS", "priority": 8}
_FILE = {"filename": "log.txt", "base64": b64encode(_TEXTS[1].encode()).decode()}


class Sample(NamedTuple):
    """`body` is a text, or the fields of JSON or of a form. TOKEN in the path stands for the token."""

    path: list[str]
    body: Any
    form: str = "json"
    query: dict[str, str] = {}  # noqa: RUF012
    headers: dict[str, str] = {}  # noqa: RUF012
    method: str = "POST"


SAMPLES = {
    "ntfy": [
        Sample(["in/ntfy", "disks"], _TEXTS[1], headers=_NTFY_HEADERS),
        Sample(["in/ntfy", "disks", "seq1"], _TEXTS[0], query={"t": "NAS", "p": "low", "auth": "QmVhcmVy"}),
        Sample(["in/ntfy", "disks"], _TEXTS[1], headers={"Filename": "change.diff"}, method="PUT"),
        Sample(["in/ntfy", "disks", "trigger"], "", query={"message": _TEXTS[2], "attach": _LINK}, method="GET"),
        Sample(["in/ntfy"], _NTFY | {"sequence_id": "7"}),
        Sample([""], _NTFY),
        Sample(["disks"], _TEXTS[1], query={"filename": "a.txt"}),
    ],
    "gotify": [
        Sample(["in/gotify/message"], _GOTIFY | {"extras": {"client::notification": {"click": {"url": _LINK}}}}),
        Sample(["in/gotify/message"], _GOTIFY, "form"),
        Sample(["in/gotify/message"], _GOTIFY, "multipart", query={"title": "NAS"}),
    ],
    "slack": [
        Sample(["in/slack/TOKEN"], {"text": _TEXTS[0], "channel": "#ops", "blocks": _BLOCKS}),
        Sample(["in/slack/TOKEN"], {"attachments": [_SLACK_FILE | {"blocks": _BLOCKS[1:2], "fallback": "Built"}]}),
        Sample(["in/slack"], {"payload": {"text": _TEXTS[1], "attachments": [_SLACK_FILE]}}, "form"),
    ],
    "alertmanager": [
        Sample(["in/alertmanager"], _GROUP | {"alerts": [_ALERT, _ALERT | {"status": "resolved"}]}),
        Sample(["in/alertmanager"], _GROUP | {"status": "resolved", "title": "[OK] Disk", "message": _TEXTS[1]}),
    ],
    "apprise": [
        Sample(["in/apprise"], {"version": "1.0", "title": "NAS", "message": _TEXTS[0], "type": "failure"}),
        Sample(["in/apprise"], {"message": _TEXTS[2], "attachments": [_FILE]}),
    ],
    "ping": [
        Sample(["in/ping/TOKEN", "backup"], "", query={"every": "90 minutes"}, method="GET"),
        Sample(["in/ping/TOKEN", "backup", "start"], "", query={"every": "1d"}),
        *(Sample(["in/ping/TOKEN", "backup", signal], _TEXTS[1]) for signal in ("fail", "log", "23")),
    ],
}


class Posted(NamedTuple):
    method: str
    address: str
    headers: dict[str, bytes]
    body: bytes


class Inbound(Target):
    def __init__(self, name: str, place: Place) -> None:
        super().__init__(name, place)
        secrets = import_module("tests.core.masking_cases").SECRETS
        self._texts = _TEXTS * 10 + [text.replace("§", secret) for text, secret in secrets[:40]]
        self._gateway = FuzzedGateway(place.database_url)
        self._token = self._gateway.call("create_token", name="nas", role="sender")["token"]

    def make(self, mutator: Mutator) -> Posted:
        chance = mutator.chance
        sample = chance.choice(SAMPLES[self.name.partition("-")[2]])
        for _ in mutator.rounds():
            if len(sample.path) > 1 and mutator.sometimes(0.2):
                sample = sample._replace(path=[sample.path[0], mutator.text(sample.path[1], _TEXTS), *sample.path[2:]])
            elif (part := chance.choice(("query", "headers", "body"))) != "body" and getattr(sample, part):
                key, value = chance.choice(list(getattr(sample, part).items()))
                sample = sample._replace(**{part: getattr(sample, part) | {key: mutator.text(value, self._texts)}})
            else:
                change = mutator.text if isinstance(sample.body, str) else mutator.value
                sample = sample._replace(body=change(sample.body, self._texts))
        kind, body = _written(sample, mutator)
        if mutator.sometimes(0.05):
            kind, body = (
                (mutator.text(kind, _TEXTS), body) if mutator.sometimes(0.5) else (kind, mutator.text(body, _TEXTS))
            )
        headers = {"Content-Type": kind, "Authorization": "Bearer TOKEN", **sample.headers}
        if mutator.sometimes(0.03):
            headers["Authorization"] = mutator.texts(["Bearer TOKEN", "Basic dXNlcjpwYXNz"])
        path = "/".join([sample.path[0], *(quote(each, "", errors="surrogatepass") for each in sample.path[1:])])
        address = f"/{path}?{urlencode(sample.query, errors='surrogatepass')}"
        return Posted(
            chance.choice(("GET", "HEAD", "PUT", "DELETE")) if mutator.sometimes(0.02) else sample.method,
            address[:60_000],  # The server's limit for all that precedes the body is 64 kB.
            {name: re.sub(rb"[\x00\r\n]", b"", mutator.encoded(value))[:60_000] for name, value in headers.items()},
            mutator.encoded(body),
        )

    def check(self, given: Posted) -> bool:
        headers = {name: value.replace(b"TOKEN", self._token.encode()) for name, value in given.headers.items()}
        address = given.address.replace("TOKEN", self._token)
        status, reply = self._gateway.request(given.method, address, headers, given.body)
        require(status < 500, f"the status is not {status}")
        require(status < 400 or 10 < len(reply) < 4000, "a refusal says why, in short")
        self._gateway.deliver()
        return status == 200

    def close(self) -> None:
        self._gateway.close()


def _written(sample: Sample, mutator: Mutator) -> tuple[str, str]:
    """The content type and the body."""
    if isinstance(sample.body, str):
        return "text/plain", sample.body
    if sample.form == "json" or not isinstance(sample.body, dict):
        return "application/json", mutator.json(sample.body)
    fields = {name: each if isinstance(each, str) else mutator.json(each) for name, each in sample.body.items()}
    if sample.form == "form":
        return "application/x-www-form-urlencoded", urlencode(fields, errors="surrogatepass")
    parts = (
        f'--cut\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{each}\r\n' for name, each in fields.items()
    )
    return "multipart/form-data; boundary=cut", "".join(parts) + "--cut--\r\n"
