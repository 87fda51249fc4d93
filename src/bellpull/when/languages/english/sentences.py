"""The patterns that take an English sentence apart."""

from bellpull.when.grammar import SentencePatterns
from bellpull.when.languages.alphabetic.sentences import UNREAD_NUMBER, doubtful_numbers, numbers_in_text

_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)"
_DAY = rf"(?:{_WEEKDAY}s?|today|tonight|tonite|tom+or+ow|tmrw?|tmw|tomo|weekdays?|weekends?|m-f|mwf)"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?"
    r"|(?:nov|dec)(?:ember)?)"
)
_UNIT = r"(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|weekday|weekend|week|fortnight|month|quarter|year)s?"
_NUMBER = r"(?:\d+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_ORDINAL = r"(?:\d+(?:st|nd|rd|th)|first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth)"
_CLOCK = rf"(?:\d\d?(?:[:.]\d\d)? ?[ap]\.?m\.?|\d\d?[:.]\d\d|{_NUMBER} o'?clock|noon|midday|midnight)"
_PART = r"(?:morning|afternoon|evening|night)"
_OFTEN = r"(?:(?:hour|dai|night|(?:bi-?)?week|fortnight|month|quarter|year)ly|annual|everyday)"
_FEAST = (
    r"(?:christmas|xmas|easter|thanksgiving|halloween|black friday|cyber monday|(?:chinese )?new year'?s?|valentine'?s?"
    r"|(?:mother|father)'?s day)(?: (?:day|eve|sunday|monday))?"
)
# Words that a time cannot be describing when they follow it.
_NO_NOUN = (
    "about after again and an? around as at because before but by each every except excluding for from i if in is my "
    "next of on onwards? or please re regarding remind repeat(?:ing|s)? sharp so starting that the then this through "
    "thru till? times? to too until we when with without o'?clock [ap]\\.?m ish only last past"
    " lunch(?:time)? midday eod arvo early late"
)
_NOUN = rf"(?= (?!(?:{_NO_NOUN.replace(' ', '|')}|{_DAY}|{_MONTH}|{_PART}s?|{_UNIT}|{_OFTEN}|noon|midnight)\b)[a-z])"
_DESCRIBING = (
    rf"(?:{_WEEKDAY}|{_CLOCK}|{_PART}|{_OFTEN}|{_ORDINAL}|{_FEAST}|weekend|weekday|eod|(?:month|year|quarter)[ -]end"
    rf"|end[ -]of[ -](?:the[ -])?{_UNIT}|{_MONTH} \d\d?(?:st|nd|rd|th)?|\d\d? {_MONTH}|\d\d?/\d\d?|next[ -]day"
    rf"|\d+ {_UNIT})"
)
_OWNER = r"(?:the|an?|my|our|your|his|her|their|(?!(?:it|that|let|he|she|there)'s)\w+'s)"
_LABELS = (
    "chapters?|ch|pages?|room|number|no|item|gate|line|step|part|lesson|unit|section|level|floor|episode"
    "|season|issue|pr"
    "|ticket|bug|invoice|order|flight|bus|route|platform|track|terminal|table|apartment|apt|flat|suite|size|version|v"
    "|python|channel|grade|module|exercise|question|task|sprint|phase|round|court|lane|bay|locker|box|form|slide|build"
    "|release|volume|iphone|windows|building|exit|pier|ward|zone|problem|assignment|(?<!alarm )for"
    "|(?<!every )(?<!each )(?<!other )day"
)
_MEALS = r"(?:breakfast|lunch|dinner|supper)"

