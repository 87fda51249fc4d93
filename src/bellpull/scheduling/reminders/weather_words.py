"""Reads a condition about the local weather, in English or Chinese."""

import re
import unicodedata
from typing import NamedTuple

from bellpull.scheduling.reminders.weather import (
    LIKELY_PERCENT,
    WINDY_KMH,
    WeatherClause,
    WeatherCondition,
    WeatherLimit,
)

_OPENING = re.compile(
    r"^(?:(?:only |but only )?(?:if|when|whenever|once|as soon as|next time) |如果|要是|假如|若|等到|等|当)"
)
_CLOSING = re.compile(r"(?:的话|的时候|时|以后|之后|后)?[ .!?。]*$")
# The "or" of "at or below 5" and of "5 degrees or below" joins nothing.
_CONJUNCTION = re.compile(
    r"(?<!\bat),? (and|but|or)"
    r"(?! (?:below|above|less|more|lower|higher|colder|warmer)\b(?! ?(?:than|minus|zero|freezing|[-\d]))) "
    r"|,? ?(并且|而且|且|或者|或)"
)
_FILLER = re.compile(
    r"\b(?:outside|outdoors|out|here|right now|now|currently|still|again|finally)\b|外面|室外|现在|还在|正在"
)
_DAY = re.compile(r"\b(?:later )?(?:today|tomorrow)\b|今天|今日|明天|明日")

_WEATHER_WORDS = {
    "rain": "rain|rains|raining|rainy|下雨|有雨|降雨|雨天|雨",
    "snow": "snow|snows|snowing|snowy|下雪|有雪|降雪|雪天|雪",
    "wet": "wet|precipitation|有降水|降水",
    "dry": "dry",
    "sun": "sunny|sunshine|clear sk(?:y|ies)|sky (?:is clear|clears(?: up)?)|sun is shining|sun shines"
    "|晴天|天晴|放晴|晴朗|晴|出太阳",
    "cloud": "cloudy|overcast|多云|阴天",
    "fog": "fog|foggy|有雾|起雾|大雾|下雾",
    "wind": "windy|strong winds?|刮大风|有大风|大风|风很大|风大|刮风",
    "storm": "(?:thunder)?storm(?:s|y|ing)?|thunder(?:ing|s)?|有雷雨|雷雨|雷暴|打雷|暴风雨",
    "frost": "freezing|freezes|freeze",
}
_WEATHER_WORD = "|".join(f"(?P<{name}>{words})" for name, words in _WEATHER_WORDS.items())
# Whatever may come before the weather word or the temperature. Contractions have been spelled out.
_LEAD = (
    r"(?P<subject>(?:it|there|weather|(?P<measure>temperatures?|temp))(?: |$)"
    r"|天气|天(?!晴)|(?P<measure_zh>气温|温度))?"
    r"(?:(?:is|are|does|has) )?(?P<no>not |no longer |no |不再|没有|没|不)?"
    r"(?P<future>(?:going|about|forecast|expected|supposed|likely) to |will (?P<wont>not )?|将会|将|会|要)?"
    r"(?:be |get |gets |turns |(?:starts?|started|begins?)(?: to)? |(?P<stops>(?:stops?|stopped) )|开始|在|是)?"
    r"(?:an? )?"
)
_SKY = re.compile(
    rf"{_LEAD}(?:{_WEATHER_WORD})(?: (?:starts|begins)| (?P<ends>stops|ends|(?:has )?stopped|is over|clears)"
    r"|(?P<ends_zh>停止|停|散)| (?P<forecast>(?:is )?(?:forecast|expected|in forecast)))?了?"
)
_COMPARISONS = {
    "<=": "at or below|at most|<=|≤|不高于|不超过",
    ">=": "at or above|at least|reaches|reach|hits|>=|≥|不低于|达到",
    "<": "below|under|(?:less|lower|colder|cooler) than|<|低于|小于|不到|跌破",
    ">": "above|over|(?:more|higher|warmer|hotter) than|exceeds|>|高于|大于|超过",
}
_TRAILING_COMPARISONS = {
    "<=": "or (?:below|less|lower|colder)|及以下",
    ">=": "or (?:above|more|higher|warmer)|及以上",
    "<": "以下",
    ">": "以上",
}
_TEMPERATURE = re.compile(
    rf"{_LEAD}(?:(?:drops?|dropped|falls?|dips?|goes|go|rises?|climbs?)(?: to)? |降到|降至|升到|升至)?"
    rf"(?P<before>{'|'.join(_COMPARISONS.values())})? ?(?P<scale>摄氏|华氏)?(?P<minus>-|minus |零下)?"
    r"(?P<number>\d{1,3}(?:\.\d+)?|zero|freezing|冰点|[零一二两三四五六七八九十]{1,3})"
    r" ?(?P<degrees>°|degrees?|deg|度)? ?(?P<unit>celsius|centigrade|fahrenheit|c|f|摄氏度|华氏度)?"
    rf" ?(?P<after>{'|'.join(_TRAILING_COMPARISONS.values())})?了?"
)
_SYNONYMS: dict[str, str | WeatherLimit] = {"dry": "wet", "frost": WeatherLimit("<=", 0, "c")}
_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_MEANINGS = {
    "sun": "Sunny means a clear or mainly clear sky, by day or night.",
    "wind": f"Windy means {WINDY_KMH} km/h or more.",
    "storm": "A storm means a thunderstorm.",
    "frost": "Freezing means 0 °C or below.",
    "dry": "Dry means that no rain or snow is falling.",
}
_BY_FORECAST = (
    f"It goes by the whole day's forecast, where a {LIKELY_PERCENT}% chance of rain counts. "
    "Today and tomorrow are counted from when it is checked."
)


