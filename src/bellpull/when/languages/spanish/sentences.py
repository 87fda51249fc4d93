"""The patterns that take a Spanish sentence apart. In each example, brackets mark the words that are text."""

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

_WEEKDAY = one_of("lunes martes miercoles jueves viernes sabados? domingos?")
_DAY = either(_WEEKDAY, one_of("lun mar mie jue vie sab dom hoy manana"))
_MONTH = one_of("enero febrero marzo abril mayo junio julio agosto sep?tiembre octubre noviembre diciembre")
_UNIT = one_of("segundos? min(?:utos?)? horas? dias? semanas? mes(?:es)? anos?")
_NUMBER = one_of(r"\d+ dos tres cuatro cinco seis siete ocho nueve diez once doce")
_SMALL_WORD = one_of(r"a al de del en y por para con menos cada todos todas hasta desde sobre h hs hrs [ap]\.?\s?m")
_NOUN = word_other_than(_SMALL_WORD, _DAY, _MONTH, _UNIT)
_LABEL = one_of("""
    capitulo pagina sala aula habitacion numero num puerta linea autobus bus vuelo factura episodio temporada tema
    ejercicio leccion version mesa talla piso planta anden pedido ticket unidad calle canal para modelo formulario
""")

_IN_TEXT = (
    # "regar [las 3] plantas", but not "a las 3 regar"
    text_words(
        f"las {_NUMBER}", before=_NOUN, unless=rf"(?:^|\b(?:a|de|sobre|hacia|hasta|desde|entre|y|para|{_DAY}) )las \w+"
    ),
    # "[segunda] dosis"
    text_words(r"primer[ao]?|segund[ao]|tercer[ao]?|quinto|\d+[ºª°o]", before=_NOUN),
    # "ir al [mar]", "llamar a [Domingo]"
    text_words(r"mar(?!\.? \d)", after=one_of("el la al del a con")),
    text_words("(?-i:Domingo)", after="a|con|de"),
    # "dar las buenas [noches]", "llego [tarde]", "reservar 3 [noches]"
    text_words("noches|tardes", after="buenas"),
    text_words("tarde", after="llegar|llego|es"),
    text_words("noches|tardes|mananas", after=_NUMBER, unless=r"\bcada \w+ \w+"),
    # "[una vez] terminado"
    text_words("una vez", before=_NOUN),
    *numbers_in_text(
        labels=_LABEL, articles="el|un|mi", counted=f"(?:de )?{_MONTH}|{_UNIT}|{AM_PM}|las", numbers=_NUMBER
    ),
)
_MAYBE_TEXT = (
    # "llamar [a las 3] tiendas"
    text_words(f"a las {_NUMBER}", after=one_of("llamar escribir avisar invitar pagar"), before=f"{_NOUN}(?<=s)"),
    *doubtful_numbers(before_a_time=f"las?|el|del?|al?|en|cada|y|{_DAY}", noun=_NOUN),
)
_MAYBE_AMOUNTS = verses_and_ratios(
    books=one_of("versiculos? genesis exodo salmos? proverbios hechos romanos corintios hebreos apocalipsis sura"),
    reading=one_of("(?:re)?leer estudiar meditar memorizar recitar"),
    ratios=one_of("diluir mezclar escala proporcion"),
    before_a_time=f"las?|noche|tarde|{_DAY}",
)

_REMIND_ME = one_of("""
    recuerdame recuerdanos recordame acuerdame avisame puedes_recordarme podrias_recordarme me_recuerdas
    me_puedes_recordar acuerdate no_(?:te_)?olvid(?:es|ar) que_no_se_me_olvide
""")
_REQUEST = either(rf"{_REMIND_ME}\b(?:\s+(?:de que|que|de(?! (?:lunes|\d)))\b)?", r"recordatorio(?::| para\b)")
_ROUTINE = one_of("comer cenar desayunar almorzar dormir acostarme trabajo comida cena almuerzo desayuno clases?")
_CHANGES_WHAT_FOLLOWS = one_of("proxim[oa] cada hasta antes_del? despues_del? excepto salvo menos no o entre")
_CHANGES_WHAT_PRECEDES = one_of("o excepto salvo menos y_pico y_algo hora en_ocho en_quince")
_SECOND_HOUR = rf"(?:y|a) {_NUMBER}\b(?! [a-z])"

SENTENCE_PATTERNS = SentencePatterns(
    request=rf"(?:(?:oye|hola|por favor|porfa),?\s+)*{_REQUEST}",
    connective=r"(?:de que|que|de|para)\b",
    thanks="(?:muchas )?gracias|por favor|porfa",
    in_text=_IN_TEXT,
    maybe_text=_MAYBE_TEXT,
    maybe_amounts=_MAYBE_AMOUNTS,
    topic=one_of("(?<!alarma_)para de del sobre(?!_las?) al"),
    subclause=r"\b(?:que|si|porque|sobre|es|son)\b",
    unread_time=either(
        rf"(?<![\w/.-])(?:{_WEEKDAY}|hoy|manana)\b(?!\.\w)",  # a day, but not in an address
        UNREAD_NUMBER,
        rf"\ba las? {_NUMBER}\b",
        r"\b(?:mediados|quincena)\b",
        rf"\bcada (?:\w+ ){{1,2}}{_UNIT}\b",  # "cada pocos días"
        rf"\ben {_NUMBER} ?(?:-|o|a) ?{_NUMBER} {_UNIT}\b",  # "en 2 o 3 días"
        r"(?<!para )\b(?:el dia del? (?:la madre|padre)|en semana santa)\b",  # These name no one day.
    ),
    vague_hour=either(
        rf"\b(?:despues|antes) del? (?:l[ao]s? )?{_ROUTINE}\b",
        r"\bal (?:salir|despertar|levantar|amanecer|anochecer)\w*",
        r"\b(?:a la hora de|a ultima hora)\b",
    ),
    before_time=rf"\b(?:{_CHANGES_WHAT_FOLLOWS}|{_NUMBER} (?:a|o))$",
    after_time=rf"^(?:{_CHANGES_WHAT_PRECEDES}|{_SECOND_HOUR})\b",
    morning_text=(either("^despi?ert", "^levantar", "^desayun(?:o|ar)(?: con|$)", r"\bde la manana\b"), "de la mañana"),
    evening_text=(either("^cenar?(?: con| en|$)", "^acostar", "^ir a dormir", r"\bde la noche\b"), "de la noche"),
)
