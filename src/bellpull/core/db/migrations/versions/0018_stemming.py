"""Stems the words of stored memories again, with Snowball's English stemmer."""

import re
import unicodedata
from functools import cache

from alembic import op
from snowballstemmer.english_stemmer import EnglishStemmer  # type: ignore[import-untyped]
from sqlalchemy import JSON, column, select, table, update

revision = "0018"
down_revision = "0017"

# How text is split into words in this format. It is a copy, so that later changes to memory leave it as it is.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_WORD = re.compile(rf"(?:(?![{_UNSPACED}])[^\W_])+|[\u2600-\u27bf\U0001f300-\U0001faff]")
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# The terms of tags and of scripts without spaces are not stemmed, so they stay.
_UNSTEMMED = re.compile(f"[§{_UNSPACED}]")


def upgrade() -> None:
    memories = table("memories", column("seq"), column("text"), column("terms"), column("tags", JSON))
    connection, stem = op.get_bind(), cache(EnglishStemmer().stemWord)
    for row in connection.execute(select(memories)).all():
        terms = [term for term in row.terms.split(" ") if _UNSTEMMED.match(term)]
        terms += [stem(word[:40]) for word in _WORD.findall(_fold(" ".join([row.text, *row.tags])))]
        connection.execute(update(memories).where(memories.c.seq == row.seq), {"terms": " ".join(dict.fromkeys(terms))})


def _fold(text: str) -> str:
    apart = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", text).casefold())
    bare = "".join(each for each in apart if unicodedata.category(each) not in ("Mn", "Mc", "Me", "Cf"))
    return unicodedata.normalize("NFC", bare).translate(_LETTERS)
