"""Renders an agent's Markdown as plain or styled text.

Agents also write paths, globs, formulas and HTML without quoting them, and a full Markdown renderer eats parts of
those. So only markup that is clearly meant is taken out, and everything else stays as it was written.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from bellpull.core.text.display import printable

_SURROGATES = re.compile("[\ud800-\udfff]")
_LANGUAGE = re.compile(r"[\w+#.-]{0,32}", re.ASCII)
_LINK = re.compile(r"(?<!!)\[([^\[\]`]+|`[^\[\]`]+`)\]\(((?:https?://|mailto:)(?:[^\s()]|\([^\s()]*\))+)\)")
# On a line with one of these, backslashes belong to paths or patterns, and escape nothing.
_LITERAL_BACKSLASH = re.compile(r"\\[^\W_]|\\\\|\b[A-Za-z]:\\")
_ESCAPE = re.compile(r"\\([*_`~#>\[\]])")
# Emphasis starts at the start of a word, which rules out `2*3*4`, `src/*/a/*.py` and `*.c,*.h`.
_GLUED = re.compile(r"""(?![(\[{"':])[!-~]""")
_WORD_START = re.compile(r"[^\w./\\]{0,4}[^\W_]")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_EMPHASES = {"strong": "bold", "em": "italic", "s": "strikethrough"}


class Style(NamedTuple):
    """`kind` is bold, italic, strikethrough, blockquote, code or pre. Only pre has a language."""

    kind: str
    language: str = ""


Styles = frozenset[Style]
PLAIN: Styles = frozenset()
BOLD, CODE, QUOTE = Style("bold"), Style("code"), Style("blockquote")


@dataclass
class StyledText:
    """Characters, and beside them the styles of each."""

    characters: list[str] = field(default_factory=list)
    styles: list[Styles] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.characters)

    def add(self, text: str, styles: Styles = PLAIN) -> None:
        self.characters.extend(text)
        self.styles.extend([styles] * len(text))


def one_line(title: str | None) -> str:
    """A title that is safe in a header."""
    return " ".join(_clean(title or "").split())


def render_styled(markdown: str) -> StyledText:
    """For a service that can show styles. A link becomes `label (target)`, so that no target is hidden."""
    return _Renderer(styled=True).render(markdown)


def render_plain(markdown: str) -> str:
    """For a service without styles. The marks of inline code, quotes and struck text stay, as they carry meaning."""
    return _Renderer(styled=False).render(markdown).text


def split_tables(markdown: str) -> Iterator[str | list[list[str]]]:
    """The text in order, as Markdown, with each table as rows of cells. For a surface that can draw tables."""
    for is_table, blocks in groupby(
        _blocks(_clean(markdown)), lambda block: bool(block[0] and block[0].tag == "table")
    ):
        lines = [line for _, block_lines in blocks for line in block_lines]
        if is_table:
            rows = (line.strip().removeprefix("|").removesuffix("|") for line in [lines[0], *lines[2:]])
            yield [[cell.strip().replace("\\|", "|") for cell in _CELL_EDGE.split(row)] for row in rows]
        else:
            yield "\n".join(lines)


def _clean(text: str) -> str:
    return printable(_SURROGATES.sub("\ufffd", text))


def _escape(state: StateInline, silent: bool) -> bool:
    found = state.env["escapes"] and _ESCAPE.match(state.src, state.pos)
    if found:
        state.append_pending(found[1])
        state.pos = found.end()
    return bool(found)


def _link(state: StateInline, silent: bool) -> bool:
    found = _LINK.match(state.src, state.pos)
    if found:
        token = state.push("link", "a", 0)
        token.content, token.info = found.groups()
        state.pos = found.end()
    return bool(found)


# Nothing that nests is enabled: the parser drops whatever lies deeper than its limit. Lists read well as they are.
_parser = MarkdownIt("zero").enable(["fence", "heading", "table", "backticks", "emphasis", "strikethrough"])
_parser.inline.ruler.push("bellpull_escape", _escape)
_parser.inline.ruler.push("bellpull_link", _link)
_without_fences = MarkdownIt("zero").enable(["heading", "table"])
# A parser compiles its rules on first use, without a lock, and senders run in several threads.
_parser.parse("a", {"escapes": False})
_without_fences.parse("a")


def _blocks(source: str, parser: MarkdownIt = _parser) -> Iterator[tuple[Token | None, list[str]]]:
    """Each fence, heading and table with its lines, and every other line alone, with no token."""
    lines = source.split("\n")
    tokens: list[Token] = []
    parser.block.parse(source, parser, {}, tokens)
    done = 0
    for index, token in enumerate(tokens):
        if token.map and token.type in ("fence", "heading_open", "table_open"):
            start, end = token.map
            yield from ((None, [line]) for line in lines[done:start])
            if _is_open_fence(token, lines[start:end]) and "" in lines[start:]:
                # A fence that is never closed ends at the first blank line.
                end = lines.index("", start)
                token.content = "\n".join(lines[start + 1 : end])
                yield token, lines[start:end]
                yield from _blocks("\n".join(lines[end:]), _without_fences)
                return
            yield (tokens[index + 1] if token.type == "heading_open" else token), lines[start:end]
            done = end
    yield from ((None, [line]) for line in lines[done:])


def _is_open_fence(token: Token, lines: list[str]) -> bool:
    # Its content is every line but the opening one and, if there is one, the closing one.
    return (
        token.type == "fence" and token.content.removesuffix("\n").count("\n") + bool(token.content) == len(lines) - 1
    )


class _Renderer:
    def __init__(self, *, styled: bool) -> None:
        self._styled = styled
        self._out = StyledText()

    def render(self, markdown: str) -> StyledText:
        quoting = False
        for number, (token, lines) in enumerate(_blocks(_clean(markdown))):
            quoted = self._styled and token is None and (lines[0].startswith("> ") or (quoting and lines[0] == ">"))
            if number:
                self._out.add("\n", PLAIN | {QUOTE} if quoted and quoting else PLAIN)
            quoting = quoted
            if quoted:
                self._line(lines[0][2:], PLAIN | {QUOTE})
            elif token is None:
                self._line(lines[0], PLAIN)
            else:
                self._block(token, lines)
        return self._out

    def _block(self, token: Token, lines: list[str]) -> None:
        if token.type == "inline":  # A heading's words.
            if self._styled and token.content:
                self._line(token.content, PLAIN | {BOLD})
            else:
                self._line(lines[0], PLAIN)
        elif token.type == "fence" and token.content.strip() and _LANGUAGE.fullmatch(token.info):
            self._out.add(token.content.removesuffix("\n"), PLAIN | {Style("pre", token.info)})
        else:
            self._out.add("\n".join(lines), PLAIN | {Style("pre")})

    def _line(self, line: str, styles: Styles) -> None:
        tokens = _parser.inline.parse(line, _parser, {"escapes": not _LITERAL_BACKSLASH.search(line)}, [])
        tokens = [token for token in tokens if token.content or token.nesting]
        outer: list[tuple[Styles, str]] = []  # For each open emphasis: the styles to go back to, and a mark to write.
        for index, token in enumerate(tokens):
            if token.nesting == 1:
                meant = self._is_emphasis(token, tokens[index + 1 : index + 4])
                outer.append((styles, "" if meant else token.markup))
                self._out.add(outer[-1][1], styles)
                styles = styles | {Style(_EMPHASES[token.tag])} if meant else styles
            elif token.nesting == -1:
                styles, mark = outer.pop()
                self._out.add(mark, styles)
            elif token.type == "code_inline":
                self._code(token, styles)
            elif token.type == "link" and token.content != token.info:
                self._line(token.content, styles)
                self._out.add(f" ({token.info})", styles)
            else:
                self._out.add(token.content, styles)

    def _code(self, token: Token, styles: Styles) -> None:
        if self._styled:
            self._out.add(token.content, styles | {CODE})
        else:
            padding = " " if "`" in token.content else ""
            self._out.add(f"{token.markup}{padding}{token.content}{padding}{token.markup}")

    def _is_emphasis(self, opener: Token, following: list[Token]) -> bool:
        # Double underscores are far more often `__init__` than bold.
        if opener.markup == "__" or (opener.tag == "s" and not self._styled):
            return False
        if self._out.characters and _GLUED.match(self._out.characters[-1]):
            return False
        first = next((token for token in following if token.nesting != 1), None)
        return first is not None and (first.type != "text" or _WORD_START.match(first.content) is not None)
