"""Finds the sources that have a token or have sent a notice, and the one that a typed name means."""

from sqlalchemy import func, select

from bellpull.core.db.database import Tx
from bellpull.core.db.tables import tokens
from bellpull.core.text.names import folded, letters_of
from bellpull.notices.tables import notices

# Steps from each name in the index to the next, so that a long history costs nothing.
_first = select(func.min(notices.c.source).label("name")).cte("names", recursive=True)
_following = select(func.min(notices.c.source)).where(notices.c.source > _first.c.name).scalar_subquery()
_names = _first.union_all(select(_following).where(_first.c.name.is_not(None)))
_KNOWN = select(_names.c.name).where(_names.c.name.is_not(None)).union(select(tokens.c.name))


def known_sources(tx: Tx) -> list[str]:
    return sorted(tx.execute(_KNOWN).scalars(), key=folded)


def match_source(tx: Tx, typed: str) -> str | None:
    """The known source with this name. Case, spaces and punctuation count only if they tell two sources apart."""
    known = known_sources(tx)
    for form in (str, folded, letters_of):
        if len(found := [name for name in known if form(name) == form(typed)]) == 1:
            return found[0]
    return None
