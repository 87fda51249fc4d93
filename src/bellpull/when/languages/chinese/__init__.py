"""Chinese, simplified and traditional. Rules see simplified characters and Arabic digits, with no spaces."""

import re

from bellpull.when.errors import Ambiguous, Vague
from bellpull.when.grammar import Language, PhraseRules, SentencePatterns
from bellpull.when.languages import CHINESE_CHARACTER
from bellpull.when.languages.chinese.words import NUMERAL, PART, TERMS, tokenize
from bellpull.when.meanings import date, every_unit, fill, next_workday, nth_day, numeric_date, shift
from bellpull.when.parsed import Length, ParsedPhrase, PartOfDay, Span, TimeOfDay

_RULES = PhraseRules()
_RULES.add(r"<zone>时间|(?P<zone>(utc|gmt)([+-]\d+(:\d\d)?)?|[a-z]+/[a-z_/]+)(时间)?")


@_RULES.on(r"每(?P<skipping>隔)?(?P<words><length>)(?![\d.]+[号日])")
def _every(parsed: ParsedPhrase, words: str, length: Length, skipping: str = "") -> bool:
    span = Span.of(length)
    if (re.fullmatch(r"\d+[月日]", words) and not skipping) or span.workdays == 1:
        return False
    if skipping and (span.days in (1, 7) or span.months == 1) and "半" not in words:
        parsed.assume("Skipping one is read as every second one.")
        length = [*length, *length]
    fill(parsed, every=length, **{"within": "quarter"} if "季度" in words else {})
    return True


_RULES.add(
    r"每((?P<number>隔)个?|个?(?!工作日))<unit>|(?P<number>隔)(?P<unit>天|日|周(?![A-G]))|天(?P<unit>天)", every_unit
)
_RULES.add(r"((每隔?|隔)<number>|每?(?P<number>隔)|每)个?(?=周[A-G])", every_unit, unit="week")
_RULES.add(r"每个?(?P<minute>[整半])点", every=[(1, "hour")])
_RULES.add(r"(?<=时)的?((?P<minute>[整半])点|第?<minute>分(?!钟))", only_if=lambda parsed: parsed.step)
_RULES.add("每逢?个?(?=.)", every=[])


@_RULES.on(r"(?P<total>1?共|总共|重复|连续)?(提醒)?各?<number>[次遍]")
def _count(parsed: ParsedPhrase, number: int, total: str = "") -> None:
    if total or not parsed.repeats or (number > 1 and len(parsed.main.clocks) == 1):
        parsed.set_count(number)
    elif parsed.step and number > 1:
        raise Ambiguous("write 共 before a total")
    else:
        parsed.per_period = number


_RULES.add(r"(持续|连续|为期|1?共)<lasting>")
_RULES.add(r"(接下来|未来|今后)的?<lasting>[内里]?", only_if=lambda parsed: "每" in parsed.text, lasts_from_now=True)
_RULES.add(r"然后|之后(?=每)|以后(?=每)|重复", only_if=lambda parsed: "每" in parsed.text, loose=True)


@_RULES.on(r"再?过(?P<words><length>)")
@_RULES.on(r"(再?过)?(?P<words><length>)[以之过]?<sign>(?!天)")
def _from_now(parsed: ParsedPhrase, words: str, length: Length, sign: int = 1) -> bool:
    if re.search(r"\d月|^\d{4}年", words) and not re.fullmatch(r"\d\d?月", words):
        return False  # 3月5日前 is a date, not a length.
    shift(parsed, length, sign)
    return True


_RULES.add(
    r"((?<=.)|(?=[以之]?[前后][\d半个]+(分|小时|钟头)))(的|[以之])?<sign><length>|提<sign><length>",
    shift,
    from_day=True,
)
_RULES.add(r"[之以]前|前(?![后天年])|许", only_if=lambda parsed: parsed.current.clocks)
_RULES.add(r"(最晚|最迟|不晚于|不迟于)(?=.*\d[点:])|(?<=\d)\.$")


@_RULES.on(
    r"(法定)?节假日除外|(除了?|不含|不包括|跳过)(法定)?节假日([以之]?外)?",
    country="CN",
    assumed="Public holidays are taken as those of mainland China.",
)
@_RULES.on(r"(?P<weekdays>周末|(周[A-G]+和?)+)除外")
def _whole_exception(parsed: ParsedPhrase, **days: object) -> None:
    fill(parsed, clause="skip", **days)
    parsed.current = parsed.main


_RULES.add(r"除了?(?!夕|外)|不含|不包括|跳过|,(?=[^,]+除外)", clause="skip")


@_RULES.on(r"除外|[以之]?外|开始|起(?!床)|为止|截止|结束|止")
def _close_clause(parsed: ParsedPhrase) -> bool:
    """The marker follows its clause, so in 明天开始每天 what was read as the main clause becomes the start."""
    if parsed.current is parsed.main:
        if parsed.repeats or not parsed.main.is_dated() or "每" not in parsed.text:
            return parsed.main.window
        parsed.start_from_main()
    parsed.current = parsed.main
    return True


