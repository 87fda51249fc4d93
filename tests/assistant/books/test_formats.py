import textwrap
import tracemalloc
import unicodedata
from io import BytesIO
from tempfile import TemporaryFile

import pytest

from bellpull.assistant.books import epub as epub_reader
from bellpull.assistant.books import pagination, plain_text, xhtml
from bellpull.assistant.books.paginate_worker import paginate
from bellpull.assistant.books.pagination import PAGE_CHARACTERS, Chapter, pages_of
from bellpull.core.errors import BellpullError, TooLarge
from tests.assistant.books.samples import PARTS, TEXT, encrypted, epub


def whole(book):
    chapters = [Chapter(each.title, "".join(each.text)) for each in book.chapters]
    return book._replace(chapters=[each for each in chapters if any(each)])


def read_plain_text(data):
    return whole(plain_text.read_plain_text(BytesIO(data)))


def read_epub(data):
    with TemporaryFile() as file:
        file.write(data)
        with epub_reader.read_epub(file) as book:
            return whole(book)


@pytest.fixture(params=[5, 64, pagination.CHUNK])
def chunk(request, monkeypatch):
    monkeypatch.setattr(pagination, "CHUNK", request.param)
    monkeypatch.setattr(xhtml, "CHUNK", request.param)


def wrapped(text, width):
    return "\n".join(textwrap.fill(line, width) for line in text.split("\n"))


FORMS = {
    "clean": TEXT.encode(),
    "mark": TEXT.encode("utf-8-sig"),
    "colours": f"\x1b[32m{TEXT}\x1b[0m".encode(),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "utf-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": f"\ufeff{TEXT}".encode("utf-16-be"),
    "decomposed": unicodedata.normalize("NFD", TEXT).encode(),
    "trailing spaces": TEXT.replace("\n", " \t\n").encode(),
    "blank lines": ("\n\n" + TEXT.replace("\n\n", "\n\n\f\n") + "\n\n\x1a").encode(),
    **{f"wrapped at {width}": wrapped(TEXT, width).encode() for width in (40, 60, 72, 80, 100, 120)},
}


@pytest.mark.parametrize("form", FORMS)
def test_a_text_reads_the_same_however_it_was_saved(form, chunk):
    assert read_plain_text(FORMS[form]).chapters[0].text == TEXT


def test_chinese_is_joined_without_spaces_and_unwrapped_lines_stay_apart():
    chinese = "渡口的绳子在水流里轻轻地响，她从来不问过河的人要到哪里去。" * 5
    assert read_plain_text(wrapped(chinese, 35).encode()).chapters[0].text == chinese
    verse = "Over the water the ferry goes humming and back again\n" * 20 + "  all the way over."
    talk = "“Is it far to the other bank, and is the water cold?” he asked.\n" * 20 + "“No.”"
    for text in (TEXT.replace("\n\n", "\n"), verse, talk):
        assert read_plain_text(text.encode()).chapters[0].text == text


@pytest.mark.parametrize("text", [TEXT * 20, "word " * 2000, "河。" * 4000, "x" * 6000], ids=len)
def test_pages_fit_and_lose_nothing(text):
    pages = list(pages_of([text]))
    assert list(pages_of(text)) == pages  # A character at a time.
    assert max(map(len, pages)) <= PAGE_CHARACTERS
    assert "".join("".join(pages).split()) == "".join(text.split())
    assert all(page[-1] in ".d。xy" for page in pages)


def test_an_epub_is_read_in_spine_order_without_markup_or_scripts(chunk):
    book = read_epub(epub(encrypted("book/font.otf")))
    assert book.title == "The Ferry"
    assert book.author == "Nobody"
    assert book.chapters == [
        ("The Rope", "One\n\nThe rope hummed…"),
        ("The Ice", "Two\n\nIce & 1 < 2\nand frost\n\nUnclosed"),
    ]


