"""Patterns for the numbers in a sentence's text, which languages written in spaced words share."""

_MEASURES = (
    r"[%€$£°]|(?:k?g|mg|[mcd]?l|[ck]m|mm|gb|mb|lbs?|oz|cups?|tsp|tbsp|kilos?|lit(?:re|er|ro)s?|euros?|eur|dollars?"
    r"|pesos|bucks|pounds?|degrees|grad|grados|degres|percent|prozent|miles?|inch(?:es)?|meters?|metr[eo]s?)\b"
)
# A clock time or a numeric date that the grammar could not read.
UNREAD_NUMBER = r"(?<![\w/.:-])(?:\d\d?(?:[:.]\d\d)?-)?(?:\d\d?:\d\d|\d\d? ?[ap]\.?m)\b"


def numbers_in_text(labels: str, counted: str, numbers: str) -> list[str]:
    """Amounts, telephone numbers, and numbers after one of the `labels`, such as "room".

    `counted` matches the words, such as months, before which a number is a time even so. Digits after one
    of the `numbers` in words are not its minutes.
    """
    number = r"\d+(?:[.,/-]\d+)*"
    return [
        rf"(?<![\w:])({number}) ?(?:{_MEASURES})",
        rf"\b(?!\d)(?:{numbers}) (\d+) (?!{counted}|[ap]\.?m)",
        r"(?<![\w:.-])(\d{3}[ -]\d{3,}(?:[ -]\d+)*|24/7)\b",
        rf"\b(?:{labels})\.? (#?\d+(?:[.-]\d+)*)(?![\w:./]*\w| ?(?:[ap]\.?m|h|{counted})\b|\.\d*\.|\. (?:{counted})\b)",
    ]


def doubtful_numbers(before_a_time: str, noun: str) -> list[str]:
    """2.50 may be a price and 2-3 an amount. In "at 9 20 pushups" the 20 may be minutes."""
    return [
        (
            rf"(?:^|\b(?:{before_a_time}),? )\d[\d.-]+|(?<![\w:./-])(\d\d?\.\d\d?(?![\w.:/-]| ?(?:[ap]\.?m|uhr|h)\b)"
            rf"|\d\d?[-/]\d\d?{noun})"
        ),
        rf"(?<![:.\d])\d\d?(?: ?h| uhr| heures)? ([1-5]\d){noun}",
    ]
