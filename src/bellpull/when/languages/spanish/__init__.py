"""Spanish: its words over the alphabetic grammar."""

from bellpull.when.languages.alphabetic import day_first_language
from bellpull.when.languages.spanish.sentences import SENTENCE_PATTERNS
from bellpull.when.languages.spanish.words import FEASTS, VOCABULARY

LANGUAGE = day_first_language(
    "es",
    VOCABULARY,
    SENTENCE_PATTERNS,
    feasts=FEASTS,
    countries="espana:ES mexico:MX argentina:AR colombia:CO chile:CL peru:PE uruguay:UY venezuela:VE ecuador:EC",
    places=(
        "espana:madrid espanola:madrid peninsular:madrid mexico:mexico_city argentina:buenos_aires colombia:bogota "
        "chile:santiago peru:lima londres:london nueva_york:new_york tokio:tokyo"
    ),
)
