"""The patterns that take a German sentence apart. In each example, brackets mark the words that are text."""

from bellpull.when.grammar import SentencePatterns
from bellpull.when.languages.alphabetic.sentences import (
    UNREAD_NUMBER,
    doubtful_numbers,
    either,
    numbers_in_text,
    one_of,
    text_words,
    verses_and_ratios,
    word_other_than,
)

_WEEKDAY = one_of("montag dienstag mittwoch donnerstag freitag samstag sonnabend sonntag")
_DAY = either(rf"{_WEEKDAY}\w*", one_of("mo di mi do fr sa so heute morgen ue?bermorgen werktags tae?glich"))
_MONTH = one_of("""
    jan(?:uar|ner)? feb(?:ruar)? mae?rz? apr(?:il)? mai juni? juli? aug(?:ust)? sept?(?:ember)? okt(?:ober)?
    nov(?:ember)? dez(?:ember)?
""")
_UNIT = one_of("sekunden? min(?:uten?)? stunden? std tag(?:e[ns]?)? wochen? monat(?:e|en|s)? jahr(?:e[ns]?)?")
_NUMBER = one_of(r"\d+ zwei drei vier fue?nf sechs sieben acht neun zehn elf zwoe?lf")
_SMALL_WORD = one_of(r"""
    um am an im in ab bis und uhr h gegen jede[nsmr]? des mal vor nach fruh morgens abends? advent
    weihnachts(?:feier)?tag \w*mittags? werktag arbeitstag
""")
_NOUN = word_other_than(_SMALL_WORD, _DAY, _MONTH, _UNIT)
_ORDINAL = either(r"\d\d?\.", "(?:ers|zwei|drit|vier|funf)te[nsmr]?")
_DETERMINER = one_of("de[rnm] die das [mds]?ein(?:e[nmr]?)? unser(?:e[nmr]?)? zu[mr] im")
_LABEL = one_of("""
    kapitel seite raum zimmer nummer nr gleis linie bus flug rechnung folge staffel aufgabe lektion version tor halle
    tisch platz groe?sse große stufe klasse teil ticket bestellung haus etage fue?r formular
""")
_MARKED_AS_A_DAY = rf"\b(?:am|jede[nsr]|ab dem|bis zum|und|{_DAY},? de[nr]) {_ORDINAL}"

_IN_TEXT = (
    # "[2.] Mahnung schicken", but not "am 2. Miete zahlen"
    text_words(rf"(?<![.:])(?<!um ){_ORDINAL}", before=_NOUN, unless=_MARKED_AS_A_DAY),
    # "Omas [80.] am 3. Mai"
    text_words(r"(?<![.:])\d\d?\.", before=rf"am (?:\d+|{_DAY})", unless=_MARKED_AS_A_DAY + r"|\b(?:um|bis|ab) \d+\."),
    # "den [18 Uhr] Zug buchen"
    text_words(either(r"\d\d?(?:[:.]\d\d)? uhr", r"\d\d?:\d\d", _NUMBER), after=_DETERMINER, before=_NOUN),
    # "um 14 Uhr [5] Eier kochen"
    text_words(r"\d", after="uhr", before=rf"(?!{_MONTH}\b)[a-z]\w*"),
    # "guten [Morgen] sagen", "zu [Abend] essen", "nicht zu [früh]"
    text_words("morgen|abend|nacht", after="guten?"),
    text_words("mittag|abend", after="zu", before="essen|kochen"),
    text_words("frue?h", after="zu"),
    # "[mal] lüften"
    text_words("einmal|zweimal|mal", before=_NOUN, not_before="pro|die woche|wochentlich|monatlich"),
    # Words and names that are spelled like a short weekday: "[so] schnell", "[Fr.] Maier anrufen", "mit [Mo]"
    text_words("(?<=[a-z] )(?-i:so)", before=_NOUN),
    text_words(r"fr\.", before=r"(?-i:[A-Z])\w+ (?:anrufen|schreiben|fragen|mailen)"),
    text_words("do[ -]it"),
    text_words("mo|di|mi|do|sa|jan", after="mit"),
    # "[vor 20] Leuten reden", "[um 2] Tage verschieben", "3 [Nächte] buchen"
    text_words(f"vor {_NUMBER}", before=_NOUN),
    text_words(f"um {_NUMBER}", before=f"{_UNIT}|prozent|euro"),
    text_words("nae?chte|abende", after=_NUMBER, unless=r"\balle \w+ nae?chte"),
    *numbers_in_text(labels=_LABEL, articles=_DETERMINER, counted=f"{_MONTH}|{_UNIT}|uhr", numbers=_NUMBER),
)
_MAYBE_TEXT = (
    # "[so] um 5", "[do] laundry"
    text_words("(?-i:so)", before="um"),
    text_words("do", before=_NOUN),
    *doubtful_numbers(
        before_a_time=either(one_of("um am gegen ab bis vo[nm] de[nm] und in alle abends? fruh tag"), _DAY), noun=_NOUN
    ),
)
_MAYBE_AMOUNTS = (
    # "Heizung [um 2] erhöhen"
    text_words(r"um \d+", before=one_of("erhoe?hen senken verringern reduzieren (?:hoch|runter)drehen kue?rzen")),
    *verses_and_ratios(
        books=one_of("verse? genesis exodus mose psalm sprue?che roe?mer korinther hebrae?er offenbarung sure"),
        reading=one_of("(?:nach|vor)?lesen lies"),
        ratios=one_of("verdue?nnen (?:an)?mischen ma(?:ss|ß)stab verhae?ltnis"),
        before_a_time=f"um|gegen|ab|bis|abends?|frue?h|{_DAY}",
    ),
)

