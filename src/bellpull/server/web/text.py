"""Turns users' and agents' text into HTML. Markdown is read by the channels' renderer, so both show the same words."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from operator import itemgetter

from markupsafe import Markup, escape

from bellpull.core.text.display import cut, printable
from bellpull.core.text.markdown import PLAIN, Style, Styles, render_styled, split_tables

_TAGS = {"bold": "strong", "italic": "em", "strikethrough": "s", "code": "code"}
_ADDRESS = re.compile(r"""(?:https?://|mailto:)[^\s<>"`⟨\u3000-\u303f\uff00-\uffef]+""", re.IGNORECASE)
_DIFF = re.compile(r"^(?:diff --git |@@ .*@@|--- .*\n\+\+\+ )", re.MULTILINE)
_DIFF_LINES = {"+++ ": "file", "--- ": "file", "diff ": "file", "@@": "file", "+": "added", "-": "removed"}
# On a phone, a table whose rows are longer than this becomes a list, unless it has only two columns.
_NARROW_CHARACTERS = 42
# How much of the text before a search hit an excerpt keeps.
_LEAD = 120


def prose(markdown: str, search: str = "") -> Markup:
    """Render Markdown. Addresses become links, and the words of `search` are marked."""
    if _DIFF.match(markdown):
        parts = [_code(printable(markdown), "diff", search)]
    else:
        parts = [
            _blocks(part, search) if isinstance(part, str) else _table(part, search) for part in split_tables(markdown)
        ]
    return Markup('<div class="prose" dir="auto">{}</div>').format(Markup().join(parts))


def verbatim(text: str, search: str = "") -> Markup:
    """Render text that has no markup. Addresses become links, and a diff is coloured."""
    text = printable(text)
    return _diff(text, search) if _DIFF.search(text) else linked(text, search)


def linked(text: str, search: str = "") -> Markup:
    return _inline(text, [PLAIN] * len(text), search)


def marked(text: str, search: str) -> Markup:
    """Render a name with the words of `search` marked."""
    text = printable(text)
    return _styled(zip(text, _hits(text, search), [PLAIN] * len(text), strict=True))


def around_hit(text: str, most: int, search: str = "") -> str:
    """An excerpt from the beginning of the text, or from just before the first search hit if that is further in."""
    hits = _hits(text, search)
    first = hits.index(True) if any(hits) else 0
    if first < most - _LEAD:
        return cut(text, most)
    start = text.find(" ", first - _LEAD, first) + 1 or first
    return cut("… " + text[start:], most)


def _blocks(markdown: str, search: str) -> Markup:
    styled, html = render_styled(markdown), []
    for block, run in groupby(zip(styled.characters, styled.styles, strict=True), lambda each: _block_of(each[1])):
        characters, styles = zip(*run, strict=True)
        whole = "".join(characters)
        text = whole.strip("\n")
        start = len(whole) - len(whole.lstrip("\n"))
        if block and block.kind == "pre":
            html.append(_code(text, block.language, search))
        elif text:
            lines = _inline(text, styles[start : start + len(text)], search)
            html.append(Markup("<blockquote>{}</blockquote>" if block else "<p>{}</p>").format(lines))
    return Markup().join(html)


def _block_of(styles: Styles) -> Style | None:
    return next((each for each in styles if each.kind in ("pre", "blockquote")), None) if styles else None


def _code(text: str, language: str, search: str) -> Markup:
    return Markup("<pre>{}</pre>").format(
        _diff(text, search) if language in ("diff", "patch") else verbatim(text, search)
    )


def _diff(text: str, search: str) -> Markup:
    def line(words: str) -> Markup:
        kind = next((kind for start, kind in _DIFF_LINES.items() if words.startswith(start)), "")
        return Markup('<span class="diff-line {}">{}</span>').format(kind, marked(words, search))

    return Markup().join(map(line, text.splitlines(keepends=True)))


def _table(rows: list[list[str]], search: str) -> Markup:
    def cell(markdown: str) -> Markup:
        # After a space, a cell such as `# 1` or `> 5` is neither a heading nor a quotation.
        styled = render_styled("\xa0" + markdown)
        return _inline(styled.text[1:], styled.styles[1:], search)

    names = dict(enumerate(render_styled("\xa0" + each).text[1:] for each in rows[0]))
    head = Markup().join(Markup('<th scope="col">{}</th>').format(cell(each)) for each in rows[0])
    body = Markup().join(
        Markup("<tr>{}</tr>").format(
            Markup().join(
                Markup('<td data-name="{}"><span>{}</span></td>').format(names.get(column, ""), cell(each))
                for column, each in enumerate(row)
            )
        )
        for row in rows[1:]
    )
    width = sum(max(map(len, column)) + 2 for column in zip_longest(*rows, fillvalue=""))
    shape = "wide" if len(names) > 2 and width > _NARROW_CHARACTERS else ""
    return Markup('<table class="{}"><thead><tr>{}</tr></thead><tbody>{}</tbody></table>').format(shape, head, body)


def _inline(text: str, styles: Sequence[Styles], search: str) -> Markup:
    targets = [""] * len(text)
    for start, address in _addresses(text):
        targets[start : start + len(address)] = [address] * len(address)
    link, html = Markup('<a href="{}" rel="noopener noreferrer nofollow" target="_blank">{}</a>'), []
    for target, run in groupby(zip(text, _hits(text, search), styles, targets, strict=True), itemgetter(3)):
        words = _styled(each[:3] for each in run)
        html.append(link.format(target, words) if target else words)
    return Markup().join(html)


def _styled(characters: Iterator[tuple[str, bool, Styles]]) -> Markup:
    """Render characters, each with whether it is part of a search hit, and its styles."""
    html = []
    for (hit, styles), run in groupby(characters, itemgetter(1, 2)):
        words = escape("".join(each[0] for each in run))
        for tag in ["mark"] * hit + sorted(_TAGS[each.kind] for each in styles if each.kind in _TAGS):
            words = Markup("<{0}>{1}</{0}>").format(tag, words)
        html.append(words)
    return Markup().join(html)


def _addresses(text: str) -> Iterator[tuple[int, str]]:
    """Each address with its position, less the punctuation of the sentence around it. One that was cut is left out."""
    for found in _ADDRESS.finditer(text):
        address = found[0].rstrip(".,;:!?'”’")
        for opening, closing in ("[]", "()"):
            unpaired = address.count(closing) - address.count(opening)
            trailing = len(address) - len(address.rstrip(closing))
            address = address[: len(address) - max(0, min(unpaired, trailing))]
        if not address.endswith("…"):
            yield found.start(), address.rstrip(".,;:!?")


def _hits(text: str, search: str) -> list[bool]:
    """For each character, whether it is part of one of the words."""
    hits = [False] * len(text)
    for word in search.split():
        for found in re.finditer(re.escape(word), text, re.IGNORECASE):
            hits[found.start() : found.end()] = [True] * len(found[0])
    return hits
