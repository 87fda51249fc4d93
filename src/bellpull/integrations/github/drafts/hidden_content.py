"""Finds images, and text that a reader of the posted comment would not see."""

import re
import unicodedata

from bellpull.integrations.github.drafts.faults import DraftFault, matches
from bellpull.integrations.github.drafts.parsing import HtmlTag, ParsedDraft

_IMAGE_TAG = re.compile("img|image|picture|source|svg|video|audio|object|embed|iframe")
_DRAWN_FENCE = re.compile("mermaid|geojson|topojson|stl", re.I)
_SHOWN_TAG = re.compile(
    "a|b|i|u|s|p|q|br|hr|em|strong|code|pre|kbd|samp|tt|var|sub|sup|small|ins|del|strike|mark|span|div|blockquote"
    "|ul|ol|li|dl|dt|dd|table|thead|tbody|tfoot|tr|td|th|h[1-6]|details|summary|abbr|cite"
)
_PLAIN_ATTRIBUTES = {"href", "title", "align", "open", "start", "colspan", "rowspan", "lang", "target", "rel", "dir"}
_HIDING_MATH = re.compile(r"\\(?:[hv]?phantom|(?:text)?color ?\{(?:white|transparent|#f{3,6})\})", re.I)
_BLANKS = "\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0"
# The flags of England, Scotland and Wales are the only emoji spelt with tag characters.
_FLAG = re.compile(
    "|".join(
        "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in region) + "\U000e007f"
        for region in ("gbeng", "gbsct", "gbwls")
    )
)


def find(draft: ParsedDraft) -> list[DraftFault]:
    images = draft.images + [tag.source for tag in draft.tags if _IMAGE_TAG.fullmatch(tag.name)]
    images += [fence.markup + fence.info for fence in draft.fences if _DRAWN_FENCE.fullmatch(fence.info.strip())]
    unshown = draft.unshown + [tag.source for tag in draft.tags if _hides(tag)]
    # Of the words after an opening fence, only the first is used and none is shown.
    unshown += [fence.info for fence in draft.fences if len(fence.info.split()) > 2]
    hidden = "The draft has hidden or collapsed text; remove it, or write it as plain text."
    dropped = "The draft has a slot or tag that GitHub would not show; fill it in, remove it or put it in backticks."
    return [
        *(DraftFault("The draft has an image; remove it.", image) for image in images),
        *(DraftFault(hidden, text) for text in unshown),
        *matches(
            _HIDING_MATH, "\n".join([draft.prose, *(f.content for f in draft.fences if f.info == "math")]), hidden
        ),
        *(
            DraftFault(dropped, tag.source)
            for tag in draft.tags
            if not _SHOWN_TAG.fullmatch(tag.name) and not _IMAGE_TAG.fullmatch(tag.name)
        ),
        *(
            DraftFault("The draft has invisible characters; remove them.", f"U+{ord(char):04X}")
            for char in _invisible("\n".join([draft.source, "".join(draft.literal), *draft.asides]))
        ),
    ]


def _hides(tag: HtmlTag) -> bool:
    if tag.name == "details" and "open" not in tag.attributes:
        return True
    return bool(_SHOWN_TAG.fullmatch(tag.name) and tag.attributes.keys() - _PLAIN_ATTRIBUTES)


def _invisible(text: str) -> list[str]:
    text = f" {_FLAG.sub(' ', text)} "
    suspects = {char for char in set(text) if _is_blank(char)}
    if not suspects:
        return []
    return sorted(
        {char for at, char in enumerate(text) if char in suspects and not _has_use(text[at - 1], char, text[at + 1])}
    )


def _is_blank(char: str) -> bool:
    if char in "\t\n\r" or "\u0600" <= char <= "\u0605":
        return False
    selector = "\ufe00" <= char <= "\ufe0f" or "\U000e0000" <= char <= "\U000e0fff"
    return selector or char in _BLANKS or unicodedata.category(char) in ("Cf", "Cc", "Cs")


def _has_use(before: str, char: str, after: str) -> bool:
    """Whether an invisible character shapes its neighbours, as in an emoji or a Persian or Indic word."""
    if char in "\ufe0e\ufe0f":
        return after == "\u20e3" or not (before.isascii() or _is_blank(before))
    if char == "\u200d" and (_is_emoji(before) or before == "\ufe0f") and _is_emoji(after):
        return True
    if char in "\u200c\u200d":
        return "\u0620" <= before <= "\u0dff"
    if char in "\u200e\u200f\u061c":
        return any(unicodedata.bidirectional(each) in ("R", "AL") and each.isalpha() for each in (before, after))
    return False


def _is_emoji(char: str) -> bool:
    return "\U0001f000" <= char <= "\U0001faff" or "\u2190" <= char <= "\u2bff"
