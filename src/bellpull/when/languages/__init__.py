"""The languages of time phrases. Each is a package whose `LANGUAGE` is loaded when it is first needed.

A language is words and patterns. Its rules say what a phrase holds, through `when.meanings`, and do no date
arithmetic. One that is written in spaced words starts from `alphabetic`, as English does. To add one, list it here
and give it samples in tests/when/test_languages.py.
"""

import re
from functools import cache
from importlib import import_module

from bellpull.when.grammar import Language
from bellpull.when.parsed import DateOrder

PACKAGES = {"en": "english", "zh": "chinese", "de": "german", "es": "spanish", "fr": "french"}
CHINESE_CHARACTER = "[\u3400-\u9fff]"


@cache
def load_language(code: str) -> Language:
    language: Language = import_module(f"{__name__}.{PACKAGES[code]}").LANGUAGE
    return language


def date_order_of(code: str | None) -> DateOrder | None:
    return load_language(code).date_order if code else None


def languages_for(text: str, preferred: str | None = None) -> list[Language]:
    """The languages to try, in order. Text with a Chinese character can only be Chinese."""
    if re.search(CHINESE_CHARACTER, text):
        return [load_language("zh")]
    first = [load_language(preferred)] if preferred and preferred not in ("en", "zh") else []
    return [*first, load_language("en")]
