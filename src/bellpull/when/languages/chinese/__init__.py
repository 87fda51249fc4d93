"""Chinese, simplified and traditional. Rules see simplified characters and Arabic digits, with no spaces."""

import re

from bellpull.when.days import WORKWEEK, Unit
from bellpull.when.errors import Ambiguous, Vague
from bellpull.when.grammar import Language
from bellpull.when.languages.chinese.words import (
    FEASTS,
    FIXED,
    NEAR,
    NUMERAL,
    PART,
    PARTS,
    SPAN,
    UNIT,
    ZONES,
    span_of,
    tokenize,
)
from bellpull.when.slots import Date, ParsedPhrase, Slots, Span, TimeOfDay, full_year, weekday_range
from bellpull.when.zones import find_zone

LANGUAGE = Language(
    tokenize,
    gap="",
    request="(?:请|請|麻烦|帮我|幫我)*(?:你)?(?:记得|記得)?(?:提醒|叫|通知)(?:一下)?我(?:一下)?|记得|記得",
    joint="的时候|的時候",
    timelike=(
        rf"[今明后後][天晚早](?!的)|(?:周|週|星期|礼拜|禮拜)[一二三四五六日天](?!的)|[上下中]午(?![茶饭餐的])|晚上(?!的)|每[天周週月年]"
        rf"|(?:\d|(?!一[点點][^半钟]){NUMERAL})[点點]|\d:\d\d|(?:分钟|分鐘|小时|小時|天)[以之]?[后後]|月(?:\d+|{NUMERAL}+)[号號日]"
    ),
    timelike_before=r"(?:[每下上到或第农農]|[农農阴陰][历曆]|除了|之前|以前|\d)$",
    timelike_after=r"^(?:[或多几幾半\d]|[之以]?[前后後](?![往台门])|到\d|除|左右)",
    wordlike_end=r"(?<=[点點分半\d])(?:每[天日周週月年]|[春清元中端国國圣聖]\w{1,2})$",
    wordlike_start="^(?:春[节節]|[圣聖][诞誕]|中秋|端午|[国國][庆慶])[节節]?$",
)
rule = LANGUAGE.rule


@rule(rf"({'|'.join(ZONES)})时间|((?:utc|gmt)(?:[+-]\d+(?::\d\d)?)?|[a-z]+/[a-z_/]+)(?:时间)?")
def _zone(reading: ParsedPhrase, place: str | None, name: str) -> bool:
    if found := find_zone(ZONES[place] if place else name):
        reading.set_zone(found)
    return bool(found)


@rule(rf"每(隔)?({SPAN})(?![\d.]+[号日])|每(隔)?个?({UNIT})|(隔)(天|日|周(?![A-G]))|(天天)")
def _every(reading: ParsedPhrase, apart: str, text: str, *rest: str) -> bool:
    *other, unit = [each for each in rest if each] or [""]
    if text and re.fullmatch(r"\d+[月日]", text) and not apart:
        return False
    span = span_of(text or f"{2 if other else 1}{unit[0] if unit == '天天' else unit}")
    if span.workdays == 1:
        return False
    if apart and (span.days in (1, 7) or span.months == 1) and "半" not in text:
        reading.assume("Skipping one is read as every second one.")
        span = span.plus(span)
    words = text or unit
    reading.repeat(span, weekly=bool(re.search("周|星期|礼拜", words)), yearly="年" in words)
    if "季度" in words:
        reading.main.within = "quarter"
    return True


@rule(r"(?:每隔?|隔)(\d*)个?(?=周[A-G])")
def _every_week(reading: ParsedPhrase, number: str) -> None:
    reading.repeat_every(int(number or (2 if re.search(r"隔\d*个?周[A-G]", reading.text) else 1)), "week")


@rule(r"每个?(整|半)点|(?<=时)的?(?:(整|半)点|第?(\d\d?)分(?!钟))")
def _within_the_hour(reading: ParsedPhrase, each: str, mark: str, minute: str) -> bool:
    if each:
        reading.repeat_every(1, "hour")
    if not reading.step or int(minute or 0) > 59:
        return False
    reading.minute = int(minute or (30 if "半" in (each, mark) else 0))
    return True


@rule("每逢?个?(?=.)")
def _each(reading: ParsedPhrase) -> None:
    reading.repeat()


@rule(r"(1?共|总共|重复|连续)?(?:提醒)?各?(\d+)[次遍]")
def _count(reading: ParsedPhrase, total: str | None, number: str) -> None:
    if total or not reading.repeats or (reading.main.clocks and int(number) > 1 and len(reading.main.clocks) == 1):
        reading.set_count(int(number))
    elif reading.step and int(number) > 1:
        raise Ambiguous("write 共 before a total")
    else:
        reading.per_period = int(number)


@rule(rf"(?:持续|连续|为期|1?共)({SPAN})")
def _lasting(reading: ParsedPhrase, text: str) -> None:
    reading.set_lasting(span_of(text))


