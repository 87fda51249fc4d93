"""French words, and the idioms that are put into the shared order."""

from bellpull.when.grammar import without_accents
from bellpull.when.languages.alphabetic.terms import MONTH, UNIT, WEEKDAY
from bellpull.when.languages.alphabetic.vocabulary import Rewrite, Vocabulary, numbered

_SPELLINGS = """
mon lundi lun; tue mardi mar; wed mercredi mer; thu jeudi jeu; fri vendredi ven; sat samedi sam; sun dimanche dim;
mons lundis; tues mardis; weds mercredis; thus jeudis; fris vendredis; sats samedis; suns dimanches; jan janvier janv
jan; feb février févr fév; mar mars; apr avril avr; may mai; jun juin; jul juillet juil; aug août; sep septembre sep;
oct octobre oct; nov novembre nov; dec décembre déc; 17 dix_sept; 18 dix_huit; 19 dix_neuf; 90 quatre_vingt_dix; sec
seconde secondes sec s; min minute minutes min mins mn m; h h heure heures hr hrs; am am; pm pm; day jour jours
journée j; week semaine semaines; month mois; quarter trimestre trimestres; year an ans année années; today
aujourd'hui aujourdhui auj ajd; tomorrow demain; overmorrow après_demain; yesterday hier; day_before_yesterday
avant_hier; next_day lendemain; morning matin matinée mat; mornings matins; noon midi midis; afternoon après_midi
aprèm aprèms; evening soir soirée; evenings soirs; night nuit; nights nuits; midnight minuit; now maintenant; later
plus_tard; soon bientôt tout_à_l'heure; weekend weekend; WEEKENDS weekends; WORKING ouvré ouvrés ouvrable ouvrables;
FERIES fériés férié; every chaque tous_les toutes_les; daily quotidiennement; weekly hebdomadairement; monthly
mensuellement; yearly annuellement; times fois; per par; this ce cet cette; next prochain prochaine prochains
prochaines; following suivant suivante; last dernier dernière derniers; penultimate avant_dernier; end fin; start
début; rest reste; at à @; at_LE au; of de d; of_LE du; of_LES des; LE le l; in dans; for pour pendant durant; and et
&; between entre; FROM partir compter; from depuis; until jusqu jusque; before avant; after après; earlier plus_tôt;
except sauf excepté hors; around vers environ; sharp pile précises; then puis ensuite; repeat répéter répète;
inclusive inclus; half demi demie; few quelques; thousand mille; utc utc; gmt gmt
"""
_CARDINALS = numbered(
    "zero un/une deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize"
)
_CARDINALS |= numbered("vingt trente quarante cinquante soixante", 20, 10)
_ORDINALS = numbered("premier/premiere/premiers deuxieme/second/deuxiemes troisieme/troisiemes quatrieme cinquieme", 1)

FEASTS = {
    "New Year's Day": "nouvel an,jour de l'an,jour du nouvel an",
    "Epiphany": "épiphanie",
    "Candlemas": "chandeleur",
    "Valentine's Day": "saint-valentin,st valentin",
    "Mardi Gras": "mardi gras",
    "Ash Wednesday": "mercredi des cendres",
    "Palm Sunday": "dimanche des rameaux",
    "Good Friday": "vendredi saint",
    "Easter": "pâques,dimanche de pâques,jour de pâques",
    "Easter Monday": "lundi de pâques",
    "May Day": "fête du travail",
    "Ascension Day": "ascension,jeudi de l'ascension",
    "Pentecost": "pentecôte",
    "Whit Monday": "lundi de pentecôte",
    "Father's Day": "fête des pères",
    "St John's Day": "saint-jean",
    "Assumption Day": "assomption",
    "Halloween": "halloween",
    "All Saints' Day": "toussaint",
    "Armistice Day": "armistice",
    "St Nicholas Day": "saint-nicolas",
    "Christmas Eve": "réveillon de noël,veille de noël",
    "Christmas": "noël,jour de noël",
    "New Year's Eve": "saint-sylvestre,réveillon du nouvel an,réveillon du jour de l'an",
}

