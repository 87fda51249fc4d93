"""Spanish words, and the idioms that are put into the shared order."""

from bellpull.when.grammar import without_accents
from bellpull.when.languages.alphabetic.terms import MONTH, UNIT, WEEKDAY
from bellpull.when.languages.alphabetic.vocabulary import Rewrite, Vocabulary, numbered

_SPELLINGS = """
mon lunes lun; tue martes; wed miércoles mié mier; thu jueves jue; fri viernes vie; sat sábado sáb; sun domingo dom;
sats sábados; suns domingos; jan enero ene; feb febrero feb; mar marzo; apr abril abr; may mayo may; jun junio jun;
jul julio jul; aug agosto ago; sep septiembre setiembre sep sept; oct octubre oct; nov noviembre nov; dec diciembre
dic; sec segundos seg s; min minuto minutos minutitos min mins m; hour hora horas horita; h h hs hr hrs; day día días;
week semana semanas; month mes meses; quarter trimestre trimestres; year año años; am am; pm pm; today hoy; tomorrow
mañana mñn; overmorrow pasado_mañana; yesterday ayer; day_before_yesterday anteayer antier; yesterday_night anoche;
mornings mañanas; afternoon tarde; afternoons tardes; night noche; nights noches; smallhours madrugada; noon mediodía;
midnight medianoche; morning temprano tempranito; now ahora ahora_mismo; later más_tarde; soon pronto luego; weekdays
entre_semana; weekend finde; weekends findes; FINES fines; WORKING laborable laborables hábil hábiles laboral
laborales; holidays festivos feriados; every cada; ALL todos todas; daily diariamente a_diario; weekly semanalmente;
monthly mensualmente; yearly anualmente; quarterly trimestralmente; every_2_day día_por_medio en_días_alternos
días_alternos; times veces; VEZ vez; this este esta; next próximo próxima próximos próximas próx que_viene entrante
que_entra; following siguiente siguientes; last último última últimos; penultimate penúltimo; PAST pasado pasada; end
fin final finales; start principio principios inicio comienzo comienzos; rest resto; to a; to_EL al; of de; of_EL del;
in en dentro_de; for para durante; and y &; at @; between entre; from desde a_partir_de; from_EL a_partir_del;
starting empezando comenzando; until hasta; before antes; after después tras; except excepto salvo; MENOS menos;
around sobre hacia alrededor_de a_eso_de como tipo aproximadamente; sharp en_punto; by a_más_tardar como_muy_tarde;
repeat repetir repite repitiendo; inclusive inclusive incluido; half media medio; couple par; few unos unas pocos;
thousand mil; utc utc; gmt gmt; please por_favor
"""
_CARDINALS = numbered(
    "cero uno/un/una dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince"
    " dieciseis diecisiete "
    "dieciocho diecinueve veinte veintiuno/veintiun/veintiuna veintidos veintitres veinticuatro veinticinco veintiseis "
    "veintisiete veintiocho veintinueve"
) | numbered("treinta cuarenta cincuenta sesenta setenta ochenta noventa", 30, 10)
_ORDINALS = numbered("primero/primer/primera/primeros segundo/segunda tercero/tercer/tercera", 1) | {"quinto": 5}

FEASTS = {
    "New Year's Day": "año nuevo,día de año nuevo",
    "Epiphany": "día de reyes,reyes,reyes magos,día de los reyes magos",
    "Valentine's Day": "san valentín,día de san valentín,día de los enamorados",
    "Women's Day": "día de la mujer,día internacional de la mujer",
    "Ash Wednesday": "miércoles de ceniza",
    "Palm Sunday": "domingo de ramos",
    "Maundy Thursday": "jueves santo",
    "Good Friday": "viernes santo",
    "Holy Saturday": "sábado santo",
    "Easter": "pascua,pascuas,domingo de pascua,domingo de resurrección",
    "Easter Monday": "lunes de pascua",
    "May Day": "día del trabajo,día del trabajador,día de los trabajadores,día internacional de los trabajadores",
    "Pentecost": "pentecostés",
    "St John's Day": "día de san juan",
    "Hispanic Day": "día de la hispanidad,día de la raza",
    "Halloween": "halloween,noche de brujas",
    "All Saints' Day": "todos los santos,día de todos los santos",
    "All Souls' Day": "día de muertos,día de los muertos,día de los difuntos",
    "Thanksgiving": "acción de gracias,día de acción de gracias",
    "Black Friday": "viernes negro,black friday",
    "Immaculate Conception": "día de la inmaculada",
    "Christmas Eve": "nochebuena,noche buena",
    "Christmas": "navidad,día de navidad",
    "New Year's Eve": "nochevieja,noche vieja",
}

