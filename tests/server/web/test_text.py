"""Text is shown as it was written, and as the channels show it."""

import html
import random
import re

import pytest
from playwright.sync_api import expect

from bellpull.core.text.markdown import render_styled
from bellpull.server.web.text import prose
from tests.channels.test_rendering import MARKS
from tests.server.web.demo.inbox import DIFF
from tests.server.web.forms import HOSTILE
from tests.support.site import PHONE, fits

WRITTEN = r"2*3*4 in __init__.py at C:\Users\_me\*.txt"
WIDE_TABLE = """\
| Service | Region | Last deployment | What went wrong |
|---|---|---|---|
| checkout | eu-central | Tuesday evening | The **cache** was cold | and more |
"""


def test_the_page_shows_the_same_characters_as_the_channels():
    chance = random.Random(1)
    for _ in range(300):
        text = "".join(chance.choices([*MARKS, "word", "<b>", "https://e.test/a"], k=12))
        shown = html.unescape(re.sub("<[^>]*>", "", prose(text)))
        assert "".join(shown.split()) == "".join(render_styled(text).text.split()), text


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        ("See https://e.test/a.", ["https://e.test/a"]),
        ("(https://e.test/a_(b)), then mailto:me@e.test", ["https://e.test/a_(b)", "mailto:me@e.test"]),
        ("[the run](https://e.test/?a=1&b=2)", ["https://e.test/?a=1&b=2"]),
        ("看https://e.test/a。", ["https://e.test/a"]),
        ("https://e.test/cut-sho… javascript:alert(1)", []),
    ],
)
def test_an_address_is_a_link_without_the_sentences_punctuation(text, addresses):
    assert [html.unescape(each) for each in re.findall('href="([^"]*)"', prose(text))] == addresses


def test_formulas_links_tables_diffs_and_an_open_fence_on_a_phone(world, open_page):
    world.notify(f"{WRITTEN} https://ci.example.org/runs/8")
    world.notify(WIDE_TABLE)
    world.notify(DIFF)
    world.notify("```sh\nmake *a*\n\nIt **failed**: https://ci.example.org/runs/9")
    page = open_page(world, viewport=PHONE)
    expect(page.locator("#n1 .prose")).to_contain_text(WRITTEN)
    expect(page.locator("#n1 .prose a")).to_have_attribute("href", "https://ci.example.org/runs/8")
    expect(page.locator("#n2 td")).to_have_text(
        ["checkout", "eu-central", "Tuesday evening", "The cache was cold", "and more"]
    )
    assert page.locator("#n2 td").nth(3).bounding_box()["width"] > 250
    expect(page.locator("#n3 .diff-line.removed")).to_have_text("-    return net * 1.19")
    expect(page.locator("#n4 pre")).to_have_text("make *a*")
    expect(page.locator("#n4 strong")).to_have_text("failed")
    expect(page.locator("#n4 .prose a")).to_be_visible()
    assert page.locator(".prose").evaluate_all("(all) => all.every((each) => each.scrollWidth <= each.clientWidth)")
    assert fits(page)


def test_a_search_hit_shows_its_words_however_far_in_they_are(world, open_page):
    world.notify("Nothing to see. " * 200 + "The Zebra crossed. " + "More. " * 50, title="A crossing")
    page = open_page(world, "/notices?search=zebra+cross", viewport=PHONE)
    expect(page.locator("#n1 mark")).to_have_text(["cross", "Zebra", "cross"])
    expect(page.locator("#n1 mark").nth(1)).to_be_in_viewport()


def test_an_agents_text_stays_text_on_a_phone(world, open_page):
    world.notify(HOSTILE + " end" * 200, title=HOSTILE[:60] + "\u202e", kind="<i>kind", session='"><i>')
    page = open_page(world, viewport=PHONE)
    page.get_by_text("Show all").click()
    expect(page.locator("#n1 .fetched .prose")).to_contain_text("<script>document.title")
    expect(page.get_by_text("Show less")).to_be_visible()
    assert page.locator("main :is(script, img, b, i, a[href^=javascript i])").count() == 0
    assert "\u202e" not in page.content()
    assert fits(page)
