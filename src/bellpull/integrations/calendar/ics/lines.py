"""Decodes a feed, and keeps only the lines that say when, what and where."""

import codecs
import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import islice

from bellpull.core.download import SourceFault

_WANTED = re.compile(
    r"^\ufeff?((?:BEGIN|END|METHOD|X-WR-TIMEZONE|TZID|TZOFFSETFROM|TZOFFSETTO|UID|SEQUENCE|STATUS|SUMMARY|LOCATION"
    r"|DTSTART|DTEND|DURATION|RRULE|EXRULE|RDATE|EXDATE|RECURRENCE-ID|X-MICROSOFT-CDO-ALLDAYEVENT|X-DECLINED) ?[;:].*)",
    re.IGNORECASE | re.MULTILINE,
)
# Google names a person's own calendar by their address. Other feeds do not say whose they are.
_OWNER = re.compile(r"(?im)^X-WR-CALNAME:([^\s@]{1,64}@\S{1,255}) *$")
# A feed is decoded this much at a time. Whole, with one emoji in it, each copy would take four bytes a character.
CHUNK = 2**16
_UP_TO_LAST_LINE = re.compile(r"(?s).*[\r\n](?=[^ \t\r\n])")


@dataclass(frozen=True)
class Extract:
    """A feed's compressed lines, without descriptions, attendees and timestamps, so it changes only with its events."""

    packed: bytes

    def lines(self) -> Iterator[bytes]:
        return (line.removesuffix(b"\n") for line in BytesIO(zlib.decompress(self.packed)))


class CutShort(SourceFault):
    def __init__(self, extract: Extract) -> None:
        super().__init__("is cut short: its last line, END:VCALENDAR, is missing")
        self.extract = extract


def extract(body: bytes, encoding: str | None = None) -> Extract:
    """Raises `SourceFault` if this is not a calendar, and says what it is instead."""
    try:
        encoding = encoding or json.detect_encoding(body)
        b"-".decode(encoding, "ignore")  # Refuses a codec that is not for text, such as zlib.
        opening = next(filter(None, map(str.strip, _unfolded(body, encoding))), "")
        kept = b"\n".join(filter(None, _wanted_lines(body, encoding)))
    except (UnicodeError, LookupError):
        raise SourceFault("is not UTF-8 text; save it again as UTF-8") from None
    edges = re.findall(rb"(?im)^(BEGIN|END): ?VCALENDAR", kept)
    if not edges or re.match(r"(?i)\ufeff?<(!doctype|html)", opening):
        raise SourceFault(_describe_non_calendar("".join(islice(_unfolded(body, encoding), 16)).strip()))
    found = Extract(zlib.compress(kept))
    if edges[-1].upper() != b"END":
        raise CutShort(found)
    return found


def _wanted_lines(body: bytes, encoding: str) -> Iterator[bytes]:
    owner = next(filter(None, map(_OWNER.search, _unfolded(body, encoding))), None)
    for text in _unfolded(body, encoding):
        if owner:
            declined = rf"(?im)^ATTENDEE(?=.*;PARTSTAT=DECLINED[;:]).*:mailto:{re.escape(owner[1])} *$"
            text = re.sub(declined, "X-DECLINED:TRUE", text)
        yield "\n".join(found[1].rstrip() for found in _WANTED.finditer(text)).encode(errors="surrogateescape")


def _unfolded(body: bytes, encoding: str) -> Iterator[str]:
    """The text with its folded lines joined, some whole lines at a time."""

    def unfold(pieces: list[str]) -> str:
        return re.sub(r"[\r\n]+", "\n", "".join(pieces)).replace("\n ", "").replace("\n\t", "").lstrip()

    pieces: list[str] = []
    # Stray bytes are carried along: a fold may split a character, and otherwise they spoil only their own event.
    chunks = (body[start : start + CHUNK] for start in range(0, len(body), CHUNK))
    for text in codecs.iterdecode(chunks, encoding, "surrogateescape"):
        if whole := _UP_TO_LAST_LINE.match(text):
            yield unfold([*pieces, whole[0]])
            pieces.clear()
        pieces.append(text[whole.end() if whole else 0 :])
    yield unfold(pieces)


def _describe_non_calendar(text: str) -> str:
    if re.search(r"(?i)<(!doctype html|html|head|body|form|script)\b", text):
        login = re.search(r"(?i)password|(log|sign)[ -]?(in|on)\b", text)
        page = "a login page" if login else "a web page, perhaps a login page"
        return f"is {page}, not a calendar; use the secret or published address in iCal format"
    if text.startswith("PK\x03\x04"):
        return "is a zip archive; unpack it and name the .ics file"
    return "is not a calendar: it has no line BEGIN:VCALENDAR" if text else "is empty"
