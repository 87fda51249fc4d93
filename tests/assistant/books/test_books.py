import json
import tracemalloc
from base64 import b64encode, encodebytes
from io import BytesIO
from types import SimpleNamespace

import httpx2
import pytest
from sqlalchemy import func, select

from bellpull.assistant.books import request_body, store
from bellpull.assistant.books.tables import books, pages
from bellpull.assistant.books.uploads import Upload
from bellpull.client.files import streamed_book
from bellpull.core import limits
from bellpull.core.errors import BellpullError, TooLarge, Unavailable
from tests.assistant.books.samples import TEXT, epub


def content(data):
    return {"content": b64encode(data).decode()}


def stored_pages(world):
    with world.database.read() as tx:
        return tx.execute(select(func.count()).select_from(pages)).scalar()


def test_the_place_is_kept_and_shown_above_the_journal(world):
    assert world.call("owner", "reflections")["book"] is None
    first = world.call("owner", "import_book", **content(epub()), key="k")
    result = world.call("owner", "import_book", **content(epub()), key="k")
    assert result == first | {"duplicate": True}
    world.wait(minutes=1)
    world.call("owner", "import_book", **content(TEXT.encode()), filename="C:\\Books\\Crossing.txt")
    assert world.call("owner", "read_book", id="b1", page=2)["text"].startswith("Two")
    assert world.call("owner", "reflections")["book"]["title"] == "Crossing"
    world.wait(minutes=1)
    world.call("owner", "turn_page", id="b1", page=2)
    world.restart()
    place = world.call("routine", "reflections_today")["book"]
    assert place["title"] == "The Ferry"
    assert place["chapter"] == "The Ice"
    assert place["page"] == 2
    assert place["pages"] == 2
    refusal = world.refused("owner", "turn_page", page=10**30)
    assert "ends at page 2" in refusal.message
    world.call("owner", "delete_book", id="b1")
    assert [each["id"] for each in world.call("owner", "list_books")["books"]] == ["b2"]
    assert stored_pages(world) == 1
    refusal = world.refused("owner", "read_book", id="b1")
    assert refusal.code == "not_found"
    assert content(TEXT.encode())["content"][:20] not in str(world.call("owner", "audit"))


def test_what_is_no_book_is_refused_with_its_cause(world):
    for data, cause in {
        b"": "no text",
        b" \r\n": "no text",
        b"%PDF-1.7\n": "a PDF",
        b"<!DOCTYPE html><p>Sign in": "a web page",
        b"One\ncaf\xe9 noir": "not UTF-8 text (see line 2)",
        b"text and \x00\x01": "NUL",
        epub()[:400]: "cut short",
    }.items():
        refusal = world.refused("owner", "import_book", **content(data))
        assert cause in refusal.message
    refusal = world.refused("owner", "import_book", content="Once upon a time")
    assert "Base64" in refusal.message
    assert world.call("owner", "list_books")["books"] == []
    assert stored_pages(world) == 0


def interrupted_import(world, monkeypatch, fault):
    faults = [fault]

    def between_batches(seconds):
        assert world.call("owner", "list_books")["books"] == []
        if faults:
            raise faults.pop()

    with monkeypatch.context() as patch, pytest.raises(type(fault)):
        patch.setattr(store, "BATCH", 2)
        patch.setattr(store, "time", SimpleNamespace(sleep=between_batches))
        world.call("owner", "import_book", **content(TEXT.encode() * 20))


def stored_books(world):
    with world.database.read() as tx:
        return tx.execute(select(func.count()).select_from(books)).scalar()


def test_other_calls_go_on_during_an_import_and_a_failure_leaves_nothing(world, monkeypatch):
    interrupted_import(world, monkeypatch, Unavailable("The disk is full.", "Make room."))
    assert stored_pages(world) == 0
    assert stored_books(world) == 0


def test_what_a_killed_import_left_is_removed_unasked(world, monkeypatch):
    world.call("owner", "notification_settings", keep_days=None)
    interrupted_import(world, monkeypatch, SystemExit())
    world.restart()
    world.wait(minutes=1)
    assert stored_pages(world) == 2  # Another server might still be importing it.
    world.wait(hours=7)
    assert stored_pages(world) == 0
    assert stored_books(world) == 0


