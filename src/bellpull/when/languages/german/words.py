"""German words, and the idioms that are put into the shared order."""

import re

from bellpull.when.grammar import without_accents
from bellpull.when.languages.alphabetic.terms import MONTH, UNIT, WEEKDAY
from bellpull.when.languages.alphabetic.vocabulary import Rewrite, Vocabulary, numbered

_SPELLINGS = """
mon montag mo; tue dienstag di; wed mittwoch mi; thu donnerstag do; fri freitag fr; sat samstag sonnabend sa; sun
sonntag so; mons montags montage montagen; tues dienstags dienstage dienstagen; weds mittwochs mittwoche mittwochen;
thus donnerstags donnerstage donnerstagen; fris freitags freitage freitagen; sats samstags sonnabends samstage
samstagen; suns sonntags sonntage sonntagen; jan januar jänner jan; feb februar feber feb; mar märz mär mrz; apr april
apr; may mai; jun juni jun; jul juli jul; aug august aug; sep september sep sept; oct oktober okt; nov november nov;
dec dezember dez; sec sekunde sekunden sek s; min minute minuten min m; hour stunde stunden std; h h; day tag tage
tagen tages tags; week woche wochen; month monat monate monaten monats; quarter quartal quartals quartale; year jahr
jahre jahren jahres; quarter_hour viertelstunde; 3_quarter_hour dreiviertelstunde; 6_month halbes_jahr halben_jahr;
oclock uhr; pm pm; today heute heut; tomorrow morgen; overmorrow übermorgen; yesterday gestern; day_before_yesterday
vorgestern; morning morgens früh frühe frühmorgens frühs; forenoon vormittag vormittags; noon mittag mittags;
afternoon nachmittag nachmittags; evening abend abends spätabends; night nacht nachts; midnight mitternacht; nights
nächte; evenings abende; at_lunch in_der_mittagspause zur_mittagszeit; now jetzt sofort; later später; soon bald
demnächst irgendwann nachher; weekday wochentag; workday werktag arbeitstag; workdays werktage werktagen arbeitstage
arbeitstagen; weekdays werktags wochentags wochentagen unter_der_woche werktäglich; weekend wochenende; weekends
wochenenden wochenends; holidays feiertage feiertagen feiertags gesetzlichen_feiertagen; every jeden jede jedes jeder
jedem; hourly stündlich; half_hourly halbstündlich; daily täglich tgl; weekly wöchentlich; fortnightly zweiwöchentlich
vierzehntägig vierzehntäglich; monthly monatlich; yearly jährlich; quarterly vierteljährlich quartalsweise;
every_6_month halbjährlich; every_15_min viertelstündlich; once einmal; twice zweimal; 3_times dreimal; 4_times
viermal; 5_times fünfmal; 10_times zehnmal; times mal x; per pro; this diesen diese dieser dieses diesem; next
nächsten nächste nächster nächstes nächstem; coming kommenden kommende kommender kommendes; following folgenden
folgende; AFTERNEXT übernächsten übernächste übernächster übernächstes; last letzten letzte letzter letztes; previous
vorigen vorige voriger vergangenen vergangene; penultimate vorletzten vorletzte vorletzter; end ende; start anfang
beginn; end_of_the_month monatsende monatsletzten ultimo; end_of_the_year jahresende; start_of_the_month monatsanfang
monatsersten monatsbeginn; end_of_the_quarter quartalsende; rest rest; at um @; on am an; in in im; within innerhalb
innerhalb_von binnen; around gegen ca circa etwa ungefähr so_gegen; exactly genau punkt pünktlich; the der die das den
dem; of_the des; from von vom; for für zu zum; and und & sowie; starting ab beginnend; until bis; between zwischen;
before vor; after nach; beforehand vorher davor früher zuvor; except außer ausgenommen ohne aber_nicht nicht; then
dann danach; repeat wiederholen wiederholt; by spätestens; inclusive einschließlich; half halb halbe halben;
1_and_a_half anderthalb eineinhalb; 2_and_a_half zweieinhalb; a ein eine einer einem einen eines ne ner nem; few paar
einigen; hundred hundert; time zeit; local_time ortszeit; utc utc; gmt gmt; cet mez mesz; please bitte
"""
_ONES = "ein zwei drei vier funf sechs sieben acht neun"
_SMALL = "null eins zwei/zwo drei vier funf sechs sieben acht neun zehn elf zwolf dreizehn vierzehn funfzehn sechzehn"
_TENS = numbered("zwanzig dreissig vierzig funfzig sechzig siebzig achtzig neunzig", 20, 10)
_CARDINALS = numbered(f"{_SMALL} siebzehn achtzehn neunzehn") | _TENS
_CARDINALS |= {f"{one}und{ten}": _TENS[ten] + value for one, value in numbered(_ONES, 1).items() for ten in _TENS}
_STEMS = {word + ("t" if value < 20 else "st"): value for word, value in _CARDINALS.items() if 1 < value < 32}
_STEMS |= {"erst": 1, "dritt": 3, "siebt": 7, "acht": 8}
_ORDINALS = {stem + ending: value for stem, value in _STEMS.items() for ending in ("e", "en", "er", "es", "em")}
_DAY_AND_PART = re.compile(r"^(\w+tag|mittwoch|sonnabend)s?(morgen|fruh|(?:vor|nach)?mittag|abend|nacht)(s?)$")