@rule(rf"(?:再?过)?({SPAN})[以之过]?(后|前)(?!天)|再?过({SPAN})")
def _shift(reading: ParsedPhrase, text: str | None, way: str | None, other: str) -> bool:
    if re.search(r"\d月|^\d{4}年", text or other) and not re.fullmatch(r"\d\d?月", text or other):
        return False
    reading.here.add_shift(span_of(text or other), -1 if way == "前" else 1)
    return True


@rule(rf"(?<=.)(?:的|[以之])?(前|后)({SPAN})")
def _shift_from_a_day(reading: ParsedPhrase, way: str, text: str) -> None:
    reading.here.add_shift(span_of(text), -1 if way == "前" else 1, from_day=True)


@rule(r"(?:法定)?节假日除外|(?:除了?|不含|不包括|跳过)(?:法定)?节假日(?:[以之]?外)?")
def _except_holidays(reading: ParsedPhrase) -> None:
    reading.assume("Public holidays are taken as those of mainland China.")
    reading.begin("skip")
    reading.here.country, reading.here = "CN", reading.main


@rule(r"除了?(?!夕|外)|不含|不包括|跳过|,(?=[^,]+除外)")
def _except(reading: ParsedPhrase) -> None:
    reading.begin("skip")


@rule(r"(周末|(?:周[A-G]+和?)+)除外")
def _days_excepted(reading: ParsedPhrase, text: str) -> None:
    reading.begin("skip")
    reading.here.weekdays += [5, 6] if text == "周末" else [ord(day) - 65 for day in re.findall("[A-G]", text)]
    reading.here = reading.main


@rule(r"除外|[以之]?外|开始|起(?!床)|为止|截止|结束|止")
def _close_clause(reading: ParsedPhrase) -> bool:
    if reading.here is reading.main:
        if reading.repeats or not reading.main.is_dated() or "每" not in reading.text:
            return reading.main.window
        reading.start, reading.main, reading.order = reading.main, Slots(), ""
    reading.here = reading.main
    return True


@rule(rf"(?:到|至|~|-)(?=(?:{PART})?\d\d?[点时:])")
def _window(reading: ParsedPhrase) -> bool:
    if len(reading.here.clocks) != 1:
        return False
    reading.here.window = True
    return True


@rule(rf"[从自](?=(?:{PART})?\d\d?[点时:][^到至开起]*[到至]|周[A-G][到至])")
def _from_a_time(reading: ParsedPhrase) -> None:
    reading.here = reading.main


@rule("([从自])|1?直到|截[止至]到?|持续到|到(?=.)|至(?=.)")
def _bound(reading: ParsedPhrase, start: str | None) -> None:
    reading.begin("start" if start else "end")


@rule(rf"(?:5\?1(?=劳动)|6\?1(?=儿童)|11(?=国庆))?({'|'.join(map(re.escape, (*FEASTS, *FIXED)))})节?(?:那天|当天)?")
def _feast(reading: ParsedPhrase, name: str) -> None:
    if name in FIXED:
        reading.here.dates.append(FIXED[name])
    else:
        reading.here.set_feast(FEASTS[name])


@rule(r"(?:(\d{4}|\d\d)年)?(\d\d?)月份?(\d\d?)(?![\d点时:])[日号]?|(\d{4})[-/.](\d\d?)[-/.](\d\d?)[日号]?")
def _date(reading: ParsedPhrase, *groups: str) -> None:
    year, month, day = groups[:3] if groups[1] else groups[3:]
    reading.here.dates.append(Date(int(month), int(day), full_year(year)))


@rule(r"(\d\d?)/(\d\d?)(?:/(\d{4}))?|(\d\d?)[.-](\d\d?)[日号]")
def _numeric_date(reading: ParsedPhrase, first: str, second: str, year: str, month: str, day: str) -> None:
    if month:
        reading.here.dates.append(Date(int(month), int(day)))
    else:
        reading.add_numeric_date(int(first), int(second), full_year(year))


@rule(r"(\d{4})年|(\d\d?)月份?(?:(底|末)|(初))?|(\d\d?)(?:[日号]|(?=(?:[,和]\d\d?)+[日号]))")
def _part_of_a_date(reading: ParsedPhrase, year: str, month: str, end: str, start: str, day: str) -> None:
    here = reading.here
    if year:
        here.set_year(int(year))
    elif month:
        here.months.append(int(month))
        here.monthdays += [-1] if end else [1] if start else []
    elif here.dates and not here.monthdays:
        here.dates.append(here.dates[-1]._replace(day=int(day)))
    else:
        here.monthdays.append(int(day))


@rule("^第2[天日]|翌日|下1?个(工作日)")
def _following_day(reading: ParsedPhrase, working: str | None) -> None:
    reading.here.set_offset("day", 0 if working else 1)
    if working:
        reading.here.add_shift(Span(workdays=1), from_day=True)


@rule(r"(?:(最后)1?|(倒数)?第(\d\d?))个?(?:(天|日)|(工作日)|周([A-G]))")
def _placed(reading: ParsedPhrase, last: str, back: str, number: str, day: str, working: str, weekday: str) -> None:
    here, place = reading.here, -1 if last else -int(number) if back else int(number)
    if day and not re.search("[月年度]", reading.text):
        raise Vague("name the month")
    if day:
        here.monthdays.append(place)
    elif working:
        here.positions.append(place)
        here.weekdays += WORKWEEK
    else:
        here.nth.append((place, ord(weekday) - 65))


