"""Spells out invisible characters, so that the owner sees all of a text that they approve."""

import re
import unicodedata

# Invisible letters and marks, beyond the control and format characters.
_BLANKS = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")
# One of these after an emoji or a letter of another script shapes it, and hides nothing.
_SHAPERS = re.compile("(?<=[^\x00-\x7f\u200c\u200d\ufe0e\ufe0f])(?:[\ufe0e\ufe0f]\u200d?|[\u200c\u200d])")


def marked(text: str, mark: str) -> str:
    """Each line after `mark`, with each invisible character written as its code."""
    return "\n".join(mark + _visible(line) for line in text.strip("\r\n").splitlines())


def _visible(line: str) -> str:
    shaping = {index for found in _SHAPERS.finditer(line) for index in range(*found.span())}
    return "".join(
        f"⟨U+{ord(each):04X}⟩" if index not in shaping and _is_invisible(each) else each
        for index, each in enumerate(line)
    )


def _is_invisible(character: str) -> bool:
    return character != "\t" and (unicodedata.category(character) in ("Cc", "Cf") or bool(_BLANKS.match(character)))
