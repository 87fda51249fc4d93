"""The vitals in Prometheus's format. Labels come from the code and the configuration, never from a caller."""

from collections.abc import Iterator, Mapping
from typing import Any

from prometheus_client import ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import choose_encoder
from prometheus_client.registry import CollectorRegistry
from starlette.responses import Response

# Checks whose figures become one metric with a label: its type, name, help and label name.
_LABELLED = {
    "loops": (GaugeMetricFamily, "loop_step_age_seconds", "Time since the loop last completed a step.", "loop"),
    "channels": (GaugeMetricFamily, "channel_failing", "1 while the channel is failing.", "channel"),
    "failures": (CounterMetricFamily, "failures", "Failures that were caught and gone on from.", "part"),
}


class _VitalsCollector:
    def __init__(self, vitals: Mapping[str, Any]) -> None:
        self._vitals = vitals

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("bellpull_ok", "1 while nothing is wrong.", self._vitals["ok"])
        checks = self._vitals["checks"]
        passing = {name: check["ok"] for name, check in checks.items()}
        yield _family(GaugeMetricFamily, "check_ok", "1 while the check finds nothing wrong.", "check", passing)
        for name, check in checks.items():
            if name in _LABELLED:
                yield _family(*_LABELLED[name], check["figures"])
                continue
            for figure, value in check["figures"].items():
                kind = CounterMetricFamily if figure == "accepted" else GaugeMetricFamily
                yield kind(f"bellpull_{name}_{figure}", f"`{figure}` of the {name} check.", value)


def _family(kind: Any, name: str, meaning: str, label: str, values: Mapping[str, float]) -> Any:
    family = kind(f"bellpull_{name}", meaning, labels=[label])
    for each, value in values.items():
        family.add_metric([each], value)
    return family


def exposition(vitals: Mapping[str, Any], accept: str) -> Response:
    registry = CollectorRegistry()
    registry.register(_VitalsCollector(vitals))
    ProcessCollector(registry=registry)
    encode, media_type = choose_encoder(accept)
    return Response(encode(registry), media_type=media_type)
