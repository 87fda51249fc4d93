"""The Books tab."""

from playwright.sync_api import expect

from bellpull.core import limits
from tests.assistant.books.samples import TEXT
from tests.server.web.demo.books import LONG_BOOK, fill
from tests.server.web.forms import HOSTILE, fault, posting, words
from tests.support.site import PHONE, fits, tick


def shelf(world):
    return [(book["title"], book["page"]) for book in world.call("owner", "list_books")["books"]]


def test_a_book_is_imported_read_by_keyboard_and_opens_where_it_was_left(world, open_page):
    page = open_page(world, "/books", viewport=PHONE)
    page.on("dialog", lambda dialog: dialog.accept())

    def send(name, content):
        page.get_by_label("File").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
        page.get_by_role("button", name="Import").click()

    page.get_by_label("Title").fill("<b>Crossing</b>")
    send("ferry.pdf", b"%PDF-1.7")
    expect(fault(page, "content")).to_contain_text("The file is a PDF")
    send("ferry.epub", LONG_BOOK)
    page.get_by_role("button", name="Read").click()
    place = page.locator(".turners [role=status]")
    expect(place).to_contain_text("Page 1 of")
    page.wait_for_load_state()
    for key, number in [("ArrowLeft", 1), ("ArrowRight", 2), ("ArrowRight", 3), ("ArrowLeft", 2)]:
        page.keyboard.press(key)
        expect(place).to_contain_text(f"Page {number} of")
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".reader h2")).to_be_in_viewport()
    page.reload()
    expect(place).to_contain_text("Page 3 of")
    assert shelf(world) == [("<b>Crossing</b>", 3)]

    page.get_by_text("Contents").click()
    page.get_by_label("Page").fill("999")
    page.keyboard.press("Enter")
    expect(page.locator(".problem")).to_contain_text("ends at page")
    page.get_by_role("button", name="The Ice").click()
    expect(page.locator(".leaf")).to_contain_text("Ice & 1 < 2")
    expect(page.get_by_role("button", name="Next")).to_be_disabled()
    assert page.locator("main b").count() == 0
    assert fits(page)
    page.get_by_role("link", name="All books").click()
    send("again.epub", LONG_BOOK)
    expect(page.locator("#toast")).to_contain_text("on the shelf already")
    expect(page.locator(".shelf > li")).to_have_count(1)
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No books yet")).to_be_visible()


def test_a_large_book_sent_twice_is_imported_once_and_stays_text(world):
    content = "\n\n".join([HOSTILE, *[TEXT] * 2000]).encode()
    assert len(content) > limits.REQUEST_BYTES
    with posting(world) as client:
        first, second = (client.post("/books/add", files={"content": ("Zoë.txt", content)}) for _ in range(2))
        assert words(first) == "Imported Zoë."
        assert words(second) == "Zoë is on the shelf already."
        leaf = client.get("/books/panels/reader?read=b1").text
        assert "&lt;script&gt;" in leaf
        assert "<img" not in leaf
        assert "\u202e" not in leaf
        response = client.get("/books?read=b9")
        assert "There is no book" in response.text
    assert shelf(world) == [("Zoë", 1)]


def test_no_file_an_empty_one_and_one_over_the_limit_are_refused(world):
    with posting(world) as client:
        response = client.post("/books/add")
        assert "No file was chosen" in words(response)
        response = client.post("/books/add", files={"content": ("a.txt", b"")})
        assert response.status_code == 422
        huge = client.post("/books/add", files={"content": ("a.txt", b"a" * (limits.BOOK_BYTES + 2**17))})
        assert "limit of 50 MB" in words(huge)
    assert shelf(world) == []


def test_a_reader_left_open_elsewhere_catches_up_and_never_moves_the_place_back(world, open_page):
    fill(world)
    page = open_page(world, "/books?read=b2")
    page.route("**/panels/reader*", lambda route: route.fulfill(status=204))
    world.call("owner", "turn_page", page=4)
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#toast")).to_contain_text("You had gone to page 4 elsewhere")
    assert shelf(world)[0] == ("The Ferry", 4)
    page.unroute_all()
    tick(page)
    expect(page.locator(".turners")).to_contain_text("Page 4 of")
