"""Finds memories through the database's full-text index, and ranks them alike on both databases."""

import math
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Integer, Row, Select, cast, column, func, literal, literal_column, select, table, union_all
from sqlalchemy.types import UserDefinedType

from bellpull.assistant.memory import terms
from bellpull.assistant.memory.tables import SEARCH_INDEX, memories
from bellpull.core.db.database import Tx

# Of a longer query, only so many terms are looked up.
MOST_TERMS = 64

_FTS5 = table(SEARCH_INDEX, column("rowid"), column("terms"))
# Spelled as in the index, or PostgreSQL would not use that.
_VECTOR = func.array_to_tsvector(func.string_to_array(memories.c.terms, literal_column("' '")))


class _TsQuery(UserDefinedType[str]):
    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "tsquery"


def newest(tx: Tx, tags: Sequence[str], before: int | None, limit: int) -> Sequence[Row[Any]]:
    query = select(memories).order_by(memories.c.seq.desc()).limit(limit)
    if tags:
        query = query.where(memories.c.seq.in_(_with_terms(tx, [terms.of_tag(tag) for tag in tags])))
    return tx.execute(query.where(memories.c.seq < before) if before else query).all()


def best(tx: Tx, query: str, tags: Sequence[str], limit: int) -> Sequence[Row[Any]]:
    """Memories with any of the words. Rare words count most, long texts a little less, and ties go to the newer."""
    required = [terms.of_tag(tag) for tag in tags]
    matches = [_with_terms(tx, [term, *required]).subquery() for term in terms.of_query(query)[:MOST_TERMS]]
    counted = [(tx.execute(select(func.count()).select_from(each)).scalar_one(), each) for each in matches]
    found = [(count, each) for count, each in counted if count]
    if not found:
        return []
    total = tx.execute(select(func.max(memories.c.seq))).scalar_one()
    # Whole numbers, so that both databases find the same ties.
    hits = union_all(
        *(
            select(each.c.seq, literal(round(1000 * math.log(1 + total / count)), Integer).label("weight"))
            for count, each in found
        )
    ).subquery()
    scores = select(hits.c.seq, func.sum(hits.c.weight).label("score")).group_by(hits.c.seq).subquery()
    score = scores.c.score // (8 + func.length(memories.c.terms, type_=Integer) // 500)
    ranked = select(memories).join(scores, scores.c.seq == memories.c.seq)
    return tx.execute(ranked.order_by(score.desc(), memories.c.seq.desc()).limit(limit)).all()


def _with_terms(tx: Tx, wanted: Sequence[str]) -> Select[Any]:
    """Select the memories with all these terms. A term's only ASCII is letters and digits, so quoting it is safe."""
    if tx.connection.dialect.name == "sqlite":
        phrase = " AND ".join(f'"{term}"' for term in wanted)
        return select(_FTS5.c.rowid.label("seq")).where(literal_column(SEARCH_INDEX).op("MATCH")(phrase))
    phrase = " & ".join(f"'{term}'" for term in wanted)
    return select(memories.c.seq).where(_VECTOR.op("@@")(cast(phrase, _TsQuery()))).correlate(None)
