"""The patterns that take an English sentence apart. In each example, brackets mark the words that are text."""

from bellpull.when.grammar import SentencePatterns
from bellpull.when.languages.alphabetic.sentences import (
    AM_PM,
    UNREAD_NUMBER,
    doubtful_numbers,
    either,
    numbers_in_text,
    one_of,
    text_words,
    verses_and_ratios,
    word_other_than,
)

_FULL_WEEKDAY = one_of("monday tuesday wednesday thursday friday saturday sunday")
_WEEKDAY = either(_FULL_WEEKDAY, one_of("mon tues? weds? thu(?:rs?)? fri sat sun"))
_DAY = either(f"{_WEEKDAY}s?", one_of("today tonight tonite tom+or+ow tmrw? tmw tomo weekdays? weekends? m-f mwf"))
_MONTH = one_of("""
    jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sept?(?:ember)? oct(?:ober)?
    nov(?:ember)? dec(?:ember)?
""")
_UNIT = one_of("sec second min minute hour hr day weekday weekend week fortnight month quarter year") + "s?"
_NUMBER_WORD = one_of("one two three four five six seven eight nine ten eleven twelve")
_NUMBER = either(r"\d+", _NUMBER_WORD)
_ORDINAL = one_of(r"\d+(?:st|nd|rd|th) first second third fourth fifth sixth seventh eighth ninth tenth")
_CLOCK = either(rf"\d\d?(?:[:.]\d\d)? ?{AM_PM}\.?", r"\d\d?[:.]\d\d", f"{_NUMBER} o'?clock", "noon|midday|midnight")
_PART = one_of("morning afternoon evening night")
_OFTEN = one_of("hourly daily nightly (?:bi-?)?weekly fortnightly monthly quarterly yearly annual everyday")
_FEAST_DAY = one_of("day eve sunday monday")
_FEAST_NAME = one_of("""
    christmas xmas easter thanksgiving halloween black_friday cyber_monday (?:chinese_)?new_year'?s? valentine'?s?
    mother'?s_day father'?s_day
""")
_FEAST = f"{_FEAST_NAME}(?: {_FEAST_DAY})?"
_PERIOD_END = either("(?:month|year|quarter)[ -]end", f"end[ -]of[ -](?:the[ -])?{_UNIT}")
_DATE = either(rf"{_MONTH} \d\d?(?:st|nd|rd|th)?", rf"\d\d? {_MONTH}", f"{_ORDINAL} of {_MONTH}", r"\d\d?/\d\d?")
_DESCRIBING = either(
    _WEEKDAY,
    _CLOCK,
    _PART,
    _OFTEN,
    _DATE,
    _ORDINAL,
    _FEAST,
    _PERIOD_END,
    rf"\d+ {_UNIT}",
    "weekend|weekday|eod|next[ -]day",
)
_SMALL_WORD = one_of("""
    about after again and an? around as at because before but by each every except excluding for from i if in is my
    next of on onwards? or please re regarding remind repeat(?:ing|s)? sharp so starting that the then this through
    thru till? times? to too until we when with without o'?clock ish only last past lunch(?:time)? midday eod arvo
    early late noon midnight
""")
# A word that the time before it could be describing.
_NOUN = word_other_than(_SMALL_WORD, AM_PM, _DAY, _MONTH, f"{_PART}s?", _UNIT, _OFTEN)
_POSSESSIVE = one_of(r"my our your his her their (?!(?:it|that|let|he|she|there)'s)\w+'s")
_DETERMINER = either("the|an?", _POSSESSIVE)
_LABEL = one_of("""
    chapters? ch pages? room number no item gate line step part lesson unit section level floor episode season issue pr
    ticket bug invoice order flight bus route platform track terminal table apartment apt flat suite size version v
    python channel grade module exercise question task sprint phase round court lane bay locker box form slide build
    release volume iphone windows building exit pier ward zone problem assignment (?<!alarm_)for
    (?<!every_)(?<!each_)(?<!other_)day
""")
_MEAL = one_of("breakfast lunch dinner supper")
_OFFICE_HOURS = "(?:business|working|work|office) hours?"
_BEFORE_A_PART = either(_DAY, one_of(r"this every each other the at in next early late and every_\w+"))
_BEFORE_A_WEEKDAY = either(
    one_of("on this next every each other last and to until till from starting except by coming week"),
    *(_ORDINAL, _NUMBER, _DAY, _CLOCK),
)
_TIME_WORD = either(_DAY, _PART, _OFTEN, _UNIT, _MONTH, _ORDINAL, r"\d+")
_BEFORE_A_CLOCK = either(one_of("at by around before after and to until past"), _TIME_WORD)
_SERIES = either(
    one_of("every each weekdays weekends mwf m-f"),
    _OFTEN,
    rf"(?<!\d ){_FULL_WEEKDAY}s",
    rf"{_WEEKDAY}\W+(?:and |to )?{_WEEKDAY}",
)
_COUNTED_DAY = rf"\b(?:the|every|each|on|and|{_MONTH}|{_WEEKDAY},?|monthly|month|twenty|thirty)[ -]{_ORDINAL}"