_IN_TEXT = (
    # "The Sunday roast", but not "on the 15th pay the rent" or "in the morning call Bo".
    rf"(?:^|\b(?:on|by|of|and|until|from|starting) )the (?:{_ORDINAL}|{_WEEKDAY})\b|\bin the {_PART}"
    rf"|\b{_OWNER} ({_DESCRIBING}(?: {_DESCRIBING})*){_NOUN}",
    rf"\b({_ORDINAL}) (?:floor|birthday|anniversary|grade|avenue|ave|street|draft|dose|aid|class|half|round|edition)\b",
    rf"\bthe ({_PART}) (?:meeting|standup|class|session|paper|shift|news|train|flight|post)\b",
    rf"\b((?:(?:this|next|last) )?(?:{_DAY}|{_UNIT}|{_PART})'s)(?! time)",
    rf"\b(?:{_DAY}|this {_PART}) (?:at )?(?:{_CLOCK}|\d\d?),? ({_WEEKDAY}|{_CLOCK}){_NOUN}",
    # "Send weekly report", "tomorrow at 9 weekly review".
    rf"\b(?:[ap]m|repeat\w*|once|twice|times|noon|then) {_OFTEN}|[a-z] ({_OFTEN}){_NOUN}",
    rf"\b(?:today|tomorrow|tonight|every)\b.*? ({_OFTEN}){_NOUN}",
    # "Morning run", "movie night".
    (
        rf"\b(?:{_DAY}|this|every|each|other|the|at|in|next|early|late|and|every \w+) {_PART}"
        rf"|\b({_PART}{_NOUN}|(?<=[a-z] )night\b)"
    ),
    rf"\b(?:on|before|after|until|every|this|next) {_FEAST}|\b({_FEAST})(?! (?:day|eve|sunday|monday)\b){_NOUN}",
    # "Call mum first", "2nd coat".
    rf"\b(?:the|every|each|on|and|{_MONTH}|{_WEEKDAY},?|monthly|month|twenty|thirty)[ -]{_ORDINAL}"
    rf"|\b({_ORDINAL}{_NOUN}(?! thing)"
    rf"|(?:first|second)\b(?!,? (?:thing|of|and|to|last|{_DAY}|{_MONTH}|day|working|business)\b))",
    (
        r"\b(?:the|every) (?:first|last) day\b(?! (?:of|at) (?:school|work|class|term))"
        rf"|\b((?:first|last) day)\b(?! (?:of|in) (?:the|each|every|next|this|month|{_MONTH})\b)"
    ),
    rf"\b(?:the|on|day) ({_NUMBER}){_NOUN}",
    rf"\b{_OWNER} ({_CLOCK})",
    rf"\bevery \w+ nights|\b{_NUMBER} (nights|mornings|evenings)\b",
    r"\b((?:one|1) on (?:one|1))\b",
    rf"\blook(?:ing)? (at) {_NUMBER}{_NOUN}",
    r"\b(at \d+) \w+(?: \w+)? (?:st|street|rd|road|ave|avenue|lane|drive|way|blvd|place|square)\b",
    r"\b(?:stop|drop|come|swing|pass|pop) (by)\b(?! \d)",
    (
        r"\b(?:the|some) (sun|sat)\b|\b(sun|sat) (?:cream|screen|hat|lotion|nav|prep|exam|test)\b"
        r"|\b(?-i:(SAT))s?\b(?=.*[a-z])"
    ),
    rf"\b(once|twice){_NOUN}|\d (a)\b(?= (?!{_UNIT}\b|m\b)\w)",
    rf"\b(?:at|during|over|by|around|my|{_DAY}) lunch\b(?! with)|\b(lunch)\b(?! ?time)",
    *numbers_in_text(_LABELS, rf"{_MONTH}|{_UNIT}|of {_MONTH}|o'?clock|times", _NUMBER),
)
_MAYBE_TEXT = (
    rf"(?:^|\d |[ap]m )({_OFTEN}){_NOUN}",
    # "Cancel Friday meeting", "book 6pm train", "sell at 5 each".
    rf"(?:^|\b(?:on|this|next|every|each|other|last|and|to|until|till|from|starting|except|by|coming|week|{_ORDINAL}"
    rf"|{_NUMBER}|{_DAY}|{_CLOCK}),? |[&/-] ?){_WEEKDAY}|\b({_WEEKDAY}(?: {_PART})?){_NOUN}",
    rf"(?:^|\b(?:at|by|around|before|after|and|to|until|past|{_DAY}|{_PART}|{_OFTEN}|{_UNIT}|{_MONTH}"
    rf"|{_ORDINAL}|\d+),? |@ ?){_CLOCK}"
    rf"|(?<![:.])\b({_CLOCK}){_NOUN}",
    rf"(?:^|\b(?:{_DAY}|{_PART}|{_OFTEN}|{_UNIT}|{_MONTH}|{_ORDINAL}|\d+),? )(?:at|by|around) "
    rf"|\b((?:at|by|around|before) {_NUMBER}){_NOUN}",
    rf"(?<=[\dm] )([pcme]t|z){_NOUN}",
    *doubtful_numbers(rf"at|on|by|around|before|from|to|until|and|in|every|{_DAY}|{_PART}|{_OFTEN}|day", _NOUN),
)

