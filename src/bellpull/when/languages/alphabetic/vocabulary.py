"""Turns a language's words into standard tokens: `Tues.` is `tue`, `twenty-first` is `21th`, `p.m.` is `pm`."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from bellpull.when.grammar import Term, Token
from bellpull.when.languages.alphabetic.terms import MONTHS, WEEKDAYS

_REGIONS = (
    "africa|america|antarctica|arctic|asia|atlantic|australia|europe|indian|pacific|etc|us|canada|brazil|mexico|chile"
)
_DOTTED_DATE = r"(?<![0-9.:])(?P<day>[0-2]?[0-9]|3[01])\. ?(?P<month>0?[1-9]|1[0-2])\.(?![0-9]| ?[ap]\.?m\b)"
_WORD = re.compile(rf"(?:{_REGIONS})/[a-z0-9_/+-]+|[^\W\d_]+(?:'[^\W\d_]+)?|{_DOTTED_DATE}|[0-9]+|\S")
# After these a number is an hour, so a dot that follows it only ends the sentence.
_BEFORE_AN_HOUR = ("at", "around", "half", ":")
Rewrite = tuple[str, str | Callable[[re.Match[str]], str]]
_LOOK_AHEAD = 9


def numbered(words: str, first: int = 0, step: int = 1) -> dict[str, int]:
    """The values of number words that are listed in order. A slash separates words for the same number."""
    return {word: first + step * index for index, same in enumerate(words.split()) for word in same.split("/")}


@dataclass(frozen=True)
class Vocabulary:
    spellings: str
    """Entries between semicolons: a token, then the words that mean it. `_` stands for a space in either."""
    cardinals: Mapping[str, int]
    """Numbers below a hundred. Tens join a following unit, and the tokens `hundred` and `thousand` multiply."""
    ordinals: Mapping[str, int]
    ordinal_endings: tuple[str, ...]
    normalize: Callable[[str], str]
    """Drops from a word what never matters, such as a possessive. It may split the word at spaces."""
    by_context: Callable[[list[str], list[str]], tuple[str, int] | None] = lambda ahead, behind: None
    """For a word that depends on its neighbours. Given the words from it on and the last three tokens, it returns
    the token and how many words that takes, or None."""
    rewrites: Sequence[Rewrite] = ()
    """Patterns over whole tokens with their replacements, applied in turn. They put idioms into the shared order."""
    is_english: bool = False
    """In another language a word that is not listed is put in capitals, so that French `mon` is not Monday."""

    def tokenize(self, phrase: str) -> list[Token]:
        words = self._words(phrase)
        padded = [word for word, _ in words] + [""] * _LOOK_AHEAD
        tokens: list[Token] = []
        index = 0
        while index < len(words):
            token, used = self._next_token(padded[index : index + _LOOK_AHEAD], [word for word, _ in tokens[-3:]])
            tokens.append((token, words[index][1]))
            index += used
        return self._rewritten(tokens) if self.rewrites else tokens

    @cached_property
    def _compiled_rewrites(self) -> list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]]:
        return [(re.compile(rf"(?<!\S)(?:{pattern})(?!\S)"), new) for pattern, new in self.rewrites]

    def _rewritten(self, tokens: list[Token]) -> list[Token]:
        places = [at for token, at in tokens for _ in token.split()]
        text = " ".join(token for token, _ in tokens)
        for pattern, replacement in self._compiled_rewrites:
            for found in reversed(list(pattern.finditer(text))) if pattern.search(text) else ():
                new = (found.expand(replacement) if isinstance(replacement, str) else replacement(found)).split()
                first = text.count(" ", 0, found.start())
                places[first : first + found[0].count(" ") + 1] = [places[first]] * len(new)
                text = text[: found.start()] + " ".join(new) + text[found.end() :]
        return list(zip(text.split(), places, strict=True))

    def feasts(self, spellings: Mapping[str, str]) -> Term:
        """The term for named days, from each one's spellings between commas. A plural `s` on any word is ignored."""

        def key(tokens: str) -> str:
            return " ".join(word.removesuffix("s") for word in tokens.split())

        names = {
            key(" ".join(word for word, _ in self.tokenize(spelling.lower()))): name
            for name, listed in spellings.items()
            for spelling in filter(None, listed.split(","))
        }
        pattern = "|".join(words.replace(" ", "s? ") + "s?" for words in sorted(names, key=len, reverse=True))
        return Term(pattern, lambda tokens: names[key(tokens)])

    def _entries(self) -> Iterator[tuple[list[str], str]]:
        for token, *spellings in map(str.split, self.spellings.split(";")):
            for spelling in spellings:
                yield (
                    [part for word in spelling.split("_") for part in self.normalize(word).split()],
                    token.replace("_", " "),
                )

    @cached_property
    def _single_words(self) -> dict[str, str]:
        return {words[0]: token for words, token in self._entries() if len(words) == 1}

    @cached_property
    def _compounds(self) -> dict[tuple[str, ...], str]:
        return {tuple(map(self._spell, words)): token for words, token in self._entries() if len(words) > 1}

    @cached_property
    def _compound_starts(self) -> set[str]:
        return {words[0] for words in self._compounds}

    def _spell(self, word: str) -> str:
        kept = self.is_english or word in self.cardinals or word in self.ordinals
        return self._single_words.get(word) or (word if kept else word.upper())

    def _words(self, phrase: str) -> list[Token]:
        """Each word in its standard spelling, without the punctuation that means nothing."""
        words: list[Token] = []
        found = [(match[0], match.start()) for match in _WORD.finditer(phrase)]
        for (word, at), (after, _) in pairwise([*found, ("", 0)]):
            before = words[-1][0] if words else ""
            if word[0].isdigit() and word.endswith("."):
                day, month = word.replace(" ", "").split(".")[:2]
                is_clock = before in _BEFORE_AN_HOUR and len(month) == 2
                words += [
                    (each, at)
                    for each in ((day, ".", month) if is_clock else (f"{int(day)}th", MONTHS[int(month) - 1]))
                ]
                continue
            if before.isdigit() and word in self.ordinal_endings and self._is_ordinal(phrase, at, words):
                words[-1] = f"{int(before)}th", words[-1][1]
                continue
            if word == ".":
                digit_follows = phrase[at + 1 : at + 2].isdigit()
                if digit_follows and phrase[at - 1 : at] in ("", " ") and not before.isdigit():
                    words.append(("0", at))
                elif not (before.isdigit() and after.isdigit() and (digit_follows or phrase[at - 1] == " ")):
                    continue
            elif word == "-" and before.isalpha() and after.isalpha():
                if not any({before, self._spell(self.normalize(after))} <= {*names} for names in (WEEKDAYS, MONTHS)):
                    continue
            elif word in "()" or (word == "'" and not after.isdigit()) or (word == "-" and after == "ish"):
                continue
            elif word == "m" and words and phrase[words[-1][1] : at].rstrip(". ") in ("a", "p"):
                at = words.pop()[1]
                words.append((phrase[at] + word, at))
                continue
            words += [
                (self._spell(part), at) for part in (self.normalize(word).split() if word[0].isalpha() else [word])
            ]
        return words

    def _is_ordinal(self, phrase: str, at: int, words: list[Token]) -> bool:
        """Whether the ending at that place makes an ordinal of the number before it."""
        if phrase[at] != ".":
            return self.is_english or phrase[at - 1] != " "
        earlier = words[-2][0] if words[1:] else ""
        return (
            len(words[-1][0]) < 3 and not phrase[at + 1 : at + 2].isdigit() and earlier not in (*_BEFORE_AN_HOUR, ".")
        )

    def _next_token(self, ahead: list[str], behind: list[str]) -> tuple[str, int]:
        word = ahead[0]
        for size in (4, 3, 2) if word in self._compound_starts else ():
            if compound := self._compounds.get(tuple(ahead[:size])):
                return compound, size
        if word.isdigit():
            return word, 1
        if special := self.by_context(ahead, behind):
            return special
        if word in self.ordinals:
            return f"{self.ordinals[word]}th", 1
        return self.number(ahead) if word in self.cardinals else (word, 1)

    def number(self, words: list[str]) -> tuple[str, int]:
        """The token for the number with which the words begin, and how many of them it takes."""
        number, used = self.below_hundred(words)
        if number >= 20 and used == 1 and 0 < self.ordinals.get(words[1], 0) < 10:
            return f"{number + self.ordinals[words[1]]}th", 2
        if scale := {"hundred": 100, "thousand": 1000}.get(words[used]):
            skip = used + 1 + (words[used + 1] == "and")
            rest, more = self.below_hundred(words[skip:]) if words[skip] in self.cardinals else (0, 0)
            return str(number * scale + rest), skip + more if more else used + 1
        return str(number), used

    def below_hundred(self, words: list[str]) -> tuple[int, int]:
        number, units = self.cardinals[words[0]], self.cardinals.get(words[1], 0)
        if not self.is_english and number >= 20 and words[1] == "and" and 0 < self.cardinals.get(words[2], 0) < 10:
            return number + self.cardinals[words[2]], 3
        return (number + units, 2) if number >= 20 and 0 < units < 10 else (number, 1)
