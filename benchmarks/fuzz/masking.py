"""The masking of secrets."""

import re
import string
from importlib import import_module
from typing import NamedTuple

from bellpull.core.text.masking import MASK, cut_safely, mask

from .mutations import Mutator
from .target import Place, Target, require

_OPERATORS = re.compile(r"[;|&<>()`]")


class Log(NamedTuple):
    text: str
    # Stands on a line of its own, in a place where secrets are masked.
    planted: str
    # Lines of harmless samples, which are not mutated.
    plain: str


class Masking(Target):
    def __init__(self, name: str, place: Place) -> None:
        super().__init__(name, place)
        cases = import_module("tests.core.masking_cases")
        self._harmless: list[str] = cases.HARMLESS
        self._places = [text for text, secret in cases.SECRETS if re.fullmatch("[A-Za-z0-9]{20,32}", secret)]
        self._places = [text for text in self._places if re.search(r"[ =:\"']§", text)]
        self._samples = [text.replace("§", secret) for text, secret in cases.SECRETS] + self._harmless
        self._samples += [command for command, _ in cases.DISGUISES]
        self._samples += [joint.join(cases.private_key(size=121)) for joint in ("\n", "\\n", " ", "\n> ")]

    def make(self, mutator: Mutator) -> Log:
        chance, kinds = mutator.chance, (string.ascii_lowercase, string.digits, string.ascii_uppercase)
        planted = "".join(chance.choice(kinds[place % 3]) for place in range(32))
        before, after = (mutator.texts(self._samples) for _ in range(2))
        if mutator.sometimes(0.1):
            before *= mutator.repeats(len(before)) - 1
        line = chance.choice(self._places).replace("§", planted)
        return Log(f"{before}\n\n{line}\n{after}", planted, "\n\n".join(chance.sample(self._harmless, 3)))

    def check(self, given: Log) -> bool:
        """Accepted means that something was masked beside the planted secret."""
        masked = mask(given.text)
        require(given.planted not in masked, "the planted secret is gone")
        require(_OPERATORS.findall(masked) == _OPERATORS.findall(given.text) or "KEY" in masked, "operators stay")
        require(_is_within(masked.replace(MASK, ""), given.text), "what is not masked stays as it was")
        require(mask(given.plain) == given.plain, "plain text is unchanged")
        if len(given.text) < 2000:
            short = cut_safely(given.text, given.text.index(given.planted) + 16)
            require(given.planted[:12] not in mask(short), "a cut uncovers no part of the secret")
        return masked.count(MASK) > 1


def _is_within(part: str, whole: str) -> bool:
    characters = iter(whole)
    return all(each in characters for each in part)
