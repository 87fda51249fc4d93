"""The patterns that take a Spanish sentence apart."""

from bellpull.when.grammar import SentencePatterns
from bellpull.when.languages.alphabetic.sentences import UNREAD_NUMBER, doubtful_numbers, numbers_in_text

_WEEKDAY = r"(?:lunes|martes|miercoles|jueves|viernes|sabados?|domingos?)"
_DAY = rf"(?:{_WEEKDAY}|lun|mar|mie|jue|vie|sab|dom|hoy|manana)"
_MONTH = r"(?:enero|febrero|marzo|abril|mayo|junio|julio|agosto|sep?tiembre|octubre|noviembre|diciembre)"
_UNIT = r"(?:segundos?|min(?:utos?)?|horas?|dias?|semanas?|mes(?:es)?|anos?)"
_NUMBER = r"(?:\d+|dos|tres|cuatro|cinco|seis|siete|ocho|nueve|diez|once|doce)"
_NO_NOUN = "a al de del en y por para con menos cada todos todas hasta desde sobre h hs hrs [ap]\\.?\\s?m hoy"
_NOUN = rf"(?= (?!(?:{_NO_NOUN.replace(' ', '|')}|{_DAY}|{_MONTH}|{_UNIT})\b)[a-z])"
_LABELS = (
    "capitulo|pagina|sala|aula|habitacion|numero|num|puerta|linea|autobus|bus|vuelo|factura|episodio|temporada|tema"
    "|ejercicio|leccion|version|mesa|talla|piso|planta|anden|pedido|ticket|unidad|calle|canal|para"
)

SENTENCE_PATTERNS = SentencePatterns(
    request=(
        r"(?:(?:oye|hola|por favor|porfa),?\s+)*"
        r"(?:(?:recuerda(?:me|nos)|recordame|acuerdame|avisame|(?:puedes|podrias) recordarme"
        r"|me (?:recuerdas|puedes recordar)|acuerdate|no (?:te )?olvid(?:es|ar)|que no se me olvide)\b"
        r"(?:\s+(?:de que|que|de(?! (?:lunes|\d)))\b)?|recordatorio(?::| para\b))"
    ),
    connective=r"(?:de que|que|de|para)\b",
    thanks=r"(?:muchas )?gracias|por favor|porfa",
    in_text=(
        rf"(?:^|\b(?:a|de|sobre|hacia|hasta|desde|entre|y|para|{_DAY}) )las \w+|\b(las {_NUMBER}){_NOUN}",
        rf"\b((?:primer[ao]?|segund[ao]|tercer[ao]?|quinto|\d+[ºª°o])){_NOUN}",
        (
            r"\b(?:el|la|al|del|a|con) (mar)\b(?!\.? \d)|\b(?:a|con|de) (?-i:(Domingo))\b|\bbuenas (noches|tardes)\b"
            r"|\b(?:llegar|llego|es) (tarde)\b"
        ),
        rf"\bcada \w+ \w+|\b{_NUMBER} (noches|tardes|mananas)\b",
        rf"\b(una vez){_NOUN}",
        *numbers_in_text(_LABELS, rf"(?:de )?{_MONTH}|{_UNIT}|las", _NUMBER),
    ),
    maybe_text=doubtful_numbers(rf"las?|el|del?|al?|en|cada|y|{_DAY}", _NOUN),
    topic=r"(?<!alarma )para|de|del|sobre(?! las?)|al",
    subclause=r"\b(?:que|si|porque|sobre|es|son)\b",
    unread_time=(
        rf"(?<![\w/.-])(?:{_WEEKDAY}|hoy|manana)\b(?!\.\w)|{UNREAD_NUMBER}|\ba las? {_NUMBER}\b|\bmediados\b"
        r"|\bquincena\b"
        rf"|\bcada (?:\w+ ){{1,2}}{_UNIT}\b|\ben {_NUMBER}(?: ?(?:-|o|a) ?{_NUMBER}) {_UNIT}\b"
        r"|(?<!para )\b(?:el dia del? (?:la madre|padre)|en semana santa)\b"
    ),
    vague_hour=(
        r"\b(?:(?:despues|antes) del? (?:l[ao]s? )?(?:comer|cenar|desayunar|almorzar|dormir|acostarme|trabajo"
        r"|comida|cena"
        r"|almuerzo|desayuno|clases?)|a la hora de|al (?:salir|despertar|levantar|amanecer|anochecer)\w*"
        r"|a ultima hora)\b"
    ),
    before_time=(
        r"\b(?:proxim[oa]|cada|hasta|antes del?|despues del?|excepto|salvo|menos|no|o|entre"
        rf"|{_NUMBER} (?:a|o))$"
    ),
    after_time=rf"^(?:o|excepto|salvo|menos|y pico|y algo|hora|en ocho|en quince|(?:y|a) {_NUMBER}\b(?! [a-z]))\b",
    morning_text=(r"^(?:despert|despiert|levantar|desayun(?:o|ar)(?: con|$))|\bde la manana\b", "de la mañana"),
    evening_text=(r"^(?:cenar?(?: con| en|$)|acostar|ir a dormir)|\bde la noche\b", "de la noche"),
)
