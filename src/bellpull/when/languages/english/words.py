"""English words: spellings, numbers, and the names of feasts, countries and zones."""

from functools import cache

from bellpull.when.grammar import Term
from bellpull.when.holidays import FEASTS
from bellpull.when.languages.alphabetic.terms import MONTHS, UNITS, WEEKDAYS
from bellpull.when.languages.alphabetic.vocabulary import Vocabulary, numbered
from bellpull.when.zones import find_zone

_SPELLINGS = """
mon monday mondy munday; tue tuesday tues teusday tusday tuseday; wed wednesday weds wednes wensday wednsday wendsday
wedensday; thu thursday thur thurs thrusday thurday thursay; fri friday firday fryday; sat saturday saterday satuday;
sun sunday; mons mondays; tues tuesdays; weds wednesdays; thus thursdays; fris fridays; sats saturdays; suns sundays;
jan january janurary; feb february febuary feburary; mar march; apr april; jun june; jul july; aug august; sep
september sept; oct october; nov november novemeber; dec december decmber decemeber; sec secs seconds s; min mins
minute minutes minuets minuts m; hour hours hr hrs; day days d; week weeks wk wks w; fortnight fortnights; month
months mo mos mth mths; quarter quarters qtr; year years yr yrs y; decade decades; today tdy 2day; tonight tonite
tonigth tnite; tomorrow tmr tmrw tmw tmro tomo tomoz tomorow tommorow tommorrow tomorro tomrw tomm morrow; morning
morn; afternoon arvo; night nite; noon midday noontime noonish; every each evry ev; repeat repeats repeating repeated
recurring; onwards onward; next nxt; a an; until till til untill; through thru; except excluding excl skipping skip;
around about approx approximately roughly circa abt; exactly precisely; dinner dinnertime supper suppertime; weekend
wknd; christmas xmas; st saint; labor labour; and &; at @; starting beginning commencing starts begins; ending ends;
coming upcoming; yearly annually annual; times x occurrences occurences; this current; oclock o_clock; midnight
mid_night; noon mid_day high_noon; afternoon after_noon; tonight to_night; weekend week_end; weekday week_day;
weekdays m_f; weekendday weekend_day; workday business_day working_day work_day; daily everyday; biweekly bi_weekly;
lunch lunch_time; dinner dinner_time; breakfast breakfast_time; tomorrow 2_moro 2_mrw; soon soonish sometime someday
eventually asap shortly whenever bimonthly; holidays holiday public_holidays bank_holidays national_holidays
legal_holidays official_holidays statutory_holidays
"""
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NTH = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_CARDINALS = numbered(_SMALL) | numbered(_TENS, 20, 10) | {"fourty": 40, "ninty": 90}
_ORDINALS = numbered(_NTH, 1) | {"thirtieth": 30, "nineth": 9, "twelth": 12}
# Besides the names that schedules store.
_FEAST_NAMES = {
    "New Year's Day": "new year",
    "New Year's Eve": "nye",
    "Valentine's Day": "valentine,st valentine",
    "Women's Day": "international women",
    "St Patrick's Day": "st patrick,st paddy",
    "April Fools' Day": "april fool,all fools",
    "May Day": "international workers,international worker,workers day,international labor",
    "Children's Day": "international children",
    "Independence Day": "us independence",
    "Halloween": "hallowe'en,all hallows eve",
    "Guy Fawkes Night": "guy fawkes,bonfire night",
    "Veterans Day": "veteran day,remembrance day",
    "Martin Luther King Day": "mlk,martin luther king,martin luther king jr,martin luther king birthday",
    "Presidents' Day": "president day,washington birthday",
    "Columbus Day": "indigenous peoples",
    "Mardi Gras": "shrove tuesday,pancake day,fat tuesday",
    "Easter": "easter sunday",
    "Pentecost": "whit sunday",
    "Chinese New Year": "lunar new year,spring festival",
    "Qingming Festival": "qingming,tomb sweeping",
    "Mid-Autumn Festival": "moon festival",
}
_COUNTRIES = (
    "uk:GB british:GB britain:GB england:GB english:GB usa:US american:US america:US federal:US german:DE "
    "french:FR chinese:CN japanese:JP canadian:CA australian:AU indian:IN italian:IT spanish:ES dutch:NL irish:IE"
)
_REGIONS = (
    "eastern:et us_eastern:et east_coast:et central:ct us_central:ct mountain:mt us_mountain:mt pacific:pt "
    "us_pacific:pt west_coast:pt california:pt alaska:akst hawaii:hst uk:bst british:bst central_european:cet "
    "germany:cet german:cet france:paris french:paris spain:madrid italy:rome india:delhi indian:delhi china:beijing "
    "japan:jst korea:kst new_zealand:nzst zulu:utc"
)
_PARTS = ("morning", "afternoon", "evening", "night")
_ZONES = dict(pair.split(":") for pair in _REGIONS.split())


def _by_context(ahead: list[str], behind: list[str]) -> tuple[str, int] | None:
    word, before = ahead[0], behind[-1] if behind else ""
    number, following = _CARDINALS.get(word, 0), _CARDINALS.get(ahead[1], 0)
    if word in ("a", "p") and before.isdigit() and ahead[1] not in (*UNITS, "half"):
        return word + "m", 1
    if word == "a" and ahead[1] == "hundred":
        return VOCABULARY.number(["one", *ahead[1:]])
    if word in ("oh", "o", "zero") and 0 < following < 10:
        return (f"0{following}00", 3) if ahead[2] == "hundred" else (f"0{following}", 2)
    if word == "second" and (before.isdigit() or before in ("a", "every")):
        counts_days = ahead[1] in (*WEEKDAYS, *MONTHS, *UNITS, "of", "to", "last", "and", "weekday", "weekend", *_PARTS)
        return None if counts_days else ("sec", 1)
    if number and ahead[1:3] == ["second", ""] and before in ("in", "every"):
        return str(number), 1  # "In twenty second" is not the 22nd.
    if number == 20 and following >= 10 and set(behind) & set(MONTHS) and any(each[0].isdigit() for each in behind):
        year, used = VOCABULARY.below_hundred(ahead[1:])  # "March 3 twenty thirty" is in 2030.
        return str(2000 + year), 1 + used
    return None


@cache
def _countries() -> dict[str, str]:
    """The ISO 3166 code of each country whose holidays are known, by its names and by the code itself."""
    from holidays.registry import COUNTRIES

    known = {name.lower(): entry[1] for key, entry in COUNTRIES.items() for name in (key.replace("_", " "), entry[1])}
    return known | dict(pair.split(":") for pair in _COUNTRIES.split())


def _zone(name: str) -> str | None:
    return find_zone(_ZONES.get(name.replace(" ", "_"), name))


VOCABULARY = Vocabulary(
    _SPELLINGS,
    _CARDINALS,
    _ORDINALS,
    ordinal_endings=("st", "nd", "rd", "th"),
    normalize=lambda word: word.removesuffix("'s").replace("'", ""),
    by_context=_by_context,
    is_english=True,
)
NAMES = {
    "feast": VOCABULARY.feasts({name: f"{name},{_FEAST_NAMES.get(name, '')}" for name in FEASTS}),
    "country": Term(
        "[a-z]+( (states|kingdom|zealand|africa|korea|kong))?",
        lambda name: _countries().get(name.removesuffix(" federal")),
    ),
    "zone": Term("", _zone),
}
