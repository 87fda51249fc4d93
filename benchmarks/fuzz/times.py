"""Time phrases, reminder sentences, and the moments that end a snooze or bound a filter."""

import json
import re
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib import import_module
from itertools import pairwise
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from bellpull.core.json_input import UNSTORABLE
from bellpull.when import Schedule, WhenError, parse, read_moment, split_sentence

from .mutations import Mutator
from .target import Target, require

LANGUAGES = ("en", "zh", "de", "es", "fr")
# With summer time, a half-hour change, a change at midnight, and the two ends of the day.
_ZONES = ("America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "America/Santiago", "Pacific/Kiritimati", "UTC")
_DAYS = ("2027-01-13", "2027-03-13", "2027-03-27", "2027-09-04", "2027-11-06", "2027-12-31", "2028-02-28")


class Typed(NamedTuple):
    text: str
    language: str
    now: datetime
    date_order: Any
    # The phrase of the schedule that it replaces, if any.
    replacing: str | None


@cache
def _samples() -> dict[tuple[str, bool], list[str]]:
    """The tests' samples, by language and by whether they are whole sentences."""
    cases, everyday, languages, sentences = (
        import_module(f"tests.when.{name}") for name in ("cases", "test_everyday", "test_languages", "test_sentences")
    )
    marked = [("en", phrase) for phrase, _ in (*cases.ONCE, *cases.SERIES, *cases.REFUSED)]
    marked += [(code, each) for code, line, _ in everyday.LINES for each in line.split(" | ")]
    for block in (*languages.SCHEDULES, *languages.REFUSALS):
        marked += zip(languages.CODES, block[1:], strict=False)
    marked += [(row.get("language", "en"), f"[{row['sentence']}") for row in sentences.LABELLED]
    found: dict[tuple[str, bool], list[str]] = {}
    for code, text in marked:
        key = "zh" if re.search("[一-鿿]", text) else code, "[" in text
        found.setdefault(key, []).append(re.sub(r"[\[\]]", "", text))
    return found


class Phrases(Target):
    takes_sentences = False

    def make(self, mutator: Mutator) -> Typed:
        chance, language = mutator.chance, self.name.partition("-")[2] or mutator.chance.choice(LANGUAGES)
        phrases, samples = _samples()[language, False], _samples()[language, self.takes_sentences]
        text = mutator.texts(samples)
        if mutator.sometimes(0.4):  # Sound words with other numbers get as far as the date arithmetic.
            text = re.sub(
                r"\d+", lambda found: mutator.number() if mutator.sometimes(0.4) else found[0], chance.choice(samples)
            )
        if mutator.sometimes(0.2):
            text = f"{text} {chance.choice(phrases)}"
        day = datetime.fromisoformat(chance.choice(_DAYS)).replace(tzinfo=UTC)
        now = (day + timedelta(seconds=chance.uniform(0, 2 * 86400))).astimezone(ZoneInfo(chance.choice(_ZONES)))
        replacing = chance.choice(phrases) if mutator.sometimes(0.15) else None
        return Typed(text, language, now, chance.choice((None, None, "dmy", "mdy")), replacing)

    def check(self, given: Typed) -> bool:
        try:
            self.read(given)
        except WhenError as error:
            require(len(error.message) < 3000, "a refusal is short")
            require(UNSTORABLE.search(given.text) or not UNSTORABLE.search(str(error)), "a refusal can be stored")
            return False
        return True

    def read(self, given: Typed) -> None:
        try:
            replacing = parse(given.replacing, given.now, language=given.language) if given.replacing else None
        except WhenError:
            replacing = None
        schedule = parse(
            given.text, given.now, date_order=given.date_order, language=given.language, replacing=replacing
        )
        _check_schedule(schedule, given.now)


class Sentences(Phrases):
    takes_sentences = True

    def read(self, given: Typed) -> None:
        text, phrase = split_sentence(given.text, given.now, date_order=given.date_order, language=given.language)
        require(text.strip(), "the text is not empty")
        _check_schedule(_must_parse(phrase, given.now, date_order=given.date_order, language=given.language), given.now)


class Moments(Phrases):
    def read(self, given: Typed) -> None:
        past = given.now.second % 2 == 0
        moment = read_moment(given.text, given.now, past=past, date_order=given.date_order, language=given.language)
        require(moment.tzinfo is UTC and 1969 <= moment.year <= 9000, "a moment is in UTC, and can be stored")


def _must_parse(phrase: str, now: datetime, **options: Any) -> Schedule:
    try:
        return parse(phrase, now, **options)
    except WhenError as error:
        raise ValueError(f"bellpull's own phrase is refused: {error}") from None


def _check_schedule(schedule: Schedule, now: datetime) -> None:
    times = schedule.upcoming(now, 5)
    require(times, "it has an occurrence ahead")
    require(all(one < other for one, other in pairwise([now.astimezone(UTC), *times])), "its times ascend from now")
    require(schedule.latest(times[-1]) == times[-1], "looking back finds the same time")
    require(Schedule.loads(schedule.dumps()).upcoming(now, 5) == times, "its stored form gives the same times")
    shown = json.dumps([schedule.description, *schedule.assumed], ensure_ascii=False)
    require(not UNSTORABLE.search(shown) and "\\u0000" not in shown, "its description can be stored")
    require(_must_parse(schedule.description, now).upcoming(now, 5) == times, "its description gives the same times")