@_RULES.on(rf"[从自](?=({PART})?\d\d?[点时:][^到至开起]*[到至]|周[A-G][到至])")
def _start_of_a_range(parsed: ParsedPhrase) -> None:
    parsed.current = parsed.main


_RULES.add(
    rf"(到|至|~|-)(?=({PART})?\d\d?[点时:])", only_if=lambda parsed: len(parsed.current.clocks) == 1, window=True
)
_RULES.add("[从自]", clause="start")
_RULES.add("1?直到|截[止至]到?|持续到|到(?=.)|至(?=.)", clause="end")

# Dates.
_RULES.add(r"(5\?1(?=劳动)|6\?1(?=儿童)|11(?=国庆))?(<feast>|<dates>)节?(那天|当天)?")
_RULES.add(r"((?P<year>\d{4}|\d\d)年)?<months>月份?<monthdays>(?![\d点时:])[日号]?", date)
_RULES.add(r"<year>[-/.]<months>[-/.]<monthdays>[日号]?|<months>[.-]<monthdays>[日号]", date)
_RULES.add(r"<numbers>/<numbers>(/<year>)?", numeric_date)
_RULES.add(r"<year>年|<months>月份?(?P<monthdays>[底末初])?")


@_RULES.on(r"<monthdays>([日号]|(?=([,和]\d\d?)+[日号]))")
def _day_of_month(parsed: ParsedPhrase, monthdays: list[int]) -> None:
    clause = parsed.current
    if clause.dates and not clause.monthdays:
        clause.dates.append(clause.dates[-1]._replace(day=monthdays[0]))
    else:
        clause.monthdays += monthdays


_RULES.add("^第2[天日]|翌日", offsets={"day": 1})
_RULES.add("下1?个工作日", next_workday)
_RULES.add("<places>个?(?P<weekdays>工作日|周[A-G])", nth_day)
_RULES.add("<places>个?[天日]", nth_day, only_if=lambda parsed: re.search("[月年度]", parsed.text))
_RULES.refuse("<places>个?[天日]", Vague, "name the month")
_RULES.add(r"年(?P<monthdays>[底末]|初(?!\d))", within="year")
_RULES.add(r"(月|(?<=[月年度]))(?P<monthdays>[底末]|初(?!\d))")
_RULES.add(r"(?P<offsets>(下+|上+|这|本)1?个?((?=周[A-G])|(周|星期|礼拜)(?!末)|月))")
_RULES.add(r"(?P<offsets>大*[今本当明次来后昨去前](年|天|日|儿个?|(?<=[今明昨])(?=[早晚晨夜])))")
_RULES.add(r"(?P<weekdays>周[A-G][到至~-]周?[A-G]|工作日|平日)", recurs=True)


@_RULES.on(r"(?P<weekdays>周末|双休日|周(?P<letters>([,和及与]?[A-G])+))")
def _weekdays(parsed: ParsedPhrase, weekdays: list[int], letters: str = "") -> bool:
    if letters.isalpha() and letters.isascii() and weekdays != sorted(set(weekdays)):
        return False  # 周五一起 is Friday and "together".
    fill(parsed, **{"recurs": True} if letters and weekdays[2:] else {}, weekdays=weekdays)
    return True


@_RULES.on(r"(?P<word><parts>)((?<=[晚夜上])(凌晨|半夜|午夜))?")
def _part_of_day(parsed: ParsedPhrase, word: str, parts: list[PartOfDay]) -> None:
    # A lone 早 or 晚 may begin a word of the text, such as 晚餐.
    parsed.loose_end = len(word) == 1 and not re.search(f"[今明每]{word}$", parsed.text)
    if word in ("午夜", "半夜") and not re.search(rf"{word}\d", parsed.text):
        fill(parsed, clocks=[TimeOfDay(0, half="midnight")])
    else:
        fill(parsed, parts=parts)


@_RULES.on(
    r"(差(?P<early>\d\d?刻|\d\d?(?=分))(分钟?)?)?(?P<hour>\d\d?)([点时]钟?((?P<minute>半)钟?|差(?P<early>\d\d?刻?)(分钟?)?"
    r"|过?(?P<minute>[123]刻)钟?|过?0?(?P<minute>(?P<digits>\d\d?))(?![\d月号日次点])分?钟?((?P<second>\d\d?)秒)?)?"
    r"|(:|((?<=[上午晚]\d)|(?<=[上午晚]\d\d))\.)(?P<minute>\d\d)(:(?P<second>\d\d))?分?|(?=[ap]\.?m))"
    r"[整正]?((?P<half>[ap])\.?m\.?)?"
)
def _clock(parsed: ParsedPhrase, hour: str, half: str = "", digits: str = "", **numbers: int) -> None:
    # In a sentence, the 5 of 3点5 may begin the text.
    parsed.loose_end = len(digits) == 1 and parsed.text[-1].isdigit()
    minute, second, early = (numbers.get(name, 0) for name in ("minute", "second", "early"))
    fill(parsed, clocks=[TimeOfDay(int(hour), minute, second, f"{half}m" if half else "24" * (hour[0] == "0"), early)])


