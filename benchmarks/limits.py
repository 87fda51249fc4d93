"""Try each limit against a real server, just within it and far past it, under a cap on memory and time.

    python benchmarks/limits.py [sizes books books-postgresql calendars counts-http counts-mcp retention watchdog]

Memory is the resident size of the server, its children and any command, sampled every 5 ms.
PostgreSQL's own processes and temporary files are not counted. A server that passes 200 MB, or takes ten times as
long as it may, is killed. Exits 1 on any miss.
"""

import http.client
import json
import os
import re
import select
import sqlite3
import subprocess
import sys
import threading
import time
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, repeat
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import Any

import httpx2
import large_books
import psutil
import rig
import tomlkit

from bellpull.core import limits
from bellpull.core.home import Home
from bellpull.server.web.sessions import csrf_token

MB = 2**20
MOST_MB = 200
QUICK, BULKY_SECONDS = 1.0, 60.0
# Listing them reads every process on the machine, so it is done less often than sampling.
LIST_CHILDREN_SECONDS = 0.05
WAYS = ("http", "chunked", "mcp")
OK = "accepted"
misses: list[str] = []
_numbers = count()


class Trial:
    """One server, and the ways to reach it."""

    def __init__(self, server: rig.Server) -> None:
        self.owner = server.owner
        self.home = Home(Path(server.environ["BELLPULL_HOME"]))
        access = self.home.read_access()[0]
        self._address, self.owner_token = access.url.removeprefix("http://"), access.owner_token
        self._process = psutil.Process(server.pid)
        self._environ, self._commands = server.environ, list[psutil.Process]()
        self._children, self._listed_at = list[psutil.Process](), 0.0

    def token(self, role: str = "worker") -> str:
        return str(self.owner.call("create_token", {"name": f"agent{next(_numbers)}", "role": role})["token"])

    def post(self, way: str, token: str, operation: str, parts: Iterable[bytes], size: int) -> str:
        """Returns `OK`, or the refusal's message. Like curl, it stops sending once the server has answered."""
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        headers |= {"Accept": "application/json, text/event-stream"}
        headers |= {"Transfer-Encoding": "chunked"} if "chunked" in way else {"Content-Length": str(size)}
        with closing(http.client.HTTPConnection(self._address, timeout=600)) as connection:
            connection.connect()

            def until_answered() -> Iterator[bytes]:
                for part in parts:
                    if select.select([connection.sock], [], [], 0)[0]:
                        return
                    yield part

            path = "/mcp" if "mcp" in way else f"/v1/{operation}"
            connection.request("POST", path, until_answered(), headers, encode_chunked="chunked" in way)
            answer = json.loads(connection.getresponse().read())
        if "result" in answer and "jsonrpc" in answer:
            answer = json.loads(answer["result"]["content"][0]["text"])
        if answer.get("error"):
            return str(answer["error"]["message"])
        return json.dumps(answer) if answer.get("problems") else OK

    def ready(self, way: str, token: str, operation: str, padded_to: int = 0, **arguments: Any) -> Callable[[], str]:
        """A call whose body is already made, so that making it is not timed."""
        params = {"name": operation, "arguments": arguments}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params} if "mcp" in way else arguments
        body = json.dumps(message, ensure_ascii=False).encode().ljust(padded_to)
        parts = [body[at : at + MB] for at in range(0, len(body), MB)]
        return partial(self.post, way, token, operation, parts, len(body))

    def call(self, way: str, token: str, operation: str, **arguments: Any) -> str:
        return self.ready(way, token, operation, **arguments)()

    def run(self, *arguments: str) -> str:
        command = [rig.COMMAND, *arguments]
        with subprocess.Popen(command, env=self._environ, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            self._commands = [psutil.Process(process.pid)]
            errors = process.communicate()[1].decode()
            self._commands = []
        return errors if process.returncode else OK

    def upload(self, book: Path) -> str:
        """Import a book as the page does."""
        url = self.owner.url
        with httpx2.Client(base_url=url, headers={"Origin": url}, timeout=600, trust_env=False) as browser:
            browser.post("/sign-in", data={"code": self.owner.sign_in_link()["path"].partition("=")[2]})
            (session,) = browser.cookies.values()
            with book.open("rb") as file:
                answer = browser.post("/books/add", data={"csrf": csrf_token(session)}, files={"content": file})
        return OK if "Imported" in answer.text else re.sub(r"(<[^>]*>|\s)+", " ", answer.text)

    def check(self, name: str, way: str, act: Callable[[], str], expected: str, seconds: float = QUICK) -> None:
        """`expected` is `OK`, or the words by which a refusal names the limit."""
        done, peak, began = threading.Event(), [self._resident()], time.perf_counter()

        def watch() -> None:
            while not done.wait(0.005):
                peak[0] = max(peak[0], self._resident())
                if peak[0] > MOST_MB or time.perf_counter() - began > 10 * seconds:
                    self._process.kill()
                    return

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            said = act()
            took = time.perf_counter() - began
            lives = self.call("http", self.owner_token, "list_tokens") == OK
        except (OSError, http.client.HTTPException) as error:
            said, took, lives = repr(error), time.perf_counter() - began, False
        finally:
            done.set()
            watcher.join()
        met = lives and expected in said and took <= seconds and peak[0] <= MOST_MB
        verdict = ("accepted" if expected == OK else f"names {expected!r}") if met else f"MISSED: {said[:200]}"
        print(f"{name:<44}{way:<13}{took:>7.3f} /{seconds:>3.0f} s{peak[0]:>6.0f} MB  {verdict}", flush=True)
        if not met:
            misses.append(name)
        if not lives:
            raise SystemExit("The server did not live.")

    def _resident(self) -> float:
        if time.perf_counter() > self._listed_at + LIST_CHILDREN_SECONDS:
            with suppress(psutil.Error):
                # Between fork and exec a child shows its parent's pages as its own.
                self._children = [each for each in self._process.children() if "serve" not in each.cmdline()]
            self._listed_at = time.perf_counter()
        size = 0
        for process in (self._process, *self._commands, *self._children):
            with suppress(psutil.Error):
                size += process.memory_info().rss
        return size / MB


@contextmanager
def trial(**config: Any) -> Iterator[Trial]:
    with rig.webhook() as (url, _), TemporaryDirectory() as folder:
        Home(Path(folder)).config.write_text(tomlkit.dumps(config), encoding="utf-8")
        with rig.server(url, Path(folder)) as server:
            made = Trial(server)
            made.call("mcp", made.token(), "get_decisions")  # The first such call imports the MCP library.
            yield made


def sizes() -> None:
    with trial() as t:
        for way in (*WAYS, "mcp chunked"):
            notify = partial(t.ready, way, t.token(), "notify_user", text="Hello")
            t.check("request of 1 MB", way, notify(padded_to=MB), OK)
            t.check("request of 1 MB and a byte", way, notify(padded_to=MB + 1), "1 MB")
            flood = partial(t.post, way, t.token(), "notify_user", repeat(b" " * MB, 4096), 4096 * MB)
            t.check("request of 4 GB", way, flood, "1 MB")
        for way in WAYS:
            call = partial(t.call, way, t.token("assistant"))
            for what in ("text", "title", "phrase"):
                most = limits.TEXT_CHARACTERS if what == "text" else limits.LABEL_CHARACTERS
                act = partial(_with_long, call, what)
                t.check(f"{what} of {most:,} characters", way, partial(act, most), OK)
                for length in (most + 1, 250_000):
                    t.check(f"{what} of {length:,} characters", way, partial(act, length), f"{most:,}")


def _with_long(call: Callable[..., str], what: str, length: int) -> str:
    if what == "phrase":
        return call("schedule_reminder", text="x", when="tomorrow".ljust(length - len("at 9am")) + "at 9am")
    return call("notify_user", **{"text": "x", what: "🔔" * length})


def _import_each(t: Trial, names: Iterable[str], ways: Iterable[str]) -> None:
    for name, way in zip(names, ways, strict=False):
        with TemporaryDirectory() as folder:
            book = Path(folder, "book")
            book.write_bytes(large_books.BOOKS[name]())
            if way in WAYS:
                content = b64encode(book.read_bytes()).decode()
                act = t.ready(way, t.owner_token, "import_book", title="Long 📚", content=content)
            else:
                act = partial(t.upload, book) if way == "page" else partial(t.run, "book", "import", str(book))
            t.check(f"book of 50 MB: {name}", way, act, OK, BULKY_SECONDS)


def books() -> None:
    """The command counts as well, so every book is tried that way. The other ways only carry the same bytes."""
    with trial() as t:
        _import_each(t, large_books.BOOKS, repeat("command"))
    with trial() as t:
        _import_each(t, ("prose", "one line of emoji", "EPUB of pictures"), ("http", "chunked", "page"))
        content = b64encode(b"a" * (limits.BOOK_BYTES + 1)).decode()
        for way in WAYS[:2]:
            over = t.ready(way, t.owner_token, "import_book", content=content)
            t.check("book of 50 MB and a byte", way, over, "50 MB", 5)
            flood = partial(t.post, way, t.owner_token, "import_book", repeat(b" " * MB, 4096), 4096 * MB)
            # With no length given, the server must take a whole book's worth before it can know.
            t.check("book of 4 GB", way, flood, "50 MB", 5 if way == "chunked" else QUICK)
        with NamedTemporaryFile() as file:
            file.truncate(4096 * MB)
            t.check("book of 4 GB", "command", partial(t.run, "book", "import", file.name), "50 MB", 5)
        many = b'{"content":[' + b"[]," * (20 * MB) + b"[]]}"
        crowd = partial(t.post, "http", t.owner_token, "import_book", [many], len(many))
        t.check("20 million values as a book", "http", crowd, "1 MB")
        for way in WAYS:
            flood = partial(t.post, way, t.token("assistant"), "import_book", repeat(b" " * MB, 60), 60 * MB)
            t.check("book from an agent", way, flood, "1 MB")


def books_on_postgresql() -> None:
    with (
        rig.from_tests("postgres:postgres_cluster")() as cluster,
        trial(server={"database": cluster.new_database()}) as t,
    ):
        print("On PostgreSQL:")
        names = ("EPUB of 5,000 chapters", "one line of emoji", "prose", "EPUB of pictures")
        _import_each(t, names, ("command", "command", "http", "page"))


def calendars() -> None:
    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_arguments: Any) -> None:
            """Keep the table clean."""

    event = "BEGIN:VEVENT\r\nUID:{0}\r\nDTSTART:20{1:02}0{2}1{2}T100000Z\r\nSUMMARY:Meeting {0} 🔔\r\n"
    event += "DESCRIPTION:{3}\r\nEND:VEVENT\r\n"
    events = "".join(event.format(n, 10 + n % 30, 1 + n % 9, "agenda " * 60) for n in range(45_000)).encode()
    within = b"BEGIN:VCALENDAR\r\n%bEND:VCALENDAR\r\n" % events[: events.rindex(b"BEGIN:", 0, 20 * MB - 100)]
    with (
        TemporaryDirectory() as folder,
        ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as web,
    ):
        web.handle_error = lambda *_: None  # type: ignore[method-assign]  # bellpull hangs up on the large one.
        threading.Thread(target=web.serve_forever, daemon=True).start()
        Path(folder, "20 MB").write_bytes(within)
        Path(folder, "4 GB").write_bytes(within)
        os.truncate(Path(folder, "4 GB"), 4096 * MB)
        for name, expected, seconds in (("20 MB", OK, BULKY_SECONDS), ("4 GB", "20 MB", 3)):
            places = {
                "http": f"http://127.0.0.1:{web.server_port}/{name.replace(' ', '%20')}",
                "mcp": f"{folder}/{name}",
            }
            for way, place in places.items():
                with trial(calendar={"urls": [place]}) as t:
                    week = partial(t.call, way, t.token("routine"), "calendar_week")
                    kind = "feed" if way == "http" else "file"
                    t.check(f"calendar {kind} of {name}", way, week, expected, seconds)
        web.shutdown()


