"""Builds the sentence patterns of languages written in spaced words, and holds those for numbers, which they share."""


def either(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


def one_of(words: str) -> str:
    """A pattern for any of these, which have spaces between them. An underscore is a space within one."""
    return either(*words.split()).replace("_", " ")


def word_other_than(*patterns: str) -> str:
    return rf"(?!{either(*patterns)}\b)[a-z]\w*"


def text_words(words: str, *, after: str = "", before: str = "", not_before: str = "", unless: str = "") -> str:
    """A pattern for `in_text` or `maybe_text`: whole `words` that stand after, before, or not before other words.

    Whatever `unless` matches is passed over, even if the words are within it.
    """
    exception = f"{unless}|" if unless else ""
    start = rf"\b(?:{after}) " if after else r"(?<!\w)"
    required = rf"(?= (?:{before})\b)" if before else ""
    forbidden = rf"(?! (?:{not_before})\b)" if not_before else ""
    return rf"{exception}{start}({words})(?!\w){required}{forbidden}"


AM_PM = r"[ap]\.?m"
_MEASURE = one_of(r"""
    k?g mg [mcd]?l [ck]m mm gb mb lbs? oz cups? tsp tbsp kilos? lit(?:re|er|ro)s? euros? eur dollars? pesos bucks
    pounds? degrees grad grados degres percent prozent miles? inch(?:es)? meters? metr[eo]s?
""")
_NOT_WITHIN_A_NUMBER = r"(?<![\w:./-])"
# A clock time or a range of them that the grammar could not read.
UNREAD_NUMBER = rf"{_NOT_WITHIN_A_NUMBER}(?:\d\d?(?:[:.]\d\d)?-)?(?:\d\d?:\d\d|\d\d? ?{AM_PM})\b"


def numbers_in_text(*, labels: str, articles: str, counted: str, numbers: str) -> list[str]:
    """Amounts, telephone numbers, and numbers that name something.

    `counted` matches the words, such as months and "pm", before which a number is a time even so.
    `numbers` are those in words.
    """
    goes_on_as_a_time = either(r"[\w:./]*\w", rf" ?(?:h|{counted})\b", r"\.\d*\.", rf"\. (?:{counted})\b")
    return [
        # "[1.5] kg", "[20]%"
        rf"(?<![\w:])(\d+(?:[.,/-]\d+)*) ?(?:[%€$£°]|{_MEASURE}\b)",
        # "at five [20] pushups"
        rf"\b(?!\d)(?:{numbers}) (\d+) (?!{counted})",
        # "call [555 1234]"
        r"(?<![\w:.-])(\d{3}[ -]\d{3,}(?:[ -]\d+)*|24/7)\b",
        # "room [12]"
        rf"\b(?:{labels})\.? (#?\d+(?:[.-]\d+)*)(?!{goes_on_as_a_time})",
        # "the [1040]", but not a year
        rf"\b(?:{articles}) (?!20[2-9]\d)(\d{{3,4}})(?!{goes_on_as_a_time})",
    ]


def doubtful_numbers(*, before_a_time: str, noun: str, counted_noun: str = "") -> list[str]:
    """Numbers that may be a time or not. `counted_noun` is a noun that can follow 10 or more, if not all can."""
    marked_as_a_time = rf"(?:^|\b(?:{before_a_time}),? )\d[\d.-]+"
    price = rf"\d\d?\.\d\d?(?![\w.:/-]| ?(?:{AM_PM}|uhr|h)\b)"
    amount = rf"\d\d?[-/]\d\d?(?= {noun})"
    return [
        # "pay [2.50]", "buy [2-3] lemons"
        rf"{marked_as_a_time}|{_NOT_WITHIN_A_NUMBER}({price}|{amount})",
        # "at 9 [20] pushups"
        rf"(?<![:.\d])\d\d?(?: ?h| uhr| heures)? ([1-5]\d)(?= {counted_noun or noun}\b)",
    ]