def test_titles_come_from_an_older_table_of_contents_or_else_from_headings():
    def titles(*missing):
        return [chapter.title for chapter in read_epub(epub(dict.fromkeys(missing))).chapters]

    assert titles("book/nav.xhtml") == [None, "Frost"]
    assert titles("book/nav.xhtml", "book/toc.ncx") == ["One", "Two"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (encrypted("book/text/z%20z.xhtml"), "DRM"),
        ({"META-INF/container.xml": None}, "not an EPUB"),
        ({"book/text/a.xhtml": None}, "lacks its part 'book/text/a.xhtml'"),
        ({"book/text/a.xhtml": b"caf\xe9"}, "not UTF-8"),
        ({"book/content.opf": "<package"}, "not valid XML"),
        ({"book/content.opf": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}, "entities"),
        ({"book/content.opf": PARTS["book/content.opf"].replace('idref="a"', 'idref="b"')}, "spine"),
    ],
)
def test_an_unreadable_epub_is_refused_with_its_cause(changes, cause):
    with pytest.raises(BellpullError, match=cause):
        read_epub(epub(changes))


def test_a_zip_bomb_is_refused_unopened():
    with pytest.raises(TooLarge, match="zip bomb"):
        read_epub(epub({"book/text/a.xhtml": b" " * 50 * 2**20}))


def test_a_damaged_epub_is_read_or_refused_but_never_a_fault():
    whole, refused = epub(), 0
    for place in range(0, len(whole), 3):
        try:
            read_epub(whole[:place] + b"\xf3" + whole[place + 1 :])
        except BellpullError:
            refused += 1
    assert refused > 100


def test_chapters_that_share_a_document_each_begin_at_their_anchor(chunk):
    links = "".join(f'<a href="text/a.xhtml#{name}">{name.upper()}</a>' for name in ("i", "ii", "iii"))
    body = '<p>Motto</p><h2 id="i">1</h2><p>A</p><h2>No. <a id="ii"/>2</h2><p>B</p><a name="iii"></a><h2>3</h2>'
    book = read_epub(epub({"book/nav.xhtml": f"<nav>{links}</nav>", "book/text/a.xhtml": body}))
    assert book.chapters[1:] == [(None, "Motto"), ("I", "1\n\nA"), ("II", "No. 2\n\nB"), ("III", "3")]


def test_a_line_that_is_read_in_parts_stays_one_line(monkeypatch):
    monkeypatch.setattr(pagination, "CHUNK", 50)
    monkeypatch.setattr(plain_text, "LONG_LINE", 250)
    line = "\t".join(f"word {number}" for number in range(500))
    book = read_plain_text(f"First\r\n{line}{' ' * 2000}\r\nLast".encode())
    assert book.chapters[0].text == f"First\n{line.expandtabs(4)}\nLast"


def test_a_fault_in_a_later_chunk_is_named_by_its_line(chunk):
    with pytest.raises(BellpullError, match="see line 101"):
        read_plain_text("Zoë\n".encode() * 100 + b"caf\xe9 noir")


def test_long_markup_is_skipped_unless_it_never_ends():
    filler = "x" * (xhtml.LONG_MARKUP + 2 * pagination.CHUNK)
    body = f'<p>A<img src="data:{filler}"/>B<!-- {filler} -->C<style>{filler}</style>D'
    assert read_epub(epub({"book/text/a.xhtml": body})).chapters[1].text == "ABCD"
    with pytest.raises(BellpullError, match="not valid XHTML"):
        read_epub(epub({"book/text/a.xhtml": f"<p>A<!-- {filler}"}))


@pytest.mark.parametrize("unit", [f"{TEXT}\n\n", "one long line 🔔 ", " "], ids=["prose", "one line", "spaces"])
@pytest.mark.parametrize("is_epub", [False, True], ids=["text", "epub"])
def test_a_book_is_never_held_whole(unit, is_epub, monkeypatch):
    for module, name in ((pagination, "CHUNK"), (xhtml, "CHUNK"), (plain_text, "LONG_LINE")):
        monkeypatch.setattr(module, name, 1000)
    monkeypatch.setattr(plain_text, "_SAMPLE_LINES", 50)
    data = f"A{unit * (500_000 // len(unit))}Z".encode()
    file = BytesIO(epub({"book/text/a.xhtml": data}) if is_epub else data)
    tracemalloc.start()
    try:
        if is_epub:
            with epub_reader.read_epub(file) as book:
                paginate(book, len)
        else:
            paginate(plain_text.read_plain_text(file), len)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < len(data) / 2


def test_a_text_may_name_its_title_and_author():
    book = read_plain_text(f"An eBook\r\n\r\nTitle: The Ferry: A Tale\r\n\r\nAuthor: Nobody\r\n\r\n{TEXT}".encode())
    assert book.title == "The Ferry: A Tale"
    assert book.author == "Nobody"
