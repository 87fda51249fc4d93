"""The items that a brief or a heartbeat lists, and the cleaning of the untrusted text in them."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from bellpull.core.text.display import excerpt, without_colours
from bellpull.core.text.markdown import render_plain
from bellpull.core.text.masking import mask
from bellpull.core.text.quoting import as_text

LINE_CHARACTERS = 160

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
    """Records that the heartbeat need not mention something again. It can be deleted after `until`."""

    key: str
    until: datetime


@dataclass(frozen=True)
class ReportItem:
    id: str
    # bellpull's own words, such as a time. They open the line, so that others' words cannot pass for them.
    lead: str
    # Untrusted text, already cleaned by `clean_excerpt`.
    words: str
    marks: tuple[ReportedMark, ...] = ()

    @property
    def plain(self) -> str:
        return f"{self.lead} · {self.words}"

    @property
    def line(self) -> str:
        return f"- {self.lead} · {as_text(self.words)}"


def clean_excerpt(text: str, most: int = LINE_CHARACTERS) -> str:
    """An excerpt without secrets, line breaks, or characters that hide or reorder text."""
    flat = " ".join(mask(without_colours(text)).split())[: 4 * most]
    seen = "".join(each for each in flat if each in _JOINERS or unicodedata.category(each) not in ("Cc", "Cf", "Cs"))
    return excerpt(seen, most)


def gist(markdown: str, most: int = LINE_CHARACTERS) -> str:
    """A one-line excerpt of an agent's Markdown, as plain text."""
    return clean_excerpt(_FENCE.sub("", render_plain(_HEADING.sub("", mask(markdown).lstrip()[: 4 * most]))), most)


def links_in(text: str) -> set[str]:
    return {found.rstrip(_AFTER_LINK) for found in _LINK.findall(text)}


def without_other_links(text: str, supplied: str) -> str:
    known = links_in(supplied)
    return _LINK.sub(lambda found: found[0] if found[0].rstrip(_AFTER_LINK) in known else "(link removed)", text)
