"""Turns a location, as people type it, into one place on the map."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from bellpull.core.errors import Invalid

_HINT = "Give the location as a town with its region or country, such as 'Paris, Texas', or as 'latitude, longitude'."
_DEGREES = r"([-+]?\d+(?:\.\d+)?)\s*°?\s*"
_POINT = re.compile(rf"\(?{_DEGREES}([NS]?)[\s,;]+{_DEGREES}([EW]?)\)?")
_FAHRENHEIT = {"US", "AS", "GU", "MP", "PR", "VI", "BS", "BZ", "KY", "FM", "LR", "MH", "PW"}
_COUNTRY_NAMES = {"US": ("United States of America",), "GB": ("Great Britain", "Britain"), "AE": ("UAE",)}
# As in "Albany New York", or "Sydney New South Wales".
_MOST_QUALIFYING_WORDS = 3


class Place(BaseModel):
    """A place from Open-Meteo's geocoder, which leaves out empty fields, even a latitude of 0."""

    name: str
    latitude: float = 0
    longitude: float = 0
    country: str = ""
    country_code: str = ""
    admin1: str = ""
    admin2: str = ""
    admin3: str = ""
    admin4: str = ""
    postcodes: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, (self.name, self.admin1, self.country))))

    def uses_fahrenheit(self, zone: ZoneInfo) -> bool:
        """By the place's country or, for bare coordinates, by the country of the owner's time zone."""
        if self.country_code:
            return self.country_code in _FAHRENHEIT
        table = files("tzdata.zoneinfo").joinpath("zone.tab").read_text(encoding="utf-8")
        countries = {name: country for country, name in re.findall(r"(?m)^(\w\w)\t\S+\t(\S+)", table)}
        return countries.get(zone.key, zone.key.partition("/")[0]) in _FAHRENHEIT


def locate(location: str, search: Callable[[str], Sequence[Place]]) -> Place:
    """`search` lists the places of a name, likeliest first. Every qualifier must fit the place, or it is refused."""
    typed = " ".join(unicodedata.normalize("NFKC", location).replace("−", "-").split())
    if point := _POINT.fullmatch(typed.upper()):
        return _from_coordinates(point)
    name, _, qualifier = (part.strip() for part in typed.partition(","))
    found = _places_named(name, search)
    if not any(_words(place.name) == _words(name) for place in found):
        # The comma may have been left out.
        words = name.split()
        for kept in range(len(words) - 1, max(0, len(words) - 1 - _MOST_QUALIFYING_WORDS), -1):
            rest = " ".join([*words[kept:], qualifier])
            if place := _select(_places_named(" ".join(words[:kept]), search), rest):
                return place
    if place := _select(found, qualifier):
        return place
    if not found:
        raise Invalid(f"Open-Meteo knows no place called {name!r}.", _HINT)
    others = "; ".join(list(dict.fromkeys(place.label for place in found))[:3])
    raise Invalid(f"Open-Meteo knows no {name!r} in {qualifier!r}. It knows {others}.", _HINT)


def _from_coordinates(point: re.Match[str]) -> Place:
    latitude = -abs(float(point[1])) if point[2] == "S" else float(point[1])
    longitude = -abs(float(point[3])) if point[4] == "W" else float(point[3])
    if abs(latitude) > 90 or abs(longitude) > 180:
        raise Invalid("Latitude comes first and is within 90; longitude is within 180.", _HINT)
    return Place(name=f"{latitude:g}, {longitude:g}", latitude=latitude, longitude=longitude)


def _places_named(name: str, search: Callable[[str], Sequence[Place]]) -> list[Place]:
    """Search, and drop longer names such as Parisville for Paris. Other spellings, as Munich for München, stay."""
    longer = re.compile(re.escape(" ".join(_words(name))) + r"\w")
    return [place for place in search(name) if not longer.match(" ".join(_words(place.name)))] if name else []


def _select(places: Sequence[Place], qualifier: str) -> Place | None:
    if not (words := _words(qualifier)):
        return next(iter(places), None)
    return next((place for place in places if _consists_of(words, set(map(_words, _regions(place))))), None)


def _consists_of(words: tuple[str, ...], regions: set[tuple[str, ...]]) -> bool:
    """Whether the words can be split into a sequence of these regions' names."""
    reached = {0}
    for end in range(1, len(words) + 1):
        if any(words[start:end] in regions for start in reached):
            reached.add(end)
    return len(words) in reached


def _regions(place: Place) -> Iterator[str]:
    """Every name and abbreviation of the regions that contain the place."""
    import holidays
    from holidays.registry import COUNTRIES

    own = (place.country, place.country_code, place.admin1, place.admin2, place.admin3, place.admin4)
    yield from (*own, *place.postcodes, place.admin2.removesuffix(" County"))
    for key, (_, *codes) in COUNTRIES.items():
        if codes[0] == place.country_code:
            yield from (key, *codes, *_COUNTRY_NAMES.get(place.country_code, ()))
            aliases = holidays.country_holidays(place.country_code).subdivisions_aliases
            wanted = {code for alias, code in aliases.items() if _words(alias) == _words(place.admin1)}
            yield from (*wanted, *(alias for alias, code in aliases.items() if code in wanted))


def _words(text: str) -> tuple[str, ...]:
    bare = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c) and c != ".")
    return tuple(re.findall(r"[^\W_]+", bare.casefold()))
