"""The things that a brief or a heartbeat tells of, and how others' words are set among bellpull's own."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from bellpull.core.text.display import cut, excerpt, without_colours
from bellpull.core.text.markdown import render_plain
from bellpull.core.text.masking import mask
from bellpull.core.text.quoting import as_text

LINE_CHARACTERS = 160
REFERENCE_CHARACTERS = 80

# Chat apps make a link of a bare domain too.
_LINK = re.compile(
    r"(?:\b[a-z][a-z0-9+.-]{0,30}://|\b(?:mailto|tel):)[^\s<>\"`]+"
    r"|(?<![\w.@-])(?:[\w@-]+\.)+(?:[^\W\d_]{2,}|\d+\.\d+\.\d+)(?:[/?#]\S+|:\d\S*)?",
    re.IGNORECASE,
)
_HEADING = re.compile(r"(?m)^#{1,6} +")
_FENCE = re.compile(r"^`{3,}\w*$", re.MULTILINE)
_AFTER_LINK = ".,;:!?)]}'\"”’*`"
_JOINERS = "\u200c\u200d"


class ReportedMark(NamedTuple):
    """Says that the heartbeat need not bring something up again. It can be forgotten after `until`."""

    key: str
    until: datetime


@dataclass(frozen=True)
class ReportItem:
    id: str
    # bellpull's own words, such as a time. They open the line, so that others' words cannot pass for them.
    lead: str
    # Others' words, as `one_line` leaves them.
    words: str
    marks: tuple[ReportedMark, ...] = ()

    @property
    def plain(self) -> str:
        return f"{self.lead} · {self.words}"

    @property
    def line(self) -> str:
        return f"- {self.lead} · {as_text(self.words)}"


def references(records: Iterable[ReportItem]) -> list[tuple[str, str]]:
    return [(record.id, cut(record.plain, REFERENCE_CHARACTERS)) for record in records]


def one_line(text: str, most: int = LINE_CHARACTERS) -> str:
    """Without secrets, line breaks, or characters that hide or reorder text."""
    flat = " ".join(mask(without_colours(text)).split())[: 4 * most]
    seen = "".join(each for each in flat if each in _JOINERS or unicodedata.category(each) not in ("Cc", "Cf", "Cs"))
    return excerpt(seen, most)


def gist(markdown: str, most: int = LINE_CHARACTERS) -> str:
    """The opening of an agent's Markdown, without its emphasis or the marks of headings."""
    return one_line(_FENCE.sub("", render_plain(_HEADING.sub("", mask(markdown).lstrip()[: 4 * most]))), most)


def links_in(text: str) -> set[str]:
    return {found.rstrip(_AFTER_LINK) for found in _LINK.findall(text)}


def without_other_links(text: str, supplied: str) -> str:
    known = links_in(supplied)
    return _LINK.sub(lambda found: found[0] if found[0].rstrip(_AFTER_LINK) in known else "(link removed)", text)
