"""Chinese vocabulary, and the tokenizer that turns numerals into digits."""

import re
from fractions import Fraction

from bellpull.when.days import WEEKEND, WORKWEEK
from bellpull.when.grammar import Term, Token
from bellpull.when.parsed import Date, Length, cyclic_range, full_year
from bellpull.when.zones import find_zone

_SIMPLIFIED = str.maketrans(
    "週禮點時鐘後號個兩間過這現兒開從約節聖誕慶國陽勞動婦親師萬復曆歷來內準將凌淩裏東紐倫灣亞續雙數當頭臘請為於、〇",
    "周礼点时钟后号个两间过这现儿开从约节圣诞庆国阳劳动妇亲师万复历历来内准将凌凌里东纽伦湾亚续双数当头腊请为于,零",
)
_DIGITS = dict(zip("零一二三四五六七八九两俩", (*range(10), 2, 2), strict=True))
NUMERAL = "[零一二三四五六七八九两俩十百千廿卅]"
_UNIT_AHEAD = "(?![十百点时:])"
# After 周 each numeral is a weekday of its own, so 周一三五 is three days and 周五十点 is Friday at ten.
_TOKEN = re.compile(
    rf"(?P<week>(?:周|星期|礼拜)(?:[一二三四五六日天]|[1-7](?![\d:]{{2}}\D|[点:])|[1-7](?=\d\d?[点:]))(?!次)"
    rf"(?:[,和及与到至~-]?[一二三四五六日]{_UNIT_AHEAD}|[,和到至~-][1-7](?![\d点时:次月号]))*)"
    rf"|(?P<number>{NUMERAL}+)|\d+|\S"
)
_WEEKDAYS = dict(zip("一二三四五六日天1234567", "ABCDEFGGABCDEFG", strict=True))
# By their first character.
_UNITS = {"秒": "sec", "分": "min", "刻": "quarter hour", "小": "hour", "钟": "hour", "天": "day", "日": "day"}
_UNITS |= {"工": "workday", "周": "week", "星": "week", "礼": "week", "月": "month", "季": "quarter", "年": "year"}
_UNIT = "(?:秒钟?|分钟?|刻钟|小时|钟头|工作日|天|日|周(?![A-G末])|星期|礼拜|月|季度|年)"
_SO_MANY = rf"(\d+(\.\d+)?个?半?|半个?){_UNIT}半?"
_PARTS = {
    "凌晨": "small hours",
    **dict.fromkeys(("早上", "早晨", "清晨", "清早", "早间", "1早", "1大早", "早", "晨"), "morning"),
    **dict.fromkeys(("上午", "午前"), "forenoon"),
    **dict.fromkeys(("中午", "正午", "午间", "晌午"), "noon"),
    **dict.fromkeys(("下午", "午后"), "afternoon"),
    **dict.fromkeys(("傍晚", "黄昏"), "evening"),
    **dict.fromkeys(("晚上", "晚间", "夜里", "夜间", "夜晚", "深夜", "半夜", "午夜", "晚", "夜"), "night"),
}
PART = "|".join(_PARTS)
_FEASTS = {
    "元旦": "New Year's Day",
    "情人": "Valentine's Day",
    "妇女": "Women's Day",
    "愚人": "April Fools' Day",
    "劳动": "May Day",
    "儿童": "Children's Day",
    "母亲": "Mother's Day",
    "父亲": "Father's Day",
    "万圣": "Halloween",
    "感恩": "Thanksgiving",
    "复活": "Easter",
    "平安夜": "Christmas Eve",
    "圣诞": "Christmas",
    "耶诞": "Christmas",
    "春节": "Chinese New Year",
    "大年初1": "Chinese New Year",
    "除夕": "Chinese New Year's Eve",
    "大年30": "Chinese New Year's Eve",
    "元宵": "Lantern Festival",
    "清明": "Qingming Festival",
    "端午": "Dragon Boat Festival",
    "中秋": "Mid-Autumn Festival",
    "重阳": "Double Ninth Festival",
}
_FIXED = {"国庆": Date(10, 1), "教师": Date(9, 10), "植树": Date(3, 12), "青年": Date(5, 4), "双11": Date(11, 11)}
_FIXED |= {"5?1": Date(5, 1), "6?1": Date(6, 1)}
_PLACES = (
    "北京:beijing 中国:beijing 上海:shanghai 香港:hong_kong 台北:taipei 台湾:taipei 东京:tokyo 日本:tokyo 首尔:seoul "
    "新加坡:sgt 伦敦:london 英国:london 巴黎:paris 柏林:berlin 纽约:new_york 美东:et 美西:pt 洛杉矶:la 悉尼:sydney"
)
_ZONES = dict(pair.split(":") for pair in _PLACES.split())
_NEAR = {"今": 0, "本": 0, "当": 0, "明": 1, "次": 1, "来": 1, "后": 2, "昨": -1, "去": -1, "前": -2}
_DAY_GROUPS = {"工作日": WORKWEEK, "平日": WORKWEEK, "周末": WEEKEND, "双休日": WEEKEND}
_NUMBERS = {"隔": 2, "整": 0, "半": 30, "初": 1, "底": -1, "末": -1}


