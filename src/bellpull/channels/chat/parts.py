"""A chat message as runs of styled text, which each service then writes in its own markup."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple, Self

from bellpull.core.interfaces.interactive_channel import ChatPart
from bellpull.core.text.markdown import BOLD, Style, StyledText
from bellpull.core.text.splitting import slices_of, utf16_units

# For `split`, which then gives text and addresses in turn. The punctuation that ends a sentence is left out.
WEB_ADDRESS = re.compile(r"""(https?://(?:[^\s<>()`]|\([^\s<>()`]*\))+(?<![.,:;!?'"]))""")
_BLOCK_KINDS = ("pre", "blockquote")


class TextRun(NamedTuple):
    text: str
    styles: tuple[Style, ...] = ()

    def has(self, kind: str) -> bool:
        return any(style.kind == kind for style in self.styles)


class TextBlock(NamedTuple):
    """Whole lines that are code (`pre`), a quotation (`blockquote`), or neither."""

    style: Style
    runs: list[TextRun]

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


@dataclass(frozen=True, kw_only=True)
class StyledPart(ChatPart):
    # The length and the styles of each run of `text`. Any text after the last is plain.
    spans: tuple[tuple[int, tuple[Style, ...]], ...] = ()

    @classmethod
    def of(cls, body: StyledText) -> Self:
        spans = ((len(list(run)), tuple(sorted(styles))) for styles, run in groupby(body.styles))
        return cls(text=body.text, spans=tuple(spans))

    @property
    def runs(self) -> list[TextRun]:
        runs, start = [], 0
        for length, styles in (*self.spans, (len(self.text), ())):
            runs.append(TextRun(self.text[start : start + length], styles))
            start += length
        return [run for run in runs if run.text]

    def below(self, note: str) -> Self:
        """With a paragraph above its text, unless `note` is empty."""
        return self._with_runs(TextRun(f"{note}\n\n"), *self.runs) if note else self

    def settled(self, status: str) -> Self:
        """With no buttons, and with a bold last line unless `status` is empty."""
        added = (TextRun("\n\n"), TextRun(status, (BOLD,))) if status else ()
        return replace(self._with_runs(*self.runs, *added), buttons=())

    def blocks(self) -> list[TextBlock]:
        """Each begins a line, so the line breaks between them are left out."""
        blocks = [TextBlock(style, list(runs)) for style, runs in groupby(self.runs, _block_style)]
        for number, (style, runs) in enumerate(blocks):
            if not style.kind and number:
                runs[0] = runs[0]._replace(text=runs[0].text.removeprefix("\n"))
            if not style.kind and number < len(blocks) - 1:
                runs[-1] = runs[-1]._replace(text=runs[-1].text.removesuffix("\n"))
        return [TextBlock(each.style, [run for run in each.runs if run.text]) for each in blocks if each.text.strip()]

    def _with_runs(self, *runs: TextRun) -> Self:
        return replace(
            self, text="".join(run.text for run in runs), spans=tuple((len(run.text), run.styles) for run in runs)
        )


def _block_style(run: TextRun) -> Style:
    return next((style for style in run.styles if style.kind in _BLOCK_KINDS), Style(""))


def cut_to_fit(body: StyledText, units: int, size_of: Callable[[StyledPart], int], limit: int) -> Iterator[StyledPart]:
    """Parts of at most `units` UTF-16 units whose size, once markup and escapes are added, is at most `limit`."""
    for piece in slices_of(body.text, units, utf16_units):
        text = StyledText(body.characters[piece], body.styles[piece])
        part = StyledPart.of(text)
        if (size := size_of(part)) <= limit:
            yield part
        else:
            # A tenth less than what should fit, since markup is not spread evenly.
            yield from cut_to_fit(text, utf16_units(part.text) * limit * 9 // (size * 10), size_of, limit)
