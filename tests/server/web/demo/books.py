from base64 import b64encode

from tests.assistant.books.samples import PARAGRAPHS, TEXT, epub

_CHAPTER = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS[1:] * 12)
LONG_BOOK = epub({"book/text/z z.xhtml": f"<html><body>{_CHAPTER}</body></html>"})
ADDRESSES = ("/books", "/books?read=b2")


def fill(world):
    world.call("owner", "import_book", content=b64encode(TEXT.encode()).decode(), title="Notes from the Far Bank")
    world.call("owner", "import_book", content=b64encode(LONG_BOOK).decode())
    world.call("owner", "turn_page", page=2)