def _number(text: str) -> int:
    return _NUMBERS[text] if text in _NUMBERS else int(text.rstrip("刻")) * (15 if "刻" in text else 1)


def _places(text: str) -> list[int]:
    return [-1 if "最后" in text else int(text.partition("第")[2]) * (-1 if "倒数" in text else 1)]


def _length(text: str) -> Length:
    return [
        (Fraction(number or 0) + Fraction(bool(half or more), 2), _UNITS[unit[0]])
        for number, half, unit, more in re.findall(rf"([\d.]*)个?(半?)个?({_UNIT})(半?)", text)
    ]


def _weekdays(text: str) -> list[int]:
    days = [ord(letter) - ord("A") for letter in re.findall("[A-G]", text)]
    return cyclic_range(days[0], days[1], range(7)) if re.search("[到至~-]", text) else days or list(_DAY_GROUPS[text])


def _offsets(text: str) -> dict[str, int]:
    if text[0] in "下上这" or re.fullmatch("本[^年天日儿]*", text):
        return {"month" if "月" in text else "week": text.count("下") - text.count("上")}
    step = _NEAR[text.lstrip("大")[0]]
    return {"year" if "年" in text else "day": step + text.count("大") * (1 if step > 0 else -1)}


TERMS = {
    **dict.fromkeys(("length", "lasting"), Term(rf"{_SO_MANY}(又?(?!\d+月\d+[日号]){_SO_MANY})*", _length)),
    **dict.fromkeys(("months", "monthdays", "numbers"), Term(r"\d\d?", lambda text: [_number(text)])),
    **dict.fromkeys(("minute", "second", "early"), Term(r"[0-5]?\d", _number)),
    "number": Term(r"\d+", _number),
    "places": Term(r"最后1?|(倒数)?第\d\d?", _places),
    "unit": Term(_UNIT, lambda text: _UNITS[text[0]]),
    "sign": Term.of({"后": 1, "前": -1}),
    "weekdays": Term("", _weekdays),
    "year": Term(r"\d{4}", full_year),
    "offsets": Term("", _offsets),
    "feast": Term.of(_FEASTS),
    "dates": Term.of({name: [day] for name, day in _FIXED.items()}),
    "parts": Term.of({word: [part] for word, part in _PARTS.items()}),
    "zone": Term("|".join(_ZONES), lambda name: find_zone(_ZONES.get(name, name))),
}


def _numeral(text: str) -> str:
    text = text.replace("廿", "二十").replace("卅", "三十")
    if not re.search("[十百千]", text):
        # 两三 is "two or three", and must not become 23.
        joint = "?" if len(text) == 2 and "零" not in text else ""
        return joint.join(str(_DIGITS[char]) for char in text)
    if not re.fullmatch("(?:.千零?)?(?:.百零?)?(?:[^十]?十)?[^十百千]?", text) or re.search("[十百千][百千]", text):
        return "?"
    total = digit = 0
    for char in text:
        if scale := {"十": 10, "百": 100, "千": 1000}.get(char):
            total, digit = total + (digit or 1) * scale, 0
        else:
            digit = _DIGITS[char]
    return str(total + digit * {"百": 10, "千": 100}.get(text[-2:-1], 1))


def tokenize(phrase: str) -> list[Token]:
    """A weekday becomes 周 and a capital from A for Monday, which nothing in a lowered phrase can be taken for."""
    kept = [(char, at) for at, char in enumerate(phrase.translate(_SIMPLIFIED)) if char not in "()"]
    text = "".join(char for char, _ in kept)
    # A space matters only between digits, as in 3月5 10:00.
    kept = [
        pair for i, pair in enumerate(kept) if pair[0] != " " or (text[i - 1 : i] + text[i + 1 : i + 2]).isdecimal()
    ]
    text = "".join(char for char, _ in kept)
    tokens: list[Token] = []
    for found in _TOKEN.finditer(text):
        word = found[0]
        if found["week"]:
            word = "周" + "".join(_WEEKDAYS.get(char, char) for char in re.sub("周|星期|礼拜", "", word))
        elif found["number"]:
            word = _numeral(word)
        elif text.startswith("元月", found.start()):
            word = "1"
        apart = bool(tokens) and tokens[-1][0][-1].isdigit() and word[0].isdigit()
        tokens.append(("_" * apart + word, kept[found.start()][1]))
    return tokens
