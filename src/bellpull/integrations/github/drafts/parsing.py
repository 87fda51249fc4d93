"""Parses a draft as GitHub would show it, separating prose, code, links and hidden parts."""

import html
import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property

from markdown_it import MarkdownIt
from markdown_it.token import Token

# In prose, these private-use characters stand for a piece of code and for an address.
CODE, ADDRESS = "\ue000", "\ue001"
_FOOTNOTE = "\ue002"
_DEEPEST = 12
_MOST_BRACKETS = 300
_MOST_MARKS = 2_500

_BARE = re.compile(
    r"(?:(?:https?|ftp)://|(?<![a-z0-9./@-])www\.(?=\w))[^\s<\u3000-\u303f\uff01-\uff1f]+"
    r"|(?P<email>(?<![a-z0-9._+-])[a-z0-9][a-z0-9._+-]{0,63}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){1,8})",
    re.I,
)
_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)|<[!?][^>]*>?"""
    r"""|<(?P<closing>/?)(?P<name>[a-z][a-z0-9-]*+)(?P<attributes>(?>(?:"[^"]*"|'[^']*'|[^>])*))>?""",
    re.I | re.S,
)
_ATTRIBUTE = re.compile(r"""([^\s=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?""")
_FOOTNOTE_START = re.compile(r"^([ >]{0,12})\[\^([^\]\s]{1,80})\]:", re.M)
# Folding all of Unicode would let one Arabic ligature grow into eighteen characters.
_VARIANT = re.compile("[\u2026\uff01-\uff9f\U0001d400-\U0001d7ff]+")
# GitHub's bare link runs on through emphasis, backticks and Chinese punctuation, where the parser's text stops.
_RUN_ON = re.compile(r"(?<![(<\[\"'`])https?://[^\s<]+", re.I)
_DETOUR = re.compile(r"/\.\./|%2e|^https?://[^/]*[@。．*`~]\w", re.I)
_INVISIBLE = re.compile("[\u00ad\u034f\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")


class _Parser(MarkdownIt):
    """Keeps every address as written, even those that a renderer would refuse."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


_PARSER = _Parser("commonmark", {"inline_definitions": True, "store_labels": True, "maxNesting": _DEEPEST})
_PARSER.enable(["table", "strikethrough"])


@dataclass(frozen=True)
class HtmlTag:
    source: str
    name: str
    attributes: dict[str, str]


@dataclass
class DraftBlock:
    """`kind` is paragraph, heading, item, cell, html or code."""

    kind: str
    text: str = ""
    quoted: bool = False
    ends_in_link: bool = False


@dataclass
class ParsedDraft:
    source: str
    blocks: list[DraftBlock] = field(default_factory=list)
    # Each stretch of text between two pieces of markup, which is what GitHub searches for mentions.
    runs: list[str] = field(default_factory=list)
    # Text as decoded, with its code and addresses in place.
    literal: list[str] = field(default_factory=list)
    # Link titles, alternative text and the values of attributes.
    asides: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    images: list[str] = field(default_factory=list)
    tags: list[HtmlTag] = field(default_factory=list)
    unshown: list[str] = field(default_factory=list)
    fences: list[Token] = field(default_factory=list)
    too_complex: bool = False
    # Only the start of the draft was parsed.
    partial: bool = False

    @cached_property
    def prose(self) -> str:
        return fold("\n".join(block.text for block in self.blocks))

    @cached_property
    def own_prose(self) -> str:
        """The prose outside block quotations, which usually repeat the author's words."""
        return fold("\n".join(block.text for block in self.blocks if not block.quoted))

    @cached_property
    def wording(self) -> str:
        return "\n".join([self.prose, *map(fold, self.asides)])

    @cached_property
    def everything(self) -> str:
        return fold("\n".join(["".join(self.literal), *self.asides, *self.links, *self.unshown]))


def fold(text: str) -> str:
    """Normalise wide letters, curly apostrophes and runs of spaces, so that a pattern needs only one spelling."""
    text = _VARIANT.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _INVISIBLE.sub("", text))
    text = text.replace("’", "'")
    return re.sub(r" ?\n\s*", "\n", re.sub(r"[^\S\n]+", " ", text))


