"""Decisions: the cards that wait, the history, and how cards have fared."""

import hashlib
import re
from collections import Counter, defaultdict
from datetime import timedelta
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from bellpull.core.errors import Conflict, NotFound
from bellpull.core.json_input import read_object
from bellpull.decisions.models import as_text
from bellpull.decisions.operations.deciding import ConfirmationNeeded
from bellpull.decisions.operations.review import spelled_out
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import FormError, Tab

TAB = Tab("decisions", "Decisions")
PAGE = 20
MOST_KEPT = 100
WEEKS = 12
_FATES = ("automatic", "approved", "edited", "rejected", "lapsed", "expired", "open")


@lru_cache(maxsize=64)
def _difference(old: str, new: str) -> tuple[tuple[str, str], ...]:
    """Runs of words, each as what was there and what is; the two are equal where nothing changed."""
    before, after = (re.findall(r"\S+\s*|\s+", spelled_out(text)) for text in (old, new))
    runs = SequenceMatcher(None, before, after).get_opcodes()
    return tuple(("".join(before[start:end]), "".join(after[first:last])) for _, start, end, first, last in runs)


def _fingerprint(card: Any) -> str:
    """Tells cards with one id apart, as when an older database has been put back while the page was open."""
    content = [card[name] for name in ("kind", "source", "target", "summary", "options")]
    return hashlib.sha256(ascii([*content, card["drafted"] or card["payload"]]).encode()).hexdigest()[:16]


@TAB.panel(every=3)
def cards(visit: PageRequest) -> dict[str, Any]:
    # A card that is on the screen stays there once it is settled, to say what became of it.
    ids = [*visit.query.get("shown", "").split()[-MOST_KEPT:], *visit.query.get("id", "").split()[:1]]
    functions = {"spelled_out": spelled_out, "difference": _difference, "as_text": as_text, "fingerprint": _fingerprint}
    return {"page": visit.look("review_decisions", ids=ids), **functions}


@TAB.panel(every=10)
def history(visit: PageRequest) -> dict[str, Any]:
    return {"page": visit.look("review_decisions", which="history", before=visit.query.get("before"), limit=PAGE)}


@TAB.panel(bare=True)
def story(visit: PageRequest) -> dict[str, Any]:
    return {"told": visit.look("explain", id=visit.query.get("id"))}


@TAB.panel()
def autonomy(visit: PageRequest) -> dict[str, Any]:
    rows, today = visit.look("autonomy", weeks=WEEKS)["weeks"], visit.now.astimezone(visit.zone).date()
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        tallies[row["week"]].update({fate: row[fate] for fate in _FATES})
    mondays = [today - timedelta(days=today.weekday(), weeks=back) for back in reversed(range(WEEKS))]
    weeks = [(monday, +tallies[monday.isoformat()]) for monday in mondays]
    return {"rows": rows, "weeks": weeks, "fates": _FATES, "most": max(tally.total() for _, tally in weeks)}


@TAB.action()
def decide(visit: PageRequest) -> str:
    card = _card(visit, visit.field("id"))
    if visit.field("seen") not in ("", _fingerprint(card)):
        raise Conflict(f"{card['id']} is not the card that this page showed.", "Nothing was done. Reload the page.")
    answer = {"choice": visit.field("choice"), "note": visit.optional("note"), "payload": _edits(visit, card) or None}
    try:
        decided = visit.act("decide", id=card["id"], confirmed=bool(visit.field("confirmed")), **answer)
    except ConfirmationNeeded as needed:
        raise FormError(needed, visit.render("decisions/confirm.html")) from None
    except Conflict as conflict:
        if successor := _card(visit, card["id"])["replaced_by"]:
            raise FormError(conflict, visit.render("decisions/successor.html", card=_card(visit, successor))) from None
        raise
    return f"{decided['id']}: {decided['sentence']}"


def _edits(visit: PageRequest, card: Any) -> dict[str, Any]:
    """The fields that the owner changed. Indentation counts, since it changes how Markdown reads."""
    edits: dict[str, Any] = {}
    for field in card["fields"]:
        name, posted = field["name"], f"payload.{field['name']}"
        if (typed := visit.field(posted)).rstrip() == visit.field(f"was:{posted}").rstrip():
            continue
        if not (typed.strip() or field["required"]):
            edits[name] = None
        else:
            edits[name] = read_object(typed, f"The field {name.capitalize()}") if field["is_object"] else typed
    return edits


def _card(visit: PageRequest, public_id: str) -> Any:
    for card in visit.look("review_decisions", which="named", ids=[public_id])["cards"]:
        return card
    raise NotFound(f"There is no decision {public_id!r}.", "Reload the page.")
