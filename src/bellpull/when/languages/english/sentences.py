"""The patterns that take an English sentence apart."""

from bellpull.when.grammar import SentencePatterns

_DAYS = r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|today|tonight|tomorrow|tmrw?"
_MONTHS = (
    r"jan(?:uary)?|feb(?:ruary)?|march|april|june|july|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?"
)
_UNITS = r"(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|weekday|weekend|week|fortnight|month|year)s?"
_NUMBER = r"\d+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_LABELS = "chapter page room number no item gate line step part lesson unit section level floor episode issue pr"
_AFTER_NO_LABEL = "".join(rf"(?<!{label} )" for label in _LABELS.split())
_FEASTS = (
    r"christmas|xmas|easter|thanksgiving|halloween|black friday|new year'?s?|valentine'?s?(?: day)?"
    r"|(?:mother|father)'?s day"
)
_AFTER_NO_PREPOSITION = "".join(
    rf"(?<!\b{word} )" for word in ("on", "this", "next", "every", "the", "before", "after", "until")
)

SENTENCE_PATTERNS = SentencePatterns(
    request=r"(?:(?:please|can you|could you),?\s+)*(?:remind\s+(?:me|us)|set\s+a\s+reminder)\b(?:\s+(?:to|that)\b)?",
    articles=(" a",),
    connective=r"(?:to|that)\b",
    time_in_text=(
        rf"\b(?:(?:{_DAYS})\b(?!'s)|(?:at|by) \d\d?(?![\w%.]| [a-z])|\d\d? ?[ap]\.?m\b|\d:\d\d|o'?clock|noon|midnight"
        rf"|(?:every|each|next) (?:other |\d+ )?(?:{_UNITS}|morning|evening|night)\b(?!'s)"
        rf"|in (?:{_NUMBER}|an?|a few) ?{_UNITS}\b|(?:{_MONTHS}) \d\d?(?:st|nd|rd|th)?\b)"
    ),
    time_before_phrase=(
        r"\b(?:next|last|every|other|until|till|before|after|except|not|or|ish|early|late|mid|half|quarter|past|between"
        rf"|daily|weekly|monthly|morning|afternoon|evening|sometime|\d+(?:st|nd|rd|th)|(?:{_UNITS}) (?:of|from)"
        rf"|{_AFTER_NO_LABEL}(?<![#\w.-])(?:{_NUMBER})(?: to)?)$"
    ),
    time_after_phrase=(
        r"^(?:-?ish|or|before|after|until|till|except|unless|not|if|next|every|daily|weekly|monthly|yearly|time|[ap]m"
        rf"|[cia]st|{_UNITS}|{_NUMBER}|\d+(?:st|nd|rd|th)|(?:at|and|to|for) (?:{_NUMBER}))\b"
    ),
    text_at_phrase_end=(
        r"\b(?:[pcme]t|z|(?:hour|dai|night|week|month|quarter|year)ly|annual|once|twice|only|(?<=s )time"
        rf"|{_AFTER_NO_PREPOSITION}(?:{_FEASTS}|sun|sat|wed)"
        r"|(?:(?<=\d )|(?<=[ap]m ))(?:morning|afternoon|evening|night|first|third)"
        r"|(?<=\d )\d\d)$"
    ),
    text_at_phrase_start=rf"^(?:the (?:sun|sat)|{_FEASTS}|(?:morning|afternoon|evening|night)(?= to| on))\b",
)