class _ParsedClause(NamedTuple):
    clause: WeatherClause
    # It has a subject or a tense of its own, so it shares nothing with its neighbours.
    complete: bool
    future: bool
    denied: bool
    assumed: str | None


def read_weather(phrase: str) -> WeatherCondition | None:
    """None unless every word is understood, and in only one way."""
    pieces = _CONJUNCTION.split(_CLOSING.sub("", _OPENING.sub("", _normalize(phrase)), count=1))
    either = {
        (joint or joint_zh) in ("or", "或", "或者") for joint, joint_zh in zip(pieces[1::3], pieces[2::3], strict=True)
    }
    said = [each for piece in pieces[::3] if (each := _read_clause(piece))]
    if len(said) < len(pieces[::3]) or len(either) > 1:
        return None
    clauses, any_one = _with_days(said), True in either
    sharing = [not each.complete and not each.denied and isinstance(each.clause.about, str) for each in said[1:]]
    if said[0].denied and any(sharing):
        # "Not raining or snowing" means neither; "not raining and windy" could mean two things.
        if not (any_one and all(sharing)):
            return None
        clauses, any_one = [clauses[0], *(each._replace(negated=not each.negated) for each in clauses[1:])], False
    if any(each.about == "wind" and each.day is not None for each in clauses):
        return None  # The daily forecast has no wind.
    assumed = [each.assumed for each in said]
    if any(each.day is not None for each in clauses):
        assumed.append(_BY_FORECAST)
    return WeatherCondition(tuple(clauses), any_one, tuple(dict.fromkeys(filter(None, assumed))))


def _normalize(phrase: str) -> str:
    text = unicodedata.normalize("NFKC", phrase.replace("º", "°")).lower().translate(str.maketrans("’−–", "'--"))
    for short, full in (("won't", "will not"), ("n't", " not"), ("'ll", " will"), ("gonna", "going to")):
        text = text.replace(short, full)
    text = re.sub(r"\b(it|there|sun|sky|weather)'?s\b", r"\1 is", text)
    return " ".join(re.sub(r"\bthe\b", " ", text).split())


def _with_days(said: list[_ParsedClause]) -> list[WeatherClause]:
    """In "going to rain or snow tomorrow" the tense and the day belong to both."""
    groups: list[list[_ParsedClause]] = []
    for each in said:
        if each.complete or not groups:
            groups.append([])
        groups[-1].append(each)
    clauses = []
    for group in groups:
        named = [each.clause.day for each in group if each.clause.day is not None]
        shared = named[0] if named else 0 if any(each.future for each in group) else None
        clauses += [each.clause._replace(day=shared) if each.clause.day is None else each.clause for each in group]
    return clauses


def _read_clause(piece: str) -> _ParsedClause | None:
    days = {int("tomorrow" in word or "明" in word) for word in _DAY.findall(piece)}
    piece = re.sub(r"\bsun (?:is|comes) out\b", "sunny", piece)
    words = " ".join(_FILLER.sub("", _DAY.sub("", piece)).split())
    words = {"零下": "零度以下", "气温零下": "零度以下"}.get(words, words)
    found = _SKY.fullmatch(words) or _TEMPERATURE.fullmatch(words)
    if not found or len(days) > 1:
        return None
    parts = found.groupdict()
    negations = [name for name in ("no", "wont", "stops", "ends", "ends_zh") if parts.get(name)]
    thing = next((name for name in _WEATHER_WORDS if parts.get(name)), None)
    future, day = bool(parts["future"] or parts.get("forecast")), next(iter(days), None)
    stopping = bool(set(negations) - {"no", "wont"})
    # A forecast for a whole day does not say when something stops.
    if len(negations) > 1 or (stopping and (future or day is not None)):
        return None
    about = _SYNONYMS.get(thing, thing) if thing else _limit(parts)
    if about is None:
        return None
    assumed = _MEANINGS.get(thing or "")
    if stopping:
        assumed = "It is met whenever there is none, even if there was none before."
    elif isinstance(about, WeatherLimit) and about.unit is None:
        assumed = f"With no unit, {about.degrees:g} is °F if the location uses that, and otherwise °C."
    clause = WeatherClause(about, bool(negations) != (thing == "dry"), day)
    return _ParsedClause(clause, bool(parts["subject"] or parts["future"]), future, bool(negations), assumed)


def _limit(parts: dict[str, str | None]) -> WeatherLimit | None:
    signs = [
        sign
        for table, words in ((_COMPARISONS, parts["before"]), (_TRAILING_COMPARISONS, parts["after"]))
        for sign, pattern in table.items()
        if words and re.fullmatch(pattern, words)
    ]
    number, named = parts["number"] or "", parts["unit"] or parts["scale"] or ""
    degrees = _number(number)
    if len(signs) != 1 or degrees is None:
        return None
    unit = None
    if named or number in ("freezing", "冰点") or parts["degrees"] == "度" or parts["measure_zh"]:
        unit = "f" if named.startswith(("f", "华")) else "c"
    # "It drops below 60" may be about a price.
    if not (unit or parts["degrees"] or parts["measure"] or degrees == 0):
        return None
    # Nor is it about the weather if no weather is ever like that.
    if degrees > (60 if unit == "c" else 135):
        return None
    return WeatherLimit(signs[0], -degrees if parts["minus"] else degrees, unit)


def _number(words: str) -> float | None:
    if words in ("zero", "freezing", "冰点"):
        return 0
    if words[0].isdecimal():
        return float(words)
    tens, ten, ones = words.rpartition("十")
    if not {tens, ones} <= {"", *_DIGITS}:
        return None
    return (_DIGITS.get(tens, 1) * 10 if ten else 0) + _DIGITS.get(ones, 0)
