"""From text to search terms. Done here, since the two databases split, fold and stem words differently.

Terms are stored, so a change to `of_memory` needs a migration that works them out again.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise

LONGEST = 40
# Scripts that are written without spaces, or whose words take particles: Thai to Khmer, kana, Han and Hangul.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_PIECE = re.compile(rf"([{_UNSPACED}]+)|((?:(?![{_UNSPACED}])[^\W_])+|[\u2600-\u27bf\U0001f300-\U0001faff])")
# Unicode does not take these apart into a letter and an accent.
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_ENDINGS = (
    (re.compile(r"(?<=..[^su])s$"), ""),
    (re.compile(r"^(.*[aeiouy].*?)(?<=...)(?:ing|(?<!e)ed)$"), r"\1"),
    (re.compile(r"(?<=...)e$"), ""),
    (re.compile(r"(?<=..)([b-df-hj-np-tv-z])\1$"), r"\1"),
    (re.compile(r"(?<=.[^aeiou])y$"), "i"),
)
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
    """The words that a question is about, or all of them if it has no others."""
    telling: list[str] = []
    every: list[str] = []
    for run, word in _pieces(query):
        # Two characters are one word. In a longer run, any single one may be.
        parts = [run] if len(run) == 2 else [*_pairs(run), *run]
        telling += [part for part in parts if not _FILLER.issuperset(part)]
        telling += [_stem(word)] if word and word not in _FILLER else []
        every += parts or [_stem(word)]
    return list(dict.fromkeys(telling or every))


def of_tag(tag: str) -> str:
    """A term that no word yields."""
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


def _stem(word: str) -> str:
    """Takes off the regular English endings. The result need not be a word, only the same for each form."""
    word = word[:LONGEST]
    for ending, replacement in _ENDINGS:
        word = ending.sub(replacement, word)
    return word
