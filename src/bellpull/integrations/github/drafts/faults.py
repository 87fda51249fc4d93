"""Finds faults by their phrases, and words them for the agent."""

import re
from collections.abc import Iterable
from typing import NamedTuple

MOST_QUOTES = 10
LONGEST_QUOTE = 80


class DraftFault(NamedTuple):
    """`sentence` says what is wrong and what to do; `words` is the part of the draft to quote."""

    sentence: str
    words: str = ""


def phrases(*patterns: str) -> re.Pattern[str]:
    """Any of the patterns, in any case. None is tried inside a word, which saves most of the search."""
    return re.compile(rf"(?!(?<=[a-z])[a-z]| )(?:{'|'.join(patterns)})", re.I | re.M)


def matches(pattern: re.Pattern[str], text: str, sentence: str) -> list[DraftFault]:
    return [DraftFault(sentence, found[0]) for found in pattern.finditer(text)]


def as_sentences(faults: Iterable[DraftFault]) -> tuple[str, ...]:
    """One sentence for each kind of fault, with the places where it occurs."""
    kinds: dict[str, dict[str, None]] = {}
    for sentence, words in faults:
        kinds.setdefault(sentence, {})[words.strip()] = None
    return tuple(_quoting(sentence, [each for each in places if each]) for sentence, places in kinds.items())


def _quoting(sentence: str, places: list[str]) -> str:
    if not places:
        return sentence
    quotes = ", ".join(f'"{_printable(place)}"' for place in places[:MOST_QUOTES])
    if len(places) > MOST_QUOTES:
        quotes += f" and {len(places) - MOST_QUOTES} more"
    wrong, _, remedy = sentence.partition("; ")
    return f"{wrong} ({quotes}); {remedy}"


def _printable(words: str) -> str:
    words = " ".join(words.split())
    shown = "".join(char if char.isprintable() else "…" for char in words[:LONGEST_QUOTE])
    return shown + "…" * (len(words) > LONGEST_QUOTE)