@rule(r"(?:(月|年)|(?<=[月年度]))(?:(底|末)|初(?!\d))")
def _edge(reading: ParsedPhrase, unit: str | None, end: str | None) -> None:
    reading.here.monthdays.append(-1 if end else 1)
    if unit == "年":
        reading.here.within = "year"


@rule(r"(下+|上+|这|本)1?个?(?:(?=周[A-G])|(周|星期|礼拜)(?!末)|(月))")
def _near_period(reading: ParsedPhrase, which: str, week: str | None, month: str | None) -> None:
    reading.here.set_offset("month" if month else "week", which.count("下") - which.count("上"))


@rule(r"(大*)([今本当明次来后昨去前])(?:(年)|天|日|儿个?|(?<=[今明昨])(?=[早晚晨夜]))")
def _near_day(reading: ParsedPhrase, further: str, which: str, year: str | None) -> None:
    unit: Unit = "year" if year else "day"
    reading.here.set_offset(unit, NEAR[which] + len(further) * (1 if NEAR[which] > 0 else -1))


@rule(r"周([A-G])[到至~-]周?([A-G])|(工作日|平日)|(周末|双休日)|周((?:[,和及与]?[A-G])+)")
def _weekdays(reading: ParsedPhrase, first: str, last: str, working: str, weekend: str, days: str) -> bool:
    if days and days.isalpha() and days.isascii() and list(days) != sorted(set(days)):
        return False  # 周五一起 is Friday and "together".
    if first:
        reading.here.weekdays += weekday_range(ord(first) - 65, ord(last) - 65)
    else:
        named = [ord(day) - 65 for day in re.findall("[A-G]", days or "")]
        reading.here.weekdays += WORKWEEK if working else (5, 6) if weekend else named
    reading.repeats |= bool(first or working) and reading.here is reading.main
    return True


@rule(rf"({PART})(?:(?<=[晚夜上])(?:凌晨|半夜|午夜))?")
def _part(reading: ParsedPhrase, word: str) -> None:
    # A lone 早 or 晚 may begin a word of the text, such as 晚餐.
    reading.loose_end = len(word) == 1 and not re.search(f"[今明每]{word}$", reading.text)
    if word in ("午夜", "半夜") and not re.search(rf"{word}\d", reading.text):
        reading.here.clocks.append(TimeOfDay(0, half="midnight"))
    else:
        reading.here.parts.append(PARTS[word])


@rule(
    r"(?:差(\d\d?)(分钟?|刻))?(\d\d?)(?:[点时]钟?(?:(半)钟?|差(\d\d?)(分钟?|刻)?|过?([123])刻钟?"
    r"|过?0?(\d\d?)(?![\d月号日次点])分?钟?(?:(\d\d?)秒)?)?"
    r"|(?::|(?:(?<=[上午晚]\d)|(?<=[上午晚]\d\d))\.)(\d\d)(?::(\d\d))?分?|(?=[ap]\.?m))[整正]?(?:([ap])\.?m\.?)?"
)
def _clock(reading: ParsedPhrase, *groups: str) -> None:
    short, unit, hour, half, short_after, unit_after, quarters, minute, second, mm, ss, meridiem = groups
    early = int(short or short_after or 0) * (15 if "刻" in (unit, unit_after) else 1)
    minutes = 30 if half else 15 * int(quarters) if quarters else int(minute or mm or 0)
    reading.loose_end = len(minute or "") == 1 and reading.text[-1].isdigit()
    marked = f"{meridiem}m" if meridiem else "24" if hour[0] == "0" else ""
    reading.here.clocks.append(TimeOfDay(int(hour), minutes, int(second or ss or 0), marked, early))


@rule("这个?时候|这个时间|此时|同1时间|现在(?=开始|起)")
def _same_time(reading: ParsedPhrase) -> None:
    reading.here.same_time = True


@rule("[和及与,](?=.)", loose=True)
def _and(reading: ParsedPhrase) -> None:
    if reading.excepting and not re.search(r"外|,(?:每|\D*\d+[点:])", reading.text):
        reading.begin("skip")


@rule(rf"^({SPAN})$", loose=True)
def _bare_length(reading: ParsedPhrase, text: str) -> None:
    reading.here.add_shift(span_of(text))


LANGUAGE.ignore("(?:大约|大概|约|请?[在于]|[公阳]历|_)(?=.)|(?<=.)(?:左右|前后|准时|的时候|之间|期间)")
LANGUAGE.ignore("(?<=.)(?:的|都|吧|啊|呀|哦|时)", loose=True)
LANGUAGE.refuse(
    "改天|[这下本]个?周末|回头|稍后|待会儿?|等会儿?|过?1会儿?后?|过几天|以后|有空|尽快|马上|现在",
    Vague,
    "give a day or a time",
)
