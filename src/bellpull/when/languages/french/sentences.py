"""The patterns that take a French sentence apart. In each example, brackets mark the words that are text."""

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

_WEEKDAY = one_of("lundi mardi mercredi jeudi vendredi samedi dimanche") + "s?"
_DAY = either(_WEEKDAY, one_of("lun mar mer jeu ven sam dim aujourd'hui demain"))
_MONTH = one_of("""
    janv(?:ier)? fevr?(?:ier)? mars avr(?:il)? mai juin juil(?:let)? aout sept(?:embre)? oct(?:obre)? nov(?:embre)?
    dec(?:embre)?
""")
_UNIT = one_of("secondes? min(?:utes?)? heures? jours? semaines? mois ans?")
_NUMBER = one_of(r"\d+ deux trois quatre cinq six sept huit neuf dix onze douze")
_SMALL_WORD = one_of("a au de du d et en h vers dans chaque tous toutes sauf jusqu moins ce cet le matin soir")
_NOUN = word_other_than(_SMALL_WORD, _DAY, _MONTH, _UNIT)
_INFINITIVE = r"\w+(?:er|ir|re)\b"
_LABEL = one_of("""
    chapitre page salle chambre numero no porte ligne bus vol facture episode saison exercice lecon version table
    taille etage quai voie commande ticket bureau batiment tome pour formulaire
""")

_IN_TEXT = (
    # "écrire [à deux] clients"
    text_words(f"(?:a|vers|entre|avant) {_NUMBER}", before=_NOUN),
    # "[deuxième] couche", but not "le 1er payer le loyer"
    text_words(
        r"premiere?|deuxieme|second|troisieme|\d+(?:er|ere|e|eme)",
        before=_NOUN,
        unless=rf"\ble (?:1er|premier) (?={_INFINITIVE})",
    ),
    # "aller à la [mer]", "appeler [Sam]"
    text_words(r"(?:mer|jeu)(?!\.? \d)", after=one_of("la le un du au de en mon ce")),
    text_words(r"(?<=\w )(?-i:Sam)"),
    # "dire bonne [nuit]", "[soirée] jeux", "réserver 3 [nuits]"
    text_words("soiree|nuit|matinee", after="bonne|une|la|ma", not_before=f"d[eu] {_DAY}"),
    text_words("soirees?", unless=rf"\b(?:{_DAY}|en|la|cette|de) soiree"),
    text_words("nuits|soirs|matins", after=_NUMBER, unless=r"\b(?:tous|toutes) les \w+ \w+"),
    # "[une fois] rentré"
    text_words("une fois", before=_NOUN, not_before="par"),
    *numbers_in_text(labels=_LABEL, articles="le|un|mon", counted=f"{_MONTH}|{_UNIT}", numbers=_NUMBER),
)
_MAYBE_TEXT = (
    # "courir [1h30] demain"
    text_words(
        "(?<=[a-z] )(?:[12]|une|deux) ?h(?:eures?|30)?",
        not_before="avant|apres|plus|du",
        unless=rf"\b(?:a|vers|dans|les|de|et|avant|{_DAY}) \w+ ?h",
    ),
    # "7 h 15" is the usual spelling, so only a plural casts doubt on minutes, and not on a quarter or a half.
    *doubtful_numbers(
        before_a_time=f"a|le|du|au|vers|dans|les|et|{_DAY}",
        noun=_NOUN,
        counted_noun=f"(?<!15 |30 |45 ){_NOUN}(?<=[sx])",
    ),
)
_SETTING = one_of("thermostat chauffage radiateurs? temperature four frigo clim volume prix cuire vendre")
_MAYBE_AMOUNTS = (
    # "régler le thermostat [à 18]"
    rf"\b{_SETTING}(?: {_DAY}| ce soir)? (a \d+)\b(?![:.]\d| ?h(?:eures?)?\b| du\b)",
    *verses_and_ratios(
        books=one_of("versets? genese exode psaumes? proverbes actes romains corinthiens hebreux apocalypse sourate"),
        reading=one_of("(?:re)?lire etudier mediter apprendre reciter"),
        ratios=one_of("diluer melanger echelle ratio"),
        before_a_time=f"a|vers|soir|matin|{_DAY}",
    ),
)

