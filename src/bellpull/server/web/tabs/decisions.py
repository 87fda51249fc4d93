"""The Decisions tab: open cards, their history, and weekly counts of their outcomes."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from typing import Any

from bellpull.core.errors import Conflict, Invalid, NotFound
from bellpull.core.json_input import read_object
from bellpull.core.shorthand import read_answer
from bellpull.decisions.operations.deciding import ConfirmationNeeded
from bellpull.server.web.cards import fingerprint
from bellpull.server.web.refusals import FormError
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import Tab
from bellpull.server.web.waiting import cards_on_screen

TAB = Tab("decisions", "Decisions")
PAGE = 20
WEEKS = 12
_OUTCOMES = ("automatic", "approved", "edited", "rejected", "lapsed", "expired", "open")


@TAB.panel(every=3)
def cards(request: PageRequest) -> dict[str, Any]:
    ids = [*cards_on_screen(request), *request.query.get("id", "").split()[:1]]
    return {"page": request.read("review_decisions", newest_first=True, ids=ids)}


@TAB.panel(bare=True)
def whole(request: PageRequest) -> dict[str, Any]:
    """A card that is shown as a line, with its history and that of the notice that carried it."""
    card = _card(request, request.query.get("card", ""))
    told = request.read("explain", id=card["id"])
    sending = request.read("explain", id=request.query["notice"])["story"] if "notice" in request.query else []
    steps = [*told["story"], *(step for step in sending if step["status"] != "withdrawn")]
    return {"card": card, "told": told | {"story": sorted(steps, key=lambda step: datetime.fromisoformat(step["at"]))}}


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


@TAB.action({"choice": "Your answer", "note": "The note", "payload.body": "Body", "payload.description": "Description"})
def decide(request: PageRequest) -> None:
    """It has no toast, since the card itself then says what became of it."""
    card = _card(request, request.field("id"))
    if request.field("seen") not in ("", fingerprint(card)):
        raise Conflict(f"{card['id']} is not the card that this page showed.", "Nothing was done.")
    answer = {
        "choice": request.field("choice") or read_answer(request.field("words").strip(), card["options"]),
        "note": request.optional("note"),
        "payload": _edits(request, card) or None,
    }
    try:
        request.call("decide", id=card["id"], confirmed=bool(request.field("confirmed")), **answer)
    except ConfirmationNeeded as needed:
        raise FormError(needed, request.render("decisions/confirm.html")) from None


def _edits(request: PageRequest, card: Any) -> dict[str, Any]:
    """The fields that the owner changed. Indentation counts, since it changes how Markdown reads."""
    edits: dict[str, Any] = {}
    for field in card["fields"]:
        name, posted = field["name"], f"payload.{field['name']}"
        if (typed := request.field(posted)).rstrip() == request.field(f"was:{posted}").rstrip():
            continue
        if not (typed.strip() or field["required"]):
            edits[name] = None
            continue
        try:
            edits[name] = read_object(typed, name.capitalize()) if field["is_object"] else typed
        except Invalid as error:
            raise FormError(error, field=posted) from None
    return edits


def _card(request: PageRequest, public_id: str) -> Any:
    for card in request.read("review_decisions", which="named", ids=[public_id])["cards"]:
        return card
    raise NotFound(f"There is no decision {public_id!r}.", "Reload the page.")
