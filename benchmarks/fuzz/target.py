"""What the fuzzer needs to know of a parser."""

from abc import ABC, abstractmethod
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from .mutations import Mutator


class BrokenRule(Exception):
    """A result, or a refusal, is not as it must be."""


class Place(NamedTuple):
    """An empty folder and a database, which a target may fill."""

    folder: Path
    database_url: str


class Target(ABC):
    def __init__(self, name: str, place: Place) -> None:
        self.name, self.place = name, place

    @abstractmethod
    def make(self, mutator: Mutator) -> Any:
        """One input, mutated from a sample."""

    @abstractmethod
    def check(self, given: Any) -> bool:
        """Whether the parser accepts the input. False is a clear refusal, and any exception is a fault."""

    def close(self) -> None:  # noqa: B027
        """Release what it holds."""

    def input(self, seed: int, number: int, longest: int) -> Any:
        return self.make(Mutator(Random(f"{self.name} {seed} {number}"), longest))


def require(holds: object, rule: str) -> None:
    if not holds:
        raise BrokenRule(rule)