_REQUEST = either(
    r"erinnere?\s+(?:mich|uns)(?:\s+bitte)?(?:\s+(?:daran|dran)\b,?|\s+ans?\b(?! jede))?",
    r"(?:kannst|koe?nntest) du mich(?:\s+bitte)?",
    r"(?:nicht vergessen|vergiss nicht|denke? da?ran)\b",
    r"erinnerung(?::| fue?r\b)",
)
_MEAL = one_of(r"\w*essen frue?hstue?ck")
_CHANGES_WHAT_FOLLOWS = one_of(
    r"nae?chste\w? jede\w? vor nach ausser außer nicht oder halb viertel zwischen seit mitte"
)
_SECOND_HOUR = rf"(?:und|bis) {_NUMBER}\b(?! (?!uhr)[a-z])"

SENTENCE_PATTERNS = SentencePatterns(
    request=rf"(?:(?:hey|hallo|bitte),?\s+)*{_REQUEST}",
    connective=r"(?:bitte\s+)?" + either(r"da?ran(?: erinnern)?\b,?(?:\s+dass\b)?", r"dass\b", r"ans?\b"),
    thanks="danke(?: dir| schoe?n)?|bitte",
    in_text=_IN_TEXT,
    maybe_text=_MAYBE_TEXT,
    maybe_amounts=_MAYBE_AMOUNTS,
    topic=one_of("(?<!wecker_)fue?r vo[nm] wegen zu auf ue?ber seit"),
    subclause=r"\b(?:dass|ob|weil|wegen|ist|sind|ue?ber)\b",
    unread_time=either(
        rf"(?<![\w/.-])(?:{_WEEKDAY}s?|heute|ue?bermorgen)\b(?![.-]\w)",  # a day, but not in an address
        UNREAD_NUMBER,
        r"\d ?uhr\b(?!-)",
        rf"\bmitte (?:{_MONTH}|des monats|nae?chste)",
        rf"\b(?:jede[nsr]?|alle) (?:\w+ ){{1,2}}{_UNIT}\b",  # "alle paar Tage"
        rf"\bin {_NUMBER} ?(?:-|oder|bis) ?{_NUMBER} {_UNIT}\b",  # "in 2 bis 3 Tagen"
        r"\d-?tae?gig\b",
    ),
    vague_hour=either(
        rf"\b(?:nach|vor) de[rm] (?:arbeit|schule|{_MEAL}|schlafen\w*|aufstehen)\b",
        r"\b(?:nach|zum) feierabend\b",
        rf"\bbeim (?:{_MEAL}|aufstehen)\b",
    ),
    before_time=rf"\b(?:{_CHANGES_WHAT_FOLLOWS}|{_NUMBER} (?:bis|oder))$",
    after_time=rf"^(?:oder|ausser|außer|\w+ zeit|{_SECOND_HOUR})\b",
    morning_text=("^(?:aufstehen|wecke[nr]|weck mich|frue?hstue?ck(?: mit|$))", "morgens"),
    evening_text=("^(?:abendessen(?: mit| bei|$)|ins bett|schlafen gehen)", "abends"),
)
