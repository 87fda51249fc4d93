"""Changes text, bytes and JSON at random, in the ways that tend to break a parser."""

import json
import re
from collections.abc import Sequence
from random import Random
from typing import Any

CHARACTERS = [
    *"\x00\x1b\x7f\x85\r\n\t \u00a0\u200b\u202e\u2028\ufeff\ufffd\ud83d\udc00\u0301😀İßŉﷺ²½٣１〇①",
    *"\"'`\\/%&<>|*_~#@$:;,.-+=?!()[]{}",
    *("\x1b[31m", "\r\n", "```", "%00", "%ff", "\\u0000", "&amp;", "=?utf-8?b?/w==?=", "=?idna?q?.?="),
]
NUMBERS = [
    *("0", "00", "1", "2", "7", "12", "13", "24", "29", "30", "31", "32", "53", "59", "60", "61", "99", "366", "1000"),
    *("-1", "0.5", ".5", "1e9", "0001", "1969", "2038", "2999", "9999", "10000", "86400"),
    *(str(2**31), str(2**63), "9" * 30, "9" * 310, "9" * 5000),
]
_TOKEN = re.compile(r"\d+|[A-Za-zÀ-ɏ]+|.", re.DOTALL)
# Stands in a JSON string for text that `json` would not write, or could not nest.
_RAW = "\ue000"


class Mutator:
    def __init__(self, chance: Random, longest: int) -> None:
        """A repeat makes at most `longest` characters."""
        self.chance, self.longest = chance, longest

    def sometimes(self, share: float) -> bool:
        return self.chance.random() < share

    def rounds(self) -> range:
        return range(self.chance.choice((1, 1, 1, 2, 2, 3, 6)))

    def repeats(self, size: int) -> int:
        """How often to repeat something of this size. Most repeats are short, since the long ones are slow."""
        total = self.longest ** self.chance.random() if self.sometimes(0.9) else self.longest * self.chance.random()
        return 2 + int(total / max(size, 1))

    def number(self) -> str:
        return self.chance.choice(NUMBERS) if self.sometimes(0.6) else str(self.chance.randrange(32))

    def text(self, text: str, samples: Sequence[str]) -> str:
        """The text with one change to its words, numbers or characters. New words come from the samples."""
        chance, tokens = self.chance, _TOKEN.findall(text[:2000]) or [""]
        first = chance.randrange(len(tokens) + 1)
        end, other = first + chance.choice((1, 1, 2, 3, 5)), _TOKEN.findall(chance.choice(samples)[:2000]) or [""]
        at = chance.randrange(len(other))
        borrowed = other[at : at + chance.choice((1, 1, 3, 5, 9))]
        match chance.randrange(10):
            case 0:
                del tokens[first:end]
            case 1:
                tokens[first:end] = borrowed
            case 2:
                tokens[first:first] = [" ", *borrowed, " "]
            case 3:
                tokens[first:] = other[at:] if self.sometimes(0.7) else [*tokens[first:], " ", *other]
            case 4 | 5:
                tokens.insert(first, chance.choice(CHARACTERS))
            case 6 | 7 if numbers := [place for place, token in enumerate(tokens) if token.isdigit()]:
                tokens[chance.choice(numbers)] = self.number()
            case 8:
                unit = "".join(tokens[first:end]) if self.sometimes(0.7) else chance.choice(CHARACTERS)
                tokens.insert(first, unit * self.repeats(len(unit)))
            case _:
                tokens[first:end] = [token.swapcase() for token in tokens[first:end]]
        return "".join(tokens) + text[2000:]

    def texts(self, samples: Sequence[str]) -> str:
        """One of the samples, after a few changes."""
        text = self.chance.choice(samples)
        for _ in self.rounds():
            text = self.text(text, samples)
        return text

    def encoded(self, text: str) -> bytes:
        """Mostly UTF-8. Now and then it is in another encoding, cut short or has a stray byte."""
        encoding = self.chance.choice(("utf-8-sig", "utf-16", "utf-32-be")) if self.sometimes(0.02) else "utf-8"
        data = text.encode(encoding, "surrogatepass")
        if self.sometimes(0.03):
            at = self.chance.randrange(len(data) + 1)
            return data[:at] if self.sometimes(0.5) else data[:at] + self.chance.randbytes(1) + data[at:]
        return data

    def value(self, value: Any, samples: Sequence[str]) -> Any:
        """A copy of a JSON value, with one change at some depth. Write it with `json`."""
        chance = self.chance
        if isinstance(value, dict) and value and self.sometimes(0.93):
            # Larger parts have more to change.
            [key] = chance.choices(list(value), [3 if isinstance(each, dict | list) else 1 for each in value.values()])
            rest = {name: each for name, each in value.items() if name != key}
            match chance.randrange(14):
                case 0:
                    return rest
                case 1:
                    return value | {self.text(key, samples): value[key]}
            return value | {key: self.value(value[key], samples)}
        if isinstance(value, list) and value and self.sometimes(0.85):
            at = chance.randrange(len(value))
            if self.sometimes(0.15):
                return [*value, *[value[at]] * self.repeats(len(json.dumps(value[at])) + 2)]
            return [*value[:at], self.value(value[at], samples), *value[at + 1 :]]
        if isinstance(value, str) and self.sometimes(0.7):
            return self.text(value, samples)
        return self._of_another_type(value)

    def json(self, value: Any) -> str:
        text = json.dumps(value, ensure_ascii=self.sometimes(0.5))
        return re.sub(rf'"(?:{_RAW}|\\ue000)((?:[^"\\]|\\.)*+)"', lambda found: found[1].replace('\\"', '"'), text)

    def _of_another_type(self, value: Any) -> Any:
        depth = self.chance.choice((3, 21, 150, 260, 500, 900, 970, 5000))
        nested = [_RAW + "[" * depth + "]" * depth, _RAW + '{"text":' * depth + '"x"' + "}" * depth]
        numbers = [0, -1, 1.5, float("nan"), float("inf"), _RAW + "1e999", _RAW + self.chance.choice(NUMBERS)]
        texts = ["", "x", *self.chance.sample(CHARACTERS, 2)]
        return self.chance.choice([None, True, False, *texts, [], {}, [value], {"text": value}, *nested, *numbers])