def _fill(t: Trial, way: str, what: str, most: int, act: Callable[[int], str], past: int) -> None:
    def each(numbers: range) -> str:
        answers = {act(number) for number in numbers}
        return answers.pop() if len(answers) == 1 else f"{len(answers)} different answers"

    t.check(f"{what}: the first {most:,}", way, partial(each, range(most)), OK, 120)
    t.check(f"{what}: one more", way, partial(act, most), f"{most:,} {what}")
    t.check(f"{what}: {past:,} more", way, partial(each, range(most + 1, most + 1 + past)), f"{most:,} {what}", 30)


def counts(way: str) -> None:
    with trial() as t:
        caller, asker, notifier = t.token(), t.token(), t.token()
        _fill(t, way, "calls", limits.CALLS_PER_MINUTE, lambda _: t.call(way, caller, "get_decisions"), 1000)
        ask = partial(t.call, way, asker, "ask_user")
        _fill(t, way, "open decisions", limits.OPEN_DECISIONS, lambda n: ask(question=f"Is it {n}?"), 400)
        planners = [t.token("assistant") for _ in range(4)]

        def plan(number: int) -> str:
            return t.call(way, planners[number % 4], "schedule_reminder", text=f"Thing {number}", when="in 2 days")

        _fill(t, way, "active triggers", limits.AGENT_TRIGGERS, plan, 1000)
        t.owner.call("notification_settings", {"snooze": {"minutes": 600}})

        def notify(number: int) -> str:
            return t.call(way, notifier, "notify_user", text=f"Notice {number}")

        # One token may not make so many calls in a minute.
        for number in range(limits.CALLS_PER_MINUTE):
            notify(-1 - number)
        time.sleep(61)
        left = limits.UNSENT_NOTICES - limits.CALLS_PER_MINUTE
        t.check("unsent notices: up to 1,000", way, lambda: " ".join({notify(n) for n in range(left)}), OK, 60)
        t.check("unsent notices: one more", way, partial(notify, left), "1,000 unsent notices")


