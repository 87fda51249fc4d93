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
_BOOKS_NAMED_LIKE_PEOPLE = one_of("""
    matthew mark luke john james peter timothy isaiah jeremiah ezekiel daniel joshua samuel micah job ruth kings
    juan mateo marcos lucas isaias jean matthieu marc luc esaie johannes matthae?us markus lukas jesaja
""")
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
        rf"(?<![\w:])(\d++(?:[.,/-]\d++){{0,5}}) ?(?:[%€$£°]|{_MEASURE}\b)",
        # "at five [20] pushups"
        rf"\b(?!\d)(?:{numbers}) (\d+) (?!{counted})",
        # "call [555 1234]"
        r"(?<![\w:.-])(\d{3}[ -]\d{3,}(?:[ -]\d+)*|24/7)\b",
        # "room [12]"
        rf"\b(?:{labels})\.? (#?\d+(?:[.-]\d+)*)(?!{goes_on_as_a_time})",
        # "the [1040]", but not a year
        rf"\b(?:{articles}) (?!20[2-9]\d)(\d{{3,4}})(?!{goes_on_as_a_time})",
    ]


def verses_and_ratios(*, books: str, reading: str, ratios: str, before_a_time: str) -> list[str]:
    """Numbers with a colon that nothing marks as a time, in a sentence about a passage or a proportion.

    `books` match names that no person has, `reading` the verbs for a passage, and `ratios` any word for a proportion.
    """
    number = rf"(\d{{1,3}}:\d\d(?:-\d\d?)?)(?![\w:]| ?(?:{AM_PM}|h|uhr)\b)"
    name = rf"\b(?!(?:{before_a_time}|{reading})\b)(?:(?-i:[A-Z])\w{{1,20}}|{_BOOKS_NAMED_LIKE_PEOPLE})"
    marked = rf"\b(?:{before_a_time}),? \d+:\d"
    return [
        # "Psalm [23:10]", "scale [1:50]"
        rf"\b(?:{books}|{ratios})\.? {number}",
        # "share John [3:16]", since few appointments are at such a minute
        rf"\b{_BOOKS_NAMED_LIKE_PEOPLE} (?=\d+:\d[1-46-9]){number}",
        # "read John [3:16]", but not "read to John 7:30" or "call John 3:15"
        rf"\b(?:{reading}) (?:(?:\d|aloud|from|on|de|en|dans|sur|aus|uber) )?{name} {number}",
        rf"{name} {number}(?= (?:{reading})\b)",
        # "dilute the bleach [1:10]"
        rf"\b(?:{ratios})\b[^,;]{{0,60}}?(?:{marked}| (?=1:){number})",
        rf"{marked}|{_NOT_WITHIN_A_NUMBER}{number}(?= (?:{ratios})\b)",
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