DATA = bytes(range(256)) * 5
BASE64 = b64encode(DATA).decode()
TITLE = 'A "content": "x" 📚 \\'
PLAIN = json.dumps({"title": TITLE, "content": BASE64, "key": "content"}, ensure_ascii=False)
BODIES = {
    "plain": PLAIN.encode(),
    "mark": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.encode("utf-16"),
    "escaped as by PHP and .NET": PLAIN.replace("/", "\\/").replace("+", "\\u002B").encode(),
    "indented": json.dumps({"content": BASE64, "title": TITLE, "key": "content"}, indent=2).encode(),
    "from the client": b"".join(streamed_book(BytesIO(DATA), {"title": TITLE, "key": "content"})),
}


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "REQUEST_BYTES", 200)
    monkeypatch.setattr(request_body, "CHUNK", 7)


@pytest.mark.parametrize("form", BODIES)
def test_a_large_request_reads_as_a_small_one_does(form, small_limits):
    arguments = request_body.read_arguments(BytesIO(BODIES[form]))
    upload = arguments.pop("content")
    assert arguments == {"title": TITLE, "key": "content"}
    assert upload.digest == Upload.of_text(BASE64).digest
    assert upload.digest == Upload.of_file(BytesIO(DATA)).digest


def test_a_large_request_may_have_its_base64_in_lines(small_limits):
    body = json.dumps({"content": encodebytes(TEXT.encode()).decode()})
    with request_body.read_arguments(BytesIO(body.encode()))["content"].read() as (_, texts):
        assert list(texts) == [TEXT]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (PLAIN[:900], "not valid JSON"),
        (PLAIN[:-1], "not valid JSON"),
        (PLAIN.replace("/", "\\q"), "not valid JSON"),
        (json.dumps({"title": BASE64}), "limit of 1 MB"),
        (json.dumps({"content": "QQ==", "title": BASE64}), "limit of 1 MB"),
    ],
    ids=["cut in the file", "cut at the end", "bad escape", "no file", "long title"],
)
def test_a_faulty_large_request_is_refused_with_its_cause(body, cause, small_limits):
    with pytest.raises(BellpullError, match=cause):
        request_body.read_arguments(BytesIO(body.encode()))


def test_the_client_stops_sending_a_book_that_is_too_large(monkeypatch):
    monkeypatch.setattr(limits, "BOOK_BYTES", len(DATA) - 1)
    with pytest.raises(TooLarge):
        list(streamed_book(BytesIO(DATA), {}))


def test_the_commands_work_and_only_the_owners_import_may_be_as_large_as_a_book(served, tmp_path):
    path = tmp_path / "The Ferry.txt"
    path.write_bytes(f"{TEXT}\n\n".encode() * 2000)
    output = served.output("book", "import", str(path))
    assert output == "Imported The Ferry as b1.\n"
    output = served.output("book", "next")
    assert output.startswith("The Ferry, page 2 of ")
    served.output("journal", "write", "--reading", "The Ferry", stdin="\ufeffThe rope.\r\nThe ice.\r\n")
    shown = served.output("journal").splitlines()
    assert shown[0][:26] == "Reading The Ferry, page 2 "
    assert shown[3:] == ["    The rope.", "    The ice."]
    output = served.output("memory")
    assert "#reflections" in output
    large = content(path.read_bytes())
    for token, operation, status in [
        ("bp_wrong", "import_book", 401),
        (served.token("helper", "assistant"), "import_book", 413),
        (served.access.owner_token, "remember", 413),
    ]:
        headers = {"Authorization": f"Bearer {token}"}
        response = httpx2.post(f"{served.url}/v1/{operation}", json=large, headers=headers)
        assert response.status_code == status


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_the_server_never_copies_a_whole_book(world, monkeypatch):
    monkeypatch.setattr(store, "BATCH", 20)
    book = content(f"{TEXT}\n\n".encode() * 4000)
    world.call("owner", "import_book", **content(b"What is loaded once is not counted."))
    tracemalloc.start()
    try:
        world.call("owner", "import_book", **book)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < len(book["content"]) / 2