_PART = "(morning|afternoon|night|smallhours)"
_CLOCK = r"\d\d?(?: [:.] \d\d)?(?: [ap]m| h)?(?: in the \w+| at night)?"
_COUNTED = r"(?:\d+|a|half) "
_NOT_COUNTING = rf"(?! (?:{UNIT}|times|:|of (?:every|EL|{MONTH}))(?: |$))"
_REWRITES: list[Rewrite] = [
    (rf"(\d\S*|of|[-/]) MAR(?! (?:\d+ (?:of|{MONTH})|to LAS))", r"\1 mar"),
    ("MAR", "tue"),
    ("(?:half day|half night)", lambda found: "noon" if "day" in found[0] else "midnight"),
    ("end of week", "weekend"),
    ("(?:LOS )?FINES of week", "weekends"),
    ("FINES", "end"),
    ("(?:LOS day|day) (?:WORKING|of week|weekdays)", lambda found: "workdays" if "LOS" in found[0] else "workday"),
    ("(?:LOS )?(?:day )?holidays", "holidays"),
    # Mañana is tomorrow, unless it follows an article.
    (r"(LA|this|every|every \d+) tomorrow", r"\1 morning"),
    ("to 1th hour(?: of LA morning)?", "in the morning"),
    (rf"(?:POR|of|in|to) LA {_PART}|of (smallhours)", r"in the \1\2"),
    (r"(?:POR|in|to) LAS (mornings|afternoons|nights)", r"in the \1"),
    ("(?:of EL|to EL|to LA|to|POR EL) (noon|midnight)", r"at \1"),
    ("ALL (?:LOS|LAS)(?! SANTOS)", "every"),
    ("ALL weekends", "every weekend"),
    ("ALL workdays", "every workday"),
    # Clock times.
    (r"LA a|^a(?= and | MENOS | in the | [ap]m| sharp)", lambda found: "LAS 1" if "LA" in found[0] else "1"),
    ("LA 1", "LAS 1"),
    (r"(?<!in )(\d\d? \. \d\d) h", r"\1 oclock"),
    (r"(LAS \d\d?(?: [:.] \d\d)?) (?:hour|h)(?! of [A-Z])", r"\1 oclock"),
    (r"(?<!in )(?<!for )(?<!every )([7-9]|[12]\d) h", r"\1 oclock"),
    (
        r"(\d\d?)(?: oclock)? and (half|CUARTO)(?! hour| of hour)",
        lambda found: f"{found[1]} : {30 if found[2] == 'half' else 15}",
    ),
    (
        rf"((?:^|LAS |, )\d\d?)(?: oclock)? (?:and|CON) ([0-5]?\d)(?: min|{_NOT_COUNTING})",
        lambda found: f"{found[1]} : {int(found[2]):02}",
    ),
    (
        r"(LAS )?(\d\d?) MENOS (?:(\d\d?)(?: min)?|CUARTO)",
        lambda found: f"{found[1] or ''}{found[3] or 15} min to {found[2]}",
    ),
    (
        r"(?:to )?(?:LAS )?(?:(\d\d?)(?: min)?|(?:a )?CUARTO) for LAS (\d\d?)",
        lambda found: f"at {found[1] or 15} min to {found[2]}",
    ),
    (r"(12(?: : \d\d)?) in the morning", r"\1 in the forenoon"),
    (r"(\d+) of EL day", r"\1 at noon"),
    (rf"(?:of|from) (?:LAS )?({_CLOCK}|\d\d? oclock) (?:to|until) (?:LAS )?(\d\d?)(?! of)", r"from \1 to \2"),
    (rf"between (?:LAS )?({_CLOCK}) and (?:LAS )?(\d\d?)", r"between \1 and \2"),
    (r"(before|after) of (EL|LAS)", r"\1 \2"),
    (r"(before|after) of", r"\1"),
    (r"around (?:to )?LAS", "around"),
    (r"(until|from) LAS (\d\d?)", r"\1 \2"),
    (r"(?:to )?LAS (\d+)", r"at \1"),
    # Lengths.
    ("(a|3) CUARTOS? of hour|(?<=every )CUARTO of hour", r"\1 quarter hour"),
    (rf"(?<!\d )(?<!a )(?<!every )({UNIT}) and half", r"a \1 and a half"),
    (rf"({UNIT}) and half", r"\1 and a half"),
    (r"hour and CUARTO", "hour and 15 min"),
    (r"in hour and 15", "in a hour and 15"),
    (rf"HACE ({_COUNTED}{UNIT})", r"\1 ago"),
    (rf"POR ({_COUNTED}{UNIT}|LOS next|LAS next|EL rest)", r"for \1"),
    (rf"CON ({_COUNTED}{UNIT}) of (?:ANTELACION|ANTICIPACION)", r"\1 beforehand"),
    (rf"(?:LOS|LAS) (next|following)( \d+ {UNIT})", r"the next\2"),
    ("a (day|week) SI and OTR[OA] NO", r"every 2 \1"),
    (rf"^({_COUNTED}{UNIT}) after$", r"\1 later"),
    ("this next", "this coming"),
    (rf"(EL|LOS) day ({WEEKDAY}s?)", r"\1 \2"),
    ("a VEZ", "once"),
    (r"(once|times) (?:to EL|to LA|POR) (\w+)", r"\1 per \2"),
    # Days.
    (rf"CUARTO ({WEEKDAY})", r"4th \1"),
    (
        rf"(week|month|year|weekend|{WEEKDAY}) (next|following|PAST)(?! (?:week|month|year))",
        lambda found: f"{found[3].replace('PAST', 'last')} {found[1]}",
    ),
    ("(?:to )?EL day following", "the next day"),
    (rf"(?:LOS|every) ({WEEKDAY})s? (?:ALTERNOS|POR half)|a ({WEEKDAY}) SI and OTRO NO", r"every other \1\3"),
    (rf"LOS ({WEEKDAY})s?", r"\1s"),
    (rf"of ({WEEKDAY}) to ({WEEKDAY})", r"from \1 to \3"),
    (rf"EL ({WEEKDAY})", r"on \1"),
    (r"(?:to |in )?(?:EL )?(end|start) of (?:EL )?(month|year|day)", r"at the \1 of the \2"),
    (r"to (?:EL )?(end|start)", r"at the \1"),
    (r"of EL (\d\d?)((?: of \w+)?) to EL", r"from EL \1\2 to EL"),
    (
        r"(?:LOS day|LOS|EL day|EL|every day|every) (\d\d?)(?:th)? and (?:EL )?(\d\d?)(?! :)",
        lambda found: f"{'every' if 'every' in found[0] else 'on'} {found[1]}th and {found[2]}th",
    ),
    (r"every (?:day )?(\d\d?)(?= of )|every day (\d\d?)(?= at |$)", r"every \1\2th"),
    (r"(?:EL day|LOS day|EL) (\d\d?)(?! [-/.:] | [ap]m)", r"the \1th"),
    (r"(\d+th) of month", r"\1 of the month"),
    ("MENOS|PERO NO", "except"),
    ("and soon|and after(?= every)", "and then"),
    (r"(?:hour|oclock) of ([A-Z]+(?: [A-Z]+)?)|hour (PENINSULAR|ESPANOLA)", r"\1\2 time"),
    ("EL|LA", "the"),
]


def _by_context(ahead: list[str], behind: list[str]) -> tuple[str, int] | None:
    """Un and una are articles more often than numbers."""
    return ("a", 1) if ahead[0] in ("un", "una") else None


VOCABULARY = Vocabulary(
    _SPELLINGS,
    _CARDINALS,
    _ORDINALS,
    ("o", "°", "ro", "ero", "er", "do", "to"),
    without_accents,
    _by_context,
    _REWRITES,
)