SENTENCE_PATTERNS = SentencePatterns(
    request=(
        r"(?:(?:hey|hi|ok|okay|please|pls|can you|could you|would you),?\s+)*"
        r"(?:(?:remind|ping|nudge)\s+(?:me|us)(?:\s+again)?\b(?:\s+(?:to|that|about|of)\b)?"
        r"|(?:set|add|create|i need)\s+a\s+reminder\b(?:\s+(?:to|that|for)\b)?"
        r"|(?:don'?t|do not)\s+(?:let me\s+)?forget\b(?:\s+to\b)?|remember\s+to\b|reminder(?::|\s+(?:to|for)\b))"
    ),
    connective=r"(?:to|that|about)\b",
    thanks=r"thanks|thank you|thx|please|pls|cheers",
    in_text=_IN_TEXT,
    maybe_text=_MAYBE_TEXT,
    topic=r"(?<!alarm )(?<!reminder )for|about|re|regarding|from|of|to|since|dated|until|till",
    subclause=(
        r"\b(?:about|re|regarding|that|is|are|was|be|if|whether|because|since|starts|opens|closes|leaves)\b"
        r"|'s (?=$)"
    ),
    unread_time=(
        r"(?<![\w/.#@-])(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|today|tonight|tomorrow)\b(?!\.\w)"
        rf"|{UNREAD_NUMBER}"
        rf"|\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*d(?:ya|y|ai|au)|tom+o?r+ow*)\b"
        rf"|o'?clock|\b(?:every|each) (?:other |few |\w+ ){{0,2}}{_UNIT}\b|\b(?:mid|early|late)[ -]{_MONTH}\b"
        rf"|\bin {_NUMBER}(?: ?(?:-|or|to) ?{_NUMBER}) {_UNIT}\b"
        r"|\b(?:next|this) (?:spring|summer|autumn|fall|winter|time)\b"
    ),
    vague_hour=(
        rf"\b(?:(?:after|before) (?:{_MEALS}|work|school|class|bed)|(?:at|during|around) (?:{_MEALS}|bedtime|dawn|dusk"
        r"|sunrise|sunset|teatime|dinnertime)|last thing)\b"
    ),
    before_time=(
        r"\b(?:next|every|other|until|till|before|after|except|not|or|ish|mid|half|quarter|past|between|since"
        rf"|{_UNIT} (?:of|from))$|\b{_NUMBER} (?:to|or|-)$"
    ),
    after_time=(
        r"^(?:-?ish|or|except|time\b(?! to| for)|[ap]m$|[cia]st|after next|\w+ time$"
        rf"|(?:and|to|till|until) {_NUMBER}\b(?! [a-z]))\b"
    ),
    morning_text=(
        r"^(?:breakfast(?: with|$)|(?:take |do )?(?:my |the )?morning \w|wake|get up|alarm$)",
        "in the morning",
    ),
    evening_text=(
        r"^(?:(?:dinner|supper|drinks|(?:date|movie|game|quiz|poker|trivia) night)(?: with| at|$)"
        r"|(?:take |do )?(?:my |the )?(?:evening|night) \w|bedtime|go to bed)",
        "in the evening",
    ),
)