FEASTS = {
    "New Year's Day": "neujahr,neujahrstag",
    "Epiphany": "heilige drei könige,dreikönigstag,dreikönig",
    "Valentine's Day": "valentinstag",
    "Women's Day": "frauentag,weltfrauentag,internationaler frauentag",
    "Fat Thursday": "weiberfastnacht,altweiber",
    "Rose Monday": "rosenmontag",
    "Mardi Gras": "faschingsdienstag,fastnacht",
    "Ash Wednesday": "aschermittwoch",
    "Palm Sunday": "palmsonntag",
    "Maundy Thursday": "gründonnerstag",
    "Good Friday": "karfreitag",
    "Holy Saturday": "karsamstag",
    "Easter": "ostern,ostersonntag",
    "Easter Monday": "ostermontag",
    "May Day": "tag der arbeit,maifeiertag",
    "Mother's Day": "muttertag",
    "Ascension Day": "christi himmelfahrt,himmelfahrt,vatertag",
    "Pentecost": "pfingsten,pfingstsonntag",
    "Whit Monday": "pfingstmontag",
    "Corpus Christi": "fronleichnam",
    "St John's Day": "johannistag",
    "Assumption Day": "mariä himmelfahrt",
    "German Unity Day": "tag der deutschen einheit",
    "Reformation Day": "reformationstag",
    "Halloween": "halloween",
    "All Saints' Day": "allerheiligen",
    "All Souls' Day": "allerseelen",
    "St Martin's Day": "martinstag,sankt martin,st martin",
    "Repentance Day": "buß und bettag,buß- und bettag",
    "Eternity Sunday": "totensonntag,ewigkeitssonntag",
    "First Advent": "1. advent,1. adventssonntag",
    "Second Advent": "2. advent,2. adventssonntag",
    "Third Advent": "3. advent,3. adventssonntag",
    "Fourth Advent": "4. advent,4. adventssonntag",
    "St Nicholas Day": "nikolaus,nikolaustag",
    "Christmas Eve": "heiligabend,heiliger abend,heiligen abend",
    "Christmas": "weihnachten,1. weihnachtstag,1. weihnachtsfeiertag",
    "Boxing Day": "2. weihnachtstag,2. weihnachtsfeiertag,stephanstag",
    "New Year's Eve": "silvester,sylvester",
}