_DAYS_IN_TEXT = (
    # "order the [Sunday] roast", but not "on the 15th pay the rent" or "in the morning call Bo"
    text_words(
        f"{_DESCRIBING}(?: {_DESCRIBING})*",
        after=_DETERMINER,
        before=_NOUN,
        unless=rf"(?:^|\b(?:on|by|of|and|until|from|starting) )the (?:{_ORDINAL}|{_WEEKDAY})\b|\bin the {_PART}",
    ),
    # "prepare [next week's] agenda"
    text_words(f"(?:(?:this|next|last) )?(?:{_DAY}|{_UNIT}|{_PART})'s", not_before="time"),
    # "tomorrow at 9 [Sunday] roast"
    text_words(f"{_WEEKDAY}|{_CLOCK}", after=rf"(?:{_DAY}|this {_PART}) (?:at )?(?:{_CLOCK}|\d\d?),?", before=_NOUN),
    # "send [weekly] report", but not "repeat weekly call Bo"
    text_words(
        f"(?<=[a-z] ){_OFTEN}", before=_NOUN, unless=rf"\b(?:[ap]m|repeat\w*|once|twice|times|noon|then) {_OFTEN}"
    ),
    # "tomorrow at 9 [weekly] review"
    text_words(_OFTEN, after=r"(?:today|tomorrow|tonight|every)\b.*?", before=_NOUN),
    # "buy [Easter] eggs"
    text_words(
        _FEAST, before=_NOUN, not_before=_FEAST_DAY, unless=rf"\b(?:on|before|after|until|every|this|next) {_FEAST}"
    ),
    # "[year end] review on Friday"
    text_words(
        _PERIOD_END, before=rf"{_NOUN}.{{0,300}}\b{_DAY}", unless=rf"\b(?:at|by|on|every|each) (?:the )?{_PERIOD_END}"
    ),
    # "[first day] of school"
    text_words(
        "(?:first|last) day",
        not_before=f"(?:of|in) (?:the|each|every|next|this|month|{_MONTH})",
        unless=r"\b(?:the|every) (?:first|last) day\b(?! (?:of|at) (?:school|work|class|term))",
    ),
    # "get some [sun]", "[sat] nav", "book the [SAT]"
    text_words("sun|sat", after="the|some"),
    text_words("sun|sat", before=one_of("cream screen hat lotion nav prep exam test")),
    text_words("(?-i:SAT)s?(?=.*[a-z])"),
)
_HOURS_IN_TEXT = (
    # "cancel my [9am]"
    text_words(_CLOCK, after=_DETERMINER),
    # "in the [morning] meeting"
    text_words(_PART, after="the", before=one_of("meeting standup class session paper shift news train flight post")),
    # "[morning] run", "movie [night]"
    text_words(_PART, before=_NOUN, unless=rf"\b{_BEFORE_A_PART} {_PART}"),
    text_words("(?<=[a-z] )night", unless=rf"\b{_BEFORE_A_PART} {_PART}"),
    # "book 3 [nights]"
    text_words("nights|mornings|evenings", after=_NUMBER, unless=r"\bevery \w+ nights"),
    # "book [lunch]"
    text_words("lunch", not_before="time", unless=rf"\b(?:at|during|over|by|around|my|{_DAY}) lunch\b(?! with)"),
    # "[office hours] on Monday", but not "hourly during office hours"
    text_words(_OFFICE_HOURS, unless=rf"\b(?:during|in|hourly|every (?:\w+ )*?{_UNIT}),? {_OFFICE_HOURS}"),
    # "look [at] 3 flats", "stop [by] tomorrow"
    text_words("at", after="look|looking", before=f"{_NUMBER} {_NOUN}"),
    text_words("by", after=one_of("stop drop come swing pass pop"), not_before=r"\d\S*"),
    # "meet [at 10] Downing Street"
    text_words(
        r"at \d+", before=r"\w+(?: \w+)? " + one_of("st street rd road ave avenue lane drive way blvd place square")
    ),
)
_NUMBERS_IN_TEXT = (
    # "on the [3rd] floor"
    text_words(
        _ORDINAL,
        before=one_of("floor birthday anniversary grade avenue ave street draft dose aid class half round edition"),
    ),
    # "[2nd] coat", "call mum [first]"
    text_words(_ORDINAL, before=_NOUN, not_before="thing", unless=_COUNTED_DAY),
    text_words(
        rf"(?:first|second)(?!,? (?:thing|of|and|to|last|{_DAY}|{_MONTH}|day|working|business)\b)", unless=_COUNTED_DAY
    ),
    # "Lola's [21st]", and "the [80th]", which is no day of a month
    text_words(_ORDINAL, after=f"happy|{_POSSESSIVE}", not_before=rf"(?:of )?{_MONTH}(?! \d\d?\b(?!:| ?{AM_PM}))|of"),
    text_words(r"(?:3[2-9]|[4-9]\d|\d{3})(?:st|nd|rd|th)", not_before=f"{_UNIT}|(?:of )?{_MONTH}(?! \\d)"),
    # "read pages [7 to 8]"
    text_words(r"\d+ to \d+", after=one_of("pages chapters exercises questions problems slides lines")),
    # "call the [two] plumbers"
    text_words(_NUMBER, after="the|on|day", before=_NOUN),
    # "[one on one]", "[7-Eleven]"
    text_words("(?:one|1) on (?:one|1)"),
    text_words(rf"\d+-{_NUMBER_WORD}"),
    # "squat [10 times] every morning"
    text_words(f"twice|{_NUMBER} times", before=f"(?:every|each) (?:{_PART}|{_WEEKDAY})"),
    # "[twice] baked potatoes", "at 9 [a] call with Bo"
    text_words("once|twice", before=_NOUN),
    text_words(r"(?<=\d )a", before=r"\w+", not_before=f"{_UNIT}|m"),
    *numbers_in_text(
        labels=_LABEL, articles=_DETERMINER, counted=f"(?:of )?{_MONTH}|{_UNIT}|{AM_PM}|o'?clock|times", numbers=_NUMBER
    ),
)
_MAYBE_TEXT = (
    # "[weekly] review Friday at 4"
    text_words(rf"(?:^|(?<=\d )|(?<=[ap]m )){_OFTEN}", before=_NOUN),
    # "cancel [Friday] meeting"
    text_words(f"{_WEEKDAY}(?: {_PART})?", before=_NOUN, unless=rf"(?:^|\b{_BEFORE_A_WEEKDAY},? |[&/-] ?){_WEEKDAY}"),
    # "ask [Sun] about it"
    text_words("(?-i:Sun)", after="ask|tell|thank|with"),
    # "reschedule the class [from Monday to Tuesday]"
    text_words(
        f"(?:from )?(?!mon(?:day)? to fri){_WEEKDAY} to {_WEEKDAY}", after=r"(?:reschedule|postpone|move|switch)\b.*?"
    ),
    # "plan meals [for the next 7 days] at 6pm"
    text_words(
        rf"for the (?:next|coming) {_NUMBER} (?:day|{_WEEKDAY})s",
        unless=rf"^.*\b{_SERIES}\b.*",
    ),
    # "[the 4th of July] party invitations tomorrow"
    text_words(f"^the {_DATE}", before=rf"{_NOUN}.{{0,300}}\b{_DAY}"),
    # "book [6pm] train"
    text_words(f"(?<![:.]){_CLOCK}", before=_NOUN, unless=rf"(?:^|\b{_BEFORE_A_CLOCK},? |@ ?){_CLOCK}"),
    # "dinner [at 5] Guys"
    text_words(f"(?:at|by|around|before) {_NUMBER}", before=_NOUN, unless=rf"(?:^|\b{_TIME_WORD},? )(?:at|by|around) "),
    # "at 3 [PT] session"
    text_words(r"(?<=[\dm] )(?:[pcme]t|z)", before=_NOUN),
    *doubtful_numbers(
        before_a_time=either(one_of("at on by around before from to until and in every day"), _DAY, _PART, _OFTEN),
        noun=_NOUN,
    ),
)
_SETTING = one_of("""
    thermostat temp(?:erature)? heat(?:ing|er)? boiler radiators? oven grill fridge freezer a/?c air_?con humidifier fan
    volume brightness dial pressure speed treadmill price limit budget
""")
_SETS = one_of("set put keep leave hold run") + "(?! up)"
_TAKES_AN_AMOUNT = one_of("bake roast preheat cook heat wash sell price list bid offer cap keep hold")
_TICKER = "(?-i:[A-Z]{2,5})"
_RECORDING = one_of("video clip podcast recording")
# It could be a time only past noon, or with its minutes and no colon.
_LARGE_NUMBER = r"(?:1[3-9]|[2-9]\d|[1-9]\d{2,3})"
_TIME_ENDING = rf"[:.]\d|(?: ?{AM_PM}| o'?clock| hours| hrs| sharp| in the {_PART})\b"
_A_FEW_WORDS = r"(?: [a-z]\S{0,20}){0,4}?"
_MAYBE_AMOUNTS = (
    # "keep the fridge [at 4]", but not "turn off the oven at 8"
    rf"\b{_SETS}{_A_FEW_WORDS} {_SETTING}(?: {_DAY})? (at \d+)\b(?!{_TIME_ENDING})",
    # "bake [at 350]", "thermostat [at 19]", "buy TSLA [at 215]", but not "turn on the heating at 17"
    rf"\b(?:turn|switch|check){_A_FEW_WORDS} at \d"
    rf"|\b(?:{_TAKES_AN_AMOUNT}{_A_FEW_WORDS}|{_SETTING}|buy {_TICKER}) (at {_LARGE_NUMBER})\b(?!{_TIME_ENDING})",
    # "raise the price [by 10]"
    rf"\b{one_of('increase decrease raise lower reduce cut bump')}{_A_FEW_WORDS} (by \d+)\b(?!{_TIME_ENDING})",
    # "run [at 5:30] pace", "mix the epoxy [at 1:10]", "resume the video [at 12:40]"
    text_words(r"(?:at )?\d\d?:\d\d", before="pace|ratio|scale|odds"),
    rf"\b(?:(?:mix|dilute){_A_FEW_WORDS}(?= at 1:)|(?:resume|pause|trim|rewind){_A_FEW_WORDS} {_RECORDING})"
    rf" (at \d\d?:\d\d)\b(?!{_TIME_ENDING})",
    *verses_and_ratios(
        books=one_of("""
            verses? genesis exodus leviticus deuteronomy psalms? proverbs ecclesiastes acts romans corinthians galatians
            ephesians philippians colossians thessalonians hebrews revelations? chronicles surah? qur'?an gita
        """),
        reading=one_of("(?:re-?)?read study memori[sz]e recite preach sermon quote meditate reflect look_up"),
        ratios=one_of("mix dilute ratio scale odds pace score"),
        before_a_time=either("at|by|around", _DAY, _PART),
    ),
)