_PLEASE = one_of("stp svp s'il_te_plait s'il_vous_plait")
_REMIND_ME = one_of("""
    rappel(?:le|ez)[_-]moi (?:peux|pourrais)[_-]tu_me_rappeler tu_peux_me_rappeler me_rappeler previens[_-]moi
    n'oublie_pas ne_pas_oublier
""")
_REQUEST = either(
    rf"{_REMIND_ME}\b(?:\s+(?:de\b(?! \d)|d'|que\b|qu'))?",
    r"(?:fais[ -]moi )?pense[rz]? a\b(?! \d)",
    r"fais[ -]moi penser\b",
    "rappel ?:",
)
_ROUTINE = one_of("travail boulot (?:petit[_-])?dejeuner diner repas ecole dormir me_coucher")
_CHANGES_WHAT_FOLLOWS = one_of("prochaine? chaque jusqu'au? avant apres sauf pas ou entre fin_d[e'] debut_d[e']")
_CHANGES_WHAT_PRECEDES = one_of("ou sauf moins heure en_(?:huit|quinze|8|15) et_quelques")
_SECOND_HOUR = rf"(?:et|a) {_NUMBER}\b(?! (?!h)[a-z])"

SENTENCE_PATTERNS = SentencePatterns(
    request=rf"(?:(?:salut|{_PLEASE}),?\s+)*{_REQUEST}",
    connective=either(r"de\b|d'", r"que\b|qu'", rf"a\b(?= {_INFINITIVE})"),
    thanks=either("merci(?: beaucoup)?", _PLEASE),
    in_text=_IN_TEXT,
    maybe_text=_MAYBE_TEXT,
    maybe_amounts=_MAYBE_AMOUNTS,
    topic=one_of("(?<!reveil_)(?<!alarme_)pour de du d pendant depuis"),
    subclause=r"\b(?:que|qu|si|est|sont|parce|a propos|au sujet)\b",
    unread_time=either(
        rf"(?<![\w/.-])(?:{_WEEKDAY}|aujourd'hui|demain)\b(?!\.\w)",  # a day, but not in an address
        UNREAD_NUMBER,
        r"\ba \d\d? ?h",
        rf"\bmi-{_MONTH}|\bquinzaine\b",
        rf"\b(?:chaque|tous les|toutes les) (?:\w+ ){{1,2}}{_UNIT}\b",  # "tous les quelques jours"
        rf"\bdans {_NUMBER} ?(?:-|ou|a) ?{_NUMBER} {_UNIT}\b",  # "dans 2 ou 3 jours"
        r"\b(?:a|le jour de) la fete (?:des meres|nationale)\b",  # These differ by country.
    ),
    vague_hour=either(
        rf"\b(?:apres|avant) (?:le |l'|de )?{_ROUTINE}\b",
        r"\bau (?:reveil|coucher|dejeuner|diner)\b",
        r"\b(?:a l'heure du|a la pause|en rentrant|en sortant)\b",
    ),
    before_time=rf"\b(?:{_CHANGES_WHAT_FOLLOWS}|{_NUMBER} (?:a|ou))$",
    after_time=rf"^(?:{_CHANGES_WHAT_PRECEDES}|sur {_NUMBER}$|{_SECOND_HOUR})\b",
    morning_text=(
        either("^(?:me )?reveil", "^(?:me|se) lever", "^debout", r"^petit[ -]dej\w*(?: avec|$)", r"\bdu matin\b"),
        "du matin",
    ),
    evening_text=(either("^diner(?: avec| chez|$)", "^(?:me|se) coucher", "^apero", r"\bdu soir\b"), "du soir"),
)