def retention() -> None:
    """Ages real rows behind a server's back, multiplies them, and has another server sweep them while it is called."""
    day, copies = 86_400 * 10**6, 100_000
    with trial() as t, closing(sqlite3.connect(t.home.database, timeout=30, isolation_level=None)) as db:
        for text in ("Young", "Old"):
            t.owner.call("notify_user", {"text": text})
        time.sleep(1)
        db.execute("BEGIN IMMEDIATE")
        for table, column in (("notices", "created_at"), ("audit", "at")):
            db.execute(f"UPDATE {table} SET {column} = {column} - (CASE seq WHEN 2 THEN 366 ELSE 364 END) * {day}")
            names = ", ".join(row[1] for row in db.execute(f"PRAGMA table_info({table})") if row[1] != "seq")
            many = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {copies})"
            db.execute(f"{many} INSERT INTO {table} ({names}) SELECT {names} FROM {table}, n WHERE seq = 2")
        db.execute("COMMIT")
        with trial(server={"database": f"sqlite:///{t.home.database}"}) as sweeper:
            waits: list[float] = []

            def sweep() -> str:
                old = "SELECT 1 FROM notices WHERE text = 'Old' UNION ALL SELECT 1 FROM audit WHERE seq = 2 LIMIT 1"
                while not waits or db.execute(old).fetchone():
                    began = time.perf_counter()
                    sweeper.owner.call("list_tokens", {})
                    waits.append(time.perf_counter() - began)
                    time.sleep(0.05)
                kept = db.execute("SELECT 1 FROM notices WHERE text = 'Young'").fetchone()
                return OK if kept and max(waits) < QUICK else f"kept: {kept}; slowest call: {max(waits):.2f} s"

            sweeper.check("retention: 100,000 notices and audit rows", "http", sweep, OK, 120)
            print(f"    The slowest of {len(waits)} calls meanwhile took {max(waits):.3f} s.")


