"""The Decisions tab: open cards, their history, and weekly counts of their outcomes."""

import hashlib
import re
from collections import Counter, defaultdict
from datetime import timedelta
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from bellpull.core.errors import Conflict, NotFound
from bellpull.core.json_input import read_object
from bellpull.decisions.cards import spelled_out
from bellpull.decisions.models import as_text
from bellpull.decisions.operations.deciding import ConfirmationNeeded
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import FormError, Tab

TAB = Tab("decisions", "Decisions")
PAGE = 20
MOST_SHOWN = 100
WEEKS = 12
_OUTCOMES = ("automatic", "approved", "edited", "rejected", "lapsed", "expired", "open")


@lru_cache(maxsize=64)
def _difference(old: str, new: str) -> tuple[tuple[str, str], ...]:
    """A word diff, as pairs of old and new text. The two are equal where nothing changed."""
    before, after = (re.findall(r"\S+\s*|\s+", spelled_out(text)) for text in (old, new))
    runs = SequenceMatcher(None, before, after).get_opcodes()
    return tuple(("".join(before[start:end]), "".join(after[first:last])) for _, start, end, first, last in runs)


def _fingerprint(card: Any) -> str:
    """A digest of a card's content. An id alone is not enough if an older database is restored while a page is open."""
    content = [card[name] for name in ("kind", "source", "target", "summary", "options")]
    return hashlib.sha256(ascii([*content, card["drafted"] or card["payload"]]).encode()).hexdigest()[:16]


@TAB.panel(every=3)
def cards(request: PageRequest) -> dict[str, Any]:
    # A card that is on the screen stays there once it is settled, to say what became of it.
    ids = [*request.query.get("shown", "").split()[-MOST_SHOWN:], *request.query.get("id", "").split()[:1]]
    functions = {"spelled_out": spelled_out, "difference": _difference, "as_text": as_text, "fingerprint": _fingerprint}
    return {"page": request.read("review_decisions", ids=ids), **functions}


@TAB.panel(every=10)
def history(request: PageRequest) -> dict[str, Any]:
    return {"page": request.read("review_decisions", which="history", before=request.query.get("before"), limit=PAGE)}


@TAB.panel()
def autonomy(request: PageRequest) -> dict[str, Any]:
    rows, today = request.read("autonomy", weeks=WEEKS)["weeks"], request.now.astimezone(request.zone).date()
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        counts[row["week"]].update({outcome: row[outcome] for outcome in _OUTCOMES})
    mondays = [today - timedelta(days=today.weekday(), weeks=back) for back in reversed(range(WEEKS))]
    weeks = [(monday, +counts[monday.isoformat()]) for monday in mondays]
    return {
        "rows": rows,
        "weeks": weeks,
        "fates": _OUTCOMES,
        "most": max(week_counts.total() for _, week_counts in weeks),
    }


@TAB.action()
def decide(request: PageRequest) -> str:
    card = _card(request, request.field("id"))
    if request.field("seen") not in ("", _fingerprint(card)):
        raise Conflict(f"{card['id']} is not the card that this page showed.", "Nothing was done. Reload the page.")
    answer = {
        "choice": request.field("choice"),
        "note": request.optional("note"),
        "payload": _edits(request, card) or None,
    }
    try:
        decided = request.call("decide", id=card["id"], confirmed=bool(request.field("confirmed")), **answer)
    except ConfirmationNeeded as needed:
        raise FormError(needed, request.render("decisions/confirm.html")) from None
    except Conflict as conflict:
        if successor := _card(request, card["id"])["replaced_by"]:
            raise FormError(
                conflict, request.render("decisions/successor.html", card=_card(request, successor))
            ) from None
        raise
    return f"{decided['id']}: {decided['sentence']}"


def _edits(request: PageRequest, card: Any) -> dict[str, Any]:
    """The fields that the owner changed. Indentation counts, since it changes how Markdown reads."""
    edits: dict[str, Any] = {}
    for field in card["fields"]:
        name, posted = field["name"], f"payload.{field['name']}"
        if (typed := request.field(posted)).rstrip() == request.field(f"was:{posted}").rstrip():
            continue
        if not (typed.strip() or field["required"]):
            edits[name] = None
        else:
            edits[name] = read_object(typed, f"The field {name.capitalize()}") if field["is_object"] else typed
    return edits


def _card(request: PageRequest, public_id: str) -> Any:
    for card in request.read("review_decisions", which="named", ids=[public_id])["cards"]:
        return card
    raise NotFound(f"There is no decision {public_id!r}.", "Reload the page.")
