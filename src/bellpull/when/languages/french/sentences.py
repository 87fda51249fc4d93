"""The patterns that take a French sentence apart."""

from bellpull.when.grammar import SentencePatterns
from bellpull.when.languages.alphabetic.sentences import UNREAD_NUMBER, doubtful_numbers, numbers_in_text

_WEEKDAY = r"(?:lundi|mardi|mercredi|jeudi|vendredi|samedi|dimanche)s?"
_SHORT_DAY = r"(?:lun|mar|mer|jeu|ven|sam|dim)"
_DAY = rf"(?:{_WEEKDAY}|{_SHORT_DAY}|aujourd'hui|demain)"
_MONTH = (
    r"(?:janv(?:ier)?|fevr?(?:ier)?|mars|avr(?:il)?|mai|juin|juil(?:let)?|aout|(?:sept|nov|dec)(?:embre)?|oct(?:obre)?)"
)
_UNIT = r"(?:secondes?|min(?:utes?)?|heures?|jours?|semaines?|mois|ans?)"
_NUMBER = r"(?:\d+|deux|trois|quatre|cinq|six|sept|huit|neuf|dix|onze|douze)"
_NO_NOUN = "a au de du d et en h vers dans chaque tous toutes sauf jusqu moins ce cet le matin soir"
_NOUN = rf"(?= (?!(?:{_NO_NOUN.replace(' ', '|')}|{_DAY}|{_MONTH}|{_UNIT})\b)[a-z])"
_LABELS = (
    "chapitre|page|salle|chambre|numero|no|porte|ligne|bus|vol|facture|episode|saison|exercice|lecon|version|table"
    "|taille|etage|quai|voie|commande|ticket|bureau|batiment|tome|pour"
)

SENTENCE_PATTERNS = SentencePatterns(
    request=(
        r"(?:(?:salut|stp|svp|s'il (?:te|vous) plait),?\s+)*"
        r"(?:(?:rappel(?:le|ez)[ -]moi|(?:peux|pourrais)[ -]tu me rappeler"
        r"|tu peux me rappeler|me rappeler|previens[ -]moi|n'oublie pas|ne pas oublier)\b"
        r"(?:\s+(?:de\b(?! \d)|d'|que\b|qu'))?"
        r"|(?:fais[ -]moi )?pense[rz]? a\b(?! \d)|fais[ -]moi penser\b|rappel ?:)"
    ),
    connective=r"(?:de\b|d'|que\b|qu'|a\b(?= \w+(?:er|ir|re)\b))",
    thanks=r"merci(?: beaucoup)?|stp|svp|s'il (?:te|vous) plait",
    in_text=(
        rf"\b((?:a|vers|entre|avant) {_NUMBER}){_NOUN}",
        (
            r"\ble (?:1er|premier) (?=\w+(?:er|ir|re)\b)"
            rf"|\b(premiere?|deuxieme|second|troisieme|\d+(?:er|ere|e|eme)){_NOUN}"
        ),
        (
            r"\b(?:la|le|un|du|au|de|en|mon|ce) (mer|jeu)\b(?!\.? \d)|(?<=\w )(?-i:(Sam))\b"
            rf"|\b(?:bonne|une|la|ma) (soiree|nuit|matinee)\b(?! d[eu] {_DAY})"
        ),
        rf"\b(?:{_DAY}|en|la|cette|de) soiree|\b(soiree)",
        rf"\b(?:tous|toutes) les \w+ \w+|\b{_NUMBER} (nuits|soirs|matins)\b",
        rf"\b(une fois){_NOUN}(?! par)",
        *numbers_in_text(_LABELS, rf"{_MONTH}|{_UNIT}", _NUMBER),
    ),
    maybe_text=(
        (
            rf"\b(?:a|vers|dans|les|de|et|avant|{_DAY}) \w+ ?h"
            r"|(?<=[a-z] )((?:[12]|une|deux) ?h(?:eures?|30)?)\b(?! (?:avant|apres|plus|du))"
        ),
        *doubtful_numbers(rf"a|le|du|au|vers|dans|les|et|{_DAY}", _NOUN),
    ),
    topic=r"(?<!reveil )(?<!alarme )pour|de|du|d|pendant|depuis",
    subclause=r"\b(?:que|qu|si|est|sont|parce|a propos|au sujet)\b",
    unread_time=(
        rf"(?<![\w/.-])(?:{_WEEKDAY}|aujourd'hui|demain)\b(?!\.\w)|{UNREAD_NUMBER}|\ba \d\d? ?h|\bmi-{_MONTH}"
        r"|\bquinzaine\b"
        rf"|\b(?:chaque|tous les|toutes les) (?:\w+ ){{1,2}}{_UNIT}\b|\bdans {_NUMBER}(?: ?(?:-|ou|a) ?{_NUMBER})"
        rf" {_UNIT}\b"
        r"|\b(?:a|le jour de) la fete (?:des meres|nationale)\b"
    ),
    vague_hour=(
        r"\b(?:(?:apres|avant) (?:le |l'|de )?(?:travail|boulot|(?:petit[ -])?dejeuner|diner|repas|ecole|dormir"
        r"|me coucher)"
        r"|au (?:reveil|coucher|dejeuner|diner)|a l'heure du|a la pause|en (?:rentrant|sortant))\b"
    ),
    before_time=(
        r"\b(?:prochaine?|chaque|jusqu'(?:a|au)|avant|apres|sauf|pas|ou|entre|(?:fin|debut) d[e']"
        rf"|{_NUMBER} (?:a|ou))$"
    ),
    after_time=(
        rf"^(?:ou|sauf|moins|heure|en (?:huit|quinze|8|15)|sur {_NUMBER}$|et quelques"
        rf"|(?:et|a) {_NUMBER}\b(?! (?!h)[a-z]))\b"
    ),
    morning_text=(r"^(?:(?:me )?reveil|(?:me|se) lever|debout|petit[ -]dej\w*(?: avec|$))|\bdu matin\b", "du matin"),
    evening_text=(r"^(?:diner(?: avec| chez|$)|(?:me|se) coucher|apero)|\bdu soir\b", "du soir"),
)