def watchdog() -> None:
    with (
        rig.webhook() as (url, _),
        rig.server(url) as server,
        subprocess.Popen([rig.COMMAND, "watchdog"], env=server.environ, stderr=subprocess.DEVNULL) as child,
    ):
        try:
            process = psutil.Process(child.pid)
            time.sleep(20)
            before = sum(process.cpu_times()[:2])
            time.sleep(60)
            used = sum(process.cpu_times()[:2]) - before
            if child.poll() is not None:
                raise SystemExit("The watchdog did not live.")
            quiet = rig.report("The watchdog's idle CPU over 60 s, of one core", 100 * used / 60, "%", 0.5)
            if not (rig.report("The watchdog's memory", process.memory_info().rss / MB, "MB", MOST_MB) and quiet):
                misses.append("watchdog")
        finally:
            child.terminate()


def main() -> None:
    rig.describe_machine()
    groups: dict[str, Callable[[], None]] = {"sizes": sizes, "books": books}
    groups |= {"books-postgresql": books_on_postgresql, "calendars": calendars}
    groups |= {f"counts-{way}": partial(counts, way) for way in ("http", "mcp")} | {
        "retention": retention,
        "watchdog": watchdog,
    }
    for name in sys.argv[1:] or groups:
        groups[name]()
    raise SystemExit(f"Missed: {'; '.join(misses)}" if misses else 0)


if __name__ == "__main__":
    main()
