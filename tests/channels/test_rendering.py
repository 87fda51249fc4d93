import random
import re

import pytest

from bellpull.core.text.markdown import render_plain, render_styled
from bellpull.core.text.splitting import slices_of, utf16_units
from tests.channels.sending import squeezed

MARKS = ["*", "**", "_", "__", "~~", "`", "``", "\n```\n", "\n", "\n\n", "> ", "# ", "- ", " ", " ", "\\", "|", "\t"]
WORDS = ["a", "b1", "字", "😀", "<b>", "</b>", "&amp;", "[x]", "[y](https://e.test/z)", "[r]: u", "|-|", "1. ", "!"]


@pytest.mark.parametrize(
    ("markdown", "styled", "plain"),
    [
        ("**a** *b* _c_ ***d***", "a b c d", "a b c d"),
        ("这是**重要**的", "这是重要的", "这是重要的"),
        ("**✅ Done**, **[WARN]** (**`x`**)", "✅ Done, [WARN] (x)", "✅ Done, [WARN] (`x`)"),
        ("~~not~~ `*a*` `` ` ``", "not *a* `", "~~not~~ `*a*` `` ` ``"),
        ("# Title\n> said", "Title\nsaid", "# Title\n> said"),
        ("```sh\n  ls *a*\n```\nafter", "  ls *a*\nafter", "  ls *a*\nafter"),
        (r"snake\_case \*a\*", "snake_case *a*", "snake_case *a*"),
        ("[**a**](https://e.test/_b_)", "a (https://e.test/_b_)", "a (https://e.test/_b_)"),
        ("[https://e.test](https://e.test)", "https://e.test", "https://e.test"),
    ],
)
def test_markup_that_is_meant_is_rendered(markdown, styled, plain):
    assert render_styled(markdown).text == styled
    assert render_plain(markdown) == plain


@pytest.mark.parametrize(
    "text",
    [
        "src/**/*.py and tests/**/*.py",
        "a**2 + b**2 = (a+b)*(c+d)*2",
        "f(*args, **kwargs)",
        "https://e.test/_a_/*b*",
        r"grep 'a\.b' C:\_x\_y",
        "make \\\n  all",
        "3. third\n7. seventh\n    - nested\n* star",
        "- removed\n+ added",
        "Title\n---\n***",
        "```rm -rf build",
        "```this is no language\ncode\n```",
        '[a](https://e.test "title") <https://e.test> ![alt](https://e.test/i.png)',
        "#\n#1 in line",
        ">>> 1 + 1",
    ],
)
def test_what_only_resembles_markup_stays_as_written(text):
    assert render_styled(text).text == text
    assert render_plain(text) == text


@pytest.mark.parametrize("seed", range(5))
def test_rendering_takes_out_nothing_but_marks(seed):
    generator = random.Random(seed)
    for _ in range(200):
        text = "".join(generator.choices(MARKS + WORDS, k=generator.randint(1, 40)))
        words = {re.sub(r"[\s*_~`>#\\\[\]()]", "", form) for form in (text, render_plain(text))}
        assert words == {re.sub(r"[\s*_~`>#\\\[\]()]", "", render_styled(text).text)}, text


@pytest.mark.parametrize("seed", range(5))
def test_pieces_fit_and_rebuild_the_text(seed):
    generator = random.Random(seed)
    for _ in range(200):
        text = "".join(generator.choices([*WORDS, " ", "\n", "\u0301", "\u200d", "🇳🇿"], k=generator.randint(0, 200)))
        limit = generator.randint(2, 60)
        pieces = [text[piece] for piece in slices_of(text, limit, utf16_units)]
        assert all(piece.strip() and utf16_units(piece) <= limit for piece in pieces)
        assert squeezed("".join(pieces)) == squeezed(text)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("one two three\n\nfour\nfive six seven", "one two three\n\n"),
        ("one two three\nfour five six seven", "one two three\n"),
        ("one two three. four five six seven", "one two three. "),
        ("a\n\ntwo three four five six seven", "a\n\ntwo three four "),
        ("一二三四五六七八九十一二。三四五六七八九十一二三", "一二三四五六七八九十一二。"),
    ],
)
def test_a_cut_falls_at_the_strongest_break_near_the_limit(text, first):
    assert text[slices_of(text, 22, len)[0]] == first


@pytest.mark.parametrize("symbol", ["👩‍👩‍👧‍👦", "🇳🇿", "👍🏽", "e\u0301", "❤️"])
def test_a_cut_does_not_part_what_is_drawn_as_one_symbol(symbol):
    text = symbol * 50
    assert {text[piece].replace(symbol, "") for piece in slices_of(text, 25, len)} == {""}
