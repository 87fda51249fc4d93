"""The patterns that take a German sentence apart."""

from bellpull.when.grammar import SentencePatterns
from bellpull.when.languages.alphabetic.sentences import UNREAD_NUMBER, doubtful_numbers, numbers_in_text

_WEEKDAY = r"(?:montag|dienstag|mittwoch|donnerstag|freitag|samstag|sonnabend|sonntag)"
_DAY = rf"(?:{_WEEKDAY}\w*|mo|di|mi|do|fr|sa|so|heute|(?:ue?ber)?morgen|werktags|tae?glich)"
_MONTH = (
    r"(?:jan(?:uar|ner)?|feb(?:ruar)?|mae?rz?|apr(?:il)?|mai|jun[i]?|juli?|aug(?:ust)?"
    r"|(?:sept?|nov|dez)(?:ember)?|okt(?:ober)?)"
)
_UNIT = r"(?:sekunden?|min(?:uten?)?|stunden?|std|tag(?:e[ns]?)?|wochen?|monat(?:e|en|s)?|jahr(?:e[ns]?)?)"
_NUMBER = r"(?:\d+|zwei|drei|vier|fue?nf|sechs|sieben|acht|neun|zehn|elf|zwoe?lf)"
_NO_NOUN = (
    "um am an im in ab bis und uhr h gegen jede[nsmr]? des mal vor nach fruh morgens abends? advent"
    " weihnachts(?:feier)?tag"
)
_NOUN = rf"(?= (?!(?:{_NO_NOUN.replace(' ', '|')}|{_DAY}|{_MONTH}|{_UNIT}|\w*mittags?|werktag|arbeitstag)\b)[a-z])"
_ORDINAL = r"(?:\d\d?\.|(?:ers|zwei|drit|vier|funf)te[nsmr]?)"
_OWNER = r"(?:de[rnm]|die|das|(?:m|d|s)?ein(?:e[nmr]?)?|unser(?:e[nmr]?)?|zu[mr]|im)"
_LABELS = (
    "kapitel|seite|raum|zimmer|nummer|nr|gleis|linie|bus|flug|rechnung|folge|staffel|aufgabe|lektion|version|tor|halle"
    "|tisch|platz|groe?sse|große|stufe|klasse|teil|ticket|bestellung|haus|etage|fue?r"
)

SENTENCE_PATTERNS = SentencePatterns(
    request=(
        r"(?:(?:hey|hallo|bitte),?\s+)*(?:erinnere?\s+(?:mich|uns)(?:\s+bitte)?(?:\s+(?:daran|dran)\b,?"
        r"|\s+ans?\b(?! jede))?"
        r"|(?:kannst|koe?nntest) du mich(?:\s+bitte)?|nicht vergessen\b|vergiss nicht\b"
        r"|denk(?:e)? (?:daran|dran)\b|erinnerung(?::| fue?r\b))"
    ),
    connective=r"(?:bitte\s+)?(?:(?:daran|dran)(?: erinnern)?\b,?(?:\s+dass\b)?|dass\b|ans?\b)",
    thanks=r"danke(?: dir| schoe?n)?|bitte",
    in_text=(
        rf"\b(?:am|jede[nsr]|ab dem|bis zum|und|{_DAY},? de[nr]) {_ORDINAL}|(?<![\d.:])(?<!um )\b({_ORDINAL}){_NOUN}",
        rf"\b{_OWNER} (\d\d?(?:[:.]\d\d)? uhr|\d\d?:\d\d|{_NUMBER}){_NOUN}",
        r"\b(?:guten) (morgen|abend)\b|\bgute (nacht)\b|\b(?:zu) (mittag|abend) (?:essen|kochen)",
        rf"\b(einmal|zweimal|mal){_NOUN}(?! pro| die woche| wochentlich| monatlich)",
        (
            rf"(?<=[a-z] )(?-i:(so)){_NOUN}|\b(fr)\. (?-i:[A-Z])\w+ (?:anrufen|schreiben|fragen|mailen)"
            r"|\b(?:zu) (frue?h)\b|\b(do)[ -]it"
        ),
        rf"\bmit (mo|di|mi|do|sa|jan)\b|\b(vor {_NUMBER}){_NOUN}",
        rf"\balle \w+ nae?chte|\b{_NUMBER} (nae?chte|abende)\b",
        rf"\b(um {_NUMBER}) (?:{_UNIT}|prozent|euro)\b",
        *numbers_in_text(_LABELS, rf"{_MONTH}|{_UNIT}|uhr", _NUMBER),
    ),
    maybe_text=(
        rf"\b(?-i:(so)) um\b|\b(do){_NOUN}",
        *doubtful_numbers(rf"um|am|gegen|ab|bis|vo[nm]|de[nm]|und|in|alle|{_DAY}|abends?|fruh|tag", _NOUN),
    ),
    topic=r"(?<!wecker )fue?r|vo[nm]|wegen|zu|auf|ue?ber|seit",
    subclause=r"\b(?:dass|ob|weil|wegen|ist|sind|ue?ber)\b",
    unread_time=(
        rf"(?<![\w/.-])(?:{_WEEKDAY}s?|heute|ue?bermorgen)\b(?![.-]\w)|{UNREAD_NUMBER}|\d ?uhr\b(?!-)"
        rf"|\bmitte (?:{_MONTH}|des monats|nae?chste)"
        rf"|\b(?:jede[nsr]?|alle) (?:\w+ ){{1,2}}{_UNIT}\b|\bin {_NUMBER}(?: ?(?:-|oder|bis) ?{_NUMBER}) {_UNIT}\b"
        r"|\d-?tae?gig\b"
    ),
    vague_hour=(
        r"\b(?:(?:nach|vor) (?:der|dem) (?:arbeit|schule|\w*essen|frue?hstue?ck|schlafen\w*|aufstehen)"
        r"|(?:nach|zum) feierabend"
        r"|beim (?:\w*essen|frue?hstue?ck|aufstehen))\b"
    ),
    before_time=(
        r"\b(?:nae?chste\w?|jede\w?|vor|nach|au(?:ss|ß)er|nicht|oder|halb|viertel|zwischen|seit|mitte"
        rf"|{_NUMBER} (?:bis|oder))$"
    ),
    after_time=rf"^(?:oder|au(?:ss|ß)er|\w+ zeit|(?:und|bis) {_NUMBER}\b(?! (?!uhr)[a-z]))\b",
    morning_text=(r"^(?:aufstehen|wecke[nr]|weck mich|frue?hstue?ck(?: mit|$))", "morgens"),
    evening_text=(r"^(?:abendessen(?: mit| bei|$)|ins bett|schlafen gehen)", "abends"),
)
