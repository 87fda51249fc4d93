"""Turns text into search terms, which the two databases would otherwise split, fold and stem differently.

Terms are stored. So a change to `of_memory`, or a stemmer release with other rules, needs a migration like 0018.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

LONGEST = 40
# Scripts that are written without spaces, or whose words take particles: Thai to Khmer, kana, Han and Hangul.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_PIECE = re.compile(rf"([{_UNSPACED}]+)|((?:(?![{_UNSPACED}])[^\W_])+|[\u2600-\u27bf\U0001f300-\U0001faff])")
# Unicode does not take these apart into a letter and an accent.
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_FILLER = frozenset(
    """a about am an and any anything are as at be been but by can could d did do does for from had has have he her
    his how i if in is it its ll m me my of on or our re s she should so t that the their them there they this to us
    ve was we were what when where which who whom why with would you your""".split()  # noqa: SIM905
) | frozenset("的了是在我你他她它们吗呢吧啊什么哪里儿谁怎和与有这那个对")


def of_memory(text: str, tags: Iterable[str]) -> str:
    """Each distinct term, with spaces between."""
    found = [of_tag(tag) for tag in tags]
    for run, word in _pieces(" ".join([text, *tags])):
        found += [*run, *_pairs(run)] if run else [_stem(word)]
    return " ".join(dict.fromkeys(found))


def of_query(query: str) -> list[str]:
    """The terms of a query, without filler words unless it has no others."""
    meaningful: list[str] = []
    every: list[str] = []
    for run, word in _pieces(query):
        # Two characters are one word. In a longer run, any single one may be.
        parts = [run] if len(run) == 2 else [*_pairs(run), *run]
        meaningful += [part for part in parts if not _FILLER.issuperset(part)]
        meaningful += [_stem(word)] if word and word not in _FILLER else []
        every += parts or [_stem(word)]
    return list(dict.fromkeys(meaningful or every))


def of_tag(tag: str) -> str:
    """A tag's term, which cannot collide with a word's."""
    return "§" + hashlib.sha256(_fold(tag).encode()).hexdigest()[:16]


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    """Each is either a run of unspaced characters or a word."""
    return ((found[1] or "", found[2] or "") for found in _PIECE.finditer(_fold(text)))


def _fold(text: str) -> str:
    apart = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", text).casefold())
    bare = "".join(each for each in apart if unicodedata.category(each) not in ("Mn", "Mc", "Me", "Cf"))
    return unicodedata.normalize("NFC", bare).translate(_LETTERS)


def _pairs(run: str) -> list[str]:
    return [first + second for first, second in pairwise(run)]


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    # Imported here, since the package loads all of its languages. A stemmer has state, so threads cannot share one.
    from snowballstemmer.english_stemmer import EnglishStemmer  # type: ignore[import-untyped]

    return str(EnglishStemmer().stemWord(word[:LONGEST]))