def parse_draft(source: str, *, sure_length: int) -> ParsedDraft:
    """Parse a draft. Of one long or dense enough to be slow, only the start is read.

    The first `sure_length` characters are always read, or else the draft is marked `too_complex`.
    """
    draft = ParsedDraft(source)
    text = re.sub(r"\r\n?", "\n", source)
    if len(text) > 2 * sure_length or _dense(text):
        draft.partial = True
        draft.too_complex = _dense(text[:sure_length])
        text = text[: _MOST_BRACKETS if draft.too_complex else sure_length]
    # A footnote holds blocks just as a list item does, and the parser knows only the latter.
    text = _FOOTNOTE_START.sub(rf"\1-   {_FOOTNOTE}\2{_FOOTNOTE} ", text)
    _Reader(draft, text).walk()
    return draft


def _dense(text: str) -> bool:
    lines = text.split("\n")
    # Short rows are padded to the width of their table.
    cells = max(line.count("|") for line in lines) * len(lines) if re.search(r"- ?:?\||\| ?:?-", text) else 0
    marks = sum(map(text.count, "\n*_`|&\\~!#>]:-+=%$@^{}"))
    brackets = text.count("[") + text.count("<")
    return brackets > _MOST_BRACKETS or max(marks, cells, 4 * len(lines)) > _MOST_MARKS


def _trim(address: str) -> str:
    """Leave to the sentence the punctuation and unpaired brackets that follow a bare address."""
    spare = address.count(")") - address.count("(")
    end = len(address)
    while address[end - 1] in "?!.,:;*_~'\"" or (address[end - 1] == ")" and spare > 0):
        spare -= address[end - 1] == ")"
        end -= 1
    # GitHub leaves the dots out of the link, but a reader who copies the address does not.
    return address if address.endswith("/..") else address[:end]


