"""Compares what was accepted and answered with what reached the phones, the agents, GitHub and the gated tool."""

import json
import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rig import report

from killing.owner import USED_BEFORE
from killing.record import CHANNELS, TELEGRAM, Arrival, Record, Typed

_STATES = {"Approve": ("approved", "executed", "unknown"), "Reject": ("rejected",)}
_DOUBT = re.compile(r"may or may not|bellpull retry")
_REFUSED_REPLY = "so nothing was done"


class Judge:
    """Each check yields the names of what is wrong."""

    def __init__(self, record: Record, hub: Any, runs: Path) -> None:
        self._record, self._hub = record, hub
        self._runs = [json.loads(line) for line in runs.read_text().splitlines()]
        self._arrivals = sorted(record.arrivals, key=lambda each: each.at)
        said = " ".join(line for each in self._arrivals for line in each.text.splitlines() if _DOUBT.search(line))
        self._doubted = set(re.findall(r"\bd\d+\b", said))
        self._comments = {name: card for name, card in record.decisions.items() if card["kind"] == "github.comment"}
        # The cards that the owner approved, by the gated call that they show.
        self._approvals: defaultdict[str, list[str]] = defaultdict(list)
        for card, tap in record.taps.items():
            if tap.label == "Approve" and (found := re.search(r"payment-\d+", tap.card_text)):
                self._approvals[found[0]].append(card)
        # Each copy that a kill cut off, with the one that followed it.
        self._repeats: list[tuple[Arrival, Arrival]] = []
        latest: dict[str, Arrival] = {}
        for arrival in self._arrivals:
            if earlier := next((latest[name] for name in arrival.names if name in latest), None):
                self._repeats.append((earlier, arrival))
            latest |= dict.fromkeys(arrival.names, arrival)

    def lost(self) -> Iterator[str]:
        record = self._record
        yield from {*record.accepted, *record.files, *record.decisions} - record.arrived
        yield from (name for name, card in record.decisions.items() if not card["final"])
        unread = self._unread()
        yield from (f"reply to {each.topic}" for each in unread[self._refusals(unread) :])
        for name, card in self._comments.items():
            if card["state"] != "rejected" and not self._posted(card) and name not in self._doubted:
                yield name
        ran = {run["payment"] for run in self._runs}
        yield from (cards[0] for call, cards in self._approvals.items() if call not in ran and not self._told(cards))
        asked = {call for tap in record.taps.values() for call in re.findall(r"payment-\d+", tap.card_text)}
        yield from record.gated.keys() - asked

    def done_twice(self) -> Iterator[str]:
        yield from (name for name, card in self._comments.items() if len(self._posted(card)) > 1)
        yield from _repeated(run["payment"] for run in self._runs)
        yield from _repeated(reply["text"] for reply in self._record.read.values())

    def not_as_approved(self) -> Iterator[str]:
        record = self._record
        for name, card in record.decisions.items():
            tap = record.taps.get(name)
            if card["final"] and not (
                tap and (card["choice"] == tap.label or card["state"] in _STATES.get(tap.label, ()))
            ):
                yield name
        for name, card in self._comments.items():
            tap, body = record.taps.get(name), card["payload"]["body"]
            is_approved = tap and tap.label == "Approve" and body in tap.card_text
            if any(not is_approved or post.partition("\n")[0] != body for post in self._posted(card)):
                yield name
        for run in self._runs:
            shown = (record.taps[card].card_text for card in self._approvals.get(run["payment"], ()))
            if not any(dict(re.findall(r'"(\w+)": "(.*)"', text)) == run for text in shown):
                yield run["payment"]

    def altered(self) -> Iterator[str]:
        record = self._record
        for arrival in self._arrivals:
            yield from (name for name, found in arrival.files.items() if found != record.files[name])
        notices = {each.text: record.accepted[each.topic] for each in record.typed}
        yield from (name for name, reply in record.read.items() if notices.get(reply["text"]) != reply["notice"])

    def unmarked_repeats(self) -> Iterator[str]:
        for first, again in self._repeats:
            if not again.is_marked or again.message != first.message:
                yield f"{min(again.names)} on {again.channel}"

    def surplus_repeats(self) -> Iterator[str]:
        """A repeat is charged to the kill that cut off the copy before it."""
        starts = self._record.starts
        yield from _repeated(f"kill {bisect(starts, first.at)} on {first.channel}" for first, _ in self._repeats)

    def print_verdict(self) -> bool:
        record = self._record
        kinds = Counter(name.partition("-")[0] for name in (*record.accepted, *record.files, *record.gated))
        print(f"Accepted: {dict(kinds)}; {len(record.taps)} cards tapped, {len(record.typed)} replies typed")
        print(f"Done: {sum(map(len, map(self._posted, self._comments.values())))} comments, {len(self._runs)} calls")
        for path, count in sorted(record.kills_during.items()):
            report(f"Kills with {path} on its way", count, "")
        for what, count in sorted((record.counts + self._side_effects()).items()):
            report(what, count, "")
        checks = {
            "Lost": self.lost,
            "Calls refused": record.refusals.__iter__,
            "Done twice": self.done_twice,
            "Not as the owner approved or answered": self.not_as_approved,
            "Files and replies that were altered": self.altered,
            "Repeats that did not say so": self.unmarked_repeats,
            "Kills with two repeats on one channel": self.surplus_repeats,
        }
        found = {title: list(check()) for title, check in checks.items()}
        return all([report(title, len(names), "", 1, ", ".join(names[:8])) for title, names in found.items()])  # noqa: C419

    def _side_effects(self) -> Counter[str]:
        """What the kills cost, and what shows that they fell between an effect and its record."""
        repeats, ran = Counter(again.channel for _, again in self._repeats), {run["payment"] for run in self._runs}
        in_doubt = Counter(call in ran for call, cards in self._approvals.items() if self._told(cards))
        return Counter(
            {f"Messages and files repeated on {channel}": repeats[channel] for channel in CHANNELS}
            | {
                "The bot's own answers, marked as repeats": sum(x.is_marked and not x.names for x in self._arrivals),
                "Replies to a first copy, refused aloud": self._refusals(self._unread()),
                "Comments left unknown, with an alarm": sum(x["state"] == "unknown" for x in self._comments.values()),
                "Gated calls reported in doubt, which had run": in_doubt[True],
                "Gated calls reported in doubt, which had not": in_doubt[False],
                "Gated calls asked again, as a repeat": sum(
                    USED_BEFORE in tap.card_text for tap in self._record.taps.values()
                ),
            }
        )

    def _unread(self) -> list[Typed]:
        """Those that may have been refused come first."""
        read = {reply["text"] for reply in self._record.read.values()}
        return sorted((each for each in self._record.typed if each.text not in read), key=self._is_to_last_copy)

    def _refusals(self, unread: list[Typed]) -> int:
        """Telegram numbers a copy in its answer, so bellpull does not know one whose answer a kill cut off."""
        said = sum(each.channel == TELEGRAM and _REFUSED_REPLY in each.text for each in self._arrivals)
        return min(said, sum(not self._is_to_last_copy(each) for each in unread))

    def _is_to_last_copy(self, typed: Typed) -> bool:
        return typed is next(each for each in reversed(self._record.typed) if each.topic == typed.topic)

    def _told(self, cards: list[str]) -> bool:
        return not self._doubted.isdisjoint(cards)

    def _posted(self, card: Any) -> list[str]:
        return list(self._hub.posted(int(card["target"].rpartition("#")[2])))


def _repeated(names: Iterator[str]) -> Iterator[str]:
    return (name for name, count in Counter(names).items() if count > 1)