_PART = "(morning|afternoon|evening|night)"
_CLOCK = r"(?:\d\d?(?: : \d\d| oclock)?|noon|midnight)(?: in the \w+)?"
_COUNTED = r"(?:\d+|a|half) "
_REWRITES: list[Rewrite] = [
    ("WEEK ENDS?", lambda found: "WEEKENDS" if found[0].endswith("S") else "weekend"),
    ("(?:LES )?WEEKENDS|LES weekend", "weekends"),
    ("EN week|LES day (?:WORKING|of LA week|of week)", "weekdays"),
    ("day (?:WORKING|of LA week|of week)", "workday"),
    ("(?:LES )?day FERIES", "holidays"),
    ("holidays EN", "holidays in"),
    (r"at FROM of|of LES(?= (?:tomorrow|today|now|LE|\d\d? h|mon|tue|wed|thu|fri|sat|sun)\b)", "from"),
    ("until (?:at|EN)", "until"),
    ("at LE later", "by"),
    (rf"of ICI(?: at)? ({_COUNTED}(?:min|day|week|month)|[1-4a] h)", r"in \1"),
    ("of ICI(?: at)?", "by"),
    # An hour is a length after these words, and a clock time anywhere else.
    ("(a|3) QUARTS? of h|(?<=every )QUARTS? of h", r"\1 quarter hour"),
    (r"(in|every|for|per|IL Y at|(?:day|week) and)( (?:\d+ [.,] \d+|\d+|a half|a|half|few))? h", r"\1\2 hour"),
    (
        (
            r"(?<!at )(?<!around )((?:a )?half|[1-4a])"
            r" h(?=(?: \d\d| and half)? (?:before|after|earlier|at LE AVANCE))|(\d+|a) h(?= later)"
        ),
        r"\1\2 hour",
    ),
    ("half h", "half hour"),
    ("(hour|day|week|month|year) and half", r"\1 and a half"),
    ("hour and QUART", "hour and 15 min"),
    (rf"IL Y at ({_COUNTED}{UNIT})", r"\1 ago"),
    ("at LE AVANCE|EN AVANCE", "beforehand"),
    (r"h of ([A-Z]+(?: [A-Z]+)?)(?<!LE)(?<!LA)", r"\1 time"),
    ("a h", "1 h"),
    (r"noon(?= (?:and (?:half|QUART)|MOINS|[0-5]\d(?: |$)))", "12 h"),
    (r"midnight(?= (?:and (?:half|QUART)|[0-5]\d(?: |$)))", "0 h"),
    (r"(\d\d?) h and (half|QUART)", lambda found: f"{found[1]} : {30 if found[2] == 'half' else 15}"),
    (
        r"(\d\d? h|midnight) MOINS (?:(\d\d?)(?: min)?|(?:LE )?QUART)",
        lambda found: f"{found[2] or 15} min to {found[1].removesuffix(' h')}",
    ),
    (
        rf"(\d\d?) h (?:and (\d\d?) min|(\d\d?) min|([0-5]\d|5)(?! (?:{MONTH}|h|/)(?: |$)))",
        lambda found: f"{found[1]} : {int(found[2] or found[3] or found[4]):02}",
    ),
    (r"(\d\d?) h", r"\1 oclock"),
    (rf"(?:of LE|of LA|at LE|in LA|in LE|EN|LE|LA) {_PART}", r"in the \1"),
    (r"LES (mornings|evenings)", r"in the \1"),
    (rf"of ({_CLOCK}) (?:at|until) ({_CLOCK})", r"from \1 to \2"),
    (rf"from ({_CLOCK}) at ({_CLOCK})", r"from \1 to \2"),
    (r"(?<!: )12 (?:(: \d\d)|oclock)(?! :)", lambda found: f"12 {found[1] or ': 00'} h"),  # Not midnight.
    ("(day|week|month) overmorrow", r"\1 after tomorrow"),
    ("a times", "once"),
    # Days.
    (r"a (day|week|month) SUR (\d)", r"every \2 \1"),
    (rf"a ({WEEKDAY}|weekend|morning|evening) SUR (\d)", r"every \3 \1"),
    (rf"(?:LES )?(\d+) next ({UNIT})|LES next (\d+) ({UNIT})", r"the next \1\3 \2\4"),
    (
        rf"(?:LE |LA )?(week|month|year|weekend|{WEEKDAY}) (next|following|QUI VIENT)(?! (?:week|month|year))",
        lambda found: f"{found[3].replace('QUI VIENT', 'coming')} {found[1]}",
    ),
    (rf"(?:LE |LA )?(week|month|year|{WEEKDAY}) (?:last|PASSEE?)(?! day)", r"last \1"),
    (rf"(?:of LE|of) ({WEEKDAY}) (?:at LE|at) ({WEEKDAY})|({WEEKDAY}) at LE ({WEEKDAY})", r"from \1\5 to \3\7"),
    (rf"LES ({WEEKDAY})s?", r"\1s"),
    (r"(?:at LA |at LE |EN |LA |LE )?(end|start) of (?:LE |LA )?(month|year|day|week)", r"at the \1 of the \2"),
    (rf"(?:at LA |at LE |EN )?(end|start) (?:of )?(?:LE )?({MONTH}|every|next)", r"at the \1 of \2"),
    ("(until|every|before) at the", r"\1 the"),
    ("every end|every the (end|start) of the month", lambda found: f"every month at the {found[1] or 'end'}"),
    (r"of LE (\d\d?(?:th)?(?: \w+)?) at LE", r"from LE \1 to LE"),
    (
        r"(LES|LE|every) (\d\d?)(?:th)? and (?:LE )?(\d\d?)(?! :| oclock)",
        lambda found: f"{'every' if found[1] == 'every' else 'the'} {found[2]}th and {found[3]}th",
    ),
    (rf"every (\d\d?)(?= of | {MONTH})", r"every \1th"),
    (r"LE (\d\d?)(?! [-/.:] | oclock)", r"the \1th"),
    (rf"EN ({MONTH}|\d{{4}})", r"in \1"),
    ("LA VEILLE of(?! NOEL)", "the day before"),
    ("LA VEILLE(?! of)", "the day before"),
    ("LE next day of", "the day after"),
    ("LE|LA", "the"),
]


def _by_context(ahead: list[str], behind: list[str]) -> tuple[str, int] | None:
    """Un and une are articles more often than numbers. After a day's number, sept is September."""
    if ahead[0] == "sept" and behind and behind[-1][0].isdigit() and ahead[1] not in ("h", "min"):
        return "sep", 1
    return ("a", 1) if ahead[0] in ("un", "une") else None


VOCABULARY = Vocabulary(
    _SPELLINGS,
    _CARDINALS,
    _ORDINALS,
    ("er", "ers", "re", "ère", "ere", "e", "è", "ème", "eme"),
    lambda word: without_accents(word).replace("'", " "),
    _by_context,
    _REWRITES,
)