class _Reader:
    def __init__(self, draft: ParsedDraft, text: str) -> None:
        self.draft = draft
        self.text = text
        self.lines = text.split("\n")
        self.used: set[str] = set()
        self.footnotes: dict[str, DraftBlock] = {}
        self.in_html_code = False

    def walk(self) -> None:
        tokens = _PARSER.parse(self.text)
        inside: list[str] = []
        width = 0
        for token in tokens:
            if token.nesting > 0:
                inside.append(token.tag)
                # The parser drops whatever lies deeper than its limit.
                self.draft.too_complex |= token.level >= _DEEPEST - 1
            elif token.nesting < 0:
                inside.pop()
            if token.type == "list_item_open":
                self.draft.blocks.append(DraftBlock("item"))
            elif token.type == "tr_open" and token.map:
                cells = re.split(r"(?<!\\)\|", self.lines[token.map[0]].strip(" \t>").removeprefix("|"))
                if "thead" in inside:
                    width = len(cells) - (not cells[-1].strip())
                self.draft.unshown += [cell for cell in cells[width:] if cell.strip()]
            elif token.type in ("fence", "code_block"):
                self.draft.blocks.append(DraftBlock("code", CODE))
                self.draft.literal += [token.content, "\n"]
                self.draft.fences += [token] * (token.type == "fence")
            elif token.type in ("inline", "html_block"):
                self._block(token, inside)
        self._definitions([token for token in tokens if token.type == "definition"])

    def _block(self, token: Token, inside: list[str]) -> None:
        kinds = {"td": "cell", "th": "cell", "li": "item"} | {f"h{n}": "heading" for n in range(1, 7)}
        kind = next((kinds[tag] for tag in reversed(inside) if tag in kinds), "paragraph")
        block = DraftBlock("html" if token.type == "html_block" else kind, quoted="blockquote" in inside)
        # An alert is written as a quotation, but speaks in the draft's own voice.
        alert = token.content.startswith("[!") or any(each.text.startswith("[!") for each in self.draft.blocks[-1:])
        block.quoted &= not alert
        self.draft.blocks.append(block)
        self.in_html_code = False
        if token.type == "html_block":
            self._html(token.content, block, token.content)
        else:
            self._inline(token, block)
            if ADDRESS in block.text:
                self.draft.links += [_trim(link) for link in _RUN_ON.findall(token.content) if _DETOUR.search(link)]
        self.draft.literal.append("\n")
        if block.text.startswith(_FOOTNOTE):
            label, _, block.text = block.text[1:].partition(_FOOTNOTE)
            self.footnotes[label] = block

    def _inline(self, parent: Token, block: DraftBlock) -> None:
        start, address = 0, ""
        for token in parent.children or ():
            if token.type == "text":
                self._text(token.content, block)
            elif token.type in ("softbreak", "hardbreak"):
                self._text("\n", block)
            elif token.type == "code_inline":
                block.text += CODE
                self.draft.literal.append(token.content)
            elif token.type == "html_inline":
                self._html(token.content, block, parent.content)
            elif token.type in ("link_open", "image"):
                start, address = len(block.text), str(token.attrs.get("href", token.attrs.get("src")))
                self.used.add(token.meta.get("label", ""))
                self.draft.asides += [str(each) for each in (token.attrs.get("title"), token.content) if each]
                if token.type == "image":
                    self.draft.images.append(f"![{token.content}]")
                    block.text += ADDRESS
                else:
                    self.draft.links.append(address)
            elif token.type == "link_close":
                block.ends_in_link = True
                if not block.text[start:].strip():
                    self.draft.unshown.append(f"[]({address})")

    def _text(self, text: str, block: DraftBlock) -> None:
        self.draft.literal.append(text)
        text = _BARE.sub(self._address, text)
        if self.in_html_code:
            block.text += CODE
            return
        self.draft.runs.append(text)
        block.text += text
        block.ends_in_link &= not text.strip()

    def _address(self, found: re.Match[str]) -> str:
        address = _trim(found[0])
        if not found["email"]:
            self.draft.links.append(f"http://{address}" if address[:4].lower() == "www." else address)
        return ADDRESS + found[0][len(address) :]

    def _html(self, source: str, block: DraftBlock, context: str) -> None:
        position = 0
        for found in _MARKUP.finditer(source):
            self._text(html.unescape(source[position : found.start()]), block)
            position = found.end()
            name = (found["name"] or "").lower()
            # Any other tag may close the code element too, so it is taken to.
            self.in_html_code = name in ("code", "pre") and not found["closing"] and f"</{name}>" in context.lower()
            if name in ("br", "p", "div", "li", "td", "th", "summary"):
                block.text += "\n"
            elif name == "a":
                block.ends_in_link = True
            if not name or (found["closing"] and found["attributes"].strip()):
                self.draft.unshown.append(found[0])
            elif not found["closing"]:
                pairs = [
                    (key.lower(), html.unescape("".join(value)))
                    for key, *value in _ATTRIBUTE.findall(found["attributes"])
                ]
                self.draft.tags.append(HtmlTag(found[0], name, dict(pairs)))
                self.draft.links += [value for key, value in pairs if key in ("href", "cite")]
                self.draft.asides += [value for key, value in pairs if value and key not in ("href", "cite", "src")]
        self._text(html.unescape(source[position:]), block)

    def _definitions(self, definitions: list[Token]) -> None:
        for token in definitions:
            if token.meta["id"] not in self.used:
                self.draft.unshown.append(f"[{token.meta['label']}]: {token.meta['url']} {token.meta['title']}")
            # Only the first definition of a label counts.
            self.used.discard(token.meta["id"])
        shown = "\n".join(block.text for block in self.draft.blocks).lower()
        for label, block in self.footnotes.items():
            if f"[^{label.lower()}]" not in shown:
                self.draft.unshown.append(f"[^{label}]:{block.text}")
