"""Alertmanager's webhook, and Grafana's, which adds a title and a message of its own."""

from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import Field
from starlette.responses import Response

from bellpull.core.errors import BellpullError, RateLimited
from bellpull.core.text.display import counted
from bellpull.integrations.webhooks.format import (
    InboundBody,
    InboundFormat,
    InboundNotice,
    InboundRequest,
    Items,
    Priority,
    lines,
    read_fields,
)


class PrometheusAlert(InboundBody):
    status: str = ""
    labels: Mapping[str, str] = {}
    annotations: Mapping[str, str] = {}
    starts_at: str = Field("", alias="startsAt")
    generator_url: str = Field("", alias="generatorURL")

    @property
    def severity(self) -> str:
        return self.labels.get("severity", "").lower()

    def words(self, group_status: str) -> str:
        notes = dict(self.annotations)
        headline = notes.pop("summary", "") or self.labels.get("alertname", "Alert")
        labels = ", ".join(f"{name}={value}" for name, value in sorted(self.labels.items()) if name != "alertname")
        return lines(
            ("Resolved: " if (self.status, group_status) == ("resolved", "firing") else "") + headline,
            notes.pop("description", ""),
            *(f"{name}: {value}" for name, value in sorted(notes.items())),
            labels,
            self.generator_url,
        )


class AlertGroup(InboundBody):
    status: Literal["firing", "resolved"]
    alerts: Items[PrometheusAlert]
    group_key: str = Field("", alias="groupKey")
    truncated: int = Field(0, alias="truncatedAlerts")
    title: str = ""
    message: str = ""


class AlertmanagerFormat(InboundFormat):
    pattern = r"/in/alertmanager/?"

    def translate(self, request: InboundRequest) -> Sequence[InboundNotice]:
        group = read_fields(AlertGroup, request.json())
        # Firing ones lead. The order is fixed, so that two Alertmanagers of a cluster write the same text.
        alerts = sorted(group.alerts, key=lambda alert: (alert.status == "resolved", sorted(alert.labels.items())))
        current = [alert for alert in alerts if alert.status in ("", group.status)]
        names = list(dict.fromkeys(alert.labels.get("alertname", "alert") for alert in current))
        title = f"{group.status.capitalize()}: {', '.join(names[:3])}{', …' if names[3:] else ''}"
        paragraphs = [alert.words(group.status) for alert in alerts]
        if group.truncated:
            paragraphs.append(f"The sender left out {counted(group.truncated, 'alert')}.")
        notice = InboundNotice(
            text=group.message or "\n\n".join(paragraphs),
            title=group.title or title + (f" ({len(current)} alerts)" if len(current) > 1 else ""),
            priority=_priority(group.status, {alert.severity for alert in current}),
            kind=group.status,
            topic=group.group_key,
            event="".join(alert.starts_at for alert in alerts),
        )
        return [notice]

    def refusal(self, error: BellpullError, status: int) -> Response:
        # Alertmanager tries again only after a 5xx.
        return super().refusal(error, 503 if isinstance(error, RateLimited) else status)


def _priority(status: str, severities: set[str]) -> Priority:
    if status == "firing" and "critical" in severities:
        return "urgent"
    return "low" if severities and severities <= {"info", "none"} else "normal"