_RULES.add("这个?时候|这个时间|此时|同1时间|现在(?=开始|起)", same_time=True)
_RULES.add(
    "[和及与,](?=.)",
    only_if=lambda parsed: parsed.in_exception and not re.search(r"外|,(每|\D*\d+[点:])", parsed.text),
    loose=True,
    clause="skip",
)
_RULES.add("^<length>$", shift, loose=True)
_RULES.add("(大约|大概|约|请?[在于]|[公阳]历|_)(?=.)|(?<=.)(左右|前后|准时|的时候|之间|期间)")
_RULES.add("[和及与,](?=.)|(?<=.)(的|都|吧|啊|呀|哦|时)", loose=True)
_RULES.refuse(
    "改天|[这下本]个?周末|回头|稍后|待会儿?|等会儿?|过?1会儿?后?|过几天|以后|有空|尽快|马上|现在",
    Vague,
    "give a day or a time",
)

_COUNT = rf"(?:\d+|{NUMERAL}+)"
_SENTENCE_PATTERNS = SentencePatterns(
    request=(
        "(?:请|請|麻烦|帮我|幫我)*(?:你)?(?:记得|記得)?(?:提醒|叫|通知)(?:一下)?我(?:一下)?|记得|記得|(?:别|別|不要)忘[了记記]了?"
        rf"|[请請](?=[\d半今明每]|{NUMERAL})"
    ),
    connective="的时候|的時候",
    thanks="谢谢你?|謝謝你?",
    in_text=(
        # "买[一点]水果", but not "下午一点"
        r"[午上晨晚早夜天日号號到][一1][点點]|(?:周|週|星期).一[点點]|(?<![十\d])(一[点點])(?![半钟鐘整\d一二三四五十])",
        # "去[3号]楼"
        rf"({_COUNT}[号號])(?:楼|樓|线|線|门|門|房|床|馆|館|厅|廳|口|窗|柜|会议室|站台|电池|桌|车|教室|诊室)",
        # "讨论[第三点]"
        rf"(第{_COUNT}[点點天])",
        # "交[周报]"
        r"(下午茶|早[餐饭飯点會会操]|晚[餐饭飯会會宴]|午[餐饭飯觉睡休]|夜宵|晨[跑会练]|夜跑|周[报報会]|月[报報饼]|日[报報记]|年[报会终])",
        # "看[前10分钟]的视频", but not "开会前10分钟提醒我"
        rf"[提点點分半\d][以之]?[前后後]|(?<!提)([前后後](?:{_COUNT}|半)[个個]?半?(?:分[钟鐘]|小[时時]))(?!提醒|叫|通知|[，,。]|$)",
        # "3点[前]往机场"
        r"[点點分半](前)[往台臺门門去]|[点點](许)[愿可]",
        # "买[圣诞]礼物"
        r"(圣诞|聖誕|春节|春節|中秋|端午|国庆|國慶|感恩|情人|劳动|儿童|母亲|父亲|教师|青年|妇女|复活|清明|元宵)(?![节節前后後当那早上中下晚\d])",
    ),
    maybe_text=(r"(?<=[点點分半\d])(每[天日周週月年])(?![一二三四五六日天\d])(?=\w)",),
    # "读约翰福音[3:16]", "按[1:10]稀释"
    maybe_amounts=(
        r"(?:福音|诗篇|詩篇|箴言|世[记記]|[前后後][书書]|比例|按照?) ?(\d+:\d\d)",
        r"(\d+:\d\d) ?的?(?:比例|稀[释釋])",
    ),
    topic="关于|關於",
    topic_follows="的(?!时候|時候)",
    subclause="说|說|告诉|告訴|问|問|通知",
    unread_time=(
        rf"[今明后後][天晚早]|(?:周|週|星期|礼拜|禮拜)[一二三四五六日天]|[上下中]午|晚上|每[天周週月年]"
        rf"|{_COUNT}[点點]|\d:\d\d|(?:分钟|分鐘|小时|小時|天)[以之]?[后後]|月{_COUNT}[号號日]|[农農阴陰][历曆]"
    ),
    vague_hour="(?:下班|上班|放学|[饭飯餐]|睡觉?|起床)[以之]?[前后後时]",
    before_time=r"(?:[每下上或第]|除了|之前|以前|\d)$",
    after_time=r"^(?:[或多几幾半]|[之以]?[前后後](?![往台臺门門去])|到\d|除(?![草尘虫])|左右)",
    morning_text=("^(?:起床|吃?早[餐饭飯]|晨跑)", "早上"),
    evening_text=("^(?:吃晚[餐饭飯]|睡觉|睡覺|夜跑)", "晚上"),
    word_boundary=rf"(?<=\S)(?=\s)|(?<={CHINESE_CHARACTER})|(?={CHINESE_CHARACTER})",
)
LANGUAGE = Language("zh", tokenize, TERMS, _RULES, _SENTENCE_PATTERNS, separator="")
