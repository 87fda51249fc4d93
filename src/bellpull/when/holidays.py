"""Feasts (named days, such as Easter) and public holidays. Schedules store these names, so they never change."""

from datetime import date, timedelta
from functools import lru_cache

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta, weekday

_FIXED = {
    "New Year's Day": (1, 1),
    "Epiphany": (1, 6),
    "Australia Day": (1, 26),
    "Groundhog Day": (2, 2),
    "Candlemas": (2, 2),
    "Valentine's Day": (2, 14),
    "Women's Day": (3, 8),
    "St Patrick's Day": (3, 17),
    "April Fools' Day": (4, 1),
    "Earth Day": (4, 22),
    "St George's Day": (4, 23),
    "May Day": (5, 1),
    "Cinco de Mayo": (5, 5),
    "Children's Day": (6, 1),
    "Flag Day": (6, 14),
    "Juneteenth": (6, 19),
    "St John's Day": (6, 24),
    "Canada Day": (7, 1),
    "Independence Day": (7, 4),
    "Bastille Day": (7, 14),
    "Assumption Day": (8, 15),
    "German Unity Day": (10, 3),
    "Hispanic Day": (10, 12),
    "Reformation Day": (10, 31),
    "Halloween": (10, 31),
    "All Saints' Day": (11, 1),
    "All Souls' Day": (11, 2),
    "Guy Fawkes Night": (11, 5),
    "Veterans Day": (11, 11),
    "St Martin's Day": (11, 11),
    "Armistice Day": (11, 11),
    "St Nicholas Day": (12, 6),
    "Immaculate Conception": (12, 8),
    "Christmas Eve": (12, 24),
    "Christmas": (12, 25),
    "Boxing Day": (12, 26),
    "New Year's Eve": (12, 31),
}
# The month, which of its weekdays, the weekday, and the days after it.
_BY_WEEKDAY = {
    "Martin Luther King Day": (1, 3, 0, 0),
    "Presidents' Day": (2, 3, 0, 0),
    "Mother's Day": (5, 2, 6, 0),
    "Memorial Day": (5, -1, 0, 0),
    "Father's Day": (6, 3, 6, 0),
    "Labor Day": (9, 1, 0, 0),
    "Columbus Day": (10, 2, 0, 0),
    "Thanksgiving": (11, 4, 3, 0),
    "Black Friday": (11, 4, 3, 1),
    "Cyber Monday": (11, 4, 3, 4),
}
_AFTER_EASTER = {
    "Fat Thursday": -52,
    "Rose Monday": -48,
    "Mardi Gras": -47,
    "Ash Wednesday": -46,
    "Palm Sunday": -7,
    "Maundy Thursday": -3,
    "Good Friday": -2,
    "Holy Saturday": -1,
    "Easter": 0,
    "Easter Monday": 1,
    "Ascension Day": 39,
    "Pentecost": 49,
    "Whit Monday": 50,
    "Corpus Christi": 60,
}
# Advent begins on the first Sunday from November 27.
_AFTER_ADVENT = {
    "Repentance Day": -11,
    "Eternity Sunday": -7,
    "First Advent": 0,
    "Second Advent": 7,
    "Third Advent": 14,
    "Fourth Advent": 21,
}
# A country in which the day is a holiday, its name there, and the days after it.
_LUNAR = {
    "Chinese New Year": ("CN", "Chinese New Year (Spring Festival)", 0),
    "Chinese New Year's Eve": ("CN", "Chinese New Year (Spring Festival)", -1),
    "Lantern Festival": ("CN", "Chinese New Year (Spring Festival)", 14),
    "Qingming Festival": ("CN", "Tomb-Sweeping Day", 0),
    "Dragon Boat Festival": ("CN", "Dragon Boat Festival", 0),
    "Mid-Autumn Festival": ("CN", "Mid-Autumn Festival", 0),
    "Double Ninth Festival": ("HK", "Double Ninth Festival", 0),
}
FEASTS = (*_FIXED, *_BY_WEEKDAY, *_AFTER_EASTER, *_AFTER_ADVENT, *_LUNAR)
AMERICAN = frozenset({*_BY_WEEKDAY, "Independence Day", "Flag Day"})


@lru_cache(maxsize=1024)
def feast_date(name: str, year: int) -> date | None:
    """None for a year that the lunar tables do not reach."""
    if name in _FIXED:
        return date(year, *_FIXED[name])
    if name in _AFTER_EASTER:
        return easter(year) + timedelta(days=_AFTER_EASTER[name])
    if name in _AFTER_ADVENT:
        return date(year, 11, 27) + relativedelta(weekday=weekday(6)) + timedelta(days=_AFTER_ADVENT[name])
    if name in _BY_WEEKDAY:
        month, nth, day, after = _BY_WEEKDAY[name]
        found = date(year, month, 1) + relativedelta(day=1 if nth > 0 else 31, weekday=weekday(day, nth))
        return found + timedelta(days=after)
    import holidays

    country, label, after = _LUNAR[name]
    days = holidays.country_holidays(country, years=year, observed=False, language="en_US").get_named(label, "exact")
    return min(days) + timedelta(days=after) if days else None


@lru_cache(maxsize=256)
def public_holidays(country: str, year: int) -> frozenset[date]:
    import holidays

    # The days common to all of the United Kingdom leave out Easter Monday and the August bank holiday.
    return frozenset(holidays.country_holidays(country, subdiv="ENG" if country == "GB" else None, years=year))
