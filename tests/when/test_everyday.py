"""Model-labelled phrases and sentences as people type them, from the files in everyday/.

A line is several of them, with `|` between, then `=` and a tidy English phrase for the same times, or `?` for a
refusal. In a sentence, brackets mark the words that need not stay in the text. The present is `NOW`.
"""

import re
from pathlib import Path

import pytest

from bellpull.when import WhenError, parse, split_sentence
from tests.when.cases import NOW

LINES = [
    (path.stem, *line.rsplit(" = ", 1))
    for path in sorted(Path(__file__).with_name("everyday").glob("*.txt"))
    for line in path.read_text(encoding="utf-8").splitlines()
]


def read(marked, language):
    typed = re.sub(r"[\[\]]", "", marked)
    text, phrase = split_sentence(typed, NOW, language=language) if "[" in marked else ("", typed)
    return text, parse(phrase, NOW, language=language)


def letters(text):
    return re.sub(r"\W", "", text)


@pytest.mark.parametrize(("language", "samples", "tidy"), [line for line in LINES if line[2] != "?"])
def test_it_rings_at_the_right_times_and_keeps_its_text(language, samples, tidy):
    expected = parse(tidy, NOW).upcoming(NOW, 12)
    for marked in samples.split(" | "):
        text, schedule = read(marked, language)
        kept = re.split(r"\[.*?\]", marked) if "[" in marked else []
        assert schedule.upcoming(NOW, 12) == expected, marked
        assert all(letters(words) in letters(text) for words in kept), marked


@pytest.mark.parametrize(
    ("language", "marked"),
    [(code, each) for code, samples, tidy in LINES if tidy == "?" for each in samples.split(" | ")],
)
def test_it_is_refused(language, marked):
    with pytest.raises(WhenError):
        read(marked, language)
