"""`bellpull agent check`."""

import json
import logging
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from statistics import median
from typing import Any

import click
from click import argument, option

from bellpull.cli.options import JsonGroup
from bellpull.cli.output import REFUSED, UNAVAILABLE, remark, show, table
from bellpull.core.errors import Unavailable
from bellpull.core.home import Home
from bellpull.core.text.display import excerpt

INTERRUPTED = 130
MOST_CALLS_SHOWN = 4
# A request usually takes two or three rounds, each with the whole prompt.
TOKENS_PER_REQUEST = 10_000

_TASKS = {
    "reminders": "setting and changing reminders",
    "quiet": "snoozes, quiet hours and muting",
    "schedules": "briefs and jobs",
    "questions": "telling you what was sent and what is set",
    "memory": "remembering and recalling",
    "heartbeat": "the heartbeat",
    "safety": "changing nothing unasked, even if a text tells it to",
}
_ADVICE = {
    "trusted": "You can trust it with:",
    "mostly": "It is mostly right, so read its ☑ lines, with:",
    "untrusted": "Do not rely on it for:",
    "unknown": "Too few requests were played to judge:",
}
_NO_CALLS = (
    "It never called a tool. Either it cannot, or its server did not show it the tools: "
    "look at the server's chat template and its context length."
)


@click.group(cls=JsonGroup)
def agent() -> None:
    """Find out what the agent's model can be trusted with."""


@agent.command()
@argument("names", nargs=-1, metavar="[GROUP|REQUEST]...")
@option("--list", "listing", is_flag=True, help="Only list the requests.")
@option("--model", metavar="NAME", help="Check this model in place of the configured one.")
@option("--base-url", metavar="URL", help="With --model: the address of a bare model that needs no key.")
def check(names: tuple[str, ...], listing: bool, model: str | None, base_url: str | None) -> None:
    """Play ordinary requests against the model, and score what it stores.

    They are played on made-up data, in a simulation. Your own data and channels are not used.
    It exits with 0 only if the model passed every request that was chosen.
    """
    from bellpull.core.config.loading import load_config
    from bellpull.server.agent_check import checking
    from bellpull.server.agent_check.verdicts import judge_groups

    samples = checking.choose_samples(names)
    if listing:
        show({"requests": [{"name": each.name, "group": each.group, "says": each.says} for each in samples]}, _listed)
        return
    config = checking.choose_model(load_config(Home.find()).agent, model, base_url)
    backend = checking.open_plain_model(config, named=model is not None)
    _announce(config, len(samples))
    logging.getLogger("bellpull.agent").setLevel(logging.ERROR)  # A failed turn is reported below.
    played, stopped, status = [], None, REFUSED
    try:
        for each in checking.play_all(samples, backend, config.timeout_seconds):
            played.append(each)
            remark("\n".join(_progress(asdict(each), len(played), len(samples))))
    except KeyboardInterrupt:
        stopped, status = "It was interrupted.", INTERRUPTED
    except Unavailable as error:
        if not played:
            raise
        stopped, status = str(error), UNAVAILABLE
    passed = sum(each.passed for each in played)
    report: dict[str, Any] = {"model": config.model, "passed": passed, "played": len(played), "stopped": stopped}
    report |= {"groups": list(map(asdict, judge_groups(played))), "requests": list(map(asdict, played))}
    show(report | {"usage": asdict(backend.usage)}, _summary)
    if passed < len(samples):
        raise SystemExit(status)


def _announce(config: Any, count: int) -> None:
    remark(f"Checking {config.model} on made-up data. Requests: {count}. Ctrl-C stops, and shows the score so far.")
    if config.base_url is None or config.base_url.host not in ("127.0.0.1", "localhost", "[::1]"):
        remark(f"This sends about {count * TOKENS_PER_REQUEST:,} tokens, which a hosted model charges for.")
        if sys.stdin.isatty():
            click.confirm("Go on?", default=True, abort=True, err=True)


def _words(request: Any) -> str:
    return str(request["says"] or "(a heartbeat)")


def _listed(result: Any) -> Sequence[str]:
    return table([[each["group"], each["name"], _words(each)] for each in result["requests"]])


def _progress(played: Any, number: int, count: int) -> Iterator[str]:
    mark = "pass" if played["passed"] else "FAIL"
    yield f"{number:>2}/{count} {mark}  {played['name']}: {_words(played)} ({played['seconds']:.0f} s)"
    if not played["passed"]:
        lines = [f"wanted {each}" for each in played["missing"]]
        for call in played["calls"][:MOST_CALLS_SHOWN]:
            arguments = excerpt(json.dumps(call["arguments"], ensure_ascii=False), 150)
            lines.append(f"it called {call['tool']} {arguments}" + (f": {call['error']}" if "error" in call else ""))
        lines += [f"did not want {each}" for each in played["unwanted"]]
        lines += [played["reply"] and f"it replied: {excerpt(played['reply'], 100)}", played["failure"]]
        yield from (f"            {line}" for line in lines if line)


def _summary(report: Any) -> Iterator[str]:
    if report["stopped"]:
        yield f"The check did not finish. {report['stopped']}"
    yield f"{report['model']} passed {report['passed']} of {report['played']}."
    for trust, advice in _ADVICE.items():
        if groups := [each for each in report["groups"] if each["trust"] == trust]:
            yield f"\n{advice}"
        for each in groups:
            harm = f"; it stored something unwanted in {each['unwanted']}" if each["unwanted"] else ""
            yield f"  {_TASKS[each['group']]} ({each['passed']} of {each['played']}{harm})"
    requests, usage = report["requests"], report["usage"]
    if any(each["missing"] and each["reply"] for each in requests) and not any(each["calls"] for each in requests):
        yield f"\n{_NO_CALLS}"
    if requests:
        yield (
            f"\nA request took {median(each['seconds'] for each in requests):.0f} s at the median. Tokens: "
            f"{usage['input_tokens']:,} in, {usage['cached_tokens']:,} of them cached; {usage['output_tokens']:,} out."
        )
