"""Converts a notice's Markdown into the lines to speak."""

import re
import unicodedata

from bellpull.core.text.markdown import Style, one_line, render_styled
from bellpull.core.text.splitting import slices_of

# Piper's memory grows faster than the length of a sentence, so none may be longer than about this many letters.
LINE_LETTERS = 240

_STRUCK = Style("strikethrough")
_REWORDINGS = [
    (re.compile(pattern), words)
    for pattern, words in (
        # A link is its label, and a bare address is its host.
        (r"!?\[([^\[\]]*)\]\([^\s()]*\)", r"\1"),
        (r" \((?:https?://|mailto:)(?:[^\s()]|\([^\s()]*\))+\)", ""),
        (r"<?https?://(?:[^\s/@]*@)?(?:www\.)?([\w.-]*\w)(?:\S*[^\s.,;:!?)])?", r"\1"),
        (r"^\s*(?:(?:[-+*•]|>+|#+)\s+|```\S*|~~~\S*)*", ""),
        (r"^\[[xX]\]", "Done:"),
        (r"^\[ \]", "To do:"),
        (r"\|", ", "),
        (r"</?(?:a|b|i|u|p|br|em|strong|code|pre|details|summary) ?/?>", " "),
        # A star between numbers is a product; any other is left over from markup.
        (r"[_`\[\]\ufeff]|\*(?! ?\d)|(?<!\d)(?<!\d )\*|[-=~#]{3,}", " "),
        (r"\s+", " "),
        (r" ,", ","),
    )
]


def spoken_lines(title: str | None, markdown: str) -> list[str]:
    """Each line ends in punctuation, which makes the voice pause. Struck text would sound meant, so it is left out."""
    body = render_styled(markdown)
    text = "".join(each for each, styles in zip(body.characters, body.styles, strict=True) if _STRUCK not in styles)
    # Letters only: for digits it would make 102 of 10².
    text = "".join(
        unicodedata.normalize("NFKC", each) if each.isalpha() else each for each in f"{one_line(title)}\n{text}"
    )
    lines = []
    for line in text.splitlines():
        for pattern, words in _REWORDINGS:
            line = pattern.sub(words, line)
        if any(each.isalnum() or unicodedata.category(each) == "So" for each in line):
            line = line.strip(" ,")
            line += "" if line[-1] in ".!?:;…。！？" else "."
            lines += [line[piece].strip() for piece in slices_of(line, LINE_LETTERS, _letters)]
    return lines


def _letters(character: str) -> int:
    """About how many letters it takes to say: a digit or a symbol is a word or more."""
    if character.islower() or character in " ,.":
        return 1
    return 4 if character.isalpha() else 12