_GREETING = one_of("hey hi ok okay please pls can_you could_you would_you")
_REQUEST = either(
    r"(?:remind|ping|nudge)\s+(?:me|us)(?:\s+again)?\b(?:\s+(?:to|that|about|of)\b)?",
    r"(?:set|add|create|i need)\s+a\s+reminder\b(?:\s+(?:to|that|for)\b)?",
    r"(?:don'?t|do not)\s+(?:let me\s+)?forget\b(?:\s+to\b)?",
    r"remember\s+to\b",
    r"reminder(?::|\s+(?:to|for)\b)",
)
_SUBCLAUSE = one_of("about re regarding that is are was be if whether because since starts opens closes leaves")
_CHANGES_WHAT_FOLLOWS = one_of(
    "next every other until till before after except not or ish mid half quarter past between since"
)

SENTENCE_PATTERNS = SentencePatterns(
    request=rf"(?:{_GREETING},?\s+)*{_REQUEST}",
    connective=r"(?:to|that|about)\b",
    thanks=one_of("thanks thank_you thx please pls cheers"),
    in_text=(*_DAYS_IN_TEXT, *_HOURS_IN_TEXT, *_NUMBERS_IN_TEXT),
    maybe_text=_MAYBE_TEXT,
    maybe_amounts=_MAYBE_AMOUNTS,
    topic=one_of("(?<!alarm_)(?<!reminder_)for about re regarding from of to since dated until till"),
    subclause=rf"\b{_SUBCLAUSE}\b|'s $",
    unread_time=either(
        rf"(?<![\w/.#@-])(?:{_FULL_WEEKDAY}s?|today|tonight|tomorrow)\b(?!\.\w)",  # a day, but not in an address
        r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*d(?:ya|y|ai|au)|tom+o?r+ow*)\b",  # "fridya"
        UNREAD_NUMBER,
        "o'?clock",
        rf"\b(?:every|each) (?:\w+ ){{0,2}}{_UNIT}\b",  # "every few days"
        rf"\b(?:mid|early|late)[ -]{_MONTH}\b",
        rf"\bin {_NUMBER} ?(?:-|or|to) ?{_NUMBER} {_UNIT}\b",  # "in 2 or 3 days"
        r"\b(?:next|this) (?:spring|summer|autumn|fall|winter|time)\b",
    ),
    vague_hour=either(
        rf"\b(?:after|before) (?:{_MEAL}|work|school|class|bed)\b",
        rf"\b(?:at|during|around) (?:{_MEAL}|bedtime|dawn|dusk|sunrise|sunset|teatime|dinnertime)\b",
        r"\blast thing\b",
        r"(?<!s )(?<!from )\b\d\d? to \d\d?(?= \|)",  # "gym 7 to 8 on Monday", but not "pages 7 to 8"
        rf"\bfrom \S+(?: {AM_PM})? to {_CLOCK}",  # "meeting from 2 to 3pm tomorrow"
    ),
    before_time=r"\b" + either(_CHANGES_WHAT_FOLLOWS, f"{_UNIT} (?:of|from)", f"{_NUMBER} (?:to|or|-)") + "$",
    after_time="^"
    + either(
        one_of("-?ish or except after_next [ap]m$ [cia]st"),
        r"time\b(?! to| for)|\w+ time$",  # an unknown zone
        rf"(?:and|to|till|until) {_NUMBER}\b(?! [a-z])",  # a second hour
    )
    + r"\b",
    morning_text=(
        "^" + either("breakfast(?: with|$)", r"(?:take |do )?(?:my |the )?morning \w", "wake|get up|alarm$"),
        "in the morning",
    ),
    evening_text=(
        "^"
        + either(
            "(?:dinner|supper|drinks|(?:date|movie|game|quiz|poker|trivia) night)(?: with| at|$)",
            r"(?:take |do )?(?:my |the )?(?:evening|night) \w",
            "bedtime|go to bed",
        ),
        "in the evening",
    ),
)