_HOUR = r"(\d\d?)"
_PART = "(morning|forenoon|afternoon|evening|night)"
_COUNTED = r"(?:\d+|a|half) "
_REWRITES: list[Rewrite] = [
    # Morgen is tomorrow, unless it follows a day or an article.
    (
        rf"(today|tomorrow|overmorrow|yesterday|{WEEKDAY}s?|this|every|on|next|the|ALLE \d+|every \d+th) tomorrow",
        r"\1 morning",
    ),
    (rf"(?:on|in the) {_PART}", r"in the \1"),
    ("on noon", "at noon"),
    (r"(?<!in )(\d\d? \. \d\d) h", r"\1 oclock"),
    ("a oclock", "1 oclock"),
    ("14 (?:- )?(?:TAGIG|daily)", "fortnightly"),
    (r"(?<!in )(?<!for )(?<!ALLE )([7-9]|[12]\d) h", r"\1 oclock"),
    (rf"{_HOUR} oclock ([0-5]\d)(?! (?:{UNIT}|{MONTH}|[.:/])(?: |$))", r"\1 : \2"),
    (rf"{_HOUR} oclock (\d)(?! (?:{UNIT}|{MONTH}|times|[.:/])(?: |$))", r"\1 : 0\2"),
    (
        r"(?<!: )(?<!\. )(?<!on )12(?: [:.] (\d\d)(?: oclock)?| oclock)(?! [:./h])",
        lambda found: f"12 : {found[1] or '00'} h",
    ),  # Not midnight.
    # Halb acht is half an hour before eight.
    (rf"(\d\d?)(?: min)? before half {_HOUR}", lambda found: f"{30 + int(found[1])} min to {found[2]}"),
    (rf"([12]?\d)(?: min)? after half {_HOUR}", lambda found: f"{30 - int(found[1])} min to {found[2]}"),
    (rf"half {_HOUR}", r"30 min to \1"),
    (rf"(?:DREIVIERTEL|3 VIERTEL) {_HOUR}", r"15 min to \1"),
    (rf"VIERTEL {_HOUR}", r"45 min to \1"),
    ("(?:a )?VIERTEL (before|after|hour)", r"quarter \1"),
    (r"a ((?:3 )?quarter hour|few \w+|6 month)", r"\1"),
    (rf"ALLE (?={_COUNTED}|quarter )(\w+)", r"every \1"),
    (rf"^before ({_COUNTED}{UNIT})", r"\1 ago"),
    (rf"(?:for )?({_COUNTED}{UNIT}) LANG", r"for \1"),
    (rf"(tomorrow|overmorrow) in ({_COUNTED}week)", r"\2 from \1"),
    ("from (now|today|tomorrow) on", r"from \1"),
    (rf"(?<!every )(?<!for )({_COUNTED}{UNIT}) starting (now|today|tomorrow)", r"\1 from \2"),
    (rf"(?:on |in )?(?:the )?AFTERNEXT (week|month|year|{WEEKDAY})", r"\1 after next"),
    (rf"({WEEKDAY}s?) until ({WEEKDAY}s?)", r"\1 to \3"),
    (rf"every ([2-4])th ({WEEKDAY})(?!.* (?:month|{MONTH})\b)", r"every \1 \2"),
    (rf"(?:IMMER|JEWEILS) (?:on )?({WEEKDAY}|weekend)", r"every \1"),
    (r"(?:IMMER|JEWEILS) (?:on|for) (\d+th|last|end|start)", r"every \1"),
    (rf"(?:IMMER|JEWEILS) ({WEEKDAY}s|weekdays)", r"\1"),
    (rf"IMMER (at|{_PART})", r"every day \1"),
    (r"JEWEILS (at|on)", r"\1"),
    (r"(once|twice|times) (?:in the|in|on|the) (day|week|month|year|hour)", r"\1 per \2"),
    (r"(?:on|for) (end|start)", r"at \1"),
    (rf"(end|start) ({MONTH}|next|this|every|the)", r"\1 of \2"),
    (r"(\d+th|last|day) a every month|(\d+th|last|day) every month", r"\1\2 of every month"),
    ("rest the", "rest of the"),
    ("until (?:for|in|on)", "until"),
    ("until inclusive", "until"),
    ("starting (?:on|the)", "starting"),
    ("except on holidays", "except holidays"),
]


def _normalize(word: str) -> str:
    """An umlaut may be typed with an e or with nothing. Freitagabend is two words."""
    plain = re.sub("([aou])e", r"\1", without_accents(word).replace("ß", "ss"))
    found = _DAY_AND_PART.match(plain)
    return f"{found[1]}{found[3]} {found[2]}" if found else plain


VOCABULARY = Vocabulary(
    _SPELLINGS, _CARDINALS, _ORDINALS, (".", "ten", "te", "ter", "sten"), _normalize, rewrites=_REWRITES
)
